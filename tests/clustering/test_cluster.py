"""`wordkin.cluster` as users call it."""

import logging
import pickle
from dataclasses import replace

import pytest
from helpers import BASE, BASE_GROUPS, ROOT, groups, planted_text, small_texts
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import ClassModel, count_bigrams

import wordkin
from wordkin.counting.bigrams import Bigrams


@pytest.mark.parametrize(("classes", "words", "sentences"), [(4, 5, 600), (10, 10, 2000), (100, 5, 10_000)])
@pytest.mark.parametrize("seed", range(3))
def test_planted_classes_are_recovered(classes, words, sentences, seed):
    found = wordkin.cluster(planted_text(classes, words, sentences, seed), classes, seed=seed)
    assert groups(found) == groups({word: word.split("_")[0] for word in found})


@pytest.mark.parametrize("effort", ["fast", "normal", "best"])
def test_every_effort_finds_the_base_groups(effort):
    assert groups(wordkin.cluster(BASE, 4, effort=effort)) == BASE_GROUPS


@settings(max_examples=30)
@given(
    small_texts,
    st.integers(2, 10),
    st.integers(1, 2),
    st.dictionaries(st.sampled_from("abcdefgh"), st.integers(0, 9)),
)
def test_the_classes_asked_for_and_their_true_perplexity(sentences, classes, min_count, init):
    sentences = [*sentences, ["a", "a"]]
    bigrams = count_bigrams(sentences, min_count)
    words = {word for word, _ in bigrams} - {" ", "\n"}
    found = wordkin.cluster(
        sentences, classes, effort="fast", min_count=min_count, init=init if "a" in init else None
    )
    assert set(found) == words
    assert sorted(set(found.values())) == list(range(min(classes, len(words))))
    assert found.perplexity == pytest.approx(ClassModel(bigrams, found).perplexity())


def test_only_the_seed_changes_the_result():
    counts = wordkin.count(planted_text(40, 400, 12_000))
    one, two, five = (wordkin.cluster(counts, 300, effort="fast", threads=n) for n in (1, 2, 5))
    assert one.members == two.members == five.members
    assert one.perplexity == two.perplexity == five.perplexity
    assert one.members != wordkin.cluster(counts, 300, effort="fast", seed=1).members


def test_five_thousand_classes():
    found = wordkin.cluster(planted_text(100, 100, 3000), 5000, effort="fast")
    assert len(found) > 5500
    assert sorted(set(found.values())) == list(range(5000))


def test_counts_past_32_bits():
    counts = wordkin.count(BASE)
    huge = replace(counts, bigrams=Bigrams(counts.bigrams.pairs, counts.bigrams.counts * 10**12))
    found = wordkin.cluster(huge, 4)
    assert groups(found) == BASE_GROUPS
    assert found.text.tokens == 96 * 10**12


def test_words_come_by_class_and_falling_count():
    counts = wordkin.count(planted_text(5, 20, 500))
    rank = {word: place for place, word in enumerate(counts.words)}
    found = wordkin.cluster(counts, 5)
    assert list(found) == sorted(found, key=lambda word: (found[word], rank[word]))
    assert found[counts.words[0]] == 0


def test_the_default_number_of_classes_is_announced(caplog):
    with caplog.at_level(logging.INFO, "wordkin"):
        found = wordkin.cluster(planted_text(10, 10, 1000), effort="fast")
    assert len(found.members) == 10
    assert "Using 10 classes, for a vocabulary of 100 words" in caplog.text


def test_init_never_ends_below_its_start():
    counts = wordkin.count(planted_text(8, 100, 600))
    good = wordkin.cluster(counts, 30)
    refined = wordkin.cluster(counts, init=good, effort="fast", seed=1)
    assert len(refined.members) == 30
    assert (
        refined.perplexity <= good.perplexity < wordkin.cluster(counts, 30, effort="fast", seed=1).perplexity
    )


@pytest.mark.parametrize("init", [{"the": 7}, {"the": 0, "a": 1, "cat": 0}, BASE])
def test_init_may_have_fewer_or_more_classes(init):
    init = wordkin.cluster(BASE, 8) if init is BASE else init
    assert groups(wordkin.cluster(BASE, 4, init=init)) == BASE_GROUPS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": 1}, "`classes` must be a whole number, 2 or more"),
        ({"classes": 2.5}, "whole number"),
        ({"classes": 100_000}, "about 120 GB of memory, and the limit is 20,000"),
        ({"effort": "most"}, "fast, normal, best"),
        ({"seed": -1}, "`seed`"),
        ({"threads": 0}, "`threads`"),
        ({"min_count": 0}, "`min_count`"),
        ({"encoding": "klingon"}, "not a text encoding"),
        ({"init": {"unicorn": 0}}, "`init` lists none of the text's words"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.cluster(BASE, **options)


def test_an_unknown_option_is_refused_before_the_text_is_read():
    with pytest.raises(TypeError, match=r"cluster\(\) got an unexpected keyword argument 'min_freq'"):
        wordkin.cluster("no-such-file", min_freq=2)


@pytest.mark.parametrize("seed", range(10))
def test_the_manuals_example_does_not_depend_on_luck(seed):
    found = wordkin.cluster(ROOT / "docs" / "examples" / "animals.txt", 7, seed=seed)
    assert groups(found) == {
        frozenset(group.split())
        for group in (
            "the a my our",
            "cat dog fox goat horse rabbit",
            "slept played hid waited ate",
            "in near behind",
            "garden barn field forest yard",
            "on",
            "Monday Tuesday Wednesday Thursday Friday",
        )
    }


def test_progress_rises_and_gives_the_perplexity():
    reports = []
    found = wordkin.cluster(BASE, 4, progress=reports.append)
    fractions = [report.fraction for report in reports if report.task == "Clustering"]
    assert reports[0] == ("Counting", None, "96 tokens")
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.05 < 0.95 < fractions[-1] <= 1
    assert reports[-1].status == f"perplexity {found.perplexity:.1f}"


def test_word_classes_are_a_read_only_mapping():
    found = wordkin.cluster(BASE, 4)
    assert found == dict(found) == pickle.loads(pickle.dumps(found))
    assert found.kin("dog") == ("cat", "fox")
    assert found.get("unicorn") is None
    with pytest.raises(TypeError):
        found["cat"] = 0
    with pytest.raises(TypeError):
        found.members[0] = ()
