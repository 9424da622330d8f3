"""Taking a conjunction apart, so that a planner can choose the order of its conjuncts."""

from collections.abc import Iterable, Iterator

from wordkin.semantics.logic.nodes import Kind
from wordkin.semantics.worlds.formulas import Formula

Variables = frozenset[int]


def conjuncts_of(formula: Formula) -> list[Formula]:
    """List the parts of a conjunction, or any other formula by itself."""
    return list(formula.parts) if formula.kind is Kind.AND else [formula]


def conjuncts_inside(quantified: Formula) -> list[Formula]:
    """List the conjuncts that the variables of an EXISTS or an IOTA must satisfy."""
    return [conjunct for part in quantified.parts for conjunct in conjuncts_of(part)]


def is_existential(formula: Formula) -> bool:
    """Tell whether a formula says that its variables have some values."""
    return formula.kind in (Kind.EXISTS, Kind.IOTA) and formula.is_positive


def opened(conjuncts: Iterable[Formula], known: Variables) -> Iterator[Formula]:
    """Take comparisons out of their quantifiers, so that their variables can come in any order."""
    for conjunct in conjuncts:
        if is_existential(conjunct) and not conjunct.free <= known:
            inner = list(opened(conjuncts_inside(conjunct), known))
            if conjunct.kind is Kind.IOTA or any(part.operands for part in inner):
                yield from inner
                continue
        yield conjunct


def is_compound(formula: Formula) -> bool:
    """Tell whether a formula takes more to test than one look-up."""
    return bool(formula.parts or formula.operands)


def connected_groups(conjuncts: list[Formula], known: Variables) -> list[list[Formula]]:
    """Split conjuncts into groups that share no unknown variable."""
    groups: dict[Variables, list[Formula]] = {}
    for conjunct in conjuncts:
        variables, members = conjunct.free - known, [conjunct]
        for others in [others for others in groups if others & variables]:
            variables, members = variables | others, groups.pop(others) + members
        groups[variables] = members
    return list(groups.values())
