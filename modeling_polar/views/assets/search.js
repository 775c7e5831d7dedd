// Search, which is blind to letter case, accents, and the shapes of quotation marks, dashes and spaces.

const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u200b-\u200f\ufe0f]/g;
const PLAIN = {
  ...{ "‘": "'", "’": "'", "ʼ": "'", "“": '"', "”": '"', "„": '"', "‐": "-", "–": "-", "—": "-", "\n": " ", "\t": " " },
  ...{ ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" },
};
const searchable = new Array(messages.length);
const FANCY = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");

function fold(text) {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return text.normalize("NFKD").toLowerCase().replace(ACCENTS, "").replace(FANCY, (found) => PLAIN[found]);
}

const soughtText = () => fold(state.query).trim();

function holds(message, sought) {
  const { index, text, speaker = "", addressee = "" } = message;
  searchable[index] ??= `${fold(text)}\n${fold(speaker)}\n${fold(addressee)}`;
  return searchable[index].includes(sought);
}

/** The stretches of `text` that the search finds. Folding changes lengths, so offsets are traced back. */
function hitsIn(text) {
  const sought = soughtText();
  if (!sought || !fold(text).includes(sought)) return [];
  let folded = "";
  const origins = [];
  for (const { 0: letter, index } of text.matchAll(/.\p{M}*/gsu)) {
    folded += fold(letter);
    while (origins.length < folded.length) origins.push([index, index + letter.length]);
  }
  const hits = [];
  for (let at = folded.indexOf(sought); at >= 0; at = folded.indexOf(sought, at + sought.length)) {
    hits.push({ start: origins[at][0], end: origins[at + sought.length - 1][1], hit: true });
  }
  return hits;
}
