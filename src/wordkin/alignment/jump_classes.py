"""The word classes that the HMM's jumps depend on.

Both functions return the class of the unknown word, and then that of each of a side's words.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from wordkin.alignment.hmm import START_CLASS
from wordkin.alignment.pairs import words_of
from wordkin.alignment.vocabularies import normalized
from wordkin.clustering.induction import induce_classes
from wordkin.clustering.job import Job
from wordkin.core.arrays import UInt32s
from wordkin.core.errors import InputError
from wordkin.counting.count import count_sequence
from wordkin.text.columns import Sentences

_OTHER_CLASS = START_CLASS + 1
"""This class holds the rare words and the unknown ones."""
_MOST_TOKENS = 1_000_000
_MIN_COUNT = 2


def given_jump_classes(words: Sequence[str], classes: Mapping[str, int]) -> UInt32s:
    """Look a side's words up in the user's classes, as they are spelled or else in lower case."""
    cased, caseless = _by_spelling(classes, lowercase=False), _by_spelling(classes, lowercase=True)
    found = [cased.get(word, caseless.get(word)) for word in words]
    if all(number is None for number in found):
        raise InputError("A class file lists none of its side's words. Check that it is for that language.")
    renumbered: dict[int | None, int] = {None: _OTHER_CLASS}
    return np.array(
        [renumbered.setdefault(number, _OTHER_CLASS + len(renumbered)) for number in [None, *found]],
        np.uint32,
    )


def _by_spelling(classes: Mapping[str, int], lowercase: bool) -> dict[str, int]:
    """Normalize the words of some classes. Where several become one, the first that is listed decides."""
    words = normalized(list(classes), lowercase, composes_accents=True)
    return dict(reversed(list(zip(words, classes.values(), strict=True))))


def induced_jump_classes(side: Sentences, size: int, job: Job) -> UInt32s:
    """Cluster the start of a side into `size` classes. With too few words or classes, all share one."""
    words, numbers = words_of(side)
    class_of = np.full(len(words) + 1, _OTHER_CLASS, np.uint32)
    starts = np.unique(side.starts.clip(max=_MOST_TOKENS))
    symbols = np.insert(numbers[: starts[-1]] + np.uint32(1), starts, 0)  # A 0 surrounds each sentence.
    frequencies = np.bincount(symbols)[1:]
    ranked = 1 + np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies >= _MIN_COUNT)]
    if 2 <= size < len(ranked):
        counts = count_sequence(symbols, ["", *words], ranked, job.workers)
        class_of[ranked] = _OTHER_CLASS + 1 + induce_classes(counts, size, job, effort="fast")
    return class_of
