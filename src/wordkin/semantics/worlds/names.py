"""Finding what each name in a term stands for in a model, or saying why it stands for nothing."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import plural
from wordkin.semantics.logic.nodes import Kind, TermNode, free_variables, spine
from wordkin.semantics.logic.numerals import is_plain_numeral, readings
from wordkin.semantics.logic.reading import NARROW_BINDERS_HINT
from wordkin.semantics.worlds.formulas import Argument, Facts

_BINDER_EXAMPLES = {"count": "count x.dog(x)", "most": "most x.(dog(x), bark(x))", "the": "iota x.dog(x)"}


class NumberedVariable(NamedTuple):
    """A variable has its name in the term, and a number that no other in the query has."""

    name: str
    number: int


class NameScope:
    """A scope has the model's names, and the variables of the binders around one place in a term."""

    def __init__(self, facts: Facts, bound_somewhere: Set[str]) -> None:
        self._facts, self._bound_somewhere = facts, bound_somewhere
        self.variables: list[NumberedVariable] = []
        """The innermost comes last."""
        self.variable_count = 0

    def new_variable(self) -> int:
        """Give a number that no variable has yet."""
        self.variable_count += 1
        return self.variable_count - 1

    @contextmanager
    def inside(self, binder: TermNode) -> Iterator[int]:
        """Enter one binder, and give its variable."""
        yield self._enter(binder)
        self.leave(1)

    def enter_all(self, term: TermNode, kind: Kind) -> tuple[list[int], TermNode]:
        """Enter a run of binders of one kind, and return their variables and their body."""
        variables = []
        while term.kind is kind:
            variables.append(self._enter(term))
            term = term.parts[0]
        return variables, term

    def leave(self, binders: int) -> None:
        """Leave so many of the innermost binders."""
        del self.variables[-binders:]

    def _enter(self, binder: TermNode) -> int:
        self.variables.append(NumberedVariable(binder.name, self.new_variable()))
        return self.variables[-1].number

    def is_number(self, term: TermNode) -> bool:
        """Tell whether a term is a count, or a numeral that is no name in the model."""
        if term.kind is Kind.NAME and is_plain_numeral(term.name):
            return not self._facts.has_name(term.name)
        return term.kind is Kind.COUNT

    def relation(self, head: TermNode, arguments: int) -> str:
        """Look up a relation that is given so many arguments."""
        if head.kind is Kind.LAMBDA:
            raise misplaced_function()
        if head.kind in (Kind.COUNT, Kind.IOTA):
            raise InputError(
                f"{head.kind.value} gives no truth value, but stands where one belongs. "
                "Compare it, as in (count x.dog(x)) > 1."
            )
        if head.kind is not Kind.NAME:
            raise self._higher_order(head, "a relation")
        if head.name not in self._facts.relations:
            if self._facts.has_name(head.name):
                raise InputError(f"{excerpt(head.name)} is an entity, but stands where a relation belongs.")
            if example := _BINDER_EXAMPLES.get(head.name):
                raise InputError(f"the model has no relation {excerpt(head.name)}. Write it as {example}.")
            raise self._unknown(head, "relation")
        if arguments != (arity := self._facts.arity(head.name) or max(arguments, 1)):
            raise InputError(
                f"{excerpt(head.name)} takes {plural(arity, 'argument')} in the model, but is given "
                rf"{arguments}. To ask for one, bind it with a lambda, as in \x.see(x,ann)."
            )
        return head.name

    def entity(self, term: TermNode) -> Argument:
        """Look up a variable, or the name of an entity."""
        if term.kind is Kind.BOUND:
            return self.variables[-1 - term.index].number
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
        text = self.variables[-1 - head.index].name if head.kind is Kind.BOUND else head.name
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
            return free_variable(term.name)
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
        if any((self._facts.arity(relation) or 0) > 2 for relation in relations):
            cure += " To make a relation of each column of a folder's tables, pass `wide=True`."
        return cure


def lacks_last_argument(term: TermNode, facts: Facts) -> bool:
    """Tell whether a term is a relation with all its arguments but the last."""
    head, arguments = spine(term)
    if not arguments or head.kind is not Kind.NAME or head.name not in facts.relations:
        return False
    return facts.arity(head.name) in (None, len(arguments) + 1)


def misplaced_function() -> InputError:
    """Make the error for a lambda in the place of a formula."""
    return InputError("a function stands where a truth value belongs. Give it its argument.")


def free_variable(variable: str) -> InputError:
    """Make the error for a variable that nothing binds."""
    return InputError(f"the variable {variable} is free. Bind it. {NARROW_BINDERS_HINT}")
