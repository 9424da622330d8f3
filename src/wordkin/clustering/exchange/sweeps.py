"""In a sweep of the exchange algorithm, words are screened in parallel and then moved in order.

A sweep splits the words into blocks. Threads screen a block against a snapshot, and then one of them
verifies and makes its moves. So the result is the same on any number of threads, and a stale snapshot
can waste a proposal but never mislead a move.
"""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import NeighbourGraph
from wordkin.clustering.exchange.screening import Noise, ScreeningBatch
from wordkin.clustering.exchange.snapshot import Snapshot, copy_sizes
from wordkin.clustering.exchange.spelling_prior import recount_spellings
from wordkin.clustering.tables import FIRST_CLASS, Moves, WordPartition
from wordkin.core.arrays import Ints, UInt16s
from wordkin.core.threads import Task, Workers, slices

GREEDY = Noise(0.0, 0)

FEWEST_BLOCKS = 6
# In units of `Exchange.costs`, which take about 2 ns.
_SMALLEST_TASK, _LARGEST_TASK = 50_000, 20_000_000


class WordBlock(NamedTuple):
    """The words of a block are screened against one snapshot."""

    words: Ints
    tasks: list[slice]
    cost: int


class Exchange(ABC):
    """This holds words in classes, and makes the moves that improve them. At first no word is placed.

    Each model has a subclass, which supplies the counts to screen and the exact gain of a move.
    """

    log_likelihood: float
    costs: Ints
    """Screening each word costs roughly so much."""
    sweep_cost: int
    """Screening all the words costs so much, with the snapshots that it takes."""
    neighbours_per_block = 1 << 20

    def __init__(
        self, graph: NeighbourGraph, partition: WordPartition, snapshot: Snapshot, workers: Workers
    ) -> None:
        self.graph, self.partition, self.snapshot, self.workers = graph, partition, snapshot, workers
        # The rare token and the boundary, which follow the words, never move.
        self.class_of = partition.class_of[:-2]
        self.degrees = np.diff(graph.starts)[:-2]
        self._per_thread = threading.local()
        self.unverified: Moves | None = None

    @abstractmethod
    def measure_split_gains(self, moves: Moves) -> None:
        """Set each bonus to what the move, to an empty class, would gain beyond chance."""

    @abstractmethod
    def find_merges(self, merges: Moves) -> None:
        """For movers that are whole classes, set each one's best target, and its bonus to the exact gain."""

    @abstractmethod
    def _propose(self, noise: Noise, moves: Moves) -> None:
        """Fill in each word's target and bonus. A word that should stay gets its own class as target."""

    @abstractmethod
    def _make_moves(self, moves: Moves, fewest_members: int) -> float:
        """Verify the moves in order and make the good ones. Return the gain in log-likelihood."""

    @abstractmethod
    def _copy_rows(self) -> Sequence[Task]:
        """List the tasks that bring the snapshot's rows up to date."""

    @abstractmethod
    def _empty_batch(self) -> ScreeningBatch:
        """Allocate one thread's workspace for screening."""

    @property
    def perplexity(self) -> float:
        return math.exp(-self.log_likelihood / self.partition.sizes.sum())

    def classes_in_use(self) -> Ints:
        return FIRST_CLASS + np.flatnonzero(self.partition.members[FIRST_CLASS:])

    def split_into_blocks(self, words: Ints) -> list[WordBlock]:
        """Split some words into the blocks of a sweep, each with its share of common and rare words."""
        count = max(FEWEST_BLOCKS, int(self.degrees[words].sum()) // self.neighbours_per_block)
        shares = (words[first::count].copy() for first in range(min(count, len(words))))
        return [WordBlock(own, self.parts(self.costs[own]), int(self.costs[own].sum())) for own in shares]

    def sweep_block(self, block: WordBlock, noise: Noise = GREEDY, prior_weight: float = 0.0) -> None:
        """Find a move for each word, to be made during the next block or by `make_pending_moves`.

        An unassigned word always moves, and the last word of a class never does.
        """
        self.take_snapshot(prior_weight)
        self.unverified = self.screen(block, noise)

    def screen(self, block: WordBlock, noise: Noise = GREEDY) -> Moves:
        """Propose moves by the snapshot, while those of the last block are made."""
        moves, propose = Moves.of(block.words), partial(self._propose, noise)
        screenings = [partial(propose, moves.part(part)) for part in block.tasks]
        self.workers.run([self.make_pending_moves, *screenings])
        return moves

    def make_pending_moves(self) -> None:
        """Verify and make the moves that the last block proposed."""
        if self.unverified is not None:
            self.log_likelihood += self._make_moves(self.unverified, fewest_members=1)
            self.unverified = None

    def move(self, words: Ints, targets: Ints | UInt16s) -> None:
        """Move words whatever it costs, even if that empties a class."""
        self.make_pending_moves()
        moves = Moves(words, targets.astype(np.uint16), bonuses=np.full(len(words), np.inf))
        degrees = self.degrees[words]
        for part in slices(degrees, range(0, degrees.sum(), self.neighbours_per_block)):
            self.log_likelihood += self._make_moves(moves.part(part), fewest_members=0)

    def take_snapshot(self, prior_weight: float) -> None:
        """Bring the snapshot up to date. Each class attracts by `prior_weight` * ln(its number of words)."""
        self.snapshot.class_of[:] = self.partition.class_of
        copy_sizes(self.partition, self.snapshot, prior_weight)
        if len(self.snapshot.spellings.nodes):
            recount_spellings(self.snapshot.spellings, self.partition.class_of)
        self.workers.run(self._copy_rows())

    def run_in_parallel(self, work: Callable[[Moves], None], moves: Moves, costs: Ints) -> None:
        """Have the threads do some work on the moves, each of which has a cost."""
        self.workers.run([partial(work, moves.part(part)) for part in self.parts(costs)])

    def parts(self, costs: Ints) -> list[slice]:
        """Cut work into tasks that get smaller, so that the threads finish together."""
        cuts, left = [0], int(costs.sum())
        while left > 0:
            size = min(max(left // (2 * self.workers.threads - 1), _SMALLEST_TASK), _LARGEST_TASK)
            cuts.append(cuts[-1] + size)
            left -= size
        return slices(costs, cuts[1:-1])

    def batch(self) -> ScreeningBatch:
        """Give the calling thread its own workspace for screening."""
        if not hasattr(self._per_thread, "batch"):
            self._per_thread.batch = self._empty_batch()
        batch: ScreeningBatch = self._per_thread.batch
        return batch
