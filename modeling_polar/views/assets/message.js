// One message: its byline, and its text cut into links, predicates, lit arguments and search hits.

// An address ends at a space, at a spelled-out control character, or at CJK punctuation.
const ADDRESS = /\bhttps?:\/\/[^\s<>"`\\|“”\u3000-\u303f\uff00-\uffef]+/gi;

/** The web addresses in `text`, each without the punctuation of the sentence around it. */
function linksIn(text) {
  return [...text.matchAll(ADDRESS)].flatMap(({ 0: found, index: start }) => {
    let [length, depth] = [0, 0];
    for (; length < found.length; length++) {
      depth += "([{".includes(found[length]) - ")]}".includes(found[length]);
      if (depth < 0) break; // a bracket that was opened before the address
    }
    while (".,;:!?'’*…".includes(found[length - 1])) length -= 1;
    const link = found.slice(0, length);
    return URL.canParse(link) ? [{ start, end: start + length, link }] : [];
  });
}

/** The stretches of `message` to mark up. They may overlap. */
function marksIn(message) {
  const marks = [...linksIn(message.text), ...hitsIn(message.text)];
  for (const frame of message.frames) {
    if (frame.span && !frame.implied) marks.push({ start: frame.span[1], end: frame.span[2], frame });
  }
  for (const part of state.frame ? partsOf(state.frame) : []) {
    if (part.span?.[0] === message.index) marks.push({ start: part.span[1], end: part.span[2], part });
  }
  return marks;
}

/** A frame's arguments, and before them its verb if that stands in an earlier message. */
function partsOf(frame) {
  const verb = { label: "action", role: "V", value: frame.action, span: frame.span, earlier: true };
  return frame.implied ? [verb, ...frame.parts] : frame.parts;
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

function markNode({ part, link, frame }) {
  if (part) return argumentNode(part);
  if (link) return html("a", { href: link, target: "_blank", rel: "noopener noreferrer" });
  return frame ? predicateNode(frame) : html("mark", { class: "hit" });
}

function textNode(message) {
  const marks = marksIn(message);
  const edges = new Set([0, message.text.length, ...marks.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  const text = html("p", { class: "text", dir: "auto", lang: message.language });
  // From the outside in. Each wrapper stays open for as long as its mark goes on, so a hit splits no word.
  const open = [];
  for (let i = 1; i < cuts.length; i++) {
    const covering = marks.filter(({ start, end }) => start < cuts[i] && cuts[i] <= end);
    const find = (kind) => covering.find((mark) => mark[kind]);
    const wanted = [find("part"), find("link") ?? find("frame"), find("hit")].filter(Boolean);
    while (open.some(({ mark }, depth) => mark !== wanted[depth])) open.pop();
    const inner = () => open.at(-1)?.node ?? text;
    for (const mark of wanted.slice(open.length)) open.push({ mark, node: inner().appendChild(markNode(mark)) });
    inner().append(message.text.slice(cuts[i - 1], cuts[i]));
  }
  return text;
}

/** What the message takes over from earlier ones: its text spelled out, and the actions that it implies. */
function borrowedNode({ resolved, frames }) {
  const implied = frames.filter((frame) => frame.implied).map((frame) => predicateNode(frame, frame.action));
  if (!resolved && !implied.length) return null;
  return html("p", { class: "borrowed" }, resolved && html("bdi", {}, `= ${resolved}`), implied);
}

function nameNode(name) {
  return html("bdi", {}, hitsIn(name).length ? html("mark", { class: "hit" }, name) : name);
}

function filterButton(message, name, value, className, ...content) {
  const onclick = () => filterAt(message.index, name, value);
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
    html("button", { class: "reply", tabindex: -1, onclick: () => follow(parent.index) }, quote),
    doubt(message.replyScore),
  ];
}

function bylineNode(message) {
  const { speaker, addressee, thread } = message;
  return html(
    "div",
    { class: "byline" },
    thread !== undefined && filterButton(message, "thread", thread, "badge", chat.threads[thread].label),
    speaker && filterButton(message, "person", speaker, "speaker", nameNode(speaker)),
    addressee && filterButton(message, "person", addressee, "addressee", "→ ", nameNode(addressee)),
    addressee && doubt(message.addresseeScore),
    replyNote(message),
    message.bot && html("span", { class: "bot" }, message.bot),
    TAGS.has(message.index) && html("span", { class: "tag" }, TAGS.get(message.index)),
    state.guests.includes(message.index) && html("span", { class: "doubt guest" }, "outside the filters"),
    timeNode(message),
  );
}

/** The time, as a link that can be copied. A click on it only chooses the message. */
function timeNode({ index, time }) {
  const href = fragmentOf({ cursor: index });
  const onclick = (event) => event.ctrlKey || event.metaKey || event.preventDefault();
  const attributes = { class: "when", href, tabindex: -1, title: "Link to this message", onclick };
  return html("a", attributes, time ? html("time", {}, time) : "#");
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
  if (message.system) return html("article", attributes, textNode(message), timeNode(message));
  return html(
    "article",
    attributes,
    bylineNode(message),
    message.text ? textNode(message) : html("p", { class: "hint" }, "no text"),
    borrowedNode(message),
    message.unread.map((note) => html("p", { class: "left-out" }, note)),
  );
}

/** A rule above `message` where the channel or the day changes. */
function dividerNode(message, previous) {
  const section = (m) => [m?.channel, m?.day].filter(Boolean).join(" · ");
  return section(message) && section(message) !== section(previous) && html("h3", {}, section(message));
}
