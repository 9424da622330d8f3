"""A cache that a model can hold, of what it has worked out for each distinct word."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_ENTRIES = 1 << 15


class BoundedCache(Generic[Key, Value]):
    """A cache starts afresh when it is full, and when it is pickled. Threads may share it."""

    def __init__(self) -> None:
        self._values: dict[Key, Value] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return BoundedCache, ()

    def values_of(self, keys: Sequence[Key], work_out: Callable[[list[Key]], Sequence[Value]]) -> list[Value]:
        """List the value of each key. `work_out` is given the keys that are new, all at once."""
        values = self._values  # Nothing is ever taken out of this, whatever other threads do meanwhile.
        if new := [key for key in keys if key not in values]:
            values.update(zip(new, work_out(new), strict=True))
            if len(values) > _MOST_ENTRIES:
                self._values = {}
        return list(map(values.__getitem__, keys))
