"""Turning the bytes of a text into word numbers."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bytes, Ints, UInt32s, UInt64s
from wordkin.kernels.decorators import inline, kernel

LINE_END = 0
"""The number of the one symbol that is not a word. Words are numbered from 1 as they first appear."""

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(0xFF << 56)
_SPACE, _NEWLINE = b" \n"
_IS_SPACE = np.array([bytes([byte]).isspace() for byte in range(256)], np.uint8)
_FIRST_BYTES = np.array([(1 << 8 * min(max(n - 8, 0), 8)) - 1 for n in range(24)], np.uint64)
"""At n + 8, the mask that keeps the first n of eight bytes."""
_PADDING = 16
_BATCH = 256

_Key = tuple[np.uint64, np.uint64]


class _Table(NamedTuple):
    """An open-addressing hash table, at most a quarter full."""

    slots: UInt32s
    """A word's number, or 0 where empty. The length is a power of two."""
    keys: UInt64s
    """Two numbers for each word: see `_key`."""
    spellings: Bytes
    """Word n and a space are spellings[ends[n - 1]:ends[n]]."""
    ends: Ints
    size: Ints
    """One element: the number of words."""


class _Job(NamedTuple):
    """A text that is being numbered."""

    text: Bytes
    numbers: UInt32s
    done: Ints
    """How far we are in `text` and in `numbers`."""
    edges: Ints
    """Where a batch of words begins, the start and end of each, and where the batch stops."""
    misses: Ints
    """A row for each word that the quick look-up missed: its place in `edges` and in `numbers`."""


class Vocabulary:
    """Numbers for words, which are runs of bytes between ASCII white space."""

    def __init__(self, capacity: int = 1 << 16) -> None:
        """`capacity`, a power of two, is the number of words that fit before the table grows."""
        self._table = _empty_table(capacity, 16 * capacity)

    def __len__(self) -> int:
        return int(self._table.size[0])

    def encode(self, text: bytes) -> UInt32s:
        """The number of each word, new or known, with one LINE_END for each run of line ends."""
        job = _Job(
            # The padding ends the last word and lets kernels read past the end of any.
            text=np.frombuffer(text + b" " * _PADDING, np.uint8),
            numbers=np.empty(len(text) + 1, np.uint32),
            done=np.zeros(2, np.int64),
            edges=np.empty(2 * _BATCH + 2, np.int64),
            misses=np.empty((_BATCH, 2), np.int64),
        )
        while not _number_words(self._table, job):
            self._grow(len(text))
        return job.numbers[: job.done[1]]

    def as_text(self) -> bytes:
        """The words in order, each followed by a space."""
        return self._table.spellings[: self._table.ends[len(self)]].tobytes()

    def words(self) -> list[str]:
        return self.as_text().decode().split(" ")[:-1]

    def spell(self, numbers: Ints) -> list[str]:
        ends = self._table.ends
        text = np.empty((ends[numbers] - ends[numbers - 1]).sum(), np.uint8)
        _copy_words(self._table, numbers, text)
        return text.tobytes().decode().split(" ")[:-1]

    def roughly_sorted(self, numbers: Ints) -> Ints:
        """In the order of their words' first eight bytes, but for long words. It makes a full sort quick."""
        order: Ints = self._table.keys[numbers, 0].byteswap().argsort()
        return numbers[order]

    def _grow(self, more_bytes: int) -> None:
        known, capacity = self.as_text(), len(self._table.keys) - 1
        capacity *= 2 if len(self) == capacity else 1
        self._table = _empty_table(capacity, 4 * len(known) + more_bytes + 16)
        self.encode(known)


def _empty_table(words: int, spelling_bytes: int) -> _Table:
    return _Table(
        slots=np.zeros(4 * words, np.uint32),
        keys=np.zeros((words + 1, 2), np.uint64),
        spellings=np.empty(spelling_bytes, np.uint8),
        ends=np.zeros(words + 1, np.int64),
        size=np.zeros(1, np.int64),
    )


@kernel
def _copy_words(table: _Table, numbers: Ints, text: Bytes) -> None:
    written = 0
    for number in numbers:
        for position in range(table.ends[number - 1], table.ends[number]):
            text[written] = table.spellings[position]
            written += 1


@kernel
def _number_words(table: _Table, job: _Job) -> bool:
    """Go on from where the job stopped. Return False if the table fills up."""
    while job.done[0] < len(job.text):
        last = _find_edges(job.text, job.done[0], job.edges)
        written, missed = _look_up_quickly(table, job, last)
        for miss in range(missed):
            edge, place = job.misses[miss, 0], job.misses[miss, 1]
            start = job.edges[edge]
            job.numbers[place] = _find_or_add(table, job.text, start, job.edges[edge + 1] - start)
            if job.numbers[place] == 0:
                return False
        job.numbers[written] = LINE_END
        job.done[0] = job.edges[last]
        job.done[1] = written + _has_line_end(job.text, job.edges[last - 1], job.edges[last])
    return True


@inline
def _find_edges(text: Bytes, position: int, edges: Ints) -> int:
    """Fill in `_Job.edges` and return the last one's place. No branch depends on the text."""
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
def _look_up_quickly(table: _Table, job: _Job, last: int) -> tuple[int, int]:
    """Try only each word's first slot. With no branch on the outcome, many look-ups are in flight."""
    written, missed = job.done[1], 0
    for edge in range(1, last, 2):
        start = job.edges[np.uint64(edge)]
        length = job.edges[np.uint64(edge + 1)] - start
        job.numbers[np.uint64(written)] = LINE_END
        written += _has_line_end(job.text, job.edges[np.uint64(edge - 1)], start)
        key = _key(job.text, start, length)
        job.numbers[np.uint64(written)] = number = table.slots[_first_slot(table, key)]
        job.misses[np.uint64(missed), 0], job.misses[np.uint64(missed), 1] = edge, written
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
def _find_or_add(table: _Table, text: Bytes, start: int, length: int) -> int:
    """The word's number, or 0 if it is new and there is no room."""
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
def _first_slot(table: _Table, key: _Key) -> np.uint64:
    return _scramble(key[0] + key[1] * _GOLDEN) & np.uint64(len(table.slots) - 1)


@inline
def _has_key(table: _Table, number: int, key: _Key) -> np.bool_:
    return np.bool_((table.keys[number, 0] == key[0]) & (table.keys[number, 1] == key[1]))


@inline
def _add(table: _Table, key: _Key, word: Bytes) -> int:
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
