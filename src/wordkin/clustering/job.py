"""What every method of clustering is given besides the counts, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple

from wordkin.clustering.checkpoints import Checkpoint
from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress
from wordkin.core.threads import Workers

MOST_CLASSES = 20_000
_BYTES_PER_CLASS_PAIR = 12


class Job(NamedTuple):
    seed: int
    workers: Workers
    progress: OnProgress
    checkpoint: Checkpoint | None = None


class Grouping(NamedTuple):
    class_of: Ints
    """For each word of the counts, a number from 0 that stands for its class."""
    memberships: Callable[[int], Floats] | None = None
    """From a word's number to the probability of each class."""
    model_perplexity: float | None = None
    """Under the model that the method maximises, if it has one."""


def check_limit(classes: int) -> None:
    if classes > MOST_CLASSES:
        gigabytes = -(-_BYTES_PER_CLASS_PAIR * int(classes) ** 2 // 10**9)
        raise InputError(
            f"{classes:,} classes would need about {gigabytes:,} GB of memory, and the limit is "
            f"{MOST_CLASSES:,} classes. Use fewer."
        )
