"""The best tree, and every edge's probability, when a tree's score is the sum of its edges'.

scores[m, h] is that of word m under head h. Words count from 1, and exactly one has the head 0.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Array3D, Floats, Ints, Matrix
from wordkin.kernels.decorators import inline, subroutine

NO_HEAD = -1
"""In a partial tree, this is the head of a word whose head is not known."""

_RULED_OUT = -1e5
_ROOT_PENALTY = 1e7
"""This is so large that the best tree has just one root."""
_LEAST_SCORE = -25.0
"""No edge counts as further than this below its word's best, which keeps the Laplacian invertible."""
_LEFT, _RIGHT, _OPEN = 0, 1, 2


class DecoderWorkspace(NamedTuple):
    """This is the decoders' scratch space, for sentences up to some length."""

    numbers: Array3D[np.float64]
    places: Array3D[np.int64]
    lists: Matrix[np.int64]


def decoder_workspace(longest: int) -> DecoderWorkspace:
    """Make scratch space for sentences of up to so many words."""
    size = longest + 1
    return DecoderWorkspace(
        np.empty((4, size, size)), np.empty((4, size, size), np.int64), np.empty((5, 4 * size), np.int64)
    )


@subroutine
def best_projective(scores: Floats, heads: Ints, workspace: DecoderWorkspace) -> None:
    """Run Eisner's algorithm. A span's head is at one of its ends; an open span has an edge across it."""
    best, splits, words = workspace.numbers, workspace.places, len(heads) - 1
    for start in range(words, 0, -1):
        best[_LEFT, start, start] = best[_RIGHT, start, start] = 0
        for end in range(start + 1, words + 1):
            top, split = _best_split(best[_LEFT, start, start:end], best[_RIGHT, start + 1 : end + 1, end])
            best[_OPEN + _LEFT, start, end] = top + scores[end, start]
            best[_OPEN + _RIGHT, start, end] = top + scores[start, end]
            splits[_OPEN + _LEFT, start, end] = splits[_OPEN + _RIGHT, start, end] = start + split
            top, split = _best_split(
                best[_OPEN + _LEFT, start, start + 1 : end + 1], best[_LEFT, start + 1 : end + 1, end]
            )
            best[_LEFT, start, end], splits[_LEFT, start, end] = top, start + 1 + split
            top, split = _best_split(best[_RIGHT, start, start:end], best[_OPEN + _RIGHT, start:end, end])
            best[_RIGHT, start, end], splits[_RIGHT, start, end] = top, start + split
    root, top = 1, -math.inf
    for word in range(1, words + 1):
        total = scores[word, 0] + best[_RIGHT, 1, word] + best[_LEFT, word, words]
        root, top = (word, total) if total > top else (root, top)
    heads[root] = 0
    _trace_spans(splits, root, heads, workspace.lists)


@inline
def _best_split(firsts: Floats, seconds: Floats) -> tuple[float, int]:
    top, split = -math.inf, 0
    for place in range(len(firsts)):
        if firsts[place] + seconds[place] > top:
            top, split = firsts[place] + seconds[place], place
    return top, split


@inline
def _trace_spans(splits: Ints, root: int, heads: Ints, stack: Ints) -> None:
    size = push(stack, push(stack, 0, _RIGHT, 1, root), _LEFT, root, len(heads) - 1)
    while size:
        size -= 1
        kind, start, end = stack[0, size], stack[1, size], stack[2, size]
        if start == end:
            continue
        split = splits[kind, start, end]
        if kind == _LEFT:
            size = push(stack, push(stack, size, _OPEN + _LEFT, start, split), _LEFT, split, end)
        elif kind == _RIGHT:
            size = push(stack, push(stack, size, _RIGHT, start, split), _OPEN + _RIGHT, split, end)
        else:
            heads[end if kind == _OPEN + _LEFT else start] = start if kind == _OPEN + _LEFT else end
            size = push(stack, push(stack, size, _LEFT, start, split), _RIGHT, split + 1, end)


@inline
def push(stack: Ints, size: int, kind: int, first: int, second: int) -> int:
    """Put an item on a stack, and return the stack's new size."""
    stack[0, size], stack[1, size], stack[2, size] = kind, first, second
    return size + 1


class _Contractions(NamedTuple):
    """The groups of Chu-Liu-Edmonds are the words, and then the cycles that they are contracted into."""

    scores: Floats
    """These are the scores of the best edge into each group from each word."""
    targets: Ints
    """Each such edge leads to this word inside the group."""
    chosen: Ints
    container: Ints
    top_of: Ints
    """This is the outermost group of each word."""


@subroutine
def best_spanning(scores: Floats, heads: Ints, workspace: DecoderWorkspace) -> None:
    """Run Chu-Liu-Edmonds: each group takes its best edge, and a cycle becomes a new group."""
    size = count = len(heads)
    groups = _Contractions(
        workspace.numbers, workspace.places, workspace.lists[0], workspace.lists[1], workspace.lists[2]
    )
    groups.container[: 2 * size] = 0
    for word in range(size):
        groups.top_of[word] = word
        for head in range(size):
            groups.scores[0, word, head] = scores[word, head] - (_ROOT_PENALTY if head == 0 else 0)
            groups.targets[0, word, head] = word
    group = 1
    while group < count:
        row, choice = groups.scores[group // size, group % size], 0
        for head in range(size):
            if groups.top_of[head] != group and row[head] > row[choice]:
                choice = head
        groups.chosen[group], other = choice, groups.top_of[choice]
        while 0 < other < group:
            other = groups.top_of[groups.chosen[other]]
        if other == group:
            _contract(groups, group, count, size)
            count += 1
        group += 1
    for group in range(count - 1, 0, -1):
        if groups.chosen[group] >= 0:
            inner = groups.targets[group // size, group % size, groups.chosen[group]]
            heads[inner] = groups.chosen[group]
            while inner != group:  # This edge replaces those that the groups on its way had chosen.
                groups.chosen[inner], inner = -1, groups.container[inner]


@inline
def _contract(groups: _Contractions, member: int, cycle: int, size: int) -> None:
    """Make a new group of the cycle that a member is in."""
    scores, targets = groups.scores[cycle // size, cycle % size], groups.targets[cycle // size, cycle % size]
    scores[:] = -math.inf
    while groups.container[member] != cycle:
        row = groups.scores[member // size, member % size]
        for head in range(size):
            if row[head] - row[groups.chosen[member]] > scores[head]:
                scores[head] = row[head] - row[groups.chosen[member]]
                targets[head] = groups.targets[member // size, member % size, head]
        groups.container[member], member = cycle, groups.top_of[groups.chosen[member]]
    for word in range(1, size):
        if groups.container[groups.top_of[word]] == cycle:
            groups.top_of[word] = cycle


@subroutine
def edge_probabilities(scores: Floats, words: int, result: Floats, workspace: DecoderWorkspace) -> float:
    """Fill in the marginals by the matrix-tree theorem (Koo and others 2007). Return the log partition."""
    laplacian, log_total = workspace.numbers[0], 0.0
    for word in range(1, words + 1):
        top, total = -math.inf, 0.0
        for head in range(words + 1):
            top = max(top, scores[word, head] if head != word else top)
        for head in range(words + 1):
            result[word, head] = math.exp(max(scores[word, head] - top, _LEAST_SCORE)) if head != word else 0
            if head:
                laplacian[word - 1, head - 1] = -result[word, head]
                total += result[word, head]
        laplacian[word - 1, word - 1] = total
        laplacian[word - 1, 0] = result[word, 0]
        log_total += top
    log_total += _invert(laplacian, words, workspace.lists[0])
    for word in range(1, words + 1):
        own = laplacian[word - 1, word - 1] if word > 1 else 0.0
        result[word, 0] = min(max(result[word, 0] * laplacian[0, word - 1], 0), 1)
        for head in range(1, words + 1):
            share = own - (laplacian[head - 1, word - 1] if head > 1 else 0.0)
            result[word, head] = min(max(result[word, head] * share, 0), 1)
    return log_total


@subroutine
def rule_out_other_heads(scores: Floats, heads: Ints) -> None:
    """Leave each word that has a head only that edge. `heads` starts with that of word 1."""
    for word in range(1, len(heads) + 1):
        if heads[word - 1] != NO_HEAD:
            for head in range(len(heads) + 1):
                if head != heads[word - 1]:
                    scores[word, head] = _RULED_OUT


@inline
def _invert(matrix: Floats, size: int, swaps: Ints) -> float:
    """Invert a matrix in place, by Gauss-Jordan with row pivots. Return the log of its determinant's size."""
    log_determinant = 0.0
    for step in range(size):
        swaps[step] = step
        for row in range(step + 1, size):
            swaps[step] = row if abs(matrix[row, step]) > abs(matrix[swaps[step], step]) else swaps[step]
        pivots, other = matrix[step], matrix[swaps[step]]
        for column in range(size):
            pivots[column], other[column] = other[column], pivots[column]
        pivot, pivots[step] = pivots[step] if pivots[step] else 1e-30, 1
        log_determinant += math.log(abs(pivot))
        for column in range(size):
            pivots[column] *= 1 / pivot
        for row in range(size):
            if row != step:
                target = matrix[row]
                factor, target[step] = target[step], 0
                for column in range(size):
                    target[column] -= factor * pivots[column]
    for step in range(size - 1, -1, -1):
        for row in range(size):
            matrix[row, step], matrix[row, swaps[step]] = matrix[row, swaps[step]], matrix[row, step]
    return log_determinant
