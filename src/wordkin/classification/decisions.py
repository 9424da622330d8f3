"""From a model's scores to probabilities, and from those to the labels that a text gets."""

from typing import NamedTuple

import numpy as np

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Bools, Floats

_LARGEST_OFFSET = 1000


class DecisionRule(NamedTuple):
    """A text gets its likeliest label or, if there are thresholds, every label that reaches its own."""

    offsets: Floats | None = None
    """The log of each label's class weight is added to its score."""
    thresholds: Floats | None = None
    may_give_none: bool = False
    """Unless this is true, a text gets its likeliest label even if no label reaches its threshold."""

    @property
    def is_multilabel(self) -> bool:
        return self.thresholds is not None

    def probabilities(self, scores: Floats) -> Floats:
        """Turn a row of scores for each text into probabilities."""
        weighted = scores if self.offsets is None else scores + self.offsets
        return probabilities_from(weighted, self.is_multilabel)

    def chosen(self, probabilities: Floats) -> Bools:
        """Tell which labels each text gets."""
        is_chosen = probabilities >= (np.inf if self.thresholds is None else self.thresholds)
        if not self.may_give_none:
            is_empty = ~is_chosen.any(axis=1)
            is_chosen[is_empty, probabilities.argmax(axis=1)[is_empty]] = True
        return is_chosen

    def uncertainties(self, probabilities: Floats) -> Floats:
        """Give each text 1 less the margin of its closest decision, between two labels or on one."""
        if self.is_multilabel:
            margins: Floats = np.abs(2 * probabilities - 1).min(axis=1)
        else:
            second, best = np.partition(probabilities, -2, axis=1)[:, -2:].T
            margins = best - second
        return 1 - margins

    def contents(self) -> Contents:
        """Return the settings and arrays that store the rule. The plainest rule has none."""
        arrays = {"offsets": self.offsets, "thresholds": self.thresholds}
        settings = {"may_give_none": self.may_give_none} if self.is_multilabel else {}
        return settings, {name: array for name, array in arrays.items() if array is not None}


def probabilities_from(scores: Floats, is_multilabel: bool) -> Floats:
    """Take the softmax of each row of scores or, if labels are judged alone, the sigmoid of each score."""
    if is_multilabel:
        return np.exp(-np.logaddexp(0, -scores))
    probabilities: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


def stored_rule(archive: Archive, labels: int) -> DecisionRule:
    """Read and check the rule in a classifier's file."""

    def stored(name: str, least: float, most: float) -> Floats | None:
        if name not in archive.arrays:
            return None
        array = archive.vector(name, np.float64)
        is_sound = len(array) == labels and ((least <= array) & (array <= most)).all()
        archive.require(is_sound, f"its {name} are broken")
        return array

    offsets, thresholds = stored("offsets", -_LARGEST_OFFSET, _LARGEST_OFFSET), stored("thresholds", 0, 1)
    return DecisionRule(
        offsets, thresholds, thresholds is not None and archive.setting("may_give_none", bool)
    )
