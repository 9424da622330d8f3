"""A function that is marked for compiling, and a fingerprint of all that its machine code is made from."""

from collections.abc import Callable, Iterator
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest


class Compilable:
    """A function that kernels may call. Only a `Kernel` can be called from Python too."""

    def __init__(self, function: Callable[..., Any], *, is_inlined: bool = False) -> None:
        self.function, self.is_inlined = function, is_inlined
        self.name = f"{function.__module__}.{function.__name__}"

    @cached_property
    def fingerprint(self) -> str:
        """This is a hash of the function's code, and of each constant, type and function that it names."""
        code = self.function.__code__
        named = _named_in(self.function.__globals__, set(_names(code)))
        # Its own name may be among those of the attributes that it uses.
        others = [(name, value) for name, value in named if value is not self]
        return fingerprint_of((self.name, self.is_inlined, code, self.function.__defaults__, *others))


def fingerprint_of(value: object) -> str:
    """Hash some code, constants and types."""
    return xxh3_64_hexdigest(_described(value).encode())


def _names(code: CodeType) -> Iterator[str]:
    """Yield the names of the globals and attributes that some code uses."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _named_in(namespace: dict[str, Any], names: set[str]) -> Iterator[tuple[str, object]]:
    """Yield what the names stand for. For `lanes.WIDTH`, both `lanes` and `WIDTH` are among them."""
    for name in sorted(names & namespace.keys()):
        yield name, (value := namespace[name])
        if isinstance(value, ModuleType) and value.__name__.startswith("wordkin."):
            yield from _named_in(vars(value), names - {name})


def _described(value: Any) -> str:
    """Spell out a value whole, in the same way in every process, and wherever wordkin is installed."""
    match value:
        case Compilable():
            return value.fingerprint
        case CodeType():
            return repr((value.co_code, value.co_names, value.co_varnames, _described(value.co_consts)))
        case str() | int() | None:
            return repr(value)
        case tuple():
            items = ", ".join(map(_described, value))
            return f"{type(value).__name__}{getattr(value, '_fields', '')}({items})"
        case np.ndarray() | np.generic():
            return repr((value.dtype.str, value.shape, value.tobytes()))
        case _ if hasattr(value, "__name__"):  # A module, a class, or a function that `compiler/` implements.
            fields = getattr(value, "_fields", ()), *getattr(value, "_field_defaults", {}).values()
            return _described((getattr(value, "__module__", ""), value.__name__, fields))
        case _:
            return repr(value)
