"""The cache that keeps compiled kernels between runs.

A kernel is one file: a checksum, and then Numba's pickle of the machine code. Numba's own cache has no
checksum, so it runs damaged code, and has an index that processes compiling at once can corrupt.
"""

import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from wordkin.core.progress import log
from wordkin.core.temporaries import temporary_beside

_CHECKSUM_BYTES = 8
_TYPICAL_BYTES = 1 << 16


class KernelCache(NullCache):  # type: ignore[misc]
    """Numba asks this for a kernel's code before it compiles, and hands it the code afterwards."""

    _has_failed = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder, self._name = _cache_folder(), f"{function.__module__}.{function.__name__}"
        # The folder's name does not cover a kernel outside the package, such as a test's.
        self._source = xxh3_64_hexdigest(Path(function.__code__.co_filename).read_bytes())

    def load_overload(self, signature: object, context: object) -> object:
        path = self._path(signature)
        if code := _read(path):
            return CompileResult._rebuild(context, *pickle.loads(code))
        # A trial write shows, before the wait, which of the two notices is true.
        self._write(path, bytes(_TYPICAL_BYTES))
        if not KernelCache._has_failed:
            _announce_compilation()
        return None

    def save_overload(self, signature: object, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # The code holds addresses that only this process has.
            return
        path, code = self._path(signature), dumps(compiled._reduce())
        self._write(path, _checksum(path, code) + code)

    def _path(self, signature: object) -> Path:
        key = xxh3_64_hexdigest(repr((self._source, signature)).encode())
        return self._folder / f"{self._name}-{key}.kernel"

    def _write(self, path: Path, content: bytes) -> None:
        """Replace a file whole. The first failure gets a warning, and the run goes on."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with temporary_beside(path) as (temporary, file):
                file.write(content)
                file.close()
                temporary.replace(path)
        except OSError as error:
            if not KernelCache._has_failed:
                log.warning(
                    f"Compiling kernels, as every run will: {self._folder.parent} cannot be written "
                    f"({error.strerror}). Set WORDKIN_CACHE_DIR to a folder that can."
                )
            KernelCache._has_failed = True


def _read(path: Path) -> bytes | None:
    """Return the code in a file, or None if the file is missing, unreadable or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    stored, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return code if stored == _checksum(path, code) else None


def _checksum(path: Path, code: bytes) -> bytes:
    """Hash the name too, so that one kernel's file cannot pass for another's."""
    return xxh3_64_digest(path.name.encode() + code)


@functools.cache
def _announce_compilation() -> None:
    log.info("Compiling kernels for this processor. It takes some seconds, and later runs skip it.")


@functools.cache
def _cache_folder() -> Path:
    """Name a folder for all that shapes the machine code, since kernels inline pieces from other files."""
    config = numba.config
    processor = (config.CPU_NAME, config.CPU_FEATURES, llvm.get_host_cpu_features().flatten())
    toolchain = (sys.version, numba.__version__, config.BOUNDSCHECK, llvm.get_host_cpu_name())
    digest = hashlib.sha256(repr((processor, toolchain)).encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("WORDKIN_CACHE_DIR") or user_cache_path("wordkin")
    return Path(root, digest.hexdigest()[:16]).absolute()
