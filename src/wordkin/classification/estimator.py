"""The classifier as an estimator for scikit-learn's pipelines, searches and cross-validation."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from wordkin.classification.model import Model
from wordkin.classification.training import train_classifier
from wordkin.core.arrays import Floats
from wordkin.corpus.class_file import Classes
from wordkin.corpus.text import Text


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """X is texts, and y any labels. The parameters are those of `train_classifier`."""

    def __init__(
        self,
        model: Model = "maxent",
        *,
        classes: Classes | Sequence[Classes] = (),
        unlabeled: Text | None = None,
        ngrams: int = 2,
        bernoulli: bool = False,
        l1: float = 0,
        l2: float | None = None,
        cutoff: int = 1,
        tokenize: bool = True,
        seed: int = 0,
    ) -> None:
        self.model, self.classes, self.unlabeled = model, classes, unlabeled
        self.ngrams, self.bernoulli, self.tokenize = ngrams, bernoulli, tokenize
        self.l1, self.l2, self.cutoff, self.seed = l1, l2, cutoff, seed

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        self.classes_, numbers = np.unique(column_or_1d(y), return_inverse=True)
        names = list(map(str, self.classes_))
        self.classifier_ = train_classifier(
            _texts(X), [names[number] for number in numbers], **self.get_params()
        )
        self._columns = list(map(self.classifier_.labels.index, names))
        return self

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        check_is_fitted(self)
        return self.classifier_.predict_proba(_texts(X))[:, self._columns]

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        best = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels


def _texts(given: Any) -> Any:
    """Iterating over a data frame would give the names of its columns."""
    return np.asarray(given) if hasattr(given, "columns") else given
