"""Classifying with a weight for each feature, as naive Bayes and maxent both do."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.classification.feature_names import FeatureOccurrences, stored_occurrences
from wordkin.classification.features import INPUT_COLUMNS, text_features, token_features
from wordkin.classification.scoring import Contributions
from wordkin.core.archive import Archive
from wordkin.core.arrays import Float32s, Floats
from wordkin.loglinear.features import Features, scores_of
from wordkin.loglinear.scorer import Scorer, scorer_from, stored_rows
from wordkin.text.columns import Sentences


@dataclass(frozen=True, eq=False)
class LinearTextScorer:
    """A `TextScorer` whose score for a label is a bias, plus a weight for each of the text's features."""

    scorer: Scorer
    biases: Float32s
    is_binary: bool
    """If this is true, a feature counts once in a text, however often it occurs."""
    occurrences: FeatureOccurrences

    def scores(self, texts: Sentences) -> Floats:
        """Return a row for each text, with a score for each label."""
        sums = scores_of(self._features(texts), self.scorer.weights)[:, : len(self.biases)]
        return sums.astype(np.float64) + self.biases

    def contributions(self, text: Sentences | None) -> Iterator[Contributions]:
        """Give what each feature of a text, or of the model, adds to each label's score."""
        weights = self.scorer.weights[:, : len(self.biases)]
        if text is None:
            yield Contributions(weights[1:].astype(np.float64), self._name)
            return
        features = self._features(text)
        scores = weights[features.rows] * features.every_value()[:, None]
        yield Contributions(scores.astype(np.float64), lambda place: self._name(features.rows[place] - 1))

    def contents(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the settings and arrays of the model's file."""
        settings, arrays = self.scorer.contents(len(self.biases))
        arrays["biases"] = self.biases
        return settings | {"binary": self.is_binary}, arrays | self.occurrences.arrays()

    def _features(self, texts: Sentences) -> Features:
        of_tokens = token_features(self.scorer.features, texts, self.scorer.table.find)
        return text_features(of_tokens, texts, self.is_binary)

    def _name(self, feature: int) -> str:
        return self.occurrences.name(feature, self.scorer.features)


def linear_scorer_from(archive: Archive, labels: int) -> LinearTextScorer:
    """Read and check the linear model in a classifier's file."""
    scorer = scorer_from(archive, INPUT_COLUMNS, labels)
    occurrences = stored_occurrences(archive, scorer.features, len(scorer.table))
    _zeros, biases = stored_rows(archive, "biases", rows=1, labels=labels)
    return LinearTextScorer(scorer, biases[:labels], archive.setting("binary", bool), occurrences)
