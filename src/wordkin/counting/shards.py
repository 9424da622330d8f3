"""Counts that stay on a Dask cluster. Of S shards, number w % S has all the bigrams that word w is in.

Every step is a plain task over files, so Dask can redo whatever a lost worker held.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, UInt32s, for_kernels
from wordkin.core.memory import Budget
from wordkin.core.progress import OnProgress, Progress, plural
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import NO_BIGRAMS, Bigrams, grouped, merged, pack, sorted_bigrams
from wordkin.counting.counts import Counts, WordCounts
from wordkin.counting.dask_client import Client, Future, results
from wordkin.counting.tally import Tally


@dataclass(frozen=True)
class Shard:
    """The bigrams of every S-th word, as rows of neighbours. Word w has the row w // S.

    Attributes:
        number: The shard's own number, which is w % S for each of its words.
        shards: S, the number of shards.
        starts: Where the rows start. A row is at starts[row]:starts[row + 1] in `neighbours` and `counts`.
        neighbours: 2v for each v that follows the row's word, and 2v + 1 for each v that precedes it.
        counts: How often each neighbour does so.
        repeats: How often each row's word follows itself, which `neighbours` leaves out.
        frequencies: The count of each row's word.
    """

    number: int
    shards: int
    starts: Ints
    neighbours: UInt32s
    counts: Ints
    repeats: Ints
    frequencies: Ints

    def __sizeof__(self) -> int:
        """Give the size of the arrays, as Dask sends a task to where most of its data is."""
        return self.neighbours.nbytes + self.counts.nbytes + 3 * self.starts.nbytes

    def bigrams(self) -> Bigrams:
        """List the bigrams that start with the shard's words. No two shards list the same one."""
        words = self.number + self.shards * np.arange(len(self.repeats))
        follows, is_repeated = self.neighbours & 1 == 0, self.repeats > 0
        pairs = pack(
            np.repeat(words, np.diff(self.starts))[follows], self.neighbours[follows].astype(np.int64) >> 1
        )
        repeats = Bigrams(pack(words, words)[is_repeated], self.repeats[is_repeated])
        return merged([Bigrams(pairs, self.counts[follows]), repeats])


class _ShardStatistics(NamedTuple):
    """What the client needs to know of some words without fetching their bigrams."""

    frequencies: Ints
    degrees: Ints
    distinct_bigrams: int


@dataclass(frozen=True, eq=False)
class ShardedCounts(WordCounts):
    """Counts whose words are in this process, and whose bigrams are in `Shard`s on the workers."""

    client: Client = field(repr=False)
    shards: Sequence[Future] = field(repr=False)

    def on_shards(self, function: Callable[..., Any], *arguments: Any) -> list[Future]:
        """Start `function(shard, *arguments)` for each shard."""
        return [self.client.submit(function, shard, *arguments, pure=False) for shard in self.shards]

    def broadcast(self, value: Any) -> Future:
        """Send a value to the cluster once, for each worker that needs it to fetch."""
        return self.client.submit(_unwrap, _OpaqueValue(value), pure=False)

    @cached_property
    def _statistics(self) -> _ShardStatistics:
        """The statistics of all the shards together."""
        frequencies, degrees = np.zeros((2, self.boundary + 1), np.int64)
        of_shards = results(self.client, self.on_shards(_statistics_of))
        for number, of_shard in enumerate(of_shards):
            words = slice(number, None, len(of_shards))
            frequencies[words], degrees[words] = of_shard.frequencies, of_shard.degrees
        return _ShardStatistics(frequencies, degrees, sum(each.distinct_bigrams for each in of_shards))

    @property
    def frequencies(self) -> Ints:
        return self._statistics.frequencies

    @property
    def degrees(self) -> Ints:
        """The number of distinct neighbours of each word and symbol, with its two sides counted apart."""
        return self._statistics.degrees

    @property
    def distinct_bigrams(self) -> int:
        return self._statistics.distinct_bigrams

    def grouped(self, group_of: Ints) -> Bigrams:
        total = NO_BIGRAMS
        for table in self.on_shards(_grouped, self.broadcast(group_of)):
            total = merged([total, self._fetched(table)])
        return total

    def gathered(self, workers: Workers, budget: Budget, progress: OnProgress) -> Counts:
        """Fetch all the bigrams into temporary files, so that this process holds only one shard at a time."""
        tally = Tally(workers, budget)
        for number, shard in enumerate(self.shards):
            progress(Progress("Gathering", number / len(self.shards), plural(len(self.shards), "shard")))
            tally.add_run(self._fetched(self.client.submit(Shard.bigrams, shard, pure=False)))
        return Counts(
            self.words,
            self.settings,
            self.min_count,
            self.rare_words,
            tally.result(),
            tokenizer=self.tokenizer,
        )

    def _fetched(self, table: Future) -> Bigrams:
        return Bigrams(*map(for_kernels, results(self.client, [table])[0]))


def sharded(client: Client, tables: Sequence[Future], symbols: int, shards: int) -> list[Future]:
    """Build shards from tables whose words have their final numbers, and whose pairs need not be sorted."""
    partitions = [client.submit(_partition, table, shards, pure=False) for table in tables]
    futures = []
    for number in range(shards):
        shares = [client.submit(getitem, partition, number, pure=False) for partition in partitions]
        futures.append(client.submit(_build_shard, number, shards, symbols, *shares, pure=False))
    return futures


@dataclass(frozen=True, eq=False)
class _OpaqueValue:
    """A wrapper that keeps Dask from searching a large value for tasks."""

    value: Any


def _unwrap(wrapper: _OpaqueValue) -> Any:
    return wrapper.value


def _partition(table: Bigrams, shards: int) -> list[Bigrams]:
    """Split a table into a share for each shard, whose pairs are of a row and a neighbour.

    A bigram goes to the shards of both its words, but only once if its word follows itself.
    """
    left, right, counts = table.left, table.right, table.counts
    differ = left != right
    words = np.concatenate([left, right[differ]])
    keys = pack(words // shards, np.concatenate([2 * right, 2 * left[differ] + 1]))
    owners, counts = (words % shards).astype(np.uint16), np.concatenate([counts, counts[differ]])
    shares = np.split(owners.argsort(kind="stable"), np.bincount(owners, minlength=shards).cumsum()[:-1])
    return [sorted_bigrams(keys[share], counts[share]) for share in shares]


def _build_shard(number: int, shards: int, symbols: int, *shares: Bigrams) -> Shard:
    """Merge one shard's shares of all the tables."""
    table = merged([Bigrams(*map(for_kernels, share)) for share in shares])
    rows, neighbours = table.left, table.pairs.astype(np.uint32)
    frequencies, repeats = np.zeros((2, len(range(number, symbols, shards))), np.int64)
    np.add.at(frequencies, rows, table.counts * (neighbours & 1 == 0))
    is_repeat = neighbours == 2 * (number + shards * rows)
    repeats[rows[is_repeat]] = table.counts[is_repeat]
    starts = rows[~is_repeat].searchsorted(np.arange(len(repeats) + 1))
    return Shard(
        number, shards, starts, neighbours[~is_repeat], table.counts[~is_repeat], repeats, frequencies
    )


def _statistics_of(shard: Shard) -> _ShardStatistics:
    distinct = np.count_nonzero(shard.neighbours & 1 == 0) + np.count_nonzero(shard.repeats)
    return _ShardStatistics(shard.frequencies, np.diff(shard.starts), int(distinct))


def _grouped(shard: Shard, group_of: Ints) -> Bigrams:
    return grouped(shard.bigrams(), for_kernels(group_of))
