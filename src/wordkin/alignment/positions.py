"""Link posteriors when each word picks its partner by itself: Model 1, and the diagonal model."""

import math
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import PairBatch, cell_at, grid_of
from wordkin.core.arrays import Float32s, Floats, Matrix
from wordkin.kernels.decorators import kernel

UNIFORM = 0.0
"""At this tension all positions are alike, and the null word is one more of them, as in Model 1."""


class DiagonalPrior(NamedTuple):
    """The prior on where a word's partner lies."""

    tension: float
    """A link's weight is exp(-tension * the distance between its words' places in their sentences)."""
    null: float
    """This is the probability that a word comes from null."""


class DirectionResult(NamedTuple):
    """What one direction finds in a batch, besides the posteriors of its links."""

    nulls: Float32s
    """Each generated token has P(word | null) here on the way in, and P(null | pair) on the way out."""
    log_probs: Floats
    """This is the natural log probability of each pair's generated sentence."""


@kernel
def position_posteriors(
    batch: PairBatch,
    cells: Matrix[np.float32],
    direction: int,
    prior: DiagonalPrior,
    result: DirectionResult,
    workspace: Matrix[np.float32],
) -> None:
    """Turn one column of `cells` from translation probabilities into the posteriors of links."""
    for pair in range(len(batch.cell_starts) - 1):
        grid = grid_of(batch, pair, direction)
        starts = batch.source_starts if direction else batch.target_starts
        generated, given, nulls = grid.generated, grid.given, result.nulls[starts[pair] : starts[pair + 1]]
        null = prior.null if prior.tension != UNIFORM else 1 / (given + 1)
        # exp(-|a - b|) is the lesser of exp(a) / exp(b) and its inverse, so no cell needs an exp of its own.
        rising, falling, row = workspace[0], workspace[1], workspace[2]
        for i in range(given):
            rising[i] = math.exp(prior.tension * (i + 0.5) / given)
            falling[i] = 1 / rising[i]
        for j in range(generated):
            here = np.float32(math.exp(prior.tension * (j + 0.5) / generated))
            there, weights, total = np.float32(1) / here, np.float32(0), np.float32(0)
            for i in range(given):
                weight = min(rising[i] * there, falling[i] * here)
                row[i] = cells[cell_at(grid, j, i), direction] * weight
                weights, total = weights + weight, total + row[i]
            of_word = (1 - null) * total / weights + null * nulls[j]
            factor = np.float32((1 - null) / weights / of_word)
            for i in range(given):
                cells[cell_at(grid, j, i), direction] = row[i] * factor
            nulls[j] *= null / of_word
            result.log_probs[pair] += math.log(of_word)
