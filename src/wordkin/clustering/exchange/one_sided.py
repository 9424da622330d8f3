"""The predictive and conditional models, and mixes of the two, are one-sided: their contexts are words.

Their counts are too many to copy for each block, so screening reads the real ones, and moves wait for it.
"""

from functools import partial

import numpy as np

from wordkin.clustering.contexts import FOLLOWING, PRECEDING, NeighbourGraph, build_word_graph
from wordkin.clustering.exchange.cells import (
    LENGTH,
    START,
    WIDE,
    Cells,
    add_words,
    empty_cells,
    exact_gain,
    list_by_class,
    log_likelihood,
    make_moves,
)
from wordkin.clustering.exchange.screening import (
    Noise,
    ScreeningBatch,
    choose_move,
    empty_batch,
    estimate_cell_gain,
    pop_score,
    score_movers,
)
from wordkin.clustering.exchange.snapshot import Snapshot, empty_snapshot
from wordkin.clustering.exchange.sweeps import GREEDY, Exchange, WordBlock
from wordkin.clustering.tables import FIRST_CLASS, Moves, WordPartition, padded, unassigned_partition
from wordkin.core.arrays import Ints
from wordkin.core.threads import Task, Workers
from wordkin.counting.counts import Counts
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel

FORWARD_SHARES = {"predictive": 1.0, "bidirectional": 0.55, "conditional": 0.0}
"""Each method gives this weight to P(w|c) P(c|previous word), and the rest to P(w|previous class)."""

_CHANCE_GAIN = 1.0
"""A word gains so many nats per context in a class of its own, even if it fitted well where it was."""
_PARTNERS = 2
"""For each class, so many of the merges that screening ranks highest are verified."""


class OneSided(Exchange):
    """This is the exchange algorithm under a model whose contexts are words."""

    def __init__(
        self, counts: Counts, classes: int, workers: Workers, forward_share: float, spelling: bool = False
    ) -> None:
        shares = {FOLLOWING: 1 - forward_share, PRECEDING: forward_share}
        sides = [side for side, share in shares.items() if share]
        graph = build_word_graph(counts.bigrams, counts.frequencies, workers, sides)
        partition = unassigned_partition(counts, FIRST_CLASS + classes)
        self.cells = cells = empty_cells(graph, padded(len(partition.sizes)), forward_share)
        snapshot = empty_snapshot(partition, len(cells.wide), counts.words if spelling else ())
        super().__init__(graph, partition, snapshot, workers)
        symbols = np.arange(len(counts.frequencies))
        for part in self.parts(4 * np.diff(graph.starts)):
            add_words(graph, cells, snapshot.rows, partition.class_of, symbols[part])
        self.log_likelihood = log_likelihood(list_by_class(cells, partition), cells.weights)
        self.costs = self._costs(self.degrees)
        self.sweep_cost = int(self.costs.sum())

    def sweep_block(self, block: WordBlock, noise: Noise = GREEDY, prior_weight: float = 0.0) -> None:
        super().sweep_block(block, noise, prior_weight)
        self.make_pending_moves()

    def measure_split_gains(self, moves: Moves) -> None:
        self.run_in_parallel(
            partial(_measure_gains, self.graph, self.cells, self.partition), moves, self.costs[moves.words]
        )
        moves.bonuses[:] -= _CHANCE_GAIN * self.cells.weights.max() * self.degrees[moves.words]

    def find_merges(self, merges: Moves) -> None:
        classes = list_by_class(self.cells, self.partition)

        def find(share: Moves) -> None:
            _find_merges(classes, self.cells, self.partition, self.snapshot, share, self.batch())

        self.run_in_parallel(find, merges, self._costs(np.diff(classes.starts)[merges.words]))

    def _costs(self, degrees: Ints) -> Ints:
        return (degrees + 4) * (2 * len(self.snapshot.rows) + 4)

    def _propose(self, noise: Noise, moves: Moves) -> None:
        propose_moves(self.graph, self.cells, self.snapshot, noise, moves, self.batch())

    def _make_moves(self, moves: Moves, fewest_members: int) -> float:
        return make_moves(self.graph, self.cells, self.snapshot.rows, self.partition, moves, fewest_members)

    def _copy_rows(self) -> list[Task]:
        return []

    def _empty_batch(self) -> ScreeningBatch:
        return empty_batch(self.snapshot, len(self.graph.neighbours), gathered_classes=0)


@kernel
def propose_moves(
    graph: NeighbourGraph, cells: Cells, snapshot: Snapshot, noise: Noise, moves: Moves, batch: ScreeningBatch
) -> None:
    """Screen the words in batches, and fill in each one's target and bonus."""
    for first in range(0, len(moves.words), len(batch.homes)):
        words = moves.words[first : first + len(batch.homes)]
        for m in range(len(words)):
            batch.homes[m] = snapshot.class_of[words[m]]
        _screen(graph, cells, snapshot, words, batch)
        for m in range(len(words)):
            moves.targets[first + m], moves.bonuses[first + m] = choose_move(
                snapshot, noise, batch, m, words[m]
            )


@inline
def _screen(
    graph: NeighbourGraph, cells: Cells, snapshot: Snapshot, movers: Ints, batch: ScreeningBatch
) -> None:
    """Score every class for some movers whose homes are in the batch: by whole rows, then by the lists."""
    listed = 0
    for m in range(len(movers)):
        for i in range(np.uint64(graph.starts[movers[m]]), np.uint64(graph.starts[movers[m] + 1])):
            context = graph.neighbours[i]
            if cells.spans[context, LENGTH] == WIDE:
                batch.listed[listed] = cells.spans[context, START]
                batch.weights[listed] = cells.weights[context & 1] * graph.counts[i]
                listed += 1
        batch.starts[m + 1], batch.frequencies[m] = listed, graph.frequencies[movers[m]]
    score_movers(snapshot, batch, len(movers))
    for m in range(len(movers)):
        scores, home = batch.scores[m], batch.homes[m]
        for i in range(np.uint64(graph.starts[movers[m]]), np.uint64(graph.starts[movers[m] + 1])):
            context, count = graph.neighbours[i], graph.counts[i]
            start, length = cells.spans[context, START], cells.spans[context, LENGTH]
            weight = np.float32(cells.weights[context & 1])
            for place in range(np.uint64(start), np.uint64(start + max(length, 0))):
                number = cells.classes[place]
                # The mover's own count is left out of its class. Multiplying by the test saves a branch.
                scores[number] += weight * estimate_cell_gain(
                    cells.counts[place] - count * (number == home), count
                )


@kernel
def _measure_gains(graph: NeighbourGraph, cells: Cells, partition: WordPartition, moves: Moves) -> None:
    """Set each move's bonus to its exact gain."""
    for i in range(len(moves.words)):
        word = moves.words[i]
        home = partition.class_of[word]
        moves.bonuses[i] = exact_gain(graph, cells, partition, word, home, moves.targets[i])


@kernel
def _find_merges(
    classes: NeighbourGraph,
    cells: Cells,
    partition: WordPartition,
    snapshot: Snapshot,
    merges: Moves,
    batch: ScreeningBatch,
) -> None:
    """Screen whole classes, and verify the most promising merges of each."""
    for first in range(0, len(merges.words), len(batch.homes)):
        numbers = merges.words[first : first + len(batch.homes)]
        for m in range(len(numbers)):
            batch.homes[m] = numbers[m]
        _screen(classes, cells, snapshot, numbers, batch)
        for m in range(len(numbers)):
            pop_score(batch.scores[m], numbers[m])
            merges.bonuses[first + m] = -np.inf
            for _ in range(_PARTNERS):
                partner = lanes.argmax(batch.scores[m])
                if pop_score(batch.scores[m], partner) > -np.inf:
                    gain = exact_gain(classes, cells, partition, numbers[m], numbers[m], partner)
                    if gain > merges.bonuses[first + m]:
                        merges.targets[first + m], merges.bonuses[first + m] = partner, gain
