"""The best one-to-one links that a bracketing inversion transduction grammar can derive.

A box is a span of each sentence. Its best total is that of a smaller box inside it, of a single link,
or of two boxes that share its corner, in the same order on both sides or inverted. Only boxes that
cut off little are split, which is the pruning.
"""

from typing import Any, NamedTuple

import numpy as np

from wordkin.alignment.link_formats import Link
from wordkin.core.arrays import Float32s
from wordkin.kernels.decorators import inline, kernel

LONGEST_BRACKETED = 80

_BEAM = 4.0
"""The most gain that may lie in a box's rows or columns but outside it. A sure link gains under 1."""


class _Chart(NamedTuple):
    gains: Float32s
    sums: Float32s
    """sums[i, j] adds up gains[:i, :j]."""
    best: Float32s
    """By the number of each span."""


class _Box(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int


def best_bracketing(gains: Float32s) -> list[Link]:
    """Words that gain from no link are left out first, as the grammar can insert and delete anywhere."""
    rows, columns = (np.flatnonzero((gains > 0).any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return []
    gains = np.ascontiguousarray(gains[np.ix_(rows, columns)].clip(0), np.float32)
    sums = np.pad(gains.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    chart = _Chart(gains, sums, np.zeros([(n + 1) * (n + 2) // 2 for n in gains.shape], np.float32))
    for height in range(1, len(rows) + 1):
        _fill(chart, height)
    links, waiting = [], [_Box(0, len(rows), 0, len(columns))]
    while waiting:
        box = waiting.pop()
        total, first, second = _best_way(chart, box)
        if total > 0 and first == box:
            links.append((int(rows[box.top]), int(columns[box.left])))
        elif total > 0:
            waiting += [_Box(*part) for part in (first, second) if part[0] < part[1] and part[2] < part[3]]
    return sorted(links)


@kernel
def _fill(chart: _Chart, height: int) -> None:
    rows, columns = chart.gains.shape
    for top in range(rows - height + 1):
        for right in range(1, columns + 1):
            for left in range(right - 1, -1, -1):
                box = _Box(top, top + height, left, right)
                chart.best[_span(top, top + height), _span(left, right)] = _best_parts(chart, box)[0]


@kernel
def _best_way(chart: _Chart, box: _Box) -> tuple[float, _Box, _Box]:
    return _best_parts(chart, box)


@inline
def _best_parts(chart: _Chart, box: _Box) -> tuple[float, _Box, _Box]:
    """The total, and the two boxes that make it. A single link is its own first."""
    top, bottom, left, right = box
    nothing = _Box(top, top, left, left)
    if bottom - top == 1 == right - left:
        return np.float64(chart.gains[top, left]), box, nothing
    total, first, second, inside = -1.0, nothing, nothing, _sum(chart, box)
    least_lost = inside
    for inner in (
        _Box(top + 1, bottom, left, right),
        _Box(top, bottom - 1, left, right),
        _Box(top, bottom, left + 1, right),
        _Box(top, bottom, left, right - 1),
    ):
        least_lost = min(least_lost, inside - _sum(chart, inner))
        if _best(chart, inner) > total:
            total, first = _best(chart, inner), inner
    rows, columns = chart.gains.shape
    bands = _sum(chart, _Box(top, bottom, 0 * left, columns)) + _sum(chart, _Box(0 * top, rows, left, right))
    if least_lost > 1e-4 and bands - 2 * inside <= _BEAM:
        for row in range(top + 1, bottom):
            for column in range(left + 1, right):
                for upper, lower in (
                    (_Box(top, row, left, column), _Box(row, bottom, column, right)),
                    (_Box(top, row, column, right), _Box(row, bottom, left, column)),
                ):
                    if _best(chart, upper) + _best(chart, lower) > total:
                        total, first, second = _best(chart, upper) + _best(chart, lower), upper, lower
    return total, first, second


@inline
def _span(start: int, stop: int) -> np.uint64:
    return np.uint64(stop * (stop + 1) // 2 + start)


@inline
def _best(chart: _Chart, box: _Box) -> Any:
    return chart.best[_span(box.top, box.bottom), _span(box.left, box.right)]


@inline
def _sum(chart: _Chart, box: _Box) -> Any:
    above, below = chart.sums[np.uint64(box.top)], chart.sums[np.uint64(box.bottom)]
    left, right = np.uint64(box.left), np.uint64(box.right)
    return below[right] - below[left] - above[right] + above[left]
