"""Features for the short runs of characters inside a word, which find an affix that others follow."""

from collections.abc import Callable, Sequence

import numpy as np

from wordkin.core.arrays import UInt32s, UInt64s
from wordkin.kernels.keys import Strings, as_lines, keys_of, strings_of

_LENGTHS = 2, 3, 4
_REACH = 8
"""An infix is followed by at least one character of its word, and at most by so many."""
_SKIPPED = 2
"""So many characters at the start of a word are taken to be its stem."""
_STOPS = -np.tile(np.arange(1, _REACH + 1), len(_LENGTHS))[:, None]
_STARTS = _STOPS - np.repeat(_LENGTHS, _REACH)[:, None]
"""These say where each infix starts and stops, counted from the end of its word."""


def infix_rows(words: Sequence[str], number: Callable[[UInt64s], UInt32s]) -> UInt32s:
    """Make a table with a column for each word, which has the rows of its infixes' weights, padded with 0.

    An infix is the same feature wherever it stands. `number` turns keys into rows.
    """
    codes, word_starts, word_stops = strings_of(as_lines(words).lower())
    starts, stops = word_stops + _STARTS, word_stops + _STOPS
    is_inside, rows = starts >= word_starts + _SKIPPED, np.zeros(starts.shape, np.uint32)
    rows[is_inside] = number(keys_of(Strings(codes, starts[is_inside], stops[is_inside])))
    return rows
