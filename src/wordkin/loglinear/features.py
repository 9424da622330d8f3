"""The features of some items, and the scores that weights give them.

An item is what gets a label: a token, or a whole text.
Weights have a row for each feature and a column for each label, padded to a multiple of 8 (`SHORT`).
Row 0 is all zeros, and stands for any feature that the model lacks.
"""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix, UInt32s
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.hints import prefetch
from wordkin.kernels.lanes import SHORT

NO_VALUES = np.zeros(0, np.float32)

_ITEMS_AHEAD = 2
"""The weights of an item are prefetched this many items before they are added up."""
_WORK_PER_CALL = 1 << 27


class Features(NamedTuple):
    """The features of some items, as a sparse matrix in compressed rows."""

    starts: Ints
    """Item i has the features from starts[i] up to starts[i + 1]."""
    rows: UInt32s
    """Each feature is named by its row in the weights."""
    values: Float32s
    """Each feature has a value, unless they are all 1, when this array is empty."""

    @property
    def items(self) -> Ints:
        """The number of the item that each feature belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def every_value(self) -> Float32s:
        """Return the value of each feature, even if they are all 1."""
        return self.values if len(self.values) else np.ones(len(self.rows), np.float32)


def features_from_table(rows: UInt32s) -> Features:
    """Make features from a table with a column for each item, so that all the items have as many."""
    return Features(np.arange(rows.shape[1] + 1) * len(rows), rows.T.ravel(), NO_VALUES)


def side_by_side(first: Features, second: Features) -> Features:
    """Give each item its features from `first`, and then those from `second`."""
    order = np.append(first.items, second.items).argsort(kind="stable")
    values = np.append(first.every_value(), second.every_value())
    return Features(first.starts + second.starts, np.append(first.rows, second.rows)[order], values[order])


def scores_of(features: Features, weights: Float32s) -> Float32s:
    """Return a row for each item, with the sum of its features' weights for each label."""
    scores = np.empty((len(features.starts) - 1, weights.shape[1]), np.float32)
    step = max(_WORK_PER_CALL * len(scores) // (len(features.rows) * weights.shape[1] + 1), 1)
    for start in range(0, len(scores), step):
        part = Features(features.starts[start : start + step + 1], features.rows, features.values)
        add_up(part, weights, scores[start : start + step])
    return scores


@kernel
def add_up(features: Features, weights: Matrix[np.float32], scores: Matrix[np.float32]) -> None:
    """Set each row of `scores` to the sum of its item's weights."""
    for item in range(len(scores)):
        soon = min(item + _ITEMS_AHEAD, len(scores) - 1)
        prefetch_rows(weights, features.rows[features.starts[soon] : features.starts[soon + 1]])
        span = slice(features.starts[item], features.starts[item + 1])
        rows, values = features.rows[span], features.values[span]
        for first in range(0, weights.shape[1], SHORT):
            total = lanes.repeat_short(0)
            if len(values):
                for i in range(len(rows)):
                    total = total + lanes.load_short(weights[rows[i]], first) * values[i]
            else:
                for row in rows:
                    total = total + lanes.load_short(weights[row], first)
            lanes.store(scores[item], first, total)


@inline
def prefetch_rows(weights: Float32s, rows: UInt32s) -> None:
    """Ask the processor to fetch both ends of some rows, which will soon be needed."""
    width = weights.shape[1]
    for row in rows:
        prefetch(weights, row * width)
        prefetch(weights, row * width + width - 1)
