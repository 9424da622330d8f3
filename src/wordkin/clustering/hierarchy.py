"""A tree over any classes, by the merges that lose the least likelihood, and cuts through it."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.classes import tree
from wordkin.classes.class_file import given_classes
from wordkin.classes.tree import ClassTree
from wordkin.classes.word_classes import WordClasses, as_word_classes, by_falling_count
from wordkin.clustering.brown import Merging
from wordkin.clustering.contexts import build_graph
from wordkin.clustering.job import check_limit
from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError, require_at_least, suspicion
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, totals
from wordkin.counting.count import count_for_classes
from wordkin.counting.counts import Counts, WordCounts
from wordkin.counting.inputs import Inputs, Text
from wordkin.text.tokenizing import TextSettings

_TASK = "Making the tree"


class ClassBigrams(NamedTuple):
    """Counts whose words are classes. As in `Counts`, the rare token and the boundary come last."""

    numbers: list[int]
    bigrams: Bigrams

    @property
    def sizes(self) -> Ints:
        return totals([self.bigrams], len(self.numbers) + 2)


def cut_classes(
    classes: Mapping[str, int] | FilePath,
    size: int | None = None,
    text: Text | None = None,
    *,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> WordClasses:
    """Merge classes along their tree until `size` are left. Without a size, keep them all.

    `text`, the one that they were made from, gives them counts and a tree if they have none, and the order
    in which to merge.
    """
    if size is not None:
        require_at_least(1, size, "the number of classes (-c)")
    result = as_word_classes(given_classes(classes, classes_encoding, as_is))
    if text is not None:
        inputs, settings = Inputs(text, encoding, as_is=as_is), TextSettings(bool(lowercase), bool(tokenize))
        counts = count_for_classes(result, inputs, settings, min_count, threads, progress)
        check_coverage(result, counts, as_is)
        if result.counts is None and (unseen := len(result.keys() - counts.words)):
            log.info(f"The text lacks {plural(unseen, 'word')} of the classes, whose counts will be 0.")
        result = with_text(result, counts, result.counts)
    if size is None:
        return result
    if size <= len(result.members):
        result.tree(progress)
    return result.cut(size)


def with_text(classes: WordClasses, counts: Counts, count_of: Mapping[str, int] | None = None) -> WordClasses:
    """With the text's counts, or else `count_of`, and a tree that keeps the shape of any that they have."""
    check_limit(len(classes.members))
    paths = classes.paths
    numbers = list(paths or classes.members)
    place_of = {number: place for place, number in enumerate(numbers)}
    places = np.array([len(numbers) if n is None else place_of[n] for n in map(classes.get, counts.words)])
    bigrams = class_bigrams(counts, places, numbers)
    maker = partial(order_tree, bigrams, dict(paths)) if paths else partial(grow_tree, bigrams)
    count_of = count_of or dict.fromkeys(classes, 0) | counts.of_words()
    return by_falling_count(classes.members, count_of, maker, classes.origin)


def check_coverage(classes: Mapping[str, int], counts: Counts, as_is: bool) -> None:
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
            "class. If they were made with --min-count, pass the same here."
        )


def class_bigrams(counts: WordCounts, places: Ints, numbers: list[int]) -> ClassBigrams:
    """`places` has the place of each word's class in `numbers`, or the next place if it has none."""
    return ClassBigrams(numbers, counts.grouped(np.append(places, [len(numbers), len(numbers) + 1])))


def grow_tree(classes: ClassBigrams, progress: OnProgress) -> ClassTree:
    merging, size = _all_admitted(classes, progress), len(classes.numbers)
    merges = []
    for left in range(size, 1, -1):
        slots = merging.best_pair()
        kept, taken = sorted(int((merging.slot_of == slot).argmax()) for slot in slots)
        merges.append((classes.numbers[kept], classes.numbers[taken]))
        merging.merge(*slots)
        _report_merges(progress, 1 - left / size)
    return tree.from_merges(classes.numbers, merges)


def order_tree(classes: ClassBigrams, paths: dict[int, str], progress: OnProgress) -> ClassTree:
    merger = _LikelihoodMerger(_all_admitted(classes, progress))
    return tree.from_paths(paths, merger, partial(_report_merges, progress))


class _LikelihoodMerger:
    def __init__(self, merging: Merging) -> None:
        self._merging, self._slot_of = merging, merging.slot_of

    def gains(self, lefts: Ints, rights: Ints) -> Floats:
        return self._merging.gains(*(self._slot_of[places].astype(np.int64) for places in (lefts, rights)))

    def merge(self, left: int, right: int) -> None:
        self._merging.merge(int(self._slot_of[left]), int(self._slot_of[right]))


def _all_admitted(classes: ClassBigrams, progress: OnProgress) -> Merging:
    with Workers(1) as workers:
        merging = Merging(build_graph(classes.bigrams, classes.sizes, workers), len(classes.numbers))
    for fraction in merging.admit_words():
        progress(Progress(_TASK, 0.4 * fraction, "comparing classes"))
    return merging


def _report_merges(progress: OnProgress, share: float) -> None:
    """Merges get quicker as the classes get fewer."""
    progress(Progress(_TASK, 1 - 0.6 * (1 - share) ** 2, "merging classes"))
