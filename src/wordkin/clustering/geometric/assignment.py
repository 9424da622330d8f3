"""These functions give every word the class that suits it best, and leave no class empty."""

from collections.abc import Callable

import numpy as np

from wordkin.clustering.geometric.points import WordPoints
from wordkin.clustering.job import Job
from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.core.progress import Progress
from wordkin.vectors.algebra import blocks

Scorer = Callable[[Float32s], Floats]
"""A scorer takes some words' coordinates, and gives a score for each word and class. Higher is better."""


def closeness_to(centres: Floats) -> Scorer:
    """Make the scorer x·c - |c|²/2, which is highest for the nearest centre."""
    axes, offsets = np.ascontiguousarray(centres.T), (centres**2).sum(axis=1) / 2

    def closeness(coordinates: Float32s) -> Floats:
        scores: Floats = coordinates @ axes
        scores -= offsets
        return scores

    return closeness


def best_classes(coordinates: Float32s, scorer: Scorer, classes: int, job: Job) -> Ints:
    """Find the class with the highest score for each point, a block of points at a time."""
    parts = blocks(len(coordinates), max(classes, coordinates.shape[1]))
    class_of = np.empty(len(coordinates), np.int64)
    choices = job.workers.map(lambda rows: scorer(coordinates[rows]).argmax(axis=1), parts)
    for done, (rows, chosen) in enumerate(zip(parts, choices, strict=True), start=1):
        class_of[rows] = chosen
        job.progress(Progress("Assigning words", done / len(parts), f"{len(coordinates):,} words"))
    return class_of


def fill_empty_classes(class_of: Ints, points: WordPoints, centres: Floats) -> Ints:
    """Move into each empty class one of the words that fit worst, and return the words moved.

    Classes fall empty when words share a point, or when one class overshadows another.
    """
    empty = np.flatnonzero(np.bincount(class_of, minlength=len(centres)) == 0)
    if not len(empty):
        return empty
    gaps = (points.coordinates[rows] - centres[class_of[rows]] for rows in blocks(*points.coordinates.shape))
    errors = points.weights * np.concatenate([(gap**2).sum(axis=1) for gap in gaps])
    best_first = errors.argsort(kind="stable")
    _, best_of_each = np.unique(class_of[best_first], return_index=True)
    moved: Ints = np.delete(best_first, best_of_each)[-len(empty) :]
    class_of[moved] = empty
    return moved
