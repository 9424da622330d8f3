"""The order of words on a line, by Unicode's bidirectional algorithm with whole words for characters."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple
from unicodedata import bidirectional, category

Direction = Literal["ltr", "rtl"]

_DIRECTION_OF_CLASS: dict[str, Direction] = {"L": "ltr", "R": "rtl", "AL": "rtl"}
_LEFT_TO_RIGHT_MARK, _RIGHT_TO_LEFT_MARK = "\u200e", "\u200f"
_OPENING_OF_BRACKET = {")": "(", "]": "[", "}": "{"}


class Run(NamedTuple):
    """A run is a stretch of a sentence's words that are read in one direction."""

    direction: Direction
    places: list[int]


@lru_cache(1 << 12)
def word_direction(word: str) -> Direction | None:
    """Give the direction of a word's first letter. Numbers and punctuation have none."""
    return next(filter(None, map(_DIRECTION_OF_CLASS.get, map(bidirectional, word))), None)


def sentence_direction(words: Iterable[str]) -> Direction:
    """Give the direction of most words, since a Hebrew sentence may well start with a Latin name.

    Latin names are common in right-to-left text, and the reverse is rare, so a tie is right to left.
    """
    directions = list(map(word_direction, words))
    return "rtl" if directions.count("rtl") >= max(directions.count("ltr"), 1) else "ltr"


def runs_of(words: Sequence[str], base: Direction) -> list[Run]:
    """Divide a sentence whose direction is `base` into runs, in the order of reading.

    Punctuation goes with its neighbours if they agree.
    """
    directions, before, undecided = [base] * len(words), base, 0
    for place, own in enumerate(_own_directions(words, base)):
        if own:
            first = undecided if own == before else place
            directions[first : place + 1] = [own] * (place + 1 - first)
            before, undecided = own, place + 1
    return [Run(own, list(places)) for own, places in groupby(range(len(words)), directions.__getitem__)]


def _own_directions(words: Sequence[str], base: Direction) -> list[Direction | None]:
    """Give the direction of each word, number and paired bracket. A number goes with the word before it.

    Two brackets must agree, or only one of them would be mirrored. They run against `base` only if all
    that is between them does, and so does the word before them.
    """
    directions: list[Direction | None] = []
    before = base
    for word in words:
        own = word_direction(word) or (before if any(map(str.isdigit, word)) else None)
        directions.append(own)
        before = own or before
    for opening, closing in _bracket_pairs(words):
        if inside := set(directions[opening:closing]) - {None}:
            before = next(filter(None, reversed(directions[:opening])), base)
            directions[opening] = directions[closing] = base if base in inside else before
    return directions


def _bracket_pairs(words: Sequence[str]) -> list[tuple[int, int]]:
    """List the places of each opening bracket and of the one that closes it, in the order of opening."""
    pairs: list[tuple[int, int]] = []
    unclosed: list[int] = []
    for place, word in enumerate(words):
        if word in _OPENING_OF_BRACKET.values():
            unclosed.append(place)
        elif unclosed and words[unclosed[-1]] == _OPENING_OF_BRACKET.get(word):
            pairs.append((unclosed.pop(), place))
    return sorted(pairs)


def from_left(words: Sequence[str], base: Direction) -> list[tuple[int, Direction]]:
    """List the place and the direction of each word, as the words stand from left to right."""
    runs = runs_of(words, base)
    return [
        (place, run.direction)
        for run in (runs if base == "ltr" else reversed(runs))
        for place in (run.places if run.direction == "ltr" else reversed(run.places))
    ]


def as_sentence(words: Sequence[str]) -> str:
    """Join words, after a mark of their direction if the first of them would give the wrong one."""
    text, direction = " ".join(words), sentence_direction(words)
    if word_direction(text) in (direction, None):
        return text
    return (_RIGHT_TO_LEFT_MARK if direction == "rtl" else _LEFT_TO_RIGHT_MARK) + text


def as_formula(text: str) -> str:
    """Keep the parts of a formula in order from left to right, even if its names are Hebrew or Arabic."""
    pieces = []
    for is_name, characters in groupby(text, lambda each: category(each)[0] in "LMN" or each in "_\u200c"):
        piece = "".join(characters)
        pieces.append(piece + _LEFT_TO_RIGHT_MARK if is_name and word_direction(piece) == "rtl" else piece)
    return _LEFT_TO_RIGHT_MARK + "".join(pieces) if _LEFT_TO_RIGHT_MARK in "".join(pieces) else text
