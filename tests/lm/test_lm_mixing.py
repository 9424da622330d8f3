"""Mixing models that were trained apart, and writing such a mixture as ARPA."""

import itertools
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from helpers import fail, succeed, write_text
from hypothesis import given, settings
from hypothesis import strategies as st
from lm_oracles import arpa_probability, read_arpa
from sealing import contents, rewrite

import wordkin

KINDS = "words", "rare", "arpa", "two-sided", "predictive", "conditional"
STORED = Path(__file__).parents[1] / "data" / "formats" / "lm-mixed-v4.model"
CATS, DOGS = (
    [["the", "cat", "naps"], ["a", "cat", "eats"]] * 3,
    [["the", "dog", "barks"], ["dog", "naps"]] * 3,
)


def text_over(letters, seed, sentences=25):
    rng = random.Random(seed)
    return [rng.choices(letters, range(1, len(letters) + 1), k=rng.randint(1, 5)) for _ in range(sentences)]


def model_of(kind, letters, seed, folder):
    text, order = text_over(letters, seed), seed % 3 + 1
    if kind == "words":
        return wordkin.train_lm(text, order)
    if kind == "rare":
        return wordkin.train_lm([*text, *([f"rare{n}", letters[0]] for n in range(9))], order, min_count=2)
    if kind == "arpa":
        wordkin.train_lm(text, order).save(folder / "model.arpa")
        return wordkin.read_lm(folder / "model.arpa")
    return wordkin.train_lm(
        text, order, classes={word: ord(word) % 2 for word in letters}, form=kind, dev=text
    )


def extended(model, history, vocabulary, unknown_types):
    """Apply the manual's rule for the words that a model lacks."""
    own = model.next_words(history, top=None)
    lacking = [word for word in vocabulary if word not in own]
    share = min(1 / unknown_types, 0.5 / max(len(lacking), 1))
    shared = dict.fromkeys(lacking, own["<unk>"] * share)
    return own | shared | {"<unk>": own["<unk>"] - sum(shared.values())}


@settings(max_examples=30)
@given(st.sampled_from(KINDS), st.sampled_from(KINDS), st.integers(0, 99), st.integers(0, 99))
def test_a_mixture_is_the_weighted_sum_of_its_models(tmp_path_factory, first, second, seed, other_seed):
    folder = tmp_path_factory.mktemp("mix")
    models = model_of(first, "abcd", seed, folder), model_of(second, "fedc", other_seed, folder)
    wordkin.mix_lms(models, weights=[1, 3]).save(folder / "mixed")
    mixed = pickle.loads(pickle.dumps(wordkin.load(folder / "mixed")))
    assert set(mixed.vocabulary) == {*models[0].vocabulary, *models[1].vocabulary}
    for history in [[], *map(list, itertools.product("acf?", repeat=2))]:
        parts = [
            extended(model, history, mixed.vocabulary, 9 if kind == "rare" else 1)
            for model, kind in zip(models, (first, second), strict=True)
        ]
        expected = {word: 0.25 * parts[0][word] + 0.75 * parts[1][word] for word in mixed.vocabulary}
        assert mixed.next_words(history, top=None) == pytest.approx(expected, rel=1e-4)
        assert sum(expected.values()) == pytest.approx(1, abs=1e-5)
        for word in {"a", "f"} & set(expected):
            scores = next(mixed.predict_words([[*history, word]])).log10
            assert 10 ** scores[-2] == pytest.approx(expected[word], rel=1e-4)
            assert mixed.score([*history, word]) == pytest.approx(sum(scores), abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_a_mixture_can_be_mixed_again_and_sampled(kind, tmp_path):
    models = [model_of(kind, letters, 2, tmp_path) for letters in ("abc", "cde", "gfa")]
    mixed = wordkin.mix_lms([models[2], wordkin.mix_lms(models[:2], weights=[1, 1])], weights=[1, 1])
    for history in itertools.product("adg?", repeat=2):
        assert sum(mixed.next_words(history, top=None).values()) == pytest.approx(1, abs=1e-5)
    assert {word for sentence in mixed.sample(300) for word in sentence} >= set("abcdefg")


def test_a_model_mixed_with_itself_is_unchanged(tmp_path):
    model, text = model_of("rare", "abcd", 2, tmp_path), text_over("abcdz", 0)
    assert list(wordkin.mix_lms([model, model], text).predict(text)) == pytest.approx(
        list(model.predict(text))
    )


def test_no_weights_beat_those_that_are_fitted(tmp_path):
    models = [model_of("words", "abcd", 1, tmp_path), model_of("two-sided", "fedc", 2, tmp_path)]
    dev = [*text_over("abcd", 3, 30), [], *text_over("fedcz", 4, 10)]
    mixed = wordkin.mix_lms(models, iter(dev))
    best = mixed.evaluate(dev).perplexity_known
    assert mixed.training.perplexity == pytest.approx(best)
    assert mixed.training.trials[0].weight > 0.6
    for weight in np.linspace(0, 1, 11):
        assert best <= wordkin.mix_lms(models, weights=[weight, 1 - weight]).evaluate(dev).perplexity_known


@pytest.mark.parametrize("seed", range(6))
def test_arpa_has_the_mixtures_probability_for_every_ngram_of_its_models(seed, tmp_path):
    models = [model_of("words", "abcd", seed, tmp_path), model_of("arpa", "fedc", seed // 2, tmp_path)]
    mixed = wordkin.mix_lms(models, weights=[2, 1])
    mixed.save(tmp_path / "mixed.arpa")
    table, wanted = read_arpa(tmp_path / "mixed.arpa"), set()
    for model in models:
        model.save(tmp_path / "part.arpa")
        wanted |= set(read_arpa(tmp_path / "part.arpa"))
    assert set(table) == wanted
    for *history, word in wanted - {("<s>",)}:
        state = mixed.start(in_sentence=history[:1] != ["<s>"])
        for earlier in history[history[:1] == ["<s>"] :]:
            _, state = mixed.step(state, earlier)
        assert table[*history, word][0] == pytest.approx(mixed.step(state, word)[0], abs=1e-5)
    for history in itertools.product(["<s>", *"acf"], "acdf"):
        assert sum(arpa_probability(table, history, word) for word in mixed.vocabulary) == pytest.approx(
            1, 1e-5
        )


def test_suffixes_that_another_tool_pruned_are_restored(tmp_path):
    rows = "\\1-grams:\n-99 <s> 0\n-0.5 </s>\n-0.5 a 0\n-0.5 b\n-1.3 <unk>\n\\2-grams:\n-0.5 <s> a -0.3\n"
    header = "\\data\\\nngram 1=5\nngram 2=1\nngram 3=1\n"
    (tmp_path / "theirs.arpa").write_text(f"{header}{rows}\\3-grams:\n-0.2 <s> a b\n\\end\\\n")
    wordkin.mix_lms([tmp_path / "theirs.arpa"] * 2, weights=[1, 1]).save(tmp_path / "mixed.arpa")
    table = read_arpa(tmp_path / "mixed.arpa")
    assert [table["a", "b"][0], table["<s>", "a", "b"][0]] == pytest.approx([-0.5, -0.2], abs=1e-6)


def test_the_command_prints_the_weights_and_kenlm_loads_its_arpa(tmp_path):
    kenlm = pytest.importorskip("kenlm", reason="the kenlm package is not installed")
    cats, dogs, dev, output = (tmp_path / name for name in ("cats.lm", "dogs.arpa", "dev", "mixed.arpa"))
    wordkin.train_lm(CATS, 3).save(cats)
    wordkin.train_lm(DOGS, 2).save(dogs)
    write_text(dev, [*CATS, DOGS[0], ["a", "dog", "flies"]])
    figures = json.loads(succeed("lm", "mix", cats, dogs, "--dev", dev, "-o", output, "--json").stdout)
    assert [trial["name"] for trial in figures["trials"]] == ["cats.lm", "dogs.arpa"]
    assert figures["trials"][0]["weight"] > 0.6
    ours, theirs = wordkin.read_lm(output), kenlm.Model(str(output))
    for line in dev.read_text().splitlines():
        assert theirs.score(line) == pytest.approx(ours.score(line.split()), abs=1e-4)


def test_the_command_refuses_what_cannot_be_mixed(tmp_path):
    model, dev, output = tmp_path / "model", tmp_path / "dev", tmp_path / "mixed"
    wordkin.train_lm(CATS).save(model)
    write_text(dev, [["zebra"]])
    assert "two or more" in fail("lm", "mix", model, "--dev", dev, "-o", output)
    assert "either --dev" in fail("lm", "mix", model, model, "-o", output)
    assert "no word that" in fail("lm", "mix", model, model, "--dev", dev, "-o", output)
    assert "also an input" in fail("lm", "mix", model, model, "--dev", dev, "-o", dev)
    assert "must be 2 numbers" in fail("lm", "mix", model, model, "--weights", "1", "-o", output)
    assert not output.exists()


@pytest.mark.parametrize("weights", [[0, 0], [-1, 2], [float("nan"), 1], [float("inf"), 1], []])
def test_bad_weights_are_refused(weights):
    with pytest.raises(wordkin.InputError, match="must be 2 numbers"):
        wordkin.mix_lms([wordkin.train_lm(CATS)] * 2, weights=weights)


def test_text_settings_are_kept_unless_they_hide_a_models_words():
    lower, cased = wordkin.train_lm(CATS, lowercase=True), wordkin.train_lm([["The", "Dog", "naps"]])
    assert "DOG" in wordkin.mix_lms([lower, wordkin.train_lm(DOGS)], weights=[1, 1])
    with pytest.raises(wordkin.InputError, match=r"model 2: .* 2 of this model's 3 words"):
        wordkin.mix_lms([lower, cased], weights=[1, 1])
    assert "naps" in wordkin.mix_lms([lower, cased], weights=[1, 1], as_is=True)


def test_a_file_of_version_4_opens_whole():
    fresh = wordkin.mix_lms([wordkin.train_lm(CATS, 3), wordkin.train_lm(DOGS, 2)], weights=[1, 3])
    probes = [["the", "dog", "eats"], ["a", "zebra", "naps"]]
    assert list(wordkin.load(STORED).predict(probes)) == pytest.approx(list(fresh.predict(probes)))


@pytest.mark.parametrize("key", ["0.own_symbols", "1.class_of"])
@pytest.mark.parametrize("damage", [lambda a: a[:-1], lambda a: a * np.uint32(9), lambda a: a[::-1].copy()])
def test_a_view_that_would_lead_out_of_bounds_is_refused(key, damage, tmp_path):
    arrays, header = contents(STORED)
    rewrite(tmp_path / "model", arrays | {key: damage(arrays[key])}, header)
    with pytest.raises(wordkin.InputError, match="damaged"):
        wordkin.load(tmp_path / "model")


def test_a_file_without_unk_is_mixed_pruned_and_read_back(tmp_path):
    rows = "\\1-grams:\n-99 <s>\n-0.30103 </s>\n-0.30103 a\n"
    (tmp_path / "closed.arpa").write_text(f"\\data\\\nngram 1=3\n{rows}\\end\\\n")
    mixed = wordkin.mix_lms([tmp_path / "closed.arpa", wordkin.train_lm(CATS, 3)], weights=[1, 0])
    for format in "arpa", "wordkin":
        wordkin.approximate_lm(mixed, 12).model.save(tmp_path / "pruned", format)
        probs = wordkin.read_lm(tmp_path / "pruned").next_words(["the"], top=None)
        assert [probs["a"], sum(probs.values())] == pytest.approx([0.5, 1], abs=1e-5)
