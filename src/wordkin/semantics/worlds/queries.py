"""From a term to a query: its formula is built, and what it takes for granted is checked.

A description, `iota x.A`, presupposes that just one entity fits it. If it has variables from outside, that
must be so wherever its local context holds: the conjuncts, antecedents and restrictors to its left, and the
negated disjuncts (Karttunen 1974). Once that is checked, the joins treat it as `exists`.
"""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.logic.nodes import (
    COMPARISONS,
    Kind,
    TermNode,
    application,
    bound,
    compound,
    free_variables,
    function,
    name,
    names_of_binders,
    operands_of,
    spine,
    substitute,
    subterms,
)
from wordkin.semantics.logic.numerals import is_plain_numeral
from wordkin.semantics.logic.printing import as_text
from wordkin.semantics.logic.reading import read_term
from wordkin.semantics.logic.reduction import normal_form
from wordkin.semantics.worlds.comparisons import check_comparisons
from wordkin.semantics.worlds.formulas import (
    Argument,
    Count,
    Facts,
    Formula,
    Operand,
    Query,
    comparison,
    exists,
    joined,
    negated,
)
from wordkin.semantics.worlds.indexes import RelationIndexes
from wordkin.semantics.worlds.joins import satisfying_tuples
from wordkin.semantics.worlds.names import NameScope, free_variable, lacks_last_argument, misplaced_function

MOST_DEPTH = 100

_MOST_SHOWN = 3
_MOST_FAILURES = 100_000


class PresuppositionError(InputError):
    """A formula has no answer, since a description in it fits no entity, or several."""


def query_of(term: TermNode, indexes: RelationIndexes) -> tuple[Query, bool]:
    """Reduce a term, check it against a model, and turn it into a query. Tell too if it asks how many."""
    facts = indexes.facts
    # Reduction may drop a free variable, and with it the sign of a misplaced bracket.
    for free in free_variables(term):
        if not facts.has_name(free):
            raise free_variable(free)
    term = normal_form(_without_determiners(term))
    is_count, term = term.kind is Kind.COUNT, _as_question(term, facts)
    scope = NameScope(facts, names_of_binders(term))
    builder = _FormulaBuilder(indexes, scope)
    asked, body = scope.enter_all(term, Kind.LAMBDA)
    formula = builder.formula(body, depth=0)
    check_comparisons(builder.comparisons, builder.atoms, indexes)
    return Query(asked, formula, scope.variable_count), is_count


def _as_question(term: TermNode, facts: Facts) -> TermNode:
    """Turn a count, a description or a bare relation into the function whose arguments are asked for."""
    if term.kind is Kind.COUNT:
        if term.parts[0].kind is Kind.LAMBDA:
            raise misplaced_function()
        return function(term.name, term.parts[0])
    if term.kind is Kind.NAME and term.name in facts.relations:  # A bare see means \x y.see(x,y).
        arity = facts.arity(term.name) or 1
        term = application(term, *map(bound, reversed(range(arity))))
        for _ in range(arity):
            term = function("x", term)
        return term
    # A relation that is true of nothing has no known arity, so here it is taken to have all its arguments.
    if term.kind is Kind.IOTA or (lacks_last_argument(term, facts) and facts.arity(spine(term)[0].name)):
        return function("x", compound(Kind.EQUALS, [bound(0), term]))
    return term


def _without_determiners(term: TermNode) -> TermNode:
    """Spell out exists(P, Q) and all(P, Q) with quantifiers."""
    if all(each.kind is not Kind.DETERMINER for each in subterms(term)):
        return term
    meanings = {"exists": r"\P Q.exists x.(P(x) & Q(x))", "all": r"\P Q.all x.(P(x) -> Q(x))"}
    return substitute(
        term, {name(word, Kind.DETERMINER): read_term(text).root for word, text in meanings.items()}
    )


class _Assumption(NamedTuple):
    """One formula of a local context, and the truth value that it has there."""

    formula: Formula
    holds: bool = True


class _FormulaBuilder:
    """A builder turns a reduced term into a formula, and checks each description in its local context."""

    def __init__(self, indexes: RelationIndexes, scope: NameScope) -> None:
        self._indexes, self._facts, self._scope = indexes, indexes.facts, scope
        self._context: list[_Assumption] = []
        self.atoms: list[Formula] = []
        self.comparisons: list[Formula] = []

    def formula(self, term: TermNode, depth: int) -> Formula:
        _check_depth(depth + len(self._scope.variables))
        is_positive = True
        while term.kind is Kind.NOT:
            term, is_positive = term.parts[0], not is_positive
        formula = self._positive(term, depth)
        return formula if is_positive else negated(formula)

    def _positive(self, term: TermNode, depth: int) -> Formula:
        if term.kind in (Kind.AND, Kind.OR):
            return joined(term.kind, self._in_turn(operands_of(term), depth, holding=term.kind is Kind.AND))
        if term.kind is Kind.IMPLIES:
            first, second = self._in_turn(term.parts, depth, holding=True)
            return joined(Kind.OR, [negated(first), second])
        if term.kind is Kind.IFF:
            first, second = (self.formula(part, depth + 1) for part in term.parts)
            return Formula(Kind.IFF, first.free | second.free, parts=(first, second))
        if term.kind in (Kind.EXISTS, Kind.ALL):
            return self._quantified(term, depth)
        if term.kind is Kind.MOST:
            with self._scope.inside(term) as variable:
                first, second = self._in_turn(term.parts, depth + 1, holding=True)
            free = (first.free | second.free) - {variable}
            return Formula(Kind.MOST, free, parts=(first, second), arguments=(variable,))
        return self._described_atom(term, depth)

    def _in_turn(self, terms: Iterable[TermNode], depth: int, *, holding: bool) -> list[Formula]:
        """Build some formulas, each in the context that those before it hold, or that they fail."""
        outer, formulas = len(self._context), []
        for term in terms:
            formulas.append(self.formula(term, depth + 1))
            self._context.append(_Assumption(formulas[-1], holding))
        del self._context[outer:]
        return formulas

    def _quantified(self, term: TermNode, depth: int) -> Formula:
        """Build a quantified formula, in which all x.A becomes -exists x.-A."""
        variables, inside = self._scope.enter_all(term, term.kind)
        body = self.formula(inside, depth)
        self._scope.leave(len(variables))
        if not self._facts.entities:
            return Formula(Kind.AND if term.kind is Kind.ALL else Kind.OR, frozenset())
        if term.kind is Kind.EXISTS:
            return exists(frozenset(variables), body)
        return negated(exists(frozenset(variables), negated(body)))

    def _described_atom(self, term: TermNode, depth: int) -> Formula:
        """Build an atom, inside the descriptions that its arguments leave in the context."""
        outer, first_variable = len(self._context), self._scope.variable_count
        atom = self._atom(term, depth)
        if len(self._context) == outer:
            return atom
        descriptions = joined(Kind.AND, [each.formula for each in self._context[outer:]])
        del self._context[outer:]
        free = frozenset(each for each in descriptions.free | atom.free if each < first_variable)
        return Formula(Kind.IOTA, free, parts=(descriptions, atom))

    def _atom(self, term: TermNode, depth: int) -> Formula:
        if term.kind in COMPARISONS or (
            term.kind is Kind.EQUALS and any(map(self._scope.is_number, term.parts))
        ):
            return self._comparison(term.kind, *(self._operand(part, depth) for part in term.parts))
        if term.kind is Kind.EQUALS:
            return _atom_of(Kind.EQUALS, "", [self._entity(part, depth) for part in term.parts])
        head, arguments = spine(term)
        relation = self._scope.relation(head, len(arguments))
        return self._fact(relation, [self._argument(each, depth) for each in arguments])

    def _fact(self, relation: str, given: Sequence[Argument | Operand]) -> Formula:
        """Apply a relation. A number that is no entity's name stands for any entity that has its value."""
        arguments: list[Argument] = []
        numbers: dict[int, Formula] = {}
        for each in given:
            if isinstance(each, int | str):
                arguments.append(each)
            else:
                arguments.append(variable := self._scope.new_variable())
                numbers[variable] = self._comparison(Kind.EQUALS, variable, each)
        self.atoms.append(atom := _atom_of(Kind.APPLICATION, relation, arguments))
        return exists(frozenset(numbers), joined(Kind.AND, [atom, *numbers.values()]))

    def _comparison(self, kind: Kind, left: Operand, right: Operand) -> Formula:
        self.comparisons.append(comparison(kind, left, right))
        return self.comparisons[-1]

    def _argument(self, term: TermNode, depth: int) -> Argument | Operand:
        return self._operand(term, depth) if self._scope.is_number(term) else self._entity(term, depth)

    def _operand(self, term: TermNode, depth: int) -> Operand:
        if term.kind is Kind.COUNT:
            with self._scope.inside(term) as variable:
                return Count(variable, self.formula(term.parts[0], depth + 2))
        if term.kind is Kind.NAME and is_plain_numeral(term.name) and term.name not in self._facts.names:
            return Decimal(term.name)
        if isinstance(entity := self._entity(term, depth), int):
            return entity
        if (value := self._indexes.numbers[entity]) is None:
            raise InputError(
                f"{excerpt(entity)} is no number, so it cannot be compared. Compare one of its values, "
                "as in age(ann) > 17."
            )
        return value

    def _entity(self, term: TermNode, depth: int) -> Argument:
        if term.kind is Kind.IOTA or lacks_last_argument(term, self._facts):
            return self._description(term, depth)
        return self._scope.entity(term)

    def _description(self, term: TermNode, depth: int) -> Argument:
        """Look up `iota x.A`, or `age(ann)`, which is short for `iota x.age(ann,x)`."""
        _check_depth(depth + len(self._scope.variables))
        if term.kind is Kind.IOTA:
            with self._scope.inside(term) as variable:
                body = self.formula(term.parts[0], depth + 2)
        else:
            head, given = spine(term)
            arguments = [self._argument(each, depth + 2) for each in given]
            body = self._fact(head.name, [*arguments, variable := self._scope.new_variable()])
        if inputs := sorted(body.free - {variable}):
            self._require_one_in_context(term, Count(variable, body), inputs)
            self._context.append(_Assumption(body))
            return variable
        fitting = [entity for (entity,) in self._rows([variable], body)]
        if len(fitting) != 1:
            raise self._failed_presupposition(term, fitting)
        return fitting[0]

    def _require_one_in_context(self, term: TermNode, fitting: Count, inputs: list[int]) -> None:
        """Search for values of the outer variables that satisfy the context, but give no one entity."""
        context = [formula if holds else negated(formula) for formula, holds in self._context]
        failure = joined(Kind.AND, [*context, negated(comparison(Kind.EQUALS, fitting, Decimal(1)))])
        failures = self._rows(inputs, exists(failure.free.difference(inputs), failure))
        if first := min(islice(failures, _MOST_FAILURES), default=None):
            fixed = [_atom_of(Kind.EQUALS, "", pair) for pair in zip(inputs, first, strict=True)]
            rows = self._rows([*inputs, fitting.variable], joined(Kind.AND, [*fixed, fitting.formula]))
            raise self._failed_presupposition(term, [row[-1] for row in rows], first)

    def _rows(self, asked: list[int], formula: Formula) -> Iterator[tuple[str, ...]]:
        return satisfying_tuples(Query(asked, formula, self._scope.variable_count), self._indexes)

    def _failed_presupposition(
        self, term: TermNode, fitting: list[str], inputs: Sequence[str] = ()
    ) -> PresuppositionError:
        # Applying the term to the outer variables' own names makes it whole, so that it can be printed.
        for variable in reversed(self._scope.variables):
            term = function(variable.name, term)
        text = as_text(
            normal_form(application(term, *(name(each.name) for each in self._scope.variables))), False
        )
        where = f" for {', '.join(map(excerpt, inputs))}" if inputs else ""
        shown = [
            *map(excerpt, sorted(fitting)[:_MOST_SHOWN]),
            *(["and more"] if fitting[_MOST_SHOWN:] else []),
        ]
        found = f"{len(fitting):,} do: {', '.join(shown)}" if fitting else "none does"
        return PresuppositionError(
            f"just one entity must fit {excerpt(text, 200)}, but{where} {found}. "
            "Ask with exists if there may be none or several."
        )


def _atom_of(kind: Kind, relation: str, arguments: Sequence[Argument]) -> Formula:
    free = frozenset(each for each in arguments if isinstance(each, int))
    return Formula(kind, free, relation=relation, arguments=tuple(arguments))


def _check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise InputError(f"the formula is nested over {MOST_DEPTH} deep, which is the limit. Split it.")
