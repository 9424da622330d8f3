"""Following a model's contexts in plain Python, to sample from it and to list its distributions."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.kernels.children import Children
from wordkin.lm.components import Component
from wordkin.lm.mixture import probabilities
from wordkin.lm.symbols import BOUNDARY

Contexts = tuple[int, ...]
"""These are the trie's nodes for the suffixes of a history, shortest first, without the empty one."""
State = tuple[Contexts, ...]
"""A sampler's state has the contexts of each model in a mixture."""


class _ChildLookup:
    """A table of `Children` behind memory views, which Python indexes faster than arrays."""

    def __init__(self, children: Children) -> None:
        self._starts, self._symbols = children.starts.data, children.symbols.data

    def span(self, parent: int) -> slice:
        return slice(self._starts[parent], self._starts[parent + 1])

    def has_children(self, parent: int) -> bool:
        return self._starts[parent] < self._starts[parent + 1]

    def find(self, parent: int, symbol: int) -> int:
        """Find the child of `parent` that has this symbol, or return 0."""
        stop = self._starts[parent + 1]
        child = bisect_left(self._symbols, symbol, self._starts[parent], stop)
        return child if child < stop and self._symbols[child] == symbol else 0


class Stepper:
    """One model of a mixture, made ready to follow a word at a time."""

    def __init__(self, component: Component) -> None:
        self.component, ngrams = component, component.ngrams
        self.events, self._contexts = _ChildLookup(ngrams.events), _ChildLookup(ngrams.contexts)
        self._history_of, self._backoffs = component.view.history_of.data, ngrams.backoffs.data
        self._first_of_longest = int(ngrams.levels[-2])

    def after(self, contexts: Contexts, word: int) -> Contexts:
        """Find the contexts after one more word, without the longest ones if they cannot matter."""
        if not self._first_of_longest:  # A unigram model has only the root.
            return ()
        symbol = self._history_of[word]
        longer = (self._contexts.find(node, symbol) for node in contexts if node < self._first_of_longest)
        nodes = [symbol + 1, *filter(None, () if word == BOUNDARY else longer)]
        while nodes and self._is_dead_end(nodes[-1]):
            nodes.pop()
        return tuple(nodes)

    def _is_dead_end(self, node: int) -> bool:
        """Tell whether a context changes no probability, and leads to no longer context."""
        return not (
            self.events.has_children(node) or self._backoffs[node] or self._contexts.has_children(node)
        )

    def distribution(self, contexts: Contexts) -> Floats:
        """Find the probability of every word."""
        ngrams = self.component.ngrams
        log_probs = ngrams.log_probs[self.events.span(0)].astype(np.float64)
        for node in contexts:
            events = self.events.span(node)
            log_probs += self._backoffs[node]
            log_probs[ngrams.events.symbols[events]] = ngrams.log_probs[events]
        return probabilities(log_probs[self.component.view.target_of] + self.component.emissions)


def state_after(steppers: Sequence[Stepper], state: State, word: int) -> State:
    """Move each model of a mixture on by one word."""
    return tuple([stepper.after(contexts, word) for stepper, contexts in zip(steppers, state, strict=True)])
