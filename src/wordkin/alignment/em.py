"""Expectation-maximisation over a whole bitext. Threads find posteriors, and one adds them up in order."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from wordkin.alignment.batches import Batch
from wordkin.alignment.hmm import NEAR, SHORTEST
from wordkin.alignment.index import Index
from wordkin.alignment.languages import PREFIXES, Language
from wordkin.alignment.parameters import SMOOTHING_OF, Expectations, Model, Side, expect
from wordkin.alignment.translations import Table, WordPairs, probabilities, table_of
from wordkin.core.arrays import Float32s, Floats, UInt32s
from wordkin.core.threads import Workers
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch

_BATCHES_FOR_JUMPS = 16
"""Jumps have few parameters, so a sample of the bitext is enough."""
_CLASS_PRIOR = 30.0
"""In jumps, of the kinds that all classes make together."""


class Estimation:
    """Model 1 has plain counts for each direction. The others share the products of their posteriors."""

    def __init__(
        self, model: Model, batches: Sequence[Batch], sides: Sequence[Side], workers: Workers
    ) -> None:
        self._batches, self._workers = batches, workers
        self._is_plain, self._smoothing = model == "ibm1", SMOOTHING_OF[model]
        source, target = (side.language.describe(side.language.words) for side in sides)
        self._words = source, target
        self.index = Index(batches, self._words, 1 if self._is_plain else len(PREFIXES), workers)
        self.sides, self.tables = list(sides), list[Table]()
        self._probabilities = np.zeros((self.index.size, 2), np.float32)

    def iterate(self, model: Model) -> list[float]:
        """One pass. Return each direction's log likelihood before it."""
        self._update_probabilities()
        counts = np.zeros((self.index.size, 2 if self._is_plain else 1))
        nulls = [np.zeros(len(side.nulls)) for side in self.sides]
        jumps, likelihoods = [np.zeros_like(side.jumps) for side in self.sides], [0.0, 0.0]
        steps = self._workers.map(partial(self._expect, model), range(len(self._batches)))
        for batch, (rows, cells, found) in zip(self._batches, steps, strict=True):
            _add_links(rows, cells, counts)
            for direction, outcome in enumerate(found.outcomes):
                _add_nulls(batch, direction, outcome.nulls, nulls[1 - direction][1:])
                jumps[direction][: len(found.jumps[direction])] += found.jumps[direction]
                likelihoods[direction] += float(outcome.log_probs.sum())
        for number, side in enumerate(self.sides):
            nulls[number] += 1e-9 if self._is_plain else 0.1
            side = side._replace(nulls=(nulls[number] / nulls[number].sum()).astype(np.float32))
            self.sides[number] = (
                side._replace(jumps=_smoothed_jumps(jumps[number])) if model == "hmm" else side
            )
        self.tables.clear()
        self.tables = list(self._workers.map(partial(self._table, counts), range(len(self.index.levels))))
        return likelihoods

    def _expect(self, model: Model, number: int) -> tuple[UInt32s, Float32s, Expectations]:
        rows, cells = self.index.cells(number, self._probabilities)
        counts_jumps = number % (len(self._batches) // _BATCHES_FOR_JUMPS + 1) == 0
        return rows, cells, expect(model, self.sides, self._words, self._batches[number], cells, counts_jumps)

    def _table(self, counts: Floats, level: int) -> Table:
        pairs, rows = self.index.levels[level]
        if level:
            of_words, counts = counts, np.zeros((len(pairs.symbols), 1))
            _add_rows(rows, of_words[1:], counts)
        return table_of(pairs, counts, len(self.sides[1].language.group_counts[level]), self._smoothing)

    def _update_probabilities(self) -> None:
        def update(part: slice, words: WordPairs) -> None:
            rows = [level.rows[part] for level in self.index.levels[: len(self.tables)]]
            probabilities(
                self.tables, rows, self._words, words, self._smoothing, self._probabilities[1:][part]
            )

        self._workers.run([partial(update, *part) for part in self.index.parts()])
        if not self.tables:
            self._probabilities += np.array([1 / len(side.known) for side in self._words[::-1]], np.float32)


def first_side(language: Language, class_of: UInt32s) -> Side:
    nulls = np.full(len(language.counts), 1 / len(language.words), np.float32)
    near = 0.5 ** np.abs(np.arange(NEAR) + SHORTEST - 1)
    return Side(
        language, nulls, class_of, np.tile(np.append(0.9 * near / near.sum(), 0.1), (class_of.max() + 1, 1))
    )


def _smoothed_jumps(counts: Floats) -> Floats:
    together = counts.sum(axis=0) + 1
    counts = counts + _CLASS_PRIOR * together / together.sum()
    jumps: Floats = 0.999 * counts / counts.sum(axis=1, keepdims=True) + 0.001 / (NEAR + 1)
    return jumps


@kernel
def _add_links(rows: UInt32s, cells: Float32s, counts: Floats) -> None:
    if counts.shape[1] == 2:
        for cell, row in enumerate(rows):
            counts[row, 0] += cells[cell, 0]
            counts[row, 1] += cells[cell, 1]
        return
    for cell, row in enumerate(rows):
        prefetch(counts, rows[min(cell + AHEAD, len(rows) - 1)])
        counts[row, 0] += np.float64(cells[cell, 0]) * cells[cell, 1]


@kernel
def _add_rows(rows: UInt32s, counts: Floats, sums: Floats) -> None:
    for i, row in enumerate(rows):
        sums[row, 0] += counts[i, 0]


@kernel
def _add_nulls(batch: Batch, direction: int, nulls: Float32s, counts: Floats) -> None:
    words, starts = (batch.source, batch.source_starts) if direction else (batch.target, batch.target_starts)
    for pair in range(len(starts) - 1):
        if batch.cell_starts[pair] < batch.cell_starts[pair + 1]:
            for token in range(starts[pair], starts[pair + 1]):
                counts[words[token]] += max(nulls[token], 0)
