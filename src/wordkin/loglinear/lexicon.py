"""The word classes that a model carries: several groupings of one list of words."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.classes.class_file import Classes, each_given, given_classes
from wordkin.classes.word_classes import as_word_classes, composed_classes
from wordkin.core.archive import Archive
from wordkin.core.arrays import Ints, UInt32s, UInt64s
from wordkin.core.progress import log
from wordkin.kernels.keys import KeyTable, as_lines, keys_of, string_keys, strings_of
from wordkin.text.columns import Column

_PATH_PREFIXES = 4, 6, 10, 20


class Lexicon:
    """A lexicon has a list of words, and each word's class in each of some groupings of them."""

    def __init__(self, lines: str, classes: UInt32s) -> None:
        """Take the words, each on a line, and a row of classes for each grouping.

        A row starts with 0, for unlisted words. Then comes the class of each word, from 1, or 0 for none.
        """
        self._lines, self.classes = lines, classes

    def __len__(self) -> int:
        """Count the groupings."""
        return len(self.classes)

    @property
    def words(self) -> list[str]:
        """These are the words that have a class in any grouping."""
        return self._words[:-1]

    def look_up(self, keys: UInt64s) -> UInt32s:
        """Find the class of each word in each grouping, or 0, from the words' hashes."""
        return self.classes.take(self._table.find(keys), axis=1)

    def kin(self, grouping: int, word: str) -> list[str]:
        """List the words of the class that a word has as it is, in lower case or with a capital."""
        numbers = self.look_up(string_keys([word, word.lower(), word.title()]))[grouping]
        places = np.flatnonzero(self.classes[grouping, 1:] == next(filter(None, numbers), -1))
        return [self._words[place] for place in places]

    def with_grouping(self, grouping: Mapping[str, int]) -> "Lexicon":
        """Make the lexicon that has one more grouping, without going through the others again."""
        places = self._table.find(string_keys(list(grouping))).astype(np.int64)
        is_new, old_width = places == 0, self.classes.shape[1]
        new_words = list(compress(grouping, is_new.tolist()))
        places[is_new] = old_width + np.arange(len(new_words))
        classes = np.zeros((len(self) + 1, old_width + len(new_words)), np.uint32)
        classes[:-1, :old_width], classes[-1, places] = self.classes, _numbered_from_one(grouping)
        return Lexicon(self._lines + as_lines(new_words), classes)

    def without(self, words: Sequence[str], groupings: Sequence[int]) -> "Lexicon":
        """Make the lexicon in which some words have no class in some groupings."""
        places = self._table.find(string_keys(words))
        lexicon = copy(self)  # It shares the table of words.
        lexicon.classes = self.classes.copy()
        lexicon.classes[np.ix_(np.array(groupings, np.int64), places)] = 0
        return lexicon

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Give the arrays that a model's file holds."""
        return {"class_words": np.frombuffer(self._lines.encode(), np.uint8), "classes": self.classes.ravel()}

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable(keys_of(strings_of(self._lines)))

    @cached_property
    def _words(self) -> list[str]:
        return self._lines.split("\n")


def lexicon_of(groupings: Sequence[Mapping[str, int]]) -> Lexicon:
    """Make a lexicon of all the words that any of the groupings has."""
    place_of = {word: place for place, word in enumerate(dict.fromkeys(chain(*groupings)), start=1)}
    classes = np.zeros((len(groupings), len(place_of) + 1), np.uint32)
    for row, grouping in zip(classes, groupings, strict=True):
        row[[place_of[word] for word in grouping]] = _numbered_from_one(grouping)
    return Lexicon(as_lines(list(place_of)), classes)


def _numbered_from_one(grouping: Mapping[str, int]) -> Ints:
    _, numbers = np.unique(list(grouping.values()), return_inverse=True)
    return numbers + 1


def lexicon_from(archive: Archive) -> Lexicon:
    """Read the lexicon of a model's file."""
    lines = archive.vector("class_words", np.uint8).tobytes().decode(errors="replace")
    classes, columns = archive.vector("classes", np.uint32), lines.count("\n") + 1
    is_whole = len(classes) % columns == 0 and classes.max(initial=0) < columns
    archive.require(is_whole, "its classes do not match their words")
    return Lexicon(lines, classes.reshape(-1, columns))


def given_groupings(
    classes: Classes | Sequence[Classes], encoding: str, as_is: bool
) -> Iterator[Mapping[str, int]]:
    """Yield the classes that a user gave. A paths file gives a grouping for each of several prefixes."""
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
    """Warn if any of the groupings lacks most of the training data's tokens."""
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
