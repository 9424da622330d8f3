// Finding a word.

const MATCHES_SHOWN = 30;

class Search {
  #input = byId("query");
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

  /** The first matches, by closeness and then by count, and the number of all. */
  #find(query) {
    const tiers = Object.values(wordsMatching(query));
    const best = [];
    for (const tier of tiers) {
      if (best.length < MATCHES_SHOWN)
        best.push(...commonestFirst(tier).slice(0, MATCHES_SHOWN - best.length));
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
    this.#setOpen(false);
    this.#input.select();
    go(wordAddress(this.#matches[index]));
  }
}
