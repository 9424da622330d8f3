// From the counts of a heat map's cells to their colours.

const MOST_DOUBLINGS = 5;

/** Each scale gives a cell a level from `least` to 1, and labels evenly spaced levels. */
const SCALES = {
  association: () => ({
    least: -1,
    // Adding 1 to both keeps a single meeting of two rare classes from looking strong.
    level: ({ seen, expected }) => Math.log2((seen + 1) / (expected + 1)) / MOST_DOUBLINGS,
    ticks: [`${2 ** MOST_DOUBLINGS}× rarer`, "as by chance", `${2 ** MOST_DOUBLINGS}× commoner`],
  }),
  count: (cells) => {
    const most = cells.reduce((most, { seen }) => Math.max(most, seen), 1);
    return {
      least: 0,
      level: ({ seen }) => Math.log1p(seen) / Math.log1p(most),
      ticks: ["0", formatRoughly(Math.sqrt(1 + most) - 1), plural(most, "time")],
    };
  },
};

/** Fill a canvas with a pixel for each level. The style sheet gives the colours and scales it up. */
function paintLevels(canvas, levels, width) {
  const style = getComputedStyle(canvas);
  const [low, zero, middle, high] = ["low", "zero", "middle", "high"].map((name) =>
    style.getPropertyValue(`--heat-${name}`).trim().split(" ").map(Number),
  );
  /** The two colours that a level lies between, and how far it is from the first to the second. */
  function blendAt(level) {
    if (level < 0) return [zero, low, -level];
    return level < 0.5 ? [zero, middle, 2 * level] : [middle, high, 2 * level - 1];
  }
  const image = new ImageData(width, levels.length / width);
  levels.forEach((level, pixel) => {
    const [from, to, part] = blendAt(clamp(level, -1, 1));
    for (let channel = 0; channel < 3; channel++) {
      image.data[4 * pixel + channel] = from[channel] + part * (to[channel] - from[channel]);
    }
    image.data[4 * pixel + 3] = 255;
  });
  Object.assign(canvas, { width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function drawLegend({ least, ticks }) {
  const levels = range(0, 101).map((percent) => least + ((1 - least) * percent) / 100);
  paintLevels(byId("ramp"), levels, levels.length);
  byId("ticks").replaceChildren(...ticks.map((tick) => span("", tick)));
}
