"""What a capital letter means: how often raw text gives a word one, and how full of them a sentence is."""

from typing import NamedTuple

import numpy as np

from wordkin.core.archive import Archive
from wordkin.core.arrays import Bytes, Floats
from wordkin.tagging.resources.tables import (
    NOTHING,
    HashedRows,
    hashed_rows_from,
    lower_case_keys,
    term_column,
)
from wordkin.text.columns import Column, Sentences

_HOW_OFTEN = "never", "seldom", "often", "mostly", "always"
_CAPITAL_VALUES = [NOTHING, *_HOW_OFTEN, *(f"{how_often}, but rare" for how_often in _HOW_OFTEN)]
_MOST_IF_RARE = 2
_HEADLINE_VALUES = "0-25%", "25-50%", "50-75%", "75-100%"


class Capitals(NamedTuple):
    """This says of each word of a raw text, in lower case, how often it has a capital inside a sentence."""

    codes: HashedRows

    def column(self, words: Column) -> Column:
        """Make the column of the term `capital`."""
        return term_column(_CAPITAL_VALUES, self.codes.find(lower_case_keys(words.values))[:, 0], words)


def capital_codes(counts: Floats) -> Bytes:
    """Code some words for `Capitals`, from rows of their counts with a small letter and with a capital."""
    small, capital = counts.T
    totals = small + capital
    share = np.select([capital == 0, small == 0], [0, 4], 1 + 3 * capital // np.maximum(totals, 1))
    codes = np.where(totals > 0, 1 + share + len(_HOW_OFTEN) * (totals <= _MOST_IF_RARE), 0)
    return codes.astype(np.uint8)[:, None]


def capitals_from(archive: Archive) -> Capitals:
    """Read and check the table of capitals in a model's file."""
    codes = hashed_rows_from(archive, np.uint8)
    archive.require(codes.rows.max() < len(_CAPITAL_VALUES), "its table of capitals is broken")
    return Capitals(codes)


def headline_column(sentences: Sentences) -> Column:
    """Make the column of the term `headline`, which is the share of a sentence's words that have capitals."""
    capitals, letters = (
        np.diff(np.append(0, is_counted.cumsum())[sentences.starts])
        for is_counted in (
            sentences.words.where(lambda word: word[:1].isupper()),
            sentences.words.where(lambda word: word[:1].isalpha()),
        )
    )
    quarters = (4 * capitals // np.maximum(letters, 1)).clip(max=3)
    return Column(_HEADLINE_VALUES, quarters.astype(np.uint32).repeat(np.diff(sentences.starts)))
