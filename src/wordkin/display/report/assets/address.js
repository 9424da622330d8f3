// The selection is kept in the address, so that links, bookmarks and the Back button work.

function addressOf(kind, name) {
  return `#${kind}=${encodeURIComponent(name)}`;
}

function classAddress(place) {
  return addressOf("class", labels[place]);
}

function wordAddress(word) {
  return addressOf("word", words[word]);
}

function classLink(place, ...children) {
  return element("a", { href: classAddress(place), title: classTitle(place) }, ...children);
}

/**
 * What an address selects: the `place` of a class, and a `word` of it or -1. If the page lacks what was
 * asked for, `problem` has the parts of a message that says so.
 */
function selectionAt(address) {
  const fallback = { place: commonestClass({ start: 0, stop: classCount }), word: -1 };
  if (address === "") return fallback;
  const instead = `Class ${labels[fallback.place]} is shown instead.`;
  // All the rest is the name, so that "#word=AT&T" can be typed as it is.
  const [, kind, encoded] = address.match(/^#(word|class)=(.+)$/) ?? [];
  if (!kind) return { ...fallback, problem: [`The address names no word or class. ${instead}`] };

  const name = decoded(encoded);
  const index = (kind === "word" ? words : labels).indexOf(name);
  if (index >= 0) return kind === "word" ? wordSelection(index) : { place: index, word: -1 };

  const missing = [`There is no ${kind} “`, wordElement(name), "” here. "];
  const [alike] = kind === "word" ? commonestFirst(wordsMatching(name).alike) : [];
  if (alike === undefined) return { ...fallback, problem: [...missing, instead] };
  const problem = [...missing, "“", wordElement(words[alike]), "” is shown instead."];
  return { ...wordSelection(alike), problem };
}

function wordSelection(word) {
  return { place: classOf(word), word };
}

function decoded(encoded) {
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded; // It has a percent sign of its own, as "100%" does.
  }
}
