"""Comparisons of an unknown with a known number, which a sorted list answers by bisection.

Without this, to find that nothing is larger than x, or to count what is, would take a scan for each x.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from wordkin.semantics.logic.nodes import COMPARISONS, Kind
from wordkin.semantics.worlds.formulas import Formula, Operand, free_in_operand


class SortedEntities(NamedTuple):
    """Some entities, in the order of a number that each has, from the least to the greatest."""

    values: list[Decimal]
    entities: list[str]


class Bound(NamedTuple):
    """A comparison that keeps an unknown variable above a limit, or below it."""

    formula: Formula
    variable: int
    limit: Operand
    is_lower: bool
    is_strict: bool

    def sort(self, pairs: Iterable[tuple[Decimal | None, str]]) -> SortedEntities:
        """Sort entities by their numbers. One that has several keeps the likeliest to be within the bound."""
        in_order = sorted((value, entity) for value, entity in pairs if value is not None)
        best = {entity: value for value, entity in (in_order if self.is_lower else reversed(in_order))}
        entities = sorted(best, key=best.__getitem__)
        return SortedEntities([best[entity] for entity in entities], entities)

    def places(self, values: list[Decimal], limit: Decimal | int | None) -> range:
        """Find the sorted values that satisfy the comparison. A limit that is no number makes it false."""
        if limit is None:
            return range(0 if self.formula.is_positive else len(values))
        cut = (bisect_right if self.is_lower == self.is_strict else bisect_left)(values, limit)
        return range(cut, len(values)) if self.is_lower else range(cut)


def bounds_in(conjuncts: list[Formula], known: frozenset[int]) -> Iterator[Bound]:
    """Find the comparisons of a relation's unknown with a limit that follows from known variables."""
    related = {each for part in conjuncts if is_fact(part) for each in part.free} - known
    for formula in conjuncts:
        if formula.kind in COMPARISONS:
            left, right = formula.operands
            is_greater = formula.kind in (Kind.GREATER, Kind.AT_LEAST)
            is_strict = formula.kind in (Kind.GREATER, Kind.LESS)
            for variable, limit, is_lower in (left, right, is_greater), (right, left, not is_greater):
                inputs = free_in_operand(limit)
                if isinstance(variable, int) and variable in related and inputs and inputs <= known:
                    # The negation of n > m is n <= m, which differs both in direction and in strictness.
                    holds = formula.is_positive
                    yield Bound(formula, variable, limit, is_lower == holds, is_strict == holds)


def is_fact(formula: Formula) -> bool:
    """Tell whether a formula says that a relation holds."""
    return formula.kind is Kind.APPLICATION and formula.is_positive
