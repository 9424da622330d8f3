"""This is k-means, in which a word weighs as much as its count."""

import warnings

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning

from wordkin.clustering.geometric.assignment import best_classes, closeness_to, fill_empty_classes
from wordkin.clustering.geometric.points import WordPoints
from wordkin.clustering.job import Grouping, Job
from wordkin.core.arrays import Floats
from wordkin.core.progress import Progress, plural


def cluster_kmeans(points: WordPoints, classes: int, job: Job) -> Grouping:
    """Fit centres to the commonest words, and give every word the class of the nearest."""
    centres = fit_centres(*points.head(fitted_words(classes)), classes, job)
    class_of = best_classes(points.coordinates, closeness_to(centres), classes, job)
    fill_empty_classes(class_of, points, centres)
    return Grouping(class_of)


def fitted_words(classes: int) -> int:
    """Say how many of the commonest words shape the classes. The rest weigh too little to move them much."""
    return classes + min(max(2_000, 20 * classes), 20_000)


def fit_centres(coordinates: Floats, weights: Floats, classes: int, job: Job) -> Floats:
    """Run scikit-learn's k-means on weighted points, seeded by k-means++."""
    status = f"{plural(classes, 'class')} of {plural(len(coordinates), 'word')}"
    job.progress(Progress("k-means", None, status))
    randomness = np.random.RandomState(np.random.MT19937(job.seed))  # Alone, it takes only 32-bit seeds.
    # Seeding is the slow step, and would seldom pick a rare word anyway.
    common = slice(2_000 + 3 * classes)
    seeds, _ = kmeans_plusplus(
        coordinates[common], classes, sample_weight=weights[common], random_state=randomness
    )
    with warnings.catch_warnings():
        # It warns of fewer distinct points than classes, which `fill_empty_classes` mends.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = KMeans(classes, init=seeds, n_init=1).fit(coordinates, sample_weight=weights)
    centres: Floats = model.cluster_centers_
    return centres
