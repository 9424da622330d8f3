"""The memory that clustering takes, so that a job that cannot fit is refused before it starts."""

from wordkin.core.memory import Budget
from wordkin.core.paging import is_mapped
from wordkin.core.progress import plural
from wordkin.corpus.counts import Counts, WordCounts

_BYTES_PER_WORD = 300
_BYTES_IN_COUNTS = 16
# Measured on English text. Beyond the counts, for each distinct bigram and each pair of classes.
_BYTES_OF = {
    "exchange": (25, 16),
    "brown": (25, 26),
    "predictive": (45, 16),
    "conditional": (55, 16),
    "bidirectional": (90, 16),
}
_BYTES_OF_VECTORS = 85, 26


def check_class_tables(budget: Budget, method: str, classes: int) -> None:
    size = _BYTES_OF.get(method, _BYTES_OF_VECTORS)[1] * classes**2
    budget.hold("tables", size, f"Making {plural(classes, 'class')}", "ask for fewer")
    budget.release("tables")


def check_clustering(budget: Budget, method: str, classes: int, counts: WordCounts) -> None:
    per_bigram, per_pair = _BYTES_OF.get(method, _BYTES_OF_VECTORS)
    size = _BYTES_PER_WORD * len(counts.words) + per_pair * classes**2
    if isinstance(counts, Counts):
        size += counts.distinct_bigrams * (
            per_bigram + _BYTES_IN_COUNTS * (not is_mapped(counts.bigrams.pairs))
        )
    job = f"Clustering {plural(counts.distinct_bigrams, 'distinct bigram')} into {plural(classes, 'class')}"
    budget.hold("clustering", size, job, "try a higher --min-count or --scheduler")
