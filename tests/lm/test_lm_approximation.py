"""Entropy pruning, and standing a model of words in for one with classes."""

import itertools
import json
import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from helpers import fail, planted_text, succeed, write_text
from hypothesis import given, settings
from hypothesis import strategies as st
from lm_oracles import arpa_probability, read_arpa

import wordkin
from wordkin.core.progress import ignore_progress
from wordkin.lm.bulk_sampling import sample_text
from wordkin.lm.merging import scored_table
from wordkin.lm.model import contents_of
from wordkin.lm.ngram_table import NO_FRAGMENTS
from wordkin.lm.pruning import history_probabilities, losses

TEXT = planted_text(6, 20, 700)
TRAIN, TEST = TEXT[:300], TEXT[300:]
PLANTED = {word: int(word.split("_")[0]) for line in TEXT for word in line}
FORMS = "two-sided", "predictive", "conditional"


def tiny_model(form, seed=0, order=3):
    rng = np.random.default_rng(seed)
    text = [rng.choice(list("abcd"), rng.integers(1, 6), p=[0.5, 0.3, 0.1, 0.1]).tolist() for _ in range(20)]
    if form == "words":
        return wordkin.train_lm(text, order)
    return wordkin.train_lm(text, order, classes={"a": 0, "b": 1, "c": 0, "d": 1}, form=form, words=False)


def sample_of(model, tokens):
    """Draw a sample, and list it also as pairs of a history and the next word."""
    sample = sample_text(contents_of(model)[0], tokens, np.random.default_rng(0), ignore_progress)
    pairs, history = [], ()
    for symbol, reach in zip(sample.symbols.tolist(), sample.reach.tolist(), strict=True):
        if reach > 1:
            pairs.append((history, model.vocabulary[symbol]))
        history = (*history, model.vocabulary[symbol])[-3:] if reach > 1 else ("<s>",)
    return sample, pairs


def after(model, history):
    return model.next_words([word for word in history if word != "<s>"], top=None)


def spelled(table, names):
    """List the n-grams of each level as tuples of words."""
    ngrams = [[(name,) for name in names]]
    for level in table.levels[1:]:
        contexts = [("<s>",) if each == ("</s>",) else each for each in ngrams[-1]]
        ngrams.append([(*contexts[c], names[w]) for c, w in zip(level.contexts, level.words, strict=True)])
    return ngrams


@pytest.mark.parametrize("form", ["words", *FORMS])
def test_a_bulk_sample_follows_the_model(form):
    model = wordkin.mix_lms([tiny_model(form), wordkin.train_lm([["e", "a"], ["a"]], 2)], weights=[3, 1])
    counts = defaultdict(Counter)
    for history, word in sample_of(model, 100_000)[1]:
        counts[history[-2:]][word] += 1
    assert len(counts) > 20
    for history, row in counts.items():
        for word, probability in after(model, history).items():
            expected = probability * row.total()
            assert abs(row[word] - expected) < 5 * math.sqrt(expected) + 3


@pytest.mark.parametrize("form", FORMS)
def test_an_ngram_gets_the_mean_of_a_class_models_probabilities_after_its_context(form):
    model = tiny_model(form, order=4)
    sample, pairs = sample_of(model, 30_000)
    table, visits = scored_table(contents_of(model)[0], sample, [1, 1]), Counter(each for each, _ in pairs)
    distributions = {history: after(model, history) for history in visits}
    class_of = contents_of(model)[0].components[0].view.class_of
    classes, checked = dict(zip(("<s>", *model.vocabulary[1:]), class_of.tolist(), strict=True)), 0

    def seen(history):
        return list(history) if form == "predictive" else [classes[word] for word in history]

    for ngrams, log_probs in zip(spelled(table, model.vocabulary), table.log_probs, strict=True):
        for (*context, word), log_prob in zip(ngrams, log_probs, strict=True):
            alike = [each for each in visits if not context or seen(each[-len(context) :]) == seen(context)]
            if (total := sum(visits[each] for each in alike)) > 500:
                mean = sum(visits[each] * distributions[each][word] for each in alike) / total
                assert 10**log_prob == pytest.approx(mean, rel=5e-3)
                checked += 1
    assert checked > 30


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_each_loss_is_the_relative_entropy_of_dropping_that_ngram(tmp_path_factory, seed):
    model, path = tiny_model("words", seed), tmp_path_factory.mktemp("losses") / "model.arpa"
    model.save(path)
    rows, table = read_arpa(path), scored_table(contents_of(model)[0], NO_FRAGMENTS, [1, 1])
    found = zip(
        spelled(table, model.vocabulary)[1:],
        list(losses(table))[1:],
        table.levels[1:],
        history_probabilities(table),
        strict=True,
    )
    for ngrams, own_losses, level, history_probs in found:
        for (*history, dropped), loss, weight in zip(
            ngrams, own_losses, history_probs[level.contexts], strict=True
        ):
            old = {word: arpa_probability(rows, history, word) for word in model.vocabulary}
            unlisted = [word for word in old if word == dropped or (*history, word) not in rows]
            shorter = {word: arpa_probability(rows, history[1:], word) for word in unlisted}
            backoff = sum(old[word] for word in unlisted) / sum(shorter.values())
            entropy = sum(old[word] * math.log(old[word] / (backoff * shorter[word])) for word in unlisted)
            assert loss / weight == pytest.approx(entropy, abs=1e-5)


def test_the_probability_of_a_history_is_its_frequency_in_a_large_sample():
    model = tiny_model("words")
    sample, pairs = sample_of(model, 50_000)
    table = scored_table(contents_of(model)[0], sample, [1, 1])
    counts = Counter(history[-length:] for history, _ in pairs for length in (1, 2) if len(history) >= length)
    for ngrams, probs in zip(spelled(table, model.vocabulary), history_probabilities(table), strict=False):
        for ngram, probability in zip(ngrams, probs, strict=True):
            if "</s>" not in ngram[1:]:
                count = counts[("<s>",) if ngram == ("</s>",) else ngram]
                assert probability == pytest.approx(count / len(pairs), abs=1e-3)


@settings(max_examples=20)
@given(st.sampled_from(["words", *FORMS]), st.integers(0, 99), st.integers(1, 4), st.integers(7, 60))
def test_the_result_is_a_whole_model_within_the_size(tmp_path_factory, form, seed, order, size):
    result = wordkin.approximate_lm(tiny_model(form, seed, order), size)
    result.model.save(path := tmp_path_factory.mktemp("pruned") / "model.arpa")
    table = read_arpa(path)
    assert len(table) == result.ngrams <= size
    assert all(ngram[1:] in table and ngram[:-1] in table for ngram in table if len(ngram) > 1)
    words = result.model.vocabulary
    for history in itertools.product(["<s>", *words[1:]], words[1:], words[1:]):
        assert sum(arpa_probability(table, history, word) for word in words) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("form", ["words", "two-sided"])
@pytest.mark.parametrize("size", [12, 25])
def test_a_pruned_model_expects_each_of_its_ngrams_as_often_as_the_original(form, size, tmp_path):
    model = tiny_model(form)
    wordkin.approximate_lm(model, size).model.save(tmp_path / "model.arpa")
    table, visits = (
        read_arpa(tmp_path / "model.arpa"),
        Counter(each for each, _ in sample_of(model, 50_000)[1]),
    )
    distributions = {history: after(model, history) for history in visits}
    for *context, word in set(table) - {("<s>",)}:
        alike = [each for each in visits if each[len(each) - len(context) :] == tuple(context)]
        wanted = sum(visits[each] * distributions[each][word] for each in alike)
        found = sum(visits[each] * arpa_probability(table, each, word) for each in alike)
        assert found == pytest.approx(wanted, rel=0.03)


def test_entropy_pruning_beats_pruning_by_counts_at_the_same_size():
    model, by_counts = wordkin.train_lm(TEXT[:600], 3), wordkin.train_lm(TEXT[:600], 3, prune=[0, 2])
    size = sum(by_counts.parts[0].ngrams) + 1
    result, sample = wordkin.approximate_lm(model, size), list(model.sample(1000))
    assert (result.ngrams, result.gain_kept) == (size, None)
    assert result.model.evaluate(sample).perplexity < by_counts.evaluate(sample).perplexity


def test_a_word_model_that_fits_is_unchanged():
    model = tiny_model("words")
    assert list(wordkin.approximate_lm(model, 10**30).model.predict(TEST)) == list(model.predict(TEST))


def test_the_export_keeps_the_gain_that_it_reports_and_kenlm_agrees(tmp_path):
    kenlm = pytest.importorskip("kenlm", reason="the kenlm package is not installed")
    stored, dev, output = tmp_path / "model", tmp_path / "dev", tmp_path / "model.arpa"
    model, words = wordkin.train_lm(TRAIN, 3, classes=PLANTED), wordkin.train_lm(TRAIN, 3)
    model.save(stored)
    write_text(dev, TEST)
    figures = json.loads(
        succeed("lm", "export", stored, "--approximate", "--dev", dev, "-o", output, "--json").stdout
    )
    exported, theirs = wordkin.read_lm(output), kenlm.Model(str(output))
    low, ours, high = (each.evaluate(TEST).perplexity_known for each in (model, exported, words))
    assert figures["gain_kept"] == pytest.approx(math.log(high / ours) / math.log(high / low), abs=1e-4)
    assert figures["gain_kept"] > 0.5
    assert figures["ngrams"] == len(read_arpa(output)) <= 4 * sum(words.parts[0].ngrams)
    assert [theirs.score(" ".join(line)) for line in TEST] == pytest.approx(
        list(exported.predict(TEST)), abs=1e-3
    )
    assert succeed("lm", "export", stored, "--approximate", "--threads", 1).stdout == output.read_bytes()


def test_a_job_too_large_for_memory_is_refused(monkeypatch):
    model = wordkin.train_lm([list("abcd"), list("dcba")], order=3)
    monkeypatch.setattr("wordkin.core.memory.memory_limit", lambda: 155_000_000)
    with pytest.raises(wordkin.InputError, match=r"Approximating this model needs .* the container's limit"):
        wordkin.approximate_lm(model, 10)


def test_the_command_refuses_what_it_cannot_do(tmp_path):
    model, dev, output = tmp_path / "model", tmp_path / "dev", tmp_path / "model.arpa"
    tiny_model("words").save(model)
    write_text(dev, [["zebra"]])
    assert "unigrams alone are 7" in fail("lm", "export", model, "--max-ngrams", 6, "-o", output)
    assert "--dev is for --approximate" in fail("lm", "export", model, "--dev", dev, "-o", output)
    assert "no word that" in fail("lm", "export", model, "--approximate", "--dev", dev, "-o", output)
    assert "also an input" in fail("lm", "export", model, "--approximate", "--dev", dev, "-o", dev)
    assert "give the model a file" in fail("lm", "export", model, "--approximate", "--json")
    assert not output.exists()
