// Finding a word.

const MATCHES_SHOWN = 30;

/** Without case, accents, or Hebrew and Arabic vowel points. Upper case unites σ with ς, and ß with ss. */
function loosely(spelling) {
  if (!/[^\0-\x7f]/.test(spelling)) return spelling.toUpperCase();
  const bare = spelling
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]/g, "");
  return (bare || spelling).toLowerCase().toUpperCase();
}

class Search {
  #input = byId("query");
  #looseWords;
  #matches = [];
  #active = 0;

  constructor() {
    const input = this.#input;
    input.addEventListener("input", () => this.#update());
    input.addEventListener("focus", () => input.select());
    input.addEventListener("blur", () => this.#setOpen(false));
    // A press on the list would take the focus, and so close the list before the click.
    byId("results").addEventListener("mousedown", (event) => event.preventDefault());
    onKeys(input, {
      ArrowDown: () => this.#step(1),
      ArrowUp: () => this.#step(-1),
      Enter: () => this.#choose(this.#active),
      Escape: () => this.#setOpen(false),
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === input) return;
      event.preventDefault();
      input.focus();
    });
  }

  /** The word itself, then those spelled alike, those that start so and those that hold it; each by count. */
  #find(query) {
    this.#looseWords ??= words.map(loosely);
    const loose = loosely(query);
    const tiers = [[], [], [], []];
    this.#looseWords.forEach((candidate, word) => {
      const at = candidate.indexOf(loose);
      if (words[word] === query) tiers[0].push(word);
      else if (at >= 0) tiers[candidate === loose ? 1 : at === 0 ? 2 : 3].push(word);
    });
    const best = [];
    for (const tier of tiers) {
      if (counts && best.length < MATCHES_SHOWN) tier.sort((a, b) => counts[b] - counts[a]);
      best.push(...tier.slice(0, MATCHES_SHOWN - best.length));
    }
    return { best, total: sum(tiers.map((tier) => tier.length)) };
  }

  #update() {
    // Not trim(), since a word may hold a no-break space.
    const query = this.#input.value.replace(/^[ \t]+|[ \t]+$/g, "");
    const { best, total } = query ? this.#find(query) : { best: [], total: 0 };
    this.#matches = best;
    byId("matches").replaceChildren(...best.map((word, index) => this.#option(word, index)));
    const shown = total > best.length ? `The first ${best.length} of ` : "";
    byId("match-count").textContent = total ? shown + plural(total, "match", "matches") : "No word matches.";
    this.#setOpen(query !== "");
    this.#activate(0);
  }

  #option(word, index) {
    return element(
      "li",
      { id: `match-${index}`, role: "option", onclick: () => this.#choose(index) },
      wordElement(words[word]),
      sampleElement(runOf(classOf(word))),
      span("number", counts ? formatNumber(counts[word]) : ""),
    );
  }

  #setOpen(isOpen) {
    byId("results").hidden = !isOpen;
    this.#input.ariaExpanded = isOpen;
  }

  #step(by) {
    if (byId("results").hidden) this.#update();
    else this.#activate(clamp(this.#active + by, 0, this.#matches.length - 1));
  }

  #activate(index) {
    const options = [...byId("matches").children];
    this.#active = index;
    options.forEach((option, other) => (option.ariaSelected = other === index));
    options[index]?.scrollIntoView({ block: "nearest" });
    this.#input.setAttribute("aria-activedescendant", options[index]?.id ?? "");
  }

  #choose(index) {
    if (index >= this.#matches.length) return;
    location.hash = wordAddress(this.#matches[index]);
    this.#setOpen(false);
    this.#input.select();
  }
}
