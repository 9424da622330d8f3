"""Agglomerative clustering starts with a class for each frequent word, and merges the closest two."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from wordkin.clustering.geometric.assignment import best_classes, closeness_to
from wordkin.clustering.geometric.points import WordPoints
from wordkin.clustering.job import Grouping, Job
from wordkin.core.arrays import Floats, Ints
from wordkin.core.progress import Progress, plural
from wordkin.vectors.algebra import unit_rows


def cluster_agglomerative(points: WordPoints, classes: int, linkage: str, metric: str, job: Job) -> Grouping:
    """Merge the commonest words into classes, and give each other word that of the nearest centre."""
    coordinates, weights = points.head(merged_words(classes))
    status = f"{plural(len(coordinates), 'word')} into {plural(classes, 'class')}"
    job.progress(Progress("Merging", None, status))
    merged = _cut(hierarchy.linkage(_distances(coordinates, linkage, metric), linkage), classes)
    centres = np.zeros((classes, coordinates.shape[1]))
    np.add.at(centres, merged, coordinates * weights[:, None])
    centres = unit_rows(centres) if metric == "cosine" else centres / np.bincount(merged, weights)[:, None]
    rest = best_classes(points.coordinates[len(coordinates) :], closeness_to(centres), classes, job)
    return Grouping(np.concatenate([merged, rest]))


def merged_words(classes: int) -> int:
    """Say how many of the commonest words are merged. With many more, outliers take most of the classes."""
    return classes + min(max(200, 2 * classes), 4_000)


def _distances(coordinates: Floats, linkage: str, metric: str) -> Floats:
    """Measure each pair of points, in SciPy's condensed form."""
    # Centroids need straight-line distances. Under the cosine, the points are of unit length already.
    distances: Floats = pdist(coordinates, "euclidean" if linkage == "centroid" else metric)
    if not coordinates.any(axis=1).all():
        distances[np.isnan(distances)] = 1  # A zero vector has no cosine, and is like no other.
    return distances


def _cut(merges: Floats, classes: int) -> Ints:
    """Undo the last merges. A cut by height would miss the number: heights tie, and centroids' can fall."""
    words = len(merges) + 1
    top = np.arange(2 * words - classes)
    for step in reversed(range(words - classes)):
        top[merges[step, :2].astype(np.int64)] = top[words + step]
    return np.unique(top[:words], return_inverse=True)[1]
