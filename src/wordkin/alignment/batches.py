"""Pairs in the form that kernels take. A cell is one source token with one target token of the same pair."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.alignment.pairs import Lines, Pairs
from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.progress import log
from wordkin.core.threads import slices
from wordkin.kernels.decorators import inline, kernel
from wordkin.text.columns import starts_of

LONGEST = 2000
"""In words on either side."""

_CELLS_PER_BATCH = 1 << 18


class Batch(NamedTuple):
    """A pair's cells lie source word by source word."""

    source: UInt32s
    target: UInt32s
    source_starts: Ints
    target_starts: Ints
    cell_starts: Ints
    """A pair that cannot be aligned has no cells."""
    number: int

    @property
    def cells(self) -> int:
        return int(self.cell_starts[-1])

    def words_of_cells(self) -> tuple[UInt32s, UInt32s]:
        sources, targets = np.empty((2, self.cells), np.uint32)
        _list_cells(self, sources, targets)
        return sources, targets

    def grids(self, of_cells: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """For each pair, a view with a row for each source word."""
        shapes = zip(np.diff(self.source_starts).tolist(), np.diff(self.target_starts).tolist(), strict=True)
        for (start, stop), shape in zip(pairwise(self.cell_starts.tolist()), shapes, strict=True):
            yield of_cells[start:stop].reshape(*(shape if stop > start else (0, 0)), *of_cells.shape[1:])


class Grid(NamedTuple):
    """A pair's cells as one direction sees them: the words that it makes, by those that it is given."""

    made: int
    given: int
    first: int
    made_step: int
    given_step: int


@inline
def grid_of(batch: Batch, pair: int, direction: int) -> Grid:
    first, is_used = batch.cell_starts[pair], batch.cell_starts[pair] < batch.cell_starts[pair + 1]
    sources = (batch.source_starts[pair + 1] - batch.source_starts[pair]) * is_used
    targets = (batch.target_starts[pair + 1] - batch.target_starts[pair]) * is_used
    one: Any = np.int64(1)
    return (
        Grid(sources, targets, first, targets, one)
        if direction
        else Grid(targets, sources, first, one, targets)
    )


@inline
def cell_at(grid: Grid, made: int, given: int) -> np.uint64:
    return np.uint64(grid.first + made * grid.made_step + given * grid.given_step)


def batches_of(pairs: Pairs) -> list[Batch]:
    sources, targets = pairs.lengths
    cells, batches = sources * targets * (np.maximum(sources, targets) <= LONGEST), list[Batch]()
    for part in slices(cells, range(_CELLS_PER_BATCH, int(cells.sum()), _CELLS_PER_BATCH)):
        source, target = (side.starts[part.start : part.stop + 1] for side in pairs)
        batches.append(
            Batch(
                source=pairs.source.columns[0].numbers[source[0] : source[-1]],
                target=pairs.target.columns[0].numbers[target[0] : target[-1]],
                source_starts=source - source[0],
                target_starts=target - target[0],
                cell_starts=starts_of(cells[part]),
                number=len(batches),
            )
        )
    return batches


class Skipped:
    """Counts the pairs that cannot be aligned, to warn of them once."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def note(self, lines: Lines, pairs: Pairs) -> None:
        sources, targets = pairs.lengths
        faults = {
            "an empty side": (sources == 0) != (targets == 0),
            f"over {LONGEST:,} words on a side": np.maximum(sources, targets) > LONGEST,
        }
        for fault, has_it in faults.items():
            if has_it.any():
                self._first.setdefault(fault, f"{lines.name}:{lines.numbers[has_it.argmax()]}")
                self._counts[fault] += int(has_it.sum())

    def warn(self) -> None:
        for fault, count in self._counts.items():
            others = f", like {count - 1:,} more" * (count > 1)
            log.warning(f"{self._first[fault]}: this pair has {fault}, so it gets no links{others}.")


@kernel
def _list_cells(batch: Batch, sources: UInt32s, targets: UInt32s) -> None:
    for pair in range(len(batch.cell_starts) - 1):
        cell, words = (
            batch.cell_starts[pair],
            batch.target[batch.target_starts[pair] : batch.target_starts[pair + 1]],
        )
        if cell < batch.cell_starts[pair + 1]:
            for source in batch.source[batch.source_starts[pair] : batch.source_starts[pair + 1]]:
                for target in words:
                    sources[np.uint64(cell)], targets[np.uint64(cell)] = source, target
                    cell += 1
