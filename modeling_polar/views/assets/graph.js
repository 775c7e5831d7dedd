// Who talks to whom: the most active people on a ring, and an arrow for each direction of talk.

const GRAPH_PEOPLE = 8;
const GRAPH_ARROWS = 14;

/** The point that an arrow curves towards, which parts it from the arrow back. */
function bendOf(from, to) {
  return { x: (from.x + to.x) / 2 + (to.y - from.y) * 0.16, y: (from.y + to.y) / 2 - (to.x - from.x) * 0.16 };
}

/** An arrow's count, a little before its middle, as arrows across the ring meet there. */
function edgeLabel({ from, to, count }) {
  const along = (axis) => 0.36 * from[axis] + 0.48 * bendOf(from, to)[axis] + 0.16 * to[axis];
  return svg("text", { class: "edge-count", x: along("x"), y: along("y") }, figure(count));
}

function edgeNode({ from, to, count, unsure }, heaviest) {
  const width = 1 + 3 * Math.sqrt((count - 1) / Math.max(heaviest - 1, 3));
  const bend = bendOf(from, to);
  const towardsBend = (node, gap) => {
    const share = (node.r + gap) / Math.hypot(bend.x - node.x, bend.y - node.y);
    return `${node.x + (bend.x - node.x) * share} ${node.y + (bend.y - node.y) * share}`;
  };
  const head = 5 + width;
  const angle = (Math.atan2(to.y - bend.y, to.x - bend.x) * 180) / Math.PI;
  return svg(
    "g",
    { class: classes("edge", unsure > count / 2 && "unsure") },
    svg("title", {}, `${from.name} → ${to.name}: ${counted(count, "message")}`),
    svg("path", {
      class: "shaft",
      d: `M${towardsBend(from, 2)}Q${bend.x} ${bend.y} ${towardsBend(to, head + 2)}`,
      "stroke-width": width,
    }),
    svg("path", {
      d: `M${head} 0L0 ${head / 2}V${-head / 2}z`,
      transform: `translate(${towardsBend(to, head + 2)}) rotate(${angle})`,
    }),
  );
}

function personNode({ name, count, x, y, r }) {
  const choose = () => toggleFilter("person", name);
  const attributes = {
    class: "person",
    role: "button",
    tabindex: 0,
    "aria-pressed": name === state.person,
    "data-focus": `graph ${name}`,
    onclick: choose,
    onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose()),
  };
  return svg(
    "g",
    attributes,
    svg("title", {}, `${name} wrote ${counted(count, "message")}`),
    svg("circle", { cx: x, cy: y, r }),
    svg("text", { class: "count", x, y }, figure(count)),
    svg("text", { class: "name", x, y: y < -1 ? y - r - 9 : y + r + 10 }, clip(name, 12)),
  );
}

/** `people` is the list's own tally of `shown`, so that the two agree. */
function drawGraph(shown, people) {
  const ring = people.filter(([name], position) => position < GRAPH_PEOPLE || name === state.person);
  const nodes = new Map(
    ring.map(([name, count], i) => {
      const angle = 2 * Math.PI * (i / ring.length - 0.25);
      const r = 10 + 6 * Math.sqrt(count / ring[0][1]);
      return [name, { name, count, r, x: 122 * Math.cos(angle), y: 98 * Math.sin(angle) }];
    }),
  );
  const edges = new Map();
  for (const { speaker, addressee, addresseeScore } of shown.filter(withPerson)) {
    if (speaker === addressee || !nodes.has(speaker) || !nodes.has(addressee)) continue;
    const pair = `${speaker}\n${addressee}`;
    if (!edges.has(pair)) edges.set(pair, { from: nodes.get(speaker), to: nodes.get(addressee), count: 0, unsure: 0 });
    edges.get(pair).count += 1;
    edges.get(pair).unsure += isUnsure(addresseeScore);
  }
  const drawn = [...edges.values()].sort((a, b) => b.count - a.count).slice(0, GRAPH_ARROWS);
  byId("graph").replaceChildren(
    ...drawn.map((edge) => edgeNode(edge, drawn[0].count)),
    ...drawn.map(edgeLabel),
    ...[...nodes.values()].map(personNode),
  );
  const notes = [
    people.length > nodes.size && `The ${nodes.size} most active of ${figure(people.length)} people.`,
    edges.size > drawn.length && `The ${drawn.length} thickest of their ${edges.size} arrows.`,
    !edges.size && "Nobody here addresses another.",
  ];
  byId("graph-note").textContent = notes.filter(Boolean).join(" ");
}
