"""Rules, and how their meanings are set aside so that phrases pack on syntax alone."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from wordkin.semantics.grammars.cfg.unification import Frozen, Graph, Sort

WORD = "'"
"""It starts the symbol of a word, since a category may have the same spelling."""


class Rule(NamedTuple):
    head: str
    body: tuple[str, ...]
    whole: Frozen = ()
    """The head's category, and then those in the body. Empty in a grammar without features."""
    syntax: Frozen = ()
    """The part of that which decides where the rule applies."""
    sense: Hashable = None
    """Rules that make the same phrase from the same parts give one parse, unless this differs."""


def with_syntax(rules: Sequence[Rule], feature: str | None) -> list[Rule]:
    """`feature` holds the meanings. If any rule tests one, they must stay in the syntax of all."""
    if feature and all(_only_builds(rule.whole, feature) for rule in rules):
        return _separated(rules, feature)
    return [rule._replace(syntax=rule.whole) for rule in rules]


def _split(whole: Frozen, feature: str) -> tuple[Graph, list[int], list[int]]:
    """Each category without its meaning, and each meaning."""
    graph, categories, meanings = Graph(), [], []
    for category in graph.thaw(whole):
        features = graph.features(category)
        meanings.append(features.pop(feature) if feature in features else graph.new(Sort.VARIABLE))
        categories.append(graph.structure(features))
    return graph, categories, meanings


def _open_cells(frozen: Frozen) -> int:
    return sum(cell.sort in (Sort.VARIABLE, Sort.STRUCTURE) for cell in frozen)


def _are_apart(graph: Graph, first: list[int], second: list[int]) -> bool:
    """Whether they share nothing that unification could change."""
    together, *apart = (_open_cells(graph.freeze(roots)) for roots in (first + second, first, second))
    return together == sum(apart)


def _only_builds(whole: Frozen, feature: str) -> bool:
    """Whether each meaning in the body is a variable of its own, which accepts anything."""
    graph, categories, (_, *below) = _split(whole, feature)
    variables = {graph.find(place) for place in below if graph[place].sort is Sort.VARIABLE}
    return len(variables) == len(below) and _are_apart(graph, categories, below)


def _separated(rules: Sequence[Rule], feature: str) -> list[Rule]:
    """If any meaning uses another feature, a rule can change it from above by settling that feature."""
    splits = [_split(rule.whole, feature) for rule in rules]
    are_apart = all(_are_apart(*split) for split in splits)
    return [
        rule._replace(
            syntax=graph.freeze(categories), sense=graph.freeze(meanings) if are_apart else rule.whole
        )
        for rule, (graph, categories, meanings) in zip(rules, splits, strict=True)
    ]
