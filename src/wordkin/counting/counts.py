"""The words and bigrams of a text, and the file that keeps them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordkin.core.archive import Archive, Format, packed_words
from wordkin.core.arrays import Ints
from wordkin.core.progress import plural
from wordkin.core.reading import FilePath
from wordkin.counting.bigrams import Bigrams, grouped, totals
from wordkin.counting.summary import TextSummary
from wordkin.text.learned_tokenizer import Tokenizer, stored_tokenizer, write_with_tokenizers
from wordkin.text.tokenizing import TextSettings

FORMAT = Format("counts", 3)


@dataclass(frozen=True, eq=False)
class WordCounts(ABC):
    """The counted words of a text, whether its bigrams are kept here or on a Dask cluster.

    A word's number is its place in `words`. Two symbols follow the words: `rare` and `boundary`.
    `Counts` describes the fields.
    """

    words: tuple[str, ...] = field(repr=False)
    settings: TextSettings
    min_count: int
    rare_words: int
    tokenizer: Tokenizer | None = field(default=None, kw_only=True, repr=False)

    @property
    def rare(self) -> int:
        """The number of the symbol that stands for every word under the minimum count."""
        return len(self.words)

    @property
    def boundary(self) -> int:
        """The number of the symbol that stands between sentences, and at both ends of the text."""
        return len(self.words) + 1

    @property
    @abstractmethod
    def frequencies(self) -> Ints:
        """The count of each word, then those of the two symbols."""

    @property
    @abstractmethod
    def distinct_bigrams(self) -> int:
        """The number of distinct bigrams, including those with a symbol."""

    @abstractmethod
    def grouped(self, group_of: Ints) -> Bigrams:
        """Count the bigrams of the groups that the words and symbols belong to."""

    @property
    def tokens(self) -> int:
        """The length of the text in words, rare ones included."""
        return int(self.frequencies[: self.boundary].sum())

    @property
    def sentences(self) -> int:
        """The number of sentences that are not empty."""
        return int(self.frequencies[self.boundary])

    @property
    def summary(self) -> TextSummary:
        """The size of the text, and the options that it was counted with."""
        return TextSummary(
            tokens=self.tokens,
            sentences=self.sentences,
            words=len(self.words),
            bigrams=self.distinct_bigrams,
            rare_words=self.rare_words,
            rare_tokens=int(self.frequencies[self.rare]),
            min_count=self.min_count,
            **self.settings.as_dict(),
        )

    def of_words(self) -> dict[str, int]:
        """Map each word to its count.

        Returns:
            A new dictionary, in the order of `words`.
        """
        return dict(zip(self.words, self.frequencies[: self.rare].tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Counts(WordCounts):
    """The words and bigrams of a text, which are all that clustering needs to know of it.

    `count` makes them, and `load` opens saved ones. They are accepted in place of the text wherever the
    order of its words is not needed. Their method `of_words()` gives a dictionary of each word's count.

    Attributes:
        words: The distinct words that reach the minimum count, by falling count and then by code point.
        tokens: The length of the text in words, rare ones included.
        sentences: The number of sentences that are not empty.
        summary: These figures and others, as a `TextSummary`.
        min_count: The minimum count. All rarer words are counted together, as the rare token.
        rare_words: How many distinct words are under the minimum count.

    Example:
        >>> counts = wordkin.count([["The", "cat", "naps"], ["The", "dog", "naps"]], lowercase=True)
        >>> counts
        <Counts: 6 tokens in 2 sentences, 4 words, 6 distinct bigrams>
        >>> counts.of_words()
        {'naps': 2, 'the': 2, 'cat': 1, 'dog': 1}
    """

    bigrams: Bigrams = field(repr=False)

    def __repr__(self) -> str:
        return (
            f"<Counts: {plural(self.tokens, 'token')} in {plural(self.sentences, 'sentence')}, "
            f"{plural(len(self.words), 'word')}, {plural(self.distinct_bigrams, 'distinct bigram')}>"
        )

    @cached_property
    def frequencies(self) -> Ints:
        """An array with the count of each of `words`, then of the rare token, then of the sentences."""
        return totals(self.bigrams.pieces(), self.boundary + 1)

    @property
    def distinct_bigrams(self) -> int:
        """The number of distinct bigrams, including those with the rare token or a sentence boundary."""
        return len(self.bigrams.pairs)

    def grouped(self, group_of: Ints) -> Bigrams:
        """Count the bigrams of groups of words, such as classes.

        Args:
            group_of: An int64 array with a group number, from 0, for each item of `frequencies`.

        Returns:
            A table with the arrays `left`, `right` and `counts`, and a row for each pair that occurs.
        """
        return grouped(self.bigrams, group_of)

    def save(self, path: FilePath) -> None:
        """Write a file that stands in for the text wherever wordkin counts one.

        Args:
            path: Where to write. A name that ends in `.gz`, `.bz2`, `.xz` or `.zst` is compressed.

        Example:
            >>> wordkin.count([["the", "cat", "naps"]]).save("cat.counts")
            >>> wordkin.load("cat.counts").tokens
            3
        """
        settings = {**self.settings.as_dict(), "min_count": self.min_count, "rare_words": self.rare_words}
        arrays = {"words": packed_words(self.words), **self.bigrams._asdict()}
        write_with_tokenizers(path, FORMAT, (settings, arrays), tokenizer=self.tokenizer)


def counts_from(archive: Archive) -> Counts:
    """Open saved counts, and refuse damaged ones."""
    archive.expect(FORMAT)
    counts = Counts(
        words=archive.words("words"),
        bigrams=Bigrams(*(archive.vector(key, np.int64, mapped=True) for key in Bigrams._fields)),
        settings=TextSettings(archive.setting("lowercase", bool), archive.setting("tokenize", bool)),
        min_count=archive.setting("min_count", int),
        rare_words=archive.setting("rare_words", int),
        tokenizer=stored_tokenizer(archive),
    )
    _check_bigrams(archive, counts)
    return counts


def _check_bigrams(archive: Archive, counts: Counts) -> None:
    """Check all that kernels rely on. It goes a piece at a time, as the table may be larger than memory."""
    archive.require(
        len(counts.bigrams.pairs) == len(counts.bigrams.counts) > 0, "its arrays differ in length"
    )
    as_second = np.zeros(counts.boundary + 1, np.int64)
    last_pair, total = -1, 0.0
    for piece in counts.bigrams.pieces():
        pairs, right = piece.pairs, piece.right
        is_sorted = pairs[0] > last_pair and (pairs[1:] > pairs[:-1]).all()
        archive.require(is_sorted, "its bigrams are out of order")
        last_pair, total = pairs[-1], total + piece.counts.sum(dtype=float)
        highest_left = last_pair >> 32
        archive.require(max(highest_left, right.max()) <= counts.boundary, "a bigram names no word")
        archive.require(piece.counts.min() > 0 and total < 2**62, "a count is out of range")
        np.add.at(as_second, right, piece.counts)
    of_words = as_second[: counts.rare]
    archive.require(np.array_equal(as_second, counts.frequencies), "its counts do not add up")
    archive.require((np.diff(of_words) <= 0).all(), "its words are out of order")
    archive.require(of_words[-1] >= counts.min_count >= 1, "a word is under its minimum count")
