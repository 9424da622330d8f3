"""Word vectors as a tagger holds them: few dimensions, length 1, and a byte for each number."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import Archive
from wordkin.core.arrays import Float32s
from wordkin.kernels.keys import string_keys
from wordkin.tagging.resources.tables import HashedRows, hashed_rows_from, joined

MOST_DIMENSIONS = 64
STEPS = 127
"""A number from -1 to 1 is stored as the nearest whole number of this many steps, in two's complement."""


class Embeddings(NamedTuple):
    """These are the vectors of some words."""

    codes: HashedRows

    def of(self, words: Sequence[str]) -> Float32s:
        """Look up each word as it is, or else in lower case, or else with a capital, or else give zeros."""
        spellings = joined([*words, *map(str.lower, words), *map(str.title, words)])
        exact, lower, title = self.codes.table.find(string_keys(spellings)).reshape(3, -1)
        rows = np.where(exact, exact, np.where(lower, lower, title))
        vectors: Float32s = self.codes.rows.take(rows, axis=0).view(np.int8).astype(np.float32)
        vectors /= STEPS
        return vectors


def embeddings_from(archive: Archive) -> Embeddings:
    """Read and check the vectors in a model's file."""
    codes = hashed_rows_from(archive, np.uint8)
    archive.require(codes.rows.shape[1] <= MOST_DIMENSIONS, "its vectors are broken")
    return Embeddings(codes)
