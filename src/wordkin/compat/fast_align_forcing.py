"""Aligning new pairs from a table of translations alone, by the model of Dyer, Chahuneau and Smith (2013)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from wordkin.alignment.link_formats import Link
from wordkin.compat.fast_align_table import NULL_WORD, ProbabilityTable

_UNSEEN = 1e-9
"""A pair of words that the table lacks has this probability."""
_LEAST_MEAN_LENGTH = 0.05


class ForcingModel(NamedTuple):
    """A table, with the few parameters that fast_align takes from its command line."""

    table: ProbabilityTable
    tension: float | None
    """A link's weight is exp(-tension * its distance from the diagonal). None gives Model 1."""
    null: float
    """This is the prior probability of the null word. In Model 1 it matters only whether it is 0."""
    length_ratio: float
    """The generated sentence's length is Poisson, with about this times the given one's as its mean."""

    def align(self, given: Sequence[str], generated: Sequence[str]) -> tuple[list[Link], float]:
        """Give each generated word's likeliest link, with the given word first, and the log probability."""
        mean = _LEAST_MEAN_LENGTH + len(given) * self.length_ratio
        log_probability = len(generated) * math.log(mean) - mean - math.lgamma(len(generated) + 1)
        rows, links = [self.table.get(word, {}) for word in [NULL_WORD, *given]], []
        for j, word in enumerate(generated):
            priors = self._priors((j + 1) / len(generated), len(given))
            joint = [prior * (row.get(word) or _UNSEEN) for prior, row in zip(priors, rows, strict=True)]
            log_probability += math.log(sum(joint))
            if best := joint.index(max(joint)):
                links.append((best - 1, j))
        return links, log_probability

    def _priors(self, place: float, length: int) -> list[float]:
        """List the prior of null and of each given word, for a word that is this far through its sentence."""
        if self.tension is None:
            has_null = self.null > 0
            return [has_null / (length + has_null)] + [1 / (length + has_null)] * length
        weights = [math.exp(-self.tension * abs(i / length - place)) for i in range(1, length + 1)]
        scale = (1 - self.null) / sum(weights)
        return [self.null, *(weight * scale for weight in weights)]
