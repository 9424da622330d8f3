"""The parser's decoders and marginals, against the enumeration of all trees."""

import math
from functools import cache
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin.core.arrays import Float32s, Ints, Matrix
from wordkin.kernels.decorators import kernel
from wordkin.parsing import crossing, parts, second_order, trees
from wordkin.parsing.parts import SentenceKeys
from wordkin.parsing.second_order import CANDIDATES, NONE, SecondOrderChart, empty_chart
from wordkin.parsing.templates import PartShapes
from wordkin.parsing.trees import DecoderWorkspace, decoder_workspace

seeds, lengths = st.integers(0, 10**6), st.integers(1, 5)
CHART = empty_chart()
Scores = Matrix[np.float64]


# Python can call the decoders only through kernels.
@kernel
def best_projective(scores: Scores, heads: Ints, work: DecoderWorkspace):
    trees.best_projective(scores, heads, work)


@kernel
def best_spanning(scores: Scores, heads: Ints, work: DecoderWorkspace):
    trees.best_spanning(scores, heads, work)


@kernel
def edge_probabilities(scores: Scores, words: int, found: Scores, work: DecoderWorkspace) -> float:
    return trees.edge_probabilities(scores, words, found, work)


@kernel
def best_projective_tree(chart: SecondOrderChart, sentence: SentenceKeys, weights: Float32s, heads: Ints):
    second_order.best_projective_tree(chart, sentence, weights, heads)


@kernel
def improve_tree(chart: SecondOrderChart, sentence: SentenceKeys, weights: Float32s, heads: Ints):
    crossing.improve_tree(chart, sentence, weights, heads)


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = heads[word]
        return word == 0

    return heads.count(0) == 2 and all(map(reaches_root, range(len(heads))))


def is_projective(heads):
    edges = [sorted(edge) for edge in enumerate(heads)]
    return not any(a < c < b < d or c < a < d < b for (a, b), (c, d) in combinations(edges, 2))


@cache
def all_trees(words):
    return [heads for heads in product([0], *[range(words + 1)] * words) if is_tree(heads)]


def edge_total(scores, heads):
    return sum(scores[word, head] for word, head in enumerate(heads) if word)


@pytest.mark.parametrize(("decode", "allows"), [(best_projective, is_projective), (best_spanning, is_tree)])
@given(seeds, lengths)
def test_no_tree_beats_the_best(decode, allows, seed, words):
    scores, heads = (
        np.random.default_rng(seed).integers(-4, 5, (6, 6)).astype(float),
        np.zeros(words + 1, np.int64),
    )
    decode(scores, heads, decoder_workspace(5))
    trees = list(filter(allows, all_trees(words)))
    assert tuple(heads) in trees
    assert edge_total(scores, heads) == max(edge_total(scores, tree) for tree in trees)


def test_cycles_within_cycles():
    words = 60
    distances = np.abs(np.arange(words + 1) - np.arange(words + 1)[:, None])
    heads = np.zeros(words + 1, np.int64)
    best_spanning(-distances * (1.0 + np.arange(words + 1)), heads, decoder_workspace(words))
    assert is_tree(tuple(heads))


@given(seeds, lengths)
def test_marginals(seed, words):
    scores, found = np.random.default_rng(seed).normal(0, 3, (6, 6)), np.zeros((6, 6))
    log_total, expected = edge_probabilities(scores, words, found, decoder_workspace(5)), np.zeros((6, 6))
    weights = {tree: math.exp(edge_total(scores, tree)) for tree in all_trees(words)}
    for tree, weight in weights.items():
        expected[range(1, words + 1), tree[1:]] += weight / sum(weights.values())
    assert log_total == pytest.approx(math.log(sum(weights.values())), abs=1e-6)
    assert found == pytest.approx(expected, abs=1e-6)


@kernel
def part_score(
    sentence: SentenceKeys, weights: Float32s, kind: int, a: int, b: int, c: int, side: int, nobody: int
) -> float:
    if kind:
        return parts.grandparent_score(sentence, weights, a, b, c)
    return parts.sibling_score(sentence, weights, a, (b, c), side, nobody)


def second_order_problem(seed, words):
    """Random keys and weights, and a random choice of candidates that has a projective tree."""
    rng = np.random.default_rng(seed)
    sentence = parts.empty_keys(PartShapes(*(np.zeros((sides, 1), np.int64) for sides in (2, 3, 3))))
    for keys in sentence.siblings, sentence.grandparents:
        keys[:] = rng.integers(2**32, size=keys.shape)
    weights, scores, nobody = (
        rng.integers(-3, 4, 1024).astype(np.float32),
        np.full((6, 6), -np.inf),
        words + 1,
    )
    for word in range(1, words + 1):
        heads = [h for h in rng.permutation(words + 1) if h == word - 1 or (h != word and rng.random() < 0.8)]
        scores[word, heads] = rng.integers(-3, 4, len(heads))
        CHART.heads[word * CANDIDATES : (word + 1) * CANDIDATES] = [*heads, *[NONE] * CANDIDATES][:CANDIDATES]
        CHART.scores[word * CANDIDATES :][: len(heads)] = scores[word, heads]
    score = cache(lambda *part: part_score(sentence, weights, *map(int, part), nobody))

    def total(heads):
        result = edge_total(scores, heads)
        for head in range(1, words + 1):
            result += score(1, heads[heads[head]], heads[head], head, 0) if heads[head] else 0
            for side, outward in enumerate([range(head - 1, 0, -1), range(head + 1, nobody)]):
                family = [nobody, *(word for word in outward if heads[word] == head), nobody]
                result += sum(score(0, head, inner, outer, side) for inner, outer in pairwise(family))
        return result

    return sentence, weights, total


@given(seeds, lengths)
def test_the_second_order_decoders(seed, words):
    (sentence, weights, total), heads = second_order_problem(seed, words), np.zeros(words + 1, np.int64)
    best_projective_tree(CHART, sentence, weights, heads)
    trees = list(filter(is_projective, all_trees(words)))
    assert tuple(heads) in trees
    assert total(heads) == (best := max(map(total, trees)))
    for _ in range(9):
        improve_tree(CHART, sentence, weights, heads)
    assert tuple(heads) in all_trees(words)
    neighbours = (tree for tree in all_trees(words) if np.count_nonzero(heads != tree) <= 1)
    assert best <= total(heads) == max(map(total, neighbours))
