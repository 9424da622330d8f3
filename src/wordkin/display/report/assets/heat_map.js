// The heat map's controls. One cell is marked: the keys move the mark, and the readout describes it. The
// cell under the pointer gets a tip of its own, so that the readout's links hold still.

const DRAG_PIXELS = 5;

class HeatMap {
  #plot = byId("plot");
  #grid = new Grid();
  /** The marked point, in bands. It is always in view. */
  #mark = [-1, -1];
  #selected;

  constructor() {
    const move = (down, right) => (event) => this.#moveMark([down, right], event.shiftKey ? 10 : 1);
    const zoomIn = () => this.#zoom(this.#grid.span / 2);
    const zoomOut = () => this.#zoom(this.#grid.span * 2);
    const zoomAll = () => this.#zoom(Infinity);
    byId("zoom-in").addEventListener("click", zoomIn);
    byId("zoom-out").addEventListener("click", zoomOut);
    byId("zoom-all").addEventListener("click", zoomAll);
    byId("measure").addEventListener("change", () => this.#draw());
    onKeys(this.#plot, {
      ArrowUp: move(-1, 0),
      ArrowDown: move(1, 0),
      ArrowLeft: move(0, -1),
      ArrowRight: move(0, 1),
      Enter: () => this.#open(this.#markedCell),
      Escape: zoomAll,
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
    });
    this.#followPointer();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(this.#plot);
  }

  /** Outline a class. Unless the mark is in its row already, put that on its commonest follower. */
  show({ place }) {
    const band = bandOf(place);
    const row = text.map.cells[band];
    if (this.#mark[0] !== band) this.#mark = [band, row.indexOf(Math.max(...row))];
    this.#selected = place;
    this.#draw();
  }

  #followPointer() {
    const plot = this.#plot;
    let press = null;
    let isHeld = false;
    plot.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      press = { x: event.x, y: event.y, cell: this.#cellAt(event), middle: this.#grid.middle, isDrag: false };
      isHeld = true;
      plot.setPointerCapture(event.pointerId);
    });
    plot.addEventListener("pointermove", (event) => {
      if (!isHeld) return this.#pointAt(event);
      const moved = [event.y - press.y, event.x - press.x];
      press.isDrag ||= Math.hypot(...moved) > DRAG_PIXELS;
      if (press.isDrag && !this.#grid.isWhole) this.#drag(press.middle, moved);
    });
    plot.addEventListener("lostpointercapture", () => (isHeld = false));
    plot.addEventListener("click", () => press && !press.isDrag && this.#open(press.cell));
    plot.addEventListener("pointerleave", () => this.#hideTip());
    window.addEventListener("scroll", () => this.#hideTip());
    // The labels are drawn anew for each selection, so the map holds the focus for them.
    byId("map").addEventListener("mousedown", (event) => {
      event.preventDefault();
      plot.focus({ preventScroll: true });
    });
  }

  /** The plot's height and width. */
  get #pixels() {
    return [this.#plot.clientHeight, this.#plot.clientWidth];
  }

  /** The most rows that can each have a label. */
  get #labelRoom() {
    return Math.max(LEAST_SPAN, Math.floor(Math.min(...this.#pixels) / (LABEL_PIXELS + 1)));
  }

  get #markedCell() {
    return this.#mark.map((band, axis) => this.#grid.cellOf(axis, band));
  }

  #cellAt(event) {
    const { top, left, height, width } = this.#plot.getBoundingClientRect();
    const { side } = this.#grid;
    const shares = [(event.y - top) / height, (event.x - left) / width];
    return shares.map((share) => clamp(Math.floor(share * side), 0, side - 1));
  }

  #leadingClasses(cell) {
    return AXES.map((axis) => leadingClass(classesIn(this.#grid.bandsAt(axis, cell[axis])), this.#selected));
  }

  /** The row's class and the column's that stand for a cell. In the marked cell they are the mark's. */
  #classesAt(cell) {
    const isMarked = this.#markedCell.every((at, axis) => at === cell[axis]);
    if (!isMarked) return this.#leadingClasses(cell);
    return this.#mark.map((band) => leadingClass(classesIn(runOf(band)), this.#selected));
  }

  /** Zoom in until every row has a label, and from then on select the row's class. */
  #open(cell) {
    const places = this.#classesAt(cell);
    this.#mark = places.map(bandOf);
    if (this.#grid.span > this.#labelRoom) this.#zoom(this.#labelRoom);
    else go(classAddress(places[0]));
  }

  #zoom(span) {
    this.#grid.zoom(span);
    this.#grid.centre = this.#mark;
    this.#draw();
  }

  /** The mark goes to the middle of the view, so that zooming and the keys carry on from there. */
  #drag(from, pixelsMoved) {
    const grid = this.#grid;
    grid.centre = from.map((at, axis) => at - (pixelsMoved[axis] * grid.span) / this.#pixels[axis]);
    this.#markBlockOf(grid.middle);
    this.#draw();
  }

  #markBlockOf(point) {
    const cell = point.map((band, axis) => this.#grid.cellOf(axis, clamp(band, 0, this.#grid.bands - 1)));
    this.#mark = this.#leadingClasses(cell).map(bandOf);
  }

  #moveMark(direction, cells) {
    const grid = this.#grid;
    this.#markBlockOf(this.#mark.map((at, axis) => at + direction[axis] * cells * grid.step));
    const distance = grid.distanceTo(this.#mark);
    grid.centre = grid.middle.map((at, axis) => at + distance[axis] * grid.step);
    this.#draw();
  }

  #draw() {
    const grid = this.#grid;
    grid.fit(Math.min(...this.#pixels));
    const distance = grid.distanceTo(this.#mark);
    grid.centre = grid.centre.map((at, axis) => (distance[axis] === 0 ? at : this.#mark[axis]));
    const lines = range(0, grid.side);
    const cells = lines.flatMap((row) => lines.map((column) => grid.figures([row, column])));
    const scale = SCALES[byId("measure").value](cells);
    paintLevels(byId("cells"), cells.map(scale.level), grid.side);
    drawLegend(scale);
    [byId("row-labels"), byId("column-labels")].forEach((holder, axis) =>
      holder.replaceChildren(...axisLabels(grid, axis, this.#pixels[axis], this.#selected)),
    );
    this.#drawControls();
    this.#drawMarks();
    this.#hideTip();
  }

  #drawControls() {
    const { span, step, isWhole } = this.#grid;
    const classes = step * text.map.band;
    const advice = [
      classes > 1 ? `A cell is ${classes} by ${classes} classes.` : "",
      span > this.#labelRoom ? "Click to zoom in." : "Click to select a row.",
      isWhole ? "" : "Drag to move.",
    ];
    byId("map-advice").textContent = advice.join(" ");
    byId("zoom-in").ariaDisabled = span <= LEAST_SPAN;
    byId("zoom-out").ariaDisabled = byId("zoom-all").ariaDisabled = isWhole;
    this.#plot.classList.toggle("zoomed", !isWhole);
    this.#plot.classList.toggle("ruled", span <= this.#labelRoom);
  }

  #drawMarks() {
    const selectedCell = AXES.map((axis) => this.#grid.cellOf(axis, bandOf(this.#selected)));
    this.#plot.style.setProperty("--side", this.#grid.side);
    for (const id of ["row-mark", "column-mark"]) placeOnCell(byId(id), selectedCell);
    placeOnCell(byId("cell-mark"), this.#markedCell);
    // A redrawing that changes nothing here, as after a resize, must not take the focus off a link.
    const readout = element("div", {}, ...this.#describe(this.#markedCell, { withLinks: true }));
    if (!readout.isEqualNode(byId("readout").firstChild)) byId("readout").replaceChildren(readout);
  }

  #describe(cell, options) {
    return cellDescription(this.#grid.figures(cell), this.#classesAt(cell), options);
  }

  #pointAt(event) {
    const cell = this.#cellAt(event);
    placeOnCell(byId("pointer-mark"), cell);
    byId("pointer-mark").hidden = false;
    showTip(event, this.#describe(cell, { withLinks: false }));
  }

  #hideTip() {
    byId("tip").hidden = byId("pointer-mark").hidden = true;
  }
}

function placeOnCell(mark, [row, column]) {
  mark.style.setProperty("--row", row);
  mark.style.setProperty("--column", column);
}
