"""Interpolated modified Kneser-Ney estimates (Chen and Goodman 1998), with the conventions of lmplz.

An event's adjusted count a is the number of distinct symbols seen before it. At the top order, and at the
start of a sentence, it is the plain count. With A the sum of a over the events of a context h,

    P(w|h) = (a - D(a)) / A + B(h) P(w|h without its first symbol)

where the back-off B(h) is what the discounts D and pruning have freed. Under the unigrams, P is uniform.
"""

from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Bools, Float32s, Floats, UInt32s
from wordkin.core.threads import Workers
from wordkin.kernels.children import Children
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch
from wordkin.lm.counting import NgramCounts, count_levels, tally
from wordkin.lm.trie import Ngrams, TrieBuilder

_FALLBACK_DISCOUNTS = 0.5, 1.0, 1.5
_NODES_PER_CALL = 1 << 19


class LevelEstimates(NamedTuple):
    """The probabilities of the events of one order, and the back-off weights of their contexts."""

    probs: Float32s
    backoffs: Float32s


class LevelStatistics(NamedTuple):
    """All that the estimates of one order are made from."""

    level: NgramCounts
    adjusted: UInt32s
    is_kept: Bools
    lower: Float32s
    """These are the probabilities of the level below."""
    discounts: Floats
    """There is a discount for each adjusted count of 0, 1, 2, and 3 or more."""


def estimate(
    histories: UInt32s,
    targets: UInt32s,
    alphabet_sizes: tuple[int, int],
    thresholds: Sequence[int],
    workers: Workers,
) -> Ngrams:
    """Estimate a model with every unigram, and the n-grams that occur more than thresholds[n - 1] times.

    Pass one array twice for a model that predicts the symbols that it conditions on.
    """
    builder, order = TrieBuilder(is_shared=histories is targets), len(thresholds)
    _, target_alphabet = alphabet_sizes
    probs, parents = np.full(1, 1 / target_alphabet, np.float32), np.ones(1, bool)
    levels = chain(count_levels(histories, targets, alphabet_sizes, order, workers), [None])
    for length, (level, above) in enumerate(pairwise(levels), start=1):
        assert level is not None
        contexts, events = level
        _, longer_events = above or (None, None)
        min_count = thresholds[length - 1] + 1 if length > 1 else 0
        is_kept = events.counts >= min_count
        probs, backoffs = _estimate_level(events, longer_events, is_kept, probs, workers)
        log_probs, log_backoffs = probs[is_kept], backoffs[parents]
        workers.run([partial(log10, piece) for piece in _pieces(log_probs) + _pieces(log_backoffs)])
        builder.add_events(kept_children(events, parents, is_kept), log_probs, log_backoffs)
        if not builder.is_shared and length < order:
            is_kept = contexts.counts >= min_count
            builder.add_contexts(kept_children(contexts, parents, is_kept))
        parents = is_kept
        del log_probs, log_backoffs  # The builder frees its arrays as it joins them.
    return builder.finished()


def counts_of_counts(adjusted: UInt32s) -> list[int]:
    """Count the n-grams that have an adjusted count of 1, 2, 3 and 4."""
    return [int(np.count_nonzero(adjusted == k)) for k in (1, 2, 3, 4)]


def discounts_for(totals: Sequence[int]) -> tuple[float, ...]:
    """Apply Chen and Goodman's equation 26 to how many n-grams have an adjusted count of 1, 2, 3 and 4."""
    n = [0, *totals]
    if all(n[1:4]):
        y = n[1] / (n[1] + 2 * n[2])
        discounts = tuple(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))
        if min(discounts) > 0:
            return discounts
    return _FALLBACK_DISCOUNTS


def _estimate_level(
    level: NgramCounts, above: NgramCounts | None, is_kept: Bools, lower: Float32s, workers: Workers
) -> LevelEstimates:
    """Estimate one order, from the counts of the order above and the probabilities of the one below."""
    adjusted = level.counts
    if above is not None:
        adjusted = np.zeros_like(level.counts)
        for suffixes in _pieces(above.suffixes):
            tally(suffixes, 0, adjusted)
        np.copyto(adjusted, level.counts, where=adjusted == 0)
    discounts = discounts_for(counts_of_counts(adjusted))
    return interpolated(LevelStatistics(level, adjusted, is_kept, lower, np.array([0, *discounts])), workers)


def _pieces(array: NDArray[Any]) -> list[NDArray[Any]]:
    return [array[start : start + _NODES_PER_CALL] for start in range(0, len(array), _NODES_PER_CALL)]


def interpolated(statistics: LevelStatistics, workers: Workers) -> LevelEstimates:
    """Find the probabilities and back-off weights of a level."""
    events, contexts = len(statistics.adjusted), len(statistics.level.starts) - 1
    estimates = LevelEstimates(np.empty(events, np.float32), np.empty(contexts, np.float32))
    spans = pairwise([*range(0, contexts, _NODES_PER_CALL), contexts])
    workers.run([partial(_interpolate, statistics, estimates, start, stop) for start, stop in spans])
    return estimates


def kept_children(level: NgramCounts, parents: Bools, is_kept: Bools) -> Children:
    """Leave the pruned n-grams out of a level. `parents` marks the contexts that were kept."""
    if is_kept.all() and parents.all():
        return Children(level.starts, level.symbols)
    before = np.append(np.uint32(0), is_kept.cumsum(dtype=np.uint32))
    return Children(before[level.starts[np.append(parents, True)]], level.symbols[is_kept])


def log10(probs: Float32s) -> Float32s:
    """Take logarithms in place. Rounding may have left a probability at 0, or just over 1."""
    return np.log10(probs.clip(np.finfo(np.float32).tiny, 1, out=probs), out=probs)


@kernel
def _interpolate(statistics: LevelStatistics, estimates: LevelEstimates, start: int, stop: int) -> None:
    """Apply the formula at the top of this file to the contexts from `start` up to `stop`."""
    level, adjusted, is_kept, lower, discounts = statistics
    for context in range(start, stop):
        events = range(level.starts[context], level.starts[context + 1])
        total = freed = 0.0
        for event in events:
            total += adjusted[event]
            freed += discounts[min(adjusted[event], 3)] if is_kept[event] else adjusted[event]
        estimates.backoffs[context] = backoff = freed / total if total else 1.0
        for event in events:
            prefetch(lower, level.suffixes[min(event + AHEAD, len(adjusted) - 1)])
            own = (adjusted[event] - discounts[min(adjusted[event], 3)]) / total
            estimates.probs[event] = own + backoff * lower[level.suffixes[event]]
