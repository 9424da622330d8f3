"""Making one back-off model of a mixture, which is known as static interpolation.

Each n-gram of a table gets the mixture's probability. The back-off weights then make each context sum to 1.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, UInt32s
from wordkin.kernels.children import Children
from wordkin.lm.arpa_rows import LOG_OF_ZERO
from wordkin.lm.components import Component, word_view
from wordkin.lm.marginals import marginalised
from wordkin.lm.mixture import Mixture, probabilities
from wordkin.lm.ngram_table import (
    NO_FRAGMENTS,
    Fragments,
    Level,
    children_of,
    joined,
    listed_ngrams,
    tabulate,
)
from wordkin.lm.trie import Ngrams, TrieBuilder

LEAST_MASS = 1e-7
"""A smaller remainder is lost in the rounding of the probabilities that were taken from 1."""


class BackoffTable(NamedTuple):
    """Some n-grams, with the log probability of each, by order."""

    levels: list[Level]
    log_probs: list[Float32s]

    @property
    def size(self) -> int:
        """The number of n-grams."""
        return sum(map(len, self.log_probs))

    def contexts_of(self, level: int) -> int:
        """Count the n-grams that may be a context in a level, which is numbered from 0."""
        return len(self.log_probs[level - 1]) if level else 1

    def unlisted_masses(self, level: int) -> tuple[Floats, Floats]:
        """For each context, find what it and its suffix leave for the words that it does not list.

        The ratio of the two is its back-off weight.
        """
        contexts, suffixes = self.levels[level].contexts, self.levels[level].suffixes
        own, shorter = (
            1 - np.bincount(contexts, probabilities(log_probs), self.contexts_of(level))
            for log_probs in (self.log_probs[level], self.log_probs[level - 1][suffixes])
        )
        return np.maximum(own, LEAST_MASS), np.maximum(shorter, LEAST_MASS)


def merged(mixture: Mixture) -> Mixture:
    """Make one model of a mixture of word models, with all their n-grams."""
    if mixture.is_one_word_model:
        return mixture
    order = max(component.ngrams.order for component in mixture.components)
    return as_model(mixture, scored_table(mixture, NO_FRAGMENTS, [1] * (order - 1)))


def scored_table(mixture: Mixture, sample: Fragments, min_counts: Sequence[int]) -> BackoffTable:
    """Give the mixture's probabilities to the n-grams of its word models, and the common ones of a sample."""
    word_models = [component for component in mixture.components if component.view.form == "words"]
    required = joined([part for component in word_models for part in listed_ngrams(component)])
    levels = tabulate(len(mixture.names), required, sample, min_counts)
    # A word model's longer n-grams are all in the table, so its lower orders serve as they were meant to.
    last_steps = (
        component.ngrams if component.view.form == "words" else marginalised(component, sample)
        for component in mixture.components
    )
    totals = mixed_probabilities(mixture, last_steps, levels)
    return BackoffTable(levels, [np.log10(total).clip(LOG_OF_ZERO, 0).astype(np.float32) for total in totals])


def mixed_probabilities(
    mixture: Mixture, last_steps: Iterable[Ngrams], levels: Sequence[Level]
) -> list[Floats]:
    """Find each n-gram's probability. `last_steps` has each model's own n-grams, or their averages."""
    totals = [np.zeros(len(level.words)) for level in levels]
    for component, last_step, weight in zip(mixture.components, last_steps, mixture.weights, strict=True):
        for total, log_probs in zip(totals, _log_probs(component, last_step, levels), strict=True):
            total += weight * probabilities(log_probs)
    return totals


def _log_probs(component: Component, last_step: Ngrams, levels: Sequence[Level]) -> Iterator[Float32s]:
    """Score each level by one model. An n-gram that it lacks gets a back-off and the score of its suffix.

    The numbers for an n-gram's whole context come from `last_step`, and those for its suffix from the model.
    """
    ngrams, view = component.ngrams, component.view
    # For each n-gram of the level before: the score of its target, and the model's node for it as a context.
    scores, nodes = ngrams.log_probs[view.target_of + 1], view.history_of + np.uint32(1)
    yield last_step.log_probs[view.target_of + 1] + component.emissions
    for length, level in enumerate(levels[1:], start=2):
        result = scores = scores[level.suffixes]
        if length <= ngrams.order:
            parents = nodes[level.contexts]
            nodes = events = children_of(ngrams.events, parents, view.target_of[level.words])
            result = _refined(last_step, parents, events, scores)
            scores = result if last_step is ngrams else _refined(ngrams, parents, events, scores)
            if not ngrams.is_shared:
                nodes = children_of(ngrams.contexts, parents, view.history_of[level.words])
        yield result + component.emissions[level.words]


def _refined(ngrams: Ngrams, parents: UInt32s, events: UInt32s, suffix_scores: Float32s) -> Float32s:
    """Take the score of each event that was found, and back off from each other context that was."""
    backed_off = suffix_scores + np.where(parents, ngrams.backoffs[parents], 0)
    return np.where(events, ngrams.log_probs[events], backed_off)


def as_model(mixture: Mixture, table: BackoffTable) -> Mixture:
    """Make a table into a model of words, with the vocabulary and the settings of a mixture."""
    builder = TrieBuilder(is_shared=True)
    for number, (level, log_probs) in enumerate(zip(*table, strict=True)):
        own, shorter = table.unlisted_masses(number) if number else np.ones((2, 1))
        sizes = np.bincount(level.contexts, minlength=table.contexts_of(number))
        events = Children(np.append(0, sizes.cumsum()).astype(np.uint32), level.words)
        builder.add_events(events, log_probs, np.log10(own / shorter).astype(np.float32))
    words = len(mixture.names)
    component = Component("words", word_view(words), np.zeros(words, np.float32), builder.finished())
    return mixture._replace(components=[component], weights=np.ones(1))
