"""Results to standard output; notices, summaries and progress to standard error."""

import json
import logging
import math
import shutil
import sys
import time
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Self

import click

from wordkin.cli.commands import Command
from wordkin.cli.flags import with_flags
from wordkin.core.errors import printable
from wordkin.core.progress import Progress, log, work_clock

_LINES_PER_WRITE = 256
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in range(127, 160)}
"""JSON lets these control characters through, but they could command a terminal."""


def say(*lines: str) -> None:
    """Print lines to standard error."""
    print(*map(printable, lines), sep="\n", file=sys.stderr, flush=True)


def print_result(lines: Iterable[str], output: str = "-") -> None:
    """Write lines as UTF-8, whatever the locale, and as they come."""
    from wordkin.core.writing import writing

    if not lines and output == "-":  # A command with nothing to print has no need of standard output.
        return
    lines = iter(lines)
    with writing(output) as write:
        while batch := list(islice(lines, _LINES_PER_WRITE)):
            write("\n".join([*batch, ""]).encode(errors="surrogateescape"))


def print_page(title: str, *results: object) -> None:
    """Print a web page with the pictures of some results. A string among them is a caption."""
    from wordkin.core.pictures import writing_results

    with writing_results("-", "html", title) as write:
        for result in results:
            write(result)


def print_json(result: Mapping[str, object]) -> None:
    print_result([json.dumps(result, ensure_ascii=False).translate(_JSON_ESCAPES)])


class _Pace:
    """The speed of a task over its last third or more, so that a slow start is soon forgotten."""

    def __init__(self) -> None:
        self._last_fraction = math.inf
        self._started = 0.0
        self._older = self._newer = (0.0, 0.0)

    def seconds_left(self, now: float, fraction: float) -> float | None:
        """Estimate the time that is left, or return None while it is too early to tell."""
        if fraction < self._last_fraction:  # This is the first report, or the task has begun again.
            self._started = now
            self._older = self._newer = (now, fraction)
        self._last_fraction = fraction
        if fraction >= 1.5 * self._newer[1]:
            self._older, self._newer = self._newer, (now, fraction)
        then, done_then = self._older
        if fraction <= done_then or (fraction < 0.1 and now - self._started < 5):
            return None
        return (now - then) / (fraction - done_then) * (1 - fraction)


class Console(logging.Handler):
    """The console shows the library's notices and progress during a `with` block.

    A terminal gets a live bar. A log file gets a line now and then, less often as time goes on.
    """

    def __init__(self, quiet: bool) -> None:
        super().__init__(logging.WARNING if quiet else logging.INFO)
        self._quiet = quiet
        self._started = time.monotonic()
        self._next_report = self._started + (0 if sys.stderr.isatty() else 1)
        self._task, self._pace = "", _Pace()
        self._shows_bar = False
        command = click.get_current_context().command
        self._declarations = command.declarations if isinstance(command, Command) else {}

    def __enter__(self) -> Self:
        log.setLevel(logging.INFO)
        log.addHandler(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")
        log.removeHandler(self)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def emit(self, record: logging.LogRecord) -> None:
        self._draw("")
        message = with_flags(record.getMessage(), self._declarations)
        say(f"Warning: {message}" if record.levelno >= logging.WARNING else message)

    def progress(self, progress: Progress) -> None:
        now, worked = time.monotonic(), work_clock.now()
        if progress.task != self._task:
            self._task, self._pace = progress.task, _Pace()
        left = None if progress.fraction is None else self._pace.seconds_left(worked, progress.fraction)
        if self._quiet or now < self._next_report or (progress.fraction is not None and left is None):
            return
        if sys.stderr.isatty():
            self._next_report = now + 0.1
            self._draw(_describe(progress, left, bar=True))
        else:
            self._next_report = now + min(self.seconds, 60)
            say(_describe(progress, left, bar=False))

    def _draw(self, line: str) -> None:
        """Replace the terminal's last line."""
        if line or self._shows_bar:
            sys.stderr.write(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K")
            sys.stderr.flush()
        self._shows_bar = bool(line)


def _describe(progress: Progress, seconds_left: float | None, bar: bool) -> str:
    if progress.fraction is None or seconds_left is None:
        return f"{progress.task}: {progress.status}"
    minutes, seconds = divmod(round(seconds_left), 60)
    done = f"{'#' * round(20 * progress.fraction):.<20} " if bar else ""
    return f"{progress.task}: {done}{progress.fraction:.0%}, {minutes}:{seconds:02} left, {progress.status}"
