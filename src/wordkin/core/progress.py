"""How the library tells its caller what is going on, without printing."""

import logging
from collections.abc import Callable
from typing import NamedTuple

log = logging.getLogger("wordkin")


class Progress(NamedTuple):
    """One report from a long job."""

    task: str
    fraction: float | None
    """The share of the task that is done, or None if its length is unknown."""
    status: str


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The default for callers that want no reports."""


def plural(number: int, noun: str) -> str:
    """plural(1200, "class") is "1,200 classes"."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"
