// The words of the heat map: the labels of its rows and columns, and what it says of a cell.

const LABEL_PIXELS = 14;

/** The class that stands for a run: the selected one if it is there, and otherwise the commonest. */
function leadingClass(run, selected) {
  return holds(run, selected) ? selected : commonestClass(run);
}

/**
 * Labels for an axis that is so many pixels long, each level with its own row or column. Where not all
 * fit, the selected class has the first claim, and then the classes of the commonest words.
 */
function axisLabels(grid, axis, pixels, selected) {
  const candidates = range(0, grid.side).map((cell) => {
    const place = leadingClass(classesIn(grid.bandsAt(axis, cell)), selected);
    return { cell, place, claim: place === selected ? Infinity : counts[firstWord[place]] };
  });
  const cellsApart = (LABEL_PIXELS * grid.side) / pixels;
  const chosen = [];
  for (const candidate of candidates.sort((a, b) => b.claim - a.claim)) {
    if (chosen.every(({ cell }) => Math.abs(cell - candidate.cell) >= cellsApart)) chosen.push(candidate);
  }
  chosen.sort((a, b) => a.cell - b.cell);
  return chosen.map(({ cell, place }) => {
    const link = classLink(place, wordElement(words[firstWord[place]]));
    link.tabIndex = -1;
    link.classList.toggle("selected", place === selected);
    link.style.setProperty("--at", `${(100 * (cell + 0.5)) / grid.side}%`);
    return link;
  });
}

/** The two sides of a cell, each led by the class in `places`, and its figures. */
function cellDescription({ first, second, seen, expected }, places, { withLinks }) {
  const sides = [first, second].map((run, axis) => {
    const leader = firstWord[places[axis]];
    const others = sampleWords(run, 6).filter((word) => word !== leader);
    const sample = wordsElement([leader, ...others.slice(0, 5)]);
    const name = span("symbol", axis === 0 ? "first" : "then");
    const size = run.stop - run.start;
    const block = span("number", size > 1 ? `${size} classes` : "");
    const shown = withLinks ? classLink(places[axis], sample) : sample;
    return element("p", { className: "side" }, name, shown, block);
  });
  const ratio = seen / expected;
  const figures = seen
    ? [
        plural(seen, "time"),
        `${formatShare(seen / tokensIn(first))} of the row`,
        `${formatRoughly(Math.max(ratio, 1 / ratio))}× ${ratio < 1 ? "rarer" : "commoner"} than by chance`,
      ]
    : ["never", `${formatRoughly(expected)} expected by chance`];
  return [...sides, element("p", { className: "figures" }, ...figures.map((figure) => span("", figure)))];
}

/** Show a tip near the pointer, inside the window and clear of the cell that it describes. */
function showTip(pointer, children) {
  const tip = byId("tip");
  tip.replaceChildren(...children);
  tip.hidden = false;
  const gap = 16;
  const [width, height] = [tip.offsetWidth, tip.offsetHeight];
  const fitsBelow = pointer.y + gap + height <= innerHeight;
  tip.style.left = `${clamp(pointer.x + gap, 0, document.documentElement.clientWidth - width - 4)}px`;
  tip.style.top = `${fitsBelow ? pointer.y + gap : pointer.y - gap - height}px`;
}
