// Making elements. Users' text only ever becomes text nodes, never markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function span(className, ...children) {
  return element("span", { className }, ...children);
}

const formatNumber = new Intl.NumberFormat("en").format;
const formatRoughly = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 }).format;

function formatShare(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${formatRoughly(100 * share)}%`;
}

function plural(number, noun, nouns = `${noun}s`) {
  return `${formatNumber(number)} ${number === 1 ? noun : nouns}`;
}

// Controls, spaces and direction marks. Joiners are left alone, since they shape their neighbours.
const UNSEEN = /([\p{Cc}\p{Z}\p{Bidi_Control}\u00ad\u200b\u2060\ufeff])/u;

/** A word, isolated from the direction of its neighbours, with a code for each invisible character. */
function wordElement(spelling) {
  const parts = spelling.split(UNSEEN).map((part, index) => {
    if (index % 2 === 0) return part;
    const unseen = span("unseen", part);
    unseen.dataset.code = part.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    return unseen;
  });
  return element("bdi", {}, ...parts);
}

const RIGHT_TO_LEFT_LETTER =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Lists of words start on the side where most of the classes' commonest words do. */
const listDirection = (() => {
  const sample = content.classes.words.flatMap((members) => members.slice(0, 5));
  const written = sample.filter((word) => /\p{L}/u.test(word));
  return 2 * written.filter((word) => RIGHT_TO_LEFT_LETTER.test(word)).length > written.length
    ? "rtl"
    : "ltr";
})();

/** A word, and as many others as fit beside it. Those far rarer than it say little, so they are dimmed. */
function wordsElement([first, ...others]) {
  const parts = others.flatMap((word) => {
    const part = wordElement(words[word]);
    if (counts && counts[word] < counts[first] / 100) part.className = "minor";
    return [part, " "];
  });
  const properties = { className: "sample", dir: listDirection };
  return element("span", properties, wordElement(words[first]), " ", span("others", ...parts));
}

function sampleElement(run) {
  return wordsElement(sampleWords(run, 6));
}

/** A class's name and its first word, whole, for places that may have no room for it. */
function classTitle(place) {
  return `Class ${labels[place]}: ${words[firstWord[place]]}`;
}

/** Call the action for a key, if there is one, in place of what the browser would do. */
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.isComposing);
    if (isPlain && Object.hasOwn(actions, event.key)) {
      event.preventDefault();
      actions[event.key](event);
    }
  });
}
