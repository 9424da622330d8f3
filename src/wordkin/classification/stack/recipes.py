"""The models that a stack blends: an SVM and naive Bayes, each on words and on characters.

Labels are learned in blocks of `SHORT`, so that memory does not grow with their number, and threads share
the blocks.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordkin.classification.labels import TextLabels
from wordkin.classification.stack.svm import SvmProblem, fit_svms
from wordkin.core.arrays import Bools, Float32s, Floats, Ints, Matrix
from wordkin.core.threads import slices
from wordkin.kernels import lanes
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.features import Features
from wordkin.loglinear.rows import zero_rows

MULTILABEL_INTERCEPT = -1.0
"""A label that is judged alone needs evidence, so that a text of unknown words does not get them all."""

_SMOOTHING = 0.03
"""Naive Bayes adds this share of a feature's mean probability to each of its probabilities."""
_FEATURES_PER_CALL = 1 << 23


class View(NamedTuple):
    """A view of the texts is one kind of their features."""

    features: Features
    size: int
    """This is the number of rows of weights, with row 0."""
    cost: float
    """This is the SVM's C."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Some of the texts of a view, with what the recipes need to know of them for every block of labels."""

    view: View
    labels: TextLabels
    weights: Floats
    """Each text has a weight, which is 0 if it is not in this set."""
    frequencies: Float32s
    """Each feature has the weight of the texts that have it."""
    energies: Float32s
    """Each feature has the weighted sum of the squares of its values."""

    def fit(self, block: slice, seed: int) -> list[Float32s]:
        """Train each recipe on a block of labels, and give each one's weights: the SVM's come first."""
        is_own = self.labels.indicator(block)
        own_weights = is_own * self.weights[:, None]
        sums = _sums_by_label(self.view, own_weights)
        frequencies, totals = sums[:, : is_own.shape[1]], sums[:, SHORT : SHORT + is_own.shape[1]]
        texts, variances = np.flatnonzero(self.weights), self._variances(frequencies)
        intercept = MULTILABEL_INTERCEPT if self.labels.is_multilabel else 0.0
        problem = SvmProblem(
            self.view.features, texts, is_own, self._costs(is_own, block), variances, intercept
        )
        svms = fit_svms(problem, np.random.default_rng(seed))
        # Naive Bayes is made to tell labels apart, and adds nothing where each is judged alone.
        return [svms] if self.labels.is_multilabel else [svms, _naive_bayes(totals)]

    def _costs(self, is_own: Bools, block: slice) -> Floats:
        """Weight the texts so that every label's weigh as much in all, however few they are."""
        sizes = self.labels.sizes(self.weights)
        balance = self.weights.sum() / (len(sizes) * np.where(sizes > 0, sizes, 1))
        if self.labels.is_multilabel:
            factors = np.where(is_own, balance[block], 1)
        else:
            factors = np.zeros((len(is_own), 1))
            factors[self.labels.texts, 0] = balance[self.labels.numbers]
        costs: Floats = self.view.cost * self.weights[:, None] * factors
        return costs

    def _variances(self, frequencies: Float32s) -> Float32s:
        """Make each weight's prior as wide as its naive Bayes log ratio, much as in NB-SVM.

        They are scaled so that a text's vector stays about as long, which keeps the cost's meaning.
        """
        own = frequencies + 1
        others = np.maximum(self.frequencies[:, None] - frequencies, 0) + 1
        ratios: Float32s = own / others
        ratios *= _column_sums(others) / _column_sums(own)
        np.abs(np.log(ratios, out=ratios), out=ratios)
        energy = np.einsum("f,fl->l", self.energies, ratios)
        ratios *= self.energies.sum() / np.where(energy > 0, energy, 1)
        return ratios


def training_set(view: View, labels: TextLabels, weights: Floats) -> TrainingSet:
    """Prepare to train on the texts whose weights are not 0."""
    sums = np.zeros((view.size, 2), np.float32)
    for texts in _in_calls(view.features, np.flatnonzero(weights)):
        _add_frequencies_and_energies(view.features, texts, weights, sums)
    return TrainingSet(view, labels, weights, sums[:, 0].copy(), sums[:, 1].copy())


def _naive_bayes(totals: Float32s) -> Float32s:
    """Give ln P(feature | label), less the same constant for every label, so that an unseen pair has 0."""
    sums = _column_sums(totals)
    weights: Float32s = np.log1p(totals * (len(totals) / _SMOOTHING / np.where(sums > 0, sums, 1)))
    return weights


def _column_sums(table: Float32s) -> Float32s:
    sums: Float32s = np.einsum("fl->l", table, dtype=np.float64).astype(np.float32)
    return sums


def _sums_by_label(view: View, own_weights: Floats) -> Float32s:
    """Give each feature the weight of each label's texts that have it, and then its total value in them."""
    padded, sums = zero_rows(len(own_weights), SHORT), zero_rows(view.size, 2 * SHORT)
    padded[:, : own_weights.shape[1]] = own_weights
    for texts in _in_calls(view.features, np.flatnonzero(own_weights.any(axis=1))):
        _add_by_label(view.features, texts, padded, sums)
    return sums


def _in_calls(features: Features, texts: Ints) -> list[Ints]:
    """Cut a list of texts into parts that a kernel is quickly done with."""
    sizes = np.diff(features.starts)[texts]
    return [texts[part] for part in slices(sizes, range(_FEATURES_PER_CALL, sizes.sum(), _FEATURES_PER_CALL))]


@kernel
def _add_frequencies_and_energies(
    features: Features, texts: Ints, weights: Floats, sums: Matrix[np.float32]
) -> None:
    for text in texts:
        span = slice(features.starts[text], features.starts[text + 1])
        rows, values = features.rows[span], features.values[span]
        for i in range(len(rows)):
            sums[rows[i], 0] += weights[text]
            sums[rows[i], 1] += weights[text] * values[i] * values[i]


@kernel
def _add_by_label(
    features: Features, texts: Ints, own_weights: Matrix[np.float32], sums: Matrix[np.float32]
) -> None:
    for text in texts:
        span = slice(features.starts[text], features.starts[text + 1])
        rows, values = features.rows[span], features.values[span]
        weights = lanes.load_short(own_weights[text], 0)
        for i in range(len(rows)):
            prefetch(sums, rows[min(i + AHEAD, len(rows) - 1)] * 2 * SHORT)
            row = sums[rows[i]]
            lanes.store(row, 0, lanes.load_short(row, 0) + weights)
            lanes.store(row, SHORT, lanes.load_short(row, SHORT) + weights * values[i])
