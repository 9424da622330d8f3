"""The exchange algorithm can run over counts that stay on a Dask cluster.

In each round the shards screen a block of words against the broadcast class tables. For a word that should
move, they send back its neighbours: one by one for those in the block, which may move too, and summed
by class for the rest. From those this process verifies and makes the moves exactly, as a local run does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordkin.clustering.contexts import NeighbourGraph
from wordkin.clustering.exchange.screening import Noise
from wordkin.clustering.exchange.snapshot import Snapshot
from wordkin.clustering.exchange.sweeps import GREEDY, WordBlock
from wordkin.clustering.exchange.two_sided import TwoSided, batch_for, measure_split_gains, propose_moves
from wordkin.clustering.tables import ClassTables, Moves, make_moves
from wordkin.core.arrays import Ints, UInt16s, UInt32s, for_kernels
from wordkin.core.threads import Workers
from wordkin.counting.dask_client import results
from wordkin.counting.shards import Shard, ShardedCounts
from wordkin.kernels.decorators import kernel

_NEIGHBOURS_PER_BLOCK = 1 << 24
_MOST_BLOCKS = 128
"""A sweep has at most so many blocks. Each costs a broadcast, and with so many, few neighbours share one."""


@dataclass(frozen=True, eq=False)
class _ShardRequest:
    """This is broadcast to the shards, to ask for the neighbours of some words."""

    moves: Moves
    class_of: UInt16s
    classes: int
    screening: tuple[Snapshot, Noise] | None
    """The shards propose the moves by this. If it is None, the moves are given."""


class _ShardReply(NamedTuple):
    """A shard answers for those of its words that may move."""

    positions: Ints
    """The words are at these positions in the request."""
    moves: Moves
    graph: NeighbourGraph
    """Each word has a row. Neighbour p is the request's word p, and the classes are numbered after those."""


class RemoteExchange(TwoSided):
    """This is the two-sided model with its screening on the shards. Its own graph has no neighbours."""

    def __init__(self, counts: ShardedCounts, classes: int, workers: Workers, spelling: bool) -> None:
        nothing = np.zeros(0, np.int64)
        starts = np.insert(counts.degrees.cumsum(), 0, 0)
        outline = NeighbourGraph(starts, nothing.astype(np.uint32), nothing, nothing, counts.frequencies)
        super().__init__(counts, outline, classes, workers, spelling)
        self._counts = counts
        self.neighbours_per_block = max(_NEIGHBOURS_PER_BLOCK, int(starts[-1]) // _MOST_BLOCKS)

    def sweep_block(self, block: WordBlock, noise: Noise = GREEDY, prior_weight: float = 0.0) -> None:
        self.take_snapshot(prior_weight)
        graph, moves = self._ask(Moves.of(block.words), screening=(self.snapshot, noise))
        self.log_likelihood += self._verify(graph, moves, fewest_members=1)

    def measure_split_gains(self, moves: Moves) -> None:
        graph, moves = self._ask(moves, screening=None)
        numbered = moves._replace(words=np.arange(len(moves.words)))
        measure_split_gains(graph, self._tables_for(moves.words), numbered, self.contexts)

    def _make_moves(self, moves: Moves, fewest_members: int) -> float:
        moves = moves.part(moves.targets != self.class_of[moves.words])
        return self._verify(*self._ask(moves, screening=None), fewest_members) if len(moves.words) else 0.0

    def _ask(self, moves: Moves, screening: tuple[Snapshot, Noise] | None) -> tuple[NeighbourGraph, Moves]:
        """Fetch the neighbours of the words that may move, and their proposed moves if `screening`."""
        request = _ShardRequest(moves, self.partition.class_of, len(self.partition.sizes), screening)
        replies = results(
            self._counts.client, self._counts.on_shards(_reply, self._counts.broadcast(request))
        )
        if screening:
            moves.targets[:] = self.class_of[moves.words]
            for positions, proposed, _ in replies:
                moves.targets[positions], moves.bonuses[positions] = proposed.targets, proposed.bonuses
        return _joined(replies, self.graph.frequencies[moves.words]), moves

    def _tables_for(self, words: Ints) -> ClassTables:
        """Make tables that share the real counts, but number the words as a reply does."""
        class_of = np.append(self.class_of[words], np.arange(len(self.partition.sizes), dtype=np.uint16))
        return self.tables._replace(partition=self.partition._replace(class_of=class_of))

    def _verify(self, graph: NeighbourGraph, moves: Moves, fewest_members: int) -> float:
        tables, numbered = self._tables_for(moves.words), moves._replace(words=np.arange(len(moves.words)))
        gain = make_moves(graph, tables, numbered, self.contexts, fewest_members)
        self.class_of[moves.words] = tables.partition.class_of[: len(moves.words)]
        return gain


def _joined(replies: Sequence[_ShardReply], frequencies: Ints) -> NeighbourGraph:
    """Join the shards' rows into one graph, in the order of the request."""
    degrees, repeats = np.zeros((2, len(frequencies)), np.int64)
    for positions, _, part in replies:
        degrees[positions], repeats[positions] = np.diff(part.starts), part.repeats
    starts = np.insert(degrees.cumsum(), 0, 0)
    graph = NeighbourGraph(
        starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int64), repeats, frequencies
    )
    for positions, _, part in replies:
        shifts = starts[positions] - part.starts[:-1]
        targets = np.arange(part.starts[-1]) + np.repeat(shifts, degrees[positions])
        graph.neighbours[targets], graph.counts[targets] = part.neighbours, part.counts
    return graph


def _received(arrays: Any) -> Any:
    """Prepare for the kernels a named tuple of arrays, or of more such tuples, that came over the network."""
    return type(arrays)(*map(_received, arrays)) if isinstance(arrays, tuple) else for_kernels(arrays)


def _reply(shard: Shard, request: _ShardRequest) -> _ShardReply:
    """Answer a request, on the worker that has the shard."""
    graph = _received(
        NeighbourGraph(shard.starts, shard.neighbours, shard.counts, shard.repeats, shard.frequencies)
    )
    positions = np.flatnonzero(request.moves.words % shard.shards == shard.number)
    moves = request.moves.part(positions)
    if request.screening:
        snapshot, noise = request.screening
        snapshot = _received(snapshot)
        propose_moves(graph, shard.shards, snapshot, noise, moves, batch_for(snapshot, request.classes))
        is_moving = moves.targets != request.class_of[moves.words]
        positions, moves = positions[is_moving], moves.part(is_moving)
    block, rows = request.moves.words, moves.words // shard.shards
    symbol_of = request.class_of.astype(np.uint32) + np.uint32(len(block))
    symbol_of[block] = np.arange(len(block))
    capacity = 1 + (graph.starts[rows + 1] - graph.starts[rows]).sum()
    starts = np.zeros(len(rows) + 1, np.int64)
    neighbours, counts = np.empty(capacity, np.uint32), np.empty(capacity, np.int64)
    short = NeighbourGraph(starts, neighbours, counts, graph.repeats[rows], graph.frequencies[rows])
    _condense(graph, rows, symbol_of, np.zeros(2 * (len(block) + request.classes), np.int64), short)
    used = slice(starts[-1])
    return _ShardReply(
        positions, moves, short._replace(neighbours=neighbours[used].copy(), counts=counts[used].copy())
    )


@kernel
def _condense(
    graph: NeighbourGraph, rows: Ints, symbol_of: UInt32s, sums: Ints, short: NeighbourGraph
) -> None:
    """Sum each row's counts by the symbols of its neighbours. `sums` is zeros, before and after."""
    end = 0
    for place, row in enumerate(rows):
        for i in range(np.uint64(graph.starts[row]), np.uint64(graph.starts[row + 1])):
            neighbour = graph.neighbours[i]
            short.neighbours[np.uint64(end)] = context = 2 * symbol_of[neighbour >> 1] + (neighbour & 1)
            end += sums[context] == 0  # Adding the comparison saves a branch.
            sums[context] += graph.counts[i]
        for i in range(short.starts[place], end):
            short.counts[i], sums[short.neighbours[i]] = sums[short.neighbours[i]], 0
        short.starts[place + 1] = end
