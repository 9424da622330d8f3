// The data that content.py wrote. A class is known by its place in the tree's order, and a word by
// its index in `words`. Words are never used as keys, so "__proto__" is a word like any other.

const content = JSON.parse(document.getElementById("data").textContent);
const { labels, paths } = content.classes;
/** What the text adds, or null if the page was made without one. */
const text = content.text;

const classCount = labels.length;
/** Among neighbours, the place of the words that have no class. The next is the line boundary. */
const UNLISTED = classCount;

const words = content.classes.words.flat();
const counts = content.classes.counts?.flat();
/** Class c has the words from firstWord[c] up to firstWord[c + 1], the commonest first. */
const firstWord = runningSums(content.classes.words.map((members) => members.length));
/** tokensBefore[c] is the number of tokens in all the classes before c. */
const tokensBefore = runningSums(content.classes.counts?.map(sum) ?? []);

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** runningSums([2, 3]) is [0, 2, 5]. */
function runningSums(numbers) {
  let total = 0;
  return [0, ...numbers.map((number) => (total += number))];
}

function range(start, stop) {
  return Array.from({ length: stop - start }, (_, offset) => start + offset);
}

function clamp(number, least, most) {
  return Math.max(least, Math.min(number, most));
}

/** The first number from start that passes a test which all later ones pass too, or else stop. */
function bisect(start, stop, passes) {
  while (start < stop) {
    const middle = (start + stop) >> 1;
    if (passes(middle)) stop = middle;
    else start = middle + 1;
  }
  return start;
}

function classOf(word) {
  return bisect(0, classCount, (place) => firstWord[place + 1] > word);
}

function sizeOf(place) {
  return firstWord[place + 1] - firstWord[place];
}

/** A run is the classes from start up to stop, such as a branch of the tree. */
function runOf(place) {
  return { start: place, stop: place + 1 };
}

function holds({ start, stop }, place) {
  return start <= place && place < stop;
}

function tokensIn({ start, stop }) {
  return tokensBefore[stop] - tokensBefore[start];
}

/** Sort some words in place. Without counts, they keep their order. */
function commonestFirst(someWords) {
  return counts ? someWords.sort((a, b) => counts[b] - counts[a]) : someWords;
}

/** Words that stand for a run: the first of one class, or the heads of the commonest of several. */
function sampleWords({ start, stop }, most) {
  if (stop - start === 1) return range(firstWord[start], Math.min(firstWord[start] + most, firstWord[stop]));
  return commonestFirst(firstWord.slice(start, stop)).slice(0, most);
}

/** The class that has the commonest word of a run. */
function commonestClass(run) {
  return classOf(sampleWords(run, 1)[0]);
}
