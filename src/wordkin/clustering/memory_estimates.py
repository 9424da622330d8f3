"""This module estimates the memory that clustering takes, so that a job that cannot fit never starts."""

from typing import NamedTuple

from wordkin.clustering.job import check_class_limit
from wordkin.core.memory import Budget
from wordkin.core.paging import is_mapped
from wordkin.core.progress import plural
from wordkin.counting.counts import Counts, WordCounts


class _MemoryCost(NamedTuple):
    """These bytes are a little above the peaks on 13 million tokens of English, at 100 and 1,500 classes."""

    per_bigram: int
    per_class_pair: int
    libraries: int = 0


_BYTES_PER_WORD = 300
_BYTES_PER_BIGRAM_IN_COUNTS = 16
_SCIKIT_LEARN_BYTES = 110_000_000
_BYTES_OF = {
    "exchange": _MemoryCost(per_bigram=25, per_class_pair=16),
    "brown": _MemoryCost(per_bigram=25, per_class_pair=26),
    "predictive": _MemoryCost(per_bigram=40, per_class_pair=16),
    "conditional": _MemoryCost(per_bigram=45, per_class_pair=16),
    "bidirectional": _MemoryCost(per_bigram=85, per_class_pair=16),
    "kmeans": _MemoryCost(per_bigram=60, per_class_pair=0, libraries=_SCIKIT_LEARN_BYTES),
    "gmm": _MemoryCost(per_bigram=60, per_class_pair=0, libraries=_SCIKIT_LEARN_BYTES),
    "agglomerative": _MemoryCost(per_bigram=60, per_class_pair=0, libraries=_SCIKIT_LEARN_BYTES),
}


def check_class_tables(budget: Budget, method: str, classes: int) -> None:
    """Refuse classes whose tables alone would not fit, which can be told before any text is read."""
    job = f"Making {plural(classes, 'class')}"
    budget.hold("tables", _table_bytes(method, classes), job, "ask for fewer")


def check_shared_tables(budget: Budget, classes: int) -> None:
    """Refuse classes that are too many to share. Each language has tables, and so has the first search."""
    check_class_limit(classes)
    job = f"Sharing {plural(classes, 'class')}"
    budget.hold("tables", 3 * _table_bytes("exchange", classes), job, "ask for fewer")


def check_tree(budget: Budget, classes: int) -> None:
    """Refuse classes that are too many to make a tree over."""
    check_class_limit(classes)
    job = f"A tree over {plural(classes, 'class')}"
    budget.hold("tables", _table_bytes("brown", classes), job, "ask for fewer")


def check_clustering(
    budget: Budget,
    method: str,
    classes: int,
    counts: WordCounts,
    cure: str = "try a higher `min_count` or `scheduler`",
) -> None:
    """Refuse a job whose counts and tables would not fit together."""
    size = _BYTES_PER_WORD * len(counts.words) + _table_bytes(method, classes)
    if isinstance(counts, Counts):
        in_counts = 0 if is_mapped(counts.bigrams.pairs) else _BYTES_PER_BIGRAM_IN_COUNTS
        size += counts.distinct_bigrams * (_BYTES_OF[method].per_bigram + in_counts)
    job = f"Clustering {plural(counts.distinct_bigrams, 'distinct bigram')} into {plural(classes, 'class')}"
    budget.hold("clustering", size, job, cure)


def _table_bytes(method: str, classes: int) -> int:
    size = _BYTES_OF[method].libraries + _BYTES_OF[method].per_class_pair * classes**2
    if method == "agglomerative":
        from wordkin.clustering.geometric.agglomerative import merged_words  # It loads SciPy.

        size += 8 * merged_words(classes) ** 2
    return size
