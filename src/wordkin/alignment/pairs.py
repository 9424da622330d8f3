"""Pairs of sentences in memory: as a block of lines, and as the numbered words of each side."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError, excerpt
from wordkin.text.columns import Column, Sentences, starts_of
from wordkin.text.passages import passage_of
from wordkin.text.tokenizing import TextSettings
from wordkin.text.vocabulary import LINE_END

SIDES = "source", "target"
BARS = "|||"
INNER_SEPARATOR = "\uffff|\uffff"
"""This separates the sides in lines that we have joined, so that ||| may be a word in them."""


class BitextBlock(NamedTuple):
    """A block of a bitext, with a pair on each line and a separator between its sides."""

    name: str
    line_numbers: Sequence[int]
    """These are the lines of the file on which the pairs start."""
    text: bytes
    separator: str


class SentencePairs(NamedTuple):
    """Both sides of some pairs. Each side has one column, which holds its words."""

    source: Sentences
    target: Sentences

    @property
    def lengths(self) -> tuple[Ints, Ints]:
        """The lengths of the sources and those of the targets."""
        return np.diff(self.source.starts), np.diff(self.target.starts)

    def selected(self, is_kept: Bools) -> "SentencePairs":
        """Keep some of the pairs."""
        return SentencePairs(self.source.selected(is_kept), self.target.selected(is_kept))


def words_of(side: Sentences) -> Column:
    """Take the one column of a side."""
    (words,) = side.columns
    return words


def numbered_blocks(name: str, chunks: Iterable[bytes], separator: str) -> Iterator[BitextBlock]:
    """Make a block of each chunk of a file that has a pair on every line."""
    first = 1
    for chunk in filter(None, chunks):
        numbers = range(first, first + chunk.count(b"\n"))
        yield BitextBlock(name, numbers, chunk, separator)
        first = numbers.stop


def joined_line(fields: Iterable[bytes]) -> bytes:
    """Make a line of a block from its sides, and perhaps its links."""
    return f" {INNER_SEPARATOR} ".encode().join(fields) + b"\n"


def pairs_in(block: BitextBlock) -> SentencePairs:
    """Split a block into the words of each side. A blank line is a pair of empty sentences."""
    words, numbers = passage_of(block.text, TextSettings())
    ends = np.flatnonzero(numbers == LINE_END)
    starts = np.append(0, ends + 1)[:-1]
    separator = words.index(block.separator) if block.separator in words else len(words)
    is_separator = numbers == separator + 1  # Words are numbered from 1.
    separators = np.diff(is_separator.cumsum()[ends], prepend=0)
    is_malformed = (separators != 1) & (ends > starts)
    if is_malformed.any():
        raise _malformed_line(block, int(is_malformed.argmax()))

    middles = ends.copy()
    middles[ends > starts] = np.flatnonzero(is_separator)
    is_source = np.arange(len(numbers)) < np.repeat(middles, ends - starts + 1)
    is_target = ~is_source & ~is_separator & (numbers != LINE_END)
    tokens = Column(["", *words], numbers)
    return SentencePairs(
        source=Sentences(starts_of(middles - starts), [tokens.selected(is_source)]),
        target=Sentences(starts_of(np.maximum(ends - middles - 1, 0)), [tokens.selected(is_target)]),
    )


def _malformed_line(block: BitextBlock, line: int) -> InputError:
    text = block.text.split(b"\n")[line].decode().replace(f" {INNER_SEPARATOR} ", "\t")
    expected = f"one {BARS} with spaces around it" if block.separator == BARS else "one tab"
    return InputError(
        f"{block.name}:{block.line_numbers[line]}: expected {expected} between two sentences, found "
        f"{excerpt(text)}. Mend the line, give a file for each side, or name the columns source and "
        "target in a header."
    )
