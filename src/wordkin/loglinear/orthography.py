"""The attributes of a word's spelling in any script, such as its shape and its affixes, as 64-bit keys."""

import sys
import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from wordkin.core.arrays import Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.keys import as_lines, mixed

AS_IT_IS, LOWERED, CAPITALISED, FOLDED, SHAPE, FIRST_AFFIX = range(6)
"""These are the rows that `spell` fills. A folded word is in lower case, with 0 for each digit."""
CASES = 3
"""So many of those rows, from the first, are for the word in each case."""

_NEWLINE, _ZERO, _NINE = map(ord, "\n09")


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
_SHAPE_CODES = np.zeros(sys.maxunicode + 1, np.uint32)
"""This is `_SHAPES` as an array, with 0 for each character that has not been seen yet."""


def shape_of(word: str) -> str:
    """Write X, x, a or 0 for each run of capitals, small letters, other letters or digits. Signs stay."""
    return "".join(kind for kind, _ in groupby(word.translate(_SHAPES)))


def spell(words: Sequence[str], affixes: Ints, keys: Matrix[np.uint64]) -> None:
    """Fill in a column of keys for each word.

    From `FIRST_AFFIX` on, each row is for one of the `affixes` of the folded word. Each of those is the
    length of a prefix, or minus that of a suffix.
    """
    lines = as_lines(words)
    in_each_case = lines + lines.lower() + lines.title()
    codes = np.frombuffer(bytearray(in_each_case, "utf-32-le", "surrogatepass"), np.uint32)
    _hash_spellings(codes, _shape_codes(codes[: len(lines)]), affixes, keys)


def _shape_codes(codes: UInt32s) -> UInt32s:
    shapes = _SHAPE_CODES.take(codes)
    if np.count_nonzero(shapes) == len(shapes):
        return shapes
    for code in np.unique(codes[shapes == 0]).tolist():
        _SHAPE_CODES[code] = ord(_SHAPES[code]) if _SHAPES[code] else _NO_SHAPE
    return _SHAPE_CODES.take(codes)


@kernel
def _hash_spellings(codes: UInt32s, shapes: UInt32s, affixes: Ints, keys: Matrix[np.uint64]) -> None:
    """Go through the lines of `codes`, which has all the words in one case after another."""
    start = 0
    for case in range(CASES):
        for word in range(keys.shape[1]):
            key, stop = np.uint64(0), start
            while codes[stop] != _NEWLINE:
                key, stop = mixed(key, np.uint64(codes[stop])), stop + 1
            keys[case, word] = key
            if case == AS_IT_IS:
                keys[SHAPE, word] = _shape_key(shapes[start:stop])
            elif case == LOWERED:
                own = codes[start:stop]
                keys[FOLDED, word] = _folded_key(own)
                for row, length in enumerate(affixes):
                    keys[FIRST_AFFIX + row, word] = _folded_key(own[:length] if length > 0 else own[length:])
            start = stop + 1


@inline
def _folded_key(codes: UInt32s) -> np.uint64:
    key = np.uint64(0)
    for code in codes:
        key = mixed(key, np.uint64(_ZERO if _ZERO <= code <= _NINE else code))
    return key


@inline
def _shape_key(shapes: UInt32s) -> np.uint64:
    """Hash what `shape_of` gives, from the shape of each character."""
    key, last = np.uint64(0), np.uint32(_NO_SHAPE)
    for shape in shapes:
        if shape != _NO_SHAPE and shape != last:
            key, last = mixed(key, np.uint64(shape)), shape
    return key
