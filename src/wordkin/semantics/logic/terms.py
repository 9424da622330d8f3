"""The terms themselves.

A bound variable is the number of binders between it and its own (a de Bruijn index), so terms that differ
only in the names of those are equal, and no substitution can capture one.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from wordkin.core.errors import InputError
from wordkin.semantics.recursion import Steps, each, run

LARGEST = 1_000_000

is_spelled_as_variable = re.compile(r"[A-Za-z][0-9]*").fullmatch


class Kind(Enum):
    NAME = "name"
    BOUND = "bound"
    APPLICATION = "application"
    DETERMINER = "determiner"
    """`exists` or `all` as a relation between two predicates."""
    LAMBDA = "\\"
    EXISTS = "exists"
    ALL = "all"
    IOTA = "iota"
    NOT = "-"
    AND = "&"
    OR = "|"
    IMPLIES = "->"
    IFF = "<->"
    EQUALS = "="


BINDERS = Kind.LAMBDA, Kind.EXISTS, Kind.ALL, Kind.IOTA
CONNECTIVES = Kind.NOT, Kind.AND, Kind.OR, Kind.IMPLIES, Kind.IFF


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Term:
    """Immutable, and equal up to the names of bound variables. Made by `read_term`."""

    kind: Kind
    parts: tuple["Term", ...]
    name: str
    """For a binder, only a suggestion for printing its variable."""
    index: int
    size: int
    reach: int
    """How many binders it needs around it."""
    is_normal: bool
    digest: int

    def __hash__(self) -> int:
        return self.digest

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Term):
            return NotImplemented
        pairs = [(self, other)]
        while pairs:
            left, right = pairs.pop()
            if left is not right:
                if left.digest != right.digest or left.kind is not right.kind:
                    return False
                if not left.parts and (left.name, left.index) != (right.name, right.index):
                    return False
                pairs += zip(left.parts, right.parts, strict=True)
        return True

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"read_term({self.text()!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        from wordkin.semantics.logic.reading import read_term

        return read_term, (self.text(),)

    def __call__(self, *arguments: "Term") -> "Term":
        """The application, not yet reduced."""
        term = self
        for argument in arguments:
            if not isinstance(argument, Term):
                raise InputError(f"an argument must be a term, but is {argument!r}. Make one with read_term.")
            term = compound(Kind.APPLICATION, (term, argument))
        return term

    def text(self, unicode: bool = False) -> str:
        from wordkin.semantics.logic.printing import as_text

        return as_text(self, unicode)

    def reduce(self, steps: int | None = None) -> "Term":
        from wordkin.semantics.logic.reduction import normal_form

        return normal_form(self, steps)

    def type(self, signature: Mapping[str, str] | None = None) -> str:
        from wordkin.semantics.logic.inference import type_of

        return type_of(self, signature or {})

    @property
    def free_variables(self) -> list[str]:
        """The free names that are spelled as variables, or that are bound in another part."""
        bound_elsewhere = {term.name for term in subterms(self) if term.kind in BINDERS}
        return [each for each in names_in(self) if is_spelled_as_variable(each) or each in bound_elsewhere]


def name(text: str, kind: Kind = Kind.NAME) -> Term:
    return Term(kind, (), text, 0, 1, 0, True, hash(text))


def bound(index: int) -> Term:
    return Term(Kind.BOUND, (), "", index, 1, index + 1, True, index)


def compound(kind: Kind, parts: Sequence[Term], variable: str = "") -> Term:
    """Of one part or two."""
    first, last = parts[0], parts[-1]
    size = 1 + first.size + (len(parts) > 1) * last.size
    if size > LARGEST:
        raise InputError(f"a term has grown past {LARGEST:,} parts, which is the limit. Simplify it.")
    is_redex = kind is Kind.APPLICATION and (first.kind is Kind.LAMBDA or first.kind in CONNECTIVES)
    return Term(
        kind,
        tuple(parts),
        variable,
        0,
        size,
        max(first.reach - (kind in BINDERS), last.reach - (kind in BINDERS), 0),
        first.is_normal and last.is_normal and not is_redex,
        hash((kind.value, first.digest, last.digest)),
    )


def function(variable: str, body: Term) -> Term:
    return compound(Kind.LAMBDA, [body], variable)


def spine(term: Term) -> tuple[Term, list[Term]]:
    """f(a,b) is f(a)(b). This gives f and [a, b]."""
    arguments = []
    while term.kind is Kind.APPLICATION:
        term, argument = term.parts
        arguments.append(argument)
    return term, arguments[::-1]


def subterms(term: Term) -> Iterator[Term]:
    waiting = [term]
    while waiting:
        yield (term := waiting.pop())
        waiting += reversed(term.parts)


def names_in(term: Term) -> list[str]:
    """Its constants and free variables, each once, from left to right."""
    return list(dict.fromkeys(each.name for each in subterms(term) if each.kind is Kind.NAME))


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace names or determiners, all at once."""

    def replaced(term: Term) -> Steps[Term]:
        if not term.parts:
            return values.get(term, term)
        return compound(term.kind, (yield from each(map(replaced, term.parts))), term.name)

    return run(replaced(term))


def abstract(term: Term, free: str, variable: str) -> Term:
    """The function whose argument takes the place of a free name."""

    def replaced(term: Term, depth: int) -> Steps[Term]:
        if not term.parts:
            return bound(depth) if term.kind is Kind.NAME and term.name == free else term
        parts = yield from each(replaced(part, depth + (term.kind in BINDERS)) for part in term.parts)
        return compound(term.kind, parts, term.name)

    return function(variable, run(replaced(term, 0)))
