"""Models of characters, against models of words whose text was spelled out beforehand."""

import json

import pytest
from helpers import BASE, ROOT, fail, succeed
from hypothesis import given
from hypothesis import strategies as st
from sealing import contents

import wordkin

SENTENCES = [line.split() for line in BASE.read_text().splitlines()]
sentences = st.lists(st.text("abÉ猫", min_size=1, max_size=4), min_size=1, max_size=4)


def spelled_out(words):
    return list("".join(f"{word}▁" for word in words))


@given(st.lists(sentences, min_size=1, max_size=8), sentences, st.booleans())
def test_it_is_a_model_of_the_text_spelled_out(text, sentence, lowercase):
    model = wordkin.train_lm(text, 4, characters=True, lowercase=lowercase)
    plain = wordkin.train_lm(list(map(spelled_out, text)), 4, lowercase=lowercase)
    assert model.vocabulary == plain.vocabulary
    assert model.evaluate([sentence], as_is=True) == plain.evaluate([spelled_out(sentence)], as_is=True)
    expected, state, total = plain.score(spelled_out(sentence)), model.start(), 0
    for word in [*sentence, "</s>"]:
        log10, state = model.step(state, word)
        total += log10
    assert [model.score(sentence), total] == pytest.approx([expected] * 2, abs=1e-4)


def test_samples_are_words():
    model = wordkin.train_lm([["the", "cat", "naps"]] * 1000, 7, characters=True)
    assert list(model.sample(prompt=["the"])) == [["the", "cat", "naps"]]


def test_text_needs_no_spaces(tmp_path):
    line, model = "我们喜欢看见他们的猫和狗在家里。", tmp_path / "model.lm"
    (text := tmp_path / "text.txt").write_text(f"{line}\n" * 5, encoding="utf-8")
    assert "no spaces" in fail("lm", "train", text, "-o", model)
    succeed("lm", "train", text, "--characters", "-o", model)
    figures = json.loads(succeed("lm", "eval", model, text, "--json").stdout)
    assert (figures["tokens"], figures["unknown"]) == (5 * (len(line) + 2), 0)
    (scores,) = wordkin.load(model).predict_documents([line])
    assert scores.perplexity == pytest.approx(figures["perplexity"])


def test_it_goes_with_classes_held_out_text_and_a_vocabulary():
    model = wordkin.train_lm(SENTENCES[5:], 3, characters=True, sizes=[4], dev=SENTENCES[:5])
    assert sum(model.next_words(["the"], top=None).values()) == pytest.approx(1, abs=1e-5)
    assert set(wordkin.train_lm([["at"]], characters=True, vocab=model).vocabulary) == set(model.vocabulary)


def test_arpa_needs_the_option_again(tmp_path):
    model = wordkin.train_lm(BASE, characters=True)
    model.save(tmp_path / "model.arpa")
    scores = wordkin.load(tmp_path / "model.arpa").predict(BASE, characters=True)
    assert list(scores) == pytest.approx(list(model.predict(BASE)), abs=1e-4)


def test_arpa_refuses_whole_words_without_the_option(tmp_path):
    model = wordkin.train_lm(BASE, characters=True)
    model.save(path := tmp_path / "model.arpa")
    (documents := tmp_path / "documents.jsonl").write_text('{"text": "the cat naps"}\n')
    assert "Add --characters" in fail("lm", "eval", path, BASE)
    assert "Add --characters" in fail("lm", "predict", path, documents, "--field", "text")
    assert "Add --characters" in fail("lm", "export", path, "--approximate", "--dev", BASE)
    assert "Add --characters" in fail("lm", "mix", path, path, "--dev", BASE, "-o", tmp_path / "mixed.lm")
    with pytest.raises(wordkin.InputError, match=r"model\.arpa: this is a model of characters"):
        wordkin.mix_lms([wordkin.train_lm(BASE), path], weights=[1, 1])
    arpa = wordkin.load(path)
    assert arpa.evaluate(BASE, as_is=True).unknown > 0
    spelled = list(map(spelled_out, SENTENCES))
    assert arpa.evaluate(spelled).log10 == pytest.approx(model.evaluate(BASE).log10, rel=1e-5)


def test_a_new_capital_is_refused_only_by_a_model_that_has_none():
    cased = wordkin.train_lm([["The", "cat", "naps"]], characters=True)
    assert cased.evaluate([["Cat", "naps"]]).unknown == 1
    with pytest.raises(wordkin.InputError, match="lowercase=True"):
        wordkin.train_lm([["the", "cat", "naps"]], characters=True).evaluate([["Cat", "naps"]])


def test_it_mixes_only_with_models_of_characters(tmp_path):
    letters = wordkin.train_lm(BASE, 3, characters=True)
    letters.save(tmp_path / "model.arpa")
    mixed = wordkin.mix_lms([letters, tmp_path / "model.arpa"], BASE)
    assert mixed.score(["the", "cat"]) == pytest.approx(letters.score(["the", "cat"]), abs=1e-4)
    with pytest.raises(wordkin.InputError, match="characters=True"):
        wordkin.mix_lms([letters, wordkin.train_lm(BASE)], BASE)


def test_its_file_has_a_version_of_its_own(tmp_path):
    stored = ROOT / "tests" / "data" / "formats" / "lm-characters-v5.model"
    model = wordkin.train_lm(BASE, 3, characters=True)
    model.save(tmp_path / "model.lm")
    assert contents(tmp_path / "model.lm")[1]["version"] == contents(stored)[1]["version"] == 5
    assert wordkin.load(stored).score(["the", "zebra"]) == pytest.approx(model.score(["the", "zebra"]))


def test_refusals():
    words, letters = wordkin.train_lm(BASE), wordkin.train_lm(BASE, characters=True)
    with pytest.raises(wordkin.InputError, match="a model of words"):
        words.evaluate(BASE, characters=True)
    with pytest.raises(wordkin.InputError, match="differ in `characters=True`"):
        letters.predict(BASE, general=words)
    with pytest.raises(wordkin.InputError, match="leave out `tokenizer`"):
        wordkin.train_lm(BASE, characters=True, tokenizer="annotator.model")
