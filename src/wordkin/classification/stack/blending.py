"""Blending the recipes' scores by logistic regression on held-out texts, which also calibrates them."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from wordkin.classification.decisions import probabilities_from
from wordkin.classification.stack.recipes import MULTILABEL_INTERCEPT
from wordkin.core.arrays import Bools, Float32s, Floats

_SVM_FACTOR, _LEAST_SVM_FACTOR = 3.0, 0.3
"""With no evidence from held-out texts each SVM has the first factor, and with any at least the second."""
_SVM_PRECISION, _NAIVE_BAYES_PRECISION, _BIAS_PRECISION, _INTERCEPT_PRECISION = 0.5, 30.0, 3.0, 0.1
"""Each of these is 1 / the variance of a Gaussian prior."""
_MOST_ITERATIONS = 60


class HeldOut(NamedTuple):
    """The scores that each recipe gave to texts that it had not learned from."""

    scores: Float32s
    """The axes are the view, the recipe, the text and the label."""
    is_own: Bools
    """This has a row for each text, which tells the labels that it has."""
    weights: Floats


class Blend(NamedTuple):
    """A label's score is its bias, plus each recipe's score for it times the recipe's factor."""

    factors: Floats
    """This has a row for each view, and a column for each recipe."""
    biases: Floats

    def apply(self, scores: Float32s) -> Floats:
        """Blend scores that have the axes of `HeldOut`."""
        blended: Floats = np.einsum("vr,vrtl->tl", self.factors.astype(np.float32), scores) + self.biases
        return blended


def fit_blend(held_out: HeldOut, is_multilabel: bool) -> Blend:
    """Find the blend under which the held-out texts' labels are likeliest. No factor is negative."""
    views, recipes, _, labels = held_out.scores.shape
    is_svm = np.tile(np.arange(recipes) == 0, views)
    usual_intercept = views * _SVM_FACTOR * MULTILABEL_INTERCEPT if is_multilabel else 0
    # The parameters are the factors, then an intercept that all labels share, and then each label's own.
    means = np.concatenate([is_svm * _SVM_FACTOR, [usual_intercept], np.zeros(labels)])
    of_factors = np.where(is_svm, _SVM_PRECISION, _NAIVE_BAYES_PRECISION)
    precisions = np.concatenate([of_factors, [_INTERCEPT_PRECISION], np.full(labels, _BIAS_PRECISION)])
    bounds = [(least, None) for least in is_svm * _LEAST_SVM_FACTOR] + [(None, None)] * (1 + labels)

    def blend_of(parameters: Floats) -> Blend:
        factors, intercept, own = np.split(parameters, [len(is_svm), len(is_svm) + 1])
        return Blend(factors.reshape(views, recipes), intercept + own)

    def objective(parameters: Floats) -> tuple[float, Floats]:
        loss, (by_factor, by_bias) = log_loss(blend_of(parameters), held_out, is_multilabel)
        gradient = np.concatenate([by_factor.ravel(), [by_bias.sum()], by_bias])
        distances = parameters - means
        return loss + (precisions * distances**2).sum() / 2, gradient + precisions * distances

    limits = {"maxiter": _MOST_ITERATIONS, "ftol": 1e-6}
    return blend_of(minimize(objective, means, jac=True, method="L-BFGS-B", bounds=bounds, options=limits).x)


def log_loss(blend: Blend, held_out: HeldOut, is_multilabel: bool) -> tuple[float, Blend]:
    """Return minus the weighted log likelihood of the held-out labels, and its gradient."""
    scores, is_own = blend.apply(held_out.scores), held_out.is_own
    probabilities = probabilities_from(scores, is_multilabel)
    if is_multilabel:
        losses = np.logaddexp(0, np.where(is_own, -scores, scores)).sum(axis=1)
    else:  # The best label's probability gives the normaliser, and cannot underflow as the right one's can.
        losses = scores.max(axis=1) - np.log(probabilities.max(axis=1)) - scores[is_own]
    errors = (probabilities - is_own) * held_out.weights[:, None]
    by_factor = np.einsum("vrtl,tl->vr", held_out.scores, errors)
    return float((losses * held_out.weights).sum()), Blend(by_factor, errors.sum(axis=0))
