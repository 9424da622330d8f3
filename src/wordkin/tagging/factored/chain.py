"""The fine pass: Viterbi's algorithm and forward-backward over the candidates that pruning has left.

A transition between two tags scores the sum of transitions[p, q] over the parts p of the first and q of the
second. That is how a model learns agreement.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Array3D, Float32s, Floats, Ints, Matrix
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.features import Features
from wordkin.tagging.factored.pruning import MOST_CANDIDATES, Candidates, span_of

_LEAST_LOG = -100.0
"""A step that scores further than this below the best one counts as this, so that no sum is zero."""


class FactoredChain(NamedTuple):
    """What scores the steps from one token's candidates to the next token's."""

    tag_parts: Features
    transitions: Matrix[np.float32]
    onward: Float32s
    """This buffer holds the sum of the rows of `transitions` for the parts of one tag."""


class CandidateMarginals(NamedTuple):
    """The arrays in which forward-backward leaves its results for one sequence."""

    single: Matrix[np.float64]
    """single[t, y] is the probability of candidate y at token t."""
    pairs: Array3D[np.float64]
    """pairs[t, x, y] is the probability of candidate x at token t - 1 together with y at t."""


class _ViterbiTables(NamedTuple):
    """The arrays in which Viterbi's algorithm works."""

    steps: Matrix[np.float64]
    best: Matrix[np.float64]
    """best[t, y] is the score of the best path that ends in candidate y at token t."""
    previous: Matrix[np.int64]
    """previous[t, y] is the candidate before y on that path."""


def factored_chain(tag_parts: Features, transitions: Float32s) -> FactoredChain:
    """Make a chain, which only one thread may use."""
    return FactoredChain(tag_parts, transitions, np.empty(transitions.shape[1], np.float32))


def empty_marginals(tokens: int) -> CandidateMarginals:
    """Allocate the marginals of a sequence of up to so many tokens."""
    shape = tokens, MOST_CANDIDATES
    return CandidateMarginals(np.zeros(shape), np.zeros((*shape, MOST_CANDIDATES)))


def best_tags(chain: FactoredChain, candidates: Candidates, starts: Ints) -> Ints:
    """Find each token's tag on the best path through its sentence."""
    shape, path = candidates.tags.shape, np.empty(len(candidates.tags), np.int64)
    steps = np.empty((MOST_CANDIDATES, MOST_CANDIDATES))
    _viterbi(
        chain, candidates, starts, _ViterbiTables(steps, np.empty(shape), np.empty(shape, np.int64)), path
    )
    return path


@kernel
def candidate_marginals(
    chain: FactoredChain, candidates: Candidates, tokens: int, result: CandidateMarginals
) -> None:
    """Run forward-backward on a sequence, which is the first `tokens` of the candidates.

    Going forward, single[t] is the distribution of token t given the steps so far, and pairs[t, :, y] is
    that of the token before, given y. Going back, the marginals of each token give those of the one before.
    """
    single, pairs = result
    for token in range(tokens):
        before, here = candidates.counts[token - 1] if token else 1, candidates.counts[token]
        steps, total = pairs[token], 0.0
        top = _score_steps(chain, candidates, token, token == 0, steps)
        for y in range(here):
            ways = 0.0
            for x in range(before):
                so_far = single[token - 1, x] if token else 1.0
                steps[x, y] = so_far * math.exp(max(steps[x, y] - top, _LEAST_LOG))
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
    chain: FactoredChain, candidates: Candidates, starts: Ints, tables: _ViterbiTables, path: Ints
) -> None:
    """best[t, y] = max over x of (best[t - 1, x] + the score of the step from x to y)."""
    steps, best, previous = tables
    for sentence in range(len(starts) - 1):
        start, stop, choice = starts[sentence], starts[sentence + 1], 0
        for token in range(start, stop):
            _score_steps(chain, candidates, token, token == start, steps)
            choice = 0
            for y in range(candidates.counts[token]):
                best[token, y], previous[token, y] = steps[0, y] if token == start else -math.inf, 0
                for x in range(0 if token == start else candidates.counts[token - 1]):
                    if best[token - 1, x] + steps[x, y] > best[token, y]:
                        best[token, y], previous[token, y] = best[token - 1, x] + steps[x, y], x
                if best[token, y] > best[token, choice]:
                    choice = y
        for token in range(stop - 1, start - 1, -1):
            path[token] = candidates.tags[token, choice]
            choice = previous[token, choice]


@inline
def _score_steps(
    chain: FactoredChain, candidates: Candidates, token: int, is_first: bool, steps: Floats
) -> float:
    """Set steps[x, y] to the score of a token's candidate y after x, and return the highest.

    The first token of a sequence has one row of steps, without transitions.
    """
    tag_parts, transitions, onward = chain
    top = -math.inf
    for x in range(1 if is_first else candidates.counts[token - 1]):
        span = slice(0, 0) if is_first else span_of(tag_parts, candidates.tags[token - 1, x])
        for first in range(0, len(onward), SHORT):
            sums = lanes.repeat_short(0)
            for part in tag_parts.rows[span]:
                sums = sums + lanes.load_short(transitions[part], first)
            lanes.store(onward, first, sums)
        for y in range(candidates.counts[token]):
            score = candidates.scores[token, y]
            for part in tag_parts.rows[span_of(tag_parts, candidates.tags[token, y])]:
                score += onward[part]
            steps[x, y], top = score, max(top, score)
    return top
