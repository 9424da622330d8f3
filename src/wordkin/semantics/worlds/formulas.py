"""First-order formulas in the form that joins want: names looked up, and negation pushed inward."""

from collections.abc import Iterable, Mapping, Set
from difflib import get_close_matches
from typing import NamedTuple

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import plural
from wordkin.semantics.logic.nodes import (
    Kind,
    TermNode,
    application,
    bound,
    free_variables,
    function,
    name,
    names_of_binders,
    spine,
    substitute,
    subterms,
)
from wordkin.semantics.logic.reading import NARROW_BINDERS_HINT, read_term
from wordkin.semantics.logic.reduction import normal_form

EntityTuple = tuple[str, ...]
Argument = int | str
"""An argument is a variable's number, or an entity."""

MOST_DEPTH = 100


class Facts(NamedTuple):
    """The content of a model, with every name in NFC."""

    entities: Set[str]
    names: Mapping[str, str]
    relations: Mapping[str, Set[EntityTuple]]


class Formula(NamedTuple):
    """A formula in which only atoms, equivalences and existential quantifiers are negated."""

    kind: Kind
    """This is APPLICATION, EQUALS, AND, OR, IFF or EXISTS. The last binds what is free only in its part."""
    free: frozenset[int]
    is_positive: bool = True
    parts: tuple["Formula", ...] = ()
    relation: str = ""
    arguments: tuple[Argument, ...] = ()


class Query(NamedTuple):
    """A formula, and the variables whose values are wanted."""

    asked: list[int]
    """These are the variables of the lambdas in front of the formula."""
    formula: Formula
    variable_count: int


def joined(kind: Kind, parts: Iterable[Formula]) -> Formula:
    """Make a flat conjunction or disjunction. One of no parts is true or false, respectively."""
    flat = tuple(inner for part in parts for inner in (part.parts if part.kind is kind else [part]))
    return Formula(kind, _free_in(flat), parts=flat) if len(flat) != 1 else flat[0]


def negated(formula: Formula) -> Formula:
    """Negate a formula, by De Morgan's laws where they apply."""
    if formula.kind in (Kind.AND, Kind.OR):
        return joined(Kind.OR if formula.kind is Kind.AND else Kind.AND, map(negated, formula.parts))
    return formula._replace(is_positive=not formula.is_positive)


def _exists(variables: frozenset[int], body: Formula) -> Formula:
    """Quantify over as little of the body as possible, so that the joins can test the rest early."""
    if not variables & body.free:
        return body
    if body.kind is Kind.OR:
        return joined(Kind.OR, [_exists(variables, part) for part in body.parts])
    if body.kind is Kind.AND and (outside := [part for part in body.parts if not variables & part.free]):
        inside = joined(Kind.AND, [part for part in body.parts if variables & part.free])
        return joined(Kind.AND, [*outside, _exists(variables, inside)])
    return Formula(Kind.EXISTS, body.free - variables, parts=(body,))


def _free_in(parts: Iterable[Formula]) -> frozenset[int]:
    return frozenset().union(*(part.free for part in parts))


def query_of(term: TermNode, facts: Facts) -> Query:
    """Reduce a term, check it against a model's names, and turn it into a query."""
    # Reduction may drop a free variable, and with it the sign of a misplaced bracket.
    for free in free_variables(term):
        if not any(free in known for known in facts):
            raise _free_variable(free)
    term = normal_form(_without_determiners(term))
    if term.kind is Kind.NAME and term.name in facts.relations:  # A bare see means \x y.see(x,y).
        width = len(next(iter(facts.relations[term.name]), [""]))
        term = application(term, *map(bound, reversed(range(width))))
        for _ in range(width):
            term = function("x", term)
    builder = _FormulaBuilder(facts, names_of_binders(term))
    asked, term = builder.bind(term, Kind.LAMBDA)
    return Query(asked, builder.formula(term, depth=0), builder.variable_count)


def _without_determiners(term: TermNode) -> TermNode:
    """Spell out exists(P, Q) and all(P, Q) with quantifiers."""
    if all(each.kind is not Kind.DETERMINER for each in subterms(term)):
        return term
    meanings = {"exists": r"\P Q.exists x.(P(x) & Q(x))", "all": r"\P Q.all x.(P(x) -> Q(x))"}
    return substitute(
        term, {name(word, Kind.DETERMINER): read_term(text).root for word, text in meanings.items()}
    )


class _NumberedVariable(NamedTuple):
    name: str
    number: int


class _FormulaBuilder:
    """A builder numbers a reduced term's variables, and looks up its names in the model."""

    def __init__(self, facts: Facts, bound_somewhere: Set[str]) -> None:
        self._facts, self._bound_somewhere = facts, bound_somewhere
        self._scope: list[_NumberedVariable] = []
        self.variable_count = 0

    def bind(self, term: TermNode, kind: Kind) -> tuple[list[int], TermNode]:
        """Enter a run of binders of one kind, and return their variables and their body."""
        first = self.variable_count
        while term.kind is kind:
            self._scope.append(_NumberedVariable(term.name, self.variable_count))
            self.variable_count, term = self.variable_count + 1, term.parts[0]
        _check_depth(len(self._scope))
        return list(range(first, self.variable_count)), term

    def formula(self, term: TermNode, depth: int) -> Formula:
        _check_depth(depth + len(self._scope))
        is_positive = True
        while term.kind is Kind.NOT:
            term, is_positive = term.parts[0], not is_positive
        formula = self._positive(term, depth)
        return formula if is_positive else negated(formula)

    def _positive(self, term: TermNode, depth: int) -> Formula:
        if term.kind in (Kind.AND, Kind.OR):
            return joined(term.kind, [self.formula(part, depth + 1) for part in _operands(term)])
        if term.kind in (Kind.IMPLIES, Kind.IFF):
            first, second = (self.formula(part, depth + 1) for part in term.parts)
            if term.kind is Kind.IMPLIES:
                return joined(Kind.OR, [negated(first), second])
            return Formula(Kind.IFF, first.free | second.free, parts=(first, second))
        if term.kind in (Kind.EXISTS, Kind.ALL):
            return self._quantified(term, depth)
        if term.kind is Kind.EQUALS:
            return self._atom(Kind.EQUALS, "", term.parts)
        head, arguments = spine(term)
        return self._atom(Kind.APPLICATION, self._relation(head, len(arguments)), arguments)

    def _quantified(self, term: TermNode, depth: int) -> Formula:
        """Build a quantified formula, in which all x.A becomes -exists x.-A."""
        variables, inside = self.bind(term, term.kind)
        body = self.formula(inside, depth)
        del self._scope[-len(variables) :]
        if not self._facts.entities:
            return Formula(Kind.AND if term.kind is Kind.ALL else Kind.OR, frozenset())
        if term.kind is Kind.EXISTS:
            return _exists(frozenset(variables), body)
        return negated(_exists(frozenset(variables), negated(body)))

    def _atom(self, kind: Kind, relation: str, terms: Iterable[TermNode]) -> Formula:
        arguments = tuple(map(self._entity, terms))
        free = frozenset(each for each in arguments if isinstance(each, int))
        return Formula(kind, free, relation=relation, arguments=arguments)

    def _relation(self, head: TermNode, width: int) -> str:
        if head.kind is Kind.LAMBDA:
            raise InputError("a function stands where a truth value belongs. Give it its argument.")
        if head.kind is not Kind.NAME:
            raise self._higher_order(head, "a relation")
        if head.name not in self._facts.relations:
            if head.name in self._facts.names or head.name in self._facts.entities:
                raise InputError(f"{excerpt(head.name)} is an entity, but stands where a relation belongs.")
            raise self._unknown(head, "relation", self._facts.relations)
        example = next(iter(self._facts.relations[head.name]), None)
        if width != (expected := len(example) if example else max(width, 1)):
            raise InputError(
                f"{excerpt(head.name)} takes {plural(expected, 'argument')} in the model, but is given "
                rf"{width}. To ask for one, bind it with a lambda, as in \x.see(x,ann)."
            )
        return head.name

    def _entity(self, term: TermNode) -> Argument:
        if term.kind is Kind.BOUND:
            return self._scope[-1 - term.index].number
        if term.kind is Kind.LAMBDA:
            raise InputError(
                r"a function stands where an entity belongs. If it lacks brackets, write it as \x.(x = ann)."
            )
        if term.kind is not Kind.NAME:
            raise self._higher_order(term, "an entity")
        if term.name in self._facts.names:
            return self._facts.names[term.name]
        if term.name in self._facts.entities and term.name not in self._bound_somewhere:
            return term.name
        if term.name in self._facts.relations:
            raise self._higher_order(term, "an entity")
        raise self._unknown(term, "entity", [*self._facts.names, *self._facts.entities])

    def _higher_order(self, term: TermNode, role: str) -> InputError:
        head, arguments = spine(term)
        text = self._scope[-1 - head.index].name if head.kind is Kind.BOUND else head.name
        if head.parts:
            text = f"... {head.kind.value} ..."
        elif arguments:
            text += "(...)"
        return InputError(
            f"{excerpt(text)} stands where {role} belongs. A model has only entities and relations among "
            "them, so say it with exists and all over entities."
        )

    def _unknown(self, term: TermNode, role: str, known: Iterable[str]) -> InputError:
        if free_variables(term) or term.name in self._bound_somewhere:
            return _free_variable(term.name)
        likely = get_close_matches(term.name, known, n=1)
        cure = f"Did you mean {excerpt(likely[0])}?" if likely else "Add it, or check the spelling."
        return InputError(f"the model has no {role} {excerpt(term.name)}. {cure}")


def _free_variable(variable: str) -> InputError:
    return InputError(f"the variable {variable} is free. Bind it. {NARROW_BINDERS_HINT}")


def _operands(chain: TermNode) -> list[TermNode]:
    """List the operands of a chain such as a & b & c, however it is bracketed."""
    operands, waiting = [], [chain]
    while waiting:
        if (term := waiting.pop()).kind is chain.kind:
            waiting += reversed(term.parts)
        else:
            operands.append(term)
    return operands


def _check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise InputError(f"the formula is nested over {MOST_DEPTH} deep, which is the limit. Split it.")
