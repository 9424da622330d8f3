"""Listing the translations of words that a model has learned."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.alignment.options import LexiconOptions
from wordkin.alignment.parameters import AlignerParameters
from wordkin.alignment.vocabularies import WHOLE_WORDS

_NEARLY_ZERO = 1e-30


class Translation(NamedTuple):
    """One row of an aligner's lexicon.

    Attributes:
        word: A source word, or in a reverse lexicon a target word.
        translation: A word of the other side.
        probability: The share of the word's links that go to this translation.
    """

    word: str
    translation: str
    probability: float


def likeliest_translations(parameters: AlignerParameters, options: LexiconOptions) -> Iterator[Translation]:
    """List each word's translations by their share of its links, the greatest first."""
    table = parameters.tables[WHOLE_WORDS]
    source_words, target_words = (side.vocabulary.words for side in parameters.sides)
    # Row 0 of the table stands for no pair, and words are numbered from 1.
    sources = np.repeat(np.arange(len(table.pairs.starts) - 1), np.diff(table.pairs.starts))
    targets = table.pairs.symbols[1:].astype(np.int64)
    if options["reverse"]:
        words, translations = target_words, source_words
        given, generated, counts = targets, sources, table.reverse_counts[1:]
    else:
        words, translations = source_words, target_words
        given, generated, counts = sources, targets, table.forward_counts[1:]

    shares = counts / np.bincount(given, counts)[given].clip(_NEARLY_ZERO)
    kept = np.flatnonzero(shares >= max(options["threshold"], _NEARLY_ZERO))
    kept = kept[np.lexsort((-shares[kept], given[kept]))]
    ranks = np.arange(len(kept)) - given[kept].searchsorted(given[kept])
    kept = kept[ranks < options["top"]]
    rows = zip(given[kept].tolist(), generated[kept].tolist(), shares[kept].tolist(), strict=True)
    return (Translation(words[word - 1], translations[other - 1], share) for word, other, share in rows)
