// The chat, the page's state, and element builders. Users' text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);

const chat = JSON.parse(byId("data").textContent);
const messages = chat.messages.map((message, index) => ({
  text: "",
  unread: [],
  ...message,
  index,
  frames: (message.frames ?? [])
    .map((frame) => ({ parts: [], ...frame, message: index }))
    .sort((a, b) => placeOf(a) - placeOf(b)),
}));
const overviews = new Map(chat.overviews);

/** Orders a message's frames as they are read: those that it implies stand under its text. */
function placeOf({ implied, span }) {
  return implied || !span ? Number.MAX_SAFE_INTEGER : span[1];
}

const NO_FILTERS = { channel: null, thread: null, person: null, query: "" };
// `hidden` names the speakers who are left out, and `guests` the messages listed in spite of the filters.
const state = { ...NO_FILTERS, hidden: [], guests: [], cursor: null, frame: null };

const HUES = [255, 350, 155, 55, 305, 205, 25, 115];
const threadHue = (thread) => HUES[thread % HUES.length];
const isUnsure = (score) => score !== undefined && score < chat.confident;
const reachesBack = (frame) => frame.implied || frame.parts.some((part) => part.earlier);
const percent = (score) => `${Math.round(score * 100)}%`;
const figure = (n) => n.toLocaleString("en");
const counted = (n, one, many = `${one}s`) => `${figure(n)} ${n === 1 ? one : many}`;
const classes = (...names) => names.filter(Boolean).join(" ");
const clip = (text, limit) => ([...text].length > limit ? `${[...text].slice(0, limit - 1).join("")}…` : text);

/** Sets attributes, listeners (`onclick`) and `hue`, skipping what is absent, then adds the children. */
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    if (name === "hue") node.style.setProperty("--hue", value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** [value, count] pairs, the commonest first. */
function tally(values) {
  const counts = new Map();
  for (const value of values) if (value !== undefined) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function roleHue({ label }) {
  return { who: 255, what: 155, other: 305, when: 55, where: 205, why: 350, negation: 25 }[label] ?? 115;
}

const badge = (thread) => html("span", { class: "badge", hue: threadHue(thread) }, chat.threads[thread].label);

function doubt(score, subject = "") {
  return isUnsure(score) && html("span", { class: "doubt" }, `${subject} unsure ${percent(score)}`.trim());
}
