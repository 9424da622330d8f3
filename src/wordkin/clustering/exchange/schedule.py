"""The annealing schedule says how many words take part in each round, and at what temperature.

Checkpoints know a job by the `repr` of its `Plan`, so keep the names of `Plan`, `Round` and their fields.
"""

from typing import NamedTuple

import numpy as np

from wordkin.clustering.options import Effort
from wordkin.core.arrays import Ints


class Round(NamedTuple):
    """A round is some sweeps over the commonest `words` words, at one temperature."""

    words: int
    temperature: float
    sweeps: int
    regroups: bool
    """If this is set, spare classes are opened before the sweeps, and as many are merged after them."""


class Plan(NamedTuple):
    """A plan lists the rounds of a search, and says when the search has converged."""

    rounds: list[Round]
    settled: float
    """Greedy sweeps follow the rounds, until one lowers perplexity by less than this share."""


class _AnnealingStage(NamedTuple):
    """The rounds of a stage have the same words, and their temperature falls from `hot` to `cool`."""

    coverage: float
    """The words that take part cover this share of the tokens."""
    least_words_per_class: int
    hot: float
    cool: float


class _EffortLevel(NamedTuple):
    """These settings are what a value of `effort` stands for."""

    stages: tuple[_AnnealingStage, ...]
    rounds: int
    """Each stage has so many rounds on a typical job: see `_rounds_per_stage`."""
    least_rounds: int
    sweeps: int
    settled: float


# Rare words join late: placed among classes that are still forming, they would hold those in place.
_EARLY = _AnnealingStage(coverage=0.80, least_words_per_class=2, hot=3, cool=2)
_MIDDLE = _AnnealingStage(coverage=0.90, least_words_per_class=10, hot=2, cool=1)
_LATE = _AnnealingStage(coverage=0.96, least_words_per_class=30, hot=1.5, cool=1)
_ALL_WORDS = _AnnealingStage(coverage=1, least_words_per_class=0, hot=1.5, cool=0.7)
_LEVELS = {
    "fast": _EffortLevel((_MIDDLE,), rounds=3, least_rounds=1, sweeps=3, settled=2e-2),
    "normal": _EffortLevel((_EARLY, _MIDDLE, _LATE), rounds=5, least_rounds=1, sweeps=4, settled=2e-3),
    "best": _EffortLevel(
        (_EARLY, _MIDDLE, _LATE, _ALL_WORDS), rounds=60, least_rounds=12, sweeps=4, settled=1e-5
    ),
}
_LAST_TEMPERATURE = 1.0
_TYPICAL_CLASSES, _TYPICAL_SWEEP_COST = 100, 3_000_000


def make_plan(frequencies: Ints, classes: int, sweep_cost: int, effort: Effort) -> Plan:
    """Schedule the stages, and then a last cooling of all the words, whose counts come in falling order."""
    level, covered = _LEVELS[effort], np.cumsum(frequencies)
    count = _rounds_per_stage(level, classes, sweep_cost)
    rounds = []
    for stage in level.stages:
        words = int(covered.searchsorted(stage.coverage * covered[-1])) + 1
        words = min(max(words, stage.least_words_per_class * classes), len(frequencies))
        temperatures = np.linspace(stage.cool, stage.hot, count)[::-1].tolist()
        rounds += [Round(words, temperature, level.sweeps, regroups=True) for temperature in temperatures]
    temperatures = np.linspace(_LAST_TEMPERATURE, 0, count, endpoint=False).tolist()
    rounds += [Round(len(frequencies), temperature, 1, regroups=False) for temperature in temperatures]
    return Plan(rounds, level.settled)


def _rounds_per_stage(level: _EffortLevel, classes: int, sweep_cost: int) -> int:
    """Scale the number of rounds to the job.

    Many classes have few local optima and need few rounds, but a small job can have more for next to nothing.
    """
    scale = min(max(_TYPICAL_CLASSES / classes, _TYPICAL_SWEEP_COST / sweep_cost), 2)
    return max(level.least_rounds, round(level.rounds * scale))
