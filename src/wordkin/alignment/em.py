"""Expectation-maximisation over a whole bitext. Threads find posteriors, and one adds them up in order."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import FORWARD, REVERSE, PairBatch
from wordkin.alignment.cooccurrences import CooccurrenceIndex
from wordkin.alignment.fertility import (
    FERTILITIES,
    FERTILITY_LEVEL,
    expected_fertilities,
    fertility_groups,
)
from wordkin.alignment.hmm import JUMP_KINDS, LOWEST_JUMP, NEAR_JUMPS
from wordkin.alignment.options import AlignmentModel
from wordkin.alignment.parameters import SideParameters
from wordkin.alignment.posteriors import BatchExpectations, find_posteriors
from wordkin.alignment.translations import (
    SMOOTHING_OF,
    PairedWords,
    TranslationTable,
    fill_probabilities,
    table_of,
)
from wordkin.alignment.vocabularies import PREFIX_LENGTHS, WHOLE_WORDS, SideVocabulary
from wordkin.core.arrays import Float32s, Floats, Matrix, UInt32s
from wordkin.core.threads import Workers
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch

_BATCHES_FOR_JUMPS = 16
"""Jumps have few parameters, so a sample of the bitext is enough."""
_CLASS_PRIOR = 30.0
"""Each class gets this many extra jumps, in the proportions that all the classes have together."""
_GROUP_PRIOR = 2.0
"""Each group of words gets this many extra tokens, with the fertilities that all the groups have together."""


class _BatchCounts(NamedTuple):
    """This is what the E step finds in one batch."""

    rows: UInt32s
    """Each cell has its row in the index."""
    cells: Float32s
    """Each cell has its posterior in each direction."""
    others: BatchExpectations
    fertilities: list[Floats]
    """If fertilities are learned, each direction has those that are expected of its given tokens."""


class AlignerEstimation:
    """The state of EM between its passes.

    Model 1 has plain counts for each direction. The other models train the two directions to agree: both
    count the product of their posteriors.
    """

    def __init__(
        self,
        model: AlignmentModel,
        batches: Sequence[PairBatch],
        sides: Sequence[SideParameters],
        workers: Workers,
        *,
        learns_fertility: bool,
    ) -> None:
        self._batches, self._workers, self._learns_fertility = batches, workers, learns_fertility
        self._is_model_1, self._smoothing = model == "ibm1", SMOOTHING_OF[model]
        source, target = (side.vocabulary.properties_of(side.vocabulary.words) for side in sides)
        self._words = source, target
        levels = 1 if self._is_model_1 else len(PREFIX_LENGTHS)
        self.index = CooccurrenceIndex(batches, self._words, levels, workers)
        self.sides, self.tables = list(sides), list[TranslationTable]()
        self._probabilities = np.zeros((self.index.size, 2), np.float32)

    def iterate(self, model: AlignmentModel) -> list[float]:
        """Make one pass, and return each direction's log likelihood before it."""
        self._update_probabilities()
        counts = np.zeros((self.index.size, 2 if self._is_model_1 else 1))
        nulls = [np.zeros(len(side.nulls)) for side in self.sides]
        jumps = [np.zeros_like(side.jumps) for side in self.sides]
        fertilities = self._fertility_counts() if model == "hmm" and self._learns_fertility else None
        log_likelihoods = [0.0, 0.0]

        expect = partial(self._expect, model, counts_fertilities=fertilities is not None)
        for batch, found in zip(self._batches, self._workers.map(expect, self._batches), strict=True):
            _add_links(found.rows, found.cells, counts)
            for direction, (result, jump_counts) in enumerate(zip(*found.others, strict=True)):
                _add_nulls(batch, direction, result.nulls, nulls[1 - direction][1:])
                if len(jump_counts):
                    jumps[direction] += jump_counts
                if fertilities is not None:
                    groups = fertility_groups(self._words[direction], batch.given_tokens(direction))
                    np.add.at(fertilities[direction], groups, found.fertilities[direction])
                log_likelihoods[direction] += float(result.log_probs.sum())

        for number, side in enumerate(self.sides):
            nulls[number] += 1e-9 if self._is_model_1 else 0.1
            self.sides[number] = side._replace(
                nulls=(nulls[number] / nulls[number].sum()).astype(np.float32),
                jumps=_smoothed_jumps(jumps[number]) if model == "hmm" else side.jumps,
                fertilities=None if fertilities is None else _smoothed_fertilities(fertilities[number]),
            )
        self.tables.clear()  # The old tables are freed before the new ones are made.
        self.tables = list(self._workers.map(partial(self._table, counts), range(len(self.index.levels))))
        return log_likelihoods

    def _fertility_counts(self) -> list[Floats]:
        """Allocate each side's counts of fertilities."""
        groups = (side.vocabulary.group_counts[FERTILITY_LEVEL] for side in self.sides)
        return [np.zeros((len(each), FERTILITIES)) for each in groups]

    def _expect(self, model: AlignmentModel, batch: PairBatch, *, counts_fertilities: bool) -> _BatchCounts:
        rows, cells = self.index.gather(batch.number, self._probabilities)
        counts_jumps = batch.number % (len(self._batches) // _BATCHES_FOR_JUMPS + 1) == 0
        found = find_posteriors(model, self.sides, self._words, batch, cells, counts_jumps=counts_jumps)
        directions = (FORWARD, REVERSE) if counts_fertilities else ()
        return _BatchCounts(rows, cells, found, [expected_fertilities(batch, cells, d) for d in directions])

    def _table(self, word_counts: Floats, level: int) -> TranslationTable:
        """Make a level's table from the counts of links between whole words."""
        pairs, rows = self.index.levels[level]
        if level == WHOLE_WORDS:
            counts = word_counts
        else:
            counts = np.zeros((len(pairs.symbols), 1))
            _add_rows(rows, word_counts[1:], counts)
        _, target = self.sides
        return table_of(pairs, counts, len(target.vocabulary.group_counts[level]), self._smoothing)

    def _update_probabilities(self) -> None:
        """Work out the translation probabilities of all the pairs of words. At first they are uniform."""

        def update(part: slice, words: PairedWords) -> None:
            rows = [level.rows[part] for level in self.index.levels[: len(self.tables)]]
            out = self._probabilities[1:][part]
            fill_probabilities(self.tables, rows, self._words, words, self._smoothing, out)

        self._workers.run([partial(update, *part) for part in self.index.parts()])
        if not self.tables:
            source, target = self._words
            self._probabilities += np.array([1 / len(target.numbers), 1 / len(source.numbers)], np.float32)


def initial_side(vocabulary: SideVocabulary, class_of: UInt32s) -> SideParameters:
    """Start a side with uniform nulls, and with jumps that favour the next word."""
    nulls = np.full(len(vocabulary.counts), 1 / len(vocabulary.words), np.float32)
    near = 0.5 ** np.abs(np.arange(NEAR_JUMPS) + LOWEST_JUMP - 1)
    jumps = np.append(0.9 * near / near.sum(), 0.1)
    return SideParameters(vocabulary, nulls, class_of, np.tile(jumps, (class_of.max() + 1, 1)))


def _smoothed_jumps(counts: Floats) -> Floats:
    """Turn each class's counts of jumps into probabilities, none of which is near 0."""
    return 0.999 * _smoothed(counts, _CLASS_PRIOR) + 0.001 / JUMP_KINDS


def _smoothed_fertilities(counts: Floats) -> Float32s:
    return _smoothed(counts, _GROUP_PRIOR).astype(np.float32)


def _smoothed(counts: Floats, prior: float) -> Floats:
    """Turn each row of counts into probabilities, drawn towards those of all the rows together."""
    together = counts.sum(axis=0) + 1
    counts = counts + prior * together / together.sum()
    probabilities: Floats = counts / counts.sum(axis=1, keepdims=True)
    return probabilities


@kernel
def _add_links(rows: UInt32s, cells: Matrix[np.float32], counts: Matrix[np.float64]) -> None:
    """Add each cell's two posteriors to its row: apart if there are two columns, or else their product."""
    if counts.shape[1] == 2:
        for cell, row in enumerate(rows):
            counts[row, 0] += cells[cell, 0]
            counts[row, 1] += cells[cell, 1]
        return
    for cell, row in enumerate(rows):
        prefetch(counts, rows[min(cell + AHEAD, len(rows) - 1)])
        counts[row, 0] += np.float64(cells[cell, 0]) * cells[cell, 1]


@kernel
def _add_rows(rows: UInt32s, counts: Matrix[np.float64], sums: Matrix[np.float64]) -> None:
    for i, row in enumerate(rows):
        sums[row, 0] += counts[i, 0]


@kernel
def _add_nulls(batch: PairBatch, direction: int, nulls: Float32s, counts: Floats) -> None:
    """Add each generated token's posterior of coming from null to the count of its word."""
    words, starts = (batch.source, batch.source_starts) if direction else (batch.target, batch.target_starts)
    for pair in range(len(starts) - 1):
        if batch.cell_starts[pair] < batch.cell_starts[pair + 1]:
            for token in range(starts[pair], starts[pair + 1]):
                counts[words[token]] += max(nulls[token], 0)
