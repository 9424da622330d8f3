"""Fertility, which is how many words of the other sentence a word is linked to.

An HMM cannot count a word's links, so a factor for each word's fertility is joined to it by one round of
belief propagation. The HMM finds posteriors, each factor reweighs its word's links, and the HMM runs again.
"""

import math

import numpy as np

from wordkin.alignment.batches import CellGrid, PairBatch, cell_at, grid_of
from wordkin.alignment.vocabularies import WordProperties
from wordkin.core.arrays import Float32s, Floats, Matrix, UInt32s
from wordkin.kernels.decorators import inline, kernel

FERTILITIES = 6
"""A table of fertilities has a column for each from 0 to 5, and the last stands for any more too."""
FERTILITY_LEVEL = 1
"""The words of a group at this level of prefix share their fertilities."""

_MOST = FERTILITIES - 1
_ORDERINGS = np.array([math.factorial(fertility) for fertility in range(FERTILITIES)])
"""The HMM alone makes fertilities about Poisson, with 1 / n! in their probability, which this cancels."""


def fertility_groups(words: WordProperties, tokens: UInt32s) -> UInt32s:
    """Find each token's row in its side's table of fertilities."""
    groups: UInt32s = words.groups[FERTILITY_LEVEL][tokens]
    return groups


def expected_fertilities(batch: PairBatch, posteriors: Float32s, direction: int) -> Floats:
    """Find how likely each given token is to have each fertility, if its links are independent."""
    found = np.zeros((len(batch.given_tokens(direction)), FERTILITIES))
    _find_fertilities(batch, posteriors, direction, found, _workspace_for(batch))
    return found


def weigh_links(
    batch: PairBatch, posteriors: Float32s, direction: int, fertilities: Float32s, cells: Float32s
) -> None:
    """Multiply one column of `cells` by how much each link would add to the factor of its given token.

    `fertilities` has a row of probabilities for each given token. Its other links are taken to be
    independent, with their `posteriors`.
    """
    _send_messages(batch, posteriors, direction, fertilities * _ORDERINGS, cells, _workspace_for(batch))


def _workspace_for(batch: PairBatch) -> Floats:
    """Allocate a row for each word of the longest sentence that is aligned, and two more."""
    lengths = np.maximum(np.diff(batch.source_starts), np.diff(batch.target_starts))
    return np.empty((lengths[np.diff(batch.cell_starts) > 0].max(initial=0) + 2, FERTILITIES))


@kernel
def _find_fertilities(
    batch: PairBatch,
    posteriors: Matrix[np.float32],
    direction: int,
    found: Matrix[np.float64],
    so_far: Matrix[np.float64],
) -> None:
    starts = batch.target_starts if direction else batch.source_starts
    for pair in range(len(starts) - 1):
        grid = grid_of(batch, pair, direction)
        for i in range(grid.given):
            _count_links(posteriors[:, direction], grid, i, so_far)
            for n in range(FERTILITIES):
                found[starts[pair] + i, n] = so_far[grid.generated, n]


@kernel
def _send_messages(
    batch: PairBatch,
    posteriors: Matrix[np.float32],
    direction: int,
    factors: Matrix[np.float64],
    cells: Matrix[np.float32],
    so_far: Matrix[np.float64],
) -> None:
    """Multiply each link by E[factor | it is made] / E[factor | it is not]."""
    starts = batch.target_starts if direction else batch.source_starts
    # onward[n] is the expected factor, given n links up to and including the generated word j.
    onward = so_far[len(so_far) - 1]
    for pair in range(len(starts) - 1):
        grid = grid_of(batch, pair, direction)
        for i in range(grid.given):
            _count_links(posteriors[:, direction], grid, i, so_far)
            for n in range(FERTILITIES):
                onward[n] = factors[starts[pair] + i, n]
            for j in range(grid.generated - 1, -1, -1):
                cell = cell_at(grid, j, i)
                link, linked, unlinked = min(posteriors[cell, direction], 1.0), 0.0, 0.0
                for n in range(FERTILITIES):
                    one_more = onward[min(n + 1, _MOST)]
                    linked += so_far[j, n] * one_more
                    unlinked += so_far[j, n] * onward[n]
                    onward[n] = (1 - link) * onward[n] + link * one_more
                cells[cell, direction] *= linked / unlinked


@inline
def _count_links(posteriors: Float32s, grid: CellGrid, given: int, so_far: Matrix[np.float64]) -> None:
    """Set so_far[j, n] to the probability that n of the first j generated words link to the given one."""
    for n in range(FERTILITIES):
        so_far[0, n] = n == 0
    for j in range(grid.generated):
        link = min(posteriors[cell_at(grid, j, given)], 1.0)
        before, after = so_far[j], so_far[j + 1]
        after[0] = (1 - link) * before[0]
        for n in range(1, _MOST):
            after[n] = (1 - link) * before[n] + link * before[n - 1]
        after[_MOST] = before[_MOST] + link * before[_MOST - 1]
