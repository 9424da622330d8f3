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

/** Words that are far rarer than the first say little about the run, so they are dimmed. */
function sampleElement(run, most = 6) {
  const sample = sampleWords(run, most);
  const parts = sample.flatMap((word) => {
    const part = wordElement(words[word]);
    if (counts && counts[word] < counts[sample[0]] / 100) part.className = "minor";
    return [part, " "];
  });
  return span("sample", ...parts);
}

// The selection is kept in the address, so that links, bookmarks and the Back button work.

function classAddress(place) {
  return `#${new URLSearchParams({ class: labels[place] })}`;
}

function wordAddress(word) {
  return `#${new URLSearchParams({ word: words[word] })}`;
}

function classLink(place, ...children) {
  return element("a", { href: classAddress(place), title: `Class ${labels[place]}` }, ...children);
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
