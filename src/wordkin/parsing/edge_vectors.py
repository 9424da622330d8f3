"""Scoring an edge by the dot product of a vector for its word and one for its head.

Both are first rotated by their words' places in the sentence, so the product depends on the edge's length
and direction too (Su et al. 2021). A root counts as its own head.
"""

import math

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints, Matrix
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import WIDTH
from wordkin.parsing.parts import LONGEST

EDGE_WIDTH = 2 * WIDTH
"""A word's row has its vector as a dependent, and then its vector as a head."""
NO_VECTORS = np.zeros((0, EDGE_WIDTH), np.float32)

_ANGLES = np.outer(np.arange(LONGEST), np.tile(np.geomspace(1.5, 0.002, WIDTH // 2), 2))
_ROTATIONS = np.exp(1j * _ANGLES).astype(np.complex64)
_WIDEST_GAP = 30.0


def rotated(vectors: Float32s, starts: Ints, *, backward: bool = False) -> Float32s:
    """Rotate the rows of some sentences, none of which has over `LONGEST` words."""
    rotations = _ROTATIONS[np.arange(len(vectors)) - starts[:-1].repeat(np.diff(starts))]
    points = np.ascontiguousarray(vectors).view(np.complex64)
    result: Float32s = (points * (rotations.conj() if backward else rotations)).view(np.float32)
    return result


def head_rows(starts: Ints, heads: Ints) -> Ints:
    """Find the row of each word's head, where words count through all the sentences."""
    return np.where(heads, starts[:-1].repeat(np.diff(starts)) + heads - 1, np.arange(len(heads)))


def edge_gradient(vectors: Float32s, starts: Ints, heads: Ints) -> Float32s:
    """Find the gradient of the cross-entropy of the right heads, for vectors that are not yet rotated."""
    gradient = np.zeros(vectors.shape, np.float32)
    _add_gradient(rotated(vectors, starts), starts, head_rows(starts, heads), np.empty(LONGEST), gradient)
    return rotated(gradient, starts, backward=True)


@inline
def vector_score(vectors: Matrix[np.float32], head: int, word: int) -> float:
    """Score the edge between the words of two rotated rows."""
    return lanes.total(lanes.load(vectors[word], 0) * lanes.load(vectors[head], WIDTH))


@kernel
def _add_gradient(
    vectors: Matrix[np.float32], starts: Ints, heads: Ints, odds: Floats, gradient: Matrix[np.float32]
) -> None:
    """Take a softmax over the heads of each word. `odds` is scratch space."""
    for sentence in range(len(starts) - 1):
        start, stop = starts[sentence], starts[sentence + 1]
        for word in range(start, stop):
            right, total = vector_score(vectors, heads[word], word), 0.0
            for head in range(start, stop):
                lead = vector_score(vectors, head, word) - right
                odds[head - start] = math.exp(min(max(lead, -_WIDEST_GAP), _WIDEST_GAP))
                total += odds[head - start]
            for head in range(start, stop):
                error = odds[head - start] / total - (head == heads[word])
                of_word, of_head = lanes.load(gradient[word], 0), lanes.load(gradient[head], WIDTH)
                lanes.store(gradient[word], 0, of_word + error * lanes.load(vectors[head], WIDTH))
                lanes.store(gradient[head], WIDTH, of_head + error * lanes.load(vectors[word], 0))
