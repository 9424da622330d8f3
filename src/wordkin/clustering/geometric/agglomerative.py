"""Agglomerative clustering: start with a class for each frequent word, and merge the closest two."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from wordkin.clustering.geometric.assignment import best_classes, closeness_to
from wordkin.clustering.geometric.points import Points
from wordkin.clustering.job import Grouping, Job
from wordkin.core.arrays import Floats, Ints
from wordkin.core.progress import Progress, plural
from wordkin.vectors.algebra import unit_rows


def cluster_agglomerative(points: Points, classes: int, linkage: str, metric: str, job: Job) -> Grouping:
    places, weights = points.head(merged_words(classes))
    job.progress(Progress("Merging", None, f"{plural(len(places), 'word')} into {plural(classes, 'class')}"))
    merged = _cut(hierarchy.linkage(_distances(places, linkage, metric), linkage), classes)
    centres = np.zeros((classes, places.shape[1]))
    np.add.at(centres, merged, places * weights[:, None])
    centres = unit_rows(centres) if metric == "cosine" else centres / np.bincount(merged, weights)[:, None]
    rest = best_classes(points.places[len(places) :], closeness_to(centres), classes, job)
    return Grouping(np.concatenate([merged, rest]))


def merged_words(classes: int) -> int:
    """How many of the commonest words are merged. With many more, outliers take most of the classes."""
    return classes + min(max(200, 2 * classes), 4_000)


def _distances(places: Floats, linkage: str, metric: str) -> Floats:
    # Centroids need straight-line distances. Under the cosine, the places are of unit length already.
    distances: Floats = pdist(places, "euclidean" if linkage == "centroid" else metric)
    if not places.any(axis=1).all():
        distances[np.isnan(distances)] = 1  # A zero vector has no cosine, and is like no other.
    return distances


def _cut(merges: Floats, classes: int) -> Ints:
    """Undo the last merges. A cut by height would miss the number: heights tie, and centroids' can fall."""
    words = len(merges) + 1
    top = np.arange(2 * words - classes)
    for step in reversed(range(words - classes)):
        top[merges[step, :2].astype(np.int64)] = top[words + step]
    return np.unique(top[:words], return_inverse=True)[1]
