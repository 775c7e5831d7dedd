// The scrolling list and its arcs. Only the blocks of messages near the viewport are in the document.

const BLOCK_SIZE = 30;
const ROW_HEIGHT = 60; // a guess, until a block has been drawn
const DOT_OFFSET = 18; // from the top of a row to the middle of its byline

class Log {
  shown = [];
  #positions = new Map();
  #blocks = [];
  #filled = new Set();
  #nearby = new IntersectionObserver((entries) => this.#onNearby(entries), {
    root: byId("log"),
    rootMargin: "1000px 0px",
  });

  constructor() {
    new ResizeObserver(() => this.#drawArcs()).observe(byId("blocks"));
  }

  /** Replaces the list with `shown`, scrolled to the top. */
  show(shown) {
    this.shown = shown;
    this.#positions = new Map(shown.map((message, position) => [message.index, position]));
    this.#nearby.disconnect();
    this.#filled.clear();
    this.#blocks = Array.from({ length: Math.ceil(shown.length / BLOCK_SIZE) }, (_, number) => {
      const block = html("div", { "data-block": number });
      block.style.height = `${this.#messagesIn(number).length * ROW_HEIGHT}px`;
      this.#nearby.observe(block);
      return block;
    });
    byId("blocks").replaceChildren(...this.#blocks);
    byId("log").scrollTop = 0;
    if (shown.length) this.#fill(0);
    else byId("blocks").append(html("p", { class: "hint nothing" }, "No messages to show."));
    this.#drawArcs();
  }

  /** Where the reader is: a message in sight and its distance from the top, or else the scroll offset. */
  place() {
    const view = byId("log").getBoundingClientRect();
    const inOverview = byId("overview").getBoundingClientRect().bottom > view.top;
    const index = this.isInSight(state.cursor) ? state.cursor : inOverview ? null : this.firstInSight()?.index;
    const row = this.#row(index);
    if (!row) return { index: null, offset: Math.round(byId("log").scrollTop) };
    return { index, offset: Math.round(row.getBoundingClientRect().top - view.top) };
  }

  /** Goes back to a place. If its message is not listed, the next one that is stands in for it. */
  restore({ index, offset }) {
    const view = byId("log");
    const nearest = index === null ? null : (this.shown.find((message) => message.index >= index) ?? this.shown.at(-1));
    if (!nearest) return view.scrollTo(0, offset);
    const { top } = this.reveal(nearest.index).getBoundingClientRect();
    view.scrollTop += top - view.getBoundingClientRect().top - offset;
  }

  isInSight(index) {
    const [box, view] = [this.#row(index)?.getBoundingClientRect(), byId("log").getBoundingClientRect()];
    return box !== undefined && box.bottom > view.top && box.top < view.bottom;
  }

  positionOf(index) {
    return this.#positions.get(index);
  }

  /** Draws these messages again, after the state has changed. */
  refresh(indices) {
    for (const index of new Set(indices)) this.#row(index)?.replaceWith(messageNode(messages[index]));
    this.#drawArcs();
  }

  /** Scrolls to a message, if it is listed, and returns its row. */
  reveal(index) {
    const number = this.#blockOf(index);
    for (const near of [number - 1, number, number + 1]) if (this.#blocks[near]) this.#fill(near);
    const row = this.#row(index);
    if (!row) return null;
    const [box, view] = [row.getBoundingClientRect(), byId("log").getBoundingClientRect()];
    const far = box.bottom < view.top - view.height / 2 || box.top > view.bottom + view.height / 2;
    row.scrollIntoView({ block: far ? "center" : "nearest" });
    this.#drawArcs();
    return row;
  }

  /** The first message whose row is in sight. */
  firstInSight() {
    const { top } = byId("log").getBoundingClientRect();
    // After a long scroll, the rows there may not be drawn yet.
    const number = this.#blocks.findIndex((block) => block.getBoundingClientRect().bottom > top + DOT_OFFSET);
    if (number >= 0) this.#fill(number);
    const row = this.#rows().find((candidate) => candidate.getBoundingClientRect().bottom > top + DOT_OFFSET);
    return messages[row?.dataset.index] ?? this.shown[0];
  }

  #blockOf(index) {
    return Math.floor(this.positionOf(index) / BLOCK_SIZE);
  }

  #messagesIn(number) {
    return this.shown.slice(number * BLOCK_SIZE, (number + 1) * BLOCK_SIZE);
  }

  #row(index) {
    return this.#blocks[this.#blockOf(index)]?.querySelector(`[data-index="${index}"]`);
  }

  #rows() {
    return [...byId("blocks").querySelectorAll(".message")];
  }

  #onNearby(entries) {
    for (const { target, isIntersecting } of entries) {
      if (!target.isConnected) continue;
      const number = Number(target.dataset.block);
      if (isIntersecting) this.#fill(number);
      else if (!target.contains(document.activeElement)) this.#empty(number);
    }
    this.#drawArcs();
  }

  #fill(number) {
    if (this.#filled.has(number)) return;
    this.#filled.add(number);
    const block = this.#blocks[number];
    const above = block.getBoundingClientRect().bottom <= byId("log").getBoundingClientRect().top;
    const guessed = block.offsetHeight;
    const nodes = this.#messagesIn(number).flatMap((message, i) => [
      dividerNode(message, this.shown[number * BLOCK_SIZE + i - 1]),
      messageNode(message),
    ]);
    block.replaceChildren(...nodes.filter(Boolean));
    block.style.height = "";
    // Not every browser anchors scrolling, so the page does it itself.
    if (above) byId("log").scrollTop += block.offsetHeight - guessed;
  }

  #empty(number) {
    if (!this.#filled.delete(number)) return;
    const block = this.#blocks[number];
    if (block.offsetHeight) block.style.height = `${block.offsetHeight}px`;
    block.replaceChildren();
  }

  #drawArcs() {
    const rows = this.#rows();
    const x = rows[0]?.offsetLeft - 6;
    const dots = new Map(rows.map((row) => [Number(row.dataset.index), row.offsetTop + DOT_OFFSET]));
    const shapes = [];
    for (const [index, y] of dots) {
      const { system, thread, replies, parent, replyScore } = messages[index];
      if (system || thread === undefined) continue;
      const hue = threadHue(thread);
      const from = dots.get(parent) ?? this.#blocks[this.#blockOf(parent)]?.offsetTop;
      if (from !== undefined) {
        const reach = x - (x - 4) * Math.min(1, 0.1 + Math.sqrt(y - from) / 26);
        const bend = Math.min((y - from) / 2, 70);
        const d = `M${x} ${from}Q${reach} ${from} ${reach} ${from + bend}V${y - bend}Q${reach} ${y} ${x} ${y}`;
        const name = classes("arc", isUnsure(replyScore) && "unsure", index === state.cursor && "current");
        shapes.unshift(svg("path", { class: name, hue, d }));
      }
      shapes.push(svg("circle", { class: classes("dot", !replies && "opens"), hue, cx: x, cy: y, r: 3.5 }));
    }
    byId("arcs").replaceChildren(...shapes, ...this.#ties());
  }

  /** Curves from the lit action to its words in earlier turns. */
  #ties() {
    const sheet = byId("sheet").getBoundingClientRect();
    const from = byId("blocks").querySelector(".predicate.lit")?.getClientRects()[0];
    if (!from) return [];
    return [...byId("blocks").querySelectorAll(".argument.earlier")].flatMap((node) => {
      const to = [...node.getClientRects()].at(-1);
      const [x1, y1] = [from.left + from.width / 2 - sheet.left, from.top - sheet.top];
      const [x2, y2] = [to.left + to.width / 2 - sheet.left, to.bottom - sheet.top + 1];
      const hue = node.style.getPropertyValue("--hue");
      const middle = (y1 + y2) / 2;
      return [
        svg("path", { class: "tie", hue, d: `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2 + 6}` }),
        svg("path", { class: "tie-head", hue, d: `M${x2} ${y2}l5 8h-10z` }),
      ];
    });
  }
}
