"""From a term to a query: its names are looked up, and what it takes for granted is checked.

A description, `iota x.A`, presupposes that just one entity fits it. If it has variables from outside, that
must be so wherever its local context holds: the conjuncts, antecedents and restrictors to its left, and the
negated disjuncts (Karttunen 1974). Once that is checked, the joins treat it as `exists`.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from decimal import Decimal
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import plural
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
from wordkin.semantics.logic.numerals import is_plain_numeral, readings
from wordkin.semantics.logic.printing import as_text
from wordkin.semantics.logic.reading import NARROW_BINDERS_HINT, read_term
from wordkin.semantics.logic.reduction import normal_form
from wordkin.semantics.worlds.formulas import (
    Argument,
    Count,
    Formula,
    Operand,
    Query,
    comparison,
    exists,
    joined,
    negated,
)
from wordkin.semantics.worlds.joins import RelationIndexes, satisfying_tuples

MOST_DEPTH = 100

_MOST_SHOWN = 3
_MOST_FAILURES = 100_000
_BINDER_EXAMPLES = {"count": "count x.dog(x)", "most": "most x.(dog(x), bark(x))", "the": "iota x.dog(x)"}


class PresuppositionError(InputError):
    """A formula has no answer, since a description in it fits no entity, or several."""


def query_of(term: TermNode, indexes: RelationIndexes) -> tuple[Query, bool]:
    """Reduce a term, check it against a model, and turn it into a query. Tell too if it asks how many."""
    facts = indexes.facts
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
    if is_count := term.kind is Kind.COUNT:
        term = function(term.name, term.parts[0])
        if term.parts[0].kind is Kind.LAMBDA:
            raise _misplaced_function()
    elif term.kind is Kind.IOTA:
        term = function("x", compound(Kind.EQUALS, [bound(0), term]))
    builder = _FormulaBuilder(indexes, names_of_binders(term))
    asked, term = builder.bind(term, Kind.LAMBDA)
    formula = builder.formula(term, depth=0)
    builder.check_numbers()
    return Query(asked, formula, builder.variable_count), is_count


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


class _Assumption(NamedTuple):
    """One formula of a local context, and the truth value that it has there."""

    formula: Formula
    holds: bool = True


class _FormulaBuilder:
    """A builder numbers a reduced term's variables, and looks up its names in the model."""

    def __init__(self, indexes: RelationIndexes, bound_somewhere: Set[str]) -> None:
        self._indexes, self._facts, self._bound_somewhere = indexes, indexes.facts, bound_somewhere
        self._scope: list[_NumberedVariable] = []
        self._context: list[_Assumption] = []
        self._atoms: list[Formula] = []
        self._comparisons: list[Formula] = []
        self.variable_count = 0

    def _new_variable(self) -> int:
        self.variable_count += 1
        return self.variable_count - 1

    @contextmanager
    def _inside(self, binder: TermNode) -> Iterator[int]:
        """Enter one binder, and give its variable."""
        self._scope.append(_NumberedVariable(binder.name, self._new_variable()))
        yield self._scope[-1].number
        self._scope.pop()

    def bind(self, term: TermNode, kind: Kind) -> tuple[list[int], TermNode]:
        """Enter a run of binders of one kind, and return their variables and their body."""
        first = self.variable_count
        while term.kind is kind:
            self._scope.append(_NumberedVariable(term.name, self._new_variable()))
            term = term.parts[0]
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
            with self._inside(term) as variable:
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
        variables, inside = self.bind(term, term.kind)
        body = self.formula(inside, depth)
        del self._scope[-len(variables) :]
        if not self._facts.entities:
            return Formula(Kind.AND if term.kind is Kind.ALL else Kind.OR, frozenset())
        if term.kind is Kind.EXISTS:
            return exists(frozenset(variables), body)
        return negated(exists(frozenset(variables), negated(body)))

    def _described_atom(self, term: TermNode, depth: int) -> Formula:
        """Build an atom, inside the descriptions that its arguments leave in the context."""
        outer, first_variable = len(self._context), self.variable_count
        atom = self._atom(term, depth)
        if len(self._context) == outer:
            return atom
        descriptions = joined(Kind.AND, [each.formula for each in self._context[outer:]])
        del self._context[outer:]
        free = frozenset(each for each in descriptions.free | atom.free if each < first_variable)
        return Formula(Kind.IOTA, free, parts=(descriptions, atom))

    def _atom(self, term: TermNode, depth: int) -> Formula:
        if term.kind in COMPARISONS or (term.kind is Kind.EQUALS and any(map(self._is_number, term.parts))):
            return self._comparison(term.kind, *(self._operand(part, depth) for part in term.parts))
        if term.kind is Kind.EQUALS:
            return _atom_of(Kind.EQUALS, "", [self._entity(part, depth) for part in term.parts])
        head, arguments = spine(term)
        relation = self._relation(head, len(arguments))
        return self._fact(relation, [self._argument(each, depth) for each in arguments])

    def _fact(self, relation: str, given: Sequence[Argument | Operand]) -> Formula:
        """Apply a relation. A number that is no entity's name stands for any entity that has its value."""
        arguments: list[Argument] = []
        numbers: dict[int, Formula] = {}
        for each in given:
            if isinstance(each, int | str):
                arguments.append(each)
            else:
                arguments.append(variable := self._new_variable())
                numbers[variable] = self._comparison(Kind.EQUALS, variable, each)
        self._atoms.append(atom := _atom_of(Kind.APPLICATION, relation, arguments))
        return exists(frozenset(numbers), joined(Kind.AND, [atom, *numbers.values()]))

    def _comparison(self, kind: Kind, left: Operand, right: Operand) -> Formula:
        self._comparisons.append(comparison(kind, left, right))
        return self._comparisons[-1]

    def check_numbers(self) -> None:
        """Refuse comparisons that would be false for a reason that the asker cannot see."""
        compared = _compared_variables(self._comparisons)
        ordered = _compared_variables(each for each in self._comparisons if each.kind in COMPARISONS)
        for atom in self._atoms:
            for place, argument in enumerate(atom.arguments):
                if argument not in compared:
                    continue
                # A code such as 007 has no place in an order, but is plainly equal to no number.
                texts = self._indexes.texts(atom.relation, place)
                if text := next(
                    (each for each in texts if argument in ordered or not each.isdecimal()), None
                ):
                    raise InputError(
                        f"{excerpt(atom.relation)} has {excerpt(text)}, which is no number, where the "
                        "formula compares numbers. Mend that value, or compare others."
                    )
        related = {argument for atom in self._atoms for argument in atom.arguments}
        if not _compared_variables(each for each in self._comparisons if each.kind is Kind.EQUALS) <= related:
            raise InputError(
                "a variable stands only for the model's own entities, so it cannot be set to any number. "
                "Put the number or the count in its place."
            )

    def _is_number(self, term: TermNode) -> bool:
        """Tell whether a term is a count, or a numeral that is no name in the model."""
        if term.kind is Kind.NAME and is_plain_numeral(term.name):
            return not any(term.name in known for known in self._facts)
        return term.kind is Kind.COUNT

    def _argument(self, term: TermNode, depth: int) -> Argument | Operand:
        return self._operand(term, depth) if self._is_number(term) else self._entity(term, depth)

    def _operand(self, term: TermNode, depth: int) -> Operand:
        if term.kind is Kind.COUNT:
            with self._inside(term) as variable:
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

    def _description(self, term: TermNode, depth: int) -> Argument:
        """Look up `iota x.A`, or `age(ann)`, which is short for `iota x.age(ann,x)`."""
        _check_depth(depth + len(self._scope))
        if term.kind is Kind.IOTA:
            with self._inside(term) as variable:
                body = self.formula(term.parts[0], depth + 2)
        else:
            head, given = spine(term)
            arguments = [self._argument(each, depth + 2) for each in given]
            body = self._fact(head.name, [*arguments, variable := self._new_variable()])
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
        return satisfying_tuples(Query(asked, formula, self.variable_count), self._indexes)

    def _failed_presupposition(
        self, term: TermNode, fitting: list[str], inputs: Sequence[str] = ()
    ) -> PresuppositionError:
        # Applying the term to the outer variables' own names makes it whole, so that it can be printed.
        for variable in reversed(self._scope):
            term = function(variable.name, term)
        text = as_text(normal_form(application(term, *(name(each.name) for each in self._scope))), False)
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

    def _relation(self, head: TermNode, width: int) -> str:
        if head.kind is Kind.LAMBDA:
            raise _misplaced_function()
        if head.kind in (Kind.COUNT, Kind.IOTA):
            raise InputError(
                f"{head.kind.value} gives no truth value, but stands where one belongs. "
                "Compare it, as in (count x.dog(x)) > 1."
            )
        if head.kind is not Kind.NAME:
            raise self._higher_order(head, "a relation")
        if head.name not in self._facts.relations:
            if head.name in self._facts.names or head.name in self._facts.entities:
                raise InputError(f"{excerpt(head.name)} is an entity, but stands where a relation belongs.")
            if example_term := _BINDER_EXAMPLES.get(head.name):
                raise InputError(
                    f"the model has no relation {excerpt(head.name)}. Write it as {example_term}."
                )
            raise self._unknown(head, "relation")
        example = next(iter(self._facts.relations[head.name]), None)
        if width != (expected := len(example) if example else max(width, 1)):
            raise InputError(
                f"{excerpt(head.name)} takes {plural(expected, 'argument')} in the model, but is given "
                rf"{width}. To ask for one, bind it with a lambda, as in \x.see(x,ann)."
            )
        return head.name

    def _lacks_last_argument(self, term: TermNode) -> bool:
        """Tell whether a term is a relation with all its arguments but the last."""
        head, arguments = spine(term)
        if not arguments or head.kind is not Kind.NAME or head.name not in self._facts.relations:
            return False
        example = next(iter(self._facts.relations[head.name]), None)
        return example is None or len(example) == len(arguments) + 1

    def _entity(self, term: TermNode, depth: int) -> Argument:
        if term.kind is Kind.IOTA or self._lacks_last_argument(term):
            return self._description(term, depth)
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
        raise self._unknown(term, "entity")

    def _higher_order(self, term: TermNode, role: str) -> InputError:
        head, arguments = spine(term)
        text = self._scope[-1 - head.index].name if head.kind is Kind.BOUND else head.name
        if head.parts:
            text = f"... {head.kind.value} ..."
        elif arguments:
            text += "(...)"
        cure = (
            "A model has only entities and relations among them, so say it with exists and all over entities."
        )
        if head.name in _BINDER_EXAMPLES and head.name not in self._facts.relations:
            cure = f"Write it as {_BINDER_EXAMPLES[head.name]}."
        elif arguments and head.name in self._facts.relations:
            cure = "If it ends a description, put brackets around that, as in (iota n.age(ann,n)) > 17."
        elif arguments and head.kind is Kind.NAME:
            cure = f"The model has no such relation. {self._relations_like(head.name)}"
        return InputError(f"{excerpt(text)} stands where {role} belongs. {cure}")

    def _unknown(self, term: TermNode, role: str) -> InputError:
        if free_variables(term) or term.name in self._bound_somewhere:
            return _free_variable(term.name)
        if role == "relation":
            cure = self._relations_like(term.name)
        elif readings(term.name):
            cure = "If it is a number, write it like 1234.5."
        elif likely := get_close_matches(term.name, [*self._facts.names, *self._facts.entities], n=1):
            cure = f"Did you mean {excerpt(likely[0])}?"
        else:
            cure = "Add it, or check the spelling."
        return InputError(f"the model has no {role} {excerpt(term.name)}. {cure}")

    def _relations_like(self, unknown: str) -> str:
        """Suggest what was meant. A table's relations are named for the user, who may not know them."""
        relations = self._facts.relations
        if likely := get_close_matches(unknown, relations, n=1):
            cure = f"Did you mean {excerpt(likely[0])}?"
        else:
            cure = f"Add it, or use one of {excerpt(', '.join(sorted(relations)), 200)}."
        if any(len(next(iter(rows), ())) > 2 for rows in relations.values()):
            cure += " To make a relation of each column of a folder's tables, pass `wide=True`."
        return cure


def _atom_of(kind: Kind, relation: str, arguments: Sequence[Argument]) -> Formula:
    free = frozenset(each for each in arguments if isinstance(each, int))
    return Formula(kind, free, relation=relation, arguments=tuple(arguments))


def _compared_variables(comparisons: Iterable[Formula]) -> set[int]:
    return {each for formula in comparisons for each in formula.operands if isinstance(each, int)}


def _misplaced_function() -> InputError:
    return InputError("a function stands where a truth value belongs. Give it its argument.")


def _free_variable(variable: str) -> InputError:
    return InputError(f"the variable {variable} is free. Bind it. {NARROW_BINDERS_HINT}")


def _check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise InputError(f"the formula is nested over {MOST_DEPTH} deep, which is the limit. Split it.")
