"""From a table of context counts to dense vectors."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from wordkin.core.arrays import Float32s
from wordkin.core.threads import Workers
from wordkin.vectors.algebra import blocks, repeatable_algebra, unit_rows
from wordkin.vectors.recipe import Recipe

_FITTED_WORDS = 20_000
"""The commonest words choose the axes, and the rest are only projected."""
_SMOOTHING = 50
"""Without it, a context seen once would count as much as "the", and rare words would capture the SVD."""


def embed(table: csr_array, recipe: Recipe, workers: Workers) -> Float32s:
    """A vector for each row of the table, which is used up."""
    if recipe.weight == "sqrt":
        np.sqrt(table.data, out=table.data)
    elif recipe.weight == "ppmi":
        _weigh_by_ppmi(table)
    if not recipe.dimensions:
        weights: Float32s = table.astype(np.float32).toarray()
        return weights
    with repeatable_algebra():
        return _reduced(table, recipe.dimensions, workers)


def _weigh_by_ppmi(table: csr_array) -> None:
    """max(0, ln(N[w, c] N / (N[w] N[c])))."""
    of_words, of_contexts = table.sum(axis=1), table.sum(axis=0)
    table.data *= of_words.sum()
    table.data /= np.repeat(of_words, np.diff(table.indptr)) * of_contexts[table.indices]
    np.log(np.maximum(table.data, 1, out=table.data), out=table.data)


def _reduced(table: csr_array, dimensions: int, workers: Workers) -> Float32s:
    """The rows of U S, where U S Vᵀ is the table with its columns evened out, at unit length."""
    table.data /= np.sqrt(table.sum(axis=0) + _SMOOTHING)[table.indices]
    fitted = table[:_FITTED_WORDS]
    _, strengths, axes = randomized_svd(fitted, min(dimensions, *fitted.shape), n_iter=5, random_state=0)
    # A small text has fewer real axes than were asked for. The others are rounding noise, and stay zero.
    real = np.flatnonzero(strengths > 1e-9 * strengths[0])
    projection = np.zeros((table.shape[1], dimensions))
    projection[:, real] = axes[real].T
    vectors = np.empty((table.shape[0], dimensions), np.float32)

    def project(rows: slice) -> None:
        vectors[rows] = unit_rows(table[rows] @ projection)

    list(workers.map(project, blocks(*vectors.shape)))
    return vectors
