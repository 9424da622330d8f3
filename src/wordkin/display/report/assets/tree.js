// The tree, drawn as a dendrogram whose rows are classes and folded branches. Without a tree, the
// rows are all the classes. Only rows in view have elements, and nothing recurses: a tree may be a chain.

/** A row is this high, and higher by a line for each further line that its first word needs. */
const ROW_HEIGHT = 28;
const LINE_HEIGHT = 20;
const MOST_LINES = 3;
/** The branches are drawn in so many pixels to the left of the rows. */
const GUTTER = paths ? 100 : 8;
/** This much of a row's width goes to its margins, or is lost where a word breaks. */
const ROW_MARGINS = 38;
/** This much goes to its number: the size of a branch or, if there is no tree, the label of a class. */
const NUMBER_WIDTH = 48;
const ROWS_AT_FIRST = 16;
const ROWS_ON_OPENING = 6;

/** The width in pixels of each class's first word, in the font of an element. */
function firstWordWidths(holder) {
  const { fontSize, fontFamily } = getComputedStyle(holder);
  const context = element("canvas", {}).getContext("2d");
  context.font = `${fontSize} ${fontFamily}`;
  return range(0, classCount).map((place) => context.measureText(words[firstWord[place]]).width);
}

/**
 * The run of classes under one node. Nodes with a single child are passed over. One that shows is a fork
 * if it is open, and otherwise a row. `Tree` gives it its `top`, and the `x` and `y` where its line ends.
 */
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
  #wordWidths = firstWordWidths(byId("tree-rows"));
  #selected = 0;
  /** The keyboard is on the row that holds this class. */
  #cursor = 0;

  constructor() {
    if (paths) this.#root.open(ROWS_AT_FIRST);
    this.#view.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
    this.#view.style.setProperty("--gutter", `${GUTTER}px`);
    this.#view.addEventListener("scroll", () => this.#paint());
    new ResizeObserver(() => requestAnimationFrame(() => this.#refit())).observe(this.#view);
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

  /** At a new width the rows have other heights, which may push the cursor out of view. */
  #refit() {
    this.#layOut();
    this.#scrollToCursor();
    if (document.activeElement === this.#view) revealFocus();
  }

  #scrollToCursor() {
    const view = this.#view;
    const { top, bottom } = this.#rows[this.#cursorRow];
    if (top < view.scrollTop || bottom > view.scrollTop + view.clientHeight) {
      view.scrollTop = top - view.clientHeight / 2;
    }
    this.#paint();
  }

  #layOut() {
    if (paths) {
      const shown = this.#root.shown();
      this.#rows = shown.filter((branch) => !branch.isOpen);
      this.#forks = shown.filter((branch) => branch.isOpen).reverse();
    }
    this.#stackRows();
    if (paths) this.#drawBranches();
    byId("tree-rows").style.height = byId("branches").style.height = `${this.#rows.at(-1).bottom}px`;
    this.#paint();
  }

  /** Put each row under the last. Most have no element to measure, so their lines are worked out. */
  #stackRows() {
    const width = this.#view.clientWidth - GUTTER - ROW_MARGINS;
    let top = 0;
    for (const row of this.#rows) {
      const room = paths && row.size === 1 ? width : width - NUMBER_WIDTH;
      const lines = clamp(Math.ceil(this.#wordWidths[commonestClass(row)] / room), 1, MOST_LINES);
      const bottom = top + ROW_HEIGHT + (lines - 1) * LINE_HEIGHT;
      Object.assign(row, { lines, top, bottom });
      top = bottom;
    }
  }

  /**
   * Rows line up on the right, and each fork stands one step to the left of both its children. It is level
   * with the gap between its two branches. No other fork is, so their buttons never overlap.
   */
  #drawBranches() {
    for (const row of this.#rows) Object.assign(row, { steps: 0, x: GUTTER, y: (row.top + row.bottom) / 2 });
    for (const fork of this.#forks) {
      const [upper, lower] = fork.children;
      Object.assign(fork, { steps: 1 + Math.max(upper.steps, lower.steps), top: upper.top, y: lower.top });
    }
    for (const fork of this.#forks) fork.x = GUTTER - 8 - ((GUTTER - 24) * fork.steps) / this.#root.steps;
    const branches = this.#forks.flatMap((fork) => fork.children);
    const elbow = ({ parent, x, y }) => `M${parent.x} ${parent.y}V${y}H${x}`;
    const trail = branches.filter((branch) => holds(branch, this.#selected));
    byId("lines").setAttribute("d", branches.map(elbow).join(""));
    byId("trail").setAttribute("d", trail.map(elbow).join(""));
  }

  #paint() {
    const [top, bottom] = [this.#view.scrollTop, this.#view.scrollTop + this.#view.clientHeight];
    const rowAt = (y) => bisect(0, this.#rows.length, (row) => this.#rows[row].bottom > y);
    const inView = range(rowAt(top), rowAt(bottom) + 1);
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
    Object.assign(row.style, { top: `${branch.top}px`, height: `${branch.bottom - branch.top}px` });
    row.style.setProperty("--lines", branch.lines);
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
