"""Estimating a word's gain in every class at once, to find the one move that is worth verifying.

Adding n to a count N gains f(N + n) - f(N), which is close to n ln(N + 0.37 n) + n. The last term
is the same in every class, and a float's bit pattern is a logarithm to within 0.03, so each context
of a word costs two multiply-adds per class, on a row of 16-bit counts that lie side by side.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import Contexts, Graph, Mover, empty_contexts, gather_word
from wordkin.clustering.snapshot import Snapshot
from wordkin.clustering.tables import Moves, Tables
from wordkin.core import lanes
from wordkin.core.arrays import Float32s, Ints, UInt16s
from wordkin.core.kernel import inline, kernel
from wordkin.core.lanes import WIDTH, Lanes, aligned_zeros

BATCH = 128

_MIDPOINT = 0.37
"""1/e, which makes the estimate exact for an empty cell."""
_NATS_PER_BIT_PATTERN = math.log(2) / 2**23
_ROUGHNESS = 0.01
"""Nats per token by which the logarithms may err."""


class Batch(NamedTuple):
    """Movers that are scored together, so that each group's rows are fetched from memory once for all."""

    homes: Ints
    frequencies: Float32s
    starts: Ints
    """Mover m's contexts, and its count in each, lie at starts[m]:starts[m + 1]."""
    listed: UInt16s
    weights: Float32s
    scores: Float32s
    """scores[mover, class]."""
    contexts: Contexts
    """Scratch space for gathering."""
    midpoints: Float32s
    """The multiple of n to add to N. It is 1 less in the middle, for the class where N holds n already."""


class Noise(NamedTuple):
    temperature: float
    salt: int


def empty_batch(tables: Tables) -> Batch:
    classes, padded = tables.bigrams.shape
    midpoints = np.full(2 * padded, _MIDPOINT, np.float32)
    midpoints[padded] -= 1
    return Batch(
        homes=np.zeros(BATCH, np.int64),
        frequencies=np.zeros(BATCH, np.float32),
        starts=np.zeros(BATCH + 1, np.int64),
        listed=np.empty(BATCH * (2 * classes + 1), np.uint16),
        weights=np.empty(BATCH * (2 * classes + 1), np.float32),
        scores=aligned_zeros(BATCH * padded, np.float32).reshape(BATCH, padded),
        contexts=empty_contexts(classes),
        midpoints=midpoints,
    )


@kernel
def propose_moves(graph: Graph, snapshot: Snapshot, noise: Noise, moves: Moves, batch: Batch) -> None:
    """Fill in each word's target and bonus. A word that should stay gets its own class as target."""
    for first in range(0, len(moves.words), BATCH):
        words = moves.words[first : first + BATCH]
        for m in range(len(words)):
            enlist(batch, m, gather_word(graph, snapshot.class_of, words[m], batch.contexts))
        score_classes(snapshot, batch, len(words))
        for m in range(len(words)):
            home, frequency = batch.homes[m], batch.frequencies[m]
            staying = take(batch.scores[m], home)
            target = lanes.argmax(batch.scores[m])
            if noise.temperature > 0:
                luck = slack = noise.temperature * math.sqrt(frequency) * _logistic(words[m], noise.salt)
            else:  # Verify near misses too. An estimate is the worse the more of its class a word is.
                luck, slack = 0.0, frequency * (_ROUGHNESS + frequency / snapshot.sizes[home])
            moves.targets[first + m] = target if batch.scores[m, target] + slack > staying else home
            moves.bonuses[first + m] = luck + snapshot.pull[target] - snapshot.pull[home]


@inline
def enlist(batch: Batch, m: int, mover: Mover) -> None:
    """Make a mover, just gathered into `batch.contexts`, the m-th of the batch, and clear that scratch."""
    start, counts = batch.starts[m], batch.contexts.counts
    batch.homes[m], batch.frequencies[m] = mover.home, mover.frequency
    batch.starts[m + 1] = start + mover.breadth
    for i in range(mover.breadth):
        context, place = batch.contexts.listed[i], np.uint64(start + i)
        batch.listed[place], batch.weights[place], counts[context] = context, counts[context], 0


@inline
def score_classes(snapshot: Snapshot, batch: Batch, movers: int) -> None:
    """Score every class for each mover. The difference of two scores estimates the gain of a move.

    A score is the sum over contexts of n ln(N + 0.37 n), less twice the same for the class's size,
    plus the class's pull.
    """
    padded = len(snapshot.sizes)
    for group in range(len(snapshot.rows)):
        rows, first = snapshot.rows[group], group * WIDTH
        sizes, pull = lanes.load(snapshot.sizes, first), lanes.load(snapshot.pull, first)
        for m in range(movers):
            midpoint, n = lanes.load(batch.midpoints, padded - batch.homes[m] + first), batch.frequencies[m]
            total = _finer_bit_pattern(sizes + midpoint * n) * (-2 * n)
            for i in range(np.uint64(batch.starts[m]), np.uint64(batch.starts[m + 1])):
                row, n = lanes.load_halves(rows, int(batch.listed[i]) * WIDTH), batch.weights[i]
                total = total + lanes.bit_pattern(row + midpoint * n) * n
            lanes.store(batch.scores[m], first, total * _NATS_PER_BIT_PATTERN + pull)


@inline
def take(scores: Float32s, number: int) -> float:
    """A class's score, which is then struck out."""
    score, scores[number] = scores[number], -np.inf
    return float(score)


@inline
def _finer_bit_pattern(values: Lanes) -> Lanes:
    """Ten times closer to the logarithm, for the one term that every token of the word multiplies."""
    mantissa = lanes.mantissa(values)
    bulge: Lanes = (mantissa - 1) * (2 - mantissa) * np.float32(0.346 * 2**23)
    return lanes.bit_pattern(values) + bulge


@inline
def _logistic(word: int, salt: int) -> float:
    """The difference of two Gumbel draws, from a hash (SplitMix64), so that any thread draws the same."""
    bits = np.uint64(word) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(salt)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    uniform = (np.int64(bits >> np.uint64(40)) + 0.5) / 2**24
    return math.log(uniform / (1 - uniform))
