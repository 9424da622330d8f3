"""The plan of a search: how many words take part in each round, and how hot it is."""

from typing import Literal, NamedTuple

import numpy as np

from wordkin.core.arrays import Ints

Effort = Literal["fast", "normal", "best"]


class Round(NamedTuple):
    """Sweeps over the commonest `words` words."""

    words: int
    temperature: float
    sweeps: int
    regroups: bool
    """Whether spare classes are opened before the sweeps, and as many merged after them."""


class Plan(NamedTuple):
    rounds: list[Round]
    settled: float
    """Greedy sweeps follow the rounds, until one lowers perplexity by less than this share."""


class _Stage(NamedTuple):
    coverage: float
    """The share of the tokens whose words take part."""
    least_words_per_class: int
    hot: float
    cool: float


class _Recipe(NamedTuple):
    stages: tuple[_Stage, ...]
    rounds: int
    """In each stage, on a typical job: see `_rounds_per_stage`."""
    least_rounds: int
    sweeps: int
    settled: float


# Rare words join late: placed among classes that are still forming, they would hold those in place.
_STAGES = (_Stage(0.80, 2, 3, 2), _Stage(0.90, 10, 2, 1), _Stage(0.96, 30, 1.5, 1))
_RECIPES = {
    "fast": _Recipe(_STAGES[1:2], rounds=3, least_rounds=1, sweeps=3, settled=2e-2),
    "normal": _Recipe(_STAGES, rounds=5, least_rounds=1, sweeps=4, settled=2e-3),
    "best": _Recipe((*_STAGES, _Stage(1, 0, 1.5, 0.7)), rounds=60, least_rounds=12, sweeps=4, settled=1e-5),
}
_LAST_TEMPERATURE = 1.0
_TYPICAL_CLASSES, _TYPICAL_SWEEP_COST = 100, 3_000_000


def make_plan(frequencies: Ints, classes: int, sweep_cost: int, effort: Effort) -> Plan:
    recipe, covered = _RECIPES[effort], np.cumsum(frequencies)
    count = _rounds_per_stage(recipe, classes, sweep_cost)
    rounds = []
    for stage in recipe.stages:
        words = int(covered.searchsorted(stage.coverage * covered[-1])) + 1
        words = min(max(words, stage.least_words_per_class * classes), len(frequencies))
        temperatures = np.linspace(stage.cool, stage.hot, count)[::-1].tolist()
        rounds += [Round(words, temperature, recipe.sweeps, regroups=True) for temperature in temperatures]
    temperatures = np.linspace(_LAST_TEMPERATURE, 0, count, endpoint=False).tolist()
    rounds += [Round(len(frequencies), temperature, 1, regroups=False) for temperature in temperatures]
    return Plan(rounds, recipe.settled)


def _rounds_per_stage(recipe: _Recipe, classes: int, sweep_cost: int) -> int:
    """Many classes have few traps and need few rounds, but a small job can have more for next to nothing."""
    scale = min(max(_TYPICAL_CLASSES / classes, _TYPICAL_SWEEP_COST / sweep_cost), 2)
    return max(recipe.least_rounds, round(recipe.rounds * scale))
