"""The attributes that a unit or a token has by its spelling alone, as 32-bit numbers."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from struct import Struct

import numpy as np
from xxhash import xxh32_intdigest

from wordkin.annotation.segmentation.addresses import is_address
from wordkin.annotation.segmentation.characters import CharacterKind, kind_of, script_of
from wordkin.core.arrays import UInt32s
from wordkin.loglinear.orthography import shape_of

SPELLING = "word", "kind", "shape", "length", "prefix2", "suffix1", "suffix2", "suffix3", "suffix4"
"""These name the columns of `spelling_table`. `word` is in lower case, and has 0 for each digit."""
WORD, KIND, SHAPE, LENGTH = range(4)

_LONGEST = 6
_ROW = Struct(f"={len(SPELLING)}I")
_PLAIN_SIGNS = str.maketrans("İ’‘“”‐‑\xa0\u202f\u2009", "i''\"\"--   ")
_ZEROS = str.maketrans("123456789", "0" * 9)


def lowered(string: str) -> str:
    """Put a string in lower case, with plain apostrophes, hyphens and spaces. Its length stays the same."""
    return (string if string.isascii() else string.translate(_PLAIN_SIGNS)).lower()


def spelling_table(strings: Iterable[str]) -> UInt32s:
    """Make a table with a row for each string, and a column for each name in `SPELLING`."""
    return np.frombuffer(bytearray().join(map(_row, strings)), np.uint32).reshape(-1, len(SPELLING))


@lru_cache(1 << 16)
def _row(string: str) -> bytes:
    word = lowered(string)
    if not word.isalpha():
        word = word.translate(_ZEROS)
    if is_address(string):
        kind, shape = CharacterKind.ADDRESS, "address"
    else:
        kind, shape = (kind_of(string[0]), _shape(string)) if string else (CharacterKind.BLANK, "")
    affixes = word[:2], word[-1:], word[-2:], word[-3:], word[-4:]
    return _ROW.pack(_key(word), kind, _key(shape), min(len(word), _LONGEST), *map(_key, affixes))


def _shape(string: str) -> str:
    """Find a string's shape. In a script without capitals, it names the script, or says it is a numeral."""
    shape = shape_of(string)
    if shape != "a":
        return shape.replace("’", "'")
    return script_of(string[0]) if unicodedata.numeric(string[0], None) is None else "numeral"


def _key(string: str) -> int:
    return xxh32_intdigest(string.encode())
