"""What every parser builds: nodes, each with all the ways to make it from others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wordkin.core.errors import InputError

MOST_PARSE_STEPS = 5_000_000

Backpointer = tuple[Any, ...]
"""A backpointer is one way to make a node: a rule, and then the nodes that it joins, two at most."""


class ChartNode:
    """A phrase over the words from `start` up to `end`, shared by all the parses that have it.

    A node with no label is a partly matched rule. It only gathers children, and its backpointers have None
    for a rule.
    """

    __slots__ = "backpointers", "end", "label", "start"

    def __init__(self, label: Any, start: int, end: int, backpointer: Backpointer) -> None:
        self.label, self.start, self.end, self.backpointers = label, start, end, [backpointer]


NO_CHILDREN = ChartNode(label=None, start=0, end=0, backpointer=(None,))


class GrammarChart(NamedTuple):
    """All that a parser found in one sentence."""

    roots: Sequence[ChartNode]
    """These nodes are the parses of the whole sentence."""
    phrases: Sequence[ChartNode] = ()
    """Every phrase that was found is here, each after its parts. They explain a failure."""
    stopped_at: int | None = None
    """A parser that goes from left to right gives the first word that no rule could take."""


def check_steps(steps: int) -> None:
    """Stop a parse that has taken too many steps."""
    if steps > MOST_PARSE_STEPS:
        raise InputError(
            f"it takes over {MOST_PARSE_STEPS:,} steps to parse, which is the limit. Split the sentence."
        )
