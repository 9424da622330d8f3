"""Raw prose, whose punctuation is stuck to its words, and splitting it as a model's training data was."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping

from wordkin.text.tokenizing import split_punctuation

STOPS = ".,?!。，、？！،؟۔।॥።፣։"
"""These are the full stops, commas and the like of common scripts."""

ends_in_stop = re.compile(rf"[^\W\d](?=\W*+$)\W*?[{STOPS}]").search
"""This tells whether a token is a word with a stop or comma stuck to it."""

_ABBREVIATION = re.compile(r"(?:[^\W\d]{1,2}\.){2,}").match
_CLITIC_CUTS = re.compile(r"(?<=\w)(?=\w?['’]\w)|(?<=\w['’])(?=\w)").finditer


def is_raw_prose(tokens: Iterable[str] | Mapping[str, int]) -> bool:
    """Tell whether stops and commas are stuck to words at least as often as they stand alone."""
    stuck, alone = count_stops(tokens)
    return stuck >= alone


def is_tokenized(words: Mapping[str, int]) -> bool:
    """Tell whether stops and commas stand alone at least as often as they are stuck to these words."""
    stuck, alone = count_stops(words)
    return alone >= stuck


def count_stops(tokens: Iterable[str] | Mapping[str, int]) -> tuple[int, int]:
    """Count the stops and commas that are stuck to a word, and those that stand alone."""
    counts = Counter(tokens)
    return sum(n for token, n in counts.items() if ends_in_stop(token)), sum(counts[stop] for stop in STOPS)


def words_of_line(line: str, tokenize: bool | None) -> list[str]:
    """Split a line with no model to follow: at every mark, at none, or for None at those around words."""
    if tokenize is None:
        return [word for token in line.split() for word in split_token(token, known=())]
    return [word for token in line.split() for word in split_punctuation(token)] if tokenize else line.split()


def possible_words(token: str) -> Iterator[str]:
    """List the pieces of a token that `split_token` may ask about."""
    for piece in _candidate_words(token):
        yield piece
        for cut in _CLITIC_CUTS(piece):
            yield from (piece[: cut.start()], piece[cut.start() :])


def split_token(token: str, known: Container[str]) -> list[str]:
    """Split off the marks at a token's ends until a known word is left, and then a known clitic.

    '("Mr.' gives ( " Mr. and "don't!" may give do n't !. Marks inside a word, as in a URL, stay.
    """
    pieces = list(_candidate_words(token))
    word = next((piece for piece in pieces if piece in known), pieces[-1])
    before, _, after = token.partition(word)
    opening, closing = (split_punctuation(marks) if marks else [] for marks in (before, after))
    return [*opening, *_without_clitic(word, known), *closing]


def _candidate_words(token: str) -> Iterator[str]:
    """Yield the token, its core with a dot or an apostrophe that may belong to it, and its core alone."""
    yield token
    inner = [place for place, character in enumerate(token) if not _is_mark(character)]
    if not inner:
        return
    start, stop = inner[0], inner[-1] + 1
    if token[:start].endswith(("#", "@")):
        start -= 1
    if (abbreviation := _ABBREVIATION(token, start)) and abbreviation.end() == stop + 1:
        stop += 1
    if token[stop : stop + 1] in (".", "'", "’") and not token.startswith("..", stop):
        yield token[start : stop + 1]
    if token[start - 1 : start] in ("'", "’"):
        yield token[start - 1 : stop]
    yield token[start:stop]


def _is_mark(character: str) -> bool:
    category = unicodedata.category(character)
    return (category[0] == "P" and category != "Pc") or category in ("Sc", "Sm")


def _without_clitic(word: str, known: Container[str]) -> list[str]:
    """Cut where both parts are known words, or else where the one with the apostrophe is."""
    if word in known:
        return [word]
    cuts = [[word[: cut.start()], word[cut.start() :]] for cut in _CLITIC_CUTS(word)]
    fitting = [cut for cut in cuts if any(part in known and not part.isalnum() for part in cut)]
    return max(fitting, key=lambda cut: sum(part in known for part in cut), default=[word])
