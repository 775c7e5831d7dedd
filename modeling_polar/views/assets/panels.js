// What surrounds the messages: the totals, the chips, and the lists of people and threads.
// Every count is of messages that someone wrote, so events are in none, and a person is someone who wrote.

const LIST_STEP = 8;
const listLimits = { thread: 2 * LIST_STEP, person: LIST_STEP };
const spoken = messages.filter(({ system }) => !system);

const inThread = ({ thread }) => state.thread === null || thread === state.thread;
const withPerson = ({ speaker, addressee }) => state.person === null || speaker === state.person || addressee === state.person;
const writers = (list) => tally(list.map(({ speaker }) => speaker));
const threadSizes = (list) => tally(list.map(({ thread }) => thread));
const totals = { messages: spoken.length, threads: chat.threads.length, people: writers(spoken).length };

/** For instance "3 of 40 threads", or "40 threads" where that is all of them. */
function share(part, whole, ...nouns) {
  return (part === whole ? "" : `${figure(part)} of `) + counted(whole, ...nouns);
}

function drawTotals() {
  const { messages, threads, people } = totals;
  const parts = [counted(messages, "message"), threads && counted(threads, "thread"), counted(people, "person", "people")];
  byId("totals").textContent = parts.filter(Boolean).join(" · ");
}

function drawList(id, name, counts, describe) {
  const listed = counts.filter(([value], position) => position < listLimits[name] || value === state[name]);
  const items = listed.map(([value, count], position) => {
    const attributes = {
      class: "item",
      "aria-pressed": state[name] === value,
      "data-focus": `${name} ${position}`,
      onclick: () => toggleFilter(name, value),
    };
    return html("button", attributes, describe(value), html("small", {}, figure(count)));
  });
  if (counts.length > items.length) {
    const onclick = () => {
      listLimits[name] *= 4;
      drawPanels(candidates());
    };
    const attributes = { class: "item hint", "data-focus": `${name} ${items.length}`, onclick };
    items.push(html("button", attributes, `${figure(counts.length - items.length)} more…`));
  }
  byId(id).replaceChildren(...items);
}

function drawChips() {
  const { channel, thread, person, query, hidden } = state;
  const chip = (text, change) =>
    html("button", { class: "chip", title: "Remove this filter", onclick: () => setFilters(change) }, `${text} ×`);
  const hide = () => setFilters({ person: null, hidden: [...hidden, person] });
  const chips = [
    channel !== null && chip(clip(channel, 24), { channel: null }),
    thread !== null && chip(`Thread ${chat.threads[thread].label}`, { thread: null }),
    person !== null && chip(clip(person, 24), { person: null }),
    query && chip(`“${clip(query, 24)}”`, { query: "" }),
    hidden.length && chip(`Without ${hidden.length > 1 ? counted(hidden.length, "speaker") : clip(hidden[0], 24)}`, { hidden: [] }),
  ];
  byId("filters").replaceChildren(...chips.filter(Boolean));
  const canHide = person !== null && !hidden.includes(person);
  byId("people").append(canHide ? html("button", { class: "item hint", onclick: hide }, `Hide ${clip(person, 18)}`) : "");
  byId("hide-bots").hidden = !chat.bots.length;
  byId("hide-bots").setAttribute("aria-pressed", botsAreHidden());
}

const botsAreHidden = () => chat.bots.every((name) => state.hidden.includes(name));

function drawStatus(passing) {
  const said = passing.filter(({ system }) => !system);
  const written = said.filter(({ speaker }) => speaker === state.person).length;
  const events = passing.length - said.length;
  byId("status").textContent =
    share(said.length, totals.messages, "message") +
    (state.person === null ? "" : `: wrote ${figure(written)}, received ${figure(said.length - written)}`) +
    (events ? ` and ${counted(events, "event")}` : "");
}

/** Each list counts what the other filters let through, so that a choice in it can be changed for another. */
function drawPanels(found) {
  const focused = document.activeElement?.dataset.focus;
  const [forPeople, forThreads] = [found.filter(inThread), found.filter(withPerson)];
  const [people, threads] = [writers(forPeople), threadSizes(forThreads)];
  byId("people-count").textContent = share(people.length, totals.people, "person", "people");
  byId("threads-count").textContent = totals.threads ? share(threads.length, totals.threads, "thread") : "";
  drawList("people", "person", people, (name) => html("bdi", {}, name));
  drawList("threads", "thread", threads, (thread) => [badge(thread), html("bdi", {}, chat.threads[thread].title)]);
  drawGraph(forPeople, people);
  drawChips();
  drawStatus(forPeople.filter(withPerson));
  byId("next-earlier").hidden = !log.shown.some(({ frames }) => frames.some(reachesBack));
  if (focused) document.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}
