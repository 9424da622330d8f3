"""The two decorators behind all compiled code, and the cache that keeps it between runs.

Compiled code releases the GIL and has no reference counting, so it cannot allocate: callers pass
output arrays in. Call each kernel with one signature only, because two processes that compile
different signatures at once can corrupt Numba's cache.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.core.caching import FunctionCache
from platformdirs import user_cache_path

from wordkin.core.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Keep a call under 0.2 s: Ctrl-C waits for it."""
    compiled = numba.njit(function, **_OPTIONS)
    if folder := _cache_folder():
        usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled._cache = _KernelCache(function)
        finally:
            numba.config.CACHE_DIR = usual_folder
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a piece of a kernel, which costs nothing to call and only kernels may call."""
    return cast(Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: object, context: object) -> object:
        # The base class first imports Numba's whole compiler, which would double start-up time.
        try:
            loaded = self._load_overload(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            loaded = None
            with contextlib.suppress(OSError):
                self.flush()
        if loaded is None:
            _announce_compilation()
        return loaded

    def save_overload(self, signature: object, compiled: object) -> None:
        with contextlib.suppress(OSError):  # A full disk costs the next run time, and no more.
            super().save_overload(signature, compiled)


@functools.cache
def _announce_compilation() -> None:
    log.info("Compiling kernels for this processor. It takes some seconds, and later runs skip it.")


@functools.cache
def _cache_folder() -> Path | None:
    """A folder named for all that shapes the machine code: Numba notices only a kernel's own file."""
    config = numba.config
    processor = (config.CPU_NAME, config.CPU_FEATURES, llvm.get_host_cpu_features().flatten())
    toolchain = (sys.version, numba.__version__, config.BOUNDSCHECK, llvm.get_host_cpu_name())
    digest = hashlib.sha256(repr((processor, toolchain)).encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("WORDKIN_CACHE_DIR") or user_cache_path("wordkin")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        log.info(f"Compiling kernels, as every run will: {root} cannot be written. Set WORDKIN_CACHE_DIR.")
        return None
    return folder
