"""A snapshot is a compact copy of the class counts, which stays unchanged while screening reads it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.clustering.exchange.spelling_prior import SpellingTrie, no_spellings, spellings_of
from wordkin.clustering.tables import FIRST_CLASS, WordPartition, padded
from wordkin.core.arrays import Array3D, Float32s, UInt16s
from wordkin.kernels.decorators import kernel
from wordkin.kernels.lanes import WIDTH, aligned_zeros


class Snapshot(NamedTuple):
    """This is all that screening needs to know of the classes."""

    class_of: UInt16s
    rows: Array3D[np.uint16]
    """rows[group, context] has the context's counts with a group of WIDTH classes, for `load_halves`."""
    sizes: Float32s
    size_priors: Float32s
    """A word gets this bonus for being in each class. No word may join a class that has -inf."""
    spellings: SpellingTrie


def empty_snapshot(partition: WordPartition, contexts: int, spelled: Sequence[str]) -> Snapshot:
    """Allocate a snapshot. `spelled` has all the words if their spelling is to count, and otherwise none."""
    width = padded(len(partition.sizes))
    rows = aligned_zeros(width * contexts, np.uint16).reshape(width // WIDTH, contexts, WIDTH)
    sizes, size_priors = aligned_zeros(width, np.float32), aligned_zeros(width, np.float32)
    size_priors[:] = -np.inf
    spellings = spellings_of(spelled, width) if spelled else no_spellings()
    return Snapshot(partition.class_of.copy(), rows, sizes, size_priors, spellings)


@kernel
def copy_sizes(partition: WordPartition, snapshot: Snapshot, prior_weight: float) -> None:
    """Copy the sizes of the classes, and give each a prior of `prior_weight` * ln(its number of words)."""
    for number in range(len(partition.sizes)):
        snapshot.sizes[number] = partition.sizes[number]
        is_open = number >= FIRST_CLASS and partition.members[number] > 0
        snapshot.size_priors[number] = (
            prior_weight * math.log(partition.members[number]) if is_open else -np.inf
        )
