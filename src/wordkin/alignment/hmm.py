"""Link posteriors under a hidden Markov model of jumps, by scaled forward-backward.

The state is the position of the last link. Position 0 is the start, and the one after the words is the end.
A word comes from null and keeps the state, or follows a jump: a near one, whose length has a probability
that depends on the class of the word that it leaves, or a far one to any position alike.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import CellGrid, PairBatch, cell_at, grid_of
from wordkin.alignment.positions import DirectionResult
from wordkin.core.arrays import Float32s, Matrix, UInt32s
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.rows import zero_rows

LOWEST_JUMP, NEAR_JUMPS = -7, 16
"""The near jumps have the lengths from -7 to 8."""
JUMP_KINDS = NEAR_JUMPS + 1
"""A table of jumps has a column for each near length, and a last one for all far jumps."""
START_CLASS = 0
"""The first jump of a sentence leaves no word, so it has this class of its own."""

_FAR = NEAR_JUMPS
_PAD = SHORT


class JumpModel(NamedTuple):
    """The transitions of one direction."""

    probabilities: Matrix[np.float64]
    """It has a row for each class, and a column for each kind of jump."""
    class_of: UInt32s
    null: float
    """This is the prior probability that a word comes from null."""
    counts: Matrix[np.float64]
    """The expected jumps are added to this, unless it has no rows."""


class JumpTrellis(NamedTuple):
    """The workspace of forward-backward. Its rows of positions lie between zeros, for jumps off the ends."""

    moves: Matrix[np.float32]
    """moves[k, i] is the probability of leaving i by jump k. A far one's is for each destination."""
    emissions: Matrix[np.float32]
    linked: Matrix[np.float32]
    """This is the forward probability of a link from each word to each position."""
    states: Matrix[np.float32]
    """This is the forward probability of each state before each word."""
    ahead: Matrix[np.float32]
    """These are the emissions times the backward probabilities."""
    backward: Matrix[np.float32]
    scales: Float32s


def trellis_for(batch: PairBatch) -> JumpTrellis:
    """Allocate a workspace that fits the longest pair of a batch."""
    is_used = np.diff(batch.cell_starts) > 0
    longest = max(
        int(np.diff(starts)[is_used].max(initial=0)) for starts in (batch.source_starts, batch.target_starts)
    )
    moves, backward = (zero_rows(rows, longest + 2 + 2 * _PAD) for rows in (JUMP_KINDS, 1))
    emissions, linked, states, ahead = (zero_rows(longest + 2, moves.shape[1]) for _ in range(4))
    return JumpTrellis(moves, emissions, linked, states, ahead, backward, np.empty(longest + 1, np.float32))


@kernel
def hmm_posteriors(
    batch: PairBatch,
    cells: Matrix[np.float32],
    direction: int,
    jumps: JumpModel,
    result: DirectionResult,
    trellis: JumpTrellis,
) -> None:
    """Turn one column of `cells` from translation probabilities into the posteriors of links."""
    generated_starts, given_starts = (
        (batch.source_starts, batch.target_starts)
        if direction
        else (batch.target_starts, batch.source_starts)
    )
    for pair in range(len(batch.cell_starts) - 1):
        grid = grid_of(batch, pair, direction)
        if grid.generated:
            given = (batch.target if direction else batch.source)[given_starts[pair] : given_starts[pair + 1]]
            nulls = result.nulls[generated_starts[pair] : generated_starts[pair + 1]]
            end = _PAD + (len(given) + 2 + SHORT - 1) // SHORT * SHORT
            _set_moves(trellis, given, jumps, end)
            _set_emissions(trellis, cells[:, direction], grid, 1 - jumps.null, end)
            result.log_probs[pair] = _forward(trellis, nulls, jumps.null, end)
            _backward(trellis, nulls, jumps.null, end)
            for j in range(len(nulls)):
                nulls[j], links = 1, trellis.linked[j, _PAD + 1 :]
                for i in range(len(given)):
                    cells[cell_at(grid, j, i), direction] = links[i]
                    nulls[j] -= links[i]
            if len(jumps.counts):
                _count_jumps(trellis, given, jumps, len(nulls) + 1, end)


@inline
def _class_at(position: int, given: UInt32s, jumps: JumpModel) -> int:
    return int(jumps.class_of[given[position - 1]]) if position else START_CLASS


@inline
def _set_moves(trellis: JumpTrellis, given: UInt32s, jumps: JumpModel, end: int) -> None:
    """Fill in a sentence's transitions. The near jumps that stay inside it share all the near mass."""
    zeros, last = lanes.repeat_short(0), len(given) + 1
    for first in range(_PAD, end + _PAD, SHORT):
        for k in range(JUMP_KINDS):
            lanes.store(trellis.moves[k], first, zeros)
        lanes.store(trellis.states[0], first, zeros)
    for position in range(last):
        row = jumps.probabilities[_class_at(position, given, jumps)]
        landing = range(
            max(1 - position - LOWEST_JUMP, 0), min(last + 1 - position - LOWEST_JUMP, NEAR_JUMPS)
        )
        total = 0.0
        for k in landing:
            total += row[k]
        for k in landing:
            trellis.moves[k, _PAD + position] = row[k] * ((1 - row[_FAR]) / total)
        trellis.moves[_FAR, _PAD + position] = row[_FAR] / last
    trellis.states[0, _PAD] = 1


@inline
def _set_emissions(trellis: JumpTrellis, cells: Float32s, grid: CellGrid, linking: float, end: int) -> None:
    """Copy in a pair's translation probabilities. One more step, after the words, must reach the end."""
    for j in range(grid.generated + 1):
        for first in range(_PAD, end, SHORT):
            lanes.store(trellis.emissions[j], first, lanes.repeat_short(0))
    for j in range(grid.generated):
        emissions = trellis.emissions[j, _PAD + 1 :]
        for i in range(grid.given):
            emissions[i] = cells[cell_at(grid, j, i)] * np.float32(linking)
    trellis.emissions[grid.generated, _PAD + grid.given + 1] = 1


@inline
def _forward(trellis: JumpTrellis, nulls: Float32s, null: float, end: int) -> float:
    """Run the forward pass, and return the log likelihood. Odd and even jumps are summed apart, for speed."""
    log_total, product = 0.0, 1.0
    for j in range(len(nulls) + 1):
        before, after, linked = trellis.states[j], trellis.states[j + 1], trellis.linked[j]
        far, sums = _dot(before, trellis.moves[_FAR], end), lanes.repeat_short(0)
        staying = null * nulls[j] if j < len(nulls) else 0.0
        for first in range(_PAD, end, SHORT):
            even, odd = lanes.repeat_short(far), lanes.repeat_short(0)
            for k in range(0, NEAR_JUMPS, 2):
                origin = first - LOWEST_JUMP - k
                even = even + lanes.load_short(before, origin) * lanes.load_short(trellis.moves[k], origin)
                odd = odd + lanes.load_short(before, origin - 1) * lanes.load_short(
                    trellis.moves[k + 1], origin - 1
                )
            links = (even + odd) * lanes.load_short(trellis.emissions[j], first)
            states = links + lanes.load_short(before, first) * staying
            lanes.store(linked, first, links)
            lanes.store(after, first, states)
            sums = sums + states
        total = lanes.total(sums)
        trellis.scales[j] = scale = 1 / total
        for first in range(_PAD, end, SHORT):
            lanes.store(after, first, lanes.load_short(after, first) * scale)
        lanes.store(after, end, lanes.repeat_short(0))
        product *= total
        if product < 1e-200:
            log_total, product = log_total + math.log(product), 1.0
    return log_total + math.log(product)


@inline
def _backward(trellis: JumpTrellis, nulls: Float32s, null: float, end: int) -> None:
    """Run the backward pass, which leaves the posteriors in `linked`."""
    backward = trellis.backward[0]
    for first in range(_PAD, end, SHORT):
        lanes.store(backward, first, lanes.repeat_short(1))
    for j in range(len(nulls), -1, -1):
        ahead, sums = trellis.ahead[j], lanes.repeat_short(0)
        for first in range(_PAD, end, SHORT):
            scaled = lanes.load_short(backward, first) * trellis.scales[j]
            lanes.store(trellis.linked[j], first, lanes.load_short(trellis.linked[j], first) * scaled)
            onward = lanes.load_short(trellis.emissions[j], first) * scaled
            lanes.store(ahead, first, onward)
            sums = sums + onward
        lanes.store(ahead, end, lanes.repeat_short(0))
        staying = null * nulls[j] * trellis.scales[j] if j < len(nulls) else 0.0
        trellis.scales[j] = anywhere = lanes.total(sums)
        for first in range(_PAD, end, SHORT):
            even = lanes.load_short(trellis.moves[_FAR], first) * anywhere
            odd = lanes.load_short(backward, first) * staying
            for k in range(0, NEAR_JUMPS, 2):
                landing = first + LOWEST_JUMP + k
                even = even + lanes.load_short(ahead, landing) * lanes.load_short(trellis.moves[k], first)
                odd = odd + lanes.load_short(ahead, landing + 1) * lanes.load_short(
                    trellis.moves[k + 1], first
                )
            lanes.store(backward, first, even + odd)


@inline
def _count_jumps(trellis: JumpTrellis, given: UInt32s, jumps: JumpModel, steps: int, end: int) -> None:
    """Add up the expected jumps. `_backward` has left the sum of each row of `ahead` in `scales`."""
    for first in range(_PAD, end, SHORT):
        for k in range(JUMP_KINDS):
            sums = lanes.repeat_short(0)
            for j in range(steps):
                onward = (
                    lanes.load_short(trellis.ahead[j], first + LOWEST_JUMP + k)
                    if k < NEAR_JUMPS
                    else lanes.repeat_short(trellis.scales[j])
                )
                sums = sums + lanes.load_short(trellis.states[j], first) * onward
            lanes.store(trellis.moves[k], first, sums * lanes.load_short(trellis.moves[k], first))
    for position in range(len(given) + 1):
        counts = jumps.counts[_class_at(position, given, jumps)]
        for k in range(JUMP_KINDS):
            counts[k] += trellis.moves[k, _PAD + position]


@inline
def _dot(left: Float32s, right: Float32s, end: int) -> float:
    sums = lanes.repeat_short(0)
    for first in range(_PAD, end, SHORT):
        sums = sums + lanes.load_short(left, first) * lanes.load_short(right, first)
    return lanes.total(sums)
