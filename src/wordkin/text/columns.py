"""Sentences whose tokens have several fields, stored a column at a time so that kernels read them whole."""

from collections import defaultdict
from collections.abc import Callable, Hashable, ItemsView, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, compress, count, pairwise
from typing import NamedTuple, TypeVar
from unicodedata import is_normalized, normalize

import numpy as np

from wordkin.core.arrays import Bools, Ints, UInt32s

Item = TypeVar("Item")
Value = TypeVar("Value", bound=Hashable)

NO_VALUE = "_"
"""This stands for a label, or any other value, that nobody has given."""


class Column(NamedTuple):
    """A column has a string for each token. It stores each distinct string once, and tokens as numbers."""

    values: Sequence[str]
    """These are the distinct strings."""
    numbers: UInt32s
    """Token t has the string `values[numbers[t]]`."""

    def tolist(self) -> list[str]:
        """List the string of each token."""
        return list(map(self.values.__getitem__, self.numbers.tolist()))

    def counts(self) -> dict[str, int]:
        """Count the tokens that have each value."""
        counts = np.bincount(self.numbers, minlength=len(self.values))
        return dict(zip(self.values, counts.tolist(), strict=True))

    def mapped(self, values: Iterable[str]) -> "Column":
        """Replace each of the distinct values by a new one. The new ones may repeat."""
        distinct = column_of(values)
        return Column(distinct.values, distinct.numbers.take(self.numbers))

    def composed(self) -> "Column":
        """Put the values in Unicode's form NFC, in which an accented letter has one spelling."""
        if is_normalized("NFC", "\n".join(self.values)):
            return self
        return self.mapped(normalize("NFC", value) for value in self.values)

    def where(self, test: Callable[[str], object]) -> Bools:
        """Tell which tokens pass a test, which is run once for each distinct value."""
        passes: Bools = np.fromiter(map(bool, map(test, self.values)), bool).take(self.numbers)
        return passes

    def is_given(self) -> Bools:
        """Tell which tokens have something other than `NO_VALUE`."""
        return self.where(lambda value: value != NO_VALUE)

    def whole_numbers(self) -> Ints:
        """Read each token's string as a whole number, or as -1 if it is none."""
        values = [int(value) if value.isdecimal() and len(value) < 10 else -1 for value in self.values]
        numbers: Ints = np.array(values, np.int64)[self.numbers]
        return numbers

    def taken(self, places: Ints) -> "Column":
        """Make a column of the tokens at some places. It keeps all the values, used or not."""
        return Column(self.values, self.numbers[places])

    def selected(self, is_kept: Bools) -> "Column":
        """Keep some of the tokens, and only the values that they use."""
        numbers, is_used = self.numbers[is_kept], np.zeros(len(self.values), bool)
        is_used[numbers] = True
        values = list(compress(self.values, is_used.tolist()))
        return Column(values, (is_used.cumsum() - 1).astype(np.uint32)[numbers])

    def sliced(self, tokens: slice) -> "Column":
        """Cut out some consecutive tokens, with no more values than tokens."""
        if len(self.values) <= len(self.numbers) == tokens.stop - tokens.start:
            return self
        used, numbers = np.unique(self.numbers[tokens], return_inverse=True)
        return Column([self.values[number] for number in used.tolist()], numbers.astype(np.uint32))

    def renumbered(self) -> "Column":
        """Number the values in the order that they first occur, as reading them from a file would."""
        return column_of(self.tolist())


def column_of(values: Iterable[str]) -> Column:
    """Make a column from the string of each token."""
    return Column(*numbered(values))


def numbered(values: Iterable[Value]) -> tuple[list[Value], UInt32s]:
    """List the distinct ones of some values as they first occur, and give each value its place among them."""
    number_of: dict[Value, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(number_of.__getitem__, values), np.uint32)
    return list(number_of), numbers


def column_of_numbers(numbers: Ints) -> Column:
    """Spell out small whole numbers, such as heads."""
    return Column(list(map(str, range(numbers.max(initial=0) + 1))), numbers.astype(np.uint32))


def blank_column(tokens: int) -> Column:
    """Make a column in which no token has a value."""
    return Column([NO_VALUE], np.zeros(tokens, np.uint32))


def joined_columns(columns: Sequence[Column]) -> Column:
    """Put columns end to end."""
    distinct = column_of(value for column in columns for value in column.values)
    renumberings = np.split(distinct.numbers, np.cumsum([len(column.values) for column in columns]))
    parts = (numbers[column.numbers] for column, numbers in zip(columns, renumberings, strict=False))
    return Column(distinct.values, np.concatenate([np.zeros(0, np.uint32), *parts]))


def merged_columns(is_first: Bools, first: Column, second: Column) -> Column:
    """Take each token's value from the first column where `is_first`, and otherwise from the second."""
    if not is_first.any():
        return second
    places = np.arange(len(is_first))
    return joined_columns([first, second]).taken(np.where(is_first, places, len(places) + places))


def are_equal(first: Column, second: Column) -> Bools:
    """Tell which tokens have the same string in two columns."""
    is_same: Bools = np.equal(*np.split(joined_columns([first, second]).numbers, 2))
    return is_same


class Sentences(NamedTuple):
    """These are a model's input columns, in the order that its feature templates number them."""

    starts: Ints
    """Sentence s is the tokens from `starts[s]` up to `starts[s + 1]`. It may be empty."""
    columns: Sequence[Column]

    @property
    def tokens(self) -> int:
        """This is the number of tokens in all the sentences."""
        return int(self.starts[-1])

    @property
    def words(self) -> Column:
        """The first column holds the words."""
        return self.columns[0]

    def split(self, of_tokens: list[Item]) -> list[list[Item]]:
        """Cut a list that has an item for each token into a list for each sentence."""
        return by_sentence(self.starts, of_tokens)

    def composed(self) -> "Sentences":
        """Put every column in Unicode's form NFC."""
        return self._replace(columns=[column.composed() for column in self.columns])

    def selected(self, is_kept: Bools) -> "Sentences":
        """Keep some of the sentences."""
        lengths = np.diff(self.starts)
        tokens = np.repeat(is_kept, lengths)
        return Sentences(starts_of(lengths[is_kept]), [column.selected(tokens) for column in self.columns])

    def shifted(self, column: int, offset: int) -> UInt32s:
        """Give each token the number of the value that is `offset` tokens further on.

        The two numbers after the last value's stand for places before and after the sentence.
        """
        values, numbers = self.columns[column]
        shifted = np.roll(numbers, -offset)
        for distance in range(abs(offset)):
            is_long = np.diff(self.starts) > distance
            if offset > 0:
                shifted[self.starts[1:][is_long] - 1 - distance] = len(values) + 1
            else:
                shifted[self.starts[:-1][is_long] + distance] = len(values)
        return shifted


class NamedColumns(Mapping[str, Column]):
    """This is a read-only mapping from names to equally long columns. Any other name gives a blank one."""

    def __init__(self, tokens: int, columns: Mapping[str, Column]) -> None:
        self._tokens, self._columns = tokens, dict(columns.items())

    def __getitem__(self, name: str) -> Column:
        return self._columns[name] if name in self._columns else blank_column(self._tokens)

    def items(self) -> ItemsView[str, Column]:
        return self._columns.items()

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<NamedColumns: {', '.join(self)}>"


def starts_of(lengths: Iterable[int] | Ints) -> Ints:
    """Find where each of some runs starts, from their lengths. The last entry is where they all end."""
    if isinstance(lengths, np.ndarray):
        return np.concatenate(([0], lengths.cumsum(dtype=np.int64)))
    return np.fromiter(accumulate(lengths, initial=0), np.int64)


def lengths_of(starts: Ints) -> Ints:
    """Find the lengths of some runs from their starts, as `np.diff` does at several times the cost."""
    return starts[1:] - starts[:-1]


def taken_sentences(starts: Ints, sentences: Ints) -> tuple[Ints, Ints]:
    """Give the new starts of some sentences, which may repeat, and where each of their tokens was."""
    lengths = np.diff(starts)[sentences]
    new_starts = starts_of(lengths)
    return new_starts, np.repeat(starts[sentences] - new_starts[:-1], lengths) + np.arange(new_starts[-1])


def longest_of(starts: Ints) -> int:
    """Find the length of the longest of some runs, or 0 if there are none."""
    return int(np.maximum.reduce(lengths_of(starts), initial=0))


def by_sentence(starts: Ints, of_tokens: list[Item]) -> list[list[Item]]:
    """Cut a list that has an item for each token into a list for each sentence."""
    return [of_tokens[start:stop] for start, stop in pairwise(starts.tolist())]


def joined_sentences(parts: Sequence[Sentences]) -> Sentences:
    """Put runs of sentences that have the same columns end to end."""
    columns = [joined_columns(each) for each in zip(*(part.columns for part in parts), strict=True)]
    return Sentences(starts_of(np.concatenate([np.diff(part.starts) for part in parts])), columns)
