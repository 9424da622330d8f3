"""The choice among the methods. In each, the frequent words make the classes, and the rest join them."""

from dataclasses import dataclass
from typing import Literal

from wordkin.clustering.job import Grouping, Job
from wordkin.core.errors import require_one_of
from wordkin.counting.counts import Counts
from wordkin.vectors.word_vectors import WordVectors

VectorMethod = Literal["kmeans", "gmm", "agglomerative"]
Linkage = Literal["single", "complete", "average", "centroid"]
Metric = Literal["cosine", "euclidean"]


@dataclass(frozen=True)
class VectorOptions:
    vectors: WordVectors | None = None
    """None builds them from the counts."""
    linkage: Linkage = "average"
    metric: Metric = "cosine"
    as_is: bool = False
    """Whether to go on with vectors that lack most of the text."""

    def __post_init__(self) -> None:
        require_one_of(Linkage, self.linkage, "--linkage")
        require_one_of(Metric, self.metric, "--metric")


def cluster_vectors(
    counts: Counts, classes: int, method: VectorMethod, options: VectorOptions, job: Job
) -> Grouping:
    """Exactly `classes` classes, none empty, which must be fewer than the words."""
    # These load SciPy and scikit-learn, which the other methods should not wait for.
    from wordkin.clustering.geometric.agglomerative import cluster_agglomerative
    from wordkin.clustering.geometric.kmeans import cluster_kmeans
    from wordkin.clustering.geometric.mixture import cluster_mixture
    from wordkin.clustering.geometric.points import word_points
    from wordkin.vectors.algebra import repeatable_algebra

    with repeatable_algebra():
        points = word_points(counts, options.vectors, options.metric == "cosine", job, as_is=options.as_is)
        if method == "kmeans":
            return cluster_kmeans(points, classes, job)
        if method == "gmm":
            return cluster_mixture(points, classes, job)
        return cluster_agglomerative(points, classes, options.linkage, options.metric, job)
