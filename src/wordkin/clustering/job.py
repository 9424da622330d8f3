"""Every method of clustering is given a `Job` besides the counts, and gives back a `Grouping`."""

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
    """A job is what a long computation needs besides its data."""

    seed: int
    workers: Workers
    progress: OnProgress
    checkpoint: Checkpoint | None = None


class Grouping(NamedTuple):
    """A grouping is a method's result, before its classes get their final numbers."""

    class_of: Ints
    """Each word of the counts has a number from 0 that stands for its class."""
    memberships: Callable[[int], Floats] | None = None
    """This takes a word's number, and gives the probability of each class."""
    model_perplexity: float | None = None
    """This is the perplexity under the model that the method maximises, if it has one."""


def check_class_limit(classes: int) -> None:
    """Refuse more than `MOST_CLASSES` classes."""
    if classes > MOST_CLASSES:
        gigabytes = -(-_BYTES_PER_CLASS_PAIR * int(classes) ** 2 // 10**9)
        raise InputError(
            f"{classes:,} classes would need about {gigabytes:,} GB of memory, and the limit is "
            f"{MOST_CLASSES:,} classes. Use fewer."
        )
