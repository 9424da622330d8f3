"""Choosing, on held-out texts, the probability from which a text gets each of its several labels."""

import numpy as np

from wordkin.core.arrays import Bools, Floats

_CANDIDATES = np.array([0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1])
"""The best threshold for F1 is half of the F1 that it gives, if probabilities are fair, so at most 0.5."""
_PRIOR_TEXTS = 50
"""Each label is taken to have so many more texts, which behave as those of all the labels do."""


def choose_thresholds(probabilities: Floats, is_own: Bools, weights: Floats) -> Floats:
    """Give each label the threshold with the best F1. A rare label's is mostly decided by the others'."""
    column = weights[:, None]
    hits = np.array([((probabilities >= each) * is_own * column).sum(axis=0) for each in _CANDIDATES])
    given = np.array([((probabilities >= each) * column).sum(axis=0) for each in _CANDIDATES])
    support = (is_own * column).sum(axis=0)
    if support.sum() < _PRIOR_TEXTS:  # On so few, the best F1 may come from giving every text every label.
        return np.full(len(support), _CANDIDATES[0])
    share = _PRIOR_TEXTS / support.sum()
    hits += share * hits.sum(axis=1, keepdims=True)
    given += share * given.sum(axis=1, keepdims=True)
    thresholds: Floats = _CANDIDATES[(hits / (given + support + _PRIOR_TEXTS)).argmax(axis=0)]
    return thresholds
