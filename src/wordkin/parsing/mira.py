"""Training the second-order model by averaged MIRA, on the edges that the first-order one leaves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, UInt32s
from wordkin.kernels.decorators import inline, kernel
from wordkin.parsing.crossing import improve_tree
from wordkin.parsing.decoding import Weights, choose_candidates, find_probabilities
from wordkin.parsing.first_order import Work, short_runs, work_for
from wordkin.parsing.parts import (
    LONGEST,
    Sentence,
    Text,
    edge_places,
    edge_score,
    grandparent_places,
    load,
    sibling_places,
)
from wordkin.parsing.second_order import CANDIDATES, NONE, Chart, best_projective_tree, empty_chart

_LARGEST_STEP = 0.01


class _Treebank(NamedTuple):
    text: Text
    heads: Ints
    candidates: Ints
    is_projective: bool


class _State(NamedTuple):
    weights: Float32s
    lag: Float32s
    """The sum of the changes, each times its time. The mean weights are weights - lag / time."""
    time: Ints
    difference: Float32s
    """Zeros, between updates."""
    touched: UInt32s
    trees: Ints


def second_order_passes(text: Text, heads: Ints, model: Weights, seed: int) -> Iterator[Float32s]:
    """For ever, the mean weights after each pass."""
    random, work, chart = np.random.default_rng(seed), work_for(text, model.reaches), empty_chart()
    treebank = _Treebank(text, heads, np.empty((len(heads), CANDIDATES), np.int64), model.is_projective)
    weights, lag, difference = np.zeros((3, len(model.first)), np.float32)
    touched = np.empty(10 * LONGEST * len(work.sentence.places), np.uint32)
    state = _State(
        weights, lag, np.ones(1, np.int64), difference, touched, np.zeros((2, LONGEST + 1), np.int64)
    )
    for run in short_runs(text, np.arange(len(text.starts) - 1)):
        _prune(treebank, run, model.first, work, chart, state.trees[0])
    while True:
        for run in short_runs(text, random.permutation(len(text.starts) - 1)):
            _learn(treebank, run, state, work.sentence, chart)
        yield weights - lag / np.float32(state.time[0])


@kernel
def _prune(treebank: _Treebank, run: Ints, first: Float32s, work: Work, chart: Chart, room: Ints) -> None:
    """The first model is too sure of its own training data, so every word keeps all the candidates it can."""
    for number in run:
        words, start = load(treebank.text, number, work.sentence, np.int64(1)), treebank.text.starts[number]
        find_probabilities(work, first, words)
        choose_candidates(work, chart.heads, room[: words + 1], 0.0)
        for token in range(start, start + words):
            has_right = False
            for slot in range(CANDIDATES):
                treebank.candidates[token, slot] = head = chart.heads[(token - start + 1) * CANDIDATES + slot]
                has_right |= head == treebank.heads[token]
            if not has_right:
                treebank.candidates[token, -1] = treebank.heads[token]


@kernel
def _learn(treebank: _Treebank, run: Ints, state: _State, sentence: Sentence, chart: Chart) -> None:
    for number in run:
        words, start = load(treebank.text, number, sentence, np.int64(2)), treebank.text.starts[number]
        right, found = state.trees[0, : words + 1], state.trees[1, : words + 1]
        for word in range(1, words + 1):
            right[word] = treebank.heads[start + word - 1]
            for slot in range(CANDIDATES):
                edge = word * CANDIDATES + slot
                chart.heads[edge] = head = treebank.candidates[start + word - 1, slot]
                if (
                    head != NONE
                ):  # A wrong edge starts 1 ahead, so that the right tree must win by its errors.
                    chart.scores[edge] = edge_score(sentence, state.weights, head, word) + (
                        head != right[word]
                    )
        best_projective_tree(chart, sentence, state.weights, found)
        if not treebank.is_projective:
            improve_tree(chart, sentence, state.weights, found)
        errors = 0
        for word in range(1, words + 1):
            errors += found[word] != right[word]
        if errors:
            count = _add_tree(state, sentence, right, 1.0, np.int64(0))
            _step(state, _add_tree(state, sentence, found, -1.0, count), errors)
        state.time[0] += 1


@kernel
def _add_tree(state: _State, sentence: Sentence, tree: Ints, sign: float, count: Any) -> Any:
    """Add its features to `difference` and their places to `touched`. Return how many those are now."""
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
                    count = _add_part(
                        state,
                        sentence,
                        sibling_places(sentence, head, inner, outer, side, nobody),
                        sign,
                        count,
                    )
                    inner = word
    return count


@inline
def _add_part(state: _State, sentence: Sentence, places: int, sign: float, count: int) -> int:
    for i in range(places):
        state.touched[count + i] = place = sentence.places[i] & np.uint32(len(state.weights) - 1)
        state.difference[place] += sign
    return count + places


@inline
def _step(state: _State, count: int, errors: int) -> None:
    """The smallest change that makes the right tree win by `errors`."""
    lead = length = 0.0
    for i in range(count):  # A place may be listed again, so a quarter marks it as counted.
        place = state.touched[i]
        change = state.difference[place]
        is_new = change == round(change)
        lead, length = lead + is_new * change * state.weights[place], length + is_new * change * change
        state.difference[place] += 0.25 * is_new
    step = min(max((errors - lead) / max(length, 1), 0), _LARGEST_STEP)
    for place in state.touched[:count]:
        change = step * round(state.difference[place])
        if change:
            state.weights[place] += change
            state.lag[place] += change * state.time[0]
        state.difference[place] = 0
