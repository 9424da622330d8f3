"""The edge-factored model, trained by conditional likelihood with AdaGrad.

The likelihood of a partial tree is the sum over all the trees that have its edges.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Array3D, Float32s, Floats, Ints, Matrix
from wordkin.core.threads import slices
from wordkin.kernels.decorators import kernel, subroutine
from wordkin.kernels.lanes import aligned_zeros
from wordkin.parsing.parts import (
    TAG_KINDS,
    EncodedText,
    SentenceKeys,
    edge_places,
    edge_score,
    empty_keys,
    load_keys,
)
from wordkin.parsing.trees import (
    NO_HEAD,
    DecoderWorkspace,
    decoder_workspace,
    edge_probabilities,
    rule_out_other_heads,
)
from wordkin.text.columns import lengths_of, longest_of, starts_of

_LEARNING_RATE, _INITIAL_ACCUMULATOR, _MARGIN = 0.04, 0.3, 2.0
_NEGLIGIBLE = 0.005
_OUT_OF_REACH = -60.0
_FIRST_SHARE = 0.3
"""If some trees are partial, training starts with a pass over this share of them, the best covered."""
_EDGES_PER_CALL = 300_000


class EdgeWorkspace(NamedTuple):
    """This is scratch space for the edges of one sentence, by word and head."""

    sentence: SentenceKeys
    scores: Matrix[np.float64]
    probabilities: Matrix[np.float64]
    decoder: DecoderWorkspace
    reaches: Array3D[np.int64]


def reaches_in(text: EncodedText, heads: Ints) -> Ints:
    """Find the longest edge worth scoring, by the tags of its ends and by side: twice the longest seen."""
    words = np.flatnonzero(heads > 0)
    above = (np.repeat(text.starts[:-1], np.diff(text.starts)) + heads - 1)[words]
    longest = np.zeros((TAG_KINDS, TAG_KINDS, 2), np.int64)
    np.maximum.at(
        longest, (text.tags[above], text.tags[words], (above < words).astype(int)), abs(above - words)
    )
    return 2 * longest + 2


def edge_workspace(text: EncodedText, reaches: Ints) -> EdgeWorkspace:
    """Make scratch space for the longest sentence."""
    longest = longest_of(text.starts)
    sentence = empty_keys(text.shapes, longest)
    scores, probabilities = np.zeros((2, longest + 1, longest + 1))
    return EdgeWorkspace(sentence, scores, probabilities, decoder_workspace(longest), reaches)


def short_runs(text: EncodedText, order: Ints) -> Iterator[Ints]:
    """Cut a list of sentences into runs that are short enough for one call of a kernel."""
    costs = (lengths_of(text.starts)[order] + 10) ** 2
    return (order[part] for part in slices(costs, range(0, int(costs.sum()), _EDGES_PER_CALL)))


def first_order_passes(
    text: EncodedText, heads: Ints, weights: Float32s, reaches: Ints, seed: int
) -> Iterator[None]:
    """Improve the weights in place without end, and yield after each pass."""
    random, work = np.random.default_rng(seed), edge_workspace(text, reaches)
    squares = aligned_zeros(len(weights), np.float32)
    squares[:] = _INITIAL_ACCUMULATOR
    expected, lengths = np.zeros_like(work.scores), lengths_of(text.starts)
    coverages = lengths_of(starts_of(heads != NO_HEAD)[text.starts]) / lengths

    def learn(sentences: Ints) -> None:
        for run in short_runs(text, random.permutation(sentences)):
            _learn(text, heads, run, weights, squares, work, expected)

    # The sum over trees has local optima, and nearly whole trees lead toward the right one.
    if coverages.min() < 1:
        learn(np.flatnonzero(coverages >= np.quantile(coverages[coverages > 0], 1 - _FIRST_SHARE)))
    while True:
        learn(np.flatnonzero(coverages))
        yield


@subroutine
def score_edges(work: EdgeWorkspace, weights: Float32s, words: int) -> None:
    """Score every edge of the loaded sentence that is within reach."""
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
def _learn(
    text: EncodedText,
    heads: Ints,
    run: Ints,
    weights: Float32s,
    squares: Float32s,
    work: EdgeWorkspace,
    expected: Matrix[np.float64],
) -> None:
    """Take a step of AdaGrad for each sentence of a run."""
    mask = np.uint32(len(weights) - 1)
    for number in run:
        words = load_keys(text, number, work.sentence, np.int64(1))
        right = heads[text.starts[number] : text.starts[number + 1]]
        score_edges(work, weights, words)
        for word in range(1, words + 1):
            if right[word - 1] != NO_HEAD:
                work.scores[word, right[word - 1]] -= _MARGIN
        edge_probabilities(work.scores, words, work.probabilities, work.decoder)
        expect_edges(work.scores, right, expected, work.decoder)
        for word in range(1, words + 1):
            for head in range(words + 1):
                error = np.float32(work.probabilities[word, head] - expected[word, head])
                if abs(error) > _NEGLIGIBLE:
                    for place in work.sentence.places[: edge_places(work.sentence, head, word)]:
                        squares[place & mask] += error * error
                        weights[place & mask] -= (
                            np.float32(_LEARNING_RATE) * error / np.sqrt(squares[place & mask])
                        )


@subroutine
def expect_edges(scores: Floats, heads: Ints, expected: Floats, workspace: DecoderWorkspace) -> None:
    """Give each edge its probability among the trees that have the known `heads`. This changes `scores`."""
    is_whole = True
    for word in range(1, len(heads) + 1):
        is_whole &= heads[word - 1] != NO_HEAD
        for head in range(len(heads) + 1):
            expected[word, head] = head == heads[word - 1]
    if not is_whole:
        rule_out_other_heads(scores, heads)
        edge_probabilities(scores, len(heads), expected, workspace)
