"""Exchange over counts that stay on a Dask cluster.

In each round the shards screen a block of words against the broadcast class tables. For a word that should
move, they send back its neighbours: one by one for those in the block, which may move too, and summed
by class for the rest. From those this process verifies and makes the moves exactly, as a local run does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordkin.clustering.contexts import Graph
from wordkin.clustering.exchange.screening import Noise
from wordkin.clustering.exchange.snapshot import Snapshot
from wordkin.clustering.exchange.sweeps import GREEDY, Block
from wordkin.clustering.exchange.two_sided import TwoSided, batch_for, measure_misfits, propose_moves
from wordkin.clustering.tables import Moves, Tables, make_moves
from wordkin.core.arrays import Ints, UInt16s, UInt32s, for_kernels
from wordkin.core.threads import Workers
from wordkin.counting.dask_client import results
from wordkin.counting.shards import Shard, ShardedCounts
from wordkin.kernels.decorators import kernel

_NEIGHBOURS_PER_BLOCK = 1 << 24
_MOST_BLOCKS = 128
"""Of a sweep. A round costs a broadcast, and with so many, few neighbours are in the same block."""


@dataclass(frozen=True, eq=False)
class _Question:
    moves: Moves
    class_of: UInt16s
    classes: int
    screening: tuple[Snapshot, Noise] | None
    """Without it, the moves are given."""


class _Reply(NamedTuple):
    places: Ints
    """Of some words in the question."""
    moves: Moves
    graph: Graph
    """With a row for each of them. Neighbour p is the word at place p, and the classes follow the places."""


class RemoteExchange(TwoSided):
    def __init__(self, counts: ShardedCounts, classes: int, workers: Workers, spelling: bool) -> None:
        nothing = np.zeros(0, np.int64)
        starts = np.insert(counts.degrees.cumsum(), 0, 0)
        outline = Graph(starts, nothing.astype(np.uint32), nothing, nothing, counts.frequencies)
        super().__init__(counts, outline, classes, workers, spelling)
        self._counts = counts
        self.neighbours_per_block = max(_NEIGHBOURS_PER_BLOCK, int(starts[-1]) // _MOST_BLOCKS)

    def offer_moves(self, block: Block, noise: Noise = GREEDY, pull: float = 0.0) -> None:
        self.take_snapshot(pull)
        self.log_likelihood += self._verify(*self._ask(Moves.of(block.words), (self.snapshot, noise)), 1)

    def measure_misfits(self, moves: Moves) -> None:
        graph, moves = self._ask(moves, None)
        numbered = moves._replace(words=np.arange(len(moves.words)))
        measure_misfits(graph, self._tables_for(moves.words), numbered, self.contexts)

    def _make_moves(self, moves: Moves, fewest_members: int) -> float:
        moves = moves.part(moves.targets != self.class_of[moves.words])
        return self._verify(*self._ask(moves, None), fewest_members) if len(moves.words) else 0.0

    def _ask(self, moves: Moves, screening: tuple[Snapshot, Noise] | None) -> tuple[Graph, Moves]:
        question = _Question(moves, self.census.class_of, len(self.census.sizes), screening)
        replies = results(
            self._counts.client, self._counts.on_shards(_reply, self._counts.broadcast(question))
        )
        if screening:
            moves.targets[:] = self.class_of[moves.words]
            for places, proposed, _ in replies:
                moves.targets[places], moves.bonuses[places] = proposed.targets, proposed.bonuses
        return _joined(replies, self.graph.frequencies[moves.words]), moves

    def _tables_for(self, words: Ints) -> Tables:
        """They share the real counts, but number the words as a reply does."""
        class_of = np.append(self.class_of[words], np.arange(len(self.census.sizes), dtype=np.uint16))
        return self.tables._replace(census=self.census._replace(class_of=class_of))

    def _verify(self, graph: Graph, moves: Moves, fewest_members: int) -> float:
        tables, numbered = self._tables_for(moves.words), moves._replace(words=np.arange(len(moves.words)))
        gain = make_moves(graph, tables, numbered, self.contexts, fewest_members)
        self.class_of[moves.words] = tables.census.class_of[: len(moves.words)]
        return gain


def _joined(replies: Sequence[_Reply], frequencies: Ints) -> Graph:
    degrees, repeats = np.zeros((2, len(frequencies)), np.int64)
    for places, _, part in replies:
        degrees[places], repeats[places] = np.diff(part.starts), part.repeats
    starts = np.insert(degrees.cumsum(), 0, 0)
    graph = Graph(
        starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int64), repeats, frequencies
    )
    for places, _, part in replies:
        targets = np.arange(part.starts[-1]) + np.repeat(starts[places] - part.starts[:-1], degrees[places])
        graph.neighbours[targets], graph.counts[targets] = part.neighbours, part.counts
    return graph


def _received(arrays: Any) -> Any:
    """A named tuple of arrays, or of more such tuples."""
    return type(arrays)(*map(_received, arrays)) if isinstance(arrays, tuple) else for_kernels(arrays)


def _reply(shard: Shard, question: _Question) -> _Reply:
    graph = _received(Graph(shard.starts, shard.neighbours, shard.counts, shard.repeats, shard.frequencies))
    places = np.flatnonzero(question.moves.words % shard.shards == shard.number)
    moves = question.moves.part(places)
    if question.screening:
        snapshot, noise = _received(question.screening[0]), question.screening[1]
        propose_moves(graph, shard.shards, snapshot, noise, moves, batch_for(snapshot, question.classes))
        is_moving = moves.targets != question.class_of[moves.words]
        places, moves = places[is_moving], moves.part(is_moving)
    block, rows = question.moves.words, moves.words // shard.shards
    symbol_of = question.class_of.astype(np.uint32) + np.uint32(len(block))
    symbol_of[block] = np.arange(len(block))
    room = 1 + (graph.starts[rows + 1] - graph.starts[rows]).sum()
    starts, neighbours, counts = (
        np.zeros(len(rows) + 1, np.int64),
        np.empty(room, np.uint32),
        np.empty(room, np.int64),
    )
    short = Graph(starts, neighbours, counts, graph.repeats[rows], graph.frequencies[rows])
    _condense(graph, rows, symbol_of, np.zeros(2 * (len(block) + question.classes), np.int64), short)
    return _Reply(
        places,
        moves,
        short._replace(neighbours=neighbours[: starts[-1]].copy(), counts=counts[: starts[-1]].copy()),
    )


@kernel
def _condense(graph: Graph, rows: Ints, symbol_of: UInt32s, sums: Ints, short: Graph) -> None:
    """Sum each row's counts by the symbols of its neighbours. `sums` is zeros, before and after."""
    end = 0
    for place, row in enumerate(rows):
        for i in range(np.uint64(graph.starts[row]), np.uint64(graph.starts[row + 1])):
            neighbour = graph.neighbours[i]
            short.neighbours[np.uint64(end)] = context = 2 * symbol_of[neighbour >> 1] + (neighbour & 1)
            end += sums[context] == 0
            sums[context] += graph.counts[i]
        for i in range(short.starts[place], end):
            short.counts[i], sums[short.neighbours[i]] = sums[short.neighbours[i]], 0
        short.starts[place + 1] = end
