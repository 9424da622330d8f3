"""The probabilities of every kind of language model, against their definitions."""

import math
from collections import Counter
from itertools import accumulate

import numpy as np
import pytest
from helpers import BASE, planted_text, small_texts
from hypothesis import given, settings
from hypothesis import strategies as st
from lm_oracles import END, UNKNOWN, KneserNey, word_scores

import wordkin
from wordkin.lm import counting, kneser_ney, scoring

FORMS = "two-sided", "predictive", "conditional"
sentences = st.lists(st.sampled_from("abcdefghz"), max_size=9)
class_maps = st.fixed_dictionaries(
    {"a": st.integers(0, 2)}, optional=dict.fromkeys("bcdefghy", st.integers(0, 2))
)
thresholds = st.lists(st.sampled_from([0, 0, 0, 1]), max_size=7).map(lambda rises: [0, *accumulate(rises)])


def scores_of(model, sentence):
    (line,) = model.predict_words([sentence])
    return line.log10


def stepped(model, sentence):
    state, scores = model.start(), []
    for word in [*sentence, END]:
        score, state = model.step(state, word)
        scores.append(score)
    return scores


@given(small_texts, thresholds, sentences)
def test_word_models(text, prune, sentence):
    known = {word for line in text for word in line}
    oracle = KneserNey(text, [*known, END, UNKNOWN], prune)
    model = wordkin.train_lm(text, len(prune), prune=prune)
    for line in sentence, text[0]:
        expected = word_scores(oracle.probability, line)
        assert scores_of(model, line) == pytest.approx(expected, abs=1e-5)
        assert stepped(model, line) == pytest.approx(expected, abs=1e-5)
        assert model.score(line) == pytest.approx(sum(expected), abs=1e-4)


@pytest.mark.parametrize("form", FORMS)
@given(small_texts, thresholds, class_maps, sentences)
def test_class_models(form, text, prune, classes, sentence):
    text = [*text, ["a", UNKNOWN]]
    counts = Counter(word for line in text for word in [*line, END])
    class_of = {word: f"class {classes.get(word)}" for word in counts} | {END: END}
    see, predict = (str if form == other else class_of.get for other in ("predictive", "conditional"))
    oracle = KneserNey(text, map(predict, counts), prune, see, predict)

    def probability(history, word):
        kin = sum(count for other, count in counts.items() if predict(other) == predict(word))
        return oracle.probability(history, word) * counts[word] / kin

    model = wordkin.train_lm(text, len(prune), classes=classes, form=form, words=False, prune=prune)
    for line in sentence, text[0]:
        expected = word_scores(probability, [word if word in counts else UNKNOWN for word in line])
        assert scores_of(model, line) == pytest.approx(expected, abs=1e-5)
        assert stepped(model, line) == pytest.approx(expected, abs=1e-5)


def test_a_text_that_takes_many_calls_of_each_kernel(monkeypatch):
    for module, name in (
        (counting, "_POSITIONS_PER_CALL"),
        (kneser_ney, "_NODES_PER_CALL"),
        (scoring, "_POSITIONS_PER_CALL"),
    ):
        monkeypatch.setattr(module, name, 37)
    text = planted_text(6, 40, 320)
    oracle = KneserNey(text[20:], {END, UNKNOWN}.union(*text[20:]), [0] * 4)
    assert [0.5, 1, 1.5] not in oracle.discounts[1:3]
    scores = [
        score for line in wordkin.train_lm(text[20:], 4).predict_words(text[:40]) for score in line.log10
    ]
    expected = [score for line in text[:40] for score in word_scores(oracle.probability, line)]
    assert scores == pytest.approx(expected, abs=1e-5)


options = st.fixed_dictionaries(
    {"classes": st.lists(class_maps, min_size=1, max_size=2), "form": st.sampled_from(FORMS)},
    optional={
        "words": st.booleans(),
        "induce": st.booleans(),
        "dev": small_texts,
        "class_order": st.integers(1, 4),
        "vocab": st.just(["a", "b", "c", "x", "y"]),
    },
)


@settings(max_examples=150)
@given(small_texts, thresholds, options | st.just({}), sentences)
def test_every_model_sums_to_one_in_every_context(text, prune, options, history):
    model = wordkin.train_lm([*text, ["a"]], len(prune), prune=prune, **options)
    for line in history, text[0]:
        for length in range(len(line) + 1):
            lines = model.predict_words([*line[:length], word] for word in model.vocabulary)
            probs = [10 ** scored.log10[length] for scored in lines]
            assert sum(probs) == pytest.approx(1, abs=1e-5)
            assert min(probs) > 0
            expected = dict(zip(model.vocabulary, probs, strict=True))
            assert model.next_words(line[:length], top=None) == pytest.approx(expected, rel=1e-4)
    assert model.distribution(model.start(in_sentence=True)).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    "text",
    [[["a", "b"], ["c"]], [["a"]], planted_text(26, 1, 3000), planted_text(50, 1, 3000)],
    ids=["two lines", "one word", "letters", "classes"],
)
@pytest.mark.parametrize("induce", [False, True])
def test_texts_that_give_no_discounts(text, induce):
    model = wordkin.train_lm(text, induce=induce)
    for length in range(len(text[0]) + 1):
        assert sum(model.next_words(text[0][:length], top=None).values()) == pytest.approx(1, abs=1e-5)


def test_a_state_forgets_what_cannot_matter():
    model = wordkin.train_lm(BASE, 4)

    def state_after(words):
        state = model.start()
        for word in words.split():
            _, state = model.step(state, word)
        return state

    assert state_after("here a cat") == state_after("naps naps a cat") != state_after("a cat")
    assert state_after("a zebra") == model.start(in_sentence=True)
    assert state_after("a cat </s>") == model.start()
    assert len({state_after("the"), state_after("a")}) == 2


@pytest.mark.parametrize(
    "options", [{}, {"prune": [0, 3]}, *({"form": form, "sizes": [3]} for form in FORMS)]
)
def test_samples_follow_the_model(options):
    text = planted_text(4, 4, 30)
    model, draws = wordkin.train_lm(text, 3, **options), 20_000
    prompt = text[0][:2]
    drawn = Counter([*line, END][2] for line in model.sample(draws, prompt=prompt, max_words=1))
    for word, probability in model.next_words(prompt, top=None).items():
        assert abs(drawn[word] - draws * probability) < 4.5 * math.sqrt(draws * probability) + 1


def test_samples_go_on_from_their_own_words_and_repeat_with_the_seed():
    model = wordkin.train_lm([list("abcde"), list("edcba")] * 500, 3)
    samples = list(model.sample(50, seed=1))
    assert {"".join(line) for line, count in Counter(map(tuple, samples)).items() if count > 5} == {
        "abcde",
        "edcba",
    }
    assert list(model.sample(50, seed=1)) == samples != list(model.sample(50, seed=2))
    assert [len(line) for line in model.sample(5, max_words=2)] == [2] * 5


@pytest.mark.parametrize("form", FORMS)
def test_threads_do_not_change_the_bytes(monkeypatch, tmp_path, form):
    text = planted_text(6, 40, 3000)
    classes = {f"{c}_{w}": c for c in range(6) for w in range(40)}
    options = {"classes": classes, "form": form, "dev": text[:20], "prune": [0, 0, 1]}
    wordkin.train_lm(text[20:], 5, threads=1, **options).save(tmp_path / "one")
    monkeypatch.setattr(counting, "_POSITIONS_PER_CALL", 500)
    monkeypatch.setattr(kneser_ney, "_NODES_PER_CALL", 500)
    wordkin.train_lm(text[20:], 5, threads=4, **options).save(tmp_path / "four")
    assert (tmp_path / "four").read_bytes() == (tmp_path / "one").read_bytes()


@given(st.lists(st.integers(0, 30), min_size=1, max_size=80))
def test_the_groups_that_threads_count_share_no_context(symbols):
    histories = np.array([0, *symbols], np.uint32)
    targets = histories % 3
    grouping = counting._even_grouping(histories, np.bincount(symbols, minlength=31))
    groups = [group.tolist() for group in counting._indexed(targets, 3, grouping).groups]
    assert sorted(position for group in groups for position in group) == list(range(1, len(histories)))
    assert all(targets[group].tolist() == sorted(targets[group]) for group in groups)
    before = [{histories[position - 1] for position in group} for group in groups]
    assert sum(map(len, before)) == len(set().union(*before))
