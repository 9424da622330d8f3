"""The default model, P(w|c) P(c|previous class), is two-sided: its contexts are classes.

While one thread makes the moves of a block, the others screen the next against a copy of the counts.
"""

import sys
from functools import partial

import numpy as np

from wordkin.clustering.contexts import (
    Contexts,
    Mover,
    NeighbourGraph,
    clear,
    empty_contexts,
    gather_class,
    gather_word,
    prefetch_neighbours,
)
from wordkin.clustering.exchange.screening import (
    Noise,
    ScreeningBatch,
    choose_move,
    empty_batch,
    pop_score,
    score_movers,
)
from wordkin.clustering.exchange.snapshot import Snapshot, empty_snapshot
from wordkin.clustering.exchange.sweeps import FEWEST_BLOCKS, Exchange
from wordkin.clustering.tables import (
    FIRST_CLASS,
    ClassTables,
    Moves,
    exact_gain,
    log_likelihood,
    make_moves,
    unassigned_tables,
)
from wordkin.core.arrays import Array3D, Float32s, Matrix
from wordkin.core.threads import Task, Workers
from wordkin.counting.counts import WordCounts
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import WIDTH

_CHANCE_GAIN = 1.5
"""A word gains so many nats per context in a class of its own, even if it fitted well where it was."""
_MOST_PARTNERS = 6
"""For each class, up to so many of the merges that screening ranks highest are verified."""


class TwoSided(Exchange):
    """This is the exchange algorithm under the class bigram model."""

    def __init__(
        self, counts: WordCounts, graph: NeighbourGraph, classes: int, workers: Workers, spelling: bool
    ) -> None:
        self.tables = tables = unassigned_tables(counts, FIRST_CLASS + classes)
        partition = tables.partition
        snapshot = empty_snapshot(partition, 2 * len(partition.sizes) + 1, counts.words if spelling else ())
        super().__init__(graph, partition, snapshot, workers)
        in_use = tables.bigrams[:FIRST_CLASS, :FIRST_CLASS]
        self.log_likelihood = log_likelihood(in_use, partition.sizes, counts.frequencies)
        groups = len(snapshot.rows)
        self.costs = (np.minimum(self.degrees, classes) + 8) * groups + self.degrees // 2 + 20
        self.sweep_cost = int(self.costs.sum()) + FEWEST_BLOCKS * tables.bigrams.size // 2
        self._snapshot_tasks = self.parts(np.full(groups, classes * WIDTH // 2))
        self.contexts = empty_contexts(len(partition.sizes))

    def measure_split_gains(self, moves: Moves) -> None:
        def measure(share: Moves) -> None:
            measure_split_gains(self.graph, self.tables, share, self.batch().contexts)

        self.run_in_parallel(measure, moves, self.costs[moves.words])

    def find_merges(self, merges: Moves) -> None:
        def find(share: Moves) -> None:
            _find_merges(self.tables, self.snapshot, share, self.batch())

        cost = self.snapshot.rows.size // WIDTH + 16 * len(self.partition.sizes)
        self.run_in_parallel(find, merges, np.full(len(merges.words), cost))

    def _propose(self, noise: Noise, moves: Moves) -> None:
        stride = 1  # The graph has every word.
        propose_moves(self.graph, stride, self.snapshot, noise, moves, self.batch())

    def _make_moves(self, moves: Moves, fewest_members: int) -> float:
        return make_moves(self.graph, self.tables, moves, self.contexts, fewest_members)

    def _copy_rows(self) -> list[Task]:
        copy = partial(_copy_groups, self.tables.bigrams, self.snapshot.rows)
        return [partial(copy, part.start, part.stop) for part in self._snapshot_tasks]

    def _empty_batch(self) -> ScreeningBatch:
        return batch_for(self.snapshot, len(self.partition.sizes))


def batch_for(snapshot: Snapshot, classes: int) -> ScreeningBatch:
    """Allocate a batch in which every mover may have every context."""
    return empty_batch(snapshot, sys.maxsize, classes)


@kernel
def propose_moves(
    graph: NeighbourGraph, stride: int, snapshot: Snapshot, noise: Noise, moves: Moves, batch: ScreeningBatch
) -> None:
    """Fill in each word's target and bonus. The graph has a row for one word in every `stride`."""
    for first in range(0, len(moves.words), len(batch.homes)):
        words = moves.words[first : first + len(batch.homes)]
        for m in range(len(words)):
            prefetch_neighbours(graph, words[min(m + 4, len(words) - 1)] // stride)
            row, home = words[m] // stride, snapshot.class_of[words[m]]
            if _is_alone(snapshot, home, graph.frequencies[row]):
                mover = Mover(np.int64(home), graph.frequencies[row], np.int64(0))  # type: ignore[arg-type]
            else:
                mover = gather_word(graph, snapshot.class_of, row, batch.contexts)
            add_to_batch(batch, m, mover)
            batch.homes[m] = home
        score_movers(snapshot, batch, len(words))
        for m in range(len(words)):
            target, moves.bonuses[first + m] = choose_move(snapshot, noise, batch, m, words[m])
            is_alone = _is_alone(snapshot, batch.homes[m], batch.frequencies[m])
            moves.targets[first + m] = batch.homes[m] if is_alone else target


@inline
def _is_alone(snapshot: Snapshot, home: int, frequency: float) -> bool:
    """Tell whether a word is all of its class. It cannot move, and such words have the most neighbours."""
    return bool(home >= FIRST_CLASS and snapshot.sizes[home] == np.float32(frequency))


@inline
def add_to_batch(batch: ScreeningBatch, m: int, mover: Mover) -> None:
    """Make a mover, just gathered into `batch.contexts`, the m-th of the batch, and clear that workspace."""
    start, counts = batch.starts[m], batch.contexts.counts
    batch.homes[m], batch.frequencies[m] = mover.home, mover.frequency
    batch.starts[m + 1] = start + mover.distinct_contexts
    for i in range(mover.distinct_contexts):
        context, place = batch.contexts.listed[i], np.uint64(start + i)
        batch.listed[place], batch.weights[place], counts[context] = context, counts[context], 0


@kernel
def _copy_groups(bigrams: Matrix[np.int64], rows: Array3D[np.uint16], start: int, stop: int) -> None:
    """Copy the class bigrams into the snapshot's rows as 16-bit floats, for some groups of classes."""
    classes = len(bigrams)
    for group in range(start, stop):
        numbers = range(group * WIDTH, min((group + 1) * WIDTH, classes))
        for number in numbers:
            for other in range(len(rows)):
                lanes.pack_halves(bigrams[number, other * WIDTH :], rows[other, 2 * number + 1])
            place = lanes.place_of_half(number % WIDTH)
            rows[group, -1, place] = rows[group, 2 * number + 1, place]
        # The columns of N come from the rows just written, which are still in the cache.
        for other in range(classes):
            column = rows[other // WIDTH, 2 * group * WIDTH + 1 :, lanes.place_of_half(other % WIDTH)]
            for lane in range(len(numbers)):
                rows[group, 2 * other, lanes.place_of_half(lane)] = column[2 * lane]


@kernel
def measure_split_gains(graph: NeighbourGraph, tables: ClassTables, moves: Moves, contexts: Contexts) -> None:
    """Set each move's bonus to what it would gain beyond chance."""
    for i in range(len(moves.words)):
        mover = gather_word(graph, tables.partition.class_of, moves.words[i], contexts)
        gain = exact_gain(tables, contexts, mover, moves.targets[i])
        moves.bonuses[i] = gain - _CHANCE_GAIN * mover.distinct_contexts
        clear(contexts, mover)


@kernel
def _find_merges(tables: ClassTables, snapshot: Snapshot, merges: Moves, batch: ScreeningBatch) -> None:
    """Screen whole classes, and set each one's best merge and its exact gain."""
    for first in range(0, len(merges.words), len(batch.homes)):
        classes = merges.words[first : first + len(batch.homes)]
        for m in range(len(classes)):
            add_to_batch(batch, m, gather_class(tables.bigrams, classes[m], batch.contexts))
        score_movers(snapshot, batch, len(classes))
        for m in range(len(classes)):
            partner, gain = _best_partner(tables, classes[m], batch.scores[m], batch.contexts)
            merges.targets[first + m], merges.bonuses[first + m] = partner, gain


@inline
def _best_partner(
    tables: ClassTables, number: int, scores: Float32s, contexts: Contexts
) -> tuple[int, float]:
    """Verify a class's merges in the order of their scores, until none of the rest can be better."""
    mover, staying = gather_class(tables.bigrams, number, contexts), pop_score(scores, number)
    # Screening takes the four cells within a pair one by one, and so underrates the partners of a
    # class that follows itself, by up to 2 ln 2 for each time that it does.
    unseen_gain = 1.4 * tables.bigrams[number, number]
    best, best_gain = number, -np.inf
    for _ in range(_MOST_PARTNERS):
        partner = lanes.argmax(scores)
        if pop_score(scores, partner) - staying + unseen_gain <= best_gain:
            break
        gain = exact_gain(tables, contexts, mover, partner)
        if gain > best_gain:
            best, best_gain = partner, gain
    clear(contexts, mover)
    return best, best_gain
