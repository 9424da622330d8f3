"""The exact class counts, and what moving a word does to them and to the likelihood.

With f(x) = x ln x, the log-likelihood of P(w|c) P(c|c') is

    sum of f(N[c, d])  -  2 * sum of f(N[c])  +  sum of f(N[w])

over class bigrams, classes and words. A class starts as many bigrams as it ends, hence the 2.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import Contexts, Graph, Mover, clear, gather_word
from wordkin.core.arrays import Bools, Floats, Ints, UInt16s
from wordkin.counting.counts import WordCounts
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import WIDTH

HELD, BOUNDARY, FIRST_CLASS = 0, 1, 2
"""No word moves into the first two classes. HELD has the rare token and the words not yet placed."""

_TABULATED = 1 << 16
_ROUNDING_ERROR = 1e-9


class Census(NamedTuple):
    """What every model keeps of its classes."""

    class_of: UInt16s
    sizes: Ints
    """N[c], in tokens."""
    members: Ints
    """The number of words in each class."""
    x_log_x: Floats


class Tables(NamedTuple):
    census: Census
    bigrams: Ints
    """N[c, d], with rows padded to whole Lanes."""


class Moves(NamedTuple):
    """Each word is to go to its target if the gain in log-likelihood plus its bonus is positive."""

    words: Ints
    targets: UInt16s
    bonuses: Floats

    @staticmethod
    def of(words: Ints, target: int = HELD) -> "Moves":
        return Moves(words, np.full(len(words), target, np.uint16), np.empty(len(words)))

    def part(self, part: slice | Ints | Bools) -> "Moves":
        return Moves(self.words[part], self.targets[part], self.bonuses[part])


def x_log_x(counts: Ints) -> Floats:
    values = counts.astype(np.float64)
    return values * np.log(np.maximum(values, 1))


def padded(classes: int) -> int:
    return -(-classes // WIDTH) * WIDTH


def held_census(counts: WordCounts, classes: int) -> Census:
    """With room for `classes` classes, the first two included, and no word placed."""
    census = Census(
        class_of=np.full(len(counts.frequencies), HELD, np.uint16),
        sizes=np.zeros(classes, np.int64),
        members=np.zeros(classes, np.int64),
        x_log_x=x_log_x(np.arange(_TABULATED)),
    )
    census.class_of[counts.boundary] = BOUNDARY
    census.sizes[:FIRST_CLASS] = counts.tokens, counts.sentences
    census.members[:FIRST_CLASS] = len(counts.words) + 1, 1
    return census


def all_held(counts: WordCounts, classes: int) -> Tables:
    bigrams = np.zeros((classes, padded(classes)), np.int64)
    bigrams[HELD, HELD] = counts.tokens - counts.sentences
    bigrams[HELD, BOUNDARY] = bigrams[BOUNDARY, HELD] = counts.sentences
    return Tables(held_census(counts, classes), bigrams)


def class_numbers(classes: Mapping[str, int], words: Sequence[str]) -> tuple[Ints, int]:
    """Each word's class, numbered from FIRST_CLASS or HELD if it has none, and how many are in use."""
    number_of: dict[int, int] = {}
    numbers = [
        HELD if name is None else number_of.setdefault(name, FIRST_CLASS + len(number_of))
        for name in map(classes.get, words)
    ]
    return np.array(numbers, np.int64), len(number_of)


def log_likelihood(class_bigrams: Ints, class_sizes: Ints, frequencies: Ints) -> float:
    return float(x_log_x(class_bigrams).sum() - 2 * x_log_x(class_sizes).sum() + x_log_x(frequencies).sum())


@kernel
def make_moves(graph: Graph, tables: Tables, moves: Moves, contexts: Contexts, fewest_members: int) -> float:
    """Verify the moves in order and make the good ones. Return the gain in log-likelihood."""
    total, census = 0.0, tables.census
    for i in range(len(moves.words)):
        word, target = moves.words[i], moves.targets[i]
        home = census.class_of[word]
        if home == target or census.members[home] <= fewest_members:
            continue
        mover = gather_word(graph, census.class_of, word, contexts)
        gain = exact_gain(tables, contexts, mover, target)
        if is_worthwhile(gain, moves.bonuses[i]):
            _shift(tables, contexts, mover, target)
            resize(census, word, mover.frequency, target)
            total += gain
        clear(contexts, mover)
    return total


@inline
def exact_gain(tables: Tables, contexts: Contexts, mover: Mover, target: int) -> float:
    a, b, counts, bigrams = mover.home, np.int64(target), contexts.counts, tables.bigrams
    census = tables.census
    gain = size_gain(census, a, b, mover.frequency)
    for i in range(mover.breadth):
        context = np.int64(contexts.listed[i])
        other = context >> 1
        if other != a and other != b and other < len(bigrams):
            gain += growth(census, bigrams[_cell(a, context)], -counts[context])
            gain += growth(census, bigrams[_cell(b, context)], counts[context])
    # The four cells within a and b change from both sides at once.
    to_a, from_a, to_b, from_b = counts[2 * a], counts[2 * a + 1], counts[2 * b], counts[2 * b + 1]
    gain += growth(census, bigrams[a, a], -to_a - from_a - counts[-1])
    gain += growth(census, bigrams[b, b], to_b + from_b + counts[-1])
    gain += growth(census, bigrams[a, b], from_a - to_b)
    return gain + growth(census, bigrams[b, a], to_a - from_b)


@inline
def _shift(tables: Tables, contexts: Contexts, mover: Mover, target: int) -> None:
    """Carry a word's counts from its class to another."""
    a, b, repeats = mover.home, np.int64(target), contexts.counts[-1]
    for i in range(mover.breadth - (repeats > 0)):
        context = np.int64(contexts.listed[i])
        count = contexts.counts[context]
        tables.bigrams[_cell(a, context)] -= count
        tables.bigrams[_cell(b, context)] += count
    tables.bigrams[a, a] -= repeats
    tables.bigrams[b, b] += repeats


@inline
def is_worthwhile(gain: float, bonus: float) -> bool:
    return gain + bonus > _ROUNDING_ERROR


@inline
def size_gain(census: Census, home: int, target: int | np.int64, frequency: int) -> float:
    return -2 * growth(census, census.sizes[home], -frequency) - 2 * growth(
        census, census.sizes[target], frequency
    )


@inline
def resize(census: Census, word: int, frequency: int, target: int) -> None:
    """Record a word's move."""
    for number, sign in (census.class_of[word], -1), (target, 1):
        census.sizes[number] += sign * frequency
        census.members[number] += sign
    census.class_of[word] = target


@inline
def _cell(number: int | np.int64, context: int | np.int64) -> tuple[np.uint64, np.uint64]:
    """Where a class meets a context in N. The side is unpredictable, so this takes no branch."""
    other = context >> 1
    swap = (number ^ other) * (context & 1)
    return np.uint64(number ^ swap), np.uint64(other ^ swap)


@inline
def growth(census: Census, count: int, change: int) -> float:
    """f(count + change) - f(count)."""
    after = count + change
    if max(count, after) < _TABULATED:
        return float(census.x_log_x[np.uint64(after)] - census.x_log_x[np.uint64(count)])
    if min(count, after) == 0:
        return change * math.log(abs(change))
    # This form keeps its digits when the count is huge and the change is small.
    return change * math.log(after) + count * math.log1p(change / count)
