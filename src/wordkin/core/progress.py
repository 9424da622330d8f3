"""How the library tells its caller what is going on, without printing."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


class _WorkClock:
    """A clock for estimates of the time left, which stands still while any thread waits for the compiler."""

    def __init__(self) -> None:
        self._lock, self._waiting = threading.Lock(), 0
        self._stopped_at = self._seconds_lost = 0.0

    def now(self) -> float:
        with self._lock:
            return (self._stopped_at if self._waiting else time.monotonic()) - self._seconds_lost

    @contextmanager
    def stopped(self) -> Iterator[None]:
        with self._lock:
            if not self._waiting:
                self._stopped_at = time.monotonic()
            self._waiting += 1
        try:
            yield
        finally:
            with self._lock:
                self._waiting -= 1
                if not self._waiting:
                    self._seconds_lost += time.monotonic() - self._stopped_at


work_clock = _WorkClock()


def plural(number: int, noun: str) -> str:
    """Count a noun in words, as in "1,200 classes" or "1 class"."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"
