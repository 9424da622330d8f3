"""A back-off model as flat arrays.

Node 0 is the empty context. A context's children are the contexts that are one symbol longer, and its events
are the symbols that it predicts. Both are numbered from 1, shortest first, so 0 also means "not found".
The root has a child for every symbol, so symbol s is node s + 1.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Float32s, Ints, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.hints import AHEAD, either, prefetch
from wordkin.core.kernel import kernel

MOST_ORDER = 32
MOST_NODES = 2**32 - 2


class Children(NamedTuple):
    starts: UInt32s
    """Those of context i are numbered from starts[i] up to starts[i + 1]."""
    symbols: UInt32s
    """In rising order under each context."""


class Ngrams(NamedTuple):
    contexts: Children
    events: Children
    """If a model predicts the symbols that it conditions on, these are the very arrays of `contexts`."""
    log_probs: Float32s
    """Of each event, to base 10 like all logarithms here."""
    backoffs: Float32s
    """Of each context."""
    levels: Ints
    """The contexts of length k are numbered from levels[k] up to levels[k + 1]."""

    @property
    def order(self) -> int:
        return len(self.levels) - 1

    @property
    def is_shared(self) -> bool:
        return self.contexts is self.events

    def event_ranges(self) -> list[range]:
        """The events of each order."""
        edges = self.events.starts[self.levels].tolist()
        return list(map(range, edges, edges[1:]))


class Builder:
    """Joins levels, whose `Children` are numbered from 0 within each, into `Ngrams`."""

    def __init__(self, is_shared: bool) -> None:
        self.is_shared = is_shared
        self._contexts: list[Children] = []
        self._events: list[Children] = []
        self._log_probs, self._backoffs = [np.zeros(1, np.float32)], list[Float32s]()

    def add_events(self, events: Children, log_probs: Float32s, backoffs_of_parents: Float32s) -> None:
        self._events.append(events)
        self._log_probs.append(log_probs)
        self._backoffs.append(backoffs_of_parents)

    def add_contexts(self, contexts: Children) -> None:
        self._contexts.append(contexts)

    def finished(self) -> Ngrams:
        levels = np.cumsum([0, *map(len, self._backoffs)])
        events = _joined(self._events, levels[-1])
        contexts = events if self.is_shared else _joined(self._contexts, levels[-1])
        return Ngrams(contexts, events, _drained(self._log_probs), _drained(self._backoffs), levels)


def _joined(levels: list[Children], contexts: int) -> Children:
    firsts = np.cumsum([1, *(len(level.symbols) for level in levels)]).tolist()
    if max(firsts[-1], contexts) > MOST_NODES:
        raise InputError(f"A model holds up to {MOST_NODES:,} n-grams. Use --prune, or a lower --order.")
    starts, done = np.full(contexts + 1, firsts[-1], np.uint32), 0
    for first, level in zip(firsts, levels, strict=False):
        starts[done : done + len(level.starts)] = level.starts + first
        done += len(level.starts) - 1
    symbols = [np.zeros(1, np.uint32), *(level.symbols for level in levels)]
    levels.clear()
    return Children(starts, _drained(symbols))


def _drained(parts: list[NDArray[Any]]) -> NDArray[Any]:
    whole = np.concatenate(parts)
    parts.clear()
    return whole


class Searches(NamedTuple):
    """Room for many look-ups at once."""

    parents: UInt32s
    keys: UInt32s
    found: UInt32s
    widths: UInt32s
    waiting: UInt32s


def empty_searches(size: int) -> Searches:
    return Searches(*np.empty((len(Searches._fields), size), np.uint32))


def find(children: Children, parents: UInt32s, keys: UInt32s) -> UInt32s:
    """The child of each parent that has its key, or 0."""
    searches = empty_searches(len(keys))
    searches.parents[:], searches.keys[:] = parents, keys
    find_all(children, searches, len(keys))
    return searches.found


@kernel
def find_all(children: Children, searches: Searches, count: int) -> None:
    """Binary searches that take a step each in turn, with no branches, so their cache misses overlap."""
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
        candidate = np.uint32(found[i] * widths[i])
        found[i] = either(children.symbols[candidate] == keys[i], candidate, 0)
