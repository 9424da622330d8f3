"""The fine pass: Viterbi's algorithm and forward-backward over the candidates that pruning has left.

A transition between two tags scores the sum of transitions[p, q] over the parts p of the first and q of the
second. That is how a model learns agreement.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.kernels.decorators import inline, kernel
from wordkin.loglinear.features import Features
from wordkin.tagging.factored.pruning import MOST_CANDIDATES, Candidates, span_of

_LEAST_LOG = -100.0
"""A step that scores further than this below the best one counts as this, so that no sum is zero."""


class CandidateMarginals(NamedTuple):
    """The arrays in which forward-backward leaves its results for one sequence."""

    single: Floats
    """single[t, y] is the probability of candidate y at token t."""
    pairs: Floats
    """pairs[t, x, y] is the probability of candidate x at token t - 1 together with y at t."""


def empty_marginals(tokens: int) -> CandidateMarginals:
    """Allocate the marginals of a sequence of up to so many tokens."""
    return CandidateMarginals(
        np.zeros((tokens, MOST_CANDIDATES)), np.zeros((tokens, MOST_CANDIDATES, MOST_CANDIDATES))
    )


def best_tags(tag_parts: Features, transitions: Float32s, candidates: Candidates, starts: Ints) -> Ints:
    """Find each token's tag on the best path through its sentence."""
    shape, path = candidates.tags.shape, np.empty(len(candidates.tags), np.int64)
    _viterbi(tag_parts, transitions, candidates, starts, np.empty(shape), np.empty(shape, np.int64), path)
    return path


@kernel
def candidate_marginals(
    tag_parts: Features,
    transitions: Float32s,
    candidates: Candidates,
    tokens: int,
    result: CandidateMarginals,
) -> None:
    """Run forward-backward on a sequence, which is the first `tokens` of the candidates.

    Going forward, single[t] is the distribution of token t given the steps so far, and pairs[t, :, y] is
    that of the token before, given y. Going back, the marginals of each token give those of the one before.
    """
    single, pairs = result
    for token in range(tokens):
        before, here = candidates.counts[token - 1] if token else 1, candidates.counts[token]
        steps, top, total = pairs[token], -math.inf, 0.0
        for x in range(before):
            for y in range(here):
                steps[x, y] = candidates.scores[token, y]
                if token:
                    steps[x, y] += _transition(tag_parts, transitions, candidates, token, x, y)
                top = max(top, steps[x, y])
        for y in range(here):
            ways = 0.0
            for x in range(before):
                steps[x, y] = math.exp(max(steps[x, y] - top, _LEAST_LOG)) * (
                    single[token - 1, x] if token else 1
                )
                ways += steps[x, y]
            for x in range(before):
                steps[x, y] /= ways
            single[token, y] = ways
            total += ways
        for y in range(here):
            single[token, y] /= total
    for token in range(tokens - 1, 0, -1):
        for x in range(candidates.counts[token - 1]):
            single[token - 1, x] = 0
            for y in range(candidates.counts[token]):
                pairs[token, x, y] *= single[token, y]
                single[token - 1, x] += pairs[token, x, y]


@kernel
def _viterbi(
    tag_parts: Features,
    transitions: Float32s,
    candidates: Candidates,
    starts: Ints,
    best: Floats,
    previous: Ints,
    path: Ints,
) -> None:
    """best[t, y] = scores[t, y] + max over x of (best[t - 1, x] + the transition from x to y)."""
    for sentence in range(len(starts) - 1):
        start, stop, choice = starts[sentence], starts[sentence + 1], 0
        for token in range(start, stop):
            choice = 0
            for y in range(candidates.counts[token]):
                top, previous[token, y] = -math.inf if token > start else 0.0, 0
                for x in range(candidates.counts[token - 1] if token > start else 0):
                    way = best[token - 1, x] + _transition(tag_parts, transitions, candidates, token, x, y)
                    if way > top:
                        top, previous[token, y] = way, x
                best[token, y] = top + candidates.scores[token, y]
                if best[token, y] > best[token, choice]:
                    choice = y
        for token in range(stop - 1, start - 1, -1):
            path[token] = candidates.tags[token, choice]
            choice = previous[token, choice]


@inline
def _transition(
    tag_parts: Features, transitions: Float32s, candidates: Candidates, token: int, x: int, y: int
) -> float:
    """Score the step from candidate x of the token before to candidate y of this one."""
    total, following = 0.0, tag_parts.rows[span_of(tag_parts, candidates.tags[token, y])]
    for first in tag_parts.rows[span_of(tag_parts, candidates.tags[token - 1, x])]:
        for second in following:
            total += transitions[first, second]
    return total
