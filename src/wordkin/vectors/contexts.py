"""Tables of how often each word (a row) has each context (a column)."""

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
from wordkin.vectors.recipe import Recipe


def adjacent_contexts(counts: Counts, recipe: Recipe, workers: Workers) -> csr_array:
    """The table for a window of one word, which the bigrams hold already."""
    layout = _Layout(counts, recipe)

    def cells(piece: Bigrams) -> Bigrams:
        return sorted_bigrams(layout.cells(piece.left, piece.right), np.tile(piece.counts, 2))

    return layout.table(workers.map(cells, counts.bigrams.pieces()), workers)


def window_contexts(symbols: Iterable[Ints], counts: Counts, recipe: Recipe, workers: Workers) -> csr_array:
    """The table for any window, from the text as `numbered_text` gives it."""
    layout = _Layout(counts, recipe)

    def cells(pairs: tuple[Ints, Ints]) -> Bigrams:
        return Bigrams(*np.unique(layout.cells(*pairs), return_counts=True))

    return layout.table(workers.map(cells, _pairs(symbols, recipe.window, counts.boundary)), workers)


def numbered_text(chunks: Iterable[bytes], counts: Counts, progress: OnProgress) -> Iterator[Ints]:
    """Each chunk of the text that `counts` came from, in the numbers of their words and symbols."""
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
    """The earlier and later symbols of pairs that lie within a window, with no boundary between them."""
    carried = np.full(window, boundary)
    for chunk in chunks:
        symbols = np.concatenate([carried, chunk])
        later = np.arange(window, len(symbols))
        for distance in range(1, window + 1):
            earlier = symbols[later - distance]
            yield earlier, symbols[later]
            later = later[earlier != boundary]
        carried = symbols[-window:]


class _Layout:
    """Which cells of the table a pair of symbols adds to."""

    def __init__(self, counts: Counts, recipe: Recipe) -> None:
        self._shape = len(counts.words), recipe.columns(len(counts.words))
        others = min(recipe.contexts, len(counts.words))
        self._left_column = np.append(np.minimum(np.arange(counts.boundary), others), others + 1)
        self._right_column = self._left_column + (others + 2 if recipe.sides else 0)

    def cells(self, earlier: Ints, later: Ints) -> Ints:
        seen_after = pack(earlier, self._right_column[later])
        seen_before = pack(later, self._left_column[earlier])
        return np.concatenate([seen_after, seen_before])

    def table(self, tables: Iterable[Bigrams], workers: Workers) -> csr_array:
        """The sum of counted cells, less the rows of the two symbols, which come last."""
        tally = Tally(workers)
        tally.add(tables)
        cells = tally.result()
        del tally
        row_starts = cells.pairs.searchsorted(np.arange(self._shape[0] + 1) << 32)
        cells = cells.part(0, row_starts[-1])
        return csr_array((cells.counts.astype(np.float64), cells.right, row_starts), self._shape)
