"""Fitting the weights of a log-linear problem with either trainer, and stopping when dev data says so."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from wordkin.core.arrays import Float32s
from wordkin.core.options import select
from wordkin.core.progress import OnProgress, Progress, log, plural
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.adagrad import AdaGradSettings, adagrad_epochs
from wordkin.loglinear.features import Features
from wordkin.loglinear.lbfgs import Penalties, lbfgs_iterations
from wordkin.loglinear.limits import FEWER_FEATURES, check_size
from wordkin.loglinear.objective import Problem
from wordkin.loglinear.options import LBFGS_EPOCHS, LBFGS_L2, Optimizer, TrainerOptions
from wordkin.loglinear.rows import zero_rows

DevMetric = Callable[[Float32s], float]
"""Such a function scores some weights on dev data, where a higher score is better."""

_DEFAULTS = select(TrainerOptions)
_TABLES = {"adagrad": 3, "lbfgs": 20}
"""Each trainer needs the memory of this many tables of weights."""
_PATIENCE = {"adagrad": 5, "lbfgs": 25}
"""Each trainer stops after this many passes with no gain on the dev data."""

_LEARNING_RATE = 0.15
_INITIAL_ACCUMULATOR = 0.3
_ITEMS_TO_SEE = 2_000_000
"""By default AdaGrad makes enough passes to see this many items, within the two bounds below."""
_LEAST_EPOCHS, _MOST_EPOCHS = 10, 40


@dataclass(frozen=True)
class Trainer:
    """A way to fit weights. Most of its fields are the `TrainerOptions`, which the caller has checked."""

    optimizer: Optimizer = _DEFAULTS["optimizer"]
    epochs: int | None = _DEFAULTS["epochs"]
    l1: float = _DEFAULTS["l1"]
    l2: float | None = _DEFAULTS["l2"]
    dropout: float = 0.3
    """AdaGrad hides this share of the features in each pass."""
    cutoff: int = _DEFAULTS["cutoff"]
    """The caller applies this with `frequent_features`, before it poses the problem."""
    seed: int = _DEFAULTS["seed"]
    tolerance: float = 1e-4
    """L-BFGS stops when five steps lower the objective by less than this share."""
    learning_rate: float = _LEARNING_RATE
    """This is the size of AdaGrad's steps."""
    items_to_see: int = _ITEMS_TO_SEE
    """This sets the number of AdaGrad's passes, unless `epochs` does."""

    def fit(
        self,
        problem: Problem,
        features: int,
        dev_metric: DevMetric | None,
        progress: OnProgress,
        scales: Float32s | None = None,
    ) -> Float32s:
        """Fit the weights of a problem.

        Args:
            problem: The training data, and the structure of the model.
            features: How many distinct features there are.
            dev_metric: A function that scores weights on dev data. With one, the best pass is kept.
            progress: A function to call after each pass.
            scales: The width of each weight's prior, relative to the usual one. Only L-BFGS uses these.

        Returns:
            A row of zeros, then a row for each feature, and then the rows of the transitions.
        """
        rows, labels = 1 + features + len(problem.allowed), problem.label_count
        check_size(rows, labels, _TABLES[self.optimizer], FEWER_FEATURES)
        weights, passes = zero_rows(rows, labels), self._most_passes(problem, has_dev=dev_metric is not None)
        best, best_score, best_pass = weights, -math.inf, 0
        for done, loss in enumerate(islice(self._improve(problem, weights, scales), passes), start=1):
            progress(Progress("Training", done / passes, f"loss {loss / len(problem.labels):.4f}"))
            if dev_metric is None:
                continue
            if (score := dev_metric(weights)) >= best_score:
                best, best_score, best_pass = weights.copy(), score, done
            elif done - best_pass >= _PATIENCE[self.optimizer]:
                break
        if best_pass:
            log.info(f"The best figure on `dev` was {best_score:.2f}, after {plural(best_pass, 'pass')}.")
        return best

    def _most_passes(self, problem: Problem, has_dev: bool) -> int:
        if self.epochs:
            return self.epochs
        if self.optimizer == "lbfgs":
            return LBFGS_EPOCHS
        usual = min(max(self.items_to_see // len(problem.labels), _LEAST_EPOCHS), _MOST_EPOCHS)
        return 3 * usual if has_dev else usual  # Dev data will tell when to stop.

    def _improve(self, problem: Problem, weights: Float32s, scales: Float32s | None) -> Iterator[float]:
        """Start the optimizer, which changes the weights in place and yields the loss after each pass."""
        if self.optimizer == "lbfgs":
            l2 = LBFGS_L2 if self.l2 is None else self.l2
            penalties = Penalties(float(self.l1), float(l2), scales)
            return lbfgs_iterations(problem, weights, penalties, tolerance=self.tolerance)
        settings = AdaGradSettings(
            self.learning_rate, _INITIAL_ACCUMULATOR, float(self.dropout), float(self.l1), float(self.l2 or 0)
        )
        return adagrad_epochs(problem, weights, settings, self.seed)


def frequent_features(
    features: Features, table: KeyTable, cutoff: int, drops_unseen: bool = False
) -> tuple[Features, KeyTable]:
    """Keep the features that occur at least `cutoff` times, and number them anew. The rest become row 0.

    A table may hold features that never occur. A cut-off of 1 drops those only if `drops_unseen` is true.
    """
    if cutoff == 1 and not drops_unseen:
        return features, table
    is_kept = np.bincount(features.rows, minlength=len(table) + 1) >= cutoff
    is_kept[0] = False
    numbers = is_kept.cumsum(dtype=np.uint32) * is_kept
    return features._replace(rows=numbers[features.rows]), KeyTable(table.keys[is_kept[1:]])
