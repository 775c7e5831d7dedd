// One message: its byline, and its text cut into predicates, lit arguments and search hits.

/** The stretches of `message` to mark up. They may overlap. */
function marksIn(message) {
  const marks = [];
  for (const frame of message.frames) {
    if (frame.span) marks.push({ start: frame.span[1], end: frame.span[2], frame });
  }
  for (const part of state.frame?.parts ?? []) {
    if (part.span?.[0] === message.index) marks.push({ start: part.span[1], end: part.span[2], part });
  }
  for (const hit of state.pattern ? message.text.matchAll(state.pattern) : []) {
    marks.push({ start: hit.index, end: hit.index + hit[0].length, hit: true });
  }
  return marks;
}

function predicateNode(frame, content) {
  const lit = frame === state.frame;
  const attributes = {
    class: classes("predicate", lit && "lit", reachesBack(frame) && "earlier", isUnsure(frame.score) && "unsure"),
    role: "button",
    "aria-pressed": lit,
    onclick: () => selectFrame(lit ? null : frame),
  };
  return html("span", attributes, content);
}

function argumentNode(part) {
  const name = classes("argument", part.earlier && "earlier", isUnsure(part.score) && "unsure");
  return html("mark", { class: name, hue: roleHue(part), "data-label": part.label });
}

function textNode(message) {
  const marks = marksIn(message);
  const edges = new Set([0, message.text.length, ...marks.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  const text = html("p", { class: "text", dir: "auto", lang: message.language });
  let openPart;
  let parent = text;
  for (let i = 1; i < cuts.length; i++) {
    const covering = marks.filter(({ start, end }) => start < cuts[i] && cuts[i] <= end);
    const find = (kind) => covering.find((mark) => mark[kind])?.[kind];
    if (find("part") !== openPart) {
      openPart = find("part");
      parent = openPart ? text.appendChild(argumentNode(openPart)) : text;
    }
    let piece = message.text.slice(cuts[i - 1], cuts[i]);
    if (find("hit")) piece = html("mark", { class: "hit" }, piece);
    parent.append(find("frame") ? predicateNode(find("frame"), piece) : piece);
  }
  return text;
}

function filterButton(name, value, className, ...content) {
  const onclick = () => toggleFilter(name, value);
  return html("button", { class: className, tabindex: -1, title: `Only this ${name}`, onclick }, ...content);
}

/** Names the parent where the arc alone would not: it is far away, missing, or a guess. */
function replyNote(message) {
  if (!message.replies) return doubt(message.replyScore, "new thread");
  const parent = messages[message.parent];
  if (!parent) return html("span", { class: "reply" }, "↳ a message outside this page");
  if (message.index - parent.index <= 6 && !isUnsure(message.replyScore)) return null;
  const quote = `↳ ${parent.speaker ?? ""}: ${clip(parent.text, 40)}`;
  return [
    html("button", { class: "reply", tabindex: -1, onclick: () => goTo(parent.index) }, quote),
    doubt(message.replyScore),
  ];
}

function bylineNode(message) {
  const { speaker, addressee, thread } = message;
  return html(
    "div",
    { class: "byline" },
    thread !== undefined && filterButton("thread", thread, "badge", chat.threads[thread].label),
    speaker && filterButton("person", speaker, "speaker", html("bdi", {}, speaker)),
    addressee && filterButton("person", addressee, "addressee", "→ ", html("bdi", {}, addressee)),
    addressee && doubt(message.addresseeScore),
    replyNote(message),
    message.bot && html("span", { class: "bot" }, message.bot),
    html("time", {}, message.time),
  );
}

function messageNode(message) {
  const holdsLit = state.frame && [state.frame, ...state.frame.parts].some((p) => p.span?.[0] === message.index);
  const attributes = {
    class: classes("message", message.system && "system", holdsLit && "involved"),
    hue: threadHue(message.thread ?? 0),
    tabindex: -1,
    "data-index": message.index,
    "aria-current": message.index === state.cursor,
  };
  if (message.system) return html("article", attributes, textNode(message), html("time", {}, message.time));
  return html(
    "article",
    attributes,
    bylineNode(message),
    message.text ? textNode(message) : html("p", { class: "hint" }, "no text"),
    message.leftOut.map((part) => html("p", { class: "left-out" }, `Not read: ${part}`)),
  );
}

/** A rule above `message` where the channel or the day changes. */
function dividerNode(message, previous) {
  const section = (m) => [m?.channel, m?.day].filter(Boolean).join(" · ");
  return section(message) && section(message) !== section(previous) && html("h3", {}, section(message));
}
