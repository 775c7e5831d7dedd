// Filters, selection and keys: the only code that changes the state.

const LIST_STEP = 12;
const log = new Log();
const listed = { thread: LIST_STEP, person: LIST_STEP };

// Filters

function passes(message) {
  const { channel, thread, person, pattern } = state;
  return (
    (channel === null || message.channel === channel) &&
    (thread === null || message.thread === thread) &&
    (person === null || message.speaker === person || message.addressee === person) &&
    (pattern === null || message.text.search(pattern) >= 0 || (message.speaker ?? "").search(pattern) >= 0)
  );
}

function setFilters(filters) {
  Object.assign(state, filters);
  const literal = state.query.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  state.pattern = literal ? new RegExp(literal, "giu") : null;
  byId("search").value = state.query;
  byId("channel").value = state.channel ?? "";
  log.show(messages.filter(passes));
  if (state.frame && log.positionOf(state.frame.message) === undefined) light(null);
  drawPanels();
  if (!filters.query) log.reveal(state.cursor);
}

function toggleFilter(name, value) {
  setFilters({ [name]: state[name] === value ? null : value });
}

function drawList(id, name, counts, describe) {
  const items = counts.slice(0, listed[name]).map(([value, count], position) => {
    const attributes = {
      class: "item",
      "aria-pressed": state[name] === value,
      "data-focus": `${name} ${position}`,
      onclick: () => toggleFilter(name, value),
    };
    return html("button", attributes, describe(value), html("small", {}, count.toLocaleString("en")));
  });
  if (counts.length > items.length) {
    const onclick = () => {
      listed[name] *= 4;
      drawPanels();
    };
    const attributes = { class: "item hint", "data-focus": `${name} ${items.length}`, onclick };
    items.push(html("button", attributes, `${(counts.length - items.length).toLocaleString("en")} more…`));
  }
  byId(id).replaceChildren(...items);
  byId(id).parentElement.hidden = !items.length;
}

function drawPanels() {
  const focused = document.activeElement?.dataset.focus;
  const inChannel = messages.filter(({ channel }) => state.channel === null || channel === state.channel);
  drawList("threads", "thread", tally(inChannel.map(({ thread }) => thread)), (thread) => [
    html("span", { class: "badge", hue: threadHue(thread) }, chat.threads[thread].label),
    html("bdi", {}, chat.threads[thread].title),
  ]);
  drawList("people", "person", tally(inChannel.map(({ speaker }) => speaker)), (name) => html("bdi", {}, name));
  drawGraph(log.shown);

  const chip = (name, text) =>
    html("button", { class: "chip", title: "Remove this filter", onclick: () => setFilters({ [name]: null }) }, text);
  byId("filters").replaceChildren(
    state.thread === null ? "" : chip("thread", `Thread ${chat.threads[state.thread].label} ×`),
    state.person === null ? "" : chip("person", `${clip(state.person, 24)} ×`),
  );
  const count = log.shown.filter(({ system }) => !system).length;
  const all = log.shown.length === messages.length;
  byId("status").textContent = all ? "All messages" : counted(count, "message");
  byId("next-earlier").hidden = !log.shown.some(({ frames }) => frames.some(reachesBack));
  if (focused) document.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus();
}

// Selection

function messagesOf(frame) {
  return frame ? [frame.message, ...frame.parts.filter(({ span }) => span).map(({ span }) => span[0])] : [];
}

function light(frame) {
  const changed = [...messagesOf(state.frame), ...messagesOf(frame)];
  state.frame = frame;
  drawInspector();
  log.refresh(changed);
}

/** Moves the cursor to a message, dropping the filters if they hide it. */
function goTo(index) {
  if (index === undefined) return;
  if (log.positionOf(index) === undefined) setFilters(NO_FILTERS);
  const previous = state.cursor;
  state.cursor = index;
  log.refresh([previous, index]);
  log.reveal(index).focus({ preventScroll: true });
}

/** Lights a frame, with its earlier turns in sight where they fit. */
function selectFrame(frame) {
  const index = (frame ?? state.frame).message;
  light(frame);
  if (frame) log.reveal(Math.min(...messagesOf(frame)));
  goTo(index);
  byId("log").querySelector(".lit")?.scrollIntoView({ block: "nearest" });
}

function cursorIsListed() {
  return log.positionOf(state.cursor) !== undefined;
}

function stepMessage(step) {
  goTo((cursorIsListed() ? log.shown[log.positionOf(state.cursor) + step] : log.firstInSight())?.index);
}

/** Lights the next (1) or previous (-1) frame that is `wanted`, wrapping around at the ends. */
function stepFrame(step, wanted = () => true) {
  const frames = log.shown.flatMap((message) => message.frames);
  if (step < 0) frames.reverse();
  const here = cursorIsListed() ? state.cursor : log.firstInSight()?.index;
  const ahead =
    state.frame?.message === here
      ? frames.slice(frames.indexOf(state.frame) + 1)
      : frames.filter((frame) => (frame.message - here) * step >= 0);
  const next = ahead.find(wanted) ?? frames.find(wanted);
  if (next) selectFrame(next);
}

// Keys and controls

function filterByCursor(name, field) {
  const value = messages[state.cursor]?.[field];
  if (value === undefined) return;
  toggleFilter(name, value);
  goTo(state.cursor);
}

const KEYS = {
  j: () => stepMessage(1),
  k: () => stepMessage(-1),
  l: () => stepFrame(1),
  h: () => stepFrame(-1),
  e: () => stepFrame(1, reachesBack),
  r: () => goTo(messages[state.cursor]?.parent),
  t: () => filterByCursor("thread", "thread"),
  p: () => filterByCursor("person", "speaker"),
  "/": () => byId("search").focus(),
  "?": () => byId("keys").showModal(),
  Escape: () => (state.frame ? selectFrame(null) : setFilters(NO_FILTERS)),
};
const LOG_KEYS = {
  ...KEYS,
  ArrowDown: KEYS.j,
  ArrowUp: KEYS.k,
  ArrowRight: KEYS.l,
  ArrowLeft: KEYS.h,
  Home: () => goTo(log.shown[0]?.index),
  End: () => goTo(log.shown.at(-1)?.index),
};
const SEARCH_KEYS = {
  Enter: LOG_KEYS.Home,
  Escape: () => {
    setFilters({ query: "" });
    byId("log").focus();
  },
};

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.closest("dialog[open], select")) return;
  const inLog = target === document.body || byId("log").contains(target);
  const action = (target === byId("search") ? SEARCH_KEYS : inLog ? LOG_KEYS : KEYS)[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

byId("log").addEventListener("click", ({ target }) => {
  const row = target.closest(".message");
  if (!row || target.closest(".reply, .predicate")) return;
  if (getSelection().isCollapsed) goTo(Number(row.dataset.index));
});

byId("search").addEventListener("input", ({ target }) => setFilters({ query: target.value }));
byId("channel").addEventListener("change", ({ target }) =>
  setFilters({ channel: target.value || null, thread: null }),
);
byId("next-earlier").addEventListener("click", KEYS.e);
byId("show-keys").addEventListener("click", KEYS["?"]);
byId("browse").addEventListener("click", ({ target }) => {
  target.setAttribute("aria-expanded", document.body.classList.toggle("browsing"));
});
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

function start() {
  const channels = tally(messages.map(({ channel }) => channel)).map(([name]) => name);
  const options = channels.sort().map((name) => html("option", { value: name }, name));
  byId("channel").replaceChildren(html("option", { value: "" }, "All channels"), ...options);
  byId("channel").hidden = channels.length < 2;
  byId("totals").textContent = [
    counted(messages.filter(({ system }) => !system).length, "message"),
    chat.threads.length && counted(chat.threads.length, "thread"),
    counted(tally(messages.map(({ speaker }) => speaker)).length, "person", "people"),
  ]
    .filter(Boolean)
    .join(" · ");
  drawInspector();
  setFilters(NO_FILTERS);
}

start();
