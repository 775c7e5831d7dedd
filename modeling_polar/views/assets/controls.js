// Keys and controls, and the start.

const KEYS = {
  j: () => stepMessage(1),
  k: () => stepMessage(-1),
  l: () => stepFrame(1),
  h: () => stepFrame(-1),
  e: () => stepFrame(1, reachesBack),
  r: () => follow(messages[state.cursor]?.parent),
  t: () => filterAt(state.cursor, "thread", messages[state.cursor]?.thread),
  p: () => filterAt(state.cursor, "person", messages[state.cursor]?.speaker),
  o: showOverview,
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
  if (!row || target.closest("button, .predicate, .text a")) return;
  if (getSelection().isCollapsed) goTo(Number(row.dataset.index));
});

byId("log").addEventListener("scrollend", remember);
window.addEventListener("popstate", showAddress);

// A search is one step in the history, however many keys it takes.
byId("search").addEventListener("input", ({ target: { value: query } }) => {
  if (!query || !state.query) return setFilters({ query });
  applyFilters({ query });
  remember();
});
byId("home").addEventListener("click", showOverview);
byId("past-overview").addEventListener("click", () => byId("sheet").scrollIntoView());
byId("hide-bots").addEventListener("click", () => {
  const others = state.hidden.filter((name) => !chat.bots.includes(name));
  setFilters({ hidden: botsAreHidden() ? others : [...others, ...chat.bots] });
});
byId("channel").addEventListener("change", ({ target }) =>
  setFilters({ channel: target.value || null, thread: null }),
);
byId("next-earlier").addEventListener("click", KEYS.e);
byId("show-keys").addEventListener("click", KEYS["?"]);
byId("browse").addEventListener("click", () => showBrowser(!document.body.classList.contains("browsing")));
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
  byId("hide-bots").title = chat.bots.join(", ");
  byId("home").hidden = !overviews.size;
  history.scrollRestoration = "manual";
  drawTotals();
  showAddress();
}

start();
