"""A kernel's one signature, which is read from the annotations of its parameters and its result."""

from collections.abc import Callable, Iterator
from functools import cache
from types import NoneType
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np


class ArrayKind(NamedTuple):
    """This describes the arrays that a parameter takes, which must also be contiguous."""

    dtype: np.dtype[Any]
    dimensions: int


class TupleKind(NamedTuple):
    """This describes the tuples that a parameter takes."""

    python_class: type
    items: tuple["Kind", ...]


Kind = ArrayKind | TupleKind | type[int] | type[float] | type[None]


class KernelSignature(NamedTuple):
    parameters: TupleKind
    result: Kind


def signature_of(function: Callable[..., Any]) -> KernelSignature:
    """Read what a kernel takes and gives. Every parameter needs an annotation."""
    annotations = get_type_hints(function, include_extras=True)
    result = _kind_of(annotations.pop("return", NoneType))
    if result not in (bool, NoneType) and not set(leaves(result)) <= {int, float}:
        raise TypeError(f"The kernel {function.__name__} may return only None, a bool or numbers.")
    return KernelSignature(TupleKind(tuple, tuple(map(_kind_of, annotations.values()))), result)


@cache
def _kind_of(annotation: Any) -> Kind:
    if annotation in (bool, int, float, NoneType):
        number: Kind = annotation
        return number
    array, dimensions = get_args(annotation) if get_origin(annotation) is Annotated else (annotation, 1)
    if get_origin(array) is np.ndarray:
        _, dtype = get_args(array)
        return ArrayKind(np.dtype(*get_args(dtype)), dimensions)
    if get_origin(annotation) is tuple:
        return TupleKind(tuple, tuple(map(_kind_of, get_args(annotation))))
    if hasattr(annotation, "_fields"):
        fields = get_type_hints(annotation, include_extras=True)
        return TupleKind(annotation, tuple(map(_kind_of, fields.values())))
    raise TypeError(f"A kernel takes numbers, the arrays of core/arrays.py and tuples, but not {annotation}.")


def leaves(kind: Kind) -> Iterator[Kind]:
    """Yield the numbers and arrays of a kind in order, however deep in tuples they are."""
    if isinstance(kind, TupleKind):
        for item in kind.items:
            yield from leaves(item)
    else:
        yield kind
