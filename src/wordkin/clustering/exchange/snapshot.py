"""The class counts as screening reads them: compact, and still while it does."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.clustering.exchange.spelling_prior import Spellings, no_spellings, spellings_of
from wordkin.clustering.tables import FIRST_CLASS, Census, padded
from wordkin.core.arrays import Float32s, UInt16s
from wordkin.kernels.decorators import kernel
from wordkin.kernels.lanes import WIDTH, aligned_zeros


class Snapshot(NamedTuple):
    class_of: UInt16s
    rows: UInt16s
    """rows[group, context] has the context's counts with a group of WIDTH classes, for `load_halves`."""
    sizes: Float32s
    pull: Float32s
    """A bonus for being in each class; -inf closes it."""
    spellings: Spellings


def empty_snapshot(census: Census, contexts: int, spelled: Sequence[str]) -> Snapshot:
    """`spelled` has all the words if their spelling is to count, and otherwise none."""
    width = padded(len(census.sizes))
    rows = aligned_zeros(width * contexts, np.uint16).reshape(width // WIDTH, contexts, WIDTH)
    sizes, pull = aligned_zeros(width, np.float32), aligned_zeros(width, np.float32)
    pull[:] = -np.inf
    spellings = spellings_of(spelled, width) if spelled else no_spellings()
    return Snapshot(census.class_of.copy(), rows, sizes, pull, spellings)


@kernel
def copy_census(census: Census, snapshot: Snapshot, pull: float) -> None:
    for number in range(len(census.sizes)):
        snapshot.sizes[number] = census.sizes[number]
        is_open = number >= FIRST_CLASS and census.members[number] > 0
        snapshot.pull[number] = pull * math.log(census.members[number]) if is_open else -np.inf
