"""Temporary files that are removed however the work ends."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_existing: set[Path] = set()
_creating = threading.RLock()


@contextmanager
def temporary_beside(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """Open a new file in the target's folder. It is removed afterwards, unless it has been renamed."""
    path = target.with_name(f".wordkin-{os.urandom(6).hex()}.tmp")
    try:
        with _creating:
            _existing.add(path)
            file = path.open("xb")
        with file:
            yield path, file
    finally:
        with suppress(OSError):
            path.unlink()
        _existing.discard(path)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Make `abandon_temporaries` wait for the end of a short block, such as one that renames several."""
    with _creating:
        yield


def abandon_temporaries() -> None:
    """Remove all temporary files and let no thread make another, as the process is about to exit."""
    _creating.acquire()
    for path in list(_existing):
        path.unlink(missing_ok=True)
