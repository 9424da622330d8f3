"""What a run does when the cache lacks a kernel: it says so, compiles it, and keeps it for later runs."""

import multiprocessing
import os
from collections.abc import Iterable

from wordkin.core.progress import log, work_clock
from wordkin.kernels.cache import cache_folder, cached_code, file_of, prune
from wordkin.kernels.compilables import Compilable
from wordkin.kernels.compiler_pool import CompilerPool
from wordkin.kernels.compiler_process import CompilerProcess
from wordkin.kernels.processors import own_processor

_notices: dict[str, object] = {}
_pools: dict[int, CompilerPool] = {}
"""Each process has its own pool, since a forked child has none of its parent's threads."""


def compiled_code(kernel: Compilable, expected: Iterable[Compilable]) -> bytes:
    """Wait for a kernel's code. Other cores meanwhile compile the kernels that are `expected` after it."""
    with work_clock.stopped():
        _announce(kernel)
        # A worker of joblib, Dask or multiprocessing shares the cores and the memory with others like it.
        threads = 1 if multiprocessing.parent_process() else None
        pool = _pools.setdefault(os.getpid(), CompilerPool(_compile_and_keep, threads))
        code = pool.submit(kernel, is_urgent=True)
        for other in expected:
            if cached_code(other) is None:
                pool.submit(other, is_urgent=False)
        return code.result()


def _compile_and_keep(compiler: CompilerProcess, kernel: Compilable) -> bytes:
    # Another program may have compiled it while it waited its turn.
    if (code := cached_code(kernel)) is None:
        code = compiler.compile(kernel, own_processor())
        try:
            file_of(kernel, own_processor()).write(code)
        except OSError as error:
            _warn_of(error)
    return code


def _announce(kernel: Compilable) -> None:
    """Say why there is a wait. A trial write shows, before it, which of the two notices is true."""
    try:
        file_of(kernel, own_processor()).try_writing()
    except OSError as error:
        _warn_of(error)
    if "warning" not in _notices and _is_first("compiling"):
        log.info("Compiling kernels for this processor. It takes some seconds, and later runs skip it.")
        prune()


def _warn_of(error: OSError) -> None:
    if _is_first("warning"):
        log.warning(
            f"Compiling kernels, as every run will: {cache_folder()} cannot be written ({error.strerror}). "
            "Set WORDKIN_CACHE_DIR to a folder that can."
        )


def _is_first(notice: str) -> bool:
    """Be true only once for each notice, however many threads ask at the same time."""
    return _notices.setdefault(notice, claim := object()) is claim
