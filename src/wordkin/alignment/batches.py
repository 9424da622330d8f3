"""Sentence pairs in the form that kernels take.

A cell is one source token with one target token of the same pair, and so a link that there could be.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.alignment.pairs import SentencePairs, words_of
from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.threads import slices
from wordkin.kernels.decorators import inline, kernel
from wordkin.text.columns import starts_of

FORWARD, REVERSE = 0, 1
"""These are the directions that generate the target and the source."""
LONGEST_SENTENCE = 2000
"""A pair with more words than this on either side is not aligned."""

_CELLS_PER_BATCH = 1 << 18


class PairBatch(NamedTuple):
    """Some consecutive pairs, as numbered words. A pair's cells lie source word by source word."""

    source: UInt32s
    target: UInt32s
    source_starts: Ints
    target_starts: Ints
    cell_starts: Ints
    """A pair that cannot be aligned has no cells."""
    number: int
    """This is its place among the batches of its bitext."""

    @property
    def cells(self) -> int:
        return int(self.cell_starts[-1])

    def given_tokens(self, direction: int) -> UInt32s:
        """Choose the side whose words a direction is given. It generates those of the other."""
        return self.target if direction else self.source

    def words_of_cells(self) -> tuple[UInt32s, UInt32s]:
        """List the source word and the target word of every cell."""
        sources, targets = np.empty((2, self.cells), np.uint32)
        _list_cells(self, sources, targets)
        return sources, targets

    def grids(self, of_cells: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """Yield each pair's part of an array over the cells, as a view with a row for each source word."""
        shapes = zip(np.diff(self.source_starts).tolist(), np.diff(self.target_starts).tolist(), strict=True)
        for (start, stop), shape in zip(pairwise(self.cell_starts.tolist()), shapes, strict=True):
            yield of_cells[start:stop].reshape(*(shape if stop > start else (0, 0)), *of_cells.shape[1:])


class CellGrid(NamedTuple):
    """A pair's cells as one direction sees them: the words that it generates, by those that it is given."""

    generated: int
    given: int
    first: int
    """This is the first cell. The steps are the distances between the cells of neighbouring words."""
    generated_step: int
    given_step: int


@inline
def grid_of(batch: PairBatch, pair: int, direction: int) -> CellGrid:
    """Lay out a pair's cells. Multiplying by `is_used` empties a skipped pair's grid without a branch."""
    first, is_used = batch.cell_starts[pair], batch.cell_starts[pair] < batch.cell_starts[pair + 1]
    sources = (batch.source_starts[pair + 1] - batch.source_starts[pair]) * is_used
    targets = (batch.target_starts[pair + 1] - batch.target_starts[pair]) * is_used
    one: Any = np.int64(1)  # Both branches must give the same types.
    return (
        CellGrid(sources, targets, first, targets, one)
        if direction
        else CellGrid(targets, sources, first, one, targets)
    )


@inline
def cell_at(grid: CellGrid, generated: int, given: int) -> np.uint64:
    return np.uint64(grid.first + generated * grid.generated_step + given * grid.given_step)


def batches_of(pairs: SentencePairs) -> list[PairBatch]:
    """Cut some pairs into batches of about the same number of cells."""
    sources, targets = pairs.lengths
    cells = np.where(np.maximum(sources, targets) <= LONGEST_SENTENCE, sources * targets, 0)
    batches: list[PairBatch] = []
    for part in slices(cells, range(_CELLS_PER_BATCH, int(cells.sum()), _CELLS_PER_BATCH)):
        source, target = (side.starts[part.start : part.stop + 1] for side in pairs)
        batches.append(
            PairBatch(
                source=words_of(pairs.source).numbers[source[0] : source[-1]],
                target=words_of(pairs.target).numbers[target[0] : target[-1]],
                source_starts=source - source[0],
                target_starts=target - target[0],
                cell_starts=starts_of(cells[part]),
                number=len(batches),
            )
        )
    return batches


@kernel
def _list_cells(batch: PairBatch, sources: UInt32s, targets: UInt32s) -> None:
    for pair in range(len(batch.cell_starts) - 1):
        cell = batch.cell_starts[pair]
        words = batch.target[batch.target_starts[pair] : batch.target_starts[pair + 1]]
        if cell < batch.cell_starts[pair + 1]:
            for source in batch.source[batch.source_starts[pair] : batch.source_starts[pair + 1]]:
                for target in words:
                    sources[np.uint64(cell)], targets[np.uint64(cell)] = source, target
                    cell += 1
