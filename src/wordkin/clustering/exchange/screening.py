"""Screening estimates a word's gain in every class at once, to find the one move worth verifying.

Adding n to a count N gains f(N + n) - f(N), which is close to n ln(N + 0.37 n) + n. The last term
is the same in every class, and a float's bit pattern is a logarithm to within 0.03, so each context
of a word costs two multiply-adds per class, on a row of 16-bit counts that lie side by side.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import Contexts, empty_contexts
from wordkin.clustering.exchange.snapshot import Snapshot
from wordkin.clustering.exchange.spelling_prior import score_spelling
from wordkin.core.arrays import Float32s, Ints, Matrix, UInt32s
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline
from wordkin.kernels.lanes import NATS_PER_BIT_PATTERN, WIDTH, aligned_zeros

BATCH = 128

_MIDPOINT = 0.37
"""This is 1/e, which makes the estimate exact for an empty cell."""
_ROUGHNESS = 0.01
"""The logarithms may err by so many nats per token."""


class ScreeningBatch(NamedTuple):
    """These movers are scored together, so that each group's rows are fetched from memory once for all."""

    homes: Ints
    frequencies: Float32s
    starts: Ints
    """Mover m's contexts, and its count in each, lie at starts[m]:starts[m + 1]."""
    listed: UInt32s
    weights: Float32s
    scores: Matrix[np.float32]
    """The indexes are [mover, class]."""
    contexts: Contexts
    """Each mover's contexts are gathered in this workspace."""
    is_home: Float32s
    """This is 1 in the middle and 0 elsewhere, so that a slice of it marks any one class."""
    spelling_priors: Float32s
    """This workspace holds the score of one word's spelling in each class."""


class Noise(NamedTuple):
    """Annealing adds this random noise to the gain of each move in a sweep."""

    temperature: float
    seed: int


def empty_batch(snapshot: Snapshot, capacity: int, gathered_classes: int) -> ScreeningBatch:
    """Allocate a batch whose movers may have `capacity` contexts in all."""
    padded = len(snapshot.sizes)
    return ScreeningBatch(
        homes=np.zeros(BATCH, np.int64),
        frequencies=np.zeros(BATCH, np.float32),
        starts=np.zeros(BATCH + 1, np.int64),
        listed=np.empty(capacity, np.uint32),
        weights=np.empty(capacity, np.float32),
        scores=aligned_zeros(BATCH * padded, np.float32).reshape(BATCH, padded),
        contexts=empty_contexts(gathered_classes),
        is_home=(np.arange(2 * padded) == padded).astype(np.float32),
        spelling_priors=aligned_zeros(padded, np.float32),
    )


@inline
def score_movers(snapshot: Snapshot, batch: ScreeningBatch, movers: int) -> None:
    """Score every class for each mover. The difference of two scores estimates the gain of a move.

    A score is the sum over contexts of n ln(N + 0.37 n), less twice the same for the class's size,
    plus the class's size prior.
    """
    padded = len(snapshot.sizes)
    for group in range(len(snapshot.rows)):
        rows, first = snapshot.rows[group], group * WIDTH
        sizes, priors = lanes.load(snapshot.sizes, first), lanes.load(snapshot.size_priors, first)
        for m in range(movers):
            # In the mover's own class, N holds n already.
            midpoint = _MIDPOINT - lanes.load(batch.is_home, padded - batch.homes[m] + first)
            n = batch.frequencies[m]
            # Every token of the word multiplies this term, so it needs the closer logarithm.
            total = lanes.finer_bit_pattern(sizes + midpoint * n) * (-2 * n)
            for i in range(np.uint64(batch.starts[m]), np.uint64(batch.starts[m + 1])):
                row, n = lanes.load_halves(rows, int(batch.listed[i]) * WIDTH), batch.weights[i]
                total = total + lanes.bit_pattern(row + midpoint * n) * n
            lanes.store(batch.scores[m], first, total * NATS_PER_BIT_PATTERN + priors)


@inline
def estimate_cell_gain(others: int, count: int) -> float:
    """Estimate what `score_movers` would give for one cell, beyond what it would for an empty one."""
    n = np.float32(count)
    empty = n * np.float32(_MIDPOINT)
    bits = np.float32(np.float32(others) + empty).view(np.int32) - np.float32(empty).view(np.int32)
    return np.float32(bits) * (n * np.float32(NATS_PER_BIT_PATTERN))  # type: ignore[return-value]


@inline
def choose_move(
    snapshot: Snapshot, noise: Noise, batch: ScreeningBatch, m: int, word: int
) -> tuple[int, float]:
    """Choose a scored word's target, which is its own class if it should stay, and the move's bonus."""
    scores, priors = batch.scores[m], batch.spelling_priors
    home, frequency = batch.homes[m], batch.frequencies[m]
    if len(snapshot.spellings.nodes):
        score_spelling(snapshot.spellings, word, batch.is_home[len(scores) - home :], priors)
        for first in range(0, len(scores), WIDTH):
            lanes.store(scores, first, lanes.load(scores, first) + lanes.load(priors, first))
    staying = pop_score(scores, home)
    target = lanes.argmax(scores)
    if noise.temperature > 0:
        jitter = slack = noise.temperature * math.sqrt(frequency) * _logistic(word, noise.seed)
    else:  # Verify near misses too. An estimate is the worse the more of its class a word is.
        jitter, slack = 0.0, frequency * (_ROUGHNESS + frequency / snapshot.sizes[home])
    bonus = jitter + snapshot.size_priors[target] - snapshot.size_priors[home] + priors[target] - priors[home]
    return target if scores[target] + slack > staying else home, bonus


@inline
def pop_score(scores: Float32s, number: int) -> float:
    """Return a class's score, and strike it out so that the next search finds another class."""
    score, scores[number] = scores[number], -np.inf
    return float(score)


@inline
def _logistic(word: int, seed: int) -> float:
    """Draw the difference of two Gumbel variables from a hash (SplitMix64), the same on any thread."""
    bits = np.uint64(word) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    uniform = (np.int64(bits >> np.uint64(40)) + 0.5) / 2**24
    return math.log(uniform / (1 - uniform))
