// The heat map. The data has a row and a column for each band of classes, and a band is one class
// unless there are very many. A cell on screen sums as many bands as it takes to be visible.

const LEAST_CELL_PIXELS = 2.5;
const LABEL_PIXELS = 15;
const LEAST_SPAN = 8;
const DRAG_PIXELS = 5;

/** Sums over any rectangle of a table, in constant time. */
class AreaSums {
  constructor(cells) {
    let above = new Float64Array(cells.length + 1);
    this.sums = [above];
    for (const row of cells) {
      const before = runningSums(row);
      this.sums.push((above = above.map((total, column) => total + before[column])));
    }
  }

  over(rows, columns) {
    const [top, bottom] = [this.sums[rows.start], this.sums[rows.stop]];
    return bottom[columns.stop] - bottom[columns.start] - top[columns.stop] + top[columns.start];
  }
}

/** Points are [row, column], and count bands. */
class HeatMap {
  #plot = byId("plot");
  #bands = text.map.cells.length;
  #sums = new AreaSums(text.map.cells);
  /** The view is a square of `#span` bands from `#corner`. It has `#side` cells, each of `#step` bands. */
  #span = this.#bands;
  #corner = [0, 0];
  #side;
  #step;
  #cursor = [-1, -1];
  #selected;

  constructor() {
    const move = (down, right) => (event) => this.#moveCursor([down, right], event.shiftKey ? 10 : 1);
    const zoomIn = () => this.#zoom(this.#span / 2);
    const zoomOut = () => this.#zoom(this.#span * 2);
    const zoomAll = () => this.#zoom(this.#bands);
    byId("zoom-in").addEventListener("click", zoomIn);
    byId("zoom-out").addEventListener("click", zoomOut);
    byId("zoom-all").addEventListener("click", zoomAll);
    byId("measure").addEventListener("change", () => this.#draw());
    onKeys(this.#plot, {
      ArrowUp: move(-1, 0),
      ArrowDown: move(1, 0),
      ArrowLeft: move(0, -1),
      ArrowRight: move(0, 1),
      Enter: () => this.#open(this.#cursor),
      Escape: zoomAll,
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
    });
    this.#followPointer();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(this.#plot);
  }

  /** Mark a class. Unless the cursor is in its row already, put that on its commonest follower. */
  show(place) {
    const band = bandOf(place);
    const row = text.map.cells[band];
    if (this.#cursor[0] !== band) this.#cursor = [band, row.indexOf(Math.max(...row))];
    this.#selected = place;
    this.#corner = this.#corner.map((start, axis) => {
      const at = this.#cursor[axis];
      return holds({ start, stop: start + this.#span }, at) ? start : at - this.#span / 2;
    });
    this.#draw();
  }

  #followPointer() {
    const plot = this.#plot;
    let press = null;
    plot.addEventListener("pointerdown", (event) => {
      press = event.button === 0 ? { x: event.x, y: event.y, corner: this.#corner, isDrag: false } : null;
      plot.setPointerCapture(event.pointerId);
    });
    plot.addEventListener("pointermove", (event) => {
      if (!press) return this.#describe(this.#pointAt(event));
      const moved = [event.y - press.y, event.x - press.x];
      press.isDrag ||= Math.hypot(...moved) > DRAG_PIXELS;
      if (!press.isDrag) return;
      this.#corner = press.corner.map((start, axis) => start - (moved[axis] * this.#span) / plot.clientWidth);
      this.#draw();
    });
    plot.addEventListener("pointerup", (event) => {
      if (press && !press.isDrag) this.#open(this.#pointAt(event));
    });
    plot.addEventListener("lostpointercapture", () => (press = null));
    plot.addEventListener("pointerleave", () => this.#describe(this.#cursor));
  }

  #pointAt(event) {
    const { top, left, width } = this.#plot.getBoundingClientRect();
    return [event.y - top, event.x - left].map((pixels, axis) => {
      const cell = clamp(Math.floor((pixels / width) * this.#side), 0, this.#side - 1);
      return this.#corner[axis] + cell * this.#step;
    });
  }

  /** The most rows that can each have a label. */
  get #labelRoom() {
    return Math.max(LEAST_SPAN, Math.floor(this.#plot.clientWidth / LABEL_PIXELS));
  }

  /** Zoom in until every row has a label, and from then on select the row's class. */
  #open(point) {
    this.#cursor = point;
    if (this.#span > this.#labelRoom) return this.#zoom(this.#labelRoom);
    location.hash = classAddress(commonestClass(classesIn(runOf(point[0]))));
    this.#describe(point);
  }

  #zoom(span) {
    this.#span = Math.min(Math.max(Math.ceil(span), LEAST_SPAN), this.#bands);
    this.#corner = this.#cursor.map((at) => at - this.#span / 2);
    this.#draw();
  }

  #moveCursor(direction, cells) {
    const moved = (at, axis) => clamp(at + direction[axis] * cells * this.#step, 0, this.#bands - 1);
    this.#cursor = this.#cursor.map(moved);
    this.#corner = this.#cursor.map((at, axis) => clamp(this.#corner[axis], at - this.#span + 1, at));
    this.#draw();
  }

  /** The bands and classes of some rows or columns of cells. */
  #strip(axis, cell, cells = 1) {
    const edge = (at) => Math.min(this.#corner[axis] + at * this.#step, this.#bands);
    const bands = { start: edge(cell), stop: edge(cell + cells) };
    return { bands, classes: classesIn(bands) };
  }

  #cellAt(band, axis) {
    return Math.floor((band - this.#corner[axis]) / this.#step);
  }

  #cell(row, column) {
    const [first, second] = [row.classes, column.classes];
    const expected = (tokensIn(first) * tokensIn(second)) / text.events;
    return { first, second, expected, seen: this.#sums.over(row.bands, column.bands) };
  }

  #draw() {
    this.#step = Math.ceil(this.#span / Math.max(LEAST_SPAN, this.#plot.clientWidth / LEAST_CELL_PIXELS));
    this.#side = Math.ceil(this.#span / this.#step);
    this.#corner = this.#corner.map((start) => clamp(Math.round(start), 0, this.#bands - this.#span));
    const [rows, columns] = [0, 1].map((axis) => range(0, this.#side).map((cell) => this.#strip(axis, cell)));
    const cells = rows.flatMap((row) => columns.map((column) => this.#cell(row, column)));
    const scale = SCALES[byId("measure").value](cells);
    paintLevels(byId("cells"), cells.map(scale.level), this.#side);
    drawLegend(scale);
    this.#drawLabels();
    this.#drawControls();
    this.#describe(this.#cursor);
  }

  /** Where rows are too thin for a label each, several share that of the selected or commonest class. */
  #drawLabels() {
    const cells = Math.ceil(this.#side / this.#labelRoom);
    [byId("row-labels"), byId("column-labels")].forEach((holder, axis) => {
      const links = range(0, Math.ceil(this.#side / cells)).map((index) => {
        const covered = Math.min(cells, this.#side - index * cells);
        const run = this.#strip(axis, index * cells, covered).classes;
        const place = holds(run, this.#selected) ? this.#selected : commonestClass(run);
        const link = classLink(place, 2 * covered > cells ? wordElement(words[firstWord[place]]) : "");
        link.tabIndex = -1;
        link.style.flexGrow = covered;
        link.classList.toggle("selected", place === this.#selected);
        return link;
      });
      holder.replaceChildren(...links);
    });
  }

  #drawControls() {
    const isWhole = this.#span === this.#bands;
    const classes = this.#step * text.map.band;
    const advice = [
      classes > 1 ? `A cell is ${classes} by ${classes} classes.` : "",
      this.#span > this.#labelRoom ? "Click to zoom in." : "Click to select a row.",
      isWhole ? "" : "Drag to move.",
    ];
    byId("map-advice").textContent = advice.join(" ");
    byId("zoom-in").ariaDisabled = this.#span <= LEAST_SPAN;
    byId("zoom-out").ariaDisabled = byId("zoom-all").ariaDisabled = isWhole;
    this.#plot.classList.toggle("zoomed", !isWhole);
    this.#plot.classList.toggle("ruled", this.#span <= this.#labelRoom);
    this.#plot.style.setProperty("--side", this.#side);
    this.#plot.style.setProperty("--selected-row", this.#cellAt(bandOf(this.#selected), 0));
    this.#plot.style.setProperty("--selected-column", this.#cellAt(bandOf(this.#selected), 1));
  }

  /** Mark the cell at a point and give its figures, if it is in view. */
  #describe(point) {
    const [row, column] = point.map((band, axis) => this.#cellAt(band, axis));
    this.#plot.style.setProperty("--row", row);
    this.#plot.style.setProperty("--column", column);
    const isInView = [row, column].every((cell) => 0 <= cell && cell < this.#side);
    const cell = isInView && this.#cell(this.#strip(0, row), this.#strip(1, column));
    byId("readout").replaceChildren(...(cell ? cellDescription(cell) : []));
  }
}

function bandOf(place) {
  return Math.floor(place / text.map.band);
}

function classesIn(bands) {
  return { start: bands.start * text.map.band, stop: Math.min(bands.stop * text.map.band, classCount) };
}

function cellDescription({ first, second, seen, expected }) {
  const link = (run) => classLink(commonestClass(run), sampleElement(run, 4));
  const ratio = seen / expected;
  const figures = seen
    ? [
        plural(seen, "time"),
        `${formatShare(seen / tokensIn(first))} of the row`,
        `${formatRoughly(Math.max(ratio, 1 / ratio))}× ${ratio < 1 ? "rarer" : "commoner"} than by chance`,
      ]
    : ["never", `${formatRoughly(expected)} expected by chance`];
  return [
    element("p", { className: "pair" }, link(first), "→", link(second)),
    element("p", { className: "figures" }, ...figures.map((figure) => span("", figure))),
  ];
}
