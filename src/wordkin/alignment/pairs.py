"""Pairs of sentences in memory: as a block of lines, and as the numbered words of each side."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError, excerpt
from wordkin.text.columns import Column, Sentences, starts_of
from wordkin.text.passages import passage_of
from wordkin.text.tokenizing import TextSettings

BARS = "|||"
JOINT = "\uffff|\uffff"
"""This separates the sides in lines that we have joined, so that ||| may be a word in them."""


class Lines(NamedTuple):
    """A block of a bitext, with a pair on each line and a separator between its sides."""

    name: str
    numbers: Sequence[int]
    """These are the lines of the file on which the pairs start."""
    text: bytes
    separator: str


class Pairs(NamedTuple):
    source: Sentences
    target: Sentences

    @property
    def lengths(self) -> tuple[Ints, Ints]:
        return np.diff(self.source.starts), np.diff(self.target.starts)


def numbered(name: str, chunks: Iterable[bytes], separator: str) -> Iterator[Lines]:
    """Make a block of each chunk of a file that has a pair on every line."""
    first = 1
    for chunk in filter(None, chunks):
        numbers = range(first, first + chunk.count(b"\n"))
        yield Lines(name, numbers, chunk, separator)
        first = numbers.stop


def joined_line(fields: Iterable[bytes]) -> bytes:
    return f" {JOINT} ".encode().join(fields) + b"\n"


def pairs_in(lines: Lines) -> Pairs:
    """A blank line is a pair of empty sentences."""
    words, numbers = passage_of(lines.text, TextSettings())
    ends = np.flatnonzero(numbers == 0)
    starts = np.append(0, ends + 1)[:-1]
    is_separator = numbers == (
        words.index(lines.separator) + 1 if lines.separator in words else len(words) + 1
    )
    separators = np.diff(is_separator.cumsum()[ends], prepend=0)
    for line in np.flatnonzero((separators != 1) & (ends > starts))[:1].tolist():
        text = lines.text.split(b"\n")[line].decode().replace(f" {JOINT} ", "\t")
        expected = f"one {BARS} with spaces around it" if lines.separator == BARS else "one tab"
        raise InputError(
            f"{lines.name}:{lines.numbers[line]}: expected {expected} between two sentences, found "
            f"{excerpt(text)}. Mend the line, give a file for each side, or name the columns source and "
            "target in a header."
        )
    middles = ends.copy()
    middles[ends > starts] = np.flatnonzero(is_separator)
    is_source = np.arange(len(numbers)) < np.repeat(middles, ends - starts + 1)
    tokens = Column(["", *words], numbers)
    source = Sentences(starts_of(middles - starts), [tokens.selected(is_source)])
    is_target = ~is_source & ~is_separator & (numbers > 0)
    return Pairs(
        source, Sentences(starts_of(np.maximum(ends - middles - 1, 0)), [tokens.selected(is_target)])
    )
