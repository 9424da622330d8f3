"""Rules, and how their meanings are set aside so that phrases pack on syntax alone."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from wordkin.semantics.grammars.cfg.fresh_variables import fresh_names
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
    log10: float = 0.0
    """In a weighted grammar, this is the log10 of the rule's probability."""


def with_syntax(rules: Sequence[Production], feature: str | None) -> list[Production]:
    """Give each rule its syntax, which leaves out the meanings in `feature` unless some rule tests one."""
    if feature and _meanings_always_unify(rules, feature):
        return _separated(rules, feature)
    # While parsing, each @x looks like any other, so rules that seem to make one meaning may make two.
    has_fresh = any(fresh_names(rule.categories) for rule in rules)
    return [
        rule._replace(syntax=rule.categories, meaning_key=rule.categories if has_fresh else None)
        for rule in rules
    ]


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


def _meanings_always_unify(rules: Sequence[Production], feature: str) -> bool:
    """Tell whether no rule can fail for the meaning of a part.

    A rule that takes a meaning apart, as in SEM=[CORE=?c, STORE=?s], would fail on one that is no structure.
    """
    taken_apart, maybe_no_structure = set(), set()
    passed_to: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        graph, categories, (own, *below) = _split(rule.categories, feature)
        if not _only_builds(graph, categories, below):
            return False
        symbol_of = dict(zip(below, (each for each in rule.body if not each.startswith(WORD)), strict=True))
        taken_apart |= {symbol_of[place] for place in below if graph[place].sort is Sort.STRUCTURE}
        has_meaning = feature in graph.features(graph.copy_in(rule.categories)[0])
        if own in symbol_of:
            passed_to[symbol_of[own]].add(rule.head)
        elif has_meaning and graph[own].sort is not Sort.STRUCTURE:
            maybe_no_structure.add(rule.head)
    waiting = list(maybe_no_structure)
    while waiting:
        heads = passed_to.pop(waiting.pop(), set())
        maybe_no_structure |= heads
        waiting += heads
    return taken_apart.isdisjoint(maybe_no_structure)


def _only_builds(graph: FeatureGraph, categories: list[int], below: list[int]) -> bool:
    """Tell whether each meaning in a rule's body is a variable of its own, or a structure of such."""
    parts = [
        part
        for place in below
        for part in (graph[place].links if graph[place].sort is Sort.STRUCTURE else [place])
    ]
    variables = {graph.find(place) for place in parts if graph[place].sort is Sort.VARIABLE}
    return len(variables) == len(parts) and _are_apart(graph, categories, below)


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
