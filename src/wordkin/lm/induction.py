"""Making classes for a language model from its own text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from wordkin.clustering import induction
from wordkin.clustering.job import MOST_CLASSES, Job
from wordkin.clustering.memory_estimates import check_clustering
from wordkin.core.memory import Budget
from wordkin.core.progress import OnProgress, Progress, log, plural
from wordkin.counting.count import count_sequence
from wordkin.counting.counts import Counts
from wordkin.lm.corpus import Corpus, ranked_words
from wordkin.lm.options import DEFAULT_SIZES, Form

_MIN_COUNT = 2
"""The words seen once share a class, which is then a good model of words never seen."""
_FAR_MORE_WORDS = 4
"""It takes over ten times the text to get this many times the words."""
_METHOD_FOR = {"two-sided": "exchange", "predictive": "predictive", "conditional": "conditional"}


def induce_classes(
    corpus: Corpus, sizes: Sequence[int], form: Form, job: Job, budget: Budget
) -> Iterator[dict[str, int]]:
    """Make classes at each size that is below the number of words, or by default at sizes that suit it."""
    words = ranked_words(corpus.frequencies(), _MIN_COUNT)
    if not sizes and len(words) > 2:
        sizes = [size for size in DEFAULT_SIZES if 2 * size <= len(words)] or [max(len(words) // 3, 2)]
    if too_large := [size for size in sizes if size >= len(words)]:
        frequent = plural(len(words), "word")
        log.warning(f"With {frequent} seen twice or more, there cannot be {min(too_large):,} classes.")
    if fitting := sorted(set(sizes) - set(too_large)):
        counts = count_sequence(corpus.symbols, corpus.names, words, job.workers, budget)
        _check_memory(
            counts,
            max(fitting),
            form,
            budget,
            "give ready-made `classes` with `dev`, and no `induce` or `sizes`",
        )
        yield from (_clustered(counts, size, form, job, spelling=True) for size in fitting)


def may_come_from(classes: Mapping[str, int], corpus: Corpus) -> bool:
    """Tell whether classes may have been made from this text, and not from a much larger one."""
    return _FAR_MORE_WORDS * sum(name in classes for name in corpus.names) >= len(classes)


def control_classes(
    classes: Mapping[str, int], corpus: Corpus, form: Form, job: Job, budget: Budget
) -> dict[str, int] | None:
    """Put the same words in as many classes, from `corpus` alone. Return None if that cannot be done."""
    is_listed = np.array([name in classes for name in corpus.names])
    words = ranked_words(corpus.frequencies(), min_count=1)
    words = words[is_listed[words]]
    size = len({classes[corpus.names[word]] for word in words.tolist()})
    if not 2 <= size < min(len(words), MOST_CLASSES):
        return None
    counts = count_sequence(corpus.symbols, corpus.names, words, job.workers, budget)
    _check_memory(counts, size, form, budget, "give `dev`, so that `classes` need no check")
    return _clustered(counts, size, form, job, spelling=False)


def _check_memory(counts: Counts, size: int, form: Form, budget: Budget, cure: str) -> None:
    """Refuse a search for classes that would not fit. Unlike n-grams, its tables cannot go to disk."""
    check_clustering(budget, _METHOD_FOR[form], size, counts, cure)
    budget.release("clustering")


def _clustered(counts: Counts, size: int, form: Form, job: Job, spelling: bool) -> dict[str, int]:
    progress = partial(_report_as, f"Making {size:,} classes", job.progress)
    class_of = induction.induce_classes(
        counts, size, job._replace(progress=progress), method=_METHOD_FOR[form], spelling=spelling
    )
    return dict(zip(counts.words, class_of.tolist(), strict=True))


def _report_as(task: str, progress: OnProgress, report: Progress) -> None:
    progress(report._replace(task=task))
