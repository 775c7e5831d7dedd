// Filters and selection: the only code that changes the state.

const log = new Log();
let detour = null; // where the reader was before the last filter, and where that filter left them
let lastLit = null;

// Filters

/** The messages that pass every filter but those for a thread and a person. */
function candidates() {
  const [sought, hidden] = [soughtText(), new Set(state.hidden)];
  return messages.filter(
    (message) =>
      (state.channel === null || message.channel === state.channel) &&
      !hidden.has(message.speaker) &&
      (!sought || holds(message, sought)),
  );
}

/** Draws the whole state, scrolled to the top. */
function draw() {
  const found = candidates();
  const passing = found.filter((message) => inThread(message) && withPerson(message));
  const guests = state.guests.map((index) => messages[index]).filter((guest) => guest && !passing.includes(guest));
  state.guests = guests.map(({ index }) => index);
  byId("search").value = state.query;
  byId("channel").value = state.channel ?? "";
  drawOverview();
  log.show(guests.length ? [...passing, ...guests].sort((a, b) => a.index - b.index) : passing);
  if (log.positionOf(state.cursor) === undefined) state.cursor = null;
  if (log.positionOf(state.frame?.message) === undefined) light(null);
  drawPanels(found);
}

/** A new filter shows its results from the top. Without one, the reader stays put, or is taken back. */
function applyFilters(filters) {
  const here = log.place();
  const hasStayed = detour?.from.index != null && JSON.stringify(here) === JSON.stringify(detour.to);
  const from = hasStayed ? detour.from : here;
  Object.assign(state, filters, { guests: [] });
  draw();
  const narrows = Object.keys(NO_FILTERS).some((name) => name in filters && filters[name] !== NO_FILTERS[name]);
  if (!narrows || (from.index === state.cursor && from.index !== null && !filters.query)) log.restore(from);
  detour = { from, to: log.place() };
}

function setFilters(filters) {
  if (Object.keys(filters).some((name) => filters[name] !== state[name])) asStep(() => applyFilters(filters));
}

function toggleFilter(name, value) {
  showBrowser(false);
  setFilters({ [name]: state[name] === value ? null : value });
}

/** Toggles a filter from within a message, which stays where it is. */
function filterAt(index, name, value) {
  if (value === undefined) return;
  goTo(index);
  toggleFilter(name, value);
  goTo(state.cursor);
}

function showOverview() {
  asStep(() => {
    Object.assign(state, NO_FILTERS, { channel: state.channel, guests: [], cursor: null, frame: null });
    draw();
  });
}

/** Shows what the address says: on opening, after Back or Forward, and when a link is followed. */
function showAddress() {
  const { wanted, isBroken } = readAddress();
  const { place, guests = [] } = history.state ?? {};
  Object.assign(state, wanted, { guests: [...new Set([...guests, wanted.cursor])] });
  detour = null;
  showBrowser(false);
  draw();
  drawInspector();
  if (place) log.restore(place);
  else goTo(state.cursor);
  if (isBroken) notify("The link leads to a part of the chat that is not in this page.");
}

function showBrowser(isOpen) {
  document.body.classList.toggle("browsing", isOpen);
  byId("browse").setAttribute("aria-expanded", isOpen);
}

// Selection

function messagesOf(frame) {
  return frame ? [frame.message, ...partsOf(frame).filter(({ span }) => span).map(({ span }) => span[0])] : [];
}

function light(frame) {
  const changed = [...messagesOf(state.frame), ...messagesOf(frame)];
  state.frame = frame;
  lastLit = frame ?? lastLit;
  drawInspector();
  log.refresh(changed);
}

/** Moves the cursor to a message. If the filters hide it, it is listed as a guest, and they stay. */
function goTo(index) {
  if (!messages[index]) return;
  if (log.positionOf(index) === undefined) {
    const place = log.place();
    state.guests = [...state.guests, index];
    draw();
    log.restore(place);
  }
  const previous = state.cursor;
  state.cursor = index;
  log.refresh([previous, index]);
  log.reveal(index).focus({ preventScroll: true });
  remember();
}

/** Jumps to a message that another one points to. */
function follow(index) {
  if (messages[index]) asStep(() => goTo(index));
}

/** Lights a frame, with its earlier turns in sight where they fit. */
function selectFrame(frame) {
  const index = (frame ?? state.frame).message;
  light(frame);
  if (frame) log.reveal(Math.min(...messagesOf(frame)));
  goTo(index);
  byId("log").querySelector(".lit")?.scrollIntoView({ block: "nearest" });
}

function stepMessage(step) {
  goTo((log.isInSight(state.cursor) ? log.shown[log.positionOf(state.cursor) + step] : log.firstInSight())?.index);
}

/** Lights the next (1) or previous (-1) frame that is `wanted`, from what is in sight. It stops at the ends. */
function stepFrame(step, wanted = () => true) {
  const frames = log.shown.flatMap((message) => message.frames);
  if (step < 0) frames.reverse();
  const here = log.isInSight(state.cursor) ? state.cursor : log.firstInSight()?.index;
  const isAtLastLit = lastLit?.message === here || messagesOf(state.frame).includes(here);
  const ahead = isAtLastLit
    ? frames.slice(frames.indexOf(lastLit) + 1)
    : frames.filter((frame) => (frame.message - here) * step >= 0);
  const next = ahead.find(wanted);
  if (next) selectFrame(next);
  else notify(step > 0 ? "There is none further on." : "There is none further back.");
}

function notify(text) {
  byId("notice").textContent = text;
  byId("notice").animate({ opacity: [1, 1, 1, 0] }, 4000);
}
