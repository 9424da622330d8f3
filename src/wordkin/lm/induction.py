"""Making classes for a language model from its own text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from wordkin.clustering import induction
from wordkin.clustering.job import MOST_CLASSES, Job
from wordkin.core.arrays import Ints
from wordkin.core.progress import OnProgress, Progress, log, plural
from wordkin.counting.count import count_sequence
from wordkin.counting.counts import Counts
from wordkin.lm.components import Form
from wordkin.lm.symbols import FIRST_WORD, Corpus

SIZES = 30, 100, 300, 1000

_MIN_COUNT = 2
"""The words seen once share a class, which is then a good model of words never seen."""
_FAR_MORE_WORDS = 4
"""Times as many, which takes over ten times the text."""
_METHOD_FOR = {"two-sided": "exchange", "predictive": "predictive", "conditional": "conditional"}


def induce_classes(corpus: Corpus, sizes: Sequence[int], form: Form, job: Job) -> Iterator[dict[str, int]]:
    """Classes at each size that is below the number of words. By default, at sizes that suit the text."""
    words = _ranked(corpus, _MIN_COUNT)
    if not sizes and len(words) > 2:
        sizes = [size for size in SIZES if 2 * size <= len(words)] or [max(len(words) // 3, 2)]
    if too_large := [size for size in sizes if size >= len(words)]:
        frequent = plural(len(words), "word")
        log.warning(f"With {frequent} seen twice or more, there cannot be {min(too_large):,} classes.")
    if fitting := sorted(set(sizes) - set(too_large)):
        counts = count_sequence(corpus.symbols, corpus.names, words, job.workers)
        yield from (_clustered(counts, size, form, job, spelling=True) for size in fitting)


def may_be_shaped_by(classes: Mapping[str, int], corpus: Corpus) -> bool:
    """Unless they come from a much larger text."""
    return _FAR_MORE_WORDS * sum(name in classes for name in corpus.names) >= len(classes)


def stand_in_for(classes: Mapping[str, int], corpus: Corpus, form: Form, job: Job) -> dict[str, int] | None:
    """As many classes of the same words, made from `corpus`."""
    is_listed = np.array([name in classes for name in corpus.names])
    words = _ranked(corpus, 1)
    words = words[is_listed[words]]
    size = len({classes[corpus.names[word]] for word in words.tolist()})
    if not 2 <= size < min(len(words), MOST_CLASSES):
        return None
    return _clustered(
        count_sequence(corpus.symbols, corpus.names, words, job.workers), size, form, job, spelling=False
    )


def _ranked(corpus: Corpus, min_count: int) -> Ints:
    frequencies = corpus.frequencies()
    words = FIRST_WORD + np.argsort(-frequencies[FIRST_WORD:], kind="stable")
    return words[: np.count_nonzero(frequencies[words] >= min_count)]


def _clustered(counts: Counts, size: int, form: Form, job: Job, spelling: bool) -> dict[str, int]:
    progress = partial(_report_as, f"Making {size:,} classes", job.progress)
    class_of = induction.induce_classes(
        counts, size, job._replace(progress=progress), method=_METHOD_FOR[form], spelling=spelling
    )
    return dict(zip(counts.words, class_of.tolist(), strict=True))


def _report_as(task: str, progress: OnProgress, report: Progress) -> None:
    progress(report._replace(task=task))
