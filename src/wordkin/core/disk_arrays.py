"""Arrays in temporary files. The files have no names, so even a killed process leaves none."""

import mmap
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.errors import OutputError
from wordkin.core.progress import log


class DiskArray:
    """An array that is read and written in slices, and whose file is deleted with it.

    Threads may read it, and `write` to separate slices, at once. Only one thread may `append`.
    """

    def __init__(self, dtype: DTypeLike = np.uint32, length: int = 0) -> None:
        """Start with `length` zeros, which take no room on the disk."""
        self._dtype, self._length = np.dtype(dtype), length
        with _explaining_failure():
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            self._file.truncate(length * self._dtype.itemsize)

    def __len__(self) -> int:
        return self._length

    def append(self, values: NDArray[Any]) -> None:
        """Add values at the end."""
        self.write(self._length, values)
        self._length += len(values)

    def write(self, start: int, values: NDArray[Any]) -> None:
        """Replace the values from `start` on."""
        rest, offset = _bytes_of(np.ascontiguousarray(values, self._dtype.base)), start * self._dtype.itemsize
        with _explaining_failure():
            while rest:
                written = os.pwrite(self._file.fileno(), rest, offset)
                rest, offset = rest[written:], offset + written

    def read(self, start: int, stop: int) -> NDArray[Any]:
        """Copy a slice into memory. As with any slice, `stop` may be past the end."""
        return self.read_pieces(np.array([start]), np.array([min(stop, self._length) - start]))

    def read_pieces(self, starts: Ints, lengths: Ints) -> NDArray[Any]:
        """Copy several slices into one array."""
        values, itemsize = np.empty(lengths.sum(), self._dtype), self._dtype.itemsize
        rest, descriptor = _bytes_of(values), self._file.fileno()
        with _explaining_failure():
            for offset, size in zip((starts * itemsize).tolist(), (lengths * itemsize).tolist(), strict=True):
                if size and os.preadv(descriptor, [rest[:size]], offset) != size:
                    raise OSError("a file was cut short")
                rest = rest[size:]
        return values

    def mapped(self) -> NDArray[Any]:
        """Map the whole array into memory, read-only. The file then lasts as long as the result."""
        with _explaining_failure():
            return np.frombuffer(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ), self._dtype)


def temporary_folder() -> str:
    """Tell where the files go. Python silently passes over a TMPDIR that it cannot use, so warn of that."""
    folder, wanted = _usable_folder(), os.environ.get("TMPDIR")
    if wanted and Path(wanted).resolve() != Path(folder).resolve():
        log.warning(
            f"TMPDIR is {wanted}, but temporary files go to {folder}. Check that it is a folder with room, "
            "which you may write to."
        )
    return folder


def concatenated(pieces: Iterable[UInt32s], room: float) -> UInt32s:
    """Join pieces in memory or, if they take more than `room` bytes, in a file that is then mapped."""
    pieces, held, size = iter(pieces), [], 0
    for piece in pieces:
        held.append(piece)
        size += piece.nbytes
        if size > room:
            return _on_disk(held, pieces)
    return np.concatenate(held)


def _on_disk(held: list[UInt32s], rest: Iterator[UInt32s]) -> UInt32s:
    whole = DiskArray()
    for piece in chain((held.pop(0) for _ in range(len(held))), rest):
        whole.append(piece)
    return whole.mapped()


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _usable_folder() -> str:
    try:
        return tempfile.gettempdir()
    except OSError as error:
        raise OutputError("No folder can take temporary files. Set TMPDIR to one with room.") from error


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"{_usable_folder()}: cannot keep temporary files there: {error.strerror or error}. "
            "Set TMPDIR to a folder with more room."
        ) from error
