"""Tables of how often each word (a row) has each context (a column).

A context is a neighbouring word, on a given side if the sides are counted apart.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from wordkin.core.arrays import Ints
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, pack, sorted_bigrams
from wordkin.counting.counts import Counts
from wordkin.counting.tally import Tally
from wordkin.text.vocabulary import Vocabulary
from wordkin.vectors.options import EmbeddingOptions


def column_count(words: int, options: EmbeddingOptions) -> int:
    """Count the columns of the table.

    Each side has one for each of the commonest words, one for all other words, and one for the boundary.
    """
    per_side = min(options["contexts"], words) + 2
    return 2 * per_side if options["sides"] else per_side


def adjacent_contexts(counts: Counts, options: EmbeddingOptions, workers: Workers) -> csr_array:
    """Make the table for a window of one word, which needs only the bigrams."""
    layout = _ContextLayout(counts, options)

    def cells(piece: Bigrams) -> Bigrams:
        return sorted_bigrams(layout.cells(piece.left, piece.right), np.tile(piece.counts, 2))

    return layout.table(workers.map(cells, counts.bigrams.pieces()), workers)


def window_contexts(
    symbols: Iterable[Ints], counts: Counts, options: EmbeddingOptions, workers: Workers
) -> csr_array:
    """Make the table for any window, from the text as `numbered_text` gives it."""
    layout = _ContextLayout(counts, options)

    def cells(pairs: tuple[Ints, Ints]) -> Bigrams:
        return Bigrams(*np.unique(layout.cells(*pairs), return_counts=True))

    pairs = _pairs(symbols, options["window"], counts.boundary)
    return layout.table(workers.map(cells, pairs), workers)


def numbered_text(chunks: Iterable[bytes], counts: Counts, progress: OnProgress) -> Iterator[Ints]:
    """Yield each chunk of the text that `counts` came from, in the numbers of their words and symbols."""
    number_of = {word: number for number, word in enumerate(counts.words)}

    @cache
    def numbers(token: str) -> tuple[int, ...]:
        return tuple(number_of.get(word, counts.rare) for word in counts.settings.apply(token))

    done = 0
    for chunk in chunks:
        vocabulary = Vocabulary()
        tokens = vocabulary.encode(chunk)
        parts = [(counts.boundary,), *map(numbers, vocabulary.words())]
        symbols = np.fromiter(chain.from_iterable(map(parts.__getitem__, tokens.tolist())), np.int64)
        yield symbols
        done += int(np.count_nonzero(symbols != counts.boundary))
        progress(Progress("Counting contexts", min(done / counts.tokens, 1), f"{done:,} tokens"))


def _pairs(chunks: Iterable[Ints], window: int, boundary: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield the earlier and later symbols of all pairs within a window that no boundary separates."""
    carried = np.full(window, boundary)
    for chunk in chunks:
        symbols = np.concatenate([carried, chunk])
        later = np.arange(window, len(symbols))
        for distance in range(1, window + 1):
            earlier = symbols[later - distance]
            yield earlier, symbols[later]
            later = later[earlier != boundary]
        carried = symbols[-window:]


class _ContextLayout:
    """The arrangement of the table, which says what column each symbol has on each side."""

    def __init__(self, counts: Counts, options: EmbeddingOptions) -> None:
        self._shape = len(counts.words), column_count(len(counts.words), options)
        other_column = min(options["contexts"], len(counts.words))
        boundary_column = other_column + 1
        self._left_column = np.append(np.minimum(np.arange(counts.boundary), other_column), boundary_column)
        self._right_column = self._left_column
        if options["sides"]:
            self._right_column = self._left_column + boundary_column + 1

    def cells(self, earlier: Ints, later: Ints) -> Ints:
        """Give the two cells that each pair of symbols adds to, each packed as a row and a column."""
        seen_after = pack(earlier, self._right_column[later])
        seen_before = pack(later, self._left_column[earlier])
        return np.concatenate([seen_after, seen_before])

    def table(self, tables: Iterable[Bigrams], workers: Workers) -> csr_array:
        """Sum counted cells into the table, leaving out the rows of the rare token and the boundary."""
        tally = Tally(workers)
        tally.add(tables)
        cells = tally.result()
        del tally  # Its pieces are as large as the result.
        row_starts = cells.pairs.searchsorted(np.arange(self._shape[0] + 1) << 32)
        cells = cells.part(0, row_starts[-1])
        return csr_array((cells.counts.astype(np.float64), cells.right, row_starts), self._shape)
