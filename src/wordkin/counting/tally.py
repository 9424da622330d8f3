"""Summing a stream of bigram tables on several threads, in little more memory than the sum needs."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.memory import Budget
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import NO_BIGRAMS, PIECE, Bigrams, merged, pack, sorted_bigrams
from wordkin.counting.spilling import merge_runs, write_run

_LEAST_BACKLOG = 8 * PIECE
_BYTES_PER_BIGRAM = 48
"""A bigram takes 16 bytes in the sum and 8 in the backlog, and as much again for a renumbered copy."""
_MOST_RUNS = 32


class Tally:
    """A running sum of bigram tables.

    The sum is held in small consecutive pieces. New tables wait in a backlog, and are then merged into
    one piece at a time, so memory is reused and no merge is long. The backlog may reach half the size of
    the sum, which makes the work of merging linear in the input.

    A sum that outgrows the budget goes to disk as a sorted run, and another is begun.
    """

    def __init__(self, workers: Workers, budget: Budget | None = None) -> None:
        self._workers, self._budget = workers, budget or Budget()
        self._runs: list[Bigrams] = []
        self._pieces: list[Bigrams] = []
        self._backlog: list[Bigrams] = []
        self._backlog_space = _LEAST_BACKLOG

    def add(self, tables: Iterable[Bigrams]) -> None:
        """Add sorted tables to the sum."""
        for table in tables:
            if len(table.pairs):
                self._backlog.append(table)
                self._backlog_space -= len(table.pairs)
            if self._backlog_space <= 0:
                self._merge_backlog()
                spare = self._budget.free // _BYTES_PER_BIGRAM - self._size()
                if spare < _LEAST_BACKLOG:
                    self._spill()
                self._backlog_space = max(_LEAST_BACKLOG, min(self._size() // 2, spare))

    def add_run(self, table: Bigrams) -> None:
        """Add a sorted table by writing it straight to disk."""
        self._store_run(table.pieces())

    def add_renumbered(self, tables: Iterable[Bigrams], as_left: Ints, as_right: Ints) -> None:
        """Add tables after giving each symbol a new number, by the side that it is on."""

        def renumber(table: Bigrams) -> Bigrams:
            return sorted_bigrams(pack(as_left[table.left], as_right[table.right]), table.counts)

        self.add(self._workers.map(renumber, tables))

    def tables(self) -> Iterator[Bigrams]:
        """Give the sum as small tables, in which a bigram may occur more than once."""
        self._flush()
        return chain(self._pieces, *(run.pieces() for run in self._runs))

    def drain(self) -> Iterator[Bigrams]:
        """Give the same tables as `tables`, but free each once it is used, which leaves the tally empty."""
        self._flush()
        return chain(_draining(self._pieces), chain.from_iterable(map(Bigrams.pieces, _draining(self._runs))))

    def result(self) -> Bigrams:
        """Give the sum as one table, which is on disk if any part of the sum was."""
        self._flush()
        if self._runs:
            return write_run(merge_runs(self._runs)) if len(self._runs) > 1 else self._runs[0]
        size = self._size()
        whole = Bigrams(np.empty(size, np.int64), np.empty(size, np.int64))
        columns = zip(NO_BIGRAMS, *self._pieces, strict=True)
        self._workers.run(
            [partial(np.concatenate, parts, out=out) for parts, out in zip(columns, whole, strict=True)]
        )
        return whole

    def _size(self) -> int:
        return sum(len(piece.pairs) for piece in self._pieces)

    def _flush(self) -> None:
        """Empty the backlog, and leave the sum either all in memory or all on disk."""
        if self._backlog:
            self._merge_backlog()
        if self._runs and self._pieces:
            self._spill()

    def _spill(self) -> None:
        self._store_run(_draining(self._pieces))

    def _store_run(self, pieces: Iterable[Bigrams]) -> None:
        self._runs.append(write_run(pieces))
        if len(self._runs) > _MOST_RUNS:
            # Each run holds files open. Merging the smaller half keeps the work low.
            self._runs.sort(key=lambda run: -len(run.pairs))
            self._runs[_MOST_RUNS // 2 :] = [write_run(merge_runs(self._runs[_MOST_RUNS // 2 :]))]

    def _merge_backlog(self) -> None:
        """Cut each waiting table where the pieces begin, and merge each piece with its shares of them."""
        pieces = self._pieces or _even_pieces(self._backlog.pop())
        firsts = np.array([piece.pairs[0] for piece in pieces[1:]], np.int64)
        cuts = [[0, *table.pairs.searchsorted(firsts).tolist(), len(table.pairs)] for table in self._backlog]

        def grow(numbered: tuple[int, Bigrams]) -> list[Bigrams]:
            i, piece = numbered
            shares = [table.part(cut[i], cut[i + 1]) for table, cut in zip(self._backlog, cuts, strict=True)]
            return _even_pieces(merged([piece, merged(shares or [NO_BIGRAMS])]))

        self._pieces = list(chain.from_iterable(self._workers.map(grow, enumerate(_draining(pieces)))))
        self._backlog = []


def _even_pieces(table: Bigrams) -> list[Bigrams]:
    """Copy a table into the fewest pieces of equal size that have no more than `PIECE` bigrams each."""
    parts = -(-len(table.pairs) // PIECE)
    size = -(-len(table.pairs) // parts)
    return [table.part(start, start + size).copy() for start in range(0, len(table.pairs), size)]


def _draining(pieces: list[Bigrams]) -> Iterator[Bigrams]:
    """Yield the items of a list in order, removing each so that it can be freed."""
    pieces.reverse()
    while pieces:
        yield pieces.pop()
