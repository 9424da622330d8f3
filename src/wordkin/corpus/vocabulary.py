"""Turning the bytes of a text into word numbers."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bytes, Ints, UInt32s, UInt64s
from wordkin.core.kernel import inline, kernel

LINE_END = 0
"""The number of the one symbol that is not a word. Words are numbered from 1 as they first appear."""

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(0xFF << 56)
_SPACE, _NEWLINE, _TAB, _RETURN = b" \n\t\r"


class _Table(NamedTuple):
    """An open-addressing hash table, at most half full."""

    slots: UInt32s
    """A word's number, or 0 where empty. The length is a power of two."""
    keys: UInt64s
    spellings: Bytes
    """Word n and a space are spellings[ends[n - 1]:ends[n]]."""
    ends: Ints
    size: Ints
    """One element: the number of words."""


class Vocabulary:
    """Numbers for words, which are runs of bytes between ASCII white space."""

    def __init__(self, capacity: int = 1 << 16) -> None:
        self._table = _empty_table(capacity, 16 * capacity)

    def __len__(self) -> int:
        return int(self._table.size[0])

    def encode(self, text: bytes) -> UInt32s:
        """The number of each word, new or known, with one LINE_END for each run of line ends."""
        # The padding ends the last word and lets kernels read eight bytes at a time.
        padded = np.frombuffer(text + b" " * 8, np.uint8)
        edges = np.empty(len(padded) + 2, np.int64)
        edges = edges[: _find_edges(padded, edges)]
        numbers = np.empty(len(edges), np.uint32)
        position = np.array([1, 0])
        while not _number_words(self._table, padded, edges, numbers, position):
            self._grow(len(text))
        return numbers[: position[1]]

    def as_text(self) -> bytes:
        """The words in order, each followed by a space."""
        return self._table.spellings[: self._table.ends[len(self)]].tobytes()

    def words(self) -> list[str]:
        return self.as_text().decode().split(" ")[:-1]

    def _grow(self, more_bytes: int) -> None:
        known, capacity = self.as_text(), len(self._table.slots) // 2
        capacity *= 4 if len(self) == capacity else 1
        self._table = _empty_table(capacity, 4 * len(known) + more_bytes + 16)
        self.encode(known)


def _empty_table(words: int, spelling_bytes: int) -> _Table:
    return _Table(
        slots=np.zeros(2 * words, np.uint32),
        keys=np.empty(words + 1, np.uint64),
        spellings=np.empty(spelling_bytes, np.uint8),
        ends=np.zeros(words + 1, np.int64),
        size=np.zeros(1, np.int64),
    )


@kernel
def _find_edges(text: Bytes, edges: Ints) -> int:
    """List 0, the start and end of each word, and len(text). No branch depends on the text."""
    edges[0] = 0
    found, was_space = 1, True
    for position in range(len(text)):
        byte = text[position]
        is_space = (byte == _SPACE) | ((byte >= _TAB) & (byte <= _RETURN))
        edges[np.uint64(found)] = position
        found += is_space != was_space
        was_space = is_space
    edges[found] = len(text)
    return found + 1


@kernel
def _number_words(table: _Table, text: Bytes, edges: Ints, numbers: UInt32s, position: Ints) -> bool:
    """Go on from `position` (in edges, in numbers). If the table fills up, save it and return False."""
    written = position[1]
    for edge in range(position[0], len(edges), 2):
        gap, start = edges[edge - 1], edges[edge]
        position[0], position[1] = edge, written
        if _has_line_end(text, gap, start):
            numbers[written] = LINE_END
            written += 1
        if edge + 1 < len(edges):
            number = _find_or_add(table, text, start, edges[edge + 1] - start)
            if number == 0:
                return False
            numbers[written] = number
            written += 1
    position[1] = written
    return True


@inline
def _has_line_end(text: Bytes, start: int, end: int) -> bool:
    found = False
    while start < end:
        found |= text[np.uint64(start)] == _NEWLINE
        start += 1
    return found


@inline
def _find_or_add(table: _Table, text: Bytes, start: int, length: int) -> int:
    """The word's number, or 0 if it is new and there is no room."""
    key = _key(text, start, length)
    slot = _scramble(key)
    while True:
        slot = (slot + np.uint64(1)) & np.uint64(len(table.slots) - 1)
        number: int = table.slots[slot]
        if number == 0:
            table.slots[slot] = number = _add(table, key, text[start : start + length])
            return number
        if table.keys[number] == key and (length < 8 or _is_spelled(table, number, text, start, length)):
            return number


@inline
def _add(table: _Table, key: np.uint64, word: Bytes) -> int:
    number: int = table.size[0] + 1
    start = table.ends[number - 1]
    if number == len(table.keys) or start + len(word) + 8 > len(table.spellings):
        return 0
    for offset in range(len(word)):
        table.spellings[np.uint64(start + offset)] = word[offset]
    table.spellings[start + len(word)] = _SPACE
    table.ends[number] = start + len(word) + 1
    table.keys[number] = key
    table.size[0] = number
    return number


@inline
def _key(text: Bytes, start: int, length: int) -> np.uint64:
    """Up to seven bytes and their length are their own key. Longer words get a hash, marked as such."""
    if length < 8:
        mask = (np.uint64(1) << np.uint64(8 * length)) - np.uint64(1)
        return _eight_bytes(text, start) & mask | np.uint64(length << 56)
    mixed = _scramble(_eight_bytes(text, start + length - 8) + np.uint64(length))
    for offset in range(0, length - 7, 8):
        mixed = _scramble(mixed ^ _eight_bytes(text, start + offset))
    return mixed | _LONG


@inline
def _is_spelled(table: _Table, number: int, text: Bytes, start: int, length: int) -> bool:
    """Compare a word of eight bytes or more with a known one."""
    known = table.ends[number - 1]
    if table.ends[number] - known != length + 1:
        return False
    for step in range(0, length, 8):
        offset = min(step, length - 8)
        if _eight_bytes(table.spellings, known + offset) != _eight_bytes(text, start + offset):
            return False
    return True


@inline
def _eight_bytes(text: Bytes, start: int) -> np.uint64:
    """LLVM turns this into a single load."""
    packed = np.uint64(0)
    for offset in range(8):
        packed |= np.uint64(text[np.uint64(start + offset)]) << np.uint64(8 * offset)
    return packed


@inline
def _scramble(bits: np.uint64) -> np.uint64:
    product = (bits ^ bits >> np.uint64(29)) * _GOLDEN
    return product ^ product >> np.uint64(32)
