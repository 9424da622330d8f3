"""Strings and features as 64-bit keys, and the table that numbers them.

Stored models hold these keys, so a change to how they are made needs a new format version.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, UInt32s, UInt64s
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.hints import AHEAD, either, prefetch

_ODD = np.uint64(0xD6E8FEB86659FD93)
_KEYS_PER_CALL = 1 << 16
_NEWLINE = ord("\n")


class Strings(NamedTuple):
    """Strings as one array of code points. String i is codes[starts[i]:stops[i]]."""

    codes: UInt32s
    starts: Ints
    stops: Ints


def strings_of(lines: str) -> Strings:
    """Turn lines, each of which ends with a line feed, into `Strings`."""
    codes = np.frombuffer(bytearray(lines.encode("utf-32-le", "surrogatepass")), np.uint32)
    stops = (codes == _NEWLINE).nonzero()[0]
    return Strings(codes, np.concatenate(([0], stops + 1))[:-1], stops)


def as_lines(strings: Sequence[str]) -> str:
    """Join strings, with a line feed after each."""
    return "\n".join([*strings, ""])


def keys_of(strings: Strings) -> UInt64s:
    """Hash each string to a key."""
    keys = np.empty(len(strings.starts), np.uint64)
    _hash_strings(strings, keys)
    return keys


def string_keys(strings: Sequence[str]) -> UInt64s:
    """Hash each of some strings, which hold no line feed, to a key."""
    return keys_of(strings_of(as_lines(strings)))


@inline
def mixed(key: np.uint64, value: np.uint64) -> np.uint64:
    """Combine a key and a value into a new key."""
    bits = (key + value + np.uint64(1)) * _ODD
    bits = (bits ^ bits >> np.uint64(32)) * _ODD
    return bits ^ bits >> np.uint64(32)


@kernel
def mix_in(keys: UInt64s, values: UInt64s, places: UInt32s) -> None:
    """Make each keys[i] stand for values[places[i]] as well."""
    for i in range(len(keys)):
        keys[i] = mixed(keys[i], values[places[i]])


@kernel
def _hash_strings(strings: Strings, keys: UInt64s) -> None:
    for i in range(len(keys)):
        key = np.uint64(0)
        for code in strings.codes[strings.starts[i] : strings.stops[i]]:
            key = mixed(key, np.uint64(code))
        keys[i] = key


class _KeySlots(NamedTuple):
    """A hash table with open addressing, which is at most a quarter full."""

    slots: UInt32s
    """Each slot has a key's number, or 0 if it is empty."""
    keys: UInt64s
    """Key number n is keys[n]."""


class KeyTable:
    """A table that numbers keys from 1 as they first appear."""

    def __init__(self, keys: UInt64s | None = None) -> None:
        self._table, self._size = _KeySlots(np.zeros(4, np.uint32), np.zeros(1, np.uint64)), 0
        if keys is not None:
            self._reserve(len(keys))
            self.add(keys)

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> UInt64s:
        return self._table.keys[1 : self._size + 1]

    def find(self, keys: UInt64s) -> UInt32s:
        """Look up the number of each key, which is 0 for a key that is not there."""
        numbers = np.empty(len(keys), np.uint32)
        _number(self._table, keys, numbers, -1)
        return numbers

    def add(self, keys: UInt64s) -> UInt32s:
        """Look up the number of each key, and give new keys the next numbers."""
        numbers = np.empty(len(keys), np.uint32)
        for start in range(0, len(keys), _KEYS_PER_CALL):
            part = slice(start, start + _KEYS_PER_CALL)
            self._reserve(self._size + len(keys[part]))
            self._size = _number(self._table, keys[part], numbers[part], self._size)
        return numbers

    def _reserve(self, size: int) -> None:
        if size >= len(self._table.keys):
            known, room = self.keys, 1 << size.bit_length()
            self._table = _KeySlots(np.zeros(4 * room, np.uint32), np.zeros(room, np.uint64))
            _number(self._table, known, np.empty(len(known), np.uint32), 0)


@kernel
def _number(table: _KeySlots, keys: UInt64s, numbers: UInt32s, size: int) -> int:
    """Look up keys, and add the new ones unless `size` is -1. Return the new size."""
    last = len(keys) - 1
    for i in range(len(keys)):
        prefetch(table.slots, _first_slot(table, keys[min(i + AHEAD, last)]))
        prefetch(table.keys, table.slots[_first_slot(table, keys[min(i + AHEAD // 2, last)])])
        slot = _first_slot(table, keys[i])
        while either(table.keys[table.slots[slot]] == keys[i], np.uint32(0), table.slots[slot]):
            slot = (slot + np.uint64(1)) & np.uint64(len(table.slots) - 1)
        if size >= 0 and table.slots[slot] == 0:
            size += 1
            table.slots[slot], table.keys[size] = size, keys[i]
        numbers[i] = table.slots[slot]
    return size


@inline
def _first_slot(table: _KeySlots, key: np.uint64) -> np.uint64:
    return ((key ^ key >> np.uint64(29)) * _ODD >> np.uint64(32)) & np.uint64(len(table.slots) - 1)
