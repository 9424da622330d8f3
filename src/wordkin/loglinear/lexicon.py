"""The word classes that a model carries: several groupings of one list of words."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.classes.class_file import Classes, each_given, given_classes
from wordkin.classes.word_classes import as_word_classes, composed_classes
from wordkin.core.archive import Archive
from wordkin.core.arrays import UInt32s, UInt64s
from wordkin.core.progress import log
from wordkin.kernels.keys import KeyTable, as_lines, keys_of, string_keys, strings_of
from wordkin.text.columns import Column

_PATH_PREFIXES = 4, 6, 10, 20


class Lexicon:
    def __init__(self, lines: str, classes: UInt32s) -> None:
        """`classes` has a row for each grouping: 0, and then the class, from 1, of each line's word."""
        self._lines, self.classes = lines, classes

    def __len__(self) -> int:
        return len(self.classes)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable(keys_of(strings_of(self._lines)))

    def look_up(self, keys: UInt64s) -> UInt32s:
        """The class of each word in each grouping, or 0."""
        return self.classes[:, self._table.find(keys)]

    def kin(self, grouping: int, word: str) -> list[str]:
        """The words of the class that a word has as it is, in lower case or with a capital."""
        numbers = self.look_up(string_keys([word, word.lower(), word.title()]))[grouping]
        places = np.flatnonzero(self.classes[grouping, 1:] == next(filter(None, numbers), -1))
        return [self._words[place] for place in places]

    @cached_property
    def _words(self) -> list[str]:
        return self._lines.split("\n")

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"class_words": np.frombuffer(self._lines.encode(), np.uint8), "classes": self.classes.ravel()}


def lexicon_of(groupings: Sequence[Mapping[str, int]]) -> Lexicon:
    place_of = {word: place for place, word in enumerate(dict.fromkeys(chain(*groupings)), start=1)}
    classes = np.zeros((len(groupings), len(place_of) + 1), np.uint32)
    for row, grouping in zip(classes, groupings, strict=True):
        numbers = np.unique(list(grouping.values()), return_inverse=True)[1]
        row[list(map(place_of.__getitem__, grouping))] = numbers + 1
    return Lexicon(as_lines(list(place_of)), classes)


def lexicon_from(archive: Archive) -> Lexicon:
    lines = archive.vector("class_words", np.uint8).tobytes().decode(errors="replace")
    classes, columns = archive.vector("classes", np.uint32), lines.count("\n") + 1
    is_whole = len(classes) % columns == 0 and classes.max(initial=0) < columns
    archive.require(is_whole, "its classes do not match their words")
    return Lexicon(lines, classes.reshape(-1, columns))


def given_groupings(
    classes: Classes | Sequence[Classes], encoding: str, as_is: bool
) -> Iterator[Mapping[str, int]]:
    """A paths file gives one for each of several lengths of prefix."""
    for each in each_given(classes):
        given = as_word_classes(given_classes(each, encoding, as_is))
        if given.origin.format != "paths":
            yield composed_classes(given)
            continue
        longest = max(map(len, given.origin.labels.values()))
        for length in [*(length for length in _PATH_PREFIXES if length < longest), longest]:
            number_of: dict[str, int] = {}
            numbers = {
                n: number_of.setdefault(given.label(n)[:length], len(number_of)) for n in given.members
            }
            yield {word: numbers[number] for word, number in composed_classes(given).items()}


def check_coverage(groupings: Sequence[Mapping[str, int]], words: Column) -> None:
    counts = np.bincount(words.numbers, minlength=len(words.values))
    for grouping in groupings:
        is_listed = [
            word in grouping or word.lower() in grouping or word.title() in grouping for word in words.values
        ]
        if (share := counts[is_listed].sum() / max(counts.sum(), 1)) < 0.5:
            log.warning(
                f"The word classes cover only {share:.0%} of the training words. Are they for this text?"
            )
            return
