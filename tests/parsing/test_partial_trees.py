"""Training on trees in which some heads are not known, against the enumeration of all trees."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_tree_decoders import Scores, all_trees, edge_probabilities, edge_total
from treebanks import CROSSING, SHAPES, blanked, treebank

import wordkin
from wordkin.core.arrays import Ints
from wordkin.kernels.decorators import kernel
from wordkin.loglinear.lexicon import lexicon_of
from wordkin.parsing import first_order
from wordkin.parsing.completion import completed_heads
from wordkin.parsing.decoding import TreeWeights
from wordkin.parsing.parts import TAG_KINDS
from wordkin.parsing.trees import NO_HEAD, DecoderWorkspace, decoder_workspace
from wordkin.parsing.views import encoded_text, plain_view


@kernel
def expect_edges(scores: Scores, heads: Ints, expected: Scores, work: DecoderWorkspace):
    first_order.expect_edges(scores, heads, expected, work)


def partial_tree(seed, words):
    """Give some scores, a part of a tree, and all the trees that have that part."""
    rng, trees = np.random.default_rng(seed), all_trees(words)
    heads = np.where(rng.random(words) < 0.5, trees[rng.integers(len(trees))][1:], NO_HEAD)
    fitting = [
        t for t in trees if all(head in (NO_HEAD, own) for head, own in zip(heads, t[1:], strict=True))
    ]
    return rng.normal(0, 2, (words + 1, words + 1)), heads, fitting


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_expected_edges_and_likelihood_are_those_of_the_trees_that_fit(seed, words):
    scores, heads, fitting = partial_tree(seed, words)
    weights = np.exp([edge_total(scores, tree) for tree in fitting])
    expected = np.zeros_like(scores)
    for tree, weight in zip(fitting, weights / weights.sum(), strict=True):
        expected[range(1, words + 1), tree[1:]] += weight

    found, work = np.zeros_like(scores), decoder_workspace(words)
    expect_edges(scores, heads, found, work)
    assert found == pytest.approx(expected, abs=1e-4)
    if NO_HEAD in heads:  # The scores now rule out the other trees.
        assert edge_probabilities(scores, words, found, work) == pytest.approx(
            np.log(weights.sum()), abs=1e-4
        )


@pytest.mark.parametrize("is_projective", [False, True])
@given(st.integers(0, 10**6), st.integers(1, 5))
def test_a_completed_tree_keeps_its_known_heads(is_projective, seed, words):
    _, heads, fitting = partial_tree(seed, words)
    view = plain_view(wordkin.Document([list("abcde")[:words]], upos=[["X"] * words]))
    text = encoded_text(view, lexicon_of([{}]), ["X"])
    first = np.random.default_rng(seed).normal(size=1024).astype(np.float32)
    weights = TreeWeights(first, first[:0], np.full((TAG_KINDS, TAG_KINDS, 2), 2), is_projective)
    assert (0, *completed_heads(text, heads, weights)) in fitting


def with_gaps(text, share):
    rng = random.Random(0)
    return "\n".join(blanked(line, 6, 7) if rng.random() < share else line for line in text.split("\n"))


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("shapes", [SHAPES, [*SHAPES, CROSSING]])
def test_half_of_the_heads_teach_whole_trees(order, shapes, file):
    whole = file(treebank(shapes, 90), "whole")
    parser = wordkin.train_parser(file(with_gaps(whole.read_text(), 0.5)), order=order)
    assert parser.evaluate(whole).las == 100


@pytest.mark.parametrize("effort", ["normal", "best"])
def test_an_annotator_learns_from_partial_trees(effort, file):
    whole = wordkin.read_document(path := file(treebank(SHAPES, 60), "whole"))
    annotator = wordkin.train_annotator(file(with_gaps(path.read_text(), 0.5)), effort=effort)
    assert annotator.annotate(wordkin.Document(whole.to_lists())).to_lists("head") == whole.to_lists("head")


@pytest.mark.parametrize(
    ("heads", "message"),
    [
        ([2, 1, None], "cycle"),
        ([0, None, 0], "second root"),
        ([9, None, 0], "from 0 to 3"),
        ([None] * 3, "no trees"),
    ],
)
def test_a_part_of_no_tree_is_refused(heads, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.train_parser([[("a", "X", head, "dep") for head in heads]])


def test_a_parser_is_not_judged_by_partial_trees(file):
    path = file(with_gaps(treebank(SHAPES), 0.3))
    with pytest.raises(wordkin.InputError, match="head is not a number"):
        wordkin.train_parser(path).evaluate(path)
