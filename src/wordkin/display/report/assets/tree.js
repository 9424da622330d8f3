// The tree, drawn as a dendrogram whose rows are classes and folded branches. Without a tree, the
// rows are all the classes. Only rows in view have elements, and nothing recurses: a tree may be a chain.

const ROW_HEIGHT = 28;
const GUTTER = 100;
const ROWS_AT_FIRST = 16;
const ROWS_ON_OPENING = 6;

/** The run of classes under one node. Nodes with a single child are passed over. */
class Branch {
  isOpen = false;
  #children;

  constructor(start, stop, parent) {
    Object.assign(this, { start, stop, parent, size: stop - start, depth: parent ? parent.depth + 1 : 0 });
  }

  get children() {
    if (!this.#children) {
      const [first, last] = [paths[this.start], paths[this.stop - 1]];
      const fork = [...first].findIndex((bit, index) => bit !== last[index]);
      const middle = bisect(this.start, this.stop, (place) => paths[place][fork] === last[fork]);
      this.#children = [new Branch(this.start, middle, this), new Branch(middle, this.stop, this)];
    }
    return this.#children;
  }

  /** Open the largest branches below this one until it takes up a number of rows. */
  open(rowCount) {
    const rows = [this];
    while (rows.length < Math.min(rowCount, this.size)) {
      const largest = rows.sort((a, b) => a.size - b.size).pop();
      largest.isOpen = true;
      rows.push(...largest.children);
    }
    for (const row of rows) row.isOpen = false;
  }

  /** This branch and those that show below it, each before its children. */
  shown() {
    const shown = [];
    for (const waiting = [this]; waiting.length;) {
      const branch = waiting.pop();
      shown.push(branch);
      if (branch.isOpen) waiting.push(branch.children[1], branch.children[0]);
    }
    return shown;
  }
}

class Tree {
  #view = byId("tree");
  #root = new Branch(0, classCount);
  #rows = paths ? [] : range(0, classCount).map((place) => new Branch(place, place + 1));
  #forks = [];
  #selected = 0;
  /** The keyboard is on the row that holds this class. */
  #cursor = 0;

  constructor() {
    if (paths) this.#root.open(ROWS_AT_FIRST);
    this.#view.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
    this.#view.style.setProperty("--gutter", `${paths ? GUTTER : 0}px`);
    this.#view.addEventListener("scroll", () => this.#paint());
    new ResizeObserver(() => this.#paint()).observe(this.#view);
    byId("fold").addEventListener("click", () => {
      this.#root.open(ROWS_AT_FIRST);
      this.#layOut();
      this.#scrollToCursor();
    });
    const current = () => this.#rows[this.#cursorRow];
    onKeys(this.#view, {
      ArrowDown: () => this.#moveTo(this.#cursorRow + 1),
      ArrowUp: () => this.#moveTo(this.#cursorRow - 1),
      PageDown: () => this.#moveTo(this.#cursorRow + 10),
      PageUp: () => this.#moveTo(this.#cursorRow - 10),
      Home: () => this.#moveTo(0),
      End: () => this.#moveTo(Infinity),
      ArrowLeft: () => current().parent && this.#fold(current().parent),
      ArrowRight: () => this.#activate(current()),
      Enter: () => this.#activate(current()),
      " ": () => this.#activate(current()),
    });
  }

  /** A reader who comes back to the tree carries on from the row that led away. */
  show({ place, isBackInTree }) {
    this.#selected = place;
    if (!isBackInTree) this.#cursor = place;
    for (let branch = this.#root; paths && branch.size > 1;) {
      branch.isOpen = true;
      branch = branch.children.find((child) => holds(child, place));
    }
    this.#layOut();
    this.#scrollToCursor();
  }

  get #cursorRow() {
    return bisect(0, this.#rows.length, (row) => this.#rows[row].stop > this.#cursor);
  }

  #moveTo(row) {
    this.#cursor = this.#rows[clamp(row, 0, this.#rows.length - 1)].start;
    this.#scrollToCursor();
  }

  #activate(branch) {
    this.#cursor = branch.start;
    if (branch.size === 1) go(classAddress(branch.start));
    else branch.open(ROWS_ON_OPENING);
    this.#layOut();
  }

  #fold(branch) {
    branch.isOpen = false;
    this.#cursor = branch.start;
    this.#layOut();
    this.#scrollToCursor();
  }

  #scrollToCursor() {
    const [view, top] = [this.#view, this.#cursorRow * ROW_HEIGHT];
    if (top < view.scrollTop || top + ROW_HEIGHT > view.scrollTop + view.clientHeight) {
      view.scrollTop = top - view.clientHeight / 2;
    }
    this.#paint();
  }

  #layOut() {
    if (paths) {
      const shown = this.#root.shown();
      this.#rows = shown.filter((branch) => !branch.isOpen);
      this.#forks = shown.filter((branch) => branch.isOpen).reverse();
      this.#drawBranches();
    }
    byId("tree-rows").style.height = byId("branches").style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    this.#paint();
  }

  /**
   * Rows line up on the right, and each fork stands one step to the left of its taller child. It is level
   * with the gap between its two branches. No other fork is, so their buttons never overlap.
   */
  #drawBranches() {
    this.#rows.forEach((row, index) =>
      Object.assign(row, { height: 0, x: GUTTER, top: index * ROW_HEIGHT, y: (index + 0.5) * ROW_HEIGHT }),
    );
    for (const fork of this.#forks) {
      const [upper, lower] = fork.children;
      Object.assign(fork, { height: 1 + Math.max(upper.height, lower.height), top: upper.top, y: lower.top });
    }
    for (const fork of this.#forks) fork.x = GUTTER - 8 - ((GUTTER - 24) * fork.height) / this.#root.height;
    const branches = this.#forks.flatMap((fork) => fork.children);
    const elbow = ({ parent, x, y }) => `M${parent.x} ${parent.y}V${y}H${x}`;
    const trail = branches.filter((branch) => holds(branch, this.#selected));
    byId("lines").setAttribute("d", branches.map(elbow).join(""));
    byId("trail").setAttribute("d", trail.map(elbow).join(""));
  }

  #paint() {
    const [top, bottom] = [this.#view.scrollTop, this.#view.scrollTop + this.#view.clientHeight];
    const inView = range(Math.floor(top / ROW_HEIGHT), Math.ceil(bottom / ROW_HEIGHT));
    const rows = [...new Set([...inView, this.#cursorRow])].filter((row) => this.#rows[row]);
    const forks = this.#forks.filter(({ y }) => top - ROW_HEIGHT < y && y < bottom + ROW_HEIGHT);
    byId("tree-rows").replaceChildren(...rows.map((row) => this.#rowElement(row)));
    byId("forks").replaceChildren(...forks.map((fork) => this.#forkElement(fork)));
    this.#view.setAttribute("aria-activedescendant", `row-${this.#cursorRow}`);
  }

  #rowElement(index) {
    const branch = this.#rows[index];
    const isClass = branch.size === 1;
    const row = element(
      "div",
      {
        id: `row-${index}`,
        role: "treeitem",
        title: isClass ? classTitle(branch.start) : `Open ${formatNumber(branch.size)} classes`,
        className: index === this.#cursorRow ? "cursor" : "",
        ariaLevel: branch.depth + 1,
        ariaExpanded: isClass ? null : false,
        ariaSelected: holds(branch, this.#selected),
        onclick: () => this.#activate(branch),
      },
      sampleElement(branch),
      isClass ? span("number", paths ? "" : labels[branch.start]) : span("badge", formatNumber(branch.size)),
    );
    row.style.top = `${index * ROW_HEIGHT}px`;
    return row;
  }

  #forkElement(fork) {
    const knob = element("div", {
      title: `Fold ${formatNumber(fork.size)} classes`,
      className: holds(fork, this.#selected) ? "knob on-trail" : "knob",
      onclick: () => this.#fold(fork),
    });
    Object.assign(knob.style, { left: `${fork.x}px`, top: `${fork.y}px` });
    return knob;
  }
}
