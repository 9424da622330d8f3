"""Turning the bytes of a text into word numbers."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Bytes, Ints, UInt32s, UInt64s
from wordkin.core.kernel import inline, kernel

LINE_END = 0
"""The number of the one symbol that is not a word. Words are numbered from 1 as they first appear."""

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(0xFF << 56)
_SPACE, _NEWLINE = b" \n"
_IS_SPACE = np.array([bytes([byte]).isspace() for byte in range(256)], np.uint8)
_FIRST_BYTES = np.array([(1 << 8 * min(max(n - 8, 0), 8)) - 1 for n in range(24)], np.uint64)
"""At n + 8, the mask that keeps the first n of eight bytes."""
_PADDING = 16


class _Table(NamedTuple):
    """An open-addressing hash table, at most half full."""

    slots: UInt32s
    """A word's number, or 0 where empty. The length is a power of two."""
    keys: UInt64s
    """Two numbers for each word: see `_key`."""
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
        # The padding ends the last word and lets kernels read past the end of any.
        padded = np.frombuffer(text + b" " * _PADDING, np.uint8)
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

    def words(self, wanted: Bools | None = None) -> list[str]:
        """All the words in order, or those that a mask picks."""
        text = np.frombuffer(self.as_text(), np.uint8)
        if wanted is not None:
            text = text[np.repeat(wanted, np.diff(self._table.ends[: len(self) + 1]))]
        return text.tobytes().decode().split(" ")[:-1]

    def _grow(self, more_bytes: int) -> None:
        known, capacity = self.as_text(), len(self._table.slots) // 2
        capacity *= 4 if len(self) == capacity else 1
        self._table = _empty_table(capacity, 4 * len(known) + more_bytes + 16)
        self.encode(known)


def _empty_table(words: int, spelling_bytes: int) -> _Table:
    return _Table(
        slots=np.zeros(2 * words, np.uint32),
        keys=np.empty((words + 1, 2), np.uint64),
        spellings=np.empty(spelling_bytes, np.uint8),
        ends=np.zeros(words + 1, np.int64),
        size=np.zeros(1, np.int64),
    )


@kernel
def _find_edges(text: Bytes, edges: Ints) -> int:
    """List 0, the start and end of each word, and len(text). No branch depends on the text."""
    edges[0] = 0
    found, was_space = 1, np.uint8(1)
    for position in range(len(text)):
        is_space = _IS_SPACE[text[position]]
        edges[np.uint64(found)] = position
        found += np.int64(is_space ^ was_space)
        was_space = is_space
    edges[found] = len(text)
    return found + 1


@kernel
def _number_words(table: _Table, text: Bytes, edges: Ints, numbers: UInt32s, position: Ints) -> bool:
    """Go on from `position` (in edges, in numbers). If the table fills up, save it and return False."""
    written = position[1]
    for edge in range(position[0], len(edges), 2):
        start = edges[np.uint64(edge)]
        new_line = _has_line_end(text, edges[np.uint64(edge - 1)], start)
        numbers[np.uint64(written)] = LINE_END
        if edge + 1 == len(edges):
            position[1] = written + new_line
            break
        number = _find_or_add(table, text, start, edges[np.uint64(edge + 1)] - start)
        if number == 0:
            position[0], position[1] = edge, written
            return False
        numbers[np.uint64(written + new_line)] = number
        written += new_line + 1
    return True


@inline
def _has_line_end(text: Bytes, start: int, end: int) -> bool:
    found: bool = text[np.uint64(start)] == _NEWLINE
    if end - start > 1:  # Nearly every gap is one byte, and a loop is slow to start.
        for position in range(start + 1, end):
            found |= text[position] == _NEWLINE
    return found


@inline
def _find_or_add(table: _Table, text: Bytes, start: int, length: int) -> int:
    """The word's number, or 0 if it is new and there is no room."""
    head, tail = _key(text, start, length)
    slot = _scramble(head + tail * _GOLDEN)
    while True:
        slot = (slot + np.uint64(1)) & np.uint64(len(table.slots) - 1)
        number: int = table.slots[slot]
        if number == 0:
            table.slots[slot] = number = _add(table, (head, tail), text[start : start + length])
            return number
        has_key = (table.keys[number, 0] == head) & (table.keys[number, 1] == tail)
        if has_key and (length < 16 or _is_spelled(table, number, text[start : start + length])):
            return number


@inline
def _add(table: _Table, key: tuple[np.uint64, np.uint64], word: Bytes) -> int:
    number: int = table.size[0] + 1
    start = table.ends[number - 1]
    if number == len(table.keys) or start + len(word) >= len(table.spellings):
        return 0
    for offset in range(len(word)):
        table.spellings[np.uint64(start + offset)] = word[offset]
    table.spellings[start + len(word)] = _SPACE
    table.ends[number] = start + len(word) + 1
    table.keys[number, 0], table.keys[number, 1] = key
    table.size[0] = number
    return number


@inline
def _key(text: Bytes, start: int, length: int) -> tuple[np.uint64, np.uint64]:
    """Up to 15 bytes and their length are their own key. Longer words get a hash, marked as such."""
    if length < 16:
        head = _eight_bytes(text, start) & _FIRST_BYTES[np.uint64(length + 8)]
        tail = _eight_bytes(text, start + 8) & _FIRST_BYTES[np.uint64(length)]
        return head, tail | np.uint64(length << 56)
    mixed = np.uint64(length)
    for offset in range(0, length, 8):
        mixed = _scramble(mixed ^ _eight_bytes(text, start + min(offset, length - 8)))
    return mixed, _LONG


@inline
def _is_spelled(table: _Table, number: int, word: Bytes) -> bool:
    known = table.spellings[table.ends[number - 1] : table.ends[number] - 1]
    if len(known) != len(word):
        return False
    differs = False
    for offset in range(len(word)):
        differs |= known[offset] != word[offset]
    return not differs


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
