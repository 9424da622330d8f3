"""A mixture of Gaussians with diagonal covariances, fitted by EM.

scikit-learn's cannot weigh its points, and holds several tables of words × classes.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from wordkin.clustering.geometric.assignment import best_classes, closeness_to, fill_empty_classes
from wordkin.clustering.geometric.kmeans import fit_centres, fitted_words
from wordkin.clustering.geometric.points import Points
from wordkin.clustering.job import Grouping, Job
from wordkin.core.arrays import Float32s, Floats
from wordkin.core.progress import Progress
from wordkin.vectors.algebra import blocks

_MOST_ROUNDS = 30
_LEAST_GAIN = 0.01
"""In log-likelihood for each unit of weight."""
_PRIOR_WORDS = 10
"""Each class has this many average words' worth of the pooled variance, or one word would give it none."""
_LEAST_VARIANCE = 1e-6
_NEGLIGIBLE = -100.0
"""A log-probability. Arithmetic on much smaller probabilities underflows, which is slow."""


class Mixture(NamedTuple):
    """A row for each class."""

    shares: Floats
    means: Floats
    variances: Floats

    def coefficients(self) -> Floats:
        """The matrix that takes `_powers` of x to ln P(class) + ln N(x; mean, variance)."""
        precisions = 1 / self.variances
        spread = (self.means**2 * precisions + np.log(2 * np.pi * self.variances)).sum(axis=1)
        return np.vstack([np.log(self.shares) - spread / 2, (self.means * precisions).T, -precisions.T / 2])


def cluster_mixture(points: Points, classes: int, job: Job) -> Grouping:
    places, counts = points.head(fitted_words(classes))
    centres = fit_centres(places, counts, classes, job)
    # Weighed by its full count, a very common word would shrink its class to a point.
    weights = np.sqrt(counts) / np.sqrt(counts).mean()
    moments = np.zeros((classes, 1 + 2 * places.shape[1]))
    start = best_classes(points.places[: len(places)], closeness_to(centres), classes, job)
    np.add.at(moments, start, _powers(places) * weights[:, None])
    mixture = _fitted(maximise(moments), places, weights, job)
    coefficients = mixture.coefficients()
    class_of = best_classes(points.places, lambda block: _powers(block) @ coefficients, classes, job)
    moved = fill_empty_classes(class_of, points, mixture.means)
    pinned = {int(word): int(class_of[word]) for word in moved}
    return Grouping(class_of, partial(_memberships, points.places, coefficients, pinned))


def _fitted(mixture: Mixture, places: Floats, weights: Floats, job: Job) -> Mixture:
    previous = -np.inf
    for done in range(1, _MOST_ROUNDS + 1):
        moments, likelihood = expect(mixture, places, weights, job)
        mixture = maximise(moments)
        job.progress(Progress("EM", None, f"round {done}, log-likelihood {likelihood:.2f}"))
        if likelihood - previous < _LEAST_GAIN:
            break
        previous = likelihood
    return mixture


def expect(mixture: Mixture, places: Floats, weights: Floats, job: Job) -> tuple[Floats, float]:
    """Each class's expected sums of 1, x and x², and the mean log-likelihood of the points."""
    coefficients = mixture.coefficients()

    def expect_block(rows: slice) -> tuple[Floats, float]:
        powers = _powers(places[rows])
        posteriors, likelihoods = _normalised(powers @ coefficients)
        return posteriors.T @ (powers * weights[rows, None]), float(likelihoods @ weights[rows])

    moments, likelihood = np.zeros(coefficients.T.shape), 0.0
    for block_moments, block_likelihood in job.workers.map(
        expect_block, blocks(len(places), max(coefficients.shape))
    ):
        moments += block_moments
        likelihood += block_likelihood
    return moments, likelihood / weights.sum()


def maximise(moments: Floats) -> Mixture:
    sizes = np.maximum(moments[:, :1], np.exp(_NEGLIGIBLE))
    sums, squares = np.hsplit(moments[:, 1:], 2)
    means = sums / sizes
    scatter = np.maximum(squares - sums * means, 0)
    pooled = scatter.sum(axis=0) / sizes.sum()
    variances = (scatter + _PRIOR_WORDS * pooled) / (sizes + _PRIOR_WORDS)
    return Mixture(sizes[:, 0] / sizes.sum(), means, variances + _LEAST_VARIANCE)


def _powers(places: Floats | Float32s) -> Floats:
    """1, x and x², side by side."""
    wide = places.astype(np.float64)
    return np.hstack([np.ones((len(wide), 1)), wide, wide**2])


def _normalised(scores: Floats) -> tuple[Floats, Floats]:
    """Rows of log-probabilities turned, in place, into distributions; and the log of each row's sum."""
    highest = scores.max(axis=1, keepdims=True)
    scores -= highest
    np.exp(np.maximum(scores, _NEGLIGIBLE, out=scores), out=scores)
    totals = scores.sum(axis=1, keepdims=True)
    scores /= totals
    return scores, (highest + np.log(totals))[:, 0]


def _memberships(places: Float32s, coefficients: Floats, pinned: dict[int, int], word: int) -> Floats:
    """A word that was moved to keep a class from being empty belongs wholly to that class."""
    if word in pinned:
        return np.eye(1, coefficients.shape[1], pinned[word]).ravel()
    # This runs after `repeatable_algebra` has ended, and einsum uses no threads.
    scores = np.einsum("ij,jk->k", _powers(places[[word]]), coefficients)
    probabilities: Floats = softmax(scores)
    return probabilities
