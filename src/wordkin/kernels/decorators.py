"""The two decorators behind all compiled code.

Compiled code releases the GIL and has no reference counting, so it cannot allocate: callers pass
output arrays in. Call each kernel with one signature only, because each costs a compilation.
"""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numpy as np

from wordkin.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Keep a call under 0.2 s: Ctrl-C waits for it.

    Any array may be read-only, as joblib makes those of a model. So a kernel must never write to a
    model's arrays, or to others that its caller did not allocate: nothing would stop it.
    """
    compiled = numba.njit(function, **_OPTIONS)
    compiled._cache = KernelCache(function)
    compiled._compile_for_args = partial(_function_for, compiled)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a piece of a kernel, which costs nothing to call and only kernels may call."""
    return cast(Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


def _function_for(compiled: Any, *arguments: Any) -> Any:
    """Give Numba the function to call for arguments that fit no signature it has.

    Read-only arrays are a type of their own to Numba. They go to the code for writable ones, so that a
    kernel keeps one signature, and calls that have none pay nothing.
    """
    if _has_read_only(arguments):
        return lambda *_: compiled(*map(_as_writable, arguments))
    return type(compiled)._compile_for_args(compiled, *arguments)


def _has_read_only(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_has_read_only, value))
    return isinstance(value, np.ndarray) and not value.flags.writeable


def _as_writable(value: Any) -> Any:
    """Mark the arrays in an argument as writable, with no copy, so that processes still share them."""
    if not _has_read_only(value):
        return value
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_as_writable, value))
    if not value.flags.aligned:
        return np.array(value)
    address, _ = value.__array_interface__["data"]
    interface = value.__array_interface__ | {"data": (address, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=value))
