"""From a finished model and some pairs to their links."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from wordkin.alignment.batches import LONGEST, Batch, cell_at, grid_of
from wordkin.alignment.bracketing import LONGEST_BRACKETED, best_bracketing
from wordkin.alignment.index import Index
from wordkin.alignment.languages import Words, folded
from wordkin.alignment.link_formats import Link, links_text
from wordkin.alignment.links import Heuristic, joined
from wordkin.alignment.pairs import Pairs
from wordkin.alignment.parameters import SMOOTHING_OF, Parameters, expect
from wordkin.alignment.translations import WordPairs, look_up, probabilities
from wordkin.core.arrays import Bools, Float32s, Floats, Ints
from wordkin.core.threads import Workers
from wordkin.kernels.decorators import kernel

Decoding = Literal["posterior", "itg", "forward", "reverse", Heuristic]

NO_SCORE = -99.0

_THRESHOLD_OF = {"posterior": 0.5, "itg": 0.3}
_ONE_WAY_THRESHOLD, _AGAINST_NULL = 0.35, -1.0


class Alignment(NamedTuple):
    links: list[Link]
    posteriors: list[float]
    """Of each link: the mean of the two directions'."""
    score: float
    """The mean over the two directions of the log10 probability per word."""


class Decoder:
    """For the words of some pairs."""

    def __init__(self, parameters: Parameters, pairs: Pairs) -> None:
        self._parameters = parameters
        source, target = (
            side.language.describe(folded(values, parameters.lowercase, parameters.composes_accents))
            for side, values in zip(parameters.sides, (each.columns[0].values for each in pairs), strict=True)
        )
        self._words: tuple[Words, Words] = source, target

    def _look_up(self, words: WordPairs, out: Float32s) -> None:
        model, tables = self._parameters.model, self._parameters.tables
        probabilities(
            tables, look_up(tables, *self._words, words), self._words, words, SMOOTHING_OF[model], out
        )

    def _cells(self, batch: Batch) -> Float32s:
        self._look_up(WordPairs(*batch.words_of_cells()), cells := np.empty((batch.cells, 2), np.float32))
        return cells

    def posteriors(self, batch: Batch) -> tuple[Float32s, Floats]:
        """Of each cell in both directions; and each pair's score."""
        model, sides, cells = self._parameters.model, self._parameters.sides, self._cells(batch)
        forward, reverse = expect(model, sides, self._words, batch, cells, counts_jumps=False).outcomes
        targets, sources = (np.diff(starts).clip(1) for starts in (batch.target_starts, batch.source_starts))
        scores = (forward.log_probs / targets + reverse.log_probs / sources) / (2 * np.log(10))
        return cells, np.where(np.diff(batch.cell_starts), scores, NO_SCORE)

    def alignments(self, batch: Batch, decode: Decoding, threshold: float | None) -> list[Alignment]:
        cells, scores = self.posteriors(batch)
        means = (cells[:, 0] + cells[:, 1]) / 2
        if self._parameters.model == "ibm1" and threshold is None:
            # Its posteriors are too flat for a threshold.
            decode = "grow-diag-final-and" if decode == "posterior" else decode
            threshold = None if decode == "itg" else _AGAINST_NULL
        least = _THRESHOLD_OF.get(decode, _ONE_WAY_THRESHOLD) if threshold is None else threshold
        if decode in ("posterior", "itg"):
            is_linked = means > (_THRESHOLD_OF["posterior"] if threshold is None else threshold)
            if decode == "itg":
                _bracket(batch, means - np.float32(least), is_linked)
        elif decode in ("forward", "reverse"):
            is_linked = self._one_way(batch, cells, int(decode == "reverse"), least)
        else:
            is_linked, other = (self._one_way(batch, cells, direction, least) for direction in (0, 1))
            for linked, reverse in zip(batch.grids(is_linked), batch.grids(other), strict=True):
                _mark(linked, joined(_marked(linked), _marked(reverse), decode))
        return list(_collected(batch, is_linked, means, scores))

    def lines(self, batch: Batch) -> bytes:
        """The default links as text, without a Python object for each."""
        if self._parameters.model == "ibm1":
            return "".join(
                f"{links_text(each.links)}\n" for each in self.alignments(batch, "posterior", None)
            ).encode()
        cells, _ = self.posteriors(batch)
        _, edges, sources, targets = _linked_cells(
            batch, (cells[:, 0] + cells[:, 1]) / 2 > _THRESHOLD_OF["posterior"]
        )
        codes, numbers = np.unique(sources * LONGEST + targets, return_inverse=True)
        names = np.array([*(f"{code // LONGEST}-{code % LONGEST} " for code in codes.tolist()), "\n"], object)
        return (
            "".join(names[np.insert(numbers, edges[1:], len(codes))].tolist()).replace(" \n", "\n").encode()
        )

    def _one_way(self, batch: Batch, cells: Float32s, direction: int, least: float) -> Bools:
        is_linked = np.zeros(batch.cells, bool)
        _choose_partners(batch, cells, direction, float(least), is_linked)
        return is_linked


class IndexedDecoder(Decoder):
    """For the training text. It gives the same results, and looks up each pair of words only once."""

    def __init__(self, parameters: Parameters, pairs: Pairs, index: Index, workers: Workers) -> None:
        super().__init__(parameters, pairs)
        self._index, self._of_pairs = index, np.zeros((index.size, 2), np.float32)
        workers.run(
            [partial(self._look_up, words, self._of_pairs[1:][part]) for part, words in index.parts()]
        )

    def _cells(self, batch: Batch) -> Float32s:
        return self._index.cells(batch.number, self._of_pairs)[1]


def _bracket(batch: Batch, gains: Float32s, is_linked: Bools) -> None:
    for grid, linked in zip(batch.grids(gains), batch.grids(is_linked), strict=True):
        if max(grid.shape) <= LONGEST_BRACKETED:
            _mark(linked, best_bracketing(grid))


def _mark(grid: Bools, links: list[Link]) -> None:
    grid[:] = False
    for link in links:
        grid[link] = True


def _marked(grid: Bools) -> set[Link]:
    return {(i, j) for i, j in np.argwhere(grid).tolist()}


def _linked_cells(batch: Batch, is_linked: Bools) -> tuple[Ints, Ints, Ints, Ints]:
    """Those cells, where each pair's begin, and their source and target places."""
    cells = np.flatnonzero(is_linked)
    edges = cells.searchsorted(batch.cell_starts)
    pair = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    sources, targets = np.divmod(cells - batch.cell_starts[pair], np.diff(batch.target_starts)[pair])
    return cells, edges, sources, targets


def _collected(batch: Batch, is_linked: Bools, means: Float32s, scores: Floats) -> Iterator[Alignment]:
    cells, edges, sources, targets = _linked_cells(batch, is_linked)
    links, posteriors = (
        list(zip(sources.tolist(), targets.tolist(), strict=True)),
        means[cells].clip(max=1).tolist(),
    )
    for (start, stop), score in zip(pairwise(edges.tolist()), scores.tolist(), strict=True):
        yield Alignment(links[start:stop], posteriors[start:stop], score)


@kernel
def _choose_partners(batch: Batch, cells: Float32s, direction: int, least: float, is_linked: Bools) -> None:
    """Each word's best by the mean posterior, or if `least` is negative by its own, against null."""
    for pair in range(len(batch.cell_starts) - 1):
        grid = grid_of(batch, pair, direction)
        for j in range(grid.made):
            best, top, null = 0, -1.0, 1.0
            for i in range(grid.given):
                own, other = cells[cell_at(grid, j, i), direction], cells[cell_at(grid, j, i), 1 - direction]
                posterior, null = own if least < 0 else (own + other) / 2, null - own
                if posterior > top:
                    best, top = i, posterior
            is_linked[cell_at(grid, j, best)] = top > (null - 1e-6 if least < 0 else least)
