"""First-order formulas in the form that joins want: names looked up, and negation pushed inward."""

from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import NamedTuple

from wordkin.semantics.logic.nodes import Kind

EntityTuple = tuple[str, ...]
Argument = int | str
"""An argument is a variable's number, or an entity."""


class Facts(NamedTuple):
    """The content of a model, with every name in NFC."""

    entities: Set[str]
    names: Mapping[str, str]
    relations: Mapping[str, Set[EntityTuple]]

    def has_name(self, name: str) -> bool:
        """Tell whether the model gives a name to anything."""
        return name in self.entities or name in self.names or name in self.relations

    def arity(self, relation: str) -> int | None:
        """Count a relation's arguments. One that is true of nothing may have any number."""
        return next(map(len, self.relations[relation]), None)


class Formula(NamedTuple):
    """A formula in which conjunctions and disjunctions are never negated."""

    kind: Kind
    """This is APPLICATION, EQUALS, a comparison, AND, OR, IFF, EXISTS, IOTA or MOST.

    The last three bind what is free only in their parts. IOTA has some definite descriptions, and then an
    atom about the entities that they pick out. MOST has its restrictor and its scope.
    """
    free: frozenset[int]
    is_positive: bool = True
    parts: tuple["Formula", ...] = ()
    relation: str = ""
    arguments: tuple[Argument, ...] = ()
    operands: tuple["Operand", ...] = ()
    """A comparison has its two numbers here, and so has an EQUALS that is between numbers."""


class Count(NamedTuple):
    """The number of the values of a variable that satisfy a formula."""

    variable: int
    formula: Formula


Operand = int | Decimal | Count
"""An operand is a variable's number, a constant or a count."""


class Query(NamedTuple):
    """A formula, and the variables whose values are wanted."""

    asked: list[int]
    """These are the variables of the lambdas in front of the formula."""
    formula: Formula
    variable_count: int


def free_in_operand(operand: Operand) -> frozenset[int]:
    """Collect the variables on which an operand's value depends."""
    if isinstance(operand, Count):
        return operand.formula.free - {operand.variable}
    return frozenset([operand] if isinstance(operand, int) else [])


def comparison(kind: Kind, left: Operand, right: Operand) -> Formula:
    """Make the formula that compares two numbers."""
    return Formula(kind, free_in_operand(left) | free_in_operand(right), operands=(left, right))


def joined(kind: Kind, parts: Iterable[Formula]) -> Formula:
    """Make a flat conjunction or disjunction. One of no parts is true or false, respectively."""
    flat = tuple(inner for part in parts for inner in (part.parts if part.kind is kind else [part]))
    return Formula(kind, _free_in(flat), parts=flat) if len(flat) != 1 else flat[0]


def negated(formula: Formula) -> Formula:
    """Negate a formula, by De Morgan's laws where they apply."""
    if formula.kind in (Kind.AND, Kind.OR):
        return joined(Kind.OR if formula.kind is Kind.AND else Kind.AND, map(negated, formula.parts))
    if formula.kind is Kind.IOTA:  # Of the one such entity, either the atom holds or its negation does.
        descriptions, atom = formula.parts
        return formula._replace(parts=(descriptions, negated(atom)))
    return formula._replace(is_positive=not formula.is_positive)


def exists(variables: frozenset[int], body: Formula) -> Formula:
    """Quantify over as little of the body as possible, so that the joins can test the rest early."""
    if not variables & body.free:
        return body
    if body.kind is Kind.OR:
        return joined(Kind.OR, [exists(variables, part) for part in body.parts])
    if body.kind is Kind.AND and (outside := [part for part in body.parts if not variables & part.free]):
        inside = joined(Kind.AND, [part for part in body.parts if variables & part.free])
        return joined(Kind.AND, [*outside, exists(variables, inside)])
    return Formula(Kind.EXISTS, body.free - variables, parts=(body,))


def _free_in(parts: Iterable[Formula]) -> frozenset[int]:
    return frozenset().union(*(part.free for part in parts))
