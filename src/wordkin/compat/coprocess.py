"""Reading and writing for a program that another feeds a line at a time, and then waits for its answer."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from wordkin.core.errors import InputError
from wordkin.core.writing import writing

_LINES_PER_WRITE = 1024


def arriving_lines() -> Iterator[bytes]:
    """Yield each line of standard input as soon as it is whole. Other readers wait to fill a block."""
    if sys.stdin is None:
        raise InputError("standard input: it is closed. Name a file, or pipe the input in.")
    for line in sys.stdin.buffer:
        yield line.removeprefix("\ufeff".encode()).rstrip(b"\r\n")


def write_answers(lines: Iterable[bytes], *, is_awaited: bool) -> None:
    """Write lines to standard output. If they are awaited, each is sent before the next is worked out."""
    lines = iter(lines)
    while batch := list(islice(lines, 1 if is_awaited else _LINES_PER_WRITE)):
        with writing("-") as write:
            write(b"\n".join([*batch, b""]))
