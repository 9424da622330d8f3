"""A checkpoint is a file in which a long search keeps its state, to go on after it is killed."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.core.archive import (
    Archive,
    Contents,
    Format,
    is_archive_file,
    packed_words,
    read_model_file,
    write_archive,
)
from wordkin.core.errors import InputError
from wordkin.core.progress import log
from wordkin.core.reading import FilePath
from wordkin.core.writing import check_destination, is_stream
from wordkin.counting.counts import WordCounts

FORMAT = Format("checkpoint", 2)

_LEAST_SECONDS = 0.5
_WORK_PER_SAVE = 20
_GROUPS = 251
"""A text is identified by the bigrams of so many groups of words, which a Dask cluster can count too."""


class Checkpoint:
    """This reads and verifies the file if it exists, and replaces it as the search goes on."""

    def __init__(self, path: FilePath) -> None:
        if is_stream(path) or (_has_content(path) and not is_archive_file(path)):
            raise InputError(f"{path}: this is not a checkpoint, and will not be replaced. Name a new file.")
        check_destination(path)
        self._path, self._job, self._next_save = path, "", 0.0
        self._saved = read_model_file(path, FORMAT) if is_archive_file(path) else None
        if self._saved:
            self._saved.expect(FORMAT)
            is_whole = self._saved.setting("digest", str) == _digest(self._saved.arrays)
            self._saved.require(is_whole, "its arrays have changed")
            settings = dict(self._saved.settings)
            self._saved.require(
                settings.pop("seal", None) == _settings_digest(settings), "its header has changed"
            )

    def resume(self, counts: WordCounts, *options: object) -> Archive | None:
        """Return what an earlier run of the same job saved, if anything, and refuse another job's file.

        A job is identified by its counts and by the `repr` of its options. So renaming a type or a field
        in those options makes older checkpoints unusable.
        """
        arrays: dict[str, NDArray[Any]] = {
            "words": packed_words(counts.words),
            "frequencies": counts.frequencies,
            **counts.grouped(np.arange(len(counts.frequencies)) % _GROUPS)._asdict(),
        }
        self._job = _digest(arrays, counts.distinct_bigrams, *options)
        if self._saved:
            if self._saved.setting("job", str) != self._job:
                raise self.mismatch()
            log.info(f"Going on from {self._path}.")
        return self._saved

    def mismatch(self) -> InputError:
        """Make the error for a checkpoint of another job."""
        return InputError(
            f"{self._path}: this checkpoint is of another text, or other options. "
            "Repeat the first command, or delete the file to start afresh."
        )

    def save_if_due(self, state: Callable[[], Contents], is_last: bool) -> None:
        """Save the state, unless saving would then take over a twentieth of the time."""
        if (start := time.monotonic()) >= self._next_save or is_last:
            settings, arrays = state()
            arrays = {key: array.ravel() for key, array in arrays.items()}
            settings |= {"job": self._job, "digest": _digest(arrays)}
            write_archive(self._path, FORMAT, settings | {"seal": _settings_digest(settings)}, arrays)
            self._next_save = start + max(_LEAST_SECONDS, _WORK_PER_SAVE * (time.monotonic() - start))


def stored_like(archive: Archive, key: str, template: NDArray[Any], below: int | None = None) -> NDArray[Any]:
    """Read an array of the same type and shape as `template`. If it holds indexes, they are under `below`."""
    array = archive.vector(key, template.dtype.type)
    archive.require(array.size == template.size, f"the array {key!r} has the wrong size")
    archive.require(below is None or ((array >= 0) & (array < below)).all(), f"{key!r} is out of range")
    return array.reshape(template.shape)


def _has_content(path: FilePath) -> bool:
    return Path(path).exists() and Path(path).stat().st_size > 0


def _settings_digest(settings: Mapping[str, Any]) -> str:
    return _digest({}, json.dumps(settings, sort_keys=True))


def _digest(arrays: Mapping[str, NDArray[Any]], *others: object) -> str:
    digest = hashlib.sha256(repr(others).encode())
    for key in sorted(arrays):
        digest.update(arrays[key].data)
    return digest.hexdigest()
