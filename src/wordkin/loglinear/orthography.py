"""The attributes of a word's spelling in any script, such as its shape and its affixes, as 64-bit keys."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from wordkin.core.arrays import UInt64s
from wordkin.kernels.keys import Strings, as_lines, keys_of, strings_of


class _ShapeTable(dict[int, str]):
    """A table for `str.translate`, which works out each character's shape when it is first needed."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        kinds = {"Lu": "X", "Lt": "X", "Ll": "x", "L": "a", "M": "", "N": "0", "So": "☺"}
        self[code] = kinds.get(category, kinds.get(category[0], chr(code)))
        return self[code]


_SHAPES = _ShapeTable()
_NO_SHAPE = 0xFFFFFFFF
"""This code stands for a combining mark, which leaves no trace in a shape."""


def shape_of(word: str) -> str:
    """Write X, x, a or 0 for each run of capitals, small letters, other letters or digits. Signs stay."""
    return "".join(kind for kind, _ in groupby(word.translate(_SHAPES)))


class SpellingKeys:
    """The attributes of some words, each as an array with a key for every word."""

    def __init__(self, words: Sequence[str]) -> None:
        self._lines = as_lines(words)

    @cached_property
    def word(self) -> UInt64s:
        """The key of each word as it is."""
        return keys_of(strings_of(self._lines))

    @cached_property
    def lowered(self) -> UInt64s:
        """The key of each word in lower case."""
        return keys_of(self._lowered)

    @cached_property
    def capitalised(self) -> UInt64s:
        """The key of each word in title case."""
        return keys_of(strings_of(self._lines.title()))

    @cached_property
    def folded(self) -> UInt64s:
        """The key of each word in lower case, with 0 for each digit."""
        return keys_of(self._folded)

    @cached_property
    def shape(self) -> UInt64s:
        """The key of each word's shape, which is what `shape_of` gives."""
        codes = strings_of(self._lines).codes
        shapes = np.bincount(codes).astype(np.uint32)
        for code in np.flatnonzero(shapes).tolist():
            shapes[code] = ord(_SHAPES[code]) if _SHAPES[code] else _NO_SHAPE
        codes = shapes[codes]
        codes = codes[codes != _NO_SHAPE]
        starts_run = np.append(True, codes[1:] != codes[:-1])[: len(codes)]
        codes = codes[starts_run | (codes == ord("\n"))]
        stops = np.flatnonzero(codes == ord("\n"))
        return keys_of(Strings(codes, np.append(0, stops + 1)[:-1], stops))

    def prefix(self, length: int) -> UInt64s:
        """Return the key of the first `length` characters of each word, folded as in `folded`."""
        codes, starts, stops = self._folded
        return keys_of(Strings(codes, starts, np.minimum(starts + length, stops)))

    def suffix(self, length: int) -> UInt64s:
        """Return the key of the last `length` characters of each word, folded as in `folded`."""
        codes, starts, stops = self._folded
        return keys_of(Strings(codes, np.maximum(stops - length, starts), stops))

    @cached_property
    def _lowered(self) -> Strings:
        return strings_of(self._lines.lower())

    @cached_property
    def _folded(self) -> Strings:
        codes = self._lowered.codes
        is_digit = codes - np.uint32(ord("0")) < 10  # A lower code wraps round to a large number.
        return self._lowered._replace(codes=np.where(is_digit, ord("0"), codes))
