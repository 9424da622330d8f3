"""The moves, the screening and the merges, against brute force."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from helpers import named_bigrams, planted_text, scaled, small_texts
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracles import best_merge, count_bigrams, log_likelihood

import wordkin
from wordkin.clustering.exchange.regrouping import merge_classes, open_classes
from wordkin.clustering.exchange.screening import Noise
from wordkin.clustering.exchange.search import new_exchange
from wordkin.clustering.exchange.sweeps import WordBlock
from wordkin.clustering.tables import FIRST_CLASS, UNASSIGNED
from wordkin.core.threads import Workers

methods = st.sampled_from(["exchange", "predictive", "bidirectional", "conditional"])


def placed(method, counts, classes, spare=0, seed=0):
    """Make an exchange whose words are spread at random over all the classes."""
    exchange, words = new_exchange(method, counts, classes + spare, Workers(1)), np.arange(len(counts.words))
    exchange.move(words, FIRST_CLASS + np.random.default_rng(seed).permutation(words % classes))
    return exchange


def classes_of(exchange, counts):
    return {
        word: n for word, n in zip(counts.words, exchange.class_of.tolist(), strict=True) if n != UNASSIGNED
    }


def sweep(exchange, *options):
    for block in exchange.split_into_blocks(np.arange(len(exchange.class_of))):
        exchange.sweep_block(block, *options)
        yield
    exchange.make_pending_moves()
    yield


@settings(max_examples=200)
@given(
    methods,
    small_texts,
    st.lists(st.tuples(st.integers(0, 7), st.sampled_from([UNASSIGNED, 2, 3, 4])), max_size=30),
    st.sampled_from([1, 30_000, 2**40]),
    st.integers(1, 2),
)
def test_likelihood_is_exact_after_any_moves(method, sentences, moves, factor, min_count):
    sentences = [*sentences, ["a", "a"]]
    counts = scaled(wordkin.count(sentences, min_count=min_count), factor)
    bigrams = Counter({pair: n * factor for pair, n in count_bigrams(sentences, min_count).items()})
    exchange = new_exchange(method, counts, 3, Workers(1))
    for word, target in moves:
        exchange.move(np.array([word % len(counts.words)]), np.array([target]))
        expected = log_likelihood(method, bigrams, classes_of(exchange, counts))
        assert exchange.log_likelihood == pytest.approx(expected, abs=1e-8 * factor)


@settings(max_examples=200)
@given(methods, small_texts, st.integers(2, 4), st.integers(0, 9))
def test_greedy_sweeps_never_lower_the_likelihood(method, sentences, classes, seed):
    counts = wordkin.count(sentences)
    assume(len(counts.words) >= classes)
    exchange, bigrams = placed(method, counts, classes, seed=seed), count_bigrams(sentences)
    before = log_likelihood(method, bigrams, classes_of(exchange, counts))
    for _ in itertools.chain(sweep(exchange), sweep(exchange)):
        after = log_likelihood(method, bigrams, classes_of(exchange, counts))
        assert after >= before - 1e-9
        before = after


@settings(max_examples=200)
@given(methods, small_texts, st.integers(2, 4), st.integers(0, 9))
def test_hot_sweeps_and_regrouping_keep_the_classes_and_the_likelihood(method, sentences, classes, seed):
    counts = wordkin.count(sentences)
    assume(len(counts.words) >= classes)
    exchange = placed(method, counts, classes, spare=2, seed=seed)
    open_classes(exchange, classes + 2, np.random.default_rng(seed))
    list(sweep(exchange, Noise(50.0, seed), 0.5))
    assert len(set(exchange.class_of)) == min(classes + 2, len(counts.words))
    merge_classes(exchange, classes)
    assert len(set(exchange.class_of)) == classes
    expected = log_likelihood(method, count_bigrams(sentences), classes_of(exchange, counts))
    assert exchange.log_likelihood == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("method", "classes", "factor"),
    [
        *(("exchange", classes, 1) for classes in (5, 62, 63, 150)),
        ("exchange", 70, 2**36),
        ("predictive", 5, 1),
        ("conditional", 70, 2**36),
        ("bidirectional", 130, 1),
    ],
)
def test_screening_estimates_the_true_gains(method, classes, factor):
    counts = scaled(wordkin.count(planted_text(20, 40, 250)), factor)
    exchange, bigrams = placed(method, counts, classes), named_bigrams(counts)
    list(sweep(exchange))
    exchange.take_snapshot(prior_weight=0.0)
    current, words = classes_of(exchange, counts), np.array([60, 150, 400])
    exchange.screen(WordBlock(words, [slice(0, 3)], 0))
    batch, scale = exchange.batch(), 1 if method == "exchange" else 2
    for place, number in enumerate(words):
        word, frequency = counts.words[number], counts.frequencies[number]
        others = [c for c in range(FIRST_CLASS, FIRST_CLASS + classes) if c != current[word]]
        true = np.array([scale * log_likelihood(method, bigrams, {**current, word: c}) for c in others])
        errors = (batch.scores[place, others] - true) / frequency
        # Nats per token. The formula errs by up to 0.07 and the logarithm by 0.03, on each of two sides.
        assert errors.std() < 0.1 < true.std() / frequency / 2
        assert np.isfinite(batch.scores[place]).sum() == len(others)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("method", ["exchange", "bidirectional"])
def test_a_merge_is_the_cheapest_one(method, seed):
    sentences = planted_text(6, 6, 400, seed)
    counts, bigrams = wordkin.count(sentences), count_bigrams(sentences)
    exchange = new_exchange(method, counts, 7, Workers(1))
    split = [6 if word in (f"{seed % 6}_0", f"{seed % 6}_3") else int(word[0]) for word in counts.words]
    exchange.move(np.arange(len(split)), FIRST_CLASS + np.array(split))
    best = best_merge(bigrams, classes_of(exchange, counts), method)
    merge_classes(exchange, 6)
    assert math.isclose(exchange.log_likelihood, best)


@pytest.mark.parametrize("method", ["exchange", "predictive", "bidirectional", "conditional"])
def test_counts_stay_exact_with_rows_and_lists(method):
    """Here common words have whole rows of counts and rare ones have lists."""
    sentences = planted_text(10, 30, 200)
    result = wordkin.cluster(sentences, 70, method=method, min_count=2)
    bigrams = count_bigrams(sentences, min_count=2)
    expected = math.exp(-log_likelihood(method, bigrams, result) / bigrams.total())
    assert result.model_perplexity == pytest.approx(expected, rel=1e-9)
