"""How the library tells its caller what is going on, without printing."""

import logging
from collections.abc import Callable
from typing import NamedTuple

log = logging.getLogger("wordkin")


class Progress(NamedTuple):
    """A report from a long job, which its `progress` function is called with.

    Attributes:
        task: What is being done, such as "Training".
        fraction: The share of the task that is done, or None if its length is unknown.
        status: A few words on how it is going, such as the perplexity so far.
    """

    task: str
    fraction: float | None
    status: str


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """Do nothing with a report, for callers that want none."""


def plural(number: int, noun: str) -> str:
    """Count a noun in words, as in "1,200 classes" or "1 class"."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"
