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

_TAKES_TUPLE = 1
"""This is Python's `METH_VARARGS`."""


class _MethodDefinition(ctypes.Structure):
    """This is Python's `PyMethodDef`, from which it makes a built-in function."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)
_keep_for_ever = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))


def entry_of(kernel: Compilable, expected: Iterable[Compilable]) -> Callable[..., Any]:
    """Load a kernel. If it must be compiled first, so are those that are `expected` after it."""
    if (code := cached_code(kernel)) is None:
        from wordkin.kernels.first_run import compiled_code

        code = compiled_code(kernel, expected)
    with no_fork:  # It also lets only one thread link at a time.
        return _as_builtin(kernel.name, _address_of(key_of(kernel), code))


def _as_builtin(name: str, address: int) -> Callable[..., Any]:
    """Make an entry a built-in function, which costs far less to call than one of `ctypes`.

    An entry's first parameter, the function's `self`, is the error to raise for an index out of bounds.
    """
    definition = _MethodDefinition(name.encode(), address, _TAKES_TUPLE, None)
    _keep_for_ever(definition)  # The function reads it even as it is destroyed, when Python exits.
    function: Callable[..., Any] = _new_function(ctypes.addressof(definition), IndexError, None)
    return function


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
