"""Finding the features that most favour each label."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.classification.scoring import Contributions
from wordkin.core.arrays import Floats

_LARGEST_EXPONENT = 700
"""`math.exp` overflows a little above this."""


class InformativeFeature(NamedTuple):
    """A feature that favours one label, as `Classifier.explain` lists it.

    Attributes:
        label: The label that it favours most.
        feature: Its name, such as `too long` for a bigram or `wonde*` for a stem.
        ratio: The factor by which it raises the odds of that label against the one that it favours next.
            If a text may have several labels, it is the factor for having that label against lacking it.
    """

    label: str
    feature: str
    ratio: float


def most_informative(
    parts: Iterable[Contributions], labels: Sequence[str], top: int, is_multilabel: bool
) -> Iterator[InformativeFeature]:
    """Yield, for each label, the `top` features that give it the largest lead."""
    best: list[list[tuple[float, str]]] = [[] for _ in labels]
    for scores, name_of in parts:
        for own, leads in zip(best, (scores if is_multilabel else _leads(scores)).T, strict=True):
            rows = np.flatnonzero(leads > (own[-1][0] if len(own) == top else 0))
            rows = rows[np.argsort(-leads[rows], kind="stable")[:top]]
            own += [(leads[row], name_of(row)) for row in rows.tolist()]
            own[:] = sorted(own, key=lambda pair: -pair[0])[:top]
    for label, own in zip(labels, best, strict=True):
        for lead, name in own:
            yield InformativeFeature(label, name, math.exp(min(lead, _LARGEST_EXPONENT)))


def _leads(scores: Floats) -> Floats:
    """Take the second highest score of each row from all of its scores, so that at most one is positive."""
    leads: Floats = scores - np.partition(scores, -2, axis=1)[:, -2:-1]
    return leads
