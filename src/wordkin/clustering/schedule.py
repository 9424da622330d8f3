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
    """Whether spare classes are opened before the sweeps and as many are merged after them."""


class _Stage(NamedTuple):
    coverage: float
    """The share of the tokens whose words take part."""
    hot: float
    cool: float


class _Amount(NamedTuple):
    rounds: int
    """In each stage, at 100 classes. More classes cost more and have fewer traps, so they get fewer."""
    least_rounds: int
    sweeps: int


# Rare words join late: placed among classes that are still forming, they would hold those in place.
_STAGES = (_Stage(0.80, 3, 2), _Stage(0.90, 2, 1), _Stage(0.96, 1.5, 1))
_LAST_TEMPERATURE = 1.0
_AMOUNTS = {"fast": _Amount(2, 1, 2), "normal": _Amount(6, 1, 4), "best": _Amount(80, 16, 4)}


def plan(frequencies: Ints, classes: int, effort: Effort) -> list[Round]:
    amount = _AMOUNTS[effort]
    rounds = max(amount.least_rounds, round(amount.rounds * 100 / max(classes, 50)))
    covered = np.cumsum(frequencies)
    planned = []
    for stage in _STAGES:
        words = int(covered.searchsorted(stage.coverage * covered[-1])) + 1
        words = min(max(words, 2 * classes), len(frequencies))
        temperatures = np.linspace(stage.cool, stage.hot, rounds)[::-1]
        planned += [Round(words, float(t), amount.sweeps, regroups=True) for t in temperatures]
    temperatures = np.linspace(0, _LAST_TEMPERATURE, rounds + 1)[:0:-1]
    return planned + [Round(len(frequencies), float(t), 1, regroups=False) for t in temperatures]
