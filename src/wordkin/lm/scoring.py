"""Scoring long runs of symbols, an order at a time."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, UInt32s
from wordkin.kernels.children import Searches, empty_searches, find_all
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.hints import AHEAD, either, prefetch
from wordkin.lm.symbols import BOUNDARY
from wordkin.lm.trie import Ngrams

_POSITIONS_PER_CALL = 1 << 12


class ViewedText(NamedTuple):
    """A stretch of text as a model's view sees it."""

    histories: UInt32s
    targets: UInt32s
    is_shared: bool


def score_symbols(ngrams: Ngrams, histories: UInt32s, targets: UInt32s) -> Float32s:
    """Find the log10 probability of each target but the first, after the histories that come before it."""
    size, order = len(targets), ngrams.order
    searches = empty_searches(min(_POSITIONS_PER_CALL, size) + order)
    positions, block = np.empty_like(searches.keys), np.empty_like(searches.keys, np.float32)
    log_probs = np.empty(size, np.float32)
    for start in range(1, size, _POSITIONS_PER_CALL):
        first, stop = max(start - order + 1, 0), min(start + _POSITIONS_PER_CALL, size)
        text = ViewedText(histories[first:stop], targets[first:stop], ngrams.is_shared)
        score_text(ngrams, text, searches, positions, block)
        log_probs[start:stop] = block[start - first : stop - first]
    return log_probs[1:]


@kernel
def score_text(
    ngrams: Ngrams, text: ViewedText, searches: Searches, positions: UInt32s, scores: Float32s
) -> None:
    """Start each position at its unigram's score, and refine that with ever longer contexts.

    Search i looks for the symbol at positions[i] among the children of the context searches.parents[i].
    """
    for position in range(len(text.targets)):
        scores[position] = ngrams.log_probs[np.uint32(text.targets[position] + 1)]
    count = len(text.targets) - 1
    for i in range(count):
        positions[i], searches.parents[i] = i + 1, text.histories[i] + 1
    longest = len(ngrams.levels) - 2
    for length in range(1, longest + 1):
        _set_keys(searches, text.targets, positions[:count])
        find_all(ngrams.events, searches, count)
        _refine(ngrams, searches, positions[:count], scores)
        if length < longest:
            if not text.is_shared:
                _set_keys(searches, text.histories, positions[:count])
                find_all(ngrams.contexts, searches, count)
            count = _lengthen_contexts(searches, positions[:count], len(text.targets))


@inline
def _refine(ngrams: Ngrams, searches: Searches, positions: UInt32s, scores: Float32s) -> None:
    """An event that was found replaces the score, and one that was not adds a back-off to it."""
    for i in range(len(positions)):
        soon = min(i + AHEAD, len(positions) - 1)
        prefetch(ngrams.log_probs, searches.found[soon])
        prefetch(ngrams.backoffs, searches.parents[soon])
        event, place = searches.found[i], positions[i]
        backed_off = scores[place] + ngrams.backoffs[searches.parents[i]]
        scores[place] = either(event != 0, ngrams.log_probs[event], backed_off)


@inline
def _set_keys(searches: Searches, symbols: UInt32s, positions: UInt32s) -> None:
    for i in range(len(positions)):
        searches.keys[i] = symbols[positions[i]]


@inline
def _lengthen_contexts(searches: Searches, positions: UInt32s, end: int) -> int:
    """Move each context that was found on to the next position. Return how many there are."""
    count = 0
    for i in range(len(positions)):
        context, following = searches.found[i], positions[i] + 1
        searches.parents[np.uint64(count)], positions[np.uint64(count)] = context, following
        # Every context is written, and only those that go on are counted, so there is no branch.
        count += (context != 0) & (searches.keys[i] != BOUNDARY) & (following < end)
    return count
