"""Fitting a mixture's weights, and choosing which models are worth a place in it.

Both work from the probability that each model gives to each token of a held-out text.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats

_MAX_ITERATIONS, _TOLERANCE = 1000, 1e-5
_MIN_GAIN = 0.005
"""A model must lower perplexity by this share to be worth its size."""


class FittedWeights(NamedTuple):
    """The best weights for a mixture, and its perplexity with them."""

    weights: Floats
    perplexity: float


def fit_weights(probs: Sequence[Floats]) -> FittedWeights:
    """Fit the weights by EM, in which each model's weight becomes its share of the posteriors."""
    table, weights = np.array(probs), np.full(len(probs), 1 / len(probs))
    for _ in range(_MAX_ITERATIONS):
        # A matrix product would go to BLAS, whose sums depend on the number of threads.
        posteriors = np.einsum("mt,t->m", table, 1 / np.einsum("m,mt->t", weights, table)) * weights
        before, weights = weights, posteriors / posteriors.sum()
        if np.abs(weights - before).max() < _TOLERANCE:
            break
    return FittedWeights(weights, float(np.exp(-np.log(np.einsum("m,mt->t", weights, table)).mean())))


def choose(probs: Sequence[Floats], required: int) -> list[int]:
    """Take the first `required` models, and then add the one that helps most for as long as it helps."""
    chosen = list(range(required))
    perplexity = fit_weights(probs[:required]).perplexity if required else np.inf
    while others := [model for model in range(len(probs)) if model not in chosen]:
        lowest, best = min(
            (fit_weights([probs[m] for m in [*chosen, other]]).perplexity, other) for other in others
        )
        if lowest > perplexity * (1 - _MIN_GAIN):
            break
        chosen, perplexity = [*chosen, best], lowest
    return sorted(chosen)
