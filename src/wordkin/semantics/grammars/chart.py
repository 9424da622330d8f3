"""What every parser builds: nodes, each with all the ways to make it from others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wordkin.core.errors import InputError

MOST_WAYS = 5_000_000

Way = tuple[Any, ...]
"""A rule, and then the nodes that it joins, two at most."""


class Node:
    """One with no label is part of a rule: it only gathers children, and its ways have None for a rule."""

    __slots__ = "end", "label", "start", "ways"

    def __init__(self, label: Any, start: int, end: int, way: Way) -> None:
        self.label, self.start, self.end, self.ways = label, start, end, [way]


NO_CHILDREN = Node(None, 0, 0, (None,))


class Chart(NamedTuple):
    roots: Sequence[Node]
    phrases: Sequence[Node] = ()
    """All that were found, each after its parts. They explain a failure."""
    stopped_at: int | None = None
    """The first word that no rule could take, for a parser that goes from left to right."""


def check_effort(ways: int) -> None:
    if ways > MOST_WAYS:
        raise InputError(
            f"it takes over {MOST_WAYS:,} steps to parse, which is the limit. Split the sentence."
        )
