"""The classifier as an estimator for scikit-learn's pipelines, searches and cross-validation."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from wordkin.classes.class_file import Classes
from wordkin.classification.model import Model
from wordkin.classification.training import train_classifier
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError
from wordkin.counting.inputs import Text


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A text classifier with scikit-learn's interface. The parameters are those of `train_classifier`.

    X holds a text for each sample. It is a list, array or Series of strings, a data frame or 2-D array
    with one column of them, or a list of lists of words. y holds a string or a whole number for each.
    """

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
        as_is: bool = False,
    ) -> None:
        self.model, self.classes, self.unlabeled = model, classes, unlabeled
        self.ngrams, self.bernoulli, self.tokenize = ngrams, bernoulli, tokenize
        self.l1, self.l2, self.cutoff, self.seed = l1, l2, cutoff, seed
        self.as_is = as_is

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        classes, numbers = np.unique(_labels(y), return_inverse=True)
        names = list(map(str, classes))
        self.classifier_ = train_classifier(
            _texts(X), [names[number] for number in numbers], **self.get_params()
        )
        self.classes_, self._columns = classes, list(map(self.classifier_.labels.index, names))
        return self

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        check_is_fitted(self)
        return self.classifier_.predict_proba(_texts(X))[:, self._columns]

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        best = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels


def _texts(given: Any) -> Any:
    """Take the one column of a table. Iterating over a data frame would give the names of its columns."""
    shape = getattr(given, "shape", ())
    if len(shape) < 2:
        return given
    if shape[1:] != (1,):
        raise InputError(
            f"X has the shape {shape}, but must hold one text for each row. "
            "Pass the column of texts alone, or join the columns into one."
        )
    return np.asarray(given).ravel()


def _labels(given: Any) -> NDArray[Any]:
    """Refuse missing and continuous labels, each of which would become a class."""
    labels: NDArray[Any] = column_or_1d(given, warn=True)
    # Each is looked at as an object, because NumPy turns a NaN among strings into the string "nan".
    for row, label in enumerate(np.asarray(given, object).ravel()):
        is_whole = isinstance(label, Real | np.bool_) and float(label).is_integer()
        if not (is_whole or isinstance(label, str)):
            raise InputError(
                f"y has {label!r} in row {row}, but a label is a string or a whole number. "
                "Drop rows whose label is missing or NaN, and put continuous values into bins."
            )
    return labels
