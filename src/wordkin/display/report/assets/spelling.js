// Which spellings the search takes for the same.

/** Accents, Hebrew and Arabic vowel points, the hamza over or under a letter, the tatweel, and unseen marks. */
const OPTIONAL_MARKS =
  /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670\p{Cf}]/gu;

/** What people type, and the characters that it stands for. Unicode decomposes none of them so. */
const STAND_INS = [
  ["'", "’‘ʼʻʹ′׳ꞌ"],
  ['"', "“”„״"],
  ["-", "‐–־"],
  ["ae", "æ"],
  ["b", "ɓ"],
  ["d", "đðɗɖ"],
  ["e", "ɛəǝ"],
  ["h", "ħ"],
  ["i", "ıɨ"],
  ["k", "ƙ"],
  ["l", "ł"],
  ["n", "ŋɲ"],
  ["o", "øɔ"],
  ["oe", "œ"],
  ["t", "ŧ"],
  ["th", "þ"],
  ["u", "ʉ"],
  ["y", "ƴ"],
  ["ا", "ٱ"],
  ["ك", "ک"],
  ["ه", "ة"],
  ["ي", "ىی"],
];
const STAND_IN_FOR = new Map(STAND_INS.flatMap(([typed, meant]) => [...meant].map((one) => [one, typed])));
const NOT_ASCII = /[^\0-\x7f]/g;

/** loosely("Łódź") is "LODZ". Upper case comes last, since it unites σ with ς, and ß with ss. */
function loosely(spelling) {
  if (spelling.search(NOT_ASCII) < 0) return spelling.toUpperCase();
  const bare = spelling
    .replaceAll("´", "'") // It would decompose into a space and an accent.
    .normalize("NFKD")
    .replace(OPTIONAL_MARKS, "");
  return (bare || spelling)
    .toLowerCase()
    .replace(NOT_ASCII, (character) => STAND_IN_FOR.get(character) ?? character)
    .toUpperCase();
}

/** The loose spelling of each word. It is made at the first search, so that the page opens sooner. */
let looseWords;

/** The words that match a query, in four lists, the closest first. */
function wordsMatching(query) {
  looseWords ??= words.map(loosely);
  const loose = loosely(query);
  const [exact, alike, starting, containing] = [[], [], [], []];
  looseWords.forEach((candidate, word) => {
    const at = candidate.indexOf(loose);
    if (words[word] === query) exact.push(word);
    else if (candidate === loose) alike.push(word);
    else if (at === 0) starting.push(word);
    else if (at > 0) containing.push(word);
  });
  return { exact, alike, starting, containing };
}
