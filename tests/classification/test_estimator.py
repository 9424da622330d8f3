"""`TextClassifier` keeps scikit-learn's conventions."""

import inspect

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import DataConversionWarning, SkipTestWarning
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator, parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

import wordkin

TEXTS = ["fine fun", "dull slow", "fun film", "slow film"]
LABELS = ["good", "bad", "good", "bad"]


class OnNumbers(wordkin.TextClassifier):
    """This validates rows of numbers and spells them as texts: scikit-learn's checks have no other data."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = False
        tags.input_tags.two_d_array = True
        return tags

    def fit(self, X, y, sample_weight=None):  # noqa: N803
        return super().fit(spelled(validate_data(self, X)), y, sample_weight)

    def predict(self, X):  # noqa: N803
        is_multilabel = hasattr(self, "classifier_") and self.classifier_.is_multilabel
        return super().predict(spelled(X) if is_multilabel else X)

    def predict_proba(self, X):  # noqa: N803
        check_is_fitted(self)
        return super().predict_proba(spelled(validate_data(self, X, reset=False)))


def spelled(rows):
    return [[f"c{column}x{2 * float(x):.0f}" for column, x in enumerate(row)] for row in rows]


def known_differences(_):
    reason = "One label is refused with a ValueError, but not in the words that the check looks for."
    return {
        "check_classifiers_one_label": reason,
        "check_fit2d_1sample": reason,
        "check_sample_weight_equivalence_on_dense_data": "Only the ratios of weights matter.",
    }


def test_the_tags_say_that_it_takes_strings():
    tags = get_tags(wordkin.TextClassifier()).input_tags
    assert (tags.string, tags.one_d_array, tags.two_d_array) == (True, True, False)
    with pytest.warns(SkipTestWarning, match="requires input"):
        results = check_estimator(wordkin.TextClassifier())
    assert {result["status"] for result in results} == {"passed"}


def test_the_defaults_are_those_of_train_classifier():
    parameters, own = (
        inspect.signature(wordkin.train_classifier).parameters,
        wordkin.TextClassifier().get_params(),
    )
    assert own == {name: parameters[name].default for name in own}


@parametrize_with_checks([OnNumbers(tokenize=False)], expected_failed_checks=known_differences)
def test_the_checks_that_are_skipped_for_strings(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        pd.Series,
        lambda texts: pd.DataFrame({"text": texts}, index=range(9, 9 - len(texts), -1)),
        lambda texts: np.array(texts)[:, None],
        lambda texts: [text.split() for text in texts],
    ],
    ids=["array", "series", "frame", "column", "words"],
)
def test_each_row_is_a_text(form):
    expected = wordkin.TextClassifier().fit(TEXTS, LABELS).predict_proba(TEXTS[:3])
    estimator = wordkin.TextClassifier().fit(form(TEXTS), pd.Series(LABELS))
    assert estimator.predict(form(TEXTS[:3])).tolist() == LABELS[:3]
    assert np.array_equal(estimator.predict_proba(form(TEXTS[:3])), expected)


@pytest.mark.parametrize(
    "table",
    [pd.DataFrame({"text": TEXTS, "label": LABELS}), np.column_stack([TEXTS, TEXTS]), sparse.eye(4, 2)],
    ids=["frame", "array", "sparse"],
)
def test_several_columns_are_refused(table):
    with pytest.raises(ValueError, match=r"shape \(4, 2\), but must hold one text for each row"):
        wordkin.TextClassifier().fit(table, LABELS)
    with pytest.raises(ValueError, match="one text for each row"):
        wordkin.TextClassifier().fit(TEXTS, LABELS).predict(table)


def test_lists_of_one_label_each_are_a_column():
    with pytest.warns(DataConversionWarning):
        estimator = wordkin.TextClassifier().fit(TEXTS, [[label] for label in LABELS])
    assert estimator.predict(TEXTS).tolist() == LABELS


def test_a_missing_text_is_refused():
    with pytest.raises(ValueError, match="is not a text"):
        wordkin.TextClassifier().fit(pd.DataFrame({"text": [*TEXTS[:3], None]}), LABELS)


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1, np.nan, 1],
        [0, 1, np.inf, 1],
        [0, 1, 0.5, 1],
        ["a", "b", np.nan, "b"],
        ["a", "b", None, "b"],
        pd.Series(["a", "b", None, "b"], dtype="string"),
        pd.Series(["a", "b", None, "b"], dtype="category"),
        pd.Series([0, 1, None, 1], dtype="Int64"),
    ],
)
def test_missing_and_continuous_labels_are_refused(labels):
    with pytest.raises(ValueError, match=r"y has .* in row 2, but a label is a string or a whole number"):
        wordkin.TextClassifier().fit(TEXTS, labels)


@pytest.mark.parametrize("pair", [(10, 2), (1.0, -1.0), (True, False), (np.True_, np.False_)])
def test_labels_come_back_as_they_were_given(pair):
    assert wordkin.TextClassifier().fit(TEXTS, [*pair, *pair]).predict(TEXTS).tolist() == [*pair, *pair]


def test_read_only_arrays_predict_the_very_same(tmp_path):
    estimator = wordkin.TextClassifier().fit(TEXTS, LABELS)
    joblib.dump(estimator, tmp_path / "dump")
    copy = joblib.load(tmp_path / "dump", mmap_mode="r")
    assert np.array_equal(copy.predict_proba(TEXTS), estimator.predict_proba(TEXTS))
