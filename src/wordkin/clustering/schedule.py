"""The plan of a search: how many words take part in each round, and how hot it is."""

import math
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
    """Whether spare classes are opened before the sweeps and as many are merged after them."""


class _Stage(NamedTuple):
    coverage: float
    """The share of the tokens whose words take part."""
    hot: float
    cool: float
    sweeps: int


# Rare words join late: placed among classes that are still forming, they would hold those in place.
_STAGES = (_Stage(0.80, 4, 3, 3), _Stage(0.89, 3, 2, 2), _Stage(0.95, 2, 1, 2))
_LAST_TEMPERATURE = 1.5
_ROUNDS = {"fast": 15, "normal": 70, "best": 700}
"""Rounds in a stage, times the square root of the classes. Few classes are cheap but hard to arrange."""


def plan(frequencies: Ints, classes: int, effort: Effort) -> list[Round]:
    rounds = max(1, round(_ROUNDS[effort] / math.sqrt(max(classes, 16))))
    covered = np.cumsum(frequencies)
    planned = []
    for stage in _STAGES:
        words = int(covered.searchsorted(stage.coverage * covered[-1])) + 1
        words = min(max(words, 2 * classes), len(frequencies))
        temperatures = np.linspace(stage.cool, stage.hot, rounds)[::-1]
        planned += [Round(words, float(t), stage.sweeps, regroups=True) for t in temperatures]
    temperatures = np.linspace(0, _LAST_TEMPERATURE, rounds + 1)[:0:-1]
    return planned + [Round(len(frequencies), float(t), 1, regroups=False) for t in temperatures]
