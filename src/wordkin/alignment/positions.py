"""Link posteriors when each word picks its partner by itself: Model 1, and the diagonal model."""

import math
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import Batch, cell_at, grid_of
from wordkin.core.arrays import Float32s, Floats
from wordkin.kernels.decorators import kernel

UNIFORM = 0.0
"""The tension at which the null word is one more position, as in Model 1."""


class Prior(NamedTuple):
    tension: float
    """A link's weight is exp(-tension * the distance between its words' places in their sentences)."""
    null: float


class Outcome(NamedTuple):
    """What one direction makes of a batch."""

    nulls: Float32s
    """For each word that it generates, P(word | null) on the way in, and P(null | pair) on the way out."""
    log_probs: Floats
    """For each pair, natural."""


@kernel
def position_posteriors(
    batch: Batch, cells: Float32s, direction: int, prior: Prior, outcome: Outcome, room: Float32s
) -> None:
    """Turn one column of `cells` from the probabilities of words into those of links."""
    for pair in range(len(batch.cell_starts) - 1):
        grid = grid_of(batch, pair, direction)
        starts = batch.source_starts if direction else batch.target_starts
        made, given, nulls = grid.made, grid.given, outcome.nulls[starts[pair] : starts[pair + 1]]
        null = prior.null if prior.tension != UNIFORM else 1 / (given + 1)
        rising, falling, row = room[0], room[1], room[2]
        for i in range(given):
            rising[i] = math.exp(prior.tension * (i + 0.5) / given)
            falling[i] = 1 / rising[i]
        for j in range(made):
            here = np.float32(math.exp(prior.tension * (j + 0.5) / made))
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
            outcome.log_probs[pair] += math.log(of_word)
