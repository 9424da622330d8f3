"""The classifier as an estimator for scikit-learn's pipelines, searches and cross-validation."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MultiLabelBinarizer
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
        model: The kind of model, which is `'stack'`, `'maxent'`, `'nb'` or `'lm'`. By default it is a stack,
            or maxent if there is an `l1` or an `l2`.
        class_weight: What to multiply the odds of labels by: a dictionary of factors, or `'balanced'`.
        classes: Word classes to use as features. These are not the labels, which are `classes_`.
        unlabeled: Raw text or counts to learn word classes from, in every call of `fit`.
        ngrams: The most words in an n-gram.
        bernoulli: Whether naive Bayes uses the presence and absence of features.
        l1: Maxent's penalty on the size of each weight.
        l2: Maxent's penalty on the square of each weight.
        cutoff: How many times a feature must be seen.
        tokenize: Whether to split punctuation off words.
        tokenizer: An annotator, or the path of one, that splits the texts into words, in any script.
        seed: The same input and seed give the same result.
        as_is: Whether to take data that looks like a mistake.

    Attributes:
        classifier_: The `Classifier` that `fit` has trained.
        classes_: The distinct labels that `fit` was given, in sorted order. For an indicator matrix
            they are the numbers of its columns.

    Example:
        >>> from sklearn.model_selection import cross_val_score
        >>> texts = ["a fine film", "fine, and fun", "far too long", "too dull"]
        >>> cross_val_score(wordkin.TextClassifier(), texts, [1, 1, 0, 0], cv=2)
        array([1., 1.])
    """

    def __init__(
        self,
        model: ClassifierModel | None = _DEFAULTS["model"],
        *,
        class_weight: str | Mapping[Any, float] | None = None,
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
        self.tokenizer, self.as_is, self.class_weight = tokenizer, as_is, class_weight

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = self.model in (None, "stack")
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        """Train on some texts and their labels.

        Args:
            X: The texts.
            y: A string or a whole number for each text. A missing or continuous label is a `ValueError`.
                For several labels, an indicator matrix, or a list of strings for each text.
            sample_weight: How much each text counts.

        Returns:
            This estimator.
        """
        options = self.get_params()
        options["sample_weight"] = None if sample_weight is None else np.asarray(sample_weight)
        self._gives_lists = _are_lists_of_strings(y)
        if self._gives_lists:
            classes, labels = MultiLabelBinarizer().fit(y).classes_, y
        elif width := _matrix_width(y):
            classes, labels = np.arange(width), y if hasattr(y, "toarray") else np.asarray(y)
        else:
            classes, numbers = np.unique(_labels(y), return_inverse=True)
            labels = [str(label) for label in classes[numbers]]
        name_of = {label: str(label) for label in classes}
        if isinstance(self.class_weight, Mapping):
            options["class_weight"] = {name_of.get(label, label): w for label, w in self.class_weight.items()}
        self.classifier_ = train_classifier(_texts(X), labels, **options)
        self.classes_ = classes
        # The classifier sorts its labels as strings, so that 10 comes before 2.
        self._columns = list(map(self.classifier_.labels.index, name_of.values()))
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
        """Choose the likeliest label for each text, or all those that reach their thresholds.

        Args:
            X: The texts.

        Returns:
            An array of labels, of lists of them, or of indicators, as `fit` was given.

        Example:
            >>> estimator = wordkin.TextClassifier().fit(["a fine film", "far too long"], [1, 0])
            >>> estimator.predict(["Too long!", "Fine."])
            array([0, 1])
        """
        check_is_fitted(self)
        if self.classifier_.is_multilabel:
            answers = self.classifier_.predict(_texts(X))
            if self._gives_lists:
                return np.fromiter(answers, object, len(answers))
            binarizer = MultiLabelBinarizer(classes=list(map(str, self.classes_)))
            return np.asarray(binarizer.fit_transform(answers))
        best = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        """Measure accuracy. With several labels, a text must get all the right ones and no other.

        Args:
            X: The texts.
            y: The right labels, in the form that `fit` was given.
            sample_weight: How much each text counts.

        Returns:
            The share of the texts that are right, from 0 to 1.
        """
        check_is_fitted(self)
        if not self._gives_lists:
            return float(super().score(X, y, sample_weight))
        are_right = [set(found) == set(right) for found, right in zip(self.predict(X), y, strict=True)]
        return float(np.average(are_right, weights=sample_weight))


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


def _are_lists_of_strings(given: Any) -> bool:
    """Tell whether each text has a list of labels, in a list or an array that has one dimension.

    Plain lists of one label each are a column, as they are to scikit-learn.
    """
    if len(getattr(given, "shape", [0])) != 1 or not np.iterable(given):
        return False
    if np.asarray(given, object).shape[1:] == (1,):
        return False
    are_lists = all(isinstance(row, list | tuple | set | np.ndarray) for row in given)
    return are_lists and any(isinstance(label, str) for row in given for label in row)


def _matrix_width(given: Any) -> int:
    """Count the columns of an indicator matrix. A list of labels has none, even if it is one column."""
    shape = given.shape if hasattr(given, "shape") else np.asarray(given, object).shape
    return shape[1] if len(shape) == 2 and shape[1] > 1 else 0


def _labels(given: Any) -> NDArray[Any]:
    """Refuse missing and continuous labels, each of which would become a class."""
    if any(isinstance(row, list | tuple | set) for row in np.asarray(given, object).ravel()):
        raise InputError(
            "y has lists of labels that are not all strings. Convert them with MultiLabelBinarizer."
        )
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
