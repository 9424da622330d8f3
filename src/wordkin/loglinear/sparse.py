"""Scorers whose weights are mostly zeros, and are stored in three bytes for each of the others."""

import numpy as np

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Float32s
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.limits import MOST_GIGABYTES
from wordkin.loglinear.scorer import FeatureSet, Scorer, scorer_from, trained_scorer

_STEP = 1 / 32
"""Every weight is a multiple of this."""
_ZERO = 128
"""A weight is stored as a byte, which is this plus its number of steps."""
_ROWS_AT_ONCE = 4096


def sparse_scorer(features: FeatureSet, table: KeyTable, weights: Float32s, least: float) -> Scorer:
    """Make a scorer that `sparse_contents` stores exactly: round the weights, and clear those under `least`."""
    scorer = trained_scorer(features, table, weights, 2 * least)
    for start in range(0, len(scorer.weights), _ROWS_AT_ONCE):
        rows = scorer.weights[start : start + _ROWS_AT_ONCE]
        rows[:] = np.rint(rows / _STEP).clip(-_ZERO, _ZERO - 1) * _STEP * (abs(rows) >= least)
    return scorer


def sparse_contents(scorer: Scorer, labels: int) -> Contents:
    """Give the settings and arrays from which `sparse_scorer_from` makes a sparse scorer again."""
    settings, arrays = scorer.contents(labels)
    weights = arrays.pop("weights").reshape(-1, labels)
    rows, columns = weights.nonzero()
    return settings, arrays | {
        "row_lengths": np.bincount(rows, minlength=len(weights)).astype(np.uint16),
        "weight_labels": columns.astype(np.uint16),
        "weight_steps": (weights[rows, columns] / _STEP + _ZERO).astype(np.uint8),
    }


def sparse_scorer_from(archive: Archive, columns: int, labels: int) -> Scorer:
    """Read and check a sparse scorer, whose input has so many columns."""
    lengths, places = archive.vector("row_lengths", np.uint16), archive.vector("weight_labels", np.uint16)
    steps = archive.vector("weight_steps", np.uint8)
    is_whole = lengths.sum() == len(places) == len(steps) and places.max(initial=0) < labels
    archive.require(is_whole and 4e-9 * len(lengths) * labels < MOST_GIGABYTES, "its weights are broken")
    weights = np.zeros((len(lengths), labels), np.float32)
    weights[np.repeat(np.arange(len(lengths)), lengths), places] = (steps.astype(np.float32) - _ZERO) * _STEP
    return scorer_from(
        archive._replace(arrays=archive.arrays | {"weights": weights.ravel()}), columns, labels
    )
