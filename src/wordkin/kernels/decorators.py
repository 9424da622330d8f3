"""The decorators behind all compiled code.

Compiled code releases the GIL and has no reference counting, so it cannot allocate: callers pass
output arrays in.
"""

import inspect
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np

from wordkin.kernels.compilables import Compilable

Function = TypeVar("Function", bound=Callable[..., Any])

_IS_INTERPRETED = os.environ.get("NUMBA_DISABLE_JIT", "") not in ("", "0")


class Kernel(Compilable):
    """A function that Python calls, and that runs as machine code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._entry: Callable[..., Any] = self._load_and_enter

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not keywords:
            try:
                return self._entry(*arguments)
            except TypeError:  # The arguments did not fit, so nothing has run yet.
                pass
        call = inspect.signature(self.function).bind(*arguments, **keywords)
        call.apply_defaults()
        return self._entry(*_aligned(call.args))

    def loaded(self) -> Callable[..., Any]:
        """Load the machine code if need be, and give its entry."""
        from wordkin.kernels.loader import entry_of

        if self._entry == self._load_and_enter:
            self._entry = entry_of(self, list(_expected))
        return self._entry

    def _load_and_enter(self, *arguments: Any) -> Any:
        return self.loaded()(*arguments)


_expected: dict[Kernel, None] = {}


def kernels_of(module: ModuleType) -> list[Kernel]:
    """List the kernels that a module defines."""
    found = (value for value in vars(module).values() if isinstance(value, Kernel))
    return [each for each in found if each.function.__module__ == module.__name__]


def expect_kernels(*sources: ModuleType | Callable[..., Any]) -> None:
    """Name kernels that a job will call, or their modules, so that a first run compiles them side by side.

    Name first those that take longest to compile.
    """
    for source in sources:
        if isinstance(source, ModuleType):
            _expected.update(dict.fromkeys(kernels_of(source)))
        elif isinstance(source, Kernel):
            _expected[source] = None


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Keep a call under 0.2 s: Ctrl-C waits for it.

    The annotations are its one signature, and arguments that do not fit them raise an error.
    Any array may be read-only, as joblib makes those of a model. So a kernel must never write to a
    model's arrays, or to others that its caller did not allocate: nothing would stop it.
    """
    return function if _IS_INTERPRETED else cast(Function, Kernel(function))


def direct(function: Function) -> Function:
    """Load a kernel now, for a caller who counts nanoseconds. It then takes no keywords and no defaults."""
    return cast(Function, function.loaded()) if isinstance(function, Kernel) else function


def inline(function: Function) -> Function:
    """Compile a piece of a kernel, which costs nothing to call and only compiled code may call."""
    return function if _IS_INTERPRETED else cast(Function, Compilable(function, is_inlined=True))


def subroutine(function: Function) -> Function:
    """Compile a large piece of a kernel once, and not again at each place that calls it."""
    return function if _IS_INTERPRETED else cast(Function, Compilable(function))


def _aligned(argument: Any) -> Any:
    """Copy the read-only arrays in an argument that do not start at a multiple of their items' size."""
    if isinstance(argument, tuple):
        return tuple(map(_aligned, argument))
    if isinstance(argument, np.ndarray) and not argument.flags.aligned and not argument.flags.writeable:
        return np.array(argument)
    return argument
