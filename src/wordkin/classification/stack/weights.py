"""A table of weights that stores only those that are not 0, so that many labels take little memory."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.archive import Archive
from wordkin.core.arrays import Float32s, Floats, Ints, Matrix, UInt16s
from wordkin.core.threads import slices
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch
from wordkin.loglinear.features import Features
from wordkin.text.columns import starts_of

_WORK_PER_CALL = 1 << 27


class SparseWeights(NamedTuple):
    """A weight for each feature and label, as a sparse matrix in compressed rows. Row 0 is empty."""

    starts: Ints
    """The feature of row r has the weights from starts[r] up to starts[r + 1]."""
    labels: UInt16s
    values: Float32s
    """These have been rounded to 16 bits, so that a file stores them exactly."""

    def scores(self, features: Features, label_count: int) -> Floats:
        """Return a row for each item, with the sum of its features' values times their weights."""
        scores = np.zeros((len(features.starts) - 1, label_count))
        step = _WORK_PER_CALL // label_count
        for part in slices(np.diff(features.starts), range(step, len(features.rows), step)):
            own = features._replace(starts=features.starts[part.start : part.stop + 1])
            _add_weights(own, self, scores[part])
        return scores

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """Return the arrays from which `stored_weights` makes these again."""
        return {
            f"{name}_lengths": np.diff(self.starts[1:]).astype(np.uint16),
            f"{name}_labels": self.labels,
            f"{name}_halves": self.values.astype(np.float16).view(np.uint16),
        }


def stored_weights(archive: Archive, name: str, features: int, label_count: int) -> SparseWeights:
    """Read and check the weights of so many features."""
    lengths, labels, halves = (
        archive.vector(f"{name}_{part}", np.uint16) for part in ("lengths", "labels", "halves")
    )
    values = halves.view(np.float16).astype(np.float32)
    is_whole = len(lengths) == features and lengths.sum() == len(labels) == len(values)
    is_in_range = labels.max(initial=0) < label_count and np.isfinite(values).all()
    archive.require(is_whole and is_in_range, "its weights are broken")
    return SparseWeights(starts_of(np.append(0, lengths)), labels, values)


@kernel
def _add_weights(features: Features, weights: SparseWeights, scores: Matrix[np.float64]) -> None:
    last = len(features.rows) - 1
    for item in range(len(scores)):
        sums = scores[item]
        for place in range(features.starts[item], features.starts[item + 1]):
            prefetch(weights.starts, features.rows[min(place + AHEAD, last)])
            soon = weights.starts[features.rows[min(place + AHEAD // 2, last)]]
            prefetch(weights.labels, soon)
            prefetch(weights.values, soon)
            row, value = features.rows[place], features.values[place]
            span = slice(weights.starts[row], weights.starts[row + 1])
            labels, own = weights.labels[span], weights.values[span]
            for i in range(len(labels)):
                sums[labels[i]] += own[i] * value
