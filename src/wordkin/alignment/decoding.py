"""Choosing the links of some pairs from a finished model's posteriors."""

import reprlib
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import FORWARD, LONGEST_SENTENCE, REVERSE, PairBatch, cell_at, grid_of
from wordkin.alignment.bracketing import LONGEST_BRACKETED, best_bracketing
from wordkin.alignment.link_formats import Link, links_text
from wordkin.alignment.options import Decoding
from wordkin.alignment.pairs import SentencePairs, words_of
from wordkin.alignment.parameters import AlignerParameters
from wordkin.alignment.posteriors import find_posteriors
from wordkin.alignment.symmetrization import symmetrized
from wordkin.alignment.translations import SMOOTHING_OF, PairedWords, fill_probabilities, look_up
from wordkin.alignment.vocabularies import normalized
from wordkin.core.arrays import Bools, Float32s, Floats, Ints, Matrix
from wordkin.core.pictures import notebook_html
from wordkin.kernels.decorators import kernel

NO_SCORE = -99.0
"""This is the score of a pair that cannot be aligned."""

_POSTERIOR_THRESHOLD = 0.5
_ITG_THRESHOLD = 0.3
_ONE_WAY_THRESHOLD = 0.35
_AGAINST_NULL = -1.0
"""In place of a threshold, this asks for each word's likeliest link, unless null is likelier."""


class Alignment(NamedTuple):
    """The links that an aligner finds in one sentence pair.

    Attributes:
        links: The positions `(i, j)`, from 0, of each linked source word and target word, in order.
        posteriors: The probability of each link, as the mean of the two directions'.
        score: The pair's log10 probability per word, as the mean of the two directions'. It is -99 for a
            pair that cannot be aligned, such as one with an empty side.
    """

    links: list[Link]
    posteriors: list[float]
    score: float

    def __repr__(self) -> str:
        posteriors = reprlib.repr([round(posterior, 3) for posterior in self.posteriors])
        return f"Alignment(links={reprlib.repr(self.links)}, posteriors={posteriors}, score={self.score:.4f})"

    def _repr_html_(self) -> str:
        return notebook_html(self)


class TokenLinks(NamedTuple):
    """The links of some pairs, whose ends are numbered among all the tokens of their side."""

    sources: Ints
    targets: Ints
    posteriors: Float32s

    def taken(self, which: Bools | Ints) -> "TokenLinks":
        """Keep some of the links."""
        return TokenLinks(self.sources[which], self.targets[which], self.posteriors[which])


class _LinkedCells(NamedTuple):
    """The links of a batch, pair after pair."""

    cells: Ints
    pair_starts: Ints
    sources: Ints
    """These are the positions of the links' words within their sentences, as are `targets`."""
    targets: Ints


class LinkDecoder:
    """A model that has looked up the words of some pairs, and can align any batch of those pairs."""

    def __init__(self, parameters: AlignerParameters, pairs: SentencePairs) -> None:
        self._parameters = parameters
        source, target = (
            side.vocabulary.properties_of(
                normalized(words_of(sentences).values, parameters.lowercase, parameters.composes_accents)
            )
            for side, sentences in zip(parameters.sides, pairs, strict=True)
        )
        self._words = source, target

    def posteriors(self, batch: PairBatch) -> tuple[Float32s, Floats]:
        """Find each cell's posterior in both directions, and each pair's score."""
        cells = self.translation_probabilities(batch)
        return cells, self.turn_into_posteriors(batch, cells)

    def turn_into_posteriors(self, batch: PairBatch, cells: Float32s) -> Floats:
        """Replace a batch's translation probabilities by its posteriors, and return each pair's score."""
        model, sides = self._parameters.model, self._parameters.sides
        found = find_posteriors(model, sides, self._words, batch, cells, counts_jumps=False)
        forward, reverse = found.directions
        targets, sources = (np.diff(starts).clip(1) for starts in (batch.target_starts, batch.source_starts))
        scores = (forward.log_probs / targets + reverse.log_probs / sources) / (2 * np.log(10))
        return np.where(np.diff(batch.cell_starts), scores, NO_SCORE)

    def alignments(self, batch: PairBatch, decode: Decoding, threshold: float | None) -> list[Alignment]:
        """Align each pair of a batch."""
        cells, scores = self.posteriors(batch)
        means = _mean_posteriors(cells)
        if self._parameters.model == "ibm1" and threshold is None and decode != "itg":
            threshold = _AGAINST_NULL  # Model 1's posteriors are too flat for a threshold.
            if decode == "posterior":
                decode = "grow-diag-final-and"
        is_linked = _choose_links(batch, cells, means, decode, threshold)
        return list(_alignments_of(batch, is_linked, means, scores))

    def token_links(self, batch: PairBatch) -> TokenLinks:
        """List the links of a batch that are likelier than not."""
        cells, _ = self.posteriors(batch)
        means = _mean_posteriors(cells)
        linked = _linked_cells(batch, means > _POSTERIOR_THRESHOLD)
        pairs = np.repeat(np.arange(len(linked.pair_starts) - 1), np.diff(linked.pair_starts))
        sources, targets = batch.source_starts[pairs], batch.target_starts[pairs]
        return TokenLinks(sources + linked.sources, targets + linked.targets, means[linked.cells])

    def default_lines(self, batch: PairBatch) -> bytes:
        """Write a line of the default links for each pair, where possible without an object for each link."""
        if self._parameters.model == "ibm1":
            alignments = self.alignments(batch, "posterior", threshold=None)
            return "".join(f"{links_text(each.links)}\n" for each in alignments).encode()
        cells, _ = self.posteriors(batch)
        linked = _linked_cells(batch, _mean_posteriors(cells) > _POSTERIOR_THRESHOLD)
        # Each distinct link is spelled once, and the line end is one more piece of text after them.
        codes, numbers = np.unique(linked.sources * LONGEST_SENTENCE + linked.targets, return_inverse=True)
        spelled = ("{}-{} ".format(*divmod(code, LONGEST_SENTENCE)) for code in codes.tolist())
        pieces, line_end = np.array([*spelled, "\n"], object), len(codes)
        text = "".join(pieces[np.insert(numbers, linked.pair_starts[1:], line_end)].tolist())
        return text.replace(" \n", "\n").encode()

    def translation_probabilities(self, batch: PairBatch) -> Float32s:
        """Look up the probability of each cell's target word given its source word, and the reverse."""
        cells = np.empty((batch.cells, 2), np.float32)
        self._look_up(PairedWords(*batch.words_of_cells()), cells)
        return cells

    def _look_up(self, words: PairedWords, out: Float32s) -> None:
        tables, smoothing = self._parameters.tables, SMOOTHING_OF[self._parameters.model]
        fill_probabilities(tables, look_up(tables, *self._words, words), self._words, words, smoothing, out)


def _mean_posteriors(cells: Float32s) -> Float32s:
    return (cells[:, FORWARD] + cells[:, REVERSE]) / 2


def _choose_links(
    batch: PairBatch, cells: Float32s, means: Float32s, decode: Decoding, threshold: float | None
) -> Bools:
    """Tell which cells are links, from their posteriors in both directions and the means of those."""

    def threshold_or(default: float) -> float:
        return default if threshold is None else threshold

    def one_way(direction: int) -> Bools:
        is_linked = np.zeros(batch.cells, bool)
        _choose_partners(batch, cells, direction, float(threshold_or(_ONE_WAY_THRESHOLD)), is_linked)
        return is_linked

    if decode == "posterior":
        return means > threshold_or(_POSTERIOR_THRESHOLD)
    if decode == "forward":
        return one_way(FORWARD)
    if decode == "reverse":
        return one_way(REVERSE)
    if decode == "itg":
        is_linked = means > threshold_or(_POSTERIOR_THRESHOLD)  # Pairs too long to bracket keep these.
        gains = means - np.float32(threshold_or(_ITG_THRESHOLD))
        for own_gains, grid in zip(batch.grids(gains), batch.grids(is_linked), strict=True):
            if max(grid.shape) <= LONGEST_BRACKETED:
                _set_links(grid, best_bracketing(own_gains))
        return is_linked
    is_linked = one_way(FORWARD)
    for grid, reverse in zip(batch.grids(is_linked), batch.grids(one_way(REVERSE)), strict=True):
        _set_links(grid, symmetrized(_links_in(grid), _links_in(reverse), decode))
    return is_linked


def _set_links(grid: Bools, links: list[Link]) -> None:
    grid[:] = False
    for link in links:
        grid[link] = True


def _links_in(grid: Bools) -> set[Link]:
    return {(i, j) for i, j in np.argwhere(grid).tolist()}


def _linked_cells(batch: PairBatch, is_linked: Bools) -> _LinkedCells:
    cells = np.flatnonzero(is_linked)
    pair_starts = cells.searchsorted(batch.cell_starts)
    pair = np.repeat(np.arange(len(pair_starts) - 1), np.diff(pair_starts))
    sources, targets = np.divmod(cells - batch.cell_starts[pair], np.diff(batch.target_starts)[pair])
    return _LinkedCells(cells, pair_starts, sources, targets)


def _alignments_of(
    batch: PairBatch, is_linked: Bools, means: Float32s, scores: Floats
) -> Iterator[Alignment]:
    linked = _linked_cells(batch, is_linked)
    links = list(zip(linked.sources.tolist(), linked.targets.tolist(), strict=True))
    posteriors = means[linked.cells].clip(max=1).tolist()
    for (start, stop), score in zip(pairwise(linked.pair_starts.tolist()), scores.tolist(), strict=True):
        yield Alignment(links[start:stop], posteriors[start:stop], score)


@kernel
def _choose_partners(
    batch: PairBatch, cells: Matrix[np.float32], direction: int, threshold: float, is_linked: Bools
) -> None:
    """Link each generated word to its best partner, if their mean posterior is above the threshold.

    With a negative threshold, only this direction's posterior counts, and it must be above that of null.
    """
    for pair in range(len(batch.cell_starts) - 1):
        grid = grid_of(batch, pair, direction)
        for j in range(grid.generated):
            best, top, null = 0, -1.0, 1.0
            for i in range(grid.given):
                own, other = cells[cell_at(grid, j, i), direction], cells[cell_at(grid, j, i), 1 - direction]
                posterior = own if threshold < 0 else (own + other) / 2
                null -= own
                if posterior > top:
                    best, top = i, posterior
            is_linked[cell_at(grid, j, best)] = top > (null - 1e-6 if threshold < 0 else threshold)
