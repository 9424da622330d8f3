"""Training the second-order model by averaged MIRA, on the edges that the first-order one leaves.

In a partial tree, whichever head the model finds for a word that has none is taken to be right.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, kernel, subroutine
from wordkin.kernels.lanes import aligned_zeros
from wordkin.parsing.crossing import improve_tree
from wordkin.parsing.decoding import TreeWeights, choose_candidates, find_probabilities
from wordkin.parsing.first_order import EdgeWorkspace, edge_workspace, score_edges, short_runs
from wordkin.parsing.parts import (
    LONGEST,
    EncodedText,
    SentenceKeys,
    edge_places,
    edge_score,
    grandparent_places,
    load_keys,
    sibling_places,
)
from wordkin.parsing.second_order import CANDIDATES, NONE, SecondOrderChart, best_projective_tree, empty_chart
from wordkin.parsing.trees import NO_HEAD

_LARGEST_STEP = 0.01


class _PrunedTreebank(NamedTuple):
    """These are the training sentences, with each word's right head and its candidate heads."""

    text: EncodedText
    heads: Ints
    candidates: Matrix[np.int64]
    is_projective: bool


class _MiraState(NamedTuple):
    """These are the weights while they are trained, with what averaging and an update need."""

    weights: Float32s
    timed_changes: Float32s
    """This sums the changes, each times its time, so the mean weights are weights - timed_changes / time."""
    time: Ints
    difference: Float32s
    """This is the right tree's features less the found tree's. It is all zeros between updates."""
    touched: UInt32s
    trees: Matrix[np.int64]
    """This is scratch space for the right tree and the found one."""


def second_order_passes(text: EncodedText, heads: Ints, model: TreeWeights, seed: int) -> Iterator[Float32s]:
    """Train without end, and yield the mean weights after each pass."""
    random, work, chart = np.random.default_rng(seed), edge_workspace(text, model.reaches), empty_chart()
    treebank = _PrunedTreebank(text, heads, np.empty((len(heads), CANDIDATES), np.int64), model.is_projective)
    weights, timed_changes, difference = aligned_zeros(3 * len(model.first), np.float32).reshape(3, -1)
    touched = np.empty(10 * LONGEST * len(work.sentence.places), np.uint32)
    time, trees = np.ones(1, np.int64), np.zeros((2, LONGEST + 1), np.int64)
    state = _MiraState(weights, timed_changes, time, difference, touched, trees)
    for run in short_runs(text, np.arange(len(text.starts) - 1)):
        _prune(treebank, run, model.first, work, chart, state.trees[0])
    while True:
        for run in short_runs(text, random.permutation(len(text.starts) - 1)):
            _learn(treebank, run, state, work.sentence, chart)
        yield weights - timed_changes / np.float32(state.time[0])


@kernel
def _prune(
    treebank: _PrunedTreebank,
    run: Ints,
    first: Float32s,
    work: EdgeWorkspace,
    chart: SecondOrderChart,
    tree: Ints,
) -> None:
    """Give each word all the candidates that fit, as the first model is too sure of its own training data."""
    for number in run:
        words = load_keys(treebank.text, number, work.sentence, np.int64(1))
        start = treebank.text.starts[number]
        score_edges(work, first, words)
        find_probabilities(work, words)
        choose_candidates(work, chart.heads, tree[: words + 1], 0.0)
        for token in range(start, start + words):
            has_right = False
            for slot in range(CANDIDATES):
                treebank.candidates[token, slot] = head = chart.heads[(token - start + 1) * CANDIDATES + slot]
                has_right |= head == treebank.heads[token]
            if not has_right and treebank.heads[token] != NO_HEAD:
                treebank.candidates[token, -1] = treebank.heads[token]


@kernel
def _learn(
    treebank: _PrunedTreebank, run: Ints, state: _MiraState, sentence: SentenceKeys, chart: SecondOrderChart
) -> None:
    """Parse each sentence of a run, and update the weights if the tree is wrong."""
    for number in run:
        words, start = load_keys(treebank.text, number, sentence, np.int64(2)), treebank.text.starts[number]
        right, found = state.trees[0, : words + 1], state.trees[1, : words + 1]
        for word in range(1, words + 1):
            right[word] = treebank.heads[start + word - 1]
            for slot in range(CANDIDATES):
                edge = word * CANDIDATES + slot
                chart.heads[edge] = head = treebank.candidates[start + word - 1, slot]
                if head != NONE:
                    # A wrong edge starts 1 ahead, so that the right tree must win by its errors.
                    cost = 0 if head == right[word] or right[word] == NO_HEAD else 1
                    chart.scores[edge] = edge_score(sentence, state.weights, head, word) + cost
        best_projective_tree(chart, sentence, state.weights, found)
        if not treebank.is_projective:
            improve_tree(chart, sentence, state.weights, found)
        errors = 0
        for word in range(1, words + 1):
            if right[word] == NO_HEAD:
                right[word] = found[word]
            elif found[word] != right[word]:
                errors += 1
        if errors:
            count = _add_tree(state, sentence, right, 1.0, np.int64(0))
            _step(state, _add_tree(state, sentence, found, -1.0, count), errors)
        state.time[0] += 1


@subroutine
def _add_tree(state: _MiraState, sentence: SentenceKeys, tree: Ints, sign: float, count: Any) -> Any:
    """Add a tree's features to `difference`, and their places to `touched`. Return how many those are now."""
    nobody = len(tree)
    for head in range(1, nobody):
        count = _add_part(state, sentence, edge_places(sentence, tree[head], head), sign, count)
        if tree[head]:
            places = grandparent_places(sentence, tree[tree[head]], tree[head], head)
            count = _add_part(state, sentence, places, sign, count)
        for side in range(2):
            inner, end = nobody, nobody if side else 0
            for word in range(head + 2 * side - 1, end + 2 * side - 1, 2 * side - 1):
                if word == end or tree[word] == head:
                    outer = nobody if word == end else word
                    places = sibling_places(sentence, head, inner, outer, side, nobody)
                    count = _add_part(state, sentence, places, sign, count)
                    inner = word
    return count


@inline
def _add_part(state: _MiraState, sentence: SentenceKeys, places: int, sign: float, count: int) -> int:
    for i in range(places):
        state.touched[count + i] = place = sentence.places[i] & np.uint32(len(state.weights) - 1)
        state.difference[place] += sign
    return count + places


@inline
def _step(state: _MiraState, count: int, errors: int) -> None:
    """Make the smallest change by which the right tree wins by `errors`."""
    lead = length = 0.0
    for i in range(count):  # A place may be listed again, so a quarter marks it as counted.
        place = state.touched[i]
        change = state.difference[place]
        is_new = change == round(change)  # This is multiplied in, as a branch on it would be unpredictable.
        lead, length = lead + is_new * change * state.weights[place], length + is_new * change * change
        state.difference[place] += 0.25 * is_new
    step = min(max((errors - lead) / max(length, 1), 0), _LARGEST_STEP)
    for place in state.touched[:count]:
        change = step * round(state.difference[place])
        if change:
            state.weights[place] += change
            state.timed_changes[place] += change * state.time[0]
        state.difference[place] = 0
