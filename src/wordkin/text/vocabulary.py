"""Turning the bytes of a text into word numbers."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bytes, Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, kernel

LINE_END = 0
"""This is the one symbol that is not a word. Words are numbered from 1 as they first appear."""

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(0xFF << 56)
_SPACE, _NEWLINE = b" \n"
_IS_SPACE = np.array([bytes([byte]).isspace() for byte in range(256)], np.uint8)
_FIRST_BYTES = np.array([(1 << 8 * min(max(n - 8, 0), 8)) - 1 for n in range(24)], np.uint64)
"""The mask at n + 8 keeps the first n of eight bytes."""
_PADDING = 16
_BATCH = 256

_Key = tuple[np.uint64, np.uint64]


class _WordTable(NamedTuple):
    """An open-addressing hash table, at most a quarter full."""

    slots: UInt32s
    """Each slot has a word's number, or 0 if it is empty. The length is a power of two."""
    keys: Matrix[np.uint64]
    """Each word has the two numbers that `_key` gives it."""
    spellings: Bytes
    """Word n and a space are spellings[ends[n - 1]:ends[n]]."""
    ends: Ints
    size: Ints
    """The only element is the number of words."""


class _TextInProgress(NamedTuple):
    """A text that is being numbered."""

    text: Bytes
    numbers: UInt32s
    done: Ints
    """The two elements say how much of `text` is read, and how much of `numbers` is written."""
    edges: Ints
    """These are where a batch of words begins, the start and end of each, and where the batch stops."""
    misses: Matrix[np.int64]
    """Each word that the quick look-up missed has a row, with its place in `edges` and in `numbers`."""


class Vocabulary:
    """A table that gives numbers to words, which are runs of bytes between ASCII white space."""

    def __init__(self, capacity: int = 1 << 16) -> None:
        """`capacity`, a power of two, is the number of words that fit before the table grows."""
        self._table = _empty_table(capacity, 16 * capacity)

    def __len__(self) -> int:
        return int(self._table.size[0])

    def encode(self, text: bytes) -> UInt32s:
        """Give the number of each word, new or known, with one LINE_END for each run of line ends."""
        work = _TextInProgress(
            # The padding ends the last word and lets kernels read past the end of any.
            text=np.frombuffer(text + b" " * _PADDING, np.uint8),
            numbers=np.empty(len(text) + 1, np.uint32),
            done=np.zeros(2, np.int64),
            edges=np.empty(2 * _BATCH + 2, np.int64),
            misses=np.empty((_BATCH, 2), np.int64),
        )
        while not _number_words(self._table, work):
            self._grow(len(text))
        return work.numbers[: work.done[1]]

    def as_text(self) -> bytes:
        """Write the words in the order of their numbers, each followed by a space."""
        return self._table.spellings[: self._table.ends[len(self)]].tobytes()

    def words(self) -> list[str]:
        return self.as_text().decode().split(" ")[:-1]

    def spell(self, numbers: Ints) -> list[str]:
        """List the words that have these numbers."""
        ends = self._table.ends
        text = np.empty((ends[numbers] - ends[numbers - 1]).sum(), np.uint8)
        _copy_words(self._table, numbers, text)
        return text.tobytes().decode().split(" ")[:-1]

    def roughly_sorted(self, numbers: Ints) -> Ints:
        """Sort numbers by their words' first eight bytes, but for long words, to make a full sort quick."""
        order: Ints = self._table.keys[numbers, 0].byteswap().argsort()
        return numbers[order]

    def _grow(self, more_bytes: int) -> None:
        known, capacity = self.as_text(), len(self._table.keys) - 1
        if len(self) == capacity:
            capacity *= 2
        self._table = _empty_table(capacity, 4 * len(known) + more_bytes + 16)
        self.encode(known)


def _empty_table(words: int, spelling_bytes: int) -> _WordTable:
    return _WordTable(
        slots=np.zeros(4 * words, np.uint32),
        keys=np.zeros((words + 1, 2), np.uint64),
        spellings=np.empty(spelling_bytes, np.uint8),
        ends=np.zeros(words + 1, np.int64),
        size=np.zeros(1, np.int64),
    )


@kernel
def _copy_words(table: _WordTable, numbers: Ints, text: Bytes) -> None:
    written = 0
    for number in numbers:
        for position in range(table.ends[number - 1], table.ends[number]):
            text[written] = table.spellings[position]
            written += 1


@kernel
def _number_words(table: _WordTable, work: _TextInProgress) -> bool:
    """Go on from where the work stopped. Return False if the table fills up."""
    while work.done[0] < len(work.text):
        last = _find_edges(work.text, work.done[0], work.edges)
        written, missed = _look_up_quickly(table, work, last)
        for miss in range(missed):
            edge, place = work.misses[miss, 0], work.misses[miss, 1]
            start = work.edges[edge]
            work.numbers[place] = _find_or_add(table, work.text, start, work.edges[edge + 1] - start)
            if work.numbers[place] == 0:
                return False
        work.numbers[written] = LINE_END
        work.done[0] = work.edges[last]
        # Here and below, a truth is added to a place so that no branch depends on the text.
        work.done[1] = written + _has_line_end(work.text, work.edges[last - 1], work.edges[last])
    return True


@inline
def _find_edges(text: Bytes, position: int, edges: Ints) -> int:
    """Fill in `_TextInProgress.edges` and return the last one's place. No branch depends on the text."""
    edges[0] = position
    found, was_space = 1, np.uint8(1)
    while position < len(text) and found <= 2 * _BATCH:
        is_space = _IS_SPACE[text[np.uint64(position)]]
        edges[np.uint64(found)] = position
        found += is_space != was_space
        position, was_space = position + 1, is_space
    edges[found] = edges[found - 1] if found > 2 * _BATCH else position
    return found


@inline
def _look_up_quickly(table: _WordTable, work: _TextInProgress, last: int) -> tuple[int, int]:
    """Try only each word's first slot. With no branch on the outcome, many look-ups are in flight."""
    written, missed = work.done[1], 0
    for edge in range(1, last, 2):
        start = work.edges[np.uint64(edge)]
        length = work.edges[np.uint64(edge + 1)] - start
        work.numbers[np.uint64(written)] = LINE_END
        written += _has_line_end(work.text, work.edges[np.uint64(edge - 1)], start)
        key = _key(work.text, start, length)
        work.numbers[np.uint64(written)] = number = table.slots[_first_slot(table, key)]
        work.misses[np.uint64(missed), 0], work.misses[np.uint64(missed), 1] = edge, written
        missed += (length >= 16) | ~_has_key(table, number, key)
        written += 1
    return written, missed


@inline
def _has_line_end(text: Bytes, start: int, end: int) -> bool:
    found: bool = (text[np.uint64(start)] == _NEWLINE) & (start < end)
    if end - start > 1:  # Nearly every gap is one byte, and a loop is slow to start.
        for position in range(start + 1, end):
            found |= text[position] == _NEWLINE
    return found


@inline
def _find_or_add(table: _WordTable, text: Bytes, start: int, length: int) -> int:
    """Return a word's number, or 0 if it is new and there is no room."""
    key, word = _key(text, start, length), text[start : start + length]
    slot = _first_slot(table, key)
    while True:
        number: int = table.slots[slot]
        if number == 0:
            table.slots[slot] = number = _add(table, key, word)
            return number
        if _has_key(table, number, key) and (length < 16 or _is_spelled(table, number, word)):
            return number
        slot = (slot + np.uint64(1)) & np.uint64(len(table.slots) - 1)


@inline
def _first_slot(table: _WordTable, key: _Key) -> np.uint64:
    return _scramble(key[0] + key[1] * _GOLDEN) & np.uint64(len(table.slots) - 1)


@inline
def _has_key(table: _WordTable, number: int, key: _Key) -> np.bool_:
    return np.bool_((table.keys[number, 0] == key[0]) & (table.keys[number, 1] == key[1]))


@inline
def _add(table: _WordTable, key: _Key, word: Bytes) -> int:
    """Store a new word and return its number, or 0 if there is no room."""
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
def _key(text: Bytes, start: int, length: int) -> _Key:
    """Make a word's key: its bytes and length if it has up to 15, and otherwise a hash, marked as such."""
    if length < 16:
        head = _eight_bytes(text, start) & _FIRST_BYTES[np.uint64(length + 8)]
        tail = _eight_bytes(text, start + 8) & _FIRST_BYTES[np.uint64(length)]
        return head, tail | np.uint64(length << 56)
    mixed = np.uint64(length)
    for offset in range(0, length, 8):
        mixed = _scramble(mixed ^ _eight_bytes(text, start + min(offset, length - 8)))
    return mixed, _LONG


@inline
def _is_spelled(table: _WordTable, number: int, word: Bytes) -> bool:
    known = table.spellings[table.ends[number - 1] : table.ends[number] - 1]
    if len(known) != len(word):
        return False
    differs = False
    for offset in range(len(word)):
        differs |= known[offset] != word[offset]
    return not differs


@inline
def _eight_bytes(text: Bytes, start: int) -> np.uint64:
    """Read eight bytes as one number. LLVM turns this into a single load."""
    packed = np.uint64(0)
    for offset in range(8):
        packed |= np.uint64(text[np.uint64(start + offset)]) << np.uint64(8 * offset)
    return packed


@inline
def _scramble(bits: np.uint64) -> np.uint64:
    product = (bits ^ bits >> np.uint64(29)) * _GOLDEN
    return product ^ product >> np.uint64(32)
