"""A back-off model is stored as a trie in flat arrays.

Node 0 is the empty context. A context's children are the contexts that are one symbol longer, and its events
are the symbols that it predicts. Both are numbered from 1, shortest first, so 0 also means "not found".
The root has a child for every symbol, so symbol s is node s + 1.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Float32s, Ints
from wordkin.core.errors import InputError
from wordkin.kernels.children import Children

MAX_NODES = 2**32 - 2


class Ngrams(NamedTuple):
    """The n-grams of one model, with their probabilities and back-off weights."""

    contexts: Children
    events: Children
    """If a model predicts the symbols that it conditions on, these are the very arrays of `contexts`."""
    log_probs: Float32s
    """Each event has a log probability, which like all logarithms here is to base 10."""
    backoffs: Float32s
    """Each context has the logarithm of its back-off weight."""
    levels: Ints
    """The contexts of length k are numbered from levels[k] up to levels[k + 1]."""

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self.levels) - 1

    @property
    def is_shared(self) -> bool:
        """Whether one table serves for both the contexts and the events."""
        return self.contexts is self.events

    def event_ranges(self) -> list[range]:
        """List the numbers of the events of each order."""
        edges = self.events.starts[self.levels].tolist()
        return list(map(range, edges, edges[1:]))


class TrieBuilder:
    """A builder joins levels, whose `Children` are numbered from 0 within each, into `Ngrams`."""

    def __init__(self, is_shared: bool) -> None:
        self.is_shared = is_shared
        self._contexts: list[Children] = []
        self._events: list[Children] = []
        self._log_probs, self._backoffs = [np.zeros(1, np.float32)], list[Float32s]()

    def add_events(self, events: Children, log_probs: Float32s, backoffs_of_parents: Float32s) -> None:
        """Add the events of the next order, with the back-offs of the contexts that predict them."""
        self._events.append(events)
        self._log_probs.append(log_probs)
        self._backoffs.append(backoffs_of_parents)

    def add_contexts(self, contexts: Children) -> None:
        """Add the contexts of the next length, for a model in which they are not the events."""
        self._contexts.append(contexts)

    def finished(self) -> Ngrams:
        """Join the levels, which leaves the builder empty."""
        levels = np.cumsum([0, *map(len, self._backoffs)])
        events = _joined(self._events, levels[-1])
        contexts = events if self.is_shared else _joined(self._contexts, levels[-1])
        log_probs, backoffs = _concatenate_and_free(self._log_probs), _concatenate_and_free(self._backoffs)
        return Ngrams(contexts, events, log_probs, backoffs, levels)


def check_size(nodes: int) -> None:
    """Refuse a model with more n-grams than can be numbered."""
    if nodes > MAX_NODES:
        raise InputError(f"A model holds up to {MAX_NODES:,} n-grams. Use `prune`, or a lower `order`.")


def _joined(levels: list[Children], contexts: int) -> Children:
    """Number the children of all the levels in one run, from 1."""
    firsts = np.cumsum([1, *(len(level.symbols) for level in levels)]).tolist()
    check_size(max(firsts[-1], contexts))
    starts, done = np.full(contexts + 1, firsts[-1], np.uint32), 0
    for first, level in zip(firsts, levels, strict=False):
        starts[done : done + len(level.starts)] = level.starts + first
        done += len(level.starts) - 1
    symbols = [np.zeros(1, np.uint32), *(level.symbols for level in levels)]
    levels.clear()
    return Children(starts, _concatenate_and_free(symbols))


def _concatenate_and_free(parts: list[NDArray[Any]]) -> NDArray[Any]:
    whole = np.concatenate(parts)
    parts.clear()
    return whole
