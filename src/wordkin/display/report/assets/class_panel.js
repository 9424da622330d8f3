// The selected class: its words, and their neighbours in the text.

const MEMBERS_AT_FIRST = text ? 24 : 60;
const MOST_MEMBERS_AT_ONCE = 2000;

class ClassPanel {
  #place;
  /** The word that led here, or -1. */
  #found;
  /** How many of the class's first words are listed. */
  #listed;

  constructor() {
    for (const list of document.querySelectorAll("#members, .neighbour-words")) list.dir = listDirection;
    const step = (by) => go(classAddress((this.#place + by + classCount) % classCount));
    byId("previous").addEventListener("click", () => step(-1));
    byId("next").addEventListener("click", () => step(1));
    byId("more").addEventListener("click", () => this.#showMore());
  }

  show({ place, word: found, problem = [] }) {
    this.#place = place;
    this.#found = found;
    byId("problem").replaceChildren(...problem);
    byId("class-heading").textContent = `Class ${labels[place]}`;
    byId("class-figures").replaceChildren(...this.#figures().map((figure) => span("", figure)));
    byId("found").hidden = found < 0;
    if (found >= 0) byId("found").replaceChildren(wordElement(words[found]), this.#aboutFound());
    byId("members").replaceChildren();
    this.#listed = 0;
    this.#addMembers(MEMBERS_AT_FIRST);
    if (text) for (const side of ["before", "after"]) this.#showNeighbours(side);
  }

  #showNeighbours(side) {
    const [classCounts, wordCounts] = [text[side].classes[this.#place], text[side].words[this.#place]];
    const classItems = classCounts.map(([place, times]) => this.#classItem(side, place, times));
    const wordItems = wordCounts.map(([spelling, times]) => this.#wordItem(spelling, times));
    byId(`${side}-classes`).replaceChildren(...classItems);
    byId(`${side}-words`).replaceChildren(...wordItems);
  }

  #figures() {
    const place = this.#place;
    const figures = [plural(sizeOf(place), "word")];
    if (counts) figures.push(plural(tokensIn(runOf(place)), "token"));
    if (paths?.[place] && paths[place] !== labels[place]) figures.push(`path ${paths[place]}`);
    return figures;
  }

  #aboutFound() {
    const rank = formatNumber(this.#found - firstWord[this.#place] + 1);
    const times = counts ? `, seen ${plural(counts[this.#found], "time")}` : "";
    return ` is word ${rank} of this class${times}.`;
  }

  /** The button moves out of sight, or goes, so the focus passes to the first of the new words. */
  #showMore() {
    const listed = this.#listed;
    this.#addMembers(Math.min(8 * listed, MOST_MEMBERS_AT_ONCE));
    const first = byId("members").children[listed];
    first.tabIndex = -1;
    first.focus();
  }

  /** List more words. If the word that led here is further down, it follows them, after a gap. */
  #addMembers(most) {
    const [list, end] = [byId("members"), firstWord[this.#place + 1]];
    const start = firstWord[this.#place] + this.#listed;
    const stop = Math.min(start + most, end);
    while (list.childElementCount > this.#listed) list.lastChild.remove();
    list.append(...range(start, stop).map((word) => this.#memberItem(word)));
    this.#listed += stop - start;
    if (this.#found > stop) {
      list.append(
        element("li", { className: "symbol", dir: "ltr" }, `… ${formatNumber(this.#found - stop)} more …`),
      );
    }
    if (this.#found >= stop) list.append(this.#memberItem(this.#found));
    const remaining = end - stop - (this.#found >= stop ? 1 : 0);
    byId("more").textContent = `Show more (${formatNumber(remaining)} left)`;
    byId("more").hidden = remaining === 0;
  }

  #memberItem(word) {
    return element(
      "li",
      { className: word === this.#found ? "found" : "" },
      wordElement(words[word]),
      span("number", counts ? formatNumber(counts[word]) : ""),
    );
  }

  #classItem(side, place, times) {
    const share = times / tokensIn(runOf(this.#place));
    const figure = span("number", formatShare(share));
    figure.title = plural(times, "time");
    const symbol = place === UNLISTED ? "words with no class" : side === "before" ? "line start" : "line end";
    const item = element(
      "li",
      {},
      place < classCount
        ? classLink(place, sampleElement(runOf(place)), figure)
        : span("", span("sample symbol", symbol), figure),
    );
    item.style.setProperty("--share", share);
    return item;
  }

  #wordItem(spelling, times) {
    const word = words.indexOf(spelling);
    const parts = [wordElement(spelling), span("number", formatNumber(times))];
    const item =
      word < 0 ? element("span", { title: "It has no class" }) : element("a", { href: wordAddress(word) });
    item.append(...parts);
    return element("li", {}, item);
  }
}
