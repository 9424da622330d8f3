"""Compressing word vectors of any size into the `Embeddings` that a tagger holds."""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from wordkin.core.arrays import Float32s
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.tagging.resources.embeddings import MOST_DIMENSIONS, STEPS, Embeddings
from wordkin.tagging.resources.tables import HashedRows, joined
from wordkin.vectors.algebra import blocks, repeatable_algebra, unit_rows

_FITTED_WORDS = 20_000
"""The mean and the principal axes are those of so many words from the start, where the commonest are."""


def compressed(words: Sequence[str], matrix: Float32s) -> Embeddings:
    """Centre the directions of some vectors, and keep their first principal components, at length 1.

    A vector of zeros stays so. Of two words that are the same in NFC, the first counts.
    """
    table = KeyTable()
    numbers = table.add(string_keys(joined(normalize("NFC", word).replace("\n", " ") for word in words)))
    _, firsts = np.unique(numbers, return_index=True)
    with repeatable_algebra():
        fitted = unit_rows(matrix[:_FITTED_WORDS])
        mean = fitted.mean(axis=0)
        axes = np.linalg.svd(fitted - mean, full_matrices=False).Vh[:MOST_DIMENSIONS]
        codes = np.zeros((len(table) + 1, len(axes)), np.int8)
        for part in blocks(len(firsts), matrix.shape[1]):
            rows = unit_rows(matrix[firsts[part]])
            centred = (rows - mean) * rows.any(axis=1, keepdims=True)
            codes[1:][part] = np.rint(STEPS * unit_rows(centred @ axes.T))
    return Embeddings(HashedRows(table, codes.view(np.uint8)))
