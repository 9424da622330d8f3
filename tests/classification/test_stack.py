"""The default classifier: its parts against slow definitions, and the whole on synthetic texts."""

import math
import random
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize

import wordkin
from wordkin.classification.labels import labels_from_lists
from wordkin.classification.stack import characters
from wordkin.classification.stack.blending import Blend, HeldOut, fit_blend, log_loss
from wordkin.classification.stack.folds import folds_of
from wordkin.classification.stack.recipes import View, training_set
from wordkin.classification.stack.svm import SvmProblem, fit_svms
from wordkin.classification.stack.thresholds import choose_thresholds
from wordkin.classification.stack.weights import SparseWeights
from wordkin.loglinear.features import Features
from wordkin.text.columns import Sentences, column_of, starts_of

documents = st.lists(
    st.lists(st.text("abA19İ語", min_size=1, max_size=7), max_size=5), min_size=1, max_size=5
)
seeds = st.integers(0, 10**6)


def as_sentences(texts):
    return Sentences(starts_of(map(len, texts)), [column_of(word for words in texts for word in words)])


def as_features(matrix):
    items, rows = matrix.nonzero()
    starts = items.searchsorted(np.arange(len(matrix) + 1))
    return Features(starts, rows.astype(np.uint32), matrix[items, rows].astype(np.float32))


def as_matrix(features, width):
    matrix = np.zeros((len(features.starts) - 1, width))
    matrix[features.items, features.rows] = features.values
    return matrix


def sparse_matrix(rng, rows, columns):
    return rng.random((rows, columns)) * (rng.random((rows, columns)) < 0.5)


@given(documents)
def test_character_vectors_have_the_angles_of_tf_idf(texts):
    def ngrams(word):
        word = f" {re.sub('[0-9]', '0', word.lower())} "
        return [word[i : i + n] for n in range(1, 6) for i in range(len(word) - n + 1)]

    counts = [Counter(each for word in words for each in ngrams(word)) for words in texts]
    idf = {g: 1 + math.log((1 + len(texts)) / (1 + sum(g in c for c in counts))) for c in counts for g in c}
    expected = np.array([[(1 + math.log(c[g])) * idf[g] if g in c else 0 for g in idf] for c in counts])
    expected /= np.maximum(np.linalg.norm(expected, axis=1, keepdims=True), 1e-9)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(characters, "_NGRAMS_PER_CALL", 20)
        found = characters.count_characters(as_sentences(texts))
        characters.apply_tf_idf(found.of_texts, characters.inverse_document_frequencies(found))
    matrix = as_matrix(found.of_texts, len(found.table) + 1)
    assert len(found.table) == len(idf)
    assert matrix @ matrix.T == pytest.approx(expected @ expected.T, abs=1e-5)


@settings(max_examples=15)
@given(seeds, st.integers(1, 8))
def test_coordinate_descent_reaches_the_optimum_of_the_primal(seed, labels):
    rng = np.random.default_rng(seed)
    x, is_own = sparse_matrix(rng, 9, 5), rng.random((9, labels)) < 0.4
    costs, variances = 0.1 + rng.random((9, labels)), (0.1 + rng.random((5, labels))).astype(np.float32)
    texts = np.arange(1, 8)
    found = fit_svms(SvmProblem(as_features(x), texts, is_own, costs, variances, -0.5), rng, passes=300)
    for label in range(labels):

        def primal(w, label=label):
            shortfalls = np.maximum(0, 1 - np.where(is_own[:, label], 1, -1) * (x @ w - 0.5))
            return (w**2 / variances[:, label]).sum() / 2 + (costs[:, label] * shortfalls**2)[texts].sum()

        assert found[:, label] == pytest.approx(minimize(primal, np.zeros(5)).x, abs=1e-3)


@given(seeds)
def test_the_second_recipe_is_naive_bayes_on_the_weighted_texts(seed):
    rng = np.random.default_rng(seed)
    x, y, weights = sparse_matrix(rng, 9, 6) + np.eye(9, 6), np.arange(9) % 3, rng.integers(1, 3, 9) * 1.0
    weights[8] = 0
    labels = labels_from_lists([[str(each)] for each in y], is_multilabel=False)
    _, found = training_set(View(as_features(x), 6, 1.0), labels, weights).fit(slice(0, 3), seed)
    totals = np.array([weights[y == label] @ x[y == label] for label in range(3)]).T
    smoothed = totals / totals.sum(axis=0) + 0.03 / 6
    expected = np.log(smoothed / smoothed.sum(axis=0))
    assert found - found[0, 0] == pytest.approx(expected - expected[0, 0], abs=1e-4)


@given(seeds)
def test_sparse_weights_score_as_dense_ones(seed):
    rng = np.random.default_rng(seed)
    x, dense = sparse_matrix(rng, 4, 7), sparse_matrix(rng, 7, 3)
    starts, labels, values = as_features(dense)
    scores = SparseWeights(starts, labels.astype(np.uint16), values).scores(as_features(x), 3)
    assert scores == pytest.approx(x @ dense, abs=1e-5)


@pytest.mark.parametrize("is_multilabel", [False, True])
def test_the_blends_gradient_is_the_slope_of_its_loss(is_multilabel):
    rng = np.random.default_rng(0)
    is_own = rng.random((6, 3)) < 0.5 if is_multilabel else np.eye(3, dtype=bool)[rng.integers(3, size=6)]
    held_out = HeldOut(rng.normal(size=(2, 2, 6, 3)).astype(np.float32), is_own, rng.random(6))

    def loss(parameters):
        scores = np.tensordot(parameters[:4].reshape(2, 2), held_out.scores) + parameters[4:]
        if is_multilabel:
            own = 1 / (1 + np.exp(np.where(is_own, -scores, scores)))
            return -held_out.weights @ np.log(own).sum(axis=1)
        return -held_out.weights @ np.log(np.exp(scores)[is_own] / np.exp(scores).sum(axis=1))

    at = rng.normal(size=7)
    found, (by_factor, by_bias) = log_loss(Blend(at[:4].reshape(2, 2), at[4:]), held_out, is_multilabel)
    assert found == pytest.approx(loss(at), rel=1e-5)
    assert np.append(by_factor, by_bias) == pytest.approx(approx_fprime(at, loss), abs=1e-4)


def test_the_blend_finds_the_recipe_that_knows():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2, 2, 4000, 3)).astype(np.float32)
    labels = (2 * scores[1, 1] + rng.gumbel(size=(4000, 3))).argmax(axis=1)
    blend = fit_blend(HeldOut(scores, np.eye(3, dtype=bool)[labels], np.ones(4000)), is_multilabel=False)
    assert blend.factors == pytest.approx(np.array([[0.3, 0], [0.3, 2]]), abs=0.2)


def test_a_common_label_has_its_own_threshold_and_a_rare_one_the_others():
    rows = [([0.9, 0.9, 0], [1, 1, 0]), ([0.32, 0.32, 0], [1, 0, 0]), ([0.22, 0, 0], [0, 0, 0])]
    probabilities, is_own = (np.repeat(each, 500, axis=0) for each in zip(*rows, strict=True))
    assert choose_thresholds(probabilities, is_own > 0, np.ones(1500)).tolist() == [0.3, 0.5, 0.3]


@given(st.lists(st.tuples(st.integers(0, 20), st.sampled_from("XYZ")), min_size=1, max_size=40))
def test_folds_hold_every_text_once_and_keep_copies_together(rows):
    texts = as_sentences([[str(word)] for word, _ in rows])
    folds = folds_of(texts, labels_from_lists([[label] for _, label in rows], False), len(rows))
    assert sorted(np.concatenate(folds)) == list(range(len(rows)))
    words = [{rows[text][0] for text in fold} for fold in folds]
    assert sum(map(len, words)) == len(set().union(*words))


def topical(count, seed, shares=(1, 1, 1), clue_rate=0.15):
    """Draw texts of eight words, a few of which have a stem that is commoner under the text's label."""
    rng, stems = random.Random(seed), ["mupir", "bokol", "dawag"]
    labels = rng.choices("ABC", shares, k=count)

    def word(label):
        if rng.random() > clue_rate:
            return rng.choice(["na", "ya", "te", "mpe", "oyo", "wana", "kasi", "mpo"])
        stem = stems["ABC".index(label)] if rng.random() < 0.8 else rng.choice(stems)
        return "".join([*rng.choices("aeiouzx", k=4), stem, *rng.choices("aeiouzx", k=2)])

    return [" ".join(word(label) for _ in range(8)) for label in labels], labels


def test_a_stem_is_found_inside_words_that_were_never_seen():
    training, test = topical(200, 0, clue_rate=0.5), topical(200, 1, clue_rate=0.5)
    assert wordkin.train_classifier(*training).evaluate(*test).accuracy > 90
    assert wordkin.train_classifier(*training, model="maxent").evaluate(*test).accuracy < 70


def test_a_small_class_is_found():
    classifier = wordkin.train_classifier(*topical(400, 0, (25, 25, 1), clue_rate=0.5))
    assert classifier.evaluate(*topical(100, 1, (0, 0, 1), clue_rate=0.5)).accuracy > 60


def test_probabilities_are_as_often_right_as_they_say():
    classifier, (texts, labels) = (
        wordkin.train_classifier(*topical(800, 0, (6, 3, 1))),
        topical(4000, 1, (6, 3, 1)),
    )
    probabilities, is_own = classifier.predict_proba(texts), np.array(labels)[:, None] == list("ABC")
    assert probabilities.mean(axis=0) == pytest.approx(is_own.mean(axis=0), abs=0.04)
    for low, high in (0, 0.2), (0.2, 0.5), (0.5, 0.8), (0.8, 1):
        is_inside = (low < probabilities) & (probabilities <= high)
        assert probabilities[is_inside].mean() == pytest.approx(is_own[is_inside].mean(), abs=0.06)


def test_copies_of_the_texts_do_not_make_it_sure():
    (texts, labels), (new, right) = topical(150, 0), topical(1000, 1)
    classifier = wordkin.train_classifier(texts * 4, labels * 4)
    sureness = 100 * classifier.predict_proba(new).max(axis=1).mean()
    assert sureness == pytest.approx(classifier.evaluate(new, right).accuracy, abs=10)


def test_dev_data_is_blended_on_but_not_learned_from():
    texts, labels = topical(100, 0, clue_rate=0.5)
    dev, _ = topical(300, 1, clue_rate=0.5)
    dev_labels = [*random.Random(0).choices("ABC", k=299), "D"]
    doubted = wordkin.train_classifier(
        texts, labels, dev=[f"{each} zebra" for each in dev], dev_labels=dev_labels
    )
    trusted = wordkin.train_classifier(texts, labels)
    assert doubted.labels == ("A", "B", "C")
    assert doubted.predict_proba(dev).max(axis=1).mean() < trusted.predict_proba(dev).max(axis=1).mean() - 0.2
    assert not any("zebra" in each.feature for each in doubted.explain(top=10**6))


def test_many_labels_give_the_same_file_on_any_number_of_threads(tmp_path):
    names = [f"{a}{b}x" for a in "abcde" for b in "fghij"]
    texts, labels = [f"{each} {name}" for name in names for each in ("on", "of", "at")], np.repeat(names, 3)
    for threads in 1, 3:
        classifier = wordkin.train_classifier(texts, labels, threads=threads)
        classifier.save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()
    assert classifier.predict(names) == names


def test_explain_shows_whole_words_and_credits_them_with_their_spelling():
    classifier = wordkin.train_classifier(*topical(200, 0, clue_rate=0.5))
    best = max(classifier.explain("na Qqbokolqq te"), key=lambda each: each.ratio)
    assert best[:2] == ("B", "qqbokolqq")


def test_the_whole_model_is_explained_alike_in_any_number_of_parts(monkeypatch):
    classifier = wordkin.train_classifier(*topical(60, 0))
    whole = classifier.explain()
    monkeypatch.setattr("wordkin.classification.stack.scorer._CELLS_AT_ONCE", 30)
    assert classifier.explain() == whole
    assert len(whole) == 30


def test_too_many_weights_are_refused(monkeypatch):
    monkeypatch.setattr("wordkin.classification.stack.training.MOST_GIGABYTES", 1e-6)
    with pytest.raises(wordkin.InputError, match=r"3 labels would need over .* Raise `cutoff`"):
        wordkin.train_classifier(*topical(20, 0))
