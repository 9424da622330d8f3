"""Scorers whose weights are mostly zeros, and are stored in four bytes for each of the others."""

import numpy as np

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Float32s
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.limits import MOST_GIGABYTES
from wordkin.loglinear.scorer import FeatureSet, Scorer, scorer_from, trained_scorer


def sparse_scorer(features: FeatureSet, table: KeyTable, weights: Float32s, factor: float) -> Scorer:
    """Make a scorer that `sparse_contents` stores exactly, from weights times a factor, in 16 bits."""
    scorer = trained_scorer(features, table, weights, least=0)
    scorer.weights[:] *= factor
    scorer.weights[:] = scorer.weights.astype(np.float16)
    return scorer


def sparse_contents(scorer: Scorer, labels: int) -> Contents:
    """Give the settings and arrays from which `sparse_scorer_from` makes a sparse scorer again."""
    settings, arrays = scorer.contents(labels)
    weights = arrays.pop("weights").reshape(-1, labels)
    rows, columns = weights.nonzero()
    return settings, arrays | {
        "row_lengths": np.bincount(rows, minlength=len(weights)).astype(np.uint16),
        "weight_labels": columns.astype(np.uint16),
        "weight_halves": weights[rows, columns].astype(np.float16).view(np.uint16),
    }


def sparse_scorer_from(archive: Archive, columns: int, labels: int) -> Scorer:
    """Read and check a sparse scorer, whose input has so many columns."""
    lengths, places, halves = (
        archive.vector(key, np.uint16) for key in ("row_lengths", "weight_labels", "weight_halves")
    )
    is_whole = lengths.sum() == len(places) == len(halves) and places.max(initial=0) < labels
    archive.require(is_whole and 4e-9 * len(lengths) * labels < MOST_GIGABYTES, "its weights are broken")
    weights = np.zeros((len(lengths), labels), np.float32)
    weights[np.repeat(np.arange(len(lengths)), lengths), places] = halves.view(np.float16)
    dense = archive._replace(arrays=archive.arrays | {"weights": weights.ravel()})
    return scorer_from(dense, columns, labels)
