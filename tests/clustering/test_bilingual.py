"""Classes that two languages share: the link prior against brute force, and the whole search."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from helpers import groups, planted_text, small_texts
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import count_bigrams, log_likelihood

import wordkin
from wordkin.clustering.bilingual import cluster_bilingually, share_in_one_class
from wordkin.clustering.exchange.link_prior import LinkedExchange
from wordkin.clustering.job import Job
from wordkin.clustering.tables import FIRST_CLASS
from wordkin.core.progress import ignore_progress
from wordkin.core.threads import Workers

PARTNERS = 5
small_links = st.lists(
    st.tuples(st.integers(0, 7), st.integers(0, PARTNERS - 1), st.floats(0.1, 20)), max_size=15
)


def shared(source, target, links, classes, seed=0, threads=1, **options):
    with Workers(threads) as workers:
        job = Job(seed, workers, ignore_progress)
        return cluster_bilingually(
            wordkin.count(source), wordkin.count(target), links, classes, job, **options
        )


def translated(text):
    """Make another language, whose sentences run backwards and whose words start with an x."""
    return [[f"x{word}" for word in reversed(sentence)] for sentence in text]


def links_to_translations(text):
    return Counter((word, f"x{word}") for sentence in text for word in sentence)


class LinkedSide:
    """This is one side in random classes, with links to some partners that stay in theirs."""

    def __init__(self, sentences, links, classes, seed):
        counts, rng = wordkin.count(sentences), np.random.default_rng(seed)
        self.words, self.bigrams = counts.words, count_bigrams(sentences)
        self.links = [(word % len(self.words), partner, pull) for word, partner, pull in links]
        self.partner_classes = FIRST_CLASS + rng.integers(classes, size=PARTNERS).astype(np.uint16)
        self.exchange = LinkedExchange(counts, classes, Workers(1))
        columns = np.array(self.links).reshape(-1, 3).T
        self.exchange.link(*columns[:2].astype(np.int64), columns[2], self.partner_classes)
        self.numbers = np.arange(len(self.words))
        self.exchange.move(self.numbers, FIRST_CLASS + rng.integers(classes, size=len(self.words)))

    def pulls(self, class_of):
        return sum(pull for w, partner, pull in self.links if class_of[w] == self.partner_classes[partner])

    def objective(self, class_of):
        classes = dict(zip(self.words, class_of, strict=True))
        return log_likelihood("exchange", self.bigrams, classes) + self.pulls(class_of)


@settings(max_examples=200)
@given(small_texts, small_links, st.integers(2, 4), st.integers(0, 9))
def test_the_bonus_of_a_move_is_its_gain_in_pull(sentences, links, classes, seed):
    side = LinkedSide(sentences, links, classes, seed)
    before = side.exchange.class_of.tolist()
    side.exchange.take_snapshot(prior_weight=0.0)
    for block in side.exchange.split_into_blocks(side.numbers):
        for word, target, bonus in zip(*side.exchange.screen(block), strict=True):
            if target != before[word]:
                after = [*before[:word], target, *before[word + 1 :]]
                assert bonus == pytest.approx(side.pulls(after) - side.pulls(before), abs=1e-4)


@settings(max_examples=200)
@given(small_texts, small_links, st.integers(2, 4), st.integers(0, 9))
def test_greedy_sweeps_never_lower_the_likelihood_with_the_pulls(sentences, links, classes, seed):
    side = LinkedSide(sentences, links, classes, seed)
    for block in side.exchange.split_into_blocks(side.numbers):
        before = side.objective(side.exchange.class_of.tolist())
        side.exchange.sweep_block(block)
        side.exchange.make_pending_moves()
        assert side.objective(side.exchange.class_of.tolist()) >= before - 1e-4


@given(small_texts, st.integers(2, 9), st.integers(0, 9))
def test_a_strong_pull_wins_even_if_it_empties_a_class_or_enters_an_empty_one(sentences, classes, seed):
    side = LinkedSide(sentences, [(0, 0, 1e4)], classes, seed)
    for block in side.exchange.split_into_blocks(side.numbers):
        side.exchange.sweep_block(block)
    side.exchange.make_pending_moves()
    assert side.exchange.class_of[0] == side.partner_classes[0]


@given(small_texts, small_texts, st.integers(2, 12), st.integers(0, 9))
def test_every_word_gets_one_of_the_shared_numbers(source, target, classes, seed):
    links = Counter((first[0], second[-1]) for first, second in zip(source, target, strict=False))
    results = shared(source, target, links, classes, seed)
    for text, result in zip((source, target), results, strict=True):
        assert set(result) == {word for sentence in text for word in sentence}
        bigrams = count_bigrams(text)
        expected = math.exp(-log_likelihood("exchange", bigrams, dict(result)) / bigrams.total())
        assert result.perplexity == pytest.approx(expected)
    in_order = [
        result[word]
        for text, result in zip((source, target), results, strict=True)
        for word in wordkin.count(text).words
    ]
    numbers = list(dict.fromkeys(in_order))
    assert numbers == list(range(len(numbers)))
    assert len(numbers) <= classes


def test_planted_classes_get_the_same_numbers_from_a_few_links():
    text = planted_text(classes=6, words_per_class=10, sentences=1500)
    links = {(f"{number}_0", f"x{number}_0"): 1 for number in range(6)}
    source, target = shared(text[:750], translated(text[750:]), links | {("0_1", "x0_1"): 1}, 6)
    assert groups(source) == {frozenset(f"{number}_{word}" for word in range(10)) for number in range(6)}
    assert {f"x{word}": number for word, number in source.items()} == dict(target)


def test_a_harder_pull_joins_more_links_and_costs_likelihood():
    text = planted_text(classes=6, words_per_class=10, sentences=500)
    words = sorted({word for sentence in text for word in sentence})
    links = {
        (word, f"x{other}"): 1 for word, other in zip(words, random.Random(0).sample(words, 60), strict=True)
    }
    weak, strong = (shared(text, translated(text), links, 6, pull=pull) for pull in (0.1, 30))
    assert share_in_one_class(links, *weak) < 0.5
    assert share_in_one_class(links, *strong) > 0.9
    assert math.prod(side.perplexity for side in weak) < math.prod(side.perplexity for side in strong)


def test_only_the_seed_changes_the_result():
    text = planted_text(classes=30, words_per_class=200, sentences=4000)
    arguments, links = (text[:3000], translated(text[1000:])), links_to_translations(text[1000:1300])
    expected = shared(*arguments, links, 40)
    assert shared(*arguments, links, 40, threads=3) == expected
    assert shared(*arguments, {pair: 8 * n for pair, n in reversed(links.items())}, 40) == expected
    assert shared(*arguments, links, 40, seed=1) != expected


def test_a_class_with_words_on_one_side_keeps_its_number_in_a_file(tmp_path):
    source, target = [["the", "cat", "naps"]] * 3 + [["the"]], [["alszik"]] * 3
    results = shared(source, target, {("naps", "alszik"): 3}, 3)
    assert [dict(each) for each in results] == [{"the": 0, "cat": 1, "naps": 2}, {"alszik": 2}]
    for file_format in "tsv", "srilm":
        results[1].save(tmp_path / "classes", file_format)
        assert dict(wordkin.read_classes(tmp_path / "classes")) == {"alszik": 2}


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ({}, "No link joins"),
        ({("a", "x"): 0}, "No link joins"),
        ({("x", "a"): 1}, "No link joins"),
        ({("a", "x"): -1}, "negative"),
        ({("a", "x"): math.nan}, "not finite"),
    ],
)
def test_links_that_cannot_be_used_are_refused(links, message):
    with pytest.raises(wordkin.InputError, match=message):
        shared([["a", "b"]], [["x", "y"]], links, 2)


def test_a_word_with_no_class_is_in_no_class_with_another():
    links = {("a", "x"): 3, ("a", "y"): 1, ("b", "z"): 2, ("a", "z"): 2}
    assert share_in_one_class(links, {"a": 0}, {"x": 0, "y": 1}) == 3 / 8
