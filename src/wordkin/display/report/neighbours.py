"""What stands beside the words of each class in a text."""

from itertools import pairwise
from typing import Literal, TypedDict

import numpy as np

from wordkin.counting.bigrams import Bigrams, grouped, pack, sorted_bigrams
from wordkin.counting.counts import Counts

Side = Literal["before", "after"]

NEIGHBOUR_CLASSES = 6
NEIGHBOUR_WORDS = 10
MOST_MAP_ROWS = 1024


class CommonestNeighbours(TypedDict):
    """The classes and words that most often stand on one side of each class, with their counts."""

    classes: list[list[tuple[int, int]]]
    words: list[list[tuple[str, int]]]


class HeatMap(TypedDict):
    """The counts of class bigrams. Where there are many classes, they are summed in bands."""

    band: int
    """This many classes, which are adjacent in the tree, share a row or a column."""
    cells: list[list[int]]
    """cells[a][b] is how often a word of band b follows one of band a."""


class ClassNeighbourhoods:
    """The neighbours of classes in a text. Here a class is known by its place in the page's order.

    Two places follow the classes: one for the words that have no class, and one for the line boundary.
    """

    def __init__(self, counts: Counts, place_of: dict[str, int], classes: int) -> None:
        self._counts, self._classes = counts, classes
        unlisted, boundary = classes, classes + 1
        places = (place_of.get(word, unlisted) for word in counts.words)
        self._places = np.array([*places, unlisted, boundary])

    def neighbours(self, side: Side) -> CommonestNeighbours:
        """List the commonest classes and words on one side of each class."""
        bigrams = self._counts.bigrams
        own, other = (bigrams.right, bigrams.left) if side == "before" else (bigrams.left, bigrams.right)
        by_word = sorted_bigrams(pack(self._places[own], other), bigrams.counts)
        by_class = sorted_bigrams(pack(by_word.left, self._places[by_word.right]), by_word.counts)
        is_word = by_word.right < self._counts.rare
        words = self._commonest(Bigrams(by_word.pairs[is_word], by_word.counts[is_word]), NEIGHBOUR_WORDS)
        return CommonestNeighbours(
            classes=self._commonest(by_class, NEIGHBOUR_CLASSES),
            words=[[(self._counts.words[word], times) for word, times in row] for row in words],
        )

    def heat_map(self) -> HeatMap:
        """Count the bigrams of bands of classes, leaving out boundaries and words with no class."""
        band = -(-self._classes // MOST_MAP_ROWS)
        bands = -(-self._classes // band)
        band_of = np.where(self._places < self._classes, self._places // band, bands)
        table = grouped(self._counts.bigrams, band_of)
        cells = np.zeros((bands + 1, bands + 1), np.int64)
        cells[table.left, table.right] = table.counts
        return HeatMap(band=band, cells=cells[:bands, :bands].tolist())

    def _commonest(self, table: Bigrams, top: int) -> list[list[tuple[int, int]]]:
        """List the `top` symbols to the right of each class in `table`, with their counts."""
        rows = []
        for start, stop in pairwise(table.left.searchsorted(np.arange(self._classes + 1))):
            row = table.part(start, stop)
            best = (-row.counts).argsort(kind="stable")[:top]  # Ties keep their order.
            rows.append(list(zip(row.right[best].tolist(), row.counts[best].tolist(), strict=True)))
        return rows
