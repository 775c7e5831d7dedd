// The panel that spells out the lit frame.

const QUOTE_CONTEXT = 50;

/** The earlier message that holds `part`, quoted around its words. */
function sourceNode(part, frame) {
  if (!part.span) return html("p", { class: "source" }, html("b", {}, "↑ From a message outside this page"));
  const [index, start, end] = part.span;
  const { speaker, text } = messages[index];
  const before = [...text.slice(0, start)];
  const distance = counted(frame.message - index, "message");
  return html(
    "button",
    { class: "source", onclick: () => follow(index) },
    html("b", {}, "↑ ", html("bdi", {}, speaker), `, ${distance} earlier`),
    (before.length > QUOTE_CONTEXT ? "…" : "") + before.slice(-QUOTE_CONTEXT).join(""),
    html("mark", {}, clip(text.slice(start, end), 120)),
    clip(text.slice(end), QUOTE_CONTEXT),
  );
}

function partNodes(part, frame) {
  const hue = roleHue(part);
  const note = part.omitted ? "left unsaid" : part.said && `“${part.said}”`;
  const score = part.score !== undefined && html("span", { class: "score" }, percent(part.score));
  return [
    html("dt", { hue, title: part.role }, part.label),
    html(
      "dd",
      { hue },
      doubt(part.score) || score,
      html("bdi", { class: "value" }, clip(part.value ?? "", 300)),
      note && html("span", { class: "hint" }, ` ${note}`),
      part.earlier && sourceNode(part, frame),
    ),
  ];
}

function drawInspector() {
  const { frame } = state;
  const panel = byId("inspector");
  const heading = html("h2", {}, "Who did what");
  panel.classList.toggle("open", frame !== null);
  if (!frame) {
    const hint = messages.some((message) => message.frames.length)
      ? "Choose an underlined word to light up who did what. One marked ↑ has a part in an earlier turn."
      : "This chat has no roles to show.";
    const notes = [hint, chat.rolesNote].filter(Boolean);
    panel.replaceChildren(heading, ...notes.map((note) => html("p", { class: "hint" }, note)));
    return;
  }
  panel.replaceChildren(
    heading,
    html("button", { class: "close", "aria-label": "Close", onclick: () => selectFrame(null) }, "×"),
    html("p", { class: "action" }, html("bdi", {}, frame.action), doubt(frame.score)),
    html("dl", {}, partsOf(frame).flatMap((part) => partNodes(part, frame))),
  );
}
