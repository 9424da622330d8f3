// The selected class: its words, and their neighbours in the text.

const MEMBERS_AT_FIRST = text ? 24 : 60;
const MOST_MEMBERS_AT_ONCE = 2000;

class ClassPanel {
  #place;
  #found;

  constructor() {
    const step = (by) => (location.hash = classAddress((this.#place + by + classCount) % classCount));
    byId("previous").addEventListener("click", () => step(-1));
    byId("next").addEventListener("click", () => step(1));
    byId("more").addEventListener("click", () => {
      this.#addMembers(Math.min(8 * byId("members").childElementCount, MOST_MEMBERS_AT_ONCE));
    });
  }

  /** `found` is the word that led here, or -1. */
  show(place, found) {
    this.#place = place;
    this.#found = found;
    byId("class-heading").textContent = `Class ${labels[place]}`;
    byId("class-figures").replaceChildren(...this.#figures().map((figure) => span("", figure)));
    byId("found").hidden = found < 0;
    if (found >= 0) byId("found").replaceChildren(wordElement(words[found]), this.#aboutFound());
    byId("members").replaceChildren();
    this.#addMembers(MEMBERS_AT_FIRST);
    for (const side of text ? ["left", "right"] : []) {
      const neighbours = text[side];
      byId(`${side}-classes`).replaceChildren(
        ...neighbours.classes[place].map((n) => this.#classItem(side, ...n)),
      );
      byId(`${side}-words`).replaceChildren(...neighbours.words[place].map((n) => this.#wordItem(...n)));
    }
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

  get #membersLeft() {
    return sizeOf(this.#place) - byId("members").childElementCount;
  }

  #addMembers(most) {
    const start = firstWord[this.#place + 1] - this.#membersLeft;
    const batch = range(start, start + Math.min(most, this.#membersLeft));
    byId("members").append(...batch.map((word) => this.#memberItem(word)));
    byId("more").textContent = `Show more (${formatNumber(this.#membersLeft)} left)`;
    byId("more").hidden = this.#membersLeft === 0;
  }

  #memberItem(word) {
    return element(
      "li",
      { title: words[word], className: word === this.#found ? "found" : "" },
      wordElement(words[word]),
      span("number", counts ? formatNumber(counts[word]) : ""),
    );
  }

  #classItem(side, place, times) {
    const share = times / tokensIn(runOf(this.#place));
    const figure = span("number", formatShare(share));
    figure.title = plural(times, "time");
    const symbol = place === UNLISTED ? "words with no class" : side === "left" ? "line start" : "line end";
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
