"""Checking a run's several output files before the work starts."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from wordkin.core.errors import OutputError
from wordkin.core.writing import check_destination, is_stream


def check_destinations(
    outputs: Iterable[str], inputs: Sequence[str | None], folder: Path | None = None
) -> None:
    """Refuse an output that cannot be written, or that is an input or another output.

    `folder` is to be made after the work, so that a run that fails leaves none behind.
    """
    to_make = _missing_folders(folder) if folder else set()
    taken = set(to_make)
    for output in outputs:
        file = Path(os.path.realpath(output))
        if file.parent not in to_make:
            check_destination(output, filter(None, inputs))
        if file in taken and not is_stream(output):
            raise OutputError(f"{output}: two outputs would have this name. Give each its own.")
        taken.add(file)


def _missing_folders(folder: Path) -> set[Path]:
    missing, nearest = set(), Path(os.path.realpath(folder))
    while not os.path.lexists(nearest):
        missing.add(nearest)
        nearest = nearest.parent
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise OutputError(f"{folder}: {nearest} is not a folder that you can write in. Choose another place.")
    return missing
