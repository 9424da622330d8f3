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
from wordkin.classification.options import ClassifierModel, ClassifierOptions
from wordkin.classification.training import train_classifier
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError
from wordkin.core.options import select
from wordkin.counting.inputs import Text
from wordkin.text.learned_tokenizer import GivenTokenizer

_DEFAULTS = select(ClassifierOptions)


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A text classifier for scikit-learn's pipelines, searches and cross-validation.

    `X` holds a text for each sample. It is a list, array or Series of strings, a data frame or 2-D array
    with one column of them, or a list of lists of words. `train_classifier` says more of each parameter.

    Args:
        model: The kind of model, which is `'maxent'`, `'nb'` or `'lm'`.
        classes: Word classes to use as features. These are not the labels, which are `classes_`.
        unlabeled: Raw text or counts to learn word classes from, in every call of `fit`.
        ngrams: The most words in an n-gram.
        bernoulli: Whether naive Bayes uses the presence and absence of features.
        l1: The penalty on the size of each weight.
        l2: The penalty on the square of each weight.
        cutoff: How many times a feature must be seen.
        tokenize: Whether to split punctuation off words.
        tokenizer: An annotator, or the path of one, that splits the texts into words, in any script.
        seed: The same input and seed give the same result.
        as_is: Whether to take data that looks like a mistake.

    Attributes:
        classifier_: The `Classifier` that `fit` has trained.
        classes_: The distinct labels that `fit` was given, in sorted order.

    Example:
        >>> from sklearn.model_selection import cross_val_score
        >>> texts = ["a fine film", "fine, and fun", "far too long", "too dull"]
        >>> cross_val_score(wordkin.TextClassifier(), texts, [1, 1, 0, 0], cv=2)
        array([1., 1.])
    """

    def __init__(
        self,
        model: ClassifierModel = _DEFAULTS["model"],
        *,
        classes: Classes | Sequence[Classes] = _DEFAULTS["classes"],
        unlabeled: Text | None = _DEFAULTS["unlabeled"],
        ngrams: int = _DEFAULTS["ngrams"],
        bernoulli: bool = _DEFAULTS["bernoulli"],
        l1: float = _DEFAULTS["l1"],
        l2: float | None = _DEFAULTS["l2"],
        cutoff: int = _DEFAULTS["cutoff"],
        tokenize: bool = _DEFAULTS["tokenize"],
        tokenizer: GivenTokenizer | None = _DEFAULTS["tokenizer"],
        seed: int = _DEFAULTS["seed"],
        as_is: bool = _DEFAULTS["as_is"],
    ) -> None:
        self.model, self.classes, self.unlabeled = model, classes, unlabeled
        self.ngrams, self.bernoulli, self.tokenize = ngrams, bernoulli, tokenize
        self.l1, self.l2, self.cutoff, self.seed = l1, l2, cutoff, seed
        self.tokenizer, self.as_is = tokenizer, as_is

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        """Train on some texts and their labels.

        Args:
            X: The texts.
            y: A string or a whole number for each text. A missing or continuous label is a `ValueError`.

        Returns:
            This estimator.
        """
        classes, numbers = np.unique(_labels(y), return_inverse=True)
        names = list(map(str, classes))
        self.classifier_ = train_classifier(
            _texts(X), [names[number] for number in numbers], **self.get_params()
        )
        self.classes_ = classes
        # The classifier sorts its labels as strings, so that 10 comes before 2.
        self._columns = list(map(self.classifier_.labels.index, names))
        return self

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        """Give the probability of every label for each text.

        Args:
            X: The texts.

        Returns:
            An array with a row for each text, and a column for each of `classes_`.
        """
        check_is_fitted(self)
        return self.classifier_.predict_proba(_texts(X))[:, self._columns]

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        """Choose the likeliest label for each text.

        Args:
            X: The texts.

        Returns:
            An array of labels, of the type that `fit` was given.

        Example:
            >>> estimator = wordkin.TextClassifier().fit(["a fine film", "far too long"], [1, 0])
            >>> estimator.predict(["Too long!", "Fine."])
            array([0, 1])
        """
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
