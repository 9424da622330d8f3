"""A language model for each label, and Bayes' rule."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Floats, Ints, UInt32s
from wordkin.lm.components import Component, train_component, word_view
from wordkin.lm.mixture import Mixture
from wordkin.lm.model_file import mixture_contents
from wordkin.lm.symbols import BOUNDARY, FIRST_WORD, MARKERS, NAMES, UNKNOWN, frequencies_of, numbering
from wordkin.text.columns import Sentences
from wordkin.text.tokenizing import TextSettings

_LN_10 = np.log(10)


@dataclass(frozen=True, eq=False)
class LanguageModels:
    mixture: Mixture
    """A component for each label, over one vocabulary. Its weight is the label's prior."""

    def scores(self, documents: Sentences) -> Floats:
        starts = documents.starts[:-1] + np.arange(len(documents.starts) - 1)
        symbols, components = _symbols(documents, self._number_of), self.mixture.components
        sums = np.column_stack([np.add.reduceat(_votes(each, symbols), starts) for each in components])
        scores: Floats = sums + np.log(self.mixture.weights + 1e-300)
        return scores

    def evidence(self, document: Sentences | None) -> tuple[Floats, Callable[[int], str]]:
        """Of each word of a text in its context, or of each word of the model out of context."""
        names = self.mixture.names
        if document is None:
            words = slice(1 + FIRST_WORD, 1 + len(names))
            unigrams = np.column_stack([each.ngrams.log_probs[words] for each in self.mixture.components])
            return unigrams * _LN_10, names[FIRST_WORD:].__getitem__
        symbols = _symbols(document, self._number_of)
        votes = np.column_stack([_votes(each, symbols) for each in self.mixture.components])
        return votes, lambda place: names[symbols[place + 1]]

    def contents(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        return mixture_contents(self.mixture)

    @cached_property
    def _number_of(self) -> dict[str, int]:
        return numbering(self.mixture.names)


def _votes(component: Component, symbols: UInt32s) -> Floats:
    """An unknown word would vote for the label with the least text, so it does not vote."""
    votes: Floats = component.score(symbols) * _LN_10 * (symbols[1:] != UNKNOWN)
    return votes


def train_language_models(documents: Sentences, labels: Ints, order: int) -> LanguageModels:
    words = dict.fromkeys(map(str.lower, documents.columns[0].values))
    names = (*NAMES, *(word for word in words if word not in MARKERS))
    symbols, view = _symbols(documents, numbering(names)), word_view(len(names))
    label_at, components = np.repeat(labels, np.diff(documents.starts) + 1), []
    for label in range(labels.max() + 1):
        own = symbols[np.append(True, label_at == label)]
        components.append(
            train_component(str(label), view, own, frequencies_of(own[1:], len(names)), [0] * order)
        )
    return LanguageModels(
        Mixture(names, TextSettings(lowercase=True), components, np.bincount(labels) / len(labels))
    )


def _symbols(documents: Sentences, number_of: dict[str, int]) -> UInt32s:
    """With a boundary before the first text and after each."""
    values, numbers = documents.columns[0]
    symbols = np.array([number_of.get(word.lower(), UNKNOWN) for word in values], np.uint32)[numbers]
    return np.insert(symbols, documents.starts, BOUNDARY)
