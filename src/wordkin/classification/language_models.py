"""Classifying by Bayes' rule, with a language model for each label."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.classification.scoring import Contributions
from wordkin.core.archive import Archive
from wordkin.core.arrays import Floats, UInt32s
from wordkin.lm.components import Component
from wordkin.lm.mixture import Mixture
from wordkin.lm.model_file import mixture_contents, stored_mixture
from wordkin.lm.symbols import BOUNDARY, FIRST_WORD, UNKNOWN, numbering
from wordkin.text.columns import Sentences

_LN_10 = np.log(10)


@dataclass(frozen=True, eq=False)
class LanguageModelScorer:
    """A `TextScorer` whose score for a label is log P(label) + log P(text | label)."""

    mixture: Mixture
    """Each label has a component, over one vocabulary, whose weight is the label's prior probability."""

    def scores(self, texts: Sentences) -> Floats:
        """Return a row for each text, with a score for each label."""
        symbols = symbols_of(texts, self._number_of)
        starts = texts.starts[:-1] + np.arange(len(texts.starts) - 1)  # The end of each text is scored too.
        sums = [np.add.reduceat(_log_probs(each, symbols), starts) for each in self.mixture.components]
        scores: Floats = np.column_stack(sums) + np.log(self.mixture.weights + 1e-300)
        return scores

    def contributions(self, text: Sentences | None) -> Iterator[Contributions]:
        """Score each word of a text in its context, or each word of the model out of context."""
        names, components = self.mixture.names, self.mixture.components
        if text is None:
            words = slice(1 + FIRST_WORD, 1 + len(names))  # The unigrams follow the root of the trie.
            unigrams = np.column_stack([each.ngrams.log_probs[words] for each in components])
            yield Contributions(unigrams * _LN_10, lambda row: names[FIRST_WORD + row])
            return
        symbols = symbols_of(text, self._number_of)
        log_probs = np.column_stack([_log_probs(each, symbols) for each in components])
        yield Contributions(log_probs, lambda row: names[symbols[row + 1]])

    def contents(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the settings and arrays of the model's file."""
        return mixture_contents(self.mixture)

    @cached_property
    def _number_of(self) -> dict[str, int]:
        return numbering(self.mixture.names)


def language_model_scorer_from(archive: Archive, labels: int) -> LanguageModelScorer:
    """Read and check the language models in a classifier's file."""
    mixture = stored_mixture(archive)
    forms = [component.view.form for component in mixture.components]
    archive.require(forms == ["words"] * labels, "its models do not match its labels")
    return LanguageModelScorer(mixture)


def symbols_of(texts: Sentences, number_of: Mapping[str, int]) -> UInt32s:
    """Number the words of some texts in lower case, with a boundary before the first text and after each."""
    values, numbers = texts.words
    symbols = np.array([number_of.get(word.lower(), UNKNOWN) for word in values], np.uint32)[numbers]
    return np.insert(symbols, texts.starts, BOUNDARY)


def _log_probs(component: Component, symbols: UInt32s) -> Floats:
    """Return the natural log probability of each symbol but the first.

    An unknown word gets 0 under every label, as it would otherwise favour the label with the least text.
    """
    log_probs: Floats = component.score(symbols) * _LN_10 * (symbols[1:] != UNKNOWN)
    return log_probs
