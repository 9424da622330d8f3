"""Sweeps of the exchange algorithm: words are screened in parallel, and moved in a fixed order.

A sweep deals the words into blocks. While one thread verifies and makes the moves of a block, the
others screen the next block against a snapshot. Neither reads what the other writes, so the result
is the same on any number of threads, and a stale snapshot can waste a proposal but never mislead a move.
"""

import math
import threading
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import build_graph, empty_contexts
from wordkin.clustering.screening import Batch, Noise, empty_batch, propose_moves
from wordkin.clustering.snapshot import copy_groups, empty_snapshot
from wordkin.clustering.tables import FIRST_CLASS, Moves, all_held, log_likelihood, make_moves
from wordkin.core.arrays import Ints
from wordkin.core.lanes import WIDTH
from wordkin.core.threads import Workers, slices
from wordkin.corpus.counts import Counts

GREEDY = Noise(0.0, 0)

_FEWEST_BLOCKS = 6
_MOST_NEIGHBOURS_PER_BLOCK = 1 << 20
# In units of `Exchange.costs`, which take about 2 ns.
_SMALLEST_TASK, _LARGEST_TASK = 50_000, 20_000_000


class Block(NamedTuple):
    """Words that are screened against one snapshot."""

    words: Ints
    tasks: list[slice]
    cost: int


class Exchange:
    """Words in classes, and the moves that improve them. At first every word is held."""

    def __init__(self, counts: Counts, classes: int, workers: Workers) -> None:
        self.graph, self.workers = build_graph(counts.bigrams, counts.frequencies, workers), workers
        self.tables = tables = all_held(counts, FIRST_CLASS + classes)
        self.snapshot = empty_snapshot(tables)
        self.class_of = tables.class_of[: len(counts.words)]
        self.log_likelihood = log_likelihood(tables.bigrams[:2, :2], tables.sizes, counts.frequencies)
        self._degrees = np.diff(self.graph.starts)[: len(counts.words)]
        groups = len(self.snapshot.rows)
        self.costs = (np.minimum(self._degrees, classes) + 8) * groups + self._degrees // 2 + 20
        """The rough cost of screening each word: its contexts in each group, its neighbours, itself."""
        self._snapshot_tasks = self.parts(np.full(groups, classes * WIDTH // 2))
        self._contexts = empty_contexts(len(tables.sizes))
        self._per_thread = threading.local()
        self._unverified: Moves | None = None

    @property
    def perplexity(self) -> float:
        return math.exp(-self.log_likelihood / self.tables.sizes.sum())

    @property
    def sweep_cost(self) -> int:
        """Of screening all the words, with the snapshots that it takes."""
        return int(self.costs.sum()) + _FEWEST_BLOCKS * self.tables.bigrams.size // 2

    def classes_in_use(self) -> Ints:
        return FIRST_CLASS + np.flatnonzero(self.tables.members[FIRST_CLASS:])

    def deal(self, words: Ints) -> list[Block]:
        """The blocks of a sweep over some words."""
        count = max(_FEWEST_BLOCKS, int(self._degrees[words].sum()) // _MOST_NEIGHBOURS_PER_BLOCK)
        hands = (words[first::count].copy() for first in range(min(count, len(words))))
        return [Block(hand, self.parts(self.costs[hand]), int(self.costs[hand].sum())) for hand in hands]

    def offer_moves(self, block: Block, noise: Noise = GREEDY, pull: float = 0.0) -> None:
        """Find a move for each word, to be made during the next block or by `finish`.

        A held word always moves, and the last word of a class never does.
        """
        self.take_snapshot(pull)
        moves = Moves(block.words, np.empty(len(block.words), np.uint16), np.empty(len(block.words)))
        self.workers.run([self.finish, *(partial(self._propose, noise, moves, part) for part in block.tasks)])
        self._unverified = moves

    def finish(self) -> None:
        if self._unverified is not None:
            self.log_likelihood += make_moves(self.graph, self.tables, self._unverified, self._contexts, 1)
            self._unverified = None

    def move(self, words: Ints, targets: Ints) -> None:
        """Move words whatever it costs, even if that empties a class."""
        self.finish()
        degrees = self._degrees[words]
        for part in slices(degrees, range(0, degrees.sum(), _MOST_NEIGHBOURS_PER_BLOCK)):
            moves = Moves(words[part], targets[part].astype(np.uint16), np.full(len(words[part]), np.inf))
            self.log_likelihood += make_moves(self.graph, self.tables, moves, self._contexts, 0)

    def take_snapshot(self, pull: float) -> None:
        self.snapshot.class_of[:] = self.tables.class_of
        copy = partial(copy_groups, self.tables, self.snapshot)
        self.workers.run([partial(copy, part.start, part.stop, pull) for part in self._snapshot_tasks])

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
            self._per_thread.batch = empty_batch(self.tables)
        batch: Batch = self._per_thread.batch
        return batch

    def _propose(self, noise: Noise, moves: Moves, part: slice) -> None:
        share = Moves(moves.words[part], moves.targets[part], moves.bonuses[part])
        propose_moves(self.graph, self.snapshot, noise, share, self.batch())
