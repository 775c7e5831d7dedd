// The state as the address's fragment, and the browser's history. Links go by ids, so they outlast the file.

const WRITE_INTERVAL = 400; // Browsers refuse a page that rewrites its history much more often.
let writeTimer = null;
let isUnwritten = false;

/** An id is unique only within its channel. */
const nameOf = ({ channel, id = "" }) => (channel ? `${channel}/${id}` : id);

function fragmentOf({ channel, thread, person, query, hidden = [], cursor, frame }) {
  const action = frame && frame.message === cursor ? messages[cursor].frames.indexOf(frame) + 1 : null;
  const pairs = [
    ["channel", channel],
    ["thread", chat.threads[thread] && nameOf(chat.threads[thread])],
    ["person", person],
    ["q", query],
    ...hidden.map((name) => ["hide", name]),
    ["message", messages[cursor] && nameOf(messages[cursor])],
    ["action", action],
  ];
  return `#${new URLSearchParams(pairs.filter(([, value]) => value))}`;
}

/** The state that the address asks for, and whether it names a thread or message that is not here. */
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const find = (list, field) => (fields.has(field) ? list.findIndex((item) => nameOf(item) === fields.get(field)) : null);
  const [thread, cursor] = [find(chat.threads, "thread"), find(messages, "message")];
  const wanted = {
    channel: fields.get("channel") || null,
    thread: thread < 0 ? null : thread,
    person: fields.get("person") || null,
    query: fields.get("q") ?? "",
    hidden: fields.getAll("hide"),
    cursor: cursor < 0 ? null : cursor,
    frame: messages[cursor]?.frames[fields.get("action") - 1] ?? null,
  };
  return { wanted, isBroken: thread < 0 || cursor < 0 };
}

function writeAddress() {
  isUnwritten = false;
  const address = location.href.split("#")[0] + fragmentOf(state).replace(/^#$/, "");
  history.replaceState({ place: log.place(), guests: state.guests }, "", address);
}

/** Keeps the present entry of the history up to date. */
function remember() {
  isUnwritten = true;
  if (writeTimer !== null) return;
  writeAddress();
  writeTimer = setTimeout(() => {
    writeTimer = null;
    if (isUnwritten) remember();
  }, WRITE_INTERVAL);
}

/** Makes a change as a step of its own, which Back undoes. */
function asStep(change) {
  writeAddress();
  history.pushState(null, "");
  change();
  writeAddress();
}
