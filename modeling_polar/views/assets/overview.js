// The overview above the messages: open questions, commitments, and who answers.

const OVERVIEW_STEP = 4;
const overviewLimits = { questions: OVERVIEW_STEP, commitments: OVERVIEW_STEP, helpers: OVERVIEW_STEP };

/** What the overview has to say of a message, for its byline. */
const TAGS = new Map([
  ...(overviews.get("")?.questions ?? []).map(({ message }) => [message, "open question"]),
  ...(overviews.get("")?.commitments ?? []).flatMap(({ message, done }) =>
    done === undefined ? [[message, "promise"]] : [[message, "promise, kept"], [done, "done"]],
  ),
]);

/** A link to what `wanted` describes, in the present channel and with the same people hidden. */
function entryNode(wanted, ...content) {
  const href = fragmentOf({ channel: state.channel, hidden: state.hidden, ...wanted });
  return html("a", { class: "entry", href, onclick: () => writeAddress() }, ...content);
}

/** A question or a commitment, which leads to its message in its thread. */
function findingNode({ message: index, score, to, text, when, done, repeats }) {
  const message = messages[index];
  const { speaker, thread, channel, day, time } = message;
  const place = [!byId("channel").hidden && channel, day ?? time].filter(Boolean).join(" · ");
  return entryNode(
    { thread, cursor: index },
    html(
      "span",
      { class: "byline" },
      thread !== undefined && badge(thread),
      html("bdi", { class: "name" }, speaker),
      to && html("span", { class: "hint" }, "→ ", html("bdi", {}, to)),
      when && html("bdi", { class: "tag" }, clip(when, 40)),
      done !== undefined && html("span", { class: "tag done" }, "✓ done"),
      repeats && html("span", { class: "tag" }, `asked ${repeats + 1} times`),
      doubt(score) || (score !== undefined && html("span", { class: "hint" }, `${percent(score)} sure`)),
      html("span", { class: "when" }, place),
    ),
    html("bdi", { class: "quote" }, text ?? clip(message.text.slice(0, 1000), 300)),
  );
}

function helperNode({ speaker, note }) {
  return entryNode({ person: speaker }, html("bdi", { class: "name" }, speaker), html("span", { class: "hint" }, ` ${note}`));
}

function overviewSection(name, title, note, items, draw) {
  const entries = items.slice(0, overviewLimits[name]).map(draw);
  const onclick = () => {
    overviewLimits[name] *= 5;
    drawOverview();
    byId(name).querySelectorAll(".entry")[entries.length].focus({ preventScroll: true });
  };
  const rest = items.length - entries.length;
  return html(
    "section",
    { id: name },
    html("h2", {}, title, html("span", { class: "hint" }, note)),
    entries,
    rest > 0 && html("button", { class: "item hint", onclick }, `${figure(rest)} more…`),
  );
}

function drawOverview() {
  const overview = overviews.get(state.channel ?? "");
  const isWanted = overview && state.thread === null && state.person === null && !soughtText();
  byId("overview").hidden = byId("past-overview").hidden = !isWanted;
  if (!isWanted) return byId("overview").replaceChildren();
  const shown = (items) => items.filter((item) => !state.hidden.includes(item.speaker ?? messages[item.message].speaker));
  const [questions, commitments, helpers] = [overview.questions, overview.commitments, overview.helpers].map(shown);
  const done = commitments.filter((commitment) => commitment.done !== undefined).length;
  const promised = commitments.length ? `${figure(commitments.length)}, of which ${figure(done)} reported done` : "none";
  byId("overview").replaceChildren(
    chat.actsNote ? html("p", { class: "left-out" }, chat.actsNote) : "",
    overviewSection("questions", "Open questions", questions.length ? figure(questions.length) : "none", questions, findingNode),
    overviewSection("commitments", "Commitments", promised, commitments, findingNode),
    overviewSection("helpers", "Who answers", overview.answers, helpers, helperNode),
  );
}
