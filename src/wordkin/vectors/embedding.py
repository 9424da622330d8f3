"""From a table of context counts to dense vectors."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from wordkin.core.arrays import Float32s
from wordkin.core.threads import Workers
from wordkin.vectors.algebra import blocks, repeatable_algebra, unit_rows
from wordkin.vectors.options import EmbeddingOptions

_FITTED_WORDS = 20_000
"""The SVD is fitted to this many of the commonest words, and the rest are only projected."""
_SMOOTHING = 50
"""This is added to each column's sum, or a context seen once would weigh as much in the SVD as "the"."""


def embed(table: csr_array, options: EmbeddingOptions, workers: Workers) -> Float32s:
    """Make a vector for each row of the table. The table is overwritten."""
    if options["weight"] == "sqrt":
        np.sqrt(table.data, out=table.data)
    elif options["weight"] == "ppmi":
        _weigh_by_ppmi(table)
    if not options["dimensions"]:
        weights: Float32s = table.astype(np.float32).toarray()
        return weights
    with repeatable_algebra():
        return _reduced(table, options["dimensions"], workers)


def _weigh_by_ppmi(table: csr_array) -> None:
    """Replace each count N[w, c] by its positive PMI, which is max(0, ln(N[w, c] N / (N[w] N[c])))."""
    of_words, of_contexts = table.sum(axis=1), table.sum(axis=0)
    table.data *= of_words.sum()
    table.data /= np.repeat(of_words, np.diff(table.indptr)) * of_contexts[table.indices]
    np.log(np.maximum(table.data, 1, out=table.data), out=table.data)


def _reduced(table: csr_array, dimensions: int, workers: Workers) -> Float32s:
    """Scale the table's columns, factor it as U S Vᵀ, and return the rows of U S at length 1."""
    table.data /= np.sqrt(table.sum(axis=0) + _SMOOTHING)[table.indices]
    fitted = table[:_FITTED_WORDS]
    _, singular_values, axes = randomized_svd(
        fitted, min(dimensions, *fitted.shape), n_iter=5, random_state=0
    )
    # A small text has fewer real axes than were asked for. The others are rounding noise, and stay zero.
    real = np.flatnonzero(singular_values > 1e-9 * singular_values[0])
    projection = np.zeros((table.shape[1], dimensions))
    projection[:, real] = axes[real].T
    vectors = np.empty((table.shape[0], dimensions), np.float32)

    def project(rows: slice) -> None:
        vectors[rows] = unit_rows(table[rows] @ projection)

    list(workers.map(project, blocks(*vectors.shape)))
    return vectors
