"""This module turns any method's `Grouping` into the `WordClasses` that users get."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from wordkin.classes.word_classes import ClusteringFit, WordClasses
from wordkin.clustering.hierarchy import class_bigrams, grow_tree
from wordkin.clustering.job import Grouping
from wordkin.clustering.tables import log_likelihood
from wordkin.core.arrays import Floats, Ints
from wordkin.counting.counts import WordCounts


def numbered_classes(counts: WordCounts, grouping: Grouping, keep_ids: bool = False) -> WordClasses:
    """Number the classes from 0 in the order of their commonest words, and measure their perplexity.

    Here an id is what the method called a class, and a number is what users will. With `keep_ids`,
    users get the ids, as classes that two languages share must keep theirs.
    """
    ids = grouping.class_of.astype(np.uint16)  # NumPy sorts these in linear time.
    by_class = ids.argsort(kind="stable")
    groups = np.split(by_class, np.flatnonzero(np.diff(ids[by_class])) + 1)
    groups.sort(key=lambda group: group[0])  # Words are numbered by falling count.
    id_of_group = ids[[group[0] for group in groups]].astype(np.int64)
    group_of_id = np.zeros(ids.max() + 1, np.int64)
    group_of_id[id_of_group] = np.arange(len(groups))
    numbers = id_of_group.tolist() if keep_ids else list(range(len(groups)))
    numbered = dict(zip(numbers, groups, strict=True))

    classes = class_bigrams(counts, group_of_id[ids], numbers)
    likelihood = log_likelihood(classes.bigrams.counts, classes.sizes, counts.frequencies)
    perplexity = math.exp(-likelihood / classes.sizes.sum())
    memberships = None
    if grouping.memberships:
        memberships = _Memberships(counts.words, grouping.memberships, id_of_group)
    words = np.array(counts.words, object)
    return WordClasses(
        members={number: words[group].tolist() for number, group in numbered.items()},
        counts={number: counts.frequencies[group].tolist() for number, group in numbered.items()},
        tree=partial(grow_tree, classes),
        fit=ClusteringFit(counts.summary, perplexity, grouping.model_perplexity, memberships),
    )


class _Memberships:
    """This gives a method's soft memberships by word, and in the final class numbers. It can be pickled."""

    def __init__(self, words: tuple[str, ...], of_word: Callable[[int], Floats], id_of_number: Ints) -> None:
        self._words, self._of_word, self._id_of_number = words, of_word, id_of_number

    @cached_property
    def _index_of(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self._words)}

    def __call__(self, word: str) -> dict[int, float]:
        shares = self._of_word(self._index_of[word])[self._id_of_number]
        return {n: float(shares[n]) for n in np.argsort(-shares, kind="stable").tolist() if shares[n] > 0}
