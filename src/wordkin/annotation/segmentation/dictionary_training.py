"""Counting the statistics of words, with jackknifing.

Every word of a treebank is in its dictionary, so a model would trust that too far. In training, each fold
of the treebank therefore sees only what the other folds have shown.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.annotation.segmentation.dictionary import LookUp, WordStatistics
from wordkin.core.arrays import Bytes, Ints, UInt64s
from wordkin.kernels.keys import KeyTable

FOLDS = 10
UNOBSERVED = -1

_SHARES = 0.0, 0.25, 0.6, 0.95
_OFTEN = 3


class Statistic(NamedTuple):
    """This is something to count at each occurrence of a word, and a way to sum the counts up."""

    outcomes: Ints
    """Each occurrence has a small number, or `UNOBSERVED`."""
    summary: Callable[[Ints], Ints]
    """This turns each word's count of each outcome into a byte, which is 0 if there are none."""


class JackknifedStatistics(NamedTuple):
    """This is a dictionary, with what it would hold without each fold."""

    whole: WordStatistics
    without_fold: Bytes

    def held_out(self, folds: Ints) -> LookUp:
        """Make a function that looks up a key for each of these folds, without what that fold has shown."""
        return lambda keys: self.without_fold[folds, self.whole.words.find(keys)]


def count_statistics(keys: UInt64s, folds: Ints, statistics: Sequence[Statistic]) -> JackknifedStatistics:
    """Make a dictionary from occurrences of words, each of which has a key and a fold."""
    words = KeyTable()
    rows = words.add(keys)
    values = np.zeros((FOLDS + 1, len(words) + 1, len(statistics)), np.uint8)
    for column, (outcomes, summary) in enumerate(statistics):
        width = max(int(outcomes.max(initial=0)) + 1, 2)
        cells = rows.astype(np.int64) * width + outcomes
        for fold in range(FOLDS + 1):  # The last number is no fold's, so it leaves nothing out.
            counted = cells[(outcomes != UNOBSERVED) & (folds != fold)]
            counts = np.bincount(counted, minlength=(len(words) + 1) * width)
            values[fold, :, column] = summary(counts.reshape(-1, width))
    return JackknifedStatistics(WordStatistics(words, values[FOLDS].copy()), values[:FOLDS])


def commonest_outcome(counts: Ints) -> Ints:
    """Sum counts up as the number, from 1, of the commonest outcome."""
    return np.where(counts.any(axis=1), counts.argmax(axis=1) + 1, 0)


def share_level(counts: Ints) -> Ints:
    """Sum counts of no and yes up as a rough share of yes, and whether that rests on several cases."""
    totals = counts.sum(axis=1)
    levels = np.searchsorted(_SHARES, counts[:, 1] / np.maximum(totals, 1))
    return np.where(totals > 0, 1 + 2 * levels + (totals >= _OFTEN), 0)
