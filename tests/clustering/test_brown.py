"""Each merge of Brown clustering and of the tree, against a brute-force search."""

import itertools

import numpy as np
import pytest
from helpers import named_bigrams, planted_text, scaled, small_texts
from hypothesis import assume, given
from hypothesis import strategies as st
from oracles import ClassModel, best_merge, count_bigrams

import wordkin
from wordkin.clustering.brown import WindowMerger
from wordkin.clustering.contexts import build_graph
from wordkin.clustering.tables import UNASSIGNED
from wordkin.core.threads import Workers


def merger_of(counts, classes):
    return WindowMerger(build_graph(counts.bigrams, counts.frequencies, Workers(1)), classes)


def classes_of(merger, counts):
    return {word: n for word, n in zip(counts.words, merger.slot_of.tolist(), strict=True) if n != UNASSIGNED}


def check_each_merge(counts, classes):
    merger, bigrams = merger_of(counts, classes), named_bigrams(counts)
    tolerance = 1e-11 * bigrams.total()
    list(merger.admit_words(classes))
    for number in range(classes, len(counts.words)):
        best = best_merge(bigrams, {**classes_of(merger, counts), counts.words[number]: "new"})
        list(merger.admit_words(number + 1))
        after = classes_of(merger, counts)
        assert len(set(after.values())) == classes
        assert ClassModel(bigrams, after).log_likelihood() == pytest.approx(best, abs=tolerance)
    return merger


@given(small_texts, st.integers(2, 5), st.integers(1, 2), st.sampled_from([1, 2**40]))
def test_each_merge_is_the_cheapest(sentences, classes, min_count, factor):
    counts = wordkin.count([*sentences, ["a", "a"]], min_count=min_count)
    assume(len(counts.words) > classes)
    check_each_merge(scaled(counts, factor), classes)


@pytest.mark.parametrize("seed", range(3))
def test_each_merge_is_the_cheapest_while_old_bounds_pile_up(seed):
    counts = wordkin.count(planted_text(12, 5, 50, seed))
    merger, bigrams = check_each_merge(counts, 10), named_bigrams(counts)
    final = classes_of(merger, counts)
    now = ClassModel(bigrams, final).log_likelihood()
    for a, b in itertools.combinations(set(final.values()), 2):
        expected = best_merge(bigrams, final, pairs=[(a, b)]) - now
        assert merger.gains(np.array([a]), np.array([b])) == pytest.approx([expected], abs=1e-8)


@given(small_texts, st.integers(1, 2), st.sampled_from([1, 2**40]))
def test_a_window_that_is_filled_at_once_has_the_gain_of_every_merge(sentences, min_count, factor):
    counts = scaled(wordkin.count([*sentences, ["a", "a"]], min_count=min_count), factor)
    merger, bigrams = merger_of(counts, len(counts.words)), named_bigrams(counts)
    list(merger.admit_all())
    classes = classes_of(merger, counts)
    now = ClassModel(bigrams, classes).log_likelihood()
    for a, b in itertools.combinations(classes.values(), 2):
        expected = best_merge(bigrams, classes, pairs=[(a, b)]) - now
        assert merger.gains(np.array([a]), np.array([b]))[0] == pytest.approx(
            expected, abs=1e-11 * bigrams.total()
        )


def check_each_cut(classes, sentences, siblings_only):
    bigrams = count_bigrams(sentences)
    for size in range(len(classes.members), 1, -1):
        finer, coarser = classes.cut(size), classes.cut(size - 1)
        assert len(coarser.members) == size - 1
        assert len({(finer[word], coarser[word]) for word in classes}) == size
        pairs = None
        if siblings_only:
            pairs = [
                (a, b)
                for (a, p), (b, q) in itertools.combinations(finer.paths.items(), 2)
                if p[:-1] == q[:-1]
            ]
        best = best_merge(bigrams, finer, pairs=pairs)
        assert ClassModel(bigrams, coarser).log_likelihood() == pytest.approx(best, abs=1e-8)


@given(small_texts, st.lists(st.integers(-2, 4), min_size=8, max_size=8))
def test_the_tree_of_any_classes_makes_the_cheapest_merges(sentences, numbers):
    classes = dict(zip("abcdefg", numbers, strict=False))
    sentences = [*sentences, ["a"]]
    check_each_cut(wordkin.cut_classes(classes, text=sentences), sentences, siblings_only=False)


def test_a_larger_tree_makes_the_cheapest_merges():
    sentences = planted_text(8, 4, 60)
    check_each_cut(wordkin.cluster(sentences, 18, method="predictive"), sentences, siblings_only=False)


@pytest.mark.parametrize("seed", range(4))
def test_a_given_tree_keeps_its_shape_and_merges_the_cheapest_siblings(seed, tmp_path):
    sentences = planted_text(5, 4, 60, seed)
    wordkin.cluster(planted_text(5, 4, 60, seed + 9), 12).save(tmp_path / "paths", "paths")
    classes = wordkin.cut_classes(tmp_path / "paths", text=sentences)
    assert classes.paths == wordkin.read_classes(tmp_path / "paths").paths
    check_each_cut(classes, sentences, siblings_only=True)
