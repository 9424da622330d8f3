"""A feature that is evidence for a label, as the `explain` of any model lists it."""

import math
from typing import NamedTuple

_LARGEST_EXPONENT = 700
"""`math.exp` overflows a little above this."""


class InformativeFeature(NamedTuple):
    """This is a feature that favours one label, as a model's `explain` lists it.

    Attributes:
        label: The label that it favours.
        feature: Its name, such as `too long` for a classifier's bigram or `suffix2[0]=ly` for a tagger.
        ratio: The factor by which it raises the odds of that label against the one that it favours next, or
            at one word of a sentence against the other of the two labels that are compared. If a text may
            have several labels, they are the odds of having that one.
    """

    label: str
    feature: str
    ratio: float


def odds_ratio(lead: float) -> float:
    """Turn a lead in log odds into a factor, which stays finite."""
    return math.exp(min(lead, _LARGEST_EXPONENT))
