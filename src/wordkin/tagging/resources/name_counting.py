"""Counting the entity types of the labelled words, and of their stems and n-grams."""

import numpy as np

from wordkin.core.arrays import Bools, Floats, Ints, UInt32s
from wordkin.kernels.keys import KeyTable
from wordkin.tagging.resources.names import NameStatistics, ngrams_of, stems_of, summaries
from wordkin.tagging.resources.tables import HashedRows
from wordkin.tagging.states import TaggingTask
from wordkin.text.columns import column_of
from wordkin.text.entities import kind_of, type_of

_SMOOTHING = 2.0
"""Each n-gram is taken to be in so many more words, whose types are those of the average word."""
_LEAST_PRIOR = 1e-4
_UNLABELLED = -1


class NameCounter:
    """This makes `NameStatistics` from any part of a task's tokens. It cuts each word up only once."""

    def __init__(self, task: TaggingTask) -> None:
        self._words = task.tokens.sentences.words
        self._types, self._type_of_token = _entity_types(task)
        self._stems, self._ngrams = stems_of(self._words.values), ngrams_of(self._words.values)
        self._stem_table, self._ngram_table = KeyTable(), KeyTable()
        self._stem_rows = self._stem_table.add(self._stems.keys)
        self._ngram_rows = self._ngram_table.add(self._ngrams.keys)

    def statistics(self, is_counted: Bools) -> NameStatistics:
        """Count those of some tokens whose type is known."""
        is_counted = is_counted & (self._type_of_token != _UNLABELLED)
        counts = np.zeros((len(self._words.values), len(self._types)))
        np.add.at(counts, (self._words.numbers[is_counted], self._type_of_token[is_counted]), 1)
        # For n-grams each distinct word counts once, since new words are more like rare words than common.
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        priors = shares.sum(axis=0) / max(shares.sum(), 1) + _LEAST_PRIOR
        return NameStatistics(
            self._types,
            stems=self._stem_summaries(counts),
            ngrams=self._ngram_ratios(shares, priors),
            log_priors=np.log(priors).astype(np.float32),
        )

    def _stem_summaries(self, counts: Floats) -> HashedRows:
        rows, words, is_whole = self._stem_rows, self._stems.words, self._stems.cuts == 0
        as_word = _sums(counts, words[is_whole], rows[is_whole], self._stem_table)
        as_stem = _sums(counts, words, rows, self._stem_table)
        codes = np.column_stack([summaries(as_word), summaries(as_stem)])
        return HashedRows(self._stem_table, codes.astype(np.uint16))

    def _ngram_ratios(self, shares: Floats, priors: Floats) -> HashedRows:
        sums = _sums(shares, self._ngrams.words, self._ngram_rows, self._ngram_table)
        ratios = (sums / priors + _SMOOTHING) / (sums.sum(axis=1, keepdims=True) + _SMOOTHING)
        return HashedRows(self._ngram_table, np.log(ratios).astype(np.float32))


def _sums(of_words: Floats, words: Ints, rows: UInt32s, table: KeyTable) -> Floats:
    """Add the counts of each of `words` to the matching one of `rows`, of which a table has one for a key."""
    return np.column_stack([np.bincount(rows, each[words], len(table) + 1) for each in of_words.T])


def _entity_types(task: TaggingTask) -> tuple[list[str], Ints]:
    """List the types, with "O" first, and number that of each token, if all its possible states agree."""
    states = task.states
    of_states = (
        "" if is_outside else type_of(label) or kind_of(label)
        for label, is_outside in zip(states.labels.tolist(), states.is_outside, strict=True)
    )
    types = column_of(["", *of_states])
    numbers, candidates = types.numbers[1:].astype(np.int64), task.candidates()
    highest = np.where(candidates, numbers, 0).max(axis=1)
    lowest = np.where(candidates, numbers, len(types.values)).min(axis=1)
    return ["O", *types.values[1:]], np.where(highest == lowest, highest, _UNLABELLED)[task.right]
