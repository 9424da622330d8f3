"""Choosing the texts that cross-validation holds out."""

from itertools import pairwise

import numpy as np

from wordkin.classification.labels import TextLabels
from wordkin.core.arrays import Ints
from wordkin.text.columns import Sentences, numbered

_FOLDS = 4
_ENOUGH_TEXTS = 4000
"""Once so many texts have been held out, more folds would only take time."""


def folds_of(texts: Sentences, labels: TextLabels, training_texts: int) -> list[Ints]:
    """List the texts of each fold. Any that come after the training texts are dev data, and the first fold.

    Copies of a text stay together, as a model that has learned one would seem to be good at the others.
    """
    words, spans = texts.words.numbers, pairwise(texts.starts[: training_texts + 1].tolist())
    _, groups = numbered(words[start:stop].tobytes() for start, stop in spans)
    _, firsts = np.unique(groups, return_index=True)
    count = max(_FOLDS, training_texts // _ENOUGH_TEXTS)
    fold_of_text = _fold_numbers(_rarest_labels(labels)[firsts], count)[groups]

    folds = [np.arange(training_texts, labels.text_count)]
    for fold in range(count):
        if sum(map(len, folds)) < _ENOUGH_TEXTS:
            folds.append(np.flatnonzero(fold_of_text == fold))
    return [fold for fold in folds if len(fold)]


def _fold_numbers(labels: Ints, count: int) -> Ints:
    """Share each label's texts evenly among so many folds, in runs.

    Neighbours in a file are often of one day or one author, which new texts will not be.
    """
    order = labels.argsort(kind="stable")
    dealt = np.arange(len(labels)) % count
    numbers = np.empty_like(dealt)
    numbers[order] = dealt[np.lexsort([dealt, labels[order]])]
    return numbers


def _rarest_labels(labels: TextLabels) -> Ints:
    """Give each text the rank by size of its rarest label, or the number of labels if it has none."""
    ranks = labels.sizes().argsort(kind="stable").argsort()
    rarest = np.full(labels.text_count, len(ranks))
    np.minimum.at(rarest, labels.texts, ranks[labels.numbers])
    return rarest
