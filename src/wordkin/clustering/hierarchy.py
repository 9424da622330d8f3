"""This module builds a tree over any classes, by the merges that lose the least likelihood."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.classes import tree
from wordkin.classes.tree import ClassTree
from wordkin.classes.word_classes import WordClasses, by_falling_count
from wordkin.clustering.brown import WindowMerger
from wordkin.clustering.contexts import build_graph
from wordkin.clustering.job import check_class_limit
from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError, suspicion
from wordkin.core.progress import OnProgress, Progress, log, plural
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, totals
from wordkin.counting.counts import Counts, WordCounts

_TASK = "Making the tree"


class ClassBigrams(NamedTuple):
    """These are bigram counts of classes. As in `Counts`, the rare token and the boundary come last."""

    numbers: list[int]
    bigrams: Bigrams

    @property
    def sizes(self) -> Ints:
        return totals([self.bigrams], len(self.numbers) + 2)


def with_text(classes: WordClasses, counts: Counts, count_of: Mapping[str, int] | None = None) -> WordClasses:
    """Give classes a text's counts, or else `count_of`, and a tree that keeps the shape of any they have."""
    check_class_limit(len(classes.members))
    paths = classes.paths
    numbers = list(paths or classes.members)
    index_of = {number: index for index, number in enumerate(numbers)}
    indexes = np.array([len(numbers) if n is None else index_of[n] for n in map(classes.get, counts.words)])
    bigrams = class_bigrams(counts, indexes, numbers)
    maker = partial(order_tree, bigrams, dict(paths)) if paths else partial(grow_tree, bigrams)
    count_of = count_of or dict.fromkeys(classes, 0) | counts.of_words()
    return by_falling_count(classes.members, count_of, maker, classes.origin)


def check_same_text(classes: Mapping[str, int], counts: Counts, as_is: bool) -> None:
    """Refuse a text that cannot be the one that the classes were made from, and count its unlisted words."""
    is_unlisted = np.array([word not in classes for word in counts.words])
    if is_unlisted.all():
        raise InputError("None of the text's words has a class. Check that the classes are for this text.")
    share = counts.frequencies[: counts.rare][is_unlisted].sum() / counts.tokens
    # Classes of a few chosen words cover little of their own text, but that text has those words.
    if share > 0.5 and 2 * np.count_nonzero(~is_unlisted) < len(classes) and not as_is:
        raise suspicion(
            f"{share:.0%} of the text's tokens have no class, and it lacks most of the words that have one",
            "Give the text that the classes were made from",
        )
    if is_unlisted.any():
        log.warning(
            f"The classes lack {plural(int(is_unlisted.sum()), 'word')} of the text, which share one extra "
            "class. If they were made with `min_count`, pass the same here."
        )


def class_bigrams(counts: WordCounts, indexes: Ints, numbers: list[int]) -> ClassBigrams:
    """Sum a text's bigrams by class.

    `indexes` has the index in `numbers` of each word's class, or `len(numbers)` if the word has none.
    """
    return ClassBigrams(numbers, counts.grouped(np.append(indexes, [len(numbers), len(numbers) + 1])))


def grow_tree(classes: ClassBigrams, progress: OnProgress) -> ClassTree:
    """Merge the pair of classes that loses the least likelihood, until one class is left."""
    window, size = _all_admitted(classes, progress), len(classes.numbers)
    merges = []
    for left in range(size, 1, -1):
        slots = window.best_pair()
        kept, taken = sorted(int((window.slot_of == slot).argmax()) for slot in slots)
        merges.append((classes.numbers[kept], classes.numbers[taken]))
        window.merge(*slots)
        _report_merges(progress, 1 - left / size)
    return tree.from_merges(classes.numbers, merges)


def order_tree(classes: ClassBigrams, paths: dict[int, str], progress: OnProgress) -> ClassTree:
    """Keep the shape that bit strings give a tree, and order its merges by the likelihood that they lose."""
    merger = _LikelihoodMerger(_all_admitted(classes, progress))
    return tree.from_paths(paths, merger, partial(_report_merges, progress))


class _LikelihoodMerger:
    """This is the `tree.Merger` whose gains are in the log-likelihood of a text."""

    def __init__(self, window: WindowMerger) -> None:
        self._window, self._slot_of = window, window.slot_of

    def gains(self, lefts: Ints, rights: Ints) -> Floats:
        return self._window.gains(*(self._slot_of[indexes].astype(np.int64) for indexes in (lefts, rights)))

    def merge(self, left: int, right: int) -> None:
        self._window.merge(int(self._slot_of[left]), int(self._slot_of[right]))


def _all_admitted(classes: ClassBigrams, progress: OnProgress) -> WindowMerger:
    """Fill a window that is large enough for all the classes, so that none is merged yet."""
    with Workers(1) as workers:
        window = WindowMerger(build_graph(classes.bigrams, classes.sizes, workers), len(classes.numbers))
    for fraction in window.admit_all():
        progress(Progress(_TASK, 0.1 * fraction, "comparing classes"))
    return window


def _report_merges(progress: OnProgress, share: float) -> None:
    """Report progress from the share of the merges that is done. They get quicker as classes get fewer."""
    progress(Progress(_TASK, 1 - 0.9 * (1 - share) ** 2, "merging classes"))
