"""Giving every word the class that suits it best, a block at a time, and leaving no class empty."""

from collections.abc import Callable

import numpy as np

from wordkin.clustering.geometric.points import Points
from wordkin.clustering.job import Job
from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.core.progress import Progress
from wordkin.vectors.algebra import blocks

Scorer = Callable[[Float32s], Floats]
"""From some words' places to a score for each word and class. Higher is better."""


def closeness_to(centres: Floats) -> Scorer:
    """x·c - |c|²/2, which is highest for the nearest centre."""
    axes, offsets = np.ascontiguousarray(centres.T), (centres**2).sum(axis=1) / 2

    def closeness(places: Float32s) -> Floats:
        scores: Floats = places @ axes
        scores -= offsets
        return scores

    return closeness


def best_classes(places: Float32s, scorer: Scorer, classes: int, job: Job) -> Ints:
    parts = blocks(len(places), max(classes, places.shape[1]))
    class_of = np.empty(len(places), np.int64)
    choices = job.workers.map(lambda rows: scorer(places[rows]).argmax(axis=1), parts)
    for done, (rows, chosen) in enumerate(zip(parts, choices, strict=True), start=1):
        class_of[rows] = chosen
        job.progress(Progress("Assigning words", done / len(parts), f"{len(places):,} words"))
    return class_of


def fill_empty_classes(class_of: Ints, points: Points, centres: Floats) -> Ints:
    """Move into each empty class one of the words that fit worst, and return the words moved.

    Classes fall empty when words share a place, or when one class overshadows another.
    """
    empty = np.flatnonzero(np.bincount(class_of, minlength=len(centres)) == 0)
    if not len(empty):
        return empty
    gaps = (points.places[rows] - centres[class_of[rows]] for rows in blocks(*points.places.shape))
    misfits = points.weights * np.concatenate([(gap**2).sum(axis=1) for gap in gaps])
    best_first = misfits.argsort(kind="stable")
    _, stayers = np.unique(class_of[best_first], return_index=True)
    moved: Ints = np.delete(best_first, stayers)[-len(empty) :]
    class_of[moved] = empty
    return moved
