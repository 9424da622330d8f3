"""Rules, and how their meanings are set aside so that phrases pack on syntax alone."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from wordkin.semantics.grammars.cfg.unification import FeatureGraph, FrozenGraph, Sort

WORD = "'"
"""This starts the symbol of a word, since a category may have the same spelling."""


class Production(NamedTuple):
    """One rule of a context-free grammar."""

    head: str
    body: tuple[str, ...]
    categories: FrozenGraph = ()
    """The head's category comes first, and then the body's. A grammar without features has none."""
    syntax: FrozenGraph = ()
    """This is the part of the categories that decides where the rule applies."""
    meaning_key: Hashable = None
    """Rules that make the same phrase from the same parts give one parse, unless this differs."""


def with_syntax(rules: Sequence[Production], feature: str | None) -> list[Production]:
    """Give each rule its syntax, which leaves out the meanings in `feature` unless some rule tests one."""
    if feature and all(_only_builds(rule.categories, feature) for rule in rules):
        return _separated(rules, feature)
    return [rule._replace(syntax=rule.categories) for rule in rules]


def _split(frozen: FrozenGraph, feature: str) -> tuple[FeatureGraph, list[int], list[int]]:
    """Split a rule's categories into each one without its meaning, and each meaning."""
    graph, categories, meanings = FeatureGraph(), [], []
    for category in graph.copy_in(frozen):
        features = graph.features(category)
        meanings.append(features.pop(feature) if feature in features else graph.new(Sort.VARIABLE))
        categories.append(graph.structure(features))
    return graph, categories, meanings


def _open_cells(frozen: FrozenGraph) -> int:
    """Count the cells that unification could change."""
    return sum(cell.sort in (Sort.VARIABLE, Sort.STRUCTURE) for cell in frozen)


def _are_apart(graph: FeatureGraph, first: list[int], second: list[int]) -> bool:
    """Tell whether two lists of structures share nothing that unification could change."""
    together, *apart = (_open_cells(graph.freeze(roots)) for roots in (first + second, first, second))
    return together == sum(apart)


def _only_builds(frozen: FrozenGraph, feature: str) -> bool:
    """Tell whether each meaning in a rule's body is a variable of its own, which accepts anything."""
    graph, categories, (_, *below) = _split(frozen, feature)
    variables = {graph.find(place) for place in below if graph[place].sort is Sort.VARIABLE}
    return len(variables) == len(below) and _are_apart(graph, categories, below)


def _separated(rules: Sequence[Production], feature: str) -> list[Production]:
    """Take the meanings out of each rule's syntax.

    If any meaning uses another feature, a rule can change it from above by settling that feature. Then rules
    are told apart by their whole categories.
    """
    splits = [_split(rule.categories, feature) for rule in rules]
    are_apart = all(_are_apart(*split) for split in splits)
    return [
        rule._replace(
            syntax=graph.freeze(categories),
            meaning_key=graph.freeze(meanings) if are_apart else rule.categories,
        )
        for rule, (graph, categories, meanings) in zip(rules, splits, strict=True)
    ]
