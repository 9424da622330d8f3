"""Fitting the weights that rank each word's candidate lemmas: a softmax, trained by L-BFGS."""

from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkin.core.arrays import Bools, Float32s, Floats, Ints
from wordkin.core.progress import OnProgress, Progress
from wordkin.loglinear.lbfgs import minimise

_L2 = 1.0
_MOST_STEPS = 30
_TOLERANCE = 1e-2


class RankingProblem(NamedTuple):
    """These are the candidates of the training words. Each word has one or more that are right."""

    matrix: csr_array
    """It has a row for each candidate, and a column for each feature."""
    starts: Ints
    """Word w has the candidates from `starts[w]` up to `starts[w + 1]`."""
    is_right: Bools


def fit_ranking(problem: RankingProblem, progress: OnProgress) -> Float32s:
    """Find the weights that make the right candidates likeliest, under an L2 penalty."""
    words, latest = len(problem.starts) - 1, np.zeros(problem.matrix.shape[1], np.float32)

    def objective(weights: Float32s) -> tuple[float, Float32s]:
        latest[:] = weights
        loss, gradient = ranking_loss(problem, weights)
        return loss + _L2 / 2 * float(np.square(weights).sum(dtype=np.float64)), gradient + _L2 * weights

    if words:
        steps = islice(minimise(objective, latest.copy(), l1=0, tolerance=_TOLERANCE), _MOST_STEPS)
        for done, loss in enumerate(steps, start=1):
            progress(Progress("Training the lemmatizer", done / _MOST_STEPS, f"loss {loss / words:.4f}"))
    return latest


def ranking_loss(problem: RankingProblem, weights: Float32s) -> tuple[float, Float32s]:
    """Return minus the log probability that each word gets a right candidate, and the gradient of that."""
    scores = (problem.matrix @ weights).astype(np.float64)
    log_total, expected = _softmax(scores, problem.starts)
    log_right, observed = _softmax(np.where(problem.is_right, scores, -np.inf), problem.starts)
    return log_total - log_right, problem.matrix.T @ (expected - observed).astype(np.float32)


def _softmax(scores: Floats, starts: Ints) -> tuple[float, Floats]:
    """Turn each word's scores into probabilities. Return the sum of the log normalisers, and those."""
    firsts, counts = starts[:-1], np.diff(starts)
    highest = np.maximum.reduceat(scores, firsts)
    potentials = np.exp(scores - highest.repeat(counts))
    totals = np.add.reduceat(potentials, firsts)
    return float((highest + np.log(totals)).sum()), potentials / totals.repeat(counts)
