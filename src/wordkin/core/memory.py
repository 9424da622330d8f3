"""How much memory a job may take, and refusing one that would need more."""

import os
import re

from wordkin.core.cgroups import memory_limit
from wordkin.core.errors import InputError

Size = int | str
"""A size is a number of bytes, or text such as "500M" or "4GB"."""

_RUNTIME_BYTES = 150_000_000
"""Python, NumPy and Numba take this much by themselves."""

_SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(i)?)?b?\s*", re.IGNORECASE | re.ASCII)


class Budget:
    """A limit on memory, against which each part of a job says what it holds.

    The default limit is the container's or the machine's.
    """

    def __init__(self, limit: Size | None = None) -> None:
        if limit is not None:
            self._limit, self._whose, self._cure = _bytes_in(limit), "`memory` is", "Raise it"
        elif (allowed := memory_limit()) is not None and allowed < _machine_bytes():
            self._limit, self._whose, self._cure = allowed, "the container's limit is", "Raise it"
        else:
            self._limit, self._whose, self._cure = _machine_bytes(), "there is", "Use a larger machine"
        self._held = {"the runtime": _RUNTIME_BYTES}

    @property
    def free(self) -> int:
        """The number of bytes that no part holds yet."""
        return self._limit - sum(self._held.values())

    def hold(self, part: str, size: int, job: str, cure: str) -> None:
        """Record that a part now holds `size` bytes, and refuse the job if that is too much.

        `cure` tells the user a way to need less.
        """
        self._held[part] = size
        if self.free < 0:
            raise InputError(
                f"{job} needs {_size_in_words(self._limit - self.free)} of memory, "
                f"but {self._whose} {_size_in_words(self._limit)}. {self._cure}, or {cure}."
            )

    def release(self, part: str) -> None:
        """Record that a part holds nothing any more."""
        self._held.pop(part, None)


def _bytes_in(size: Size) -> int:
    if not (match := _SIZE.fullmatch(str(size)[:100])):
        raise InputError(f"`memory` must be a size, such as 500M or 4G, but is {size!r}.")
    number, prefix, is_binary = match.groups()
    power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
    return int(float(number) * (1024 if is_binary else 1000) ** power)


def _machine_bytes() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 1 << 60


def _size_in_words(size: int) -> str:
    """Write a size for a message, rounded up, so that what is said to be needed is enough."""
    if size > 10**10:
        return f"{-(-size // 10**9):,} GB"
    return f"{-(-size // 10**6):,} MB" if size >= 10**6 else f"{size:,} bytes"
