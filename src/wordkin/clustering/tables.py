"""These are the exact class counts, and what moving a word does to them and to the likelihood.

With f(x) = x ln x, the log-likelihood of P(w|c) P(c|c') is

    sum of f(N[c, d])  -  2 * sum of f(N[c])  +  sum of f(N[w])

over class bigrams, classes and words. A class starts as many bigrams as it ends, hence the 2.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import (
    Contexts,
    Mover,
    NeighbourGraph,
    clear,
    gather_word,
    prefetch_neighbours,
)
from wordkin.core.arrays import Bools, Floats, Ints, Matrix, UInt16s
from wordkin.counting.counts import WordCounts
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.hints import prefetch
from wordkin.kernels.lanes import WIDTH

UNASSIGNED, BOUNDARY, FIRST_CLASS = 0, 1, 2
"""No word moves into the first two classes. UNASSIGNED has the rare token and the words not yet placed."""

_ROUNDING_ERROR = 1e-9
_CACHED_CLASSES = 250
"""The bigrams of so many classes stay in a core's own cache."""


class WordPartition(NamedTuple):
    """Every model keeps the class of each word, and the size of each class."""

    class_of: UInt16s
    sizes: Ints
    """This is N[c], the number of tokens in each class."""
    members: Ints
    """This is the number of distinct words in each class."""
    x_log_x: Floats


class ClassTables(NamedTuple):
    """The two-sided model keeps the class bigrams as well as the partition."""

    partition: WordPartition
    bigrams: Matrix[np.int64]
    """This is N[c, d], with rows padded to a whole number of vector registers."""


class Moves(NamedTuple):
    """Each word is to go to its target if the gain in log-likelihood plus its bonus is positive.

    A bonus sums the annealing noise and the priors. Checkpoints store these fields by name.
    """

    words: Ints
    targets: UInt16s
    bonuses: Floats

    @staticmethod
    def of(words: Ints, target: int = UNASSIGNED) -> "Moves":
        """Make moves to one target, whose bonuses are yet to be filled in."""
        return Moves(words, np.full(len(words), target, np.uint16), np.empty(len(words)))

    def part(self, part: slice | Ints | Bools) -> "Moves":
        """Select some of the moves. A slice shares their arrays, so that a task can fill it in."""
        return Moves(self.words[part], self.targets[part], self.bonuses[part])


def x_log_x(counts: Ints) -> Floats:
    """Compute x ln x for each count, which is 0 for a count of 0."""
    values = counts.astype(np.float64)
    return values * np.log(np.maximum(values, 1))


def x_log_x_table(size: int = 1 << 16) -> Floats:
    """Tabulate x ln x for the counts below `size`, as `growth` needs."""
    return x_log_x(np.arange(size))


def entropy(counts: Iterable[int]) -> float:
    """Compute the entropy, in nats, of the distribution that some counts are in proportion to."""
    array = np.fromiter(counts, np.int64)
    return float(math.log(array.sum()) - x_log_x(array).sum() / array.sum())


def padded(classes: int) -> int:
    """Round a number of classes up to a multiple of the vector width."""
    return -(-classes // WIDTH) * WIDTH


def unassigned_partition(counts: WordCounts, classes: int) -> WordPartition:
    """Start with no word placed, and space for `classes` classes, the first two included."""
    partition = WordPartition(
        class_of=np.full(len(counts.frequencies), UNASSIGNED, np.uint16),
        sizes=np.zeros(classes, np.int64),
        members=np.zeros(classes, np.int64),
        x_log_x=x_log_x_table(),
    )
    partition.class_of[counts.boundary] = BOUNDARY
    partition.sizes[:FIRST_CLASS] = counts.tokens, counts.sentences
    partition.members[:FIRST_CLASS] = len(counts.words) + 1, 1
    return partition


def unassigned_tables(counts: WordCounts, classes: int) -> ClassTables:
    """Make the tables of a text in which no word is placed yet."""
    bigrams = np.zeros((classes, padded(classes)), np.int64)
    bigrams[UNASSIGNED, UNASSIGNED] = counts.tokens - counts.sentences
    bigrams[UNASSIGNED, BOUNDARY] = bigrams[BOUNDARY, UNASSIGNED] = counts.sentences
    return ClassTables(unassigned_partition(counts, classes), bigrams)


def class_numbers(classes: Mapping[str, int], words: Sequence[str]) -> tuple[Ints, int]:
    """Number the words' classes from FIRST_CLASS, and count those in use. Other words are UNASSIGNED."""
    number_of: dict[int, int] = {}
    numbers = [
        UNASSIGNED if name is None else number_of.setdefault(name, FIRST_CLASS + len(number_of))
        for name in map(classes.get, words)
    ]
    return np.array(numbers, np.int64), len(number_of)


def log_likelihood(class_bigrams: Ints, class_sizes: Ints, frequencies: Ints) -> float:
    """Compute the sum at the top of this module."""
    return float(x_log_x(class_bigrams).sum() - 2 * x_log_x(class_sizes).sum() + x_log_x(frequencies).sum())


@kernel
def make_moves(
    graph: NeighbourGraph, tables: ClassTables, moves: Moves, contexts: Contexts, fewest_members: int
) -> float:
    """Verify the moves in order and make the good ones. Return the gain in log-likelihood."""
    total, partition = 0.0, tables.partition
    for i in range(len(moves.words)):
        prefetch_neighbours(graph, moves.words[min(i + 8, len(moves.words) - 1)])
        word, target = moves.words[i], moves.targets[i]
        home = partition.class_of[word]
        if home == target or partition.members[home] <= fewest_members:
            continue
        mover = gather_word(graph, partition.class_of, word, contexts)
        if len(tables.bigrams) > _CACHED_CLASSES:
            _prefetch_cells(tables.bigrams, contexts, mover, target)
        gain = exact_gain(tables, contexts, mover, target)
        if is_worthwhile(gain, moves.bonuses[i]):
            _shift(tables, contexts, mover, target)
            record_move(partition, word, mover.frequency, target)
            total += gain
        clear(contexts, mover)
    return total


@inline
def _prefetch_cells(bigrams: Matrix[np.int64], contexts: Contexts, mover: Mover, target: int) -> None:
    """Ask for all the cells that a move would change, so that they come from memory together."""
    for context in contexts.listed[: mover.distinct_contexts]:
        for number in mover.home, np.int64(target):
            row, column = _cell(number, np.int64(context))
            prefetch(bigrams, row * np.uint64(bigrams.shape[1]) + column)


@inline
def exact_gain(tables: ClassTables, contexts: Contexts, mover: Mover, target: int) -> float:
    """Compute what the log-likelihood would gain if the mover went from its class, a, to the target, b."""
    a, b, counts, bigrams = mover.home, np.int64(target), contexts.counts, tables.bigrams
    partition = tables.partition
    gain = size_gain(partition, a, b, mover.frequency)
    for i in range(mover.distinct_contexts):
        context = np.int64(contexts.listed[i])
        other = context >> 1
        if other != a and other != b and other < len(bigrams):
            gain += growth(partition.x_log_x, bigrams[_cell(a, context)], -counts[context])
            gain += growth(partition.x_log_x, bigrams[_cell(b, context)], counts[context])
    # The four cells within a and b change from both sides at once.
    to_a, from_a, to_b, from_b = counts[2 * a], counts[2 * a + 1], counts[2 * b], counts[2 * b + 1]
    gain += growth(partition.x_log_x, bigrams[a, a], -to_a - from_a - counts[-1])
    gain += growth(partition.x_log_x, bigrams[b, b], to_b + from_b + counts[-1])
    gain += growth(partition.x_log_x, bigrams[a, b], from_a - to_b)
    return gain + growth(partition.x_log_x, bigrams[b, a], to_a - from_b)


@inline
def _shift(tables: ClassTables, contexts: Contexts, mover: Mover, target: int) -> None:
    """Carry a word's counts from its class to another."""
    a, b, repeats = mover.home, np.int64(target), contexts.counts[-1]
    for i in range(mover.distinct_contexts - (repeats > 0)):  # Repeats are listed last. This saves a branch.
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
def size_gain(partition: WordPartition, home: int, target: int | np.int64, frequency: int) -> float:
    """Compute the part of a move's gain that comes from the sizes of the two classes."""
    of_home = growth(partition.x_log_x, partition.sizes[home], -frequency)
    of_target = growth(partition.x_log_x, partition.sizes[target], frequency)
    return -2 * of_home - 2 * of_target


@inline
def record_move(partition: WordPartition, word: int, frequency: int, target: int) -> None:
    """Put a word in another class, and update the sizes of both classes."""
    for number, sign in (partition.class_of[word], -1), (target, 1):
        partition.sizes[number] += sign * frequency
        partition.members[number] += sign
    partition.class_of[word] = target


@inline
def _cell(number: int | np.int64, context: int | np.int64) -> tuple[np.uint64, np.uint64]:
    """Find where a class meets a context in N. The side is unpredictable, so this takes no branch."""
    other = context >> 1
    swap = (number ^ other) * (context & 1)
    return np.uint64(number ^ swap), np.uint64(other ^ swap)


@inline
def growth(table: Floats, count: int, change: int) -> float:
    """Compute f(count + change) - f(count), where f(x) = x ln x. `table` is `x_log_x_table()`."""
    after = count + change
    if max(count, after) < len(table):
        return float(table[np.uint64(after)] - table[np.uint64(count)])
    if min(count, after) == 0:
        return change * math.log(abs(change))
    # This form keeps its digits when the count is huge and the change is small.
    return change * math.log(after) + count * math.log1p(change / count)
