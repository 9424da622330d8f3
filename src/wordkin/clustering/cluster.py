"""`cluster`: from text to word classes, by any of the methods."""

import math
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Literal, cast

import numpy as np

from wordkin.classes.class_file import given_classes
from wordkin.classes.word_classes import Fit, WordClasses
from wordkin.clustering.brown import cluster_brown
from wordkin.clustering.checkpoints import Checkpoint
from wordkin.clustering.exchange.schedule import Effort
from wordkin.clustering.exchange.search import SearchOptions, cluster_by_exchange
from wordkin.clustering.geometric.methods import Linkage, Metric, VectorMethod, VectorOptions, cluster_vectors
from wordkin.clustering.hierarchy import class_bigrams, grow_tree
from wordkin.clustering.job import Grouping, Job, check_limit
from wordkin.clustering.needs import check_class_tables, check_clustering
from wordkin.clustering.tables import HELD, class_numbers, log_likelihood
from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError, require_at_least, require_one_of
from wordkin.core.memory import Budget, Size
from wordkin.core.progress import OnProgress, ignore_progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.counting.count import count_inputs
from wordkin.counting.counts import Counts, WordCounts
from wordkin.counting.dask_client import Scheduler, connected
from wordkin.counting.inputs import Inputs, Text
from wordkin.counting.remote import Request, count_remotely
from wordkin.text.mismatch import KnownWords, require_same_spelling
from wordkin.text.tokenizing import TextSettings
from wordkin.vectors.vector_reader import given_vectors
from wordkin.vectors.word_vectors import WordVectors

Method = Literal[
    "exchange", "brown", "predictive", "bidirectional", "conditional", "kmeans", "gmm", "agglomerative"
]

_BY_EXCHANGE = ("exchange", "predictive", "bidirectional", "conditional")
_BY_VECTORS = ("kmeans", "gmm", "agglomerative")
_METHODS_THAT_TAKE = {
    "init": _BY_EXCHANGE,
    "spelling": _BY_EXCHANGE,
    "vectors": _BY_VECTORS,
    "checkpoint": (*_BY_EXCHANGE, "brown"),
    "scheduler": ("exchange",),
    "linkage": ("agglomerative",),
    "metric": ("agglomerative",),
}


def cluster(
    text: Text,
    classes: int | None = None,
    *,
    method: Method = "exchange",
    effort: Effort = "normal",
    init: Mapping[str, int] | FilePath | None = None,
    spelling: bool = False,
    vectors: WordVectors | FilePath | None = None,
    linkage: Linkage | None = None,
    metric: Metric | None = None,
    seed: int = 0,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    memory: Size | None = None,
    checkpoint: FilePath | None = None,
    scheduler: Scheduler | None = None,
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> WordClasses:
    """Group words into classes.

    The default method maximises P(word | class) P(class | previous class).
    `classes` defaults to the number in `init`, or else to about the square root of the vocabulary size.
    `init` gives classes to start from: a mapping, or a class file. The other options are those of the
    command and of `count`. The same input and seed give the same classes on any number of threads.
    """
    if classes is not None:
        require_at_least(2, classes, "the number of classes (-c)")
        check_limit(classes)
    require_at_least(0, seed, "--seed")
    _check_method(
        method,
        effort,
        init=init,
        spelling=spelling or None,
        vectors=vectors,
        linkage=linkage,
        metric=metric,
        checkpoint=checkpoint,
        scheduler=scheduler,
    )
    check_class_tables(Budget(memory), method, classes or 0)
    saver = None if checkpoint is None else Checkpoint(checkpoint)
    if init is not None:
        init = given_classes(init, classes_encoding, as_is)
    geometry = VectorOptions(
        None if vectors is None else given_vectors(vectors, progress),
        linkage or VectorOptions.linkage,
        metric or VectorOptions.metric,
        as_is,
    )
    settings = TextSettings(bool(lowercase), bool(tokenize))
    with ExitStack() as stack:
        job = Job(seed, stack.enter_context(Workers(threads)), progress, saver)
        counts: WordCounts
        if scheduler is None:
            counts = count_inputs(
                Inputs(text, encoding, as_is=as_is),
                settings,
                min_count,
                job.workers,
                progress,
                Budget(memory),
            )
        else:
            client = stack.enter_context(connected(scheduler))
            counts = count_remotely(client, text, Request(settings, min_count, encoding, as_is), progress)
        if not as_is:
            _check_spelling(counts, init, geometry.vectors)
        start, given = (None, 0) if init is None else _starting_classes(init, counts)
        classes = _number_of_classes(classes, given, len(counts.words))
        check_clustering(Budget(memory), method, max(classes, given), counts)
        if counts.tokens == counts.sentences and vectors is None:
            log.warning(
                "No two words are adjacent, as every line has just one, so the classes mean nothing. "
                "Put a sentence on each line, with spaces between its words."
            )
        options = SearchOptions(method, effort, start, bool(spelling))
        return _word_classes(counts, _group(counts, classes, options, geometry, job))


def _group(
    counts: WordCounts, classes: int, options: SearchOptions, geometry: VectorOptions, job: Job
) -> Grouping:
    if options.model in _BY_EXCHANGE:
        return cluster_by_exchange(counts, classes, options, job)
    assert isinstance(counts, Counts)
    if classes == len(counts.words):
        return Grouping(np.arange(classes))
    if options.model == "brown":
        return cluster_brown(counts, classes, job)
    return cluster_vectors(counts, classes, cast(VectorMethod, options.model), geometry, job)


def _check_method(method: Method, effort: Effort, **options: object) -> None:
    require_one_of(Method, method, "--method")
    require_one_of(Effort, effort, "--effort")
    for name, value in options.items():
        if value is not None and method not in _METHODS_THAT_TAKE[name]:
            methods = " or ".join(_METHODS_THAT_TAKE[name])
            raise InputError(f"--method {method} takes no --{name}. Leave it out, or use --method {methods}.")
    if effort != "normal" and method not in _BY_EXCHANGE:
        log.info(f"--effort makes no difference to --method {method}.")


def _check_spelling(counts: WordCounts, init: Mapping[str, int] | None, vectors: WordVectors | None) -> None:
    if init is not None:
        require_same_spelling("the text", counts.of_words(), KnownWords("--init", init, TextSettings()))
    if vectors is not None:
        # Vectors are matched whatever their case, so that option is never the cure.
        known = KnownWords("--vectors", vectors, TextSettings(lowercase=True))
        require_same_spelling("the text", counts.of_words(), known)


def _starting_classes(init: Mapping[str, int], counts: WordCounts) -> tuple[Ints, int]:
    start, classes = class_numbers(init, counts.words)
    check_limit(classes)
    if not classes:
        raise InputError("--init lists none of the text's words. Check that it is for this text.")
    if unlisted := int((start == HELD).sum()):
        log.info(f"Placing by context the {plural(unlisted, 'word')} that the starting classes lack.")
    return start, classes


def _number_of_classes(asked: int | None, given: int, words: int) -> int:
    if asked is None:
        asked = max(2, given or min(round(float(f"{math.sqrt(words):.2g}")), 1000))
        reason = "as many as --init has" if given > 1 else f"for a vocabulary of {plural(words, 'word')}"
        if asked <= words:
            log.info(f"Using {asked:,} classes, {reason}. Pass -c to choose.")
    if asked > words:
        log.warning(
            f"With {plural(words, 'distinct word')} to cluster there can be only {plural(words, 'class')}, "
            f"not {asked:,}. Each word gets its own."
        )
    return min(int(asked), words)


def _word_classes(counts: WordCounts, grouping: Grouping) -> WordClasses:
    """Number the classes from 0 in the order of their commonest words."""
    ids = grouping.class_of.astype(np.uint16)  # NumPy sorts these in linear time.
    by_class = ids.argsort(kind="stable")
    groups = np.split(by_class, np.flatnonzero(np.diff(ids[by_class])) + 1)
    groups.sort(key=lambda group: group[0])
    id_of_number = ids[[group[0] for group in groups]].astype(np.int64)
    number_of_id = np.zeros(ids.max() + 1, np.int64)
    number_of_id[id_of_number] = np.arange(len(groups))
    classes = class_bigrams(counts, number_of_id[ids], list(range(len(groups))))
    likelihood = log_likelihood(classes.bigrams.counts, classes.sizes, counts.frequencies)
    soft = grouping.memberships and _Memberships(counts.words, grouping.memberships, id_of_number)
    words = np.array(counts.words, object)
    return WordClasses(
        members={number: words[group].tolist() for number, group in enumerate(groups)},
        counts={number: counts.frequencies[group].tolist() for number, group in enumerate(groups)},
        tree=partial(grow_tree, classes),
        fit=Fit(counts.summary, math.exp(-likelihood / classes.sizes.sum()), grouping.model_perplexity, soft),
    )


class _Memberships:
    """A method's soft memberships, by word and in the final class numbers."""

    def __init__(self, words: tuple[str, ...], of_word: Callable[[int], Floats], id_of_number: Ints) -> None:
        self._words, self._of_word, self._id_of_number = words, of_word, id_of_number

    @cached_property
    def _place_of(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self._words)}

    def __call__(self, word: str) -> dict[int, float]:
        shares = self._of_word(self._place_of[word])[self._id_of_number]
        return {n: float(shares[n]) for n in np.argsort(-shares, kind="stable").tolist() if shares[n] > 0}
