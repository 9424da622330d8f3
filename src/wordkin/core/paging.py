"""Arrays that stay in files, and going through them without filling memory."""

import mmap
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray


def mapped(file: IO[bytes]) -> memoryview:
    """Map a file into memory. It is marked as writable, as kernels expect, but no write reaches the file."""
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))


def is_mapped(array: NDArray[Any]) -> bool:
    """Tell whether an array lies in a mapped file."""
    return _mapping_of(array) is not None


def in_blocks(array: NDArray[Any], length: int) -> Iterator[NDArray[Any]]:
    """Yield slices of an array. A mapped file's pages are given back on the way, so it must not change."""
    for start in range(0, len(array), length):
        yield array[start : start + length]
        give_back(array)


def taken(array: NDArray[Any], places: NDArray[Any], length: int) -> NDArray[Any]:
    """Give array[places], with about `length` elements of a mapped file in memory at a time."""
    order, values = places.argsort(), np.empty(len(places), array.dtype)
    for group in np.split(order, np.flatnonzero(np.diff(places[order] // length)) + 1):
        values[group] = array[places[group]]
        give_back(array)
    return values


def give_back(*arrays: NDArray[Any]) -> None:
    """Free the pages of the files that any of these arrays lie in. They must not have been changed."""
    if hasattr(mmap, "MADV_DONTNEED"):
        for mapping in filter(None, map(_mapping_of, arrays)):
            mapping.madvise(mmap.MADV_DONTNEED)


def _mapping_of(owner: Any) -> mmap.mmap | None:
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    return owner if isinstance(owner, mmap.mmap) else None
