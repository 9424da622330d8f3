"""The best projective tree over a few candidate heads for each word, with siblings and grandparents.

This is Eisner's algorithm with each span told the head of its head (Koo and Collins 2010). An edge is
a word and one of its candidates. `halves` holds, for an edge, the best subtree of its word on one side as
far as some end. `opens` holds, for an edge and each edge above it, the best span from its head to its word.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Array3D, Float32s, Floats, Ints, Matrix
from wordkin.kernels.decorators import inline, subroutine
from wordkin.parsing.parts import LONGEST, SentenceKeys, grandparent_score, sibling_score
from wordkin.parsing.trees import push

CANDIDATES = 8
"""A word has up to so many candidate heads. Edge e belongs to word e // CANDIDATES."""
NONE = -1

_HALF, _OPEN = 0, 2


class SecondOrderChart(NamedTuple):
    """The chart has the candidate edges, the scores of the spans over them, and the ways back."""

    heads: Ints
    """This is the head of each edge, or NONE."""
    scores: Floats
    below: Array3D[np.int64]
    """This lists each head's edges on each side, from the nearest out. Entry 0 counts them."""
    halves: Matrix[np.float64]
    """This is indexed by edge and by end + side, where the left side is 0."""
    last_edges: Matrix[np.int64]
    stops: Floats
    """This is the score of an edge being its head's last on that side."""
    opens: Matrix[np.float64]
    inner_edges: Matrix[np.int64]
    splits: Matrix[np.int64]
    stack: Matrix[np.int64]


def empty_chart(longest: int = LONGEST) -> SecondOrderChart:
    """Make a chart for the longest sentence."""
    edges = (longest + 1) * CANDIDATES
    return SecondOrderChart(
        heads=np.empty(edges, np.int64),
        scores=np.empty(edges),
        below=np.empty((2, longest + 1, longest + 1), np.int64),
        halves=np.empty((edges, longest + 2)),
        last_edges=np.empty((edges, longest + 2), np.int64),
        stops=np.empty(edges),
        opens=np.empty((edges, CANDIDATES)),
        inner_edges=np.empty((edges, CANDIDATES), np.int64),
        splits=np.empty((edges, CANDIDATES), np.int64),
        stack=np.empty((3, 4 * longest + 4), np.int64),
    )


@subroutine
def best_projective_tree(
    chart: SecondOrderChart, sentence: SentenceKeys, weights: Float32s, tree: Ints
) -> None:
    """Find the best tree. The candidates must hold a projective one, and a word's come before any NONE."""
    words = len(tree) - 1
    _list_edges(chart, words)
    for width in range(words):
        for head in range(1, words + 1):
            for side in range(2):
                end = head + (2 * side - 1) * width
                if 1 <= end <= words:
                    _fill(chart, sentence, weights, head, end, side, words + 1)
    root, top = NONE, -math.inf
    for edge in chart.below[1, 0, 1 : 1 + chart.below[1, 0, 0]]:
        total = chart.scores[edge] + chart.halves[edge, 1] + chart.halves[edge, words + 1]
        root, top = (edge, total) if total > top else (root, top)
    _trace(chart, root, tree)


@inline
def _list_edges(chart: SecondOrderChart, words: int) -> None:
    chart.below[:, : words + 1, 0] = 0
    for side in range(2):
        for step in range(words):
            word = step + 1 if side else words - step
            for edge in range(word * CANDIDATES, (word + 1) * CANDIDATES):
                head = chart.heads[edge]
                if head != NONE and (head < word) == side:
                    chart.below[side, head, 0] += 1
                    chart.below[side, head, chart.below[side, head, 0]] = edge


@inline
def _fill(
    chart: SecondOrderChart,
    sentence: SentenceKeys,
    weights: Float32s,
    head: int,
    end: int,
    side: int,
    nobody: int,
) -> None:
    """Work out the best subtree of a head on one side as far as `end`, under each of its own heads."""
    edges = chart.below[side, head, 1 : 1 + chart.below[side, head, 0]]
    inside = 0
    while inside < len(edges) and abs(edges[inside] // CANDIDATES - head) <= abs(end - head):
        inside += 1
    if inside and edges[inside - 1] // CANDIDATES == end:
        _open(chart, sentence, weights, edges[:inside], side, nobody)
    empty = (
        sibling_score(sentence, weights, head, (nobody, nobody), side, nobody) if end == head else -math.inf
    )
    for slot in range(CANDIDATES):
        above, top, last = head * CANDIDATES + slot, empty, NONE
        if chart.heads[above] == NONE:
            break
        for edge in edges[:inside]:
            total = chart.opens[edge, slot] + chart.stops[edge] + chart.halves[edge, end + side]
            top, last = (total, edge) if total > top else (top, last)
        chart.halves[above, end + side], chart.last_edges[above, end + side] = top, last


@inline
def _open(
    chart: SecondOrderChart, sentence: SentenceKeys, weights: Float32s, edges: Ints, side: int, nobody: int
) -> None:
    """Score the span of the last of a head's edges, which is its first dependent or follows another."""
    edge, step = edges[-1], 2 * side - 1
    head, word = chart.heads[edge], edge // CANDIDATES
    chart.stops[edge] = sibling_score(sentence, weights, head, (word, nobody), side, nobody)
    first = chart.halves[edge, head + step + 1 - side]
    chart.opens[edge] = first + sibling_score(sentence, weights, head, (nobody, word), side, nobody)
    chart.inner_edges[edge] = NONE
    for inner in edges[:-1]:
        top, split = -math.inf, 0
        for end in range(inner // CANDIDATES, word, step):
            total = chart.halves[inner, end + side] + chart.halves[edge, end + step + 1 - side]
            top, split = (total, end) if total > top else (top, split)
        if top > -math.inf:
            top += sibling_score(sentence, weights, head, (inner // CANDIDATES, word), side, nobody)
            for slot in range(CANDIDATES):
                if chart.opens[inner, slot] + top > chart.opens[edge, slot]:
                    chart.opens[edge, slot] = chart.opens[inner, slot] + top
                    chart.inner_edges[edge, slot], chart.splits[edge, slot] = inner, split
    for slot in range(CANDIDATES):
        grandparent = chart.heads[head * CANDIDATES + slot]
        if grandparent == NONE or min(head, word) <= grandparent <= max(head, word):
            chart.opens[edge, slot] = -math.inf
        elif chart.opens[edge, slot] > -math.inf:
            chart.opens[edge, slot] += chart.scores[edge] + grandparent_score(
                sentence, weights, grandparent, head, word
            )


@inline
def _trace(chart: SecondOrderChart, root: int, tree: Ints) -> None:
    """Read the best tree out of the chart."""
    stack, tree[root // CANDIDATES] = chart.stack, 0
    size = push(stack, push(stack, 0, _HALF, root, 1), _HALF + 1, root, len(tree) - 1)
    while size:
        size -= 1
        kind, edge, detail = stack[0, size], stack[1, size], stack[2, size]
        side = kind % 2
        if kind < _OPEN:
            last = chart.last_edges[edge, detail + side]
            if last != NONE:
                size = push(
                    stack, push(stack, size, _OPEN + side, last, edge % CANDIDATES), kind, last, detail
                )
            continue
        tree[edge // CANDIDATES] = split = chart.heads[edge]
        inner = chart.inner_edges[edge, detail]
        if inner != NONE:
            split = chart.splits[edge, detail]
            size = push(stack, push(stack, size, kind, inner, detail), _HALF + side, inner, split)
        size = push(stack, size, _HALF + 1 - side, edge, split + 2 * side - 1)
