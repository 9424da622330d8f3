"""Weights, held-out text and the choice of classes."""

import json
import random

import numpy as np
import pytest
from helpers import BASE, SHARED, needs_shared, planted_text, succeed, write_text
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.clustering import induction
from wordkin.lm.weighting import choose, fit_weights

TEXT = planted_text(12, 60, 1500)
TRAIN, TEST = TEXT[:1000], TEXT[1000:]
PLANTED = {word: int(word.split("_")[0]) for line in TEXT for word in line}


def perplexity(model):
    return model.evaluate(TEST).perplexity_known


@given(st.integers(0, 10**6))
def test_no_weights_on_a_grid_beat_those_of_em(seed):
    probs = np.random.default_rng(seed).uniform(0.01, 1, (3, 30)) ** 3
    grid = [np.array([a, b, 20 - a - b]) / 20 for a in range(21) for b in range(21 - a)]
    fit = fit_weights(list(probs))
    assert fit.perplexity == pytest.approx(np.exp(-np.log(fit.weights @ probs).mean()))
    assert fit.perplexity <= min(np.exp(-np.log(weights @ probs).mean()) for weights in grid) * 1.001


def test_only_the_models_that_help_are_chosen():
    words, same, other = np.array([0.5, 0.01]), np.array([0.49, 0.01]), np.array([0.01, 0.5])
    assert choose([words, same, other], required=1) == [0, 2]
    assert choose([words, same, other], required=2) == [0, 1, 2]


def test_a_mixture_is_the_weighted_sum_of_its_parts():
    mixed = wordkin.train_lm(TRAIN, 3, classes=PLANTED, dev=TEST)
    alone = wordkin.train_lm(TRAIN, 3), wordkin.train_lm(TRAIN, 3, classes=PLANTED, words=False)
    probs = [10 ** np.array(next(model.predict_words(TEST)).log10) for model in (mixed, *alone)]
    assert probs[0] == pytest.approx(np.array([part.weight for part in mixed.parts]) @ probs[1:])
    assert [trial.alone for trial in mixed.training.trials] == pytest.approx(list(map(perplexity, alone)))
    assert mixed.training.perplexity == pytest.approx(perplexity(mixed))


def test_induced_classes_help_and_the_table_finds_their_number():
    model = wordkin.train_lm(TRAIN, 3, sizes=[2, 12, 200])
    _, *trials = model.training.trials
    assert min(trials, key=lambda trial: trial.with_words).classes == 12
    assert [trial.weight > 0 for trial in trials] == [False, True, False]
    assert perplexity(model) < 0.9 * perplexity(wordkin.train_lm(TRAIN, 3))


def test_held_out_text_shapes_no_classes_and_then_rejoins_the_text(monkeypatch):
    text = [[f"w{n}", "x", f"w{n}"] for n in range(300)]
    clustered, cluster = [], induction.induce_classes

    def spy(counts, *others, **options):
        clustered.append(counts)
        return cluster(counts, *others, **options)

    monkeypatch.setattr(induction, "induce_classes", spy)
    model = wordkin.train_lm(text, 2, sizes=[4])
    (counts,) = clustered
    assert counts.tokens == pytest.approx(0.95 * 900, abs=2)
    assert "w299" not in counts.words
    assert model.parts[0].ngrams == wordkin.train_lm(text, 2).parts[0].ngrams


def test_classes_made_from_the_training_text_do_not_win_weight_by_that():
    classes = wordkin.cluster(TRAIN, 300)
    best = perplexity(wordkin.train_lm(TRAIN, 3, classes=classes, dev=TEST))
    assert perplexity(wordkin.train_lm(TRAIN, 3, classes=classes)) < 1.01 * best


def test_only_classes_that_may_be_from_the_text_are_checked(caplog):
    caplog.set_level("INFO")
    wordkin.train_lm(TRAIN, 2, classes=wordkin.cluster(TRAIN, 12), min_count=30)
    assert "its weight is checked" in caplog.text
    caplog.clear()
    wordkin.train_lm(TRAIN[:5], 2, classes=PLANTED)
    assert "its weight is checked" not in caplog.text


def test_repeated_lines_do_not_leak_into_the_held_out_text():
    words, classes = wordkin.train_lm(TRAIN + TRAIN[::-1], 3, sizes=[12]).parts
    assert classes.weight > words.weight


def test_useless_classes_get_little_weight():
    rng = random.Random(0)
    model = wordkin.train_lm(TRAIN, 3, classes=[{word: rng.randrange(12) for word in PLANTED}, PLANTED])
    assert model.parts[1].weight < 0.1 < model.parts[2].weight


def test_a_text_on_one_line_can_be_held_out_from():
    model = wordkin.train_lm([[word for line in TRAIN for word in line]], 3, sizes=[12])
    assert model.parts[1].weight > 0.5


def test_the_same_bytes_on_any_number_of_threads(tmp_path):
    for threads in 1, 3:
        wordkin.train_lm(TRAIN, induce=True, threads=threads).save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_the_table(tmp_path):
    text = write_text(tmp_path / "text", TRAIN)
    arguments = "lm", "train", text, "--sizes", "2,12", "-o", tmp_path / "model"
    figures = json.loads(succeed(*arguments, "--json").stdout)
    _, header, *rows = succeed(*arguments, "--quiet").stdout.decode().splitlines()
    assert header.split() == ["model", "classes", "alone", "with", "words", "weight"]
    best = figures["trials"][2]
    shown = [f"{best['alone']:.1f}", f"{best['with_words']:.1f}", f"{best['weight']:.2f}"]
    assert rows[1].endswith("left out")
    assert rows[2].split() == ["induced", "12", *shown]
    assert rows[3].split() == ["mixture", f"{figures['perplexity']:.1f}"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": False}, "`words=False` is for models with classes"),
        ({"class_order": 2}, "`class_order` is for models with classes. Add `classes` or `induce=True`"),
        ({"induce": True, "class_order": 33}, "`class_order` is 33, and the limit is 32"),
        ({"classes": {"zebra": 1}}, "none of the text's words"),
        ({"sizes": [1]}, "`sizes`"),
        ({"sizes": [10**6]}, "the limit"),
        ({"sizes": [50], "words": False}, "too few words"),
        ({"induce": True, "form": "sideways"}, "`form` must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_lm(BASE, **options)


@needs_shared
def test_induced_classes_lower_perplexity_on_real_text():
    model = wordkin.train_lm(SHARED / "data/text/en-1m.txt.gz", induce=True)
    assert model.evaluate(SHARED / "data/text/en-dev.txt.gz").perplexity_known < 0.75 * 224.8
