"""Sorted lists of symbols, one for each parent, and searching many of them at once.

Children are numbered from 1, so that 0 can mean "not found".
"""

from typing import NamedTuple

import numpy as np

from wordkin.core.archive import Archive
from wordkin.core.arrays import UInt32s
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, either, prefetch

_BLOCK = 1 << 13


class Children(NamedTuple):
    """The sorted symbols under each parent, in one array."""

    starts: UInt32s
    """The children of parent i are numbered from starts[i] up to starts[i + 1]."""
    symbols: UInt32s
    """The symbols of each parent's children are in rising order."""


def stored_children(archive: Archive, key: str) -> Children:
    """Map the lists that a file has under a key, and check that no search can run out of bounds."""
    starts, symbols = (archive.vector(f"{key}.{field}", np.uint32, mapped=True) for field in Children._fields)
    archive.require(len(starts) > 1 and (starts[0], starts[-1]) == (1, len(symbols)), "a table is cut short")
    for first in range(0, len(starts), 1 << 20):
        block = starts[first : first + (1 << 20) + 1]
        archive.require((block[1:] >= block[:-1]).all(), "a table is out of order")
    return Children(starts, symbols)


class Searches(NamedTuple):
    """A workspace for many binary searches at once."""

    parents: UInt32s
    keys: UInt32s
    found: UInt32s
    widths: UInt32s
    waiting: UInt32s


def empty_searches(size: int) -> Searches:
    return Searches(*np.empty((len(Searches._fields), size), np.uint32))


def find(children: Children, parents: UInt32s, keys: UInt32s) -> UInt32s:
    """Find the child of each parent that has its key, or 0 if there is none."""
    found, searches = np.empty(len(keys), np.uint32), empty_searches(min(len(keys), _BLOCK))
    for start in range(0, len(keys), _BLOCK):
        part = slice(start, start + _BLOCK)
        block = Searches(parents[part], keys[part], found[part], searches.widths, searches.waiting)
        find_all(children, block, len(block.keys))
    return found


@kernel
def find_all(children: Children, searches: Searches, count: int) -> None:
    """Run binary searches a step each in turn, with no branches, so that their cache misses overlap."""
    parents, keys, found, widths, waiting = searches
    unfinished = 0
    for i in range(count):
        prefetch(children.starts, parents[min(i + AHEAD, count - 1)])
        first = children.starts[parents[i]]
        width = children.starts[np.uint64(parents[i] + 1)] - first
        prefetch(children.symbols, first + (width >> 1))
        found[i], widths[i], waiting[np.uint64(unfinished)] = first, width, i
        unfinished += width > 1
    while unfinished:
        searching, unfinished = waiting[:unfinished], 0
        for search in searching:
            first, half = np.uint64(found[search]), np.uint64(widths[search] >> 1)
            first = either(children.symbols[first + half] <= keys[search], first + half, first)
            width = widths[search] - half
            prefetch(children.symbols, first + (width >> 1))
            found[search], widths[search], waiting[np.uint64(unfinished)] = first, width, search
            unfinished += width > 1
    for i in range(count):
        candidate = np.uint32(found[i] * widths[i])  # The width is 1, or 0 if there are no children.
        found[i] = either(children.symbols[candidate] == keys[i], candidate, 0)
