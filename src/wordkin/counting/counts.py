"""The words and bigrams of a text, and the file that keeps them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordkin.core.archive import Archive, Format, packed_words, write_archive
from wordkin.core.arrays import Ints
from wordkin.core.reading import FilePath
from wordkin.counting.bigrams import Bigrams, grouped, totals
from wordkin.counting.summary import TextSummary
from wordkin.text.tokenizing import TextSettings

FORMAT = Format("counts", 2)


@dataclass(frozen=True, eq=False)
class WordCounts(ABC):
    """The words of a text, wherever its bigrams are kept.

    A word's number is its place in `words`. Two symbols follow the words: `rare`, which stands for
    every word under the minimum count, and `boundary`, which stands between lines and at both ends.
    """

    words: tuple[str, ...] = field(repr=False)
    """By falling count, and by code point among equals."""
    settings: TextSettings
    min_count: int
    rare_words: int
    """How many distinct words are under the minimum count."""

    @property
    def rare(self) -> int:
        return len(self.words)

    @property
    def boundary(self) -> int:
        return len(self.words) + 1

    @property
    @abstractmethod
    def frequencies(self) -> Ints:
        """The count of each word, then those of the two symbols."""

    @property
    @abstractmethod
    def distinct_bigrams(self) -> int: ...

    @abstractmethod
    def grouped(self, group_of: Ints) -> Bigrams:
        """The bigrams of the groups that the words and symbols belong to."""

    @property
    def tokens(self) -> int:
        return int(self.frequencies[: self.boundary].sum())

    @property
    def sentences(self) -> int:
        return int(self.frequencies[self.boundary])

    @property
    def summary(self) -> TextSummary:
        return TextSummary(
            tokens=self.tokens,
            sentences=self.sentences,
            words=len(self.words),
            bigrams=self.distinct_bigrams,
            rare_words=self.rare_words,
            rare_tokens=int(self.frequencies[self.rare]),
            min_count=self.min_count,
            **self.settings._asdict(),
        )

    def of_words(self) -> dict[str, int]:
        return dict(zip(self.words, self.frequencies[: self.rare].tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Counts(WordCounts):
    """All that clustering needs to know of a text. Make one with `wordkin.count`."""

    bigrams: Bigrams = field(repr=False)

    @cached_property
    def frequencies(self) -> Ints:
        return totals(self.bigrams.pieces(), len(self.words) + 2)

    @property
    def distinct_bigrams(self) -> int:
        return len(self.bigrams.pairs)

    def grouped(self, group_of: Ints) -> Bigrams:
        return grouped(self.bigrams, group_of)

    def save(self, path: FilePath) -> None:
        """Write a file that stands in for the text wherever wordkin counts one."""
        settings = {**self.settings._asdict(), "min_count": self.min_count, "rare_words": self.rare_words}
        write_archive(path, FORMAT, settings, {"words": packed_words(self.words), **self.bigrams._asdict()})


def counts_from(archive: Archive) -> Counts:
    archive.expect(FORMAT)
    counts = Counts(
        words=archive.words("words"),
        bigrams=Bigrams(*(archive.vector(key, np.int64, mapped=True) for key in Bigrams._fields)),
        settings=TextSettings(archive.setting("lowercase", bool), archive.setting("tokenize", bool)),
        min_count=archive.setting("min_count", int),
        rare_words=archive.setting("rare_words", int),
    )
    _check_bigrams(archive, counts)
    return counts


def _check_bigrams(archive: Archive, counts: Counts) -> None:
    """A piece at a time, as the table may be larger than memory."""
    archive.require(
        len(counts.bigrams.pairs) == len(counts.bigrams.counts) > 0, "its arrays differ in length"
    )
    as_second, last, total = np.zeros(counts.boundary + 1, np.int64), -1, 0.0
    for piece in counts.bigrams.pieces():
        (pairs, numbers), right = piece, piece.right
        archive.require(pairs[0] > last and (pairs[1:] > pairs[:-1]).all(), "its bigrams are out of order")
        last, total = pairs[-1], total + numbers.sum(dtype=float)
        archive.require(max(last >> 32, right.max()) <= counts.boundary, "a bigram names no word")
        archive.require(numbers.min() > 0 and total < 2**62, "a count is out of range")
        np.add.at(as_second, right, numbers)
    of_words = as_second[: counts.rare]
    archive.require(np.array_equal(as_second, counts.frequencies), "its counts do not add up")
    archive.require((np.diff(of_words) <= 0).all(), "its words are out of order")
    archive.require(of_words[-1] >= counts.min_count >= 1, "a word is under its minimum count")
