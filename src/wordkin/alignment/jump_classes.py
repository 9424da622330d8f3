"""The word classes that jumps depend on."""

from collections.abc import Mapping

import numpy as np

from wordkin.alignment.hmm import START_CLASS
from wordkin.alignment.languages import folded
from wordkin.clustering.induction import induce_classes
from wordkin.clustering.job import Job
from wordkin.core.arrays import UInt32s
from wordkin.core.errors import InputError
from wordkin.counting.count import count_sequence
from wordkin.text.columns import Sentences

_OTHER_CLASS = START_CLASS + 1
"""For the rare words and the unknown."""
_MOST_TOKENS, _MIN_COUNT = 1_000_000, 2


def jump_classes_of(side: Sentences, classes: Mapping[str, int] | int, job: Job) -> UInt32s:
    """For the unknown word and then each of the side's: from a mapping, or from so many new classes."""
    words, numbers = side.columns[0]
    if isinstance(classes, Mapping):
        listed, numbered = list(classes), list(classes.values())
        # Of the spellings that fold to one word, the one that is listed first decides.
        cased, caseless = (
            dict(zip(folded(listed, lowercase, composes_accents=True)[::-1], numbered[::-1], strict=True))
            for lowercase in (False, True)
        )
        found = [cased.get(word, caseless.get(word)) for word in words]
        if not any(number is not None for number in found):
            raise InputError(
                "A class file lists none of its side's words. Check that it is for that language."
            )
        number_of: dict[int | None, int] = {None: _OTHER_CLASS}
        return np.array(
            [number_of.setdefault(n, _OTHER_CLASS + len(number_of)) for n in [None, *found]], np.uint32
        )
    class_of = np.full(len(words) + 1, _OTHER_CLASS, np.uint32)
    starts = np.unique(side.starts.clip(max=_MOST_TOKENS))
    symbols = np.insert(numbers[: starts[-1]] + np.uint32(1), starts, 0)
    frequencies = np.bincount(symbols)[1:]
    ranked = 1 + np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies >= _MIN_COUNT)]
    if 2 <= classes < len(ranked):
        counts = count_sequence(symbols, ["", *words], ranked, job.workers)
        class_of[ranked] = _OTHER_CLASS + 1 + induce_classes(counts, classes, job, effort="fast")
    return class_of
