"""`cluster` takes a text to word classes, by any of the methods."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Unpack

import numpy as np

from wordkin.classes.class_file import given_classes
from wordkin.classes.word_classes import WordClasses
from wordkin.clustering import brown, contexts, tables
from wordkin.clustering.brown import cluster_brown
from wordkin.clustering.checkpoints import Checkpoint
from wordkin.clustering.exchange import cells, one_sided, snapshot, two_sided
from wordkin.clustering.exchange.search import SearchOptions, cluster_by_exchange
from wordkin.clustering.job import Grouping, Job, check_class_limit
from wordkin.clustering.memory_estimates import check_class_tables, check_clustering
from wordkin.clustering.numbering import numbered_classes
from wordkin.clustering.options import ClassesToMake, ClusterOptions, Method, SearchEffort
from wordkin.clustering.tables import UNASSIGNED, class_numbers
from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError
from wordkin.core.memory import Budget
from wordkin.core.options import default_of, with_options
from wordkin.core.progress import log, plural
from wordkin.core.threads import Workers
from wordkin.counting import bigrams
from wordkin.counting.count import count_inputs
from wordkin.counting.counts import Counts, WordCounts
from wordkin.counting.dask_client import connected
from wordkin.counting.inputs import Inputs, Text, reading_of
from wordkin.counting.remote import CountRequest, count_remotely
from wordkin.kernels.decorators import expect_kernels
from wordkin.text.mismatch import KnownWords, require_same_spelling
from wordkin.text.tokenizing import TextSettings

if TYPE_CHECKING:
    from wordkin.vectors.word_vectors import WordVectors

_MOST_CLASSES_BY_DEFAULT = 1000
_FEW_BIGRAMS = 3_000_000
"""A block of so small a search takes less time here than a message to a Dask worker and back."""
_BYTES_TO_GATHER_A_BIGRAM = 400
"""This leaves ample room for the words and the search, so that gathering is never why a job is refused."""
_BY_EXCHANGE: tuple[Method, ...] = ("exchange", "predictive", "bidirectional", "conditional")
_METHODS_THAT_TAKE: dict[str, tuple[Method, ...]] = {
    "init": _BY_EXCHANGE,
    "spelling": _BY_EXCHANGE,
    "vectors": ("kmeans", "gmm", "agglomerative"),
    "linkage": ("agglomerative",),
    "metric": ("agglomerative",),
    "checkpoint": (*_BY_EXCHANGE, "brown"),
    "scheduler": ("exchange",),
}
_KERNELS_OF = {
    "exchange": (two_sided, tables, contexts, snapshot),
    **dict.fromkeys(one_sided.FORWARD_SHARES, (one_sided, cells, contexts, snapshot)),
    "brown": (brown, contexts),
}


@with_options
def cluster(
    text: Text, classes: ClassesToMake = default_of(ClassesToMake), **options: Unpack[ClusterOptions]
) -> WordClasses:
    """Group the words of a text into classes, so that words with similar neighbours are together.

    The default method makes the text as likely as it can under the model
    `P(word | class) P(class | previous class)`. The same input and seed give the same classes on any number
    of threads. An option that the method does not take, such as `vectors` for exchange, is refused.

    Args:
        text: A path, `Counts`, a list of those, or sentences as lists of words.
        classes: How many classes to make, from 2 to 20,000. Default: as many as `init` has, or else about
            the square root of the vocabulary's size, and at most 1,000.
        **options: The keywords of `ClusterOptions`.

    Returns:
        Exactly that many classes, none empty, numbered from 0 in the order of their commonest words. If the
        text has fewer words than that, each gets a class of its own.

    Example:
        >>> lines = ["the cat naps", "a dog eats", "the dog naps", "a cat eats"]
        >>> classes = wordkin.cluster([line.split() for line in lines], classes=3)
        >>> classes["cat"], classes.kin("cat")
        (1, ('dog',))
    """
    method, progress = options["method"], options["progress"]
    # Reading the text may take long, so every check that can do without it comes first.
    check_class_limit(classes or 0)
    _check_method(options)
    check_class_tables(Budget(options["memory"]), method, classes or 0)
    checkpoint = None if options["checkpoint"] is None else Checkpoint(options["checkpoint"])
    init = vectors = None
    if options["init"] is not None:
        init = given_classes(options["init"], options["classes_encoding"], options["as_is"])
    if options["vectors"] is not None:
        from wordkin.vectors.vector_reader import given_vectors

        vectors = given_vectors(options["vectors"], progress)

    expect_kernels(*_KERNELS_OF.get(method, ()), bigrams)
    with Workers(options["threads"]) as workers, _counted(text, options, workers) as counts:
        if not options["as_is"]:
            _check_spelling(counts, init, vectors)
        start, given = (None, 0) if init is None else _starting_classes(init, counts)
        classes = number_of_classes(classes, given, len(counts.words))
        check_clustering(Budget(options["memory"]), method, max(classes, given), counts)
        if counts.tokens == counts.sentences and vectors is None:
            log.warning(
                "No two words are adjacent, as every line has just one, so the classes mean nothing. "
                "Put a sentence on each line, with spaces between its words."
            )
        job = Job(options["seed"], workers, progress, checkpoint)
        return numbered_classes(counts, _run_method(counts, classes, start, vectors, options, job))


@contextmanager
def _counted(text: Text, options: ClusterOptions, workers: Workers) -> Iterator[WordCounts]:
    """Count the text here, or on a Dask cluster, which keeps large counts until the block ends."""
    settings = TextSettings(bool(options["lowercase"]), bool(options["tokenize"]))
    min_count, reading = options["min_count"], reading_of(options)
    budget, progress = Budget(options["memory"]), options["progress"]
    if options["scheduler"] is None:
        # The inputs get no name, which would keep any saved counts among them in memory until the end.
        yield count_inputs(Inputs(text, reading), settings, min_count, workers, progress, budget)
    else:
        with connected(options["scheduler"]) as client:
            request = CountRequest(settings, min_count, reading)
            counts = count_remotely(client, text, request, progress)
            is_small = counts.distinct_bigrams <= min(_FEW_BIGRAMS, budget.free // _BYTES_TO_GATHER_A_BIGRAM)
            yield counts.gathered(workers, budget, progress) if is_small else counts


def _run_method(
    counts: WordCounts,
    classes: int,
    start: Ints | None,
    vectors: "WordVectors | None",
    options: ClusterOptions,
    job: Job,
) -> Grouping:
    if options["method"] in _BY_EXCHANGE:
        search = SearchOptions(options["method"], options["effort"], start, bool(options["spelling"]))
        return cluster_by_exchange(counts, classes, search, job)
    assert isinstance(counts, Counts)  # Only exchange takes a scheduler.
    if classes == len(counts.words):
        return Grouping(np.arange(classes))
    if options["method"] == "brown":
        return cluster_brown(counts, classes, job)
    from wordkin.clustering.geometric.methods import cluster_vectors

    return cluster_vectors(counts, classes, vectors, options, job)


def _check_method(options: ClusterOptions) -> None:
    """Refuse an option that the chosen method would ignore."""
    method, given = options["method"], {**options, "spelling": options["spelling"] or None}
    for name, methods in _METHODS_THAT_TAKE.items():
        if given[name] is not None and method not in methods:
            raise InputError(
                f"`method={method!r}` takes no `{name}`. "
                f"Leave it out, or set `method` to {' or '.join(methods)}."
            )
    if options["effort"] != default_of(SearchEffort) and method not in _BY_EXCHANGE:
        log.info(f"`effort` makes no difference to `method={method!r}`.")


def _check_spelling(
    counts: WordCounts, init: Mapping[str, int] | None, vectors: "WordVectors | None"
) -> None:
    """Refuse a text that is tokenized or cased unlike the classes or the vectors that were given."""
    if init is not None:
        require_same_spelling("the text", counts.of_words(), KnownWords("`init`", init, TextSettings()))
    if vectors is not None:
        # Vectors are matched whatever their case, so that option is never the cure.
        known = KnownWords("`vectors`", vectors, TextSettings(lowercase=True))
        require_same_spelling("the text", counts.of_words(), known)


def _starting_classes(init: Mapping[str, int], counts: WordCounts) -> tuple[Ints, int]:
    """Look up the class of each word of the text, and count the classes that those are in."""
    start, classes = class_numbers(init, counts.words)
    check_class_limit(classes)
    if not classes:
        raise InputError("`init` lists none of the text's words. Check that it is for this text.")
    if unlisted := int((start == UNASSIGNED).sum()):
        log.info(f"Placing by context the {plural(unlisted, 'word')} that the starting classes lack.")
    return start, classes


def number_of_classes(asked: int | None, given: int, words: int) -> int:
    """Settle how many classes to make, where `given` is the number of starting classes."""
    if asked is None:
        root_to_two_digits = round(float(f"{math.sqrt(words):.2g}"))
        asked = max(2, given or min(root_to_two_digits, _MOST_CLASSES_BY_DEFAULT))
        reason = "as many as `init` has" if given > 1 else f"for a vocabulary of {plural(words, 'word')}"
        if asked <= words:
            log.info(f"Using {asked:,} classes, {reason}. Pass `classes` to choose.")
    if asked > words:
        log.warning(
            f"With {plural(words, 'distinct word')} to cluster there can be only {plural(words, 'class')}, "
            f"not {asked:,}. Each word gets its own."
        )
    return min(int(asked), words)
