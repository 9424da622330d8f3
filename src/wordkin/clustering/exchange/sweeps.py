"""Sweeps of the exchange algorithm, under any model: words are screened in parallel, and moved in order.

A sweep deals the words into blocks. Threads screen a block against a snapshot, and then one of them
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

from wordkin.clustering.contexts import Graph
from wordkin.clustering.exchange.screening import Batch, Noise
from wordkin.clustering.exchange.snapshot import Snapshot, copy_census
from wordkin.clustering.exchange.spelling_prior import recount_spellings
from wordkin.clustering.tables import FIRST_CLASS, Census, Moves
from wordkin.core.arrays import Ints, UInt16s
from wordkin.core.threads import Task, Workers, slices

GREEDY = Noise(0.0, 0)

FEWEST_BLOCKS = 6
# In units of `Exchange.costs`, which take about 2 ns.
_SMALLEST_TASK, _LARGEST_TASK = 50_000, 20_000_000


class Block(NamedTuple):
    """Words that are screened against one snapshot."""

    words: Ints
    tasks: list[slice]
    cost: int


class Exchange(ABC):
    """Words in classes, and the moves that improve them. At first every word is held."""

    log_likelihood: float
    costs: Ints
    """The rough cost of screening each word."""
    sweep_cost: int
    """Of screening all the words, with the snapshots that it takes."""
    neighbours_per_block = 1 << 20

    def __init__(self, graph: Graph, census: Census, snapshot: Snapshot, workers: Workers) -> None:
        self.graph, self.census, self.snapshot, self.workers = graph, census, snapshot, workers
        self.class_of = census.class_of[:-2]
        self.degrees = np.diff(graph.starts)[:-2]
        self._per_thread = threading.local()
        self.unverified: Moves | None = None

    @abstractmethod
    def measure_misfits(self, moves: Moves) -> None:
        """Set each bonus to what the move, to an empty class, would gain beyond chance."""

    @abstractmethod
    def find_partners(self, merges: Moves) -> None:
        """The movers are whole classes. Set each one's best target, and its bonus to the exact gain."""

    @abstractmethod
    def _propose(self, noise: Noise, moves: Moves) -> None:
        """Fill in each word's target and bonus. A word that should stay gets its own class as target."""

    @abstractmethod
    def _make_moves(self, moves: Moves, fewest_members: int) -> float:
        """Verify the moves in order and make the good ones. Return the gain in log-likelihood."""

    @abstractmethod
    def _copy_rows(self) -> Sequence[Task]:
        """The tasks that bring the snapshot's rows up to date."""

    @abstractmethod
    def _empty_batch(self) -> Batch: ...

    @property
    def perplexity(self) -> float:
        return math.exp(-self.log_likelihood / self.census.sizes.sum())

    def classes_in_use(self) -> Ints:
        return FIRST_CLASS + np.flatnonzero(self.census.members[FIRST_CLASS:])

    def deal(self, words: Ints) -> list[Block]:
        """The blocks of a sweep over some words."""
        count = max(FEWEST_BLOCKS, int(self.degrees[words].sum()) // self.neighbours_per_block)
        hands = (words[first::count].copy() for first in range(min(count, len(words))))
        return [Block(hand, self.parts(self.costs[hand]), int(self.costs[hand].sum())) for hand in hands]

    def offer_moves(self, block: Block, noise: Noise = GREEDY, pull: float = 0.0) -> None:
        """Find a move for each word, to be made during the next block or by `finish`.

        A held word always moves, and the last word of a class never does.
        """
        self.take_snapshot(pull)
        self.unverified = self.screen(block, noise)

    def screen(self, block: Block, noise: Noise = GREEDY) -> Moves:
        """Propose moves by the snapshot, while those of the last block are made."""
        moves, propose = Moves.of(block.words), partial(self._propose, noise)
        self.workers.run([self.finish, *(partial(propose, moves.part(part)) for part in block.tasks)])
        return moves

    def finish(self) -> None:
        if self.unverified is not None:
            self.log_likelihood += self._make_moves(self.unverified, 1)
            self.unverified = None

    def move(self, words: Ints, targets: Ints | UInt16s) -> None:
        """Move words whatever it costs, even if that empties a class."""
        self.finish()
        moves, degrees = (
            Moves(words, targets.astype(np.uint16), np.full(len(words), np.inf)),
            self.degrees[words],
        )
        for part in slices(degrees, range(0, degrees.sum(), self.neighbours_per_block)):
            self.log_likelihood += self._make_moves(moves.part(part), 0)

    def take_snapshot(self, pull: float) -> None:
        """Each class pulls by `pull` * ln(its number of words)."""
        self.snapshot.class_of[:] = self.census.class_of
        copy_census(self.census, self.snapshot, pull)
        recount_spellings(self.snapshot.spellings, self.census.class_of)
        self.workers.run(self._copy_rows())

    def share_out(self, work: Callable[[Moves], None], moves: Moves, costs: Ints) -> None:
        self.workers.run([partial(work, moves.part(part)) for part in self.parts(costs)])

    def parts(self, costs: Ints) -> list[slice]:
        """Cut work into tasks that get smaller, so that the threads finish together."""
        cuts, left = [0], int(costs.sum())
        while left > 0:
            size = min(max(left // (2 * self.workers.threads - 1), _SMALLEST_TASK), _LARGEST_TASK)
            cuts.append(cuts[-1] + size)
            left -= size
        return slices(costs, cuts[1:-1])

    def batch(self) -> Batch:
        """The calling thread's own."""
        if not hasattr(self._per_thread, "batch"):
            self._per_thread.batch = self._empty_batch()
        batch: Batch = self._per_thread.batch
        return batch
