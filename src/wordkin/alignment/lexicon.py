"""Listing the translations of words that a model has learned."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.alignment.options import LexiconOptions
from wordkin.alignment.parameters import AlignerParameters
from wordkin.alignment.translations import SMOOTHING_OF
from wordkin.alignment.vocabularies import WHOLE_WORDS
from wordkin.core.arrays import Floats

_NEARLY_ZERO = 1e-30
_Z = 1.96
"""A 95% interval reaches this many standard deviations each way."""


class Translation(NamedTuple):
    """One row of an aligner's lexicon.

    Attributes:
        word: A source word, or in a reverse lexicon a target word.
        translation: A word of the other side.
        probability: The share of the word's links that go to this translation.
        links: How many links the two words are expected to have in the training text.
        occurrences: How often the word occurs there.
        confidence: The low end of a 95% interval for the share of the word's occurrences that have such a
            link. It is 0.21 at most for a word that was seen once.
    """

    word: str
    translation: str
    probability: float
    links: float
    occurrences: int
    confidence: float


def likeliest_translations(parameters: AlignerParameters, options: LexiconOptions) -> Iterator[Translation]:
    """List each word's translations by their share of its links, and the words by their best confidence."""
    table = parameters.tables[WHOLE_WORDS]
    source, target = (side.vocabulary for side in parameters.sides)
    # Row 0 of the table stands for no pair, and words are numbered from 1.
    sources = np.repeat(np.arange(len(table.pairs.starts) - 1), np.diff(table.pairs.starts))
    targets = table.pairs.symbols[1:].astype(np.int64)
    if options["reverse"]:
        ours, theirs = target, source
        given, generated, counts = targets, sources, table.reverse_counts[1:]
    else:
        ours, theirs = source, target
        given, generated, counts = sources, targets, table.forward_counts[1:]

    shares = counts / np.bincount(given, counts)[given].clip(_NEARLY_ZERO)
    kept = np.flatnonzero(shares >= max(options["threshold"], _NEARLY_ZERO))
    kept = kept[np.lexsort((-shares[kept], given[kept]))]
    ranks = np.arange(len(kept)) - given[kept].searchsorted(given[kept])
    kept = kept[ranks < options["top"]]
    words, occurrences = given[kept], ours.counts[given[kept]]
    links = SMOOTHING_OF[parameters.model].unshrunk(counts[kept].astype(np.float64))
    # One occurrence may have several links to a repeated word, but is still one piece of evidence.
    confidences = wilson_lower_bound(np.minimum(links, occurrences), occurrences)
    order = np.argsort(-confidences[words.searchsorted(words)], kind="stable")
    columns = words, generated[kept], shares[kept], links, occurrences.astype(np.int64), confidences
    rows = zip(*(column[order].tolist() for column in columns), strict=True)
    return (
        Translation(ours.words[word - 1], theirs.words[other - 1], *figures) for word, other, *figures in rows
    )


def wilson_lower_bound(successes: Floats, trials: Floats) -> Floats:
    """Find the lower root p of (successes - trials p)² = z² trials p (1 - p), with no cancellation."""
    spread = _Z * np.sqrt(successes * (1 - successes / trials) + _Z**2 / 4)
    bounds: Floats = successes**2 / trials / (successes + _Z**2 / 2 + spread)
    return bounds
