"""Features, objectives and trainers, against enumeration and numerical derivatives."""

import math
from itertools import islice, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loglinear_oracles import (
    FEATURES,
    STRUCTURES,
    check_loss_and_gradient,
    loss_by_definition,
    random_problem,
)
from scipy.optimize import minimize

import wordkin
from wordkin.core.progress import ignore_progress
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear import limits
from wordkin.loglinear.dicts import dict_features
from wordkin.loglinear.features import scores_of
from wordkin.loglinear.lbfgs import loss_and_gradient, minimise
from wordkin.loglinear.lexicon import lexicon_of
from wordkin.loglinear.objective import GLOBAL, INDEPENDENT
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import FeatureSet, Scorer, Tokens
from wordkin.loglinear.templates import parse_template
from wordkin.loglinear.training import Trainer, frequent_features
from wordkin.text.columns import Sentences, column_of, starts_of


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize(("labels", "seed"), [*product([1, 2, 3], range(4)), (9, 1), (17, 2)])
def test_the_loss_and_its_gradient(structure, labels, seed):
    problem, weights = random_problem(structure, labels, seed, (1, 3, 2) if labels < 9 else (2, 1))
    check_loss_and_gradient(problem, weights, labels, loss_by_definition)


@pytest.mark.parametrize("structure", STRUCTURES)
def test_huge_weights_and_long_sequences_stay_finite(structure):
    problem, weights = random_problem(structure, 3, 1, lengths=(5000,))
    loss, gradient = loss_and_gradient(problem, weights * 1000)
    assert np.isfinite([loss, *gradient.ravel()]).all()


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("l1", [0, 1])
def test_both_trainers_find_the_optimum(structure, l1):
    problem, weights = random_problem(structure, 2, 3, lengths=(3, 2, 3, 1, 3, 2))

    def objective(flat):
        table = np.vstack([[0, 0], flat.reshape(-1, 2)])
        return loss_by_definition(problem, table) + 0.25 * (flat @ flat) + l1 * np.abs(flat).sum()

    best = minimize(objective, np.zeros(2 * len(weights) - 2), method="Powell", tol=1e-5).fun
    for optimizer, slack in ("lbfgs", 1.001), ("adagrad", 1.02):
        trainer = Trainer(optimizer, epochs=1000, l1=l1, l2=0.5, dropout=0)
        found = trainer.fit(problem, FEATURES, None, ignore_progress)[1:, :2].astype(float)
        assert objective(found.ravel()) < best * slack
        assert not l1 or (found == 0).any()


def test_l1_gives_the_soft_threshold():
    centre, points = np.linspace(-3, 3, 301, dtype=np.float32), []

    def objective(point):
        points.append(point)
        return float(((point - centre) ** 2).sum() / 2), point - centre

    values = list(islice(minimise(objective, np.zeros_like(centre), 1, 1e-7), 100))
    assert values == sorted(values, reverse=True)
    assert points[-1] == pytest.approx(centre - centre.clip(-1, 1), abs=1e-3)


def test_training_stops_early_and_keeps_the_best_weights():
    problem, seen = random_problem(GLOBAL, 3, 0)[0], []

    def dev_metric(weights):
        seen.append(weights.copy())
        return -abs(len(seen) - 3)

    assert Trainer().fit(problem, FEATURES, dev_metric, ignore_progress).tolist() == seen[2].tolist()
    assert len(seen) == 8
    assert seen[2].tolist() != seen[-1].tolist()


def test_too_many_weights_are_refused_with_their_size(monkeypatch):
    with pytest.raises(wordkin.InputError, match=r"would need 96\.0 GB.*`cutoff`"):
        Trainer().fit(random_problem(INDEPENDENT, 3, 0)[0], 10**9, None, ignore_progress)
    monkeypatch.setattr(limits, "MOST_LABELS", 2)
    with pytest.raises(wordkin.InputError, match="3 labels"):
        wordkin.train_tagger([[("a", "X"), ("b", "Y"), ("c", "Z")]])


@given(st.lists(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 9), max_size=40), max_size=5))
def test_keys_are_numbered_as_they_first_appear(batches):
    table, number_of = KeyTable(), {}
    for batch in batches:
        assert table.find(np.array(batch, np.uint64)).tolist() == [number_of.get(key, 0) for key in batch]
        expected = [number_of.setdefault(key, len(number_of) + 1) for key in batch]
        assert table.add(np.array(batch, np.uint64)).tolist() == expected
    assert table.keys.tolist() == list(number_of)


CLASSES = {"a": 1, "Ab": 2, "b": 1, "é": 3}
DEFINITIONS = {
    "word": lambda word: word,
    "lower": lambda word: word.lower().replace("7", "0"),
    "prefix2": lambda word: word.lower().replace("7", "0")[:2],
    "suffix2": lambda word: word.lower().replace("7", "0")[-2:],
    "shape": lambda word: [
        kind
        for last, kind in pairwise(" " + word.translate(str.maketrans("AÉabé7猫", "XXxxx0a")))
        if kind != last
    ],
    "class1": lambda word: CLASSES.get(word, CLASSES.get(word.lower(), CLASSES.get(word.title()))),
    "titleclass1": lambda word: CLASSES.get(word.title()),
}
terms = st.tuples(st.sampled_from(list(DEFINITIONS)), st.integers(-3, 3))
texts = st.lists(st.lists(st.text("AÉabé70猫-", min_size=1, max_size=3), max_size=5), min_size=1, max_size=5)


def prepared(sentences, templates):
    written = ["+".join(f"{name}[{offset}]" for name, offset in template) for template in templates]
    features = FeatureSet([parse_template(each, 1, 1) for each in written], lexicon_of([CLASSES, {}]))
    words = column_of(word for sentence in sentences for word in sentence)
    return features, Tokens(Sentences(starts_of(map(len, sentences)), [words]))


@settings(max_examples=150)
@given(
    texts, st.lists(st.lists(terms, min_size=1, max_size=3).map(tuple), min_size=1, max_size=3, unique=True)
)
def test_two_tokens_share_a_feature_exactly_when_its_terms_agree(sentences, templates):
    def value(sentence, place, name):
        if place < 0:
            return "before"
        return "after" if place >= len(sentence) else [DEFINITIONS[name](sentence[place])]

    expected = [
        repr((template, [value(sentence, place + offset, name) for name, offset in template]))
        for sentence in sentences
        for place in range(len(sentence))
        for template in templates
    ]
    (feature_set, tokens), table = prepared(sentences, templates), KeyTable()
    features = feature_set.of(tokens, table.add)
    pairs = set(zip(expected, features.rows.tolist(), strict=True))
    assert len(pairs) == len(set(expected)) == len(set(features.rows.tolist()))

    weights = zero_rows(len(table) + 1, 3)
    weights[1:] = np.random.default_rng(0).integers(-9, 9, weights[1:].shape)
    by_definition = weights[features.rows].reshape(-1, len(templates), 8).sum(axis=1).tolist()
    assert Scorer(feature_set, table, weights).scores(tokens).tolist() == by_definition
    assert scores_of(features, weights).tolist() == by_definition


def test_the_cut_off():
    (feature_set, tokens), table = prepared([["a", "b", "a", "c", "a", "c"]], [[("word", 0)]]), KeyTable()
    features, kept = frequent_features(feature_set.of(tokens, table.add), table, 2)
    assert features.rows.tolist() == feature_set.of(tokens, kept.find).rows.tolist() == [1, 0, 1, 2, 1, 2]


def test_dictionaries_are_read_as_crfsuite_reads_them():
    table = KeyTable()
    nested = dict_features(
        [{"a": "x", "b": 2.5, "c": True, "d": False, "e": {"f": "y"}, "g": ["z"]}], table.add
    )
    flat = dict_features([{"a:x": 1, "b": 2.5, "c": 1, "e:f:y": 1, "g:z": 1}], table.find)
    assert [array.tolist() for array in nested] == [array.tolist() for array in flat]
    with pytest.raises(wordkin.InputError, match="nan"):
        dict_features([{"a": math.nan}], table.add)


@pytest.mark.parametrize("text", ["", "wurd", "word[", "suffix", "column2", "class2", "word+", "word[100]"])
def test_bad_templates(text):
    with pytest.raises(wordkin.InputError, match="template"):
        parse_template(text, 1, 1)
