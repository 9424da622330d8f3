"""From text to terms. logic.lark has the notation."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING
from unicodedata import normalize

from wordkin.core.errors import InputError, suspicion
from wordkin.core.progress import log
from wordkin.semantics.logic.nodes import (
    BINDERS,
    Kind,
    TermNode,
    application,
    bound,
    compound,
    free_variables,
    name,
    names_of_binders,
    subterms,
)
from wordkin.semantics.logic.reduction import normal_form
from wordkin.semantics.logic.terms import Term
from wordkin.semantics.recursion import Recursive, each, run
from wordkin.semantics.syntax import Place, Syntax, errors_located_at, parse

if TYPE_CHECKING:
    from lark import Token

NARROW_BINDERS_HINT = "A binder reaches only as far as the next connective, so put brackets around its body."

_CURE = r"A term looks like \y.all x.(dog(x) -> see(x,y))."
_FORMULAS = "iff", "implies", "or", "and", "equals", "differs", "comparison"
_ASCII_SIGNS = {"≤": "<=", "≥": ">="}
_BINDER_OF = {
    **dict.fromkeys(["\\", "λ"], Kind.LAMBDA),
    **dict.fromkeys(["exists", "exist", "some", "∃"], Kind.EXISTS),
    **dict.fromkeys(["all", "forall", "∀"], Kind.ALL),
    "iota": Kind.IOTA,
    "count": Kind.COUNT,
    "most": Kind.MOST,
}


def read_term(text: str) -> Term:
    """Read a term in NLTK's notation, or with the usual Unicode symbols.

    A binder reaches only as far as the next connective, so put brackets around its body.

    Args:
        text: The term. Its names are put in NFC, so it makes no difference how accents are encoded.

    Returns:
        The term as it is written, not yet reduced.

    Example:
        >>> wordkin.read_term("∀x.(dog(x) → bark(x))")
        read_term('all x.(dog(x) -> bark(x))')
    """
    if not isinstance(text, str):
        raise InputError(f"a term must be given as a string, but is {text!r}.")
    return Term(_term_at(normalize("NFC", text), Place("the term")))


def _term_at(text: str, place: Place) -> TermNode:
    return run(_TermBuilder(place).term(parse("logic/logic", text, place, _CURE)))


def meaning_in(token: Token, file: Place, as_is: bool) -> TermNode:
    """Read the term in a grammar's <> or {}. Unless `as_is`, a binder that ends too soon is refused."""
    term = _term_at(token[1:-1], place := file.of(token, skipping=1))
    for part in subterms(term):
        if part.kind in BINDERS and part.name.startswith("?"):
            raise place.error(f"{part.name} is filled in by the rule, so it cannot be bound. Drop its ?.")
    if not as_is and (escaped := _escaped_variables(term)):
        raise suspicion(
            f"{place}: {escaped[0]} is used outside its binder, which ends at the next connective",
            "Put brackets around the binder's body",
        )
    warn_of_free_variables(term, place)
    with errors_located_at(place):
        return normal_form(term)


def warn_of_free_variables(term: TermNode, where: object) -> None:
    """Log a warning if a term has variables that nothing binds."""
    if free := free_variables(term):
        hint = f" {NARROW_BINDERS_HINT}" if _escaped_variables(term) else ""
        log.warning(f"{where}: nothing binds {', '.join(free)}.{hint}")


def _escaped_variables(term: TermNode) -> list[str]:
    """List the free variables that another part of the term binds."""
    binders = names_of_binders(term)
    return [variable for variable in free_variables(term) if variable in binders]


class _TermBuilder:
    """A builder turns Lark's tree into a term, and each bound name into its de Bruijn index."""

    def __init__(self, place: Place) -> None:
        self._place, self._depth = place, 0
        self._depths: dict[str, list[int]] = defaultdict(list)
        """Each name has the depths of the enclosing binders that bind it."""

    def term(self, syntax: Syntax) -> Recursive[TermNode]:
        first, *others = syntax.children
        match syntax.data:
            case "atom":
                return self._atom(first)
            case "group":
                inner: TermNode = yield self.term(others[0])
                return inner
            case "binder":
                return (yield from self._binder(first, *others))
            case "count" | "most":
                variable, _dot, body = others
                return (yield from self._counting_binder(first, variable, body))
            case "comparison":
                sign, second = others
                operands = yield from each(map(self.term, [first, second]))
                return compound(Kind(_ASCII_SIGNS.get(sign, sign)), operands)
            case "application":
                return (yield from self._application(syntax))
        parts = yield from each(map(self.term, syntax.children))
        if syntax.data == "differs":
            return compound(Kind.NOT, [compound(Kind.EQUALS, parts)])
        return compound(Kind[syntax.data.upper()], parts)

    def _atom(self, token: Token) -> TermNode:
        if token.type == "QUANTIFIER":
            return name(_BINDER_OF[token].value, Kind.DETERMINER)
        if token.type == "QUOTED_NAME":
            return name(re.sub(r"\\(.)", r"\1", token[1:-1]))
        depths = self._depths[token]
        return bound(self._depth - depths[-1] - 1) if depths else name(str(token))

    def _application(self, syntax: Syntax) -> Recursive[TermNode]:
        """Build an application, with any negations outside it: -f(a)(b) negates all of f(a,b)."""
        arguments: list[Syntax] = []
        negations = 0
        while syntax.data in ("application", "not"):
            if syntax.data == "not":
                negations += 1
            else:
                _bracket, *own_arguments = syntax.children[1].children
                arguments += reversed(own_arguments)
            syntax = syntax.children[0]
        head, *values = yield from each(map(self.term, [syntax, *reversed(arguments)]))
        term = application(head, *values)
        for _ in range(negations):
            term = compound(Kind.NOT, [term])
        return term

    def _binder(self, sign: Token, variables: Syntax, body: Syntax) -> Recursive[TermNode]:
        *names, dot = variables.children
        if dot is None and len(names) > 1:
            raise self._place.of(names[1]).error("it is unclear where the variables end. Put a dot there.")
        self._check_body(body)
        names = list(map(str, names))  # Lark's tokens differ if their types do, as those of count may.
        for variable in names:
            self._depths[variable].append(self._depth)
            self._depth += 1
        term: TermNode = yield self.term(body)
        for variable in reversed(names):
            self._depths[variable].pop()
            self._depth -= 1
            term = compound(_BINDER_OF[sign], [term], variable)
        return term

    def _counting_binder(self, sign: Token, variable: Token, body: Syntax) -> Recursive[TermNode]:
        """Build `count x.A`, or `most x.(A, B)`, whose variable is bound in both formulas."""
        kind, formulas = _BINDER_OF[sign], [body]
        if kind is Kind.MOST:
            bracket, *formulas = body.children
            if len(formulas) != 2:
                raise self._place.of(bracket).error(
                    "most takes two formulas, as in most x.(dog(x), bark(x))."
                )
        self._depths[variable].append(self._depth)
        self._depth += 1
        parts = yield from each(map(self.term, formulas))
        self._depths[variable].pop()
        self._depth -= 1
        return compound(kind, parts, str(variable))

    def _check_body(self, body: Syntax) -> None:
        r"""Refuse \P.exists x.(A & B)(C), where C lands inside the quantifier, which nobody means."""
        if body.data == "application":
            head, arguments = body.children
            if head.data == "group" and head.children[1].data in _FORMULAS:
                raise self._place.of(arguments.children[0]).error(
                    "this argument goes to the formula before it. To give it to the lambda, put brackets "
                    r"around the whole lambda, as in (\P.exists x.(dog(x) & P(x)))(bark)."
                )
