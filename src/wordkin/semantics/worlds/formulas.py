"""First-order formulas in the form that joins want: names looked up, and negation pushed inward."""

from collections.abc import Iterable, Mapping, Set
from difflib import get_close_matches
from typing import NamedTuple

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import plural
from wordkin.semantics.logic.reading import NARROW_BINDERS, read_term
from wordkin.semantics.logic.terms import (
    BINDERS,
    Kind,
    Term,
    bound,
    function,
    name,
    spine,
    substitute,
    subterms,
)

Row = tuple[str, ...]
Argument = int | str
"""A variable's number, or an entity."""

DEEPEST = 100


class Facts(NamedTuple):
    entities: Set[str]
    names: Mapping[str, str]
    relations: Mapping[str, Set[Row]]


class Formula(NamedTuple):
    kind: Kind
    """APPLICATION, EQUALS, AND, OR, IFF or EXISTS. The last binds whatever is free in its part alone."""
    free: frozenset[int]
    is_positive: bool = True
    parts: tuple["Formula", ...] = ()
    relation: str = ""
    arguments: tuple[Argument, ...] = ()


class Question(NamedTuple):
    asked: list[int]
    """The variables of the lambdas in front."""
    formula: Formula
    variables: int


def joined(kind: Kind, parts: Iterable[Formula]) -> Formula:
    flat = tuple(inner for part in parts for inner in (part.parts if part.kind is kind else [part]))
    return Formula(kind, _free_in(flat), parts=flat) if len(flat) != 1 else flat[0]


def negated(formula: Formula) -> Formula:
    if formula.kind in (Kind.AND, Kind.OR):
        return joined(Kind.OR if formula.kind is Kind.AND else Kind.AND, map(negated, formula.parts))
    return formula._replace(is_positive=not formula.is_positive)


def _exists(variables: frozenset[int], body: Formula) -> Formula:
    """Each quantifier covers as little as it can, which shows the joins what stands outside it."""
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


def question_of(term: Term, facts: Facts) -> Question:
    for free in term.free_variables:  # Reduction may drop one, and with it the sign of a misplaced bracket.
        if not any(free in known for known in facts):
            raise _free_variable(free)
    term = _without_determiners(term).reduce()
    if term.kind is Kind.NAME and term.name in facts.relations:
        width = len(next(iter(facts.relations[term.name]), [""]))
        term = term(*map(bound, reversed(range(width))))
        for _ in range(width):
            term = function("x", term)
    translator = _Translator(facts, {each.name for each in subterms(term) if each.kind in BINDERS})
    asked, term = translator.bind(term, Kind.LAMBDA)
    return Question(asked, translator.formula(term, 0), translator.variables)


def _without_determiners(term: Term) -> Term:
    if all(each.kind is not Kind.DETERMINER for each in subterms(term)):
        return term
    meanings = {"exists": r"\P Q.exists x.(P(x) & Q(x))", "all": r"\P Q.all x.(P(x) -> Q(x))"}
    return substitute(term, {name(word, Kind.DETERMINER): read_term(text) for word, text in meanings.items()})


class _Translator:
    def __init__(self, facts: Facts, bound_somewhere: Set[str]) -> None:
        self._facts, self._bound_somewhere = facts, bound_somewhere
        self._scope: list[tuple[str, int]] = []
        self.variables = 0

    def bind(self, term: Term, kind: Kind) -> tuple[list[int], Term]:
        """Enter a run of binders."""
        first = self.variables
        while term.kind is kind:
            self._scope.append((term.name, self.variables))
            self.variables, term = self.variables + 1, term.parts[0]
        _check_depth(len(self._scope))
        return list(range(first, self.variables)), term

    def formula(self, term: Term, depth: int) -> Formula:
        _check_depth(depth + len(self._scope))
        is_positive = True
        while term.kind is Kind.NOT:
            term, is_positive = term.parts[0], not is_positive
        formula = self._positive(term, depth)
        return formula if is_positive else negated(formula)

    def _positive(self, term: Term, depth: int) -> Formula:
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

    def _quantified(self, term: Term, depth: int) -> Formula:
        """all x.A is -exists x.-A."""
        variables, inside = self.bind(term, term.kind)
        body = self.formula(inside, depth)
        del self._scope[-len(variables) :]
        if not self._facts.entities:
            return Formula(Kind.AND if term.kind is Kind.ALL else Kind.OR, frozenset())
        if term.kind is Kind.EXISTS:
            return _exists(frozenset(variables), body)
        return negated(_exists(frozenset(variables), negated(body)))

    def _atom(self, kind: Kind, relation: str, terms: Iterable[Term]) -> Formula:
        arguments = tuple(map(self._entity, terms))
        free = frozenset(each for each in arguments if isinstance(each, int))
        return Formula(kind, free, relation=relation, arguments=arguments)

    def _relation(self, head: Term, width: int) -> str:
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

    def _entity(self, term: Term) -> Argument:
        if term.kind is Kind.BOUND:
            return self._scope[-1 - term.index][1]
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

    def _higher_order(self, term: Term, role: str) -> InputError:
        head, arguments = spine(term)
        text = self._scope[-1 - head.index][0] if head.kind is Kind.BOUND else head.name
        text = f"... {head.kind.value} ..." if head.parts else text + "(...)" * bool(arguments)
        return InputError(
            f"{excerpt(text)} stands where {role} belongs. A model has only entities and relations among "
            "them, so say it with exists and all over entities."
        )

    def _unknown(self, term: Term, role: str, known: Iterable[str]) -> InputError:
        if term.free_variables or term.name in self._bound_somewhere:
            return _free_variable(term.name)
        likely = get_close_matches(term.name, known, n=1)
        cure = f"Did you mean {excerpt(likely[0])}?" if likely else "Add it, or check the spelling."
        return InputError(f"the model has no {role} {excerpt(term.name)}. {cure}")


def _free_variable(variable: str) -> InputError:
    return InputError(f"the variable {variable} is free. Bind it. {NARROW_BINDERS}")


def _operands(chain: Term) -> list[Term]:
    """Of a & b & c, however it is bracketed."""
    operands, waiting = [], [chain]
    while waiting:
        if (term := waiting.pop()).kind is chain.kind:
            waiting += reversed(term.parts)
        else:
            operands.append(term)
    return operands


def _check_depth(depth: int) -> None:
    if depth > DEEPEST:
        raise InputError(f"the formula is nested over {DEEPEST} deep, which is the limit. Split it.")
