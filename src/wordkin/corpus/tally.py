"""Summing a stream of bigram tables on several threads, in little more memory than the sum needs."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.threads import Workers
from wordkin.corpus.bigrams import PIECE, Bigrams, merged, pack, sorted_bigrams

_LEAST_BACKLOG = 8 * PIECE
_NOTHING = Bigrams(np.empty(0, np.int64), np.empty(0, np.int64))


class Tally:
    """The sum so far, in small consecutive pieces, and a backlog of tables to merge into them.

    Each piece is replaced by itself, so memory is reused and no merge is long. The backlog may reach
    half the size of the sum, which makes the work of merging linear in the input.
    """

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._pieces: list[Bigrams] = []
        self._backlog: list[Bigrams] = []
        self._room = _LEAST_BACKLOG

    def add(self, tables: Iterable[Bigrams]) -> None:
        for table in tables:
            if len(table.pairs):
                self._backlog.append(table)
                self._room -= len(table.pairs)
            if self._room <= 0:
                self._merge_backlog()

    def add_renumbered(self, tables: Iterable[Bigrams], as_left: Ints, as_right: Ints) -> None:
        """Add tables after giving each symbol a new number, by the side that it is on."""

        def renumber(table: Bigrams) -> Bigrams:
            return sorted_bigrams(pack(as_left[table.left], as_right[table.right]), table.counts)

        self.add(self._workers.map(renumber, tables))

    def pieces(self) -> list[Bigrams]:
        if self._backlog:
            self._merge_backlog()
        return self._pieces

    def drain(self) -> Iterator[Bigrams]:
        """The pieces, each let go as soon as it has been used."""
        return _draining(self.pieces())

    def result(self) -> Bigrams:
        size = sum(len(piece.pairs) for piece in self.pieces())
        whole = Bigrams(np.empty(size, np.int64), np.empty(size, np.int64))
        columns = zip(_NOTHING, *self.pieces(), strict=True)
        self._workers.run(
            [partial(np.concatenate, parts, out=out) for parts, out in zip(columns, whole, strict=True)]
        )
        return whole

    def _merge_backlog(self) -> None:
        pieces = self._pieces or _even_pieces(self._backlog.pop())
        firsts = np.array([piece.pairs[0] for piece in pieces[1:]], np.int64)
        cuts = [[0, *table.pairs.searchsorted(firsts).tolist(), len(table.pairs)] for table in self._backlog]

        def grow(numbered: tuple[int, Bigrams]) -> list[Bigrams]:
            i, piece = numbered
            shares = [table.part(cut[i], cut[i + 1]) for table, cut in zip(self._backlog, cuts, strict=True)]
            return _even_pieces(merged([piece, merged(shares or [_NOTHING])]))

        self._pieces = list(chain.from_iterable(self._workers.map(grow, enumerate(_draining(pieces)))))
        self._backlog = []
        self._room = max(_LEAST_BACKLOG, sum(len(piece.pairs) for piece in self._pieces) // 2)


def _even_pieces(table: Bigrams) -> list[Bigrams]:
    parts = -(-len(table.pairs) // PIECE)
    size = -(-len(table.pairs) // parts)
    return [table.part(start, start + size).copy() for start in range(0, len(table.pairs), size)]


def _draining(pieces: list[Bigrams]) -> Iterator[Bigrams]:
    pieces.reverse()
    while pieces:
        yield pieces.pop()
