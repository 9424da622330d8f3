"""This is a mixture of Gaussians with diagonal covariances, fitted by EM.

scikit-learn's cannot weigh its points, and holds several tables of words × classes.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from wordkin.clustering.geometric.assignment import best_classes, closeness_to, fill_empty_classes
from wordkin.clustering.geometric.kmeans import fit_centres, fitted_words
from wordkin.clustering.geometric.points import WordPoints
from wordkin.clustering.job import Grouping, Job
from wordkin.core.arrays import Float32s, Floats
from wordkin.core.progress import Progress
from wordkin.vectors.algebra import blocks

_MOST_ROUNDS = 30
_LEAST_GAIN = 0.01
"""EM stops once a round gains less than this in log-likelihood for each unit of weight."""
_PRIOR_WORDS = 10
"""Each class has this many average words' worth of the pooled variance, or one word would give it none."""
_LEAST_VARIANCE = 1e-6
_NEGLIGIBLE = -100.0
"""Log-probabilities stop here, as arithmetic on much smaller probabilities underflows, which is slow."""


class GaussianMixture(NamedTuple):
    """Each of these parameters has a row for each class."""

    shares: Floats
    means: Floats
    variances: Floats

    def coefficients(self) -> Floats:
        """Make the matrix that takes `_powers` of x to ln P(class) + ln N(x; mean, variance)."""
        precisions = 1 / self.variances
        spread = (self.means**2 * precisions + np.log(2 * np.pi * self.variances)).sum(axis=1)
        return np.vstack([np.log(self.shares) - spread / 2, (self.means * precisions).T, -precisions.T / 2])


def cluster_mixture(points: WordPoints, classes: int, job: Job) -> Grouping:
    """Fit a mixture to the commonest words, starting from k-means. Each word gets its likeliest class."""
    coordinates, counts = points.head(fitted_words(classes))
    centres = fit_centres(coordinates, counts, classes, job)
    # Weighed by its full count, a very common word would shrink its class to a point.
    weights = np.sqrt(counts) / np.sqrt(counts).mean()
    moments = np.zeros((classes, 1 + 2 * coordinates.shape[1]))
    start = best_classes(points.coordinates[: len(coordinates)], closeness_to(centres), classes, job)
    np.add.at(moments, start, _powers(coordinates) * weights[:, None])
    mixture = _fitted(maximise(moments), coordinates, weights, job)
    coefficients = mixture.coefficients()
    class_of = best_classes(points.coordinates, lambda block: _powers(block) @ coefficients, classes, job)
    moved = fill_empty_classes(class_of, points, mixture.means)
    pinned = {int(word): int(class_of[word]) for word in moved}
    return Grouping(class_of, partial(_memberships, points.coordinates, coefficients, pinned))


def _fitted(mixture: GaussianMixture, coordinates: Floats, weights: Floats, job: Job) -> GaussianMixture:
    """Run EM until it converges, or for `_MOST_ROUNDS` rounds."""
    previous = -np.inf
    for done in range(1, _MOST_ROUNDS + 1):
        moments, likelihood = expect(mixture, coordinates, weights, job)
        mixture = maximise(moments)
        job.progress(Progress("EM", None, f"round {done}, log-likelihood {likelihood:.2f}"))
        if likelihood - previous < _LEAST_GAIN:
            break
        previous = likelihood
    return mixture


def expect(mixture: GaussianMixture, coordinates: Floats, weights: Floats, job: Job) -> tuple[Floats, float]:
    """Take the E step: each class's expected sums of 1, x and x², and the points' mean log-likelihood."""
    coefficients = mixture.coefficients()

    def expect_block(rows: slice) -> tuple[Floats, float]:
        powers = _powers(coordinates[rows])
        posteriors, likelihoods = _normalised(powers @ coefficients)
        return posteriors.T @ (powers * weights[rows, None]), float(likelihoods @ weights[rows])

    moments, likelihood = np.zeros(coefficients.T.shape), 0.0
    for block_moments, block_likelihood in job.workers.map(
        expect_block, blocks(len(coordinates), max(coefficients.shape))
    ):
        moments += block_moments
        likelihood += block_likelihood
    return moments, likelihood / weights.sum()


def maximise(moments: Floats) -> GaussianMixture:
    """Take the M step, from each class's expected sums of 1, x and x²."""
    sizes = np.maximum(moments[:, :1], np.exp(_NEGLIGIBLE))
    sums, squares = np.hsplit(moments[:, 1:], 2)
    means = sums / sizes
    scatter = np.maximum(squares - sums * means, 0)
    pooled = scatter.sum(axis=0) / sizes.sum()
    variances = (scatter + _PRIOR_WORDS * pooled) / (sizes + _PRIOR_WORDS)
    return GaussianMixture(sizes[:, 0] / sizes.sum(), means, variances + _LEAST_VARIANCE)


def _powers(coordinates: Floats | Float32s) -> Floats:
    """Set 1, x and x² side by side."""
    wide = coordinates.astype(np.float64)
    return np.hstack([np.ones((len(wide), 1)), wide, wide**2])


def _normalised(scores: Floats) -> tuple[Floats, Floats]:
    """Turn rows of log-probabilities into distributions, in place, and also return the log of each sum."""
    highest = scores.max(axis=1, keepdims=True)
    scores -= highest
    np.exp(np.maximum(scores, _NEGLIGIBLE, out=scores), out=scores)
    totals = scores.sum(axis=1, keepdims=True)
    scores /= totals
    return scores, (highest + np.log(totals))[:, 0]


def _memberships(coordinates: Float32s, coefficients: Floats, pinned: dict[int, int], word: int) -> Floats:
    """Compute the probability of each class for a word.

    A word that was moved to keep a class from being empty is `pinned`, and belongs wholly to that class.
    """
    if word in pinned:
        return np.eye(1, coefficients.shape[1], pinned[word]).ravel()
    # This runs after `repeatable_algebra` has ended, and einsum uses no threads.
    scores = np.einsum("ij,jk->k", _powers(coordinates[[word]]), coefficients)
    probabilities: Floats = softmax(scores)
    return probabilities
