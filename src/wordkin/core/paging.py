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
    mapping = _mapping_of(array) if hasattr(mmap, "MADV_DONTNEED") else None
    for start in range(0, len(array), length):
        yield array[start : start + length]
        if mapping:
            mapping.madvise(mmap.MADV_DONTNEED)


def _mapping_of(owner: Any) -> mmap.mmap | None:
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    return owner if isinstance(owner, mmap.mmap) else None
