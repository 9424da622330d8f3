"""Sentences whose tokens have several fields, kept a column at a time."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress, pairwise
from typing import NamedTuple, TypeVar
from unicodedata import is_normalized, normalize

import numpy as np

from wordkin.core.arrays import Bools, Ints, UInt32s

Item = TypeVar("Item")


class Column(NamedTuple):
    values: Sequence[str]
    """Distinct."""
    numbers: UInt32s
    """The place in `values` of each token's."""

    def tolist(self) -> list[str]:
        return list(map(self.values.__getitem__, self.numbers.tolist()))

    def counts(self) -> dict[str, int]:
        return dict(
            zip(self.values, np.bincount(self.numbers, minlength=len(self.values)).tolist(), strict=True)
        )

    def mapped(self, values: Iterable[str]) -> "Column":
        """With other values in the place of its own. They may repeat."""
        distinct = column_of(values)
        return Column(distinct.values, distinct.numbers[self.numbers])

    def composed(self) -> "Column":
        """Put the values in Unicode's form NFC, in which an accented letter has one spelling."""
        if is_normalized("NFC", "\n".join(self.values)):
            return self
        return self.mapped(normalize("NFC", value) for value in self.values)

    def where(self, test: Callable[[str], object]) -> Bools:
        passes: Bools = np.array([bool(test(value)) for value in self.values], bool)[self.numbers]
        return passes

    def taken(self, places: Ints) -> "Column":
        return Column(self.values, self.numbers[places])

    def selected(self, is_kept: Bools) -> "Column":
        numbers, is_used = self.numbers[is_kept], np.zeros(len(self.values), bool)
        is_used[numbers] = True
        values = list(compress(self.values, is_used.tolist()))
        return Column(values, (is_used.cumsum() - 1).astype(np.uint32)[numbers])


def column_of(values: Iterable[str]) -> Column:
    number_of: dict[str, int] = {}
    numbers = np.array([number_of.setdefault(value, len(number_of)) for value in values], np.uint32)
    return Column(list(number_of), numbers)


def joined_columns(columns: Sequence[Column]) -> Column:
    distinct = column_of(value for column in columns for value in column.values)
    renumberings = np.split(distinct.numbers, np.cumsum([len(column.values) for column in columns]))
    parts = (numbers[column.numbers] for column, numbers in zip(columns, renumberings, strict=False))
    return Column(distinct.values, np.concatenate([np.zeros(0, np.uint32), *parts]))


class Sentences(NamedTuple):
    starts: Ints
    """Sentence s is the tokens from starts[s] up to starts[s + 1]. It may be empty."""
    columns: Sequence[Column]

    @property
    def tokens(self) -> int:
        return int(self.starts[-1])

    def split(self, of_tokens: list[Item]) -> list[list[Item]]:
        return [of_tokens[start:stop] for start, stop in pairwise(self.starts.tolist())]

    def composed(self) -> "Sentences":
        return self._replace(columns=[column.composed() for column in self.columns])

    def selected(self, is_kept: Bools) -> "Sentences":
        lengths = np.diff(self.starts)
        tokens = np.repeat(is_kept, lengths)
        return Sentences(starts_of(lengths[is_kept]), [column.selected(tokens) for column in self.columns])

    def shifted(self, column: int, offset: int) -> UInt32s:
        """The number of the value `offset` tokens on. Two more numbers mean before and after the sentence."""
        values, numbers = self.columns[column]
        shifted = np.roll(numbers, -offset)
        for distance in range(abs(offset)):
            is_long = np.diff(self.starts) > distance
            edges = self.starts[1:] - 1 - distance if offset > 0 else self.starts[:-1] + distance
            shifted[edges[is_long]] = len(values) + (offset > 0)
        return shifted


def starts_of(lengths: Iterable[int] | Ints) -> Ints:
    return np.append(0, np.fromiter(lengths, np.int64).cumsum())


def joined_sentences(parts: Sequence[Sentences]) -> Sentences:
    columns = [joined_columns(each) for each in zip(*(part.columns for part in parts), strict=True)]
    return Sentences(starts_of(np.concatenate([np.diff(part.starts) for part in parts])), columns)
