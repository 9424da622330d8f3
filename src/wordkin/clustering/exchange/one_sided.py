"""Exchange under the predictive and conditional models, and mixes of the two, whose contexts are words.

Their counts are too many to copy for each block, so screening reads the real ones, and moves wait for it.
"""

from functools import partial

import numpy as np

from wordkin.clustering.contexts import Graph, build_word_graph
from wordkin.clustering.exchange.cells import (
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
    BATCH,
    Batch,
    Noise,
    choose_move,
    empty_batch,
    estimate_sharing,
    score_classes,
    take,
)
from wordkin.clustering.exchange.snapshot import Snapshot, empty_snapshot
from wordkin.clustering.exchange.sweeps import GREEDY, Block, Exchange
from wordkin.clustering.tables import FIRST_CLASS, Census, Moves, held_census, padded
from wordkin.core.arrays import Ints
from wordkin.core.threads import Task, Workers
from wordkin.counting.counts import Counts
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel

FORWARD_SHARES = {"predictive": 1.0, "bidirectional": 0.55, "conditional": 0.0}
"""The weight of P(w|c) P(c|previous word) in each method. The rest goes to P(w|previous class)."""

_CHANCE_GAIN = 1.0
"""Nats per context that a word gains in a class of its own even if it fitted well where it was."""
_PARTNERS = 2


class OneSided(Exchange):
    def __init__(
        self, counts: Counts, classes: int, workers: Workers, forward_share: float, spelling: bool = False
    ) -> None:
        sides = [side for side, share in enumerate([1 - forward_share, forward_share]) if share]
        graph = build_word_graph(counts.bigrams, counts.frequencies, workers, sides)
        census = held_census(counts, FIRST_CLASS + classes)
        self.cells = cells = empty_cells(graph, padded(len(census.sizes)), forward_share)
        snapshot = empty_snapshot(census, len(cells.wide), counts.words if spelling else ())
        super().__init__(graph, census, snapshot, workers)
        symbols = np.arange(len(counts.frequencies))
        for part in self.parts(4 * np.diff(graph.starts)):
            add_words(graph, cells, snapshot.rows, census.class_of, symbols[part])
        self.log_likelihood = log_likelihood(list_by_class(cells, census), cells.weights)
        self.costs = self._costs(self.degrees)
        self.sweep_cost = int(self.costs.sum())

    def offer_moves(self, block: Block, noise: Noise = GREEDY, pull: float = 0.0) -> None:
        super().offer_moves(block, noise, pull)
        self.finish()

    def measure_misfits(self, moves: Moves) -> None:
        self.share_out(
            partial(_measure_gains, self.graph, self.cells, self.census), moves, self.costs[moves.words]
        )
        moves.bonuses[:] -= _CHANCE_GAIN * self.cells.weights.max() * self.degrees[moves.words]

    def find_partners(self, merges: Moves) -> None:
        classes = list_by_class(self.cells, self.census)

        def find(share: Moves) -> None:
            _find_partners(classes, self.cells, self.census, self.snapshot, share, self.batch())

        self.share_out(find, merges, self._costs(np.diff(classes.starts)[merges.words]))

    def _costs(self, degrees: Ints) -> Ints:
        return (degrees + 4) * (2 * len(self.snapshot.rows) + 4)

    def _propose(self, noise: Noise, moves: Moves) -> None:
        propose_moves(self.graph, self.cells, self.snapshot, noise, moves, self.batch())

    def _make_moves(self, moves: Moves, fewest_members: int) -> float:
        return make_moves(self.graph, self.cells, self.snapshot.rows, self.census, moves, fewest_members)

    def _copy_rows(self) -> list[Task]:
        return []

    def _empty_batch(self) -> Batch:
        return empty_batch(self.snapshot, min(BATCH * len(self.cells.wide), len(self.graph.neighbours)), 0)


@kernel
def propose_moves(
    graph: Graph, cells: Cells, snapshot: Snapshot, noise: Noise, moves: Moves, batch: Batch
) -> None:
    for first in range(0, len(moves.words), BATCH):
        words = moves.words[first : first + BATCH]
        for m in range(len(words)):
            batch.homes[m] = snapshot.class_of[words[m]]
        _screen(graph, cells, snapshot, words, batch)
        for m in range(len(words)):
            moves.targets[first + m], moves.bonuses[first + m] = choose_move(
                snapshot, noise, batch, m, words[m]
            )


@inline
def _screen(graph: Graph, cells: Cells, snapshot: Snapshot, movers: Ints, batch: Batch) -> None:
    """Score every class for some movers whose homes are in the batch: by whole rows, then by the lists."""
    listed = 0
    for m in range(len(movers)):
        for i in range(np.uint64(graph.starts[movers[m]]), np.uint64(graph.starts[movers[m] + 1])):
            context = graph.neighbours[i]
            if cells.places[context, 1] == WIDE:
                batch.listed[listed] = cells.places[context, 0]
                batch.weights[listed] = cells.weights[context & 1] * graph.counts[i]
                listed += 1
        batch.starts[m + 1], batch.frequencies[m] = listed, graph.frequencies[movers[m]]
    score_classes(snapshot, batch, len(movers))
    for m in range(len(movers)):
        scores, home = batch.scores[m], batch.homes[m]
        for i in range(np.uint64(graph.starts[movers[m]]), np.uint64(graph.starts[movers[m] + 1])):
            context, count = graph.neighbours[i], graph.counts[i]
            start, length = cells.places[context, 0], cells.places[context, 1]
            weight = np.float32(cells.weights[context & 1])
            for place in range(np.uint64(start), np.uint64(start + max(length, 0))):
                number = cells.classes[place]
                scores[number] += weight * estimate_sharing(
                    cells.counts[place] - count * (number == home), count
                )


@kernel
def _measure_gains(graph: Graph, cells: Cells, census: Census, moves: Moves) -> None:
    for i in range(len(moves.words)):
        word = moves.words[i]
        moves.bonuses[i] = exact_gain(graph, cells, census, word, census.class_of[word], moves.targets[i])


@kernel
def _find_partners(
    classes: Graph, cells: Cells, census: Census, snapshot: Snapshot, merges: Moves, batch: Batch
) -> None:
    for first in range(0, len(merges.words), BATCH):
        numbers = merges.words[first : first + BATCH]
        for m in range(len(numbers)):
            batch.homes[m] = numbers[m]
        _screen(classes, cells, snapshot, numbers, batch)
        for m in range(len(numbers)):
            take(batch.scores[m], numbers[m])
            merges.bonuses[first + m] = -np.inf
            for _ in range(_PARTNERS):
                partner = lanes.argmax(batch.scores[m])
                if take(batch.scores[m], partner) > -np.inf:
                    gain = exact_gain(classes, cells, census, numbers[m], numbers[m], partner)
                    if gain > merges.bonuses[first + m]:
                        merges.targets[first + m], merges.bonuses[first + m] = partner, gain
