"""What a treebank has shown about some words, as a few small numbers for each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Bytes, UInt64s
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.scorer import stored_table

LookUp = Callable[[UInt64s], Bytes]
"""Such a function gives each of some keys a row of statistics. In training, it is jackknifed."""


@dataclass(frozen=True, eq=False)
class WordStatistics:
    """This is a dictionary from the keys of words to their statistics."""

    words: KeyTable
    values: Bytes
    """Each word has a row. Row 0 is all zeros, and stands for any other word."""

    def look_up(self, keys: UInt64s) -> Bytes:
        """Give each key its row of statistics."""
        return self.values.take(self.words.find(keys), axis=0)

    def contents(self) -> Contents:
        """Return the settings and arrays that `statistics_from` reads."""
        return {}, {"keys": self.words.keys, "values": self.values[1:].ravel()}


def statistics_from(archive: Archive, width: int) -> WordStatistics:
    """Read and check a dictionary that has so many statistics for each word."""
    words, values = stored_table(archive, "keys"), archive.vector("values", np.uint8)
    archive.require(len(values) == len(words) * width, "its dictionary does not match its words")
    return WordStatistics(words, np.append(np.zeros(width, np.uint8), values).reshape(-1, width))
