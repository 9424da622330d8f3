"""In each geometric method, the frequent words make the classes, and the rest then join them."""

from wordkin.clustering.job import Grouping, Job
from wordkin.clustering.options import DEFAULT_LINKAGE, DEFAULT_METRIC, ClusterOptions
from wordkin.counting.counts import Counts
from wordkin.vectors.word_vectors import WordVectors


def cluster_vectors(
    counts: Counts, classes: int, vectors: WordVectors | None, options: ClusterOptions, job: Job
) -> Grouping:
    """Make exactly `classes` classes, none empty. They must be fewer than the words.

    If there are no `vectors`, they are built from the counts.
    """
    # These load SciPy and scikit-learn, which the other methods should not wait for.
    from wordkin.clustering.geometric.agglomerative import cluster_agglomerative
    from wordkin.clustering.geometric.kmeans import cluster_kmeans
    from wordkin.clustering.geometric.mixture import cluster_mixture
    from wordkin.clustering.geometric.points import word_points
    from wordkin.vectors.algebra import repeatable_algebra

    linkage, metric = options["linkage"] or DEFAULT_LINKAGE, options["metric"] or DEFAULT_METRIC
    with repeatable_algebra():
        points = word_points(counts, vectors, job, unit_length=metric == "cosine", as_is=options["as_is"])
        if options["method"] == "kmeans":
            return cluster_kmeans(points, classes, job)
        if options["method"] == "gmm":
            return cluster_mixture(points, classes, job)
        return cluster_agglomerative(points, classes, linkage, metric, job)
