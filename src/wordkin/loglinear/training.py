"""Fitting the weights of a log-linear problem with either trainer, and stopping when dev data says so."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from wordkin.core.arrays import Float32s
from wordkin.core.errors import InputError, require_at_least, require_in_range, require_one_of
from wordkin.core.progress import OnProgress, Progress, log, plural
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.adagrad import Schedule, adagrad_epochs
from wordkin.loglinear.features import Features
from wordkin.loglinear.lbfgs import Penalties, lbfgs_iterations
from wordkin.loglinear.objective import Problem
from wordkin.loglinear.options import Optimizer
from wordkin.loglinear.rows import empty_rows

Judge = Callable[[Float32s], float]
"""From weights to a figure on dev data, where higher is better."""

MOST_LABELS = 2000
MOST_GIGABYTES = 8

_TABLES = {"adagrad": 3, "lbfgs": 20}
"""How many times the size of the weights a trainer needs."""
_RATE, _INERTIA = 0.15, 0.3
_ITEMS_TO_SEE, _LEAST_EPOCHS, _MOST_EPOCHS = 2_000_000, 10, 40
_ITERATIONS, _DEFAULT_L2 = 200, 0.2
_PATIENCE = {"adagrad": 5, "lbfgs": 25}


@dataclass(frozen=True)
class Trainer:
    optimizer: Optimizer = "adagrad"
    epochs: int | None = None
    l1: float = 0
    l2: float | None = None
    dropout: float = 0.3
    cutoff: int = 1
    seed: int = 0
    settled: float = 1e-4
    """L-BFGS stops when five steps lower the objective by less than this share."""

    def __post_init__(self) -> None:
        require_one_of(Optimizer, self.optimizer, "--optimizer")
        require_at_least(1, 1 if self.epochs is None else self.epochs, "--epochs")
        require_at_least(1, self.cutoff, "--cutoff")
        require_at_least(0, self.seed, "--seed")
        require_in_range(self.l1, 1e9, "--l1")
        require_in_range(self.l2 or 0, 1e9, "--l2")
        require_in_range(self.dropout, 1, "--dropout")

    def fit(
        self,
        problem: Problem,
        features: int,
        judge: Judge | None,
        progress: OnProgress,
        scales: Float32s | None = None,
    ) -> Float32s:
        """Row 0, a row for each feature, and then the transitions."""
        rows, labels = 1 + features + len(problem.allowed), problem.label_count
        check_size(rows, labels, _TABLES[self.optimizer], "Raise --cutoff to drop the rare features.")
        weights, passes = empty_rows(rows, labels), self._passes(problem, has_dev=judge is not None)
        best, best_figure, best_pass = weights, -math.inf, 0
        for done, loss in enumerate(islice(self._improve(problem, weights, scales), passes), start=1):
            progress(Progress("Training", done / passes, f"loss {loss / len(problem.labels):.4f}"))
            if judge is None:
                continue
            if (figure := judge(weights)) >= best_figure:
                best, best_figure, best_pass = weights.copy(), figure, done
            elif done - best_pass >= _PATIENCE[self.optimizer]:
                break
        if best_pass:
            log.info(f"The best figure on --dev was {best_figure:.2f}, after {plural(best_pass, 'pass')}.")
        return best

    def _passes(self, problem: Problem, has_dev: bool) -> int:
        usual = min(max(_ITEMS_TO_SEE // len(problem.labels), _LEAST_EPOCHS), _MOST_EPOCHS)
        return self.epochs or (_ITERATIONS if self.optimizer == "lbfgs" else usual * (3 if has_dev else 1))

    def _improve(self, problem: Problem, weights: Float32s, scales: Float32s | None) -> Iterator[float]:
        if self.optimizer == "lbfgs":
            l2 = _DEFAULT_L2 if self.l2 is None else self.l2
            return lbfgs_iterations(
                problem, weights, Penalties(float(self.l1), float(l2), scales), self.settled
            )
        schedule = Schedule(_RATE, _INERTIA, float(self.dropout), float(self.l1), float(self.l2 or 0))
        return adagrad_epochs(problem, weights, schedule, self.seed)


def check_size(rows: int, labels: int, tables: int, cure: str) -> None:
    if (gigabytes := tables * empty_rows(1, labels).nbytes * rows / 1e9) > MOST_GIGABYTES:
        raise InputError(
            f"{plural(rows, 'feature')} for {plural(labels, 'label')} would need {gigabytes:,.1f} GB, "
            f"and the limit is {MOST_GIGABYTES}. {cure}"
        )


def check_labels(labels: int, name: str) -> None:
    if labels > MOST_LABELS:
        raise InputError(
            f"{name}: it needs {labels:,} labels, and the limit is {MOST_LABELS:,}. "
            "Check that the labels are in the right column."
        )


def frequent_features(
    features: Features, table: KeyTable, cutoff: int, only_seen: bool = False
) -> tuple[Features, KeyTable]:
    """Those that occur at least `cutoff` times. Only `only_seen` makes a cut-off of 1 drop any."""
    if cutoff == 1 and not only_seen:
        return features, table
    is_kept = np.bincount(features.rows, minlength=len(table) + 1) >= cutoff
    is_kept[0] = False
    numbers = is_kept.cumsum(dtype=np.uint32) * is_kept
    return features._replace(rows=numbers[features.rows]), KeyTable(table.keys[is_kept[1:]])
