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
    """A new, open file in the target's folder. It is removed afterwards, unless it has been renamed."""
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


def abandon_temporaries() -> None:
    """Remove them all and let no other thread make one, for a process that is about to exit abruptly."""
    _creating.acquire()
    for path in list(_existing):
        path.unlink(missing_ok=True)
