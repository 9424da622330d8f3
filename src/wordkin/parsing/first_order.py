"""The edge-factored model, trained by conditional likelihood with AdaGrad."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.core.threads import slices
from wordkin.kernels.decorators import kernel
from wordkin.parsing.parts import (
    LONGEST,
    TAG_KINDS,
    Sentence,
    Text,
    edge_places,
    edge_score,
    empty_sentence,
    load,
)
from wordkin.parsing.trees import Room, edge_probabilities, room_for

_RATE, _INERTIA, _MARGIN = 0.04, 0.3, 2.0
_NEGLIGIBLE = 0.005
_OUT_OF_REACH = -60.0
_EDGES_PER_CALL = 300_000


class Work(NamedTuple):
    sentence: Sentence
    scores: Floats
    probabilities: Floats
    room: Room
    reaches: Ints


def reaches_in(text: Text, heads: Ints) -> Ints:
    """The longest edge worth scoring, by the tags of head and word and by side: twice the longest seen."""
    words = np.flatnonzero(heads)
    above = (np.repeat(text.starts[:-1], np.diff(text.starts)) + heads - 1)[words]
    longest = np.zeros((TAG_KINDS, TAG_KINDS, 2), np.int64)
    np.maximum.at(
        longest, (text.tags[above], text.tags[words], (above < words).astype(int)), abs(above - words)
    )
    return 2 * longest + 2


def work_for(text: Text, reaches: Ints) -> Work:
    scores, probabilities = np.zeros((2, LONGEST + 1, LONGEST + 1))
    return Work(empty_sentence(text.shapes), scores, probabilities, room_for(LONGEST), reaches)


def short_runs(text: Text, order: Ints) -> Iterator[Ints]:
    """Of sentences, for one call of a kernel each."""
    costs = (np.diff(text.starts)[order] + 10) ** 2
    return (order[part] for part in slices(costs, range(0, int(costs.sum()), _EDGES_PER_CALL)))


def first_order_passes(
    text: Text, heads: Ints, weights: Float32s, reaches: Ints, seed: int
) -> Iterator[None]:
    """Improve the weights for ever. Yield after each pass."""
    random, work, squares = (
        np.random.default_rng(seed),
        work_for(text, reaches),
        np.full_like(weights, _INERTIA),
    )
    while True:
        for run in short_runs(text, random.permutation(len(text.starts) - 1)):
            _learn(text, heads, run, weights, squares, work)
        yield


@kernel
def score_edges(work: Work, weights: Float32s, words: int) -> None:
    tags = work.sentence.tags
    for word in range(1, words + 1):
        for head in range(words + 1):
            is_near = (
                not head or 0 < abs(head - word) <= work.reaches[tags[head], tags[word], int(head < word)]
            )
            work.scores[word, head] = (
                edge_score(work.sentence, weights, head, word) if is_near else _OUT_OF_REACH
            )


@kernel
def _learn(text: Text, heads: Ints, run: Ints, weights: Float32s, squares: Float32s, work: Work) -> None:
    mask = np.uint32(len(weights) - 1)
    for number in run:
        words, right = load(text, number, work.sentence, np.int64(1)), heads[text.starts[number] :]
        score_edges(work, weights, words)
        for word in range(1, words + 1):
            work.scores[word, right[word - 1]] -= _MARGIN
        edge_probabilities(work.scores, words, work.probabilities, work.room)
        for word in range(1, words + 1):
            for head in range(words + 1):
                error = np.float32(work.probabilities[word, head] - (head == right[word - 1]))
                if abs(error) > _NEGLIGIBLE:
                    for place in work.sentence.places[: edge_places(work.sentence, head, word)]:
                        squares[place & mask] += error * error
                        weights[place & mask] -= np.float32(_RATE) * error / np.sqrt(squares[place & mask])
