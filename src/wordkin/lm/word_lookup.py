"""Finding the symbols of a line's words inside a kernel, where the cache misses of the look-ups overlap.

A word is known by a 64-bit key of its bytes, as features are elsewhere.
"""

from collections.abc import Mapping

import numpy as np

from wordkin.core.arrays import Bytes, UInt32s, UInt64s
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.hints import prefetch
from wordkin.kernels.keys import mixed

_TAB, _RETURN, _SPACE = b"\t\r "
_EMPTY = np.uint64(0)


def word_table(number_of: Mapping[str, int]) -> UInt64s:
    """Make a hash table with open addressing, at most half full, in which a symbol follows each key."""
    table = np.zeros(4 << len(number_of).bit_length(), np.uint64)
    text = np.frombuffer(" ".join(number_of).encode(), np.uint8)
    symbols = np.fromiter(number_of.values(), np.uint32, len(number_of))
    _fill(table, text, symbols, np.empty(len(text) // 2 + 1, np.uint64))
    return table


@kernel
def _fill(table: UInt64s, text: Bytes, symbols: UInt32s, keys: UInt64s) -> None:
    count, _ = hash_words(table, text, keys)
    for word in range(min(count, len(symbols))):
        place = _place_of(table, keys[word])
        table[place], table[place + 1] = keys[word], symbols[word]


@inline
def hash_words(table: UInt64s, text: Bytes, keys: UInt64s) -> tuple[int, int]:
    """Write the key of each run of bytes between ASCII white space. Count the words, and the spaces."""
    words = spaces = 0
    key = _EMPTY
    for position in range(len(text) + 1):
        byte = np.int64(text[position]) if position < len(text) else _SPACE
        if byte == _SPACE or _TAB <= byte <= _RETURN:
            spaces += 1
            if key != _EMPTY:
                prefetch(table, _first_place(table, key))
                keys[words], words, key = key, words + 1, _EMPTY
        else:
            key = mixed(key, np.uint64(byte)) | np.uint64(1)  # So no word's key is the empty one.
    return words, spaces - 1


@inline
def find_word(table: UInt64s, key: np.uint64) -> int:
    """Find the symbol of the word with this key, or return -1."""
    place = _place_of(table, key)
    return -1 if table[place] == _EMPTY else np.int64(table[place + 1])  # type: ignore[return-value]


@inline
def _place_of(table: UInt64s, key: np.uint64) -> int:
    place = _first_place(table, key)
    while table[place] != key and table[place] != _EMPTY:
        place = (place + 2) & (len(table) - 1)
    return place


@inline
def _first_place(table: UInt64s, key: np.uint64) -> int:
    return np.int64(key >> np.uint64(1)) & (len(table) - 2)  # type: ignore[return-value]
