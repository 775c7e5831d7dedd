// Who talks to whom: the most active people on a ring, and an arrow for each direction of talk.

const GRAPH_PEOPLE = 10;

function edgeNode({ from, to, count, unsure }, heaviest) {
  const width = 1 + 3 * Math.sqrt((count - 1) / Math.max(heaviest - 1, 3));
  const bend = { x: (from.x + to.x) / 2 + (to.y - from.y) * 0.14, y: (from.y + to.y) / 2 - (to.x - from.x) * 0.14 };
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

function personNode({ name, x, y, r }) {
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
    svg("title", {}, name),
    svg("circle", { cx: x, cy: y, r }),
    svg("text", { x, y: y < 0 ? y - r - 6 : y + r + 14 }, clip(name, 12)),
  );
}

function drawGraph(shown) {
  const talk = shown.filter(({ speaker, addressee }) => speaker && addressee && speaker !== addressee);
  const activity = tally(talk.flatMap(({ speaker, addressee }) => [speaker, addressee]));
  const nodes = new Map(
    activity.slice(0, GRAPH_PEOPLE).map(([name, count], i, ring) => {
      const angle = 2 * Math.PI * (i / ring.length - 0.25);
      const r = 5 + 8 * Math.sqrt(count / activity[0][1]);
      return [name, { name, r, x: 118 * Math.cos(angle), y: 90 * Math.sin(angle) }];
    }),
  );
  const edges = new Map();
  for (const { speaker, addressee, addresseeScore } of talk) {
    if (!nodes.has(speaker) || !nodes.has(addressee)) continue;
    const pair = `${speaker}\n${addressee}`;
    if (!edges.has(pair)) edges.set(pair, { from: nodes.get(speaker), to: nodes.get(addressee), count: 0, unsure: 0 });
    edges.get(pair).count += 1;
    edges.get(pair).unsure += isUnsure(addresseeScore);
  }
  const heaviest = Math.max(...[...edges.values()].map(({ count }) => count));
  byId("graph").replaceChildren(
    ...[...edges.values()].map((edge) => edgeNode(edge, heaviest)),
    ...[...nodes.values()].map(personNode),
  );
  const partial = activity.length > nodes.size ? `The ${nodes.size} most active of ${activity.length} people.` : "";
  byId("graph-note").textContent = talk.length ? partial : "Nobody addresses anyone here.";
}
