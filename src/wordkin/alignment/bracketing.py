"""The best one-to-one links that a bracketing inversion transduction grammar can derive.

A box is a span of each sentence. Its best total is that of a smaller box inside it, of a single link,
or of two boxes that share its corner, in the same order on both sides or inverted. Only boxes that
cut off little are split, which is the pruning.
"""

from typing import Any, NamedTuple

import numpy as np

from wordkin.alignment.link_formats import Link
from wordkin.core.arrays import Float32s, Matrix
from wordkin.kernels.decorators import inline, kernel

LONGEST_BRACKETED = 80
"""A pair with more words than this on either side is too slow to bracket."""

_BEAM = 4.0
"""At most this gain may lie in a split box's rows or columns but outside it. A sure link gains under 1."""


class _BracketingChart(NamedTuple):
    """The gain of each link, and the best total of each box."""

    gains: Matrix[np.float32]
    sums: Matrix[np.float32]
    """sums[i, j] adds up gains[:i, :j]."""
    best: Matrix[np.float32]
    """It has a row for each source span and a column for each target span, as `_span` numbers them."""


class _SpanPair(NamedTuple):
    """A box: the source words from `top` up to `bottom`, and the target words from `left` up to `right`."""

    top: int
    bottom: int
    left: int
    right: int


def best_bracketing(gains: Float32s) -> list[Link]:
    """Find the derivable links with the greatest total gain. `gains` has a row for each source word.

    Words that gain from no link are left out first, as the grammar can insert and delete anywhere.
    """
    rows, columns = (np.flatnonzero((gains > 0).any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return []
    gains = np.ascontiguousarray(gains[np.ix_(rows, columns)].clip(0), np.float32)
    sums = np.pad(gains.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    chart = _BracketingChart(gains, sums, np.zeros([(n + 1) * (n + 2) // 2 for n in gains.shape], np.float32))
    for height in range(1, len(rows) + 1):
        _fill(chart, height)
    links, waiting = [], [_SpanPair(0, len(rows), 0, len(columns))]
    while waiting:
        box = waiting.pop()
        total, *parts = _best_way(chart, box)
        first, second = map(_SpanPair._make, parts)
        if total > 0 and first == box:
            links.append((int(rows[box.top]), int(columns[box.left])))
        elif total > 0:
            waiting += [part for part in (first, second) if part.top < part.bottom and part.left < part.right]
    return sorted(links)


@kernel
def _fill(chart: _BracketingChart, height: int) -> None:
    """Find the best total of every box with `height` source words."""
    rows, columns = chart.gains.shape
    for top in range(rows - height + 1):
        for right in range(1, columns + 1):
            for left in range(right - 1, -1, -1):
                box = _SpanPair(top, top + height, left, right)
                total, _, _ = _best_parts(chart, box)
                chart.best[_span(top, top + height), _span(left, right)] = total


@kernel
def _best_way(chart: _BracketingChart, box: _SpanPair) -> tuple[float, _SpanPair, _SpanPair]:
    """Let Python call `_best_parts`, to trace the best tree back. It gets the boxes as plain tuples."""
    return _best_parts(chart, box)


@inline
def _best_parts(chart: _BracketingChart, box: _SpanPair) -> tuple[float, _SpanPair, _SpanPair]:
    """Find a box's best total, and the two boxes that make it. A single link is its own first part."""
    top, bottom, left, right = box
    nothing = _SpanPair(top, top, left, left)
    if bottom - top == 1 == right - left:
        return np.float64(chart.gains[top, left]), box, nothing
    total, first, second, inside = -1.0, nothing, nothing, _sum(chart, box)
    least_lost = inside
    for inner in (
        _SpanPair(top + 1, bottom, left, right),
        _SpanPair(top, bottom - 1, left, right),
        _SpanPair(top, bottom, left + 1, right),
        _SpanPair(top, bottom, left, right - 1),
    ):
        least_lost = min(least_lost, inside - _sum(chart, inner))
        if _best(chart, inner) > total:
            total, first = _best(chart, inner), inner
    rows, columns = chart.gains.shape
    # Each `0 *` makes an ordinary integer, where a plain 0 would have a literal type of its own in Numba.
    in_rows = _sum(chart, _SpanPair(top, bottom, 0 * left, columns))
    in_columns = _sum(chart, _SpanPair(0 * top, rows, left, right))
    if least_lost > 1e-4 and in_rows + in_columns - 2 * inside <= _BEAM:
        for row in range(top + 1, bottom):
            for column in range(left + 1, right):
                for upper, lower in (
                    (_SpanPair(top, row, left, column), _SpanPair(row, bottom, column, right)),
                    (_SpanPair(top, row, column, right), _SpanPair(row, bottom, left, column)),
                ):
                    if _best(chart, upper) + _best(chart, lower) > total:
                        total, first, second = _best(chart, upper) + _best(chart, lower), upper, lower
    return total, first, second


@inline
def _span(start: int, stop: int) -> np.uint64:
    return np.uint64(stop * (stop + 1) // 2 + start)


@inline
def _best(chart: _BracketingChart, box: _SpanPair) -> Any:
    return chart.best[_span(box.top, box.bottom), _span(box.left, box.right)]


@inline
def _sum(chart: _BracketingChart, box: _SpanPair) -> Any:
    above, below = chart.sums[np.uint64(box.top)], chart.sums[np.uint64(box.bottom)]
    left, right = np.uint64(box.left), np.uint64(box.right)
    return below[right] - below[left] - above[right] + above[left]
