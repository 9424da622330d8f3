"""The table in which a resource looks up words, or pieces of words, by their hashes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import UInt64s
from wordkin.kernels.keys import KeyTable, as_lines, string_keys
from wordkin.loglinear.scorer import stored_table
from wordkin.text.columns import Column
from wordkin.text.learned_tokenizer import WORD_JOINER

NOTHING = "(none)"
"""A term has this value at a word of which its resource knows nothing."""


class HashedRows(NamedTuple):
    """This has a row of numbers for each of some hashed strings."""

    table: KeyTable
    rows: NDArray[Any]
    """Row 0 is all zeros, and stands for any string that the table lacks."""

    def find(self, keys: UInt64s) -> NDArray[Any]:
        """Look up the row of each key."""
        return self.rows.take(self.table.find(keys), axis=0)

    def contents(self) -> Contents:
        """Give the settings and arrays from which `hashed_rows_from` makes the table again."""
        return {"width": self.rows.shape[1]}, {"keys": self.table.keys, "rows": self.rows[1:].ravel()}


def hashed_rows_from(archive: Archive, dtype: type[np.generic]) -> HashedRows:
    """Read and check a table in a model's file."""
    table, width = stored_table(archive, "keys"), archive.setting("width", int)
    stored = archive.vector("rows", dtype, mapped=True)
    archive.require(0 < width < 1 << 16 and len(stored) == len(table) * width, "a table's rows are broken")
    return HashedRows(table, np.concatenate([np.zeros(width, dtype), stored]).reshape(-1, width))


def term_column(values: Sequence[str], codes: NDArray[Any], words: Column) -> Column:
    """Make the column of a term from its code at each distinct word, which is a place in `values`."""
    return Column(values, codes.astype(np.uint32).take(words.numbers))


def joined(words: Iterable[str]) -> list[str]:
    """Write a space inside a word as a tokenizer does, so that labelled and raw text spell it alike."""
    return as_lines(list(words)).replace(" ", WORD_JOINER).replace("\u00a0", WORD_JOINER).split("\n")[:-1]


def lower_case_keys(words: Iterable[str]) -> UInt64s:
    """Hash words in lower case."""
    return string_keys(joined(map(str.lower, words)))
