"""`cluster`: from text to word classes."""

import math
from collections.abc import Mapping
from typing import get_args

import numpy as np

from wordkin.clustering.exchange import Exchange
from wordkin.clustering.schedule import Effort, make_plan
from wordkin.clustering.search import Search, with_spares
from wordkin.clustering.tables import HELD, class_numbers
from wordkin.core.arrays import Ints, UInt16s
from wordkin.core.errors import InputError, require_at_least
from wordkin.core.progress import OnProgress, ignore_progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.corpus.class_file import given_classes
from wordkin.corpus.classes import WordClasses
from wordkin.corpus.counting import count
from wordkin.corpus.counts import Counts
from wordkin.corpus.text import Text

MOST_CLASSES = 20_000
_BYTES_PER_CLASS_PAIR = 12


def cluster(
    text: Text,
    classes: int | None = None,
    *,
    effort: Effort = "normal",
    init: Mapping[str, int] | FilePath | None = None,
    seed: int = 0,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> WordClasses:
    """Group words into classes that make the text likely under P(word | class) P(class | previous class).

    `classes` defaults to the number in `init`, or else to about the square root of the vocabulary size.
    `init` gives classes to start from: a mapping, or a class file. The other options are
    those of `count`. The same input and seed give the same classes on any number of threads.
    """
    if classes is not None:
        require_at_least(2, classes, "the number of classes (-c)")
        _check_limit(classes)
    require_at_least(0, seed, "--seed")
    if effort not in get_args(Effort):
        raise InputError(f"--effort must be one of {', '.join(get_args(Effort))}, but is {effort!r}.")
    if init is not None:
        init = given_classes(init, classes_encoding)
    counts = count(
        text,
        min_count=min_count,
        lowercase=lowercase,
        tokenize=tokenize,
        encoding=encoding,
        threads=threads,
        progress=progress,
    )
    start, given = (None, 0) if init is None else _starting_classes(init, counts)
    classes = _number_of_classes(classes, given, len(counts.words))
    if counts.tokens == counts.sentences:
        log.warning(
            "No two words are adjacent, as every line has just one, so the classes mean nothing. "
            "Put a sentence on each line, with spaces between its words."
        )
    with Workers(threads) as workers:
        exchange = Exchange(counts, max(with_spares(classes), given), workers)
        search = Search(exchange, classes, seed, progress)
        plan = make_plan(counts.frequencies[: counts.rare], classes, exchange.sweep_cost, effort)
        if start is None or classes == len(counts.words):
            search.from_scratch(plan)
        else:
            search.from_start(plan, start)
    return _word_classes(counts, exchange.class_of, exchange.perplexity)


def _check_limit(classes: int) -> None:
    if classes > MOST_CLASSES:
        gigabytes = -(-_BYTES_PER_CLASS_PAIR * with_spares(int(classes)) ** 2 // 10**9)
        raise InputError(
            f"{classes:,} classes would need about {gigabytes:,} GB of memory, and the limit is "
            f"{MOST_CLASSES:,} classes. Use fewer."
        )


def _starting_classes(init: Mapping[str, int], counts: Counts) -> tuple[Ints, int]:
    start, classes = class_numbers(init, counts.words)
    _check_limit(classes)
    if not classes:
        raise InputError("--init lists none of the text's words. Check that it is for this text.")
    if unlisted := int((start == HELD).sum()):
        log.info(f"--init lacks {plural(unlisted, 'word')} of the text, which will be placed by context.")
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


def _word_classes(counts: Counts, class_of: UInt16s, perplexity: float) -> WordClasses:
    """Number the classes from 0 in the order of their commonest words."""
    by_class = class_of.argsort(kind="stable")
    groups = np.split(by_class, np.flatnonzero(np.diff(class_of[by_class])) + 1)
    groups.sort(key=lambda group: group[0])
    words = np.array(counts.words, object)
    members = {number: words[group].tolist() for number, group in enumerate(groups)}
    return WordClasses(members=members, perplexity=perplexity, text=counts.summary)
