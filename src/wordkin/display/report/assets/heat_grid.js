// Which part of the heat map is in view, and what its cells count. The data has a row and a column for
// each band of classes, and a band is one class unless there are very many. A cell on screen sums as many
// bands as it takes to be visible. A point is [row, column], so axis 0 runs down and axis 1 across.

const AXES = [0, 1];
const LEAST_CELL_PIXELS = 2.5;
const LEAST_SPAN = 8;

function bandOf(place) {
  return Math.floor(place / text.map.band);
}

function classesIn(bands) {
  return { start: bands.start * text.map.band, stop: Math.min(bands.stop * text.map.band, classCount) };
}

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

/** A view of `span` bands each way. It has `side` cells each way, and each has `step` bands. */
class Grid {
  bands = text.map.cells.length;
  span = this.bands;
  step = 1;
  side = this.bands;
  /** The point, in bands, that the view is centred on as nearly as the map's edges allow. */
  centre = [0, 0];
  #sums = new AreaSums(text.map.cells);

  get isWhole() {
    return this.span === this.bands;
  }

  zoom(span) {
    this.span = Math.min(Math.max(Math.ceil(span), LEAST_SPAN), this.bands);
  }

  /** Choose the size of the cells, for a plot whose shorter side has so many pixels. */
  fit(pixels) {
    this.step = Math.ceil(this.span / Math.max(LEAST_SPAN, pixels / LEAST_CELL_PIXELS));
    this.side = Math.ceil(this.span / this.step);
  }

  /** The first band in view. It is a multiple of the step, so that moving does not regroup the bands. */
  #first(axis) {
    const cell = Math.floor(Math.round(this.centre[axis]) / this.step) - Math.floor(this.side / 2);
    return this.step * clamp(cell, 0, Math.ceil(this.bands / this.step) - this.side);
  }

  /** The point, in bands, that is now in the middle of the view. */
  get middle() {
    return AXES.map((axis) => this.bandsAt(axis, Math.floor(this.side / 2)).start);
  }

  /** The bands of a row or a column of cells. */
  bandsAt(axis, cell) {
    const start = this.#first(axis) + cell * this.step;
    return { start, stop: Math.min(start + this.step, this.bands) };
  }

  /** The row or column of cells that has a band. It may be out of view. */
  cellOf(axis, band) {
    return Math.floor((band - this.#first(axis)) / this.step);
  }

  /** How many cells the view would have to move, along each axis, to show a point. */
  distanceTo(point) {
    return point.map((band, axis) => {
      const cell = this.cellOf(axis, band);
      return cell - clamp(cell, 0, this.side - 1);
    });
  }

  /** The classes of a cell's row and column, and how often the first are followed by the second. */
  figures(cell) {
    const [rows, columns] = AXES.map((axis) => this.bandsAt(axis, cell[axis]));
    const [first, second] = [classesIn(rows), classesIn(columns)];
    const expected = (tokensIn(first) * tokensIn(second)) / text.events;
    return { first, second, expected, seen: this.#sums.over(rows, columns) };
  }
}
