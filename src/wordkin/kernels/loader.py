"""Loading a kernel's machine code into this process, which needs llvmlite and not Numba."""

import ctypes
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from llvmlite import binding as llvm

from wordkin.kernels.cache import cached_code, key_of
from wordkin.kernels.compilables import Compilable
from wordkin.kernels.forks import no_fork
from wordkin.kernels.processors import own_processor

_ENTRY = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.py_object)
"""An entry takes a tuple of arguments, and the error to raise for an index that is out of bounds."""


def entry_of(kernel: Compilable, expected: Iterable[Compilable]) -> Callable[..., Any]:
    """Load a kernel. If it must be compiled first, so are those that are `expected` after it."""
    if (code := cached_code(kernel)) is None:
        from wordkin.kernels.first_run import compiled_code

        code = compiled_code(kernel, expected)
    with no_fork:  # It also lets only one thread link at a time.
        return _ENTRY(_address_of(key_of(kernel), code))


@cache
def _address_of(symbol: str, code: bytes) -> int:
    """Link an object file, only once although several threads may ask, and find its entry."""
    _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    address: int = _engine().get_function_address(symbol)
    return address


@cache
def _engine() -> llvm.ExecutionEngine:
    """Make the linker, which owns all the code that is loaded."""
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), own_processor().target_machine())
