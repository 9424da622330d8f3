"""Small queries, of a sentence or a word, against the scoring of whole texts."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import BASE, planted_text, small_texts
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.lm import querying

WORDS = [*"abcdefz", "A", "a,b", "<unk>", "<UNK>", "é\u00a0", "\0"]
class_maps = st.fixed_dictionaries(
    {"a": st.integers(0, 2)}, optional=dict.fromkeys("bcde", st.integers(0, 2))
)
options = st.fixed_dictionaries(
    {"order": st.integers(1, 5)},
    optional={"min_count": st.just(2), "lowercase": st.booleans(), "tokenize": st.booleans()},
)
class_options = st.just({}) | st.fixed_dictionaries(
    {
        "classes": st.lists(class_maps, min_size=1, max_size=5),
        "form": st.sampled_from(["two-sided", "predictive", "conditional"]),
        "class_order": st.integers(1, 4),
    }
)
SENTENCES = [line.split() for line in BASE.read_text().splitlines()]


@pytest.fixture(scope="module")
def model():
    return wordkin.train_lm(SENTENCES, 3)


def walk(model, words):
    """List the state before each word, and the word's score."""
    states, scores = [model.start()], []
    for word in words:
        score, state = model.step(states[-1], word)
        states.append(state)
        scores.append(score)
    return states, scores


@given(small_texts, options, class_options, st.lists(st.sampled_from(WORDS), max_size=12))
def test_every_way_of_scoring_agrees(text, options, class_options, sentence):
    model = wordkin.train_lm([*text, ["a", "a"]], as_is=True, **options, **class_options)
    check_agreement(model, [sentence, text[0]])


@given(small_texts, small_texts, class_options, st.lists(st.sampled_from(WORDS), max_size=12))
def test_they_agree_on_models_of_different_vocabularies(text, other_text, class_options, sentence):
    first = wordkin.train_lm([*text, ["a", "a"]], 4, as_is=True, **class_options)
    second = wordkin.train_lm([*other_text, ["z", "z", "a,b"]], 3, min_count=2)
    mixed = wordkin.mix_lms([first, second], weights=[0.3, 0.7])
    check_agreement(mixed, [sentence, text[0], other_text[0]])


@pytest.mark.parametrize("options", [{}, {"sizes": [3]}])
def test_they_agree_on_pruned_models(options, tmp_path):
    text = planted_text(4, 5, 200)
    pruned = wordkin.approximate_lm(wordkin.train_lm(text[20:], 4, **options), 300, dev=text[:20]).model
    pruned.save(tmp_path / "model.arpa")
    for model in pruned, wordkin.load(tmp_path / "model.arpa"):
        check_agreement(model, [*text[:40], ["zebra", *text[0]]])


def check_agreement(model, sentences):
    for words in sentences:
        (expected,) = model.predict([words], as_is=True)
        assert model.score(words) == pytest.approx(expected, abs=1e-9)
        assert model.score(iter(words)) == pytest.approx(expected, abs=1e-9)
        wrapped = ["<s>", *words, "</s>"]
        states, scores = walk(model, wrapped)
        assert sum(scores) == pytest.approx(expected, abs=1e-4)
        assert model.score(wrapped) == pytest.approx(expected, abs=1e-9)
        for first in 0, 1:
            in_batch, following = model.step_batch(states[first:-1], wrapped[first:])
            assert (in_batch.tolist(), following) == (scores[first:], states[first + 1 :])


def test_a_start_marker_is_free_only_at_the_start(model):
    assert model.step(model.start(), "<s>") == (0, model.start())
    assert model.next_words(["<s>", "the"]) == model.next_words(["the"])
    for line in "the cat <s> a dog </s>", "<s> the cat </s> <s> a dog </s>":
        assert sum(walk(model, line.split())[1]) == pytest.approx(model.score(line.split()))


def test_batches_of_no_words_and_of_many_calls(model, monkeypatch):
    monkeypatch.setattr(querying, "_STEPS_PER_CALL", 3)
    words = [word for sentence in SENTENCES for word in sentence]
    states, scores = walk(model, words)
    assert model.step_batch(states[:-1], words)[0].tolist() == scores
    assert list(map(len, model.step_batch([], []))) == [0, 0]
    for wrong in ["the", "cat"], "a":
        with pytest.raises(wordkin.InputError, match="a word for each state"):
            model.step_batch([model.start()], wrong)


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("words", [["a b", ""], ["the", ""], [""], ["the\n"], [3], ["\ud800"], [" ", "a b"]])
def test_what_is_no_word_is_refused(words, lowercase):
    model = wordkin.train_lm(SENTENCES, 2, lowercase=lowercase)
    states = [model.start()] * len(words)
    for call in (
        lambda: model.score(words),
        lambda: walk(model, words),
        lambda: model.step_batch(states, words),
    ):
        with pytest.raises(wordkin.InputError):
            call()


def test_another_models_state_is_refused(model):
    text = planted_text(5, 20, 200)
    larger = walk(wordkin.train_lm(text, 3), text[100])[0][2]
    for state in larger, wordkin.train_lm(SENTENCES, 4).start(), b"\xff" * 8, b"abc", None, "the":
        with pytest.raises(wordkin.InputError, match="not a state of this model"):
            model.step(state, "the")
        with pytest.raises(wordkin.InputError, match="not a state of this model"):
            model.step_batch([state], ["the"])
        with pytest.raises(wordkin.InputError, match="not a state of this model"):
            model.distribution(state)


def test_a_copy_of_a_model_takes_its_states(model):
    _, state = model.step(model.start(), "the")
    copy, copied_state = pickle.loads(pickle.dumps((model, state)))
    assert copy.step(copied_state, "cat") == model.step(state, "cat")


def test_threads_may_share_a_model(model):
    def query(words):
        return model.score(words), walk(model, words)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(query, SENTENCES * 20)) == list(map(query, SENTENCES * 20))


def test_a_small_input_starts_no_thread(model, monkeypatch):
    expected = list(model.predict(SENTENCES)), model.evaluate(BASE)  # A first run may start a compiler.
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("A thread was started."))
    assert (list(model.predict(SENTENCES, threads=2)), model.evaluate(BASE, threads=2)) == expected
