"""The cache that keeps compiled kernels between runs.

It has a folder for each processor and compiler, and in that a file for each kernel: a checksum, and then an
object file. A file's name covers all that its kernel is made from, so no file is ever out of date.
"""

import os
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import llvmlite
from llvmlite import binding as llvm
from platformdirs import user_cache_path
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from wordkin.core.temporaries import temporary_beside
from wordkin.kernels.compilables import Compilable, fingerprint_of
from wordkin.kernels.forks import no_fork
from wordkin.kernels.processors import Processor, usable_processors
from wordkin.kernels.signatures import signature_of

CHECKS_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK", "") not in ("", "0")

_CHECKSUM_BYTES = 8
_TYPICAL_BYTES = 1 << 14
_DAY = 24 * 60 * 60
_UNUSED_DAYS = 30
_FOLDER_PATTERN = "[0-9a-f]" * 16
_FILE_PATTERNS = "*.kernel", ".wordkin-*.tmp"
"""A program that ends while a kernel is being saved leaves the temporary file."""
_COMPILER_SOURCES = "compiler/*.py", "lanes.py", "processors.py", "signatures.py"
"""These files shape the code of kernels that do not name anything in them."""


class KernelFile(NamedTuple):
    """This is the place in the cache for one kernel's code."""

    path: Path

    def read(self) -> bytes | None:
        """Return the code, or None if the file is missing, unreadable or damaged."""
        try:
            content = self.path.read_bytes()
        except OSError:
            return None
        stored, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return code if stored == self._checksum(code) else None

    def write(self, code: bytes) -> None:
        """Replace the file whole, so that other processes never see a part of it."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with no_fork, temporary_beside(self.path) as (temporary, file):
            file.write(self._checksum(code) + code)
            file.close()
            temporary.replace(self.path)

    def try_writing(self) -> None:
        """Raise the `OSError` that writing the code would raise."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with no_fork, temporary_beside(self.path) as (_, file):
            file.write(bytes(_TYPICAL_BYTES))
            file.flush()

    def mark_as_used(self) -> None:
        with suppress(OSError):
            if _days_unused(self.path) > 1:
                os.utime(self.path)

    def _checksum(self, code: bytes) -> bytes:
        """Hash the names too, so that a file cannot pass for that of another kernel or processor."""
        return xxh3_64_digest(f"{self.path.parent.name}/{self.path.name}".encode() + code)


@cache
def key_of(kernel: Compilable) -> str:
    """Name a kernel's machine code by its signature and its fingerprint."""
    return f"{kernel.name}-{fingerprint_of((kernel, signature_of(kernel.function)))}"


def file_of(kernel: Compilable, processor: Processor) -> KernelFile:
    return KernelFile(_folder_of(processor) / f"{key_of(kernel)}.kernel")


def cached_code(kernel: Compilable) -> bytes | None:
    """Find the fastest code for a kernel that the cache has and this machine can run."""
    for processor in usable_processors():
        file = file_of(kernel, processor)
        if code := file.read():
            file.mark_as_used()
            return code
    return None


@cache
def cache_folder() -> Path:
    return Path(os.environ.get("WORDKIN_CACHE_DIR") or user_cache_path("wordkin")).absolute()


def prune() -> None:
    """Remove the kernels that no run has used for a month, and the folders which that leaves empty."""
    for folder in cache_folder().glob(_FOLDER_PATTERN):
        with suppress(OSError):
            files = [path for pattern in _FILE_PATTERNS for path in folder.glob(pattern)]
            if stale := [path for path in files if _days_unused(path) > _UNUSED_DAYS]:
                for path in stale:
                    path.unlink()
                folder.rmdir()


def _days_unused(path: Path) -> float:
    return (time.time() - path.stat().st_mtime) / _DAY


@cache
def _folder_of(processor: Processor) -> Path:
    """Name a folder for what shapes the code of every kernel. Each Numba has an llvmlite of its own."""
    tools = sys.implementation.cache_tag, llvmlite.__version__, llvm.get_process_triple(), CHECKS_BOUNDS
    paths = [path for pattern in _COMPILER_SOURCES for path in Path(__file__).parent.glob(pattern)]
    sources = [path.read_bytes() for path in sorted(paths)]
    return cache_folder() / xxh3_64_hexdigest(b"".join([repr((processor, tools)).encode(), *sources]))
