"""Finding the heads of a text's words, with one model or with both."""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Array3D, Float32s, Floats, Ints, Matrix
from wordkin.kernels.decorators import inline, kernel, subroutine
from wordkin.parsing.crossing import improve_tree
from wordkin.parsing.edge_vectors import NO_VECTORS, rotated, vector_score
from wordkin.parsing.first_order import EdgeWorkspace, edge_workspace, score_edges, short_runs
from wordkin.parsing.parts import EncodedText, edge_score, load_keys
from wordkin.parsing.second_order import CANDIDATES, NONE, SecondOrderChart, best_projective_tree, empty_chart
from wordkin.parsing.trees import best_projective, best_spanning, edge_probabilities
from wordkin.text.columns import lengths_of, longest_of

_TEMPERATURE = 2.0
"""The first model's scores are divided by this, as training with a margin makes it too sure."""
_LEAST_PROBABILITY = 0.035
"""This leaves a word about three heads. Keeping all eight takes twice as long, for a tenth of a point."""
_RULED_OUT = 1e6
_FIRST_SHARE = 0.15
"""At order 2, an edge's score has this share of the first model's log probability."""
_VECTOR_SHARES = 1.0, 0.5
"""An edge's scores under the two models have these shares of the score that any vectors give it."""


class TreeWeights(NamedTuple):
    """These are the hashed weights of the first-order model and of the second-order one."""

    first: Float32s
    second: Float32s
    """The second model's weights are empty at order 1."""
    reaches: Array3D[np.int64]
    """These are the longest edges worth scoring, as `reaches_in` finds them."""
    is_projective: bool


class FoundHeads(NamedTuple):
    """These are each word's head, and its marginal probability under the first-order model."""

    heads: Ints
    confidences: Floats


def find_heads(text: EncodedText, weights: TreeWeights, vectors: Float32s = NO_VECTORS) -> FoundHeads:
    """Find the best tree of each sentence. None may have over `LONGEST` words.

    A neural network may have a say, through a row of `vectors` for each word.
    """
    vectors = rotated(vectors, text.starts) if len(vectors) else NO_VECTORS
    found = FoundHeads(np.zeros(len(text.tags), np.int64), np.zeros(len(text.tags)))
    work, longest = edge_workspace(text, weights.reaches), longest_of(text.starts)
    chart, tree = empty_chart(longest), np.zeros(longest + 1, np.int64)
    for run in short_runs(text, lengths_of(text.starts).nonzero()[0]):
        _parse(text, vectors, run, weights, work, chart, tree, found)
    return found


@kernel
def _parse(
    text: EncodedText,
    vectors: Matrix[np.float32],
    run: Ints,
    weights: TreeWeights,
    work: EdgeWorkspace,
    chart: SecondOrderChart,
    heads: Ints,
    found: FoundHeads,
) -> None:
    """Parse a run of sentences into `found`. `heads` is scratch space for one tree."""
    for number in run:
        words = load_keys(text, number, work.sentence, np.int64(2 if len(weights.second) else 1))
        tree, own_vectors = heads[: words + 1], vectors[text.starts[number] : text.starts[number + 1]]
        score_edges(work, weights.first, words)
        for word in range(1, len(own_vectors) + 1):
            for head in range(words + 1):
                work.scores[word, head] += _VECTOR_SHARES[0] * _edge_by_vectors(own_vectors, head, word)
        find_probabilities(work, words)
        if len(weights.second):
            choose_candidates(work, chart.heads, tree, _LEAST_PROBABILITY)
            for edge in range(CANDIDATES, (words + 1) * CANDIDATES):
                head, word = chart.heads[edge], edge // CANDIDATES
                if head != NONE:
                    own = edge_score(work.sentence, weights.second, head, word)
                    own += _VECTOR_SHARES[1] * _edge_by_vectors(own_vectors, head, word)
                    chart.scores[edge] = own + _FIRST_SHARE * math.log(work.probabilities[word, head] + 1e-9)
            best_projective_tree(chart, work.sentence, weights.second, tree)
            if not weights.is_projective:
                improve_tree(chart, work.sentence, weights.second, tree)
        elif weights.is_projective:
            best_projective(work.scores, tree, work.decoder)
        else:
            best_spanning(work.scores, tree, work.decoder)
        for word in range(1, words + 1):
            token = text.starts[number] + word - 1
            found.heads[token], found.confidences[token] = tree[word], work.probabilities[word, tree[word]]


@inline
def _edge_by_vectors(vectors: Matrix[np.float32], head: int, word: int) -> float:
    return vector_score(vectors, (head or word) - 1, word - 1) if len(vectors) else 0.0


@subroutine
def find_probabilities(work: EdgeWorkspace, words: int) -> None:
    """Work out the marginal probability of each edge of the loaded sentence, once they are scored."""
    for word in range(1, words + 1):
        for head in range(words + 1):
            work.scores[word, head] /= _TEMPERATURE
    edge_probabilities(work.scores, words, work.probabilities, work.decoder)


@subroutine
def choose_candidates(work: EdgeWorkspace, heads: Ints, tree: Ints, least: float) -> None:
    """List each word's head in the best projective tree, and then its likeliest others."""
    _rule_out_unlikely_roots(work, len(tree))
    best_projective(work.scores, tree, work.decoder)
    for word in range(1, len(tree)):
        own, row = heads[word * CANDIDATES : (word + 1) * CANDIDATES], work.probabilities[word]
        own[:] = NONE
        own[0] = tree[word]
        for head in range(len(tree)):
            if head != word and head != own[0] and row[head] >= least:
                _insert(own[1:], head, row)


@inline
def _rule_out_unlikely_roots(work: EdgeWorkspace, size: int) -> None:
    """Forbid unlikely roots: they are often the cheapest way to uncross a tree, and could not be undone."""
    likeliest = 0.0
    for word in range(1, size):
        likeliest = max(likeliest, work.probabilities[word, 0])
    for word in range(1, size):
        if work.probabilities[word, 0] < _LEAST_PROBABILITY * likeliest:
            work.scores[word, 0] -= _RULED_OUT


@inline
def _insert(ranked: Ints, head: int, probabilities: Floats) -> None:
    """Insert a head among some that are ranked by probability. The last one drops out."""
    for place in range(len(ranked)):
        if head != NONE and (ranked[place] == NONE or probabilities[head] > probabilities[ranked[place]]):
            ranked[place], head = head, ranked[place]
