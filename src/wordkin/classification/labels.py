"""The labels of some texts, which have one each or any number, and the forms that they take in Python."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from wordkin.classification.label_lists import refuse_indicator_rows, split_labels
from wordkin.core.arrays import Bools, Floats, Ints, UInt32s
from wordkin.core.errors import InputError, excerpt
from wordkin.text.columns import Column, by_sentence, column_of, joined_columns, starts_of, taken_sentences
from wordkin.text.labels import in_one_spelling

GivenLabels = Iterable[str] | Iterable[Iterable[str]] | Any
"""Labels in memory are a string for each text, a list of strings for each, or an indicator matrix."""

_NOT_A_MATRIX = (
    "The labels are not a matrix of 0s and 1s with a column for each label and no missing value. "
    "Give such a matrix, or give each text a string or a list of strings."
)


class TextLabels(NamedTuple):
    """The labels of some texts, stored end to end."""

    starts: Ints
    """Text t has the labels from starts[t] up to starts[t + 1]."""
    column: Column
    is_multilabel: bool
    """Unless this is true, each text has exactly one label."""

    @property
    def names(self) -> Sequence[str]:
        """The distinct labels. There may be some that no text has."""
        return self.column.values

    @property
    def numbers(self) -> UInt32s:
        """The place among the names of each label of each text."""
        return self.column.numbers

    @property
    def text_count(self) -> int:
        return len(self.starts) - 1

    @property
    def texts(self) -> Ints:
        """The text that each of `numbers` belongs to."""
        return np.repeat(np.arange(self.text_count), np.diff(self.starts))

    def lists(self) -> list[list[str]]:
        """List the labels of each text."""
        return by_sentence(self.starts, self.column.tolist())

    def sizes(self, weights: Floats | None = None) -> Floats:
        """Count the texts that have each label, or add up their weights."""
        own = None if weights is None else weights[self.texts]
        return np.bincount(self.numbers, own, len(self.names)).astype(np.float64)

    def indicator(self, block: slice) -> Bools:
        """Make a table with a row for each text and a column for each label in a range of the names."""
        table = np.zeros((self.text_count, block.stop - block.start), bool)
        is_inside = (self.numbers >= block.start) & (self.numbers < block.stop)
        table[self.texts[is_inside], self.numbers[is_inside] - block.start] = True
        return table

    def taken(self, texts: Ints) -> "TextLabels":
        """Keep the labels of some texts, in the order given."""
        starts, places = taken_sentences(self.starts, texts)
        return TextLabels(starts, self.column.taken(places), self.is_multilabel)

    def in_one_spelling(self, known: Sequence[str] = ()) -> "TextLabels":
        """Give each accented label one spelling, which is a known one if there is one."""
        column = in_one_spelling(self.column, known)
        if self.is_multilabel and len(column.values) < len(self.names):  # A text may now have one twice.
            return labels_from_lists(self._replace(column=column).lists(), self.is_multilabel, column.values)
        return self._replace(column=column)

    def numbered_as(self, names: Sequence[str]) -> "TextLabels":
        """Number the labels by their places among some names. Any others come after those."""
        first = Column(names, np.zeros(0, np.uint32))
        return self._replace(column=joined_columns([first, self.column]))

    def followed_by(self, more: "TextLabels") -> "TextLabels":
        """Add the labels of some more texts, but only those that are among these names."""
        more = more.numbered_as(self.names)
        is_known = more.numbers < len(self.names)
        starts = np.append(self.starts, self.starts[-1] + starts_of(is_known)[more.starts[1:]])
        numbers = np.append(self.numbers, more.numbers[is_known])
        return TextLabels(starts, Column(self.names, numbers), self.is_multilabel)


def labels_from_lists(
    lists: Sequence[Sequence[str]], is_multilabel: bool, names: Sequence[str] = ()
) -> TextLabels:
    """Store each text's labels, once each. `names` may have labels that no text has."""
    if is_multilabel:
        lists = [sorted(set(labels)) for labels in lists]
    labels = TextLabels(starts_of(map(len, lists)), column_of(chain.from_iterable(lists)), is_multilabel)
    return labels.numbered_as(names)


def given_labels(
    given: GivenLabels, count: int, names: Iterable[str] | None, separator: str | None
) -> TextLabels:
    """Check the labels of so many texts in memory.

    `names` are those of an indicator matrix's columns. With a `separator`, a string is a list of labels.
    """
    if hasattr(given, "columns"):  # Iterating over a data frame gives the names of its columns.
        names, given = map(str, given.columns) if names is None else names, np.asarray(given)
    miscount = f"There are {count:,} texts, so give a list of as many labels."
    shape: Sequence[int] = getattr(given, "shape", ())
    if len(shape) == 2:
        if shape[0] != count:
            raise InputError(miscount)
        if shape[1] > 1 or hasattr(given, "tocsr"):
            return _from_indicator(given, names)
        given = np.asarray(given).ravel()
    if isinstance(given, str | Mapping) or not np.iterable(given):
        raise InputError(miscount)
    rows: list[Any] = list(given)
    if len(rows) != count:
        raise InputError(miscount)
    if rows and all(map(_is_collection, rows)):
        return _from_collections(rows, names)
    if separator and all(isinstance(row, str) for row in rows):
        return _from_collections([split_labels(row, separator) for row in rows], names)
    _require_strings(rows)
    return labels_from_lists([[row] for row in rows], is_multilabel=False)


def _is_collection(row: object) -> bool:
    """Tell whether a text's labels are listed. A dictionary would give all its keys, even those with a 0."""
    return np.iterable(row) and not isinstance(row, str | bytes | Mapping)


def _from_collections(rows: Sequence[Any], names: Iterable[str] | None) -> TextLabels:
    """Read each text's list of labels, or its row of an indicator matrix."""
    lists = list(map(list, rows))
    if isinstance(next(chain.from_iterable(lists), None), Real | np.bool_):
        if len(set(map(len, lists))) > 1 or len(lists[0]) < 2 or isinstance(rows[0], Set):
            raise InputError(_NOT_A_MATRIX)
        return _from_indicator(np.array(lists, object), names)
    _require_strings(chain.from_iterable(lists))
    refuse_indicator_rows("the texts", lists)
    return labels_from_lists(lists, is_multilabel=True)


def _from_indicator(matrix: Any, names: Iterable[str] | None) -> TextLabels:
    """Read a matrix with a row for each text and a column for each label, in which 1 marks a text's own.

    A sparse matrix stays sparse.
    """
    is_sparse, (count, width) = hasattr(matrix, "tocsr"), matrix.shape
    matrix = matrix.tocsr() if is_sparse else np.asarray(matrix)
    cells = matrix.data if is_sparse else matrix
    are_numbers = cells.dtype != object or all(isinstance(cell, Real | np.bool_) for cell in cells.flat)
    if width < 2 or not are_numbers or not ((cells == 0) | (cells == 1)).all():
        raise InputError(_NOT_A_MATRIX)
    listed = list(map(str, range(width))) if names is None else list(names)
    _require_strings(listed)
    if not len(set(listed)) == len(listed) == width:
        raise InputError(
            f"The matrix of labels has {width:,} columns, so give as many distinct `label_names`."
        )
    texts, columns = np.divmod(np.unique(np.ravel_multi_index(matrix.nonzero(), matrix.shape)), width)
    starts = texts.searchsorted(np.arange(count + 1))
    return TextLabels(starts, Column(listed, columns.astype(np.uint32)), is_multilabel=True)


def _require_strings(labels: Iterable[object]) -> None:
    for label in labels:
        if not (isinstance(label, str) and label and "\n" not in label):
            raise InputError(
                f"Each label must be a string on one line, but one is {excerpt(repr(label))}. "
                "Convert them with str. For several labels, give every text a list."
            )
