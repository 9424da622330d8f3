"""Finding the features that most favour each label."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.classification.scoring import Contributions

_LARGEST_EXPONENT = 700
"""`math.exp` overflows a little above this."""


class InformativeFeature(NamedTuple):
    """A feature that favours one label, as `Classifier.explain` lists it.

    Attributes:
        label: The label that it favours most.
        feature: Its name, such as `too long` for a bigram or `wonde*` for a stem.
        ratio: The factor by which it raises the odds of that label against the one that it favours next.
    """

    label: str
    feature: str
    ratio: float


def most_informative(
    contributions: Contributions, labels: Sequence[str], top: int
) -> Iterator[InformativeFeature]:
    """Yield, for each label, the `top` features that give it the largest lead over every other label."""
    scores, name_of = contributions
    favoured, ordered = scores.argmax(axis=1), np.sort(scores, axis=1)
    leads = ordered[:, -1] - ordered[:, -2]
    for number, label in enumerate(labels):
        rows = np.flatnonzero((favoured == number) & (leads > 0))
        for row in rows[np.argsort(-leads[rows], kind="stable")[:top]].tolist():
            yield InformativeFeature(label, name_of(row), math.exp(min(leads[row], _LARGEST_EXPONENT)))
