"""Estimating a word's gain in every class at once, to find the one move that is worth verifying.

Adding n to a count N gains f(N + n) - f(N), which is close to n ln(N + 0.42 n) + n. The last term
is the same in every class, and a float's bit pattern is a logarithm to within 0.03, so each context
of a word costs two multiply-adds per class, on a row of 16-bit counts that lie side by side.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import Contexts, Graph, Mover, clear, empty_contexts, gather_word
from wordkin.clustering.tables import FIRST_CLASS, Moves, Tables
from wordkin.core import lanes
from wordkin.core.arrays import Float32s, UInt16s
from wordkin.core.kernel import inline, kernel
from wordkin.core.lanes import WIDTH, Lanes, aligned_zeros

_MIDPOINT = 0.42
_NATS_PER_BIT_PATTERN = math.log(2) / 2**23
_ROUGHNESS = 0.01
"""Nats per token by which the logarithms may err."""


class Snapshot(NamedTuple):
    """The tables as screening reads them, which stay still while moves are made in the real ones."""

    class_of: UInt16s
    rows: UInt16s
    """rows[context, class] is that cell of N in 16 bits, at the place where `load_halves` reads it."""
    sizes: Float32s
    pull: Float32s
    """A bonus for being in each class; -inf closes it."""


class Scratch(NamedTuple):
    contexts: Contexts
    weights: Float32s
    """The count in each listed context."""
    midpoints: Float32s
    """For each class, the multiple of n to add to N: 1 less at home, where N holds n already."""
    scores: Float32s


class Noise(NamedTuple):
    temperature: float
    salt: int


def empty_snapshot(tables: Tables) -> Snapshot:
    padded = tables.bigrams.shape[1]
    contexts = 2 * len(tables.sizes) + 1
    rows = aligned_zeros(padded * contexts, np.uint16).reshape(contexts, padded)
    sizes, pull = aligned_zeros(padded, np.float32), aligned_zeros(padded, np.float32)
    pull[:] = -np.inf
    return Snapshot(tables.class_of.copy(), rows, sizes, pull)


def empty_scratch(tables: Tables, snapshot: Snapshot) -> Scratch:
    contexts, padded = empty_contexts(len(tables.sizes)), len(snapshot.sizes)
    midpoints, scores = aligned_zeros(2 * padded, np.float32).reshape(2, padded)
    midpoints[:] = _MIDPOINT
    return Scratch(contexts, np.empty(len(contexts.counts), np.float32), midpoints, scores)


@kernel
def copy_classes(tables: Tables, snapshot: Snapshot, start: int, stop: int, pull: float) -> None:
    """Bring classes up to date, a whole Lanes at a time. Each pulls by `pull` * ln(its number of words)."""
    rows, classes = snapshot.rows, len(tables.sizes)
    for first in range(start * WIDTH, stop * WIDTH, WIDTH):
        numbers = range(first, min(first + WIDTH, classes))
        for number in numbers:
            lanes.pack_halves(tables.bigrams[number], rows[2 * number + 1])
            place = lanes.place_of_half(number)
            rows[-1, place] = rows[2 * number + 1, place]
            snapshot.sizes[number] = tables.sizes[number]
            is_open = number >= FIRST_CLASS and tables.members[number] > 0
            snapshot.pull[number] = pull * math.log(tables.members[number]) if is_open else -np.inf
        # The columns of N come from the rows just written, which are still in the cache.
        for other in range(classes):
            column = rows[2 * first + 1 :: 2, lanes.place_of_half(other)]
            for lane in range(len(numbers)):
                rows[2 * other, np.uint64(lanes.place_of_half(first + lane))] = column[lane]


@kernel
def propose_moves(graph: Graph, snapshot: Snapshot, noise: Noise, moves: Moves, scratch: Scratch) -> None:
    """Fill in each word's target and bonus. A word that should stay gets its own class as target."""
    for i in range(len(moves.words)):
        word = moves.words[i]
        mover = gather_word(graph, snapshot.class_of, word, scratch.contexts)
        staying = score_classes(snapshot, mover, scratch)
        target, moving = take_best(scratch.scores)
        clear(scratch.contexts, mover)
        if noise.temperature > 0:
            luck = slack = noise.temperature * math.sqrt(mover.frequency) * _logistic(word, noise.salt)
        else:  # Verify near misses too. Estimates are the worse the more of its class a word is.
            luck, slack = 0.0, mover.frequency * (_ROUGHNESS + mover.frequency / snapshot.sizes[mover.home])
        moves.targets[i] = target if moving + slack > staying else mover.home
        moves.bonuses[i] = luck + snapshot.pull[target] - snapshot.pull[mover.home]


@inline
def take_best(scores: Float32s) -> tuple[int, float]:
    """The class with the highest score, and that score, which is then struck out."""
    best = lanes.argmax(scores)
    score, scores[best] = scores[best], -np.inf
    return best, score


@inline
def score_classes(snapshot: Snapshot, mover: Mover, scratch: Scratch) -> float:
    """Return the score of staying at home, and leave those of the other classes in `scratch.scores`.

    A score is the sum over contexts of n ln(N + 0.42 n), less twice the same for the class's size,
    plus the class's pull. The difference of two estimates the gain of a move.
    """
    listed, frequency = scratch.contexts.listed, np.float32(mover.frequency)
    for i in range(mover.listed):
        scratch.weights[i] = scratch.contexts.counts[listed[i]]
    scratch.midpoints[mover.home] = _MIDPOINT - 1
    row_length = len(scratch.scores)
    for first in range(0, row_length, WIDTH):
        midpoint = lanes.load(scratch.midpoints, first)
        total = _finer_bit_pattern(lanes.load(snapshot.sizes, first) + midpoint * frequency) * (
            -2 * frequency
        )
        for i in range(mover.listed):
            row, n = lanes.load_halves(snapshot.rows, np.int64(listed[i]) * row_length + first), scratch.weights[i]
            total = total + lanes.bit_pattern(row + midpoint * n) * n
        lanes.store(scratch.scores, first, total * _NATS_PER_BIT_PATTERN + lanes.load(snapshot.pull, first))
    scratch.midpoints[mover.home] = _MIDPOINT
    staying, scratch.scores[mover.home] = scratch.scores[mover.home], -np.inf
    return float(staying)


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
