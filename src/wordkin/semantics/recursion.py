"""Recursion to any depth.

A function that returns `Recursive` writes each recursive call as `result = yield function(...)`. `run`
keeps the stack, so users' terms and trees never meet Python's limit.
"""

from collections.abc import Generator, Iterable
from typing import Any, TypeVar

from wordkin.core.errors import InputError

Result = TypeVar("Result")
Recursive = Generator[Any, Any, Result]

MOST_CALLS = 5_000_000


def run(call: Recursive[Result]) -> Result:
    """Run a recursive function to its end, and return its result."""
    stack: list[Recursive[Any]] = [call]
    result: Any = None
    for _ in range(2 * MOST_CALLS):
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as returned:
            stack.pop()
            if not stack:
                return returned.value  # type: ignore[no-any-return]
            result = returned.value
    raise InputError(f"one result takes over {MOST_CALLS:,} steps to build. Give a smaller input.")


def each(calls: Iterable[Recursive[Result]]) -> Recursive[list[Result]]:
    """Make several calls, and list their results. It stands in for a comprehension, which cannot yield."""
    results = []
    for call in calls:
        results.append((yield call))
    return results
