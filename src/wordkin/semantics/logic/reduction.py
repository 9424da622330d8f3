"""Reduction in normal order, by Krivine's machine: an argument waits with its scope until it is needed.

Beside beta, a connective passes arguments on to its operands: (run & sing)(ann) is run(ann) & sing(ann).
So one meaning of "and" serves for every type (Partee and Rooth 1983).
"""

from typing import NamedTuple

from wordkin.core.errors import InputError, require_at_least
from wordkin.semantics.logic.terms import BINDERS, CONNECTIVES, Kind, Term, bound, compound
from wordkin.semantics.recursion import Steps, each, run

STEPS = 1_000_000


class _Closure(NamedTuple):
    term: Term
    scope: "_Scope | None"


class _Scope(NamedTuple):
    innermost: _Closure | int
    """An argument, or the depth in the result of a binder that stays."""
    outer: "_Scope | None"


def normal_form(term: Term, steps: int | None = None) -> Term:
    if steps is not None:
        require_at_least(1, steps, "--steps")
    return term if term.is_normal else run(_Machine(steps or STEPS).reduce(_Closure(term, None), [], 0))


class _Machine:
    def __init__(self, steps: int) -> None:
        self._limit = self._left = steps

    def reduce(self, closure: _Closure, arguments: list[_Closure], depth: int) -> Steps[Term]:
        """The first argument is the last in the list. `depth` counts the result's binders around this."""
        term, scope = self._head(closure, arguments, depth)
        if term.parts and (term.reach or not term.is_normal or arguments):
            passed_on: list[_Closure] = []
            if term.kind in CONNECTIVES:
                passed_on, arguments = arguments, []
                self._spend(len(passed_on))
            inner = _Scope(depth, scope) if term.kind in BINDERS else scope
            parts = yield from each(
                self.reduce(_Closure(part, inner), [*passed_on], depth + (term.kind in BINDERS))
                for part in term.parts
            )
            term = compound(term.kind, parts, term.name)
        for argument in reversed(arguments):
            term = term((yield self.reduce(argument, [], depth)))
        return term

    def _head(self, closure: _Closure, arguments: list[_Closure], depth: int) -> _Closure:
        """Go on until the front of the term is settled, with what is left of its arguments in the list."""
        term, scope = closure
        while True:
            self._spend(1 + term.index)
            if term.is_normal and not term.reach and not arguments:
                return _Closure(term, None)
            if term.kind is Kind.APPLICATION:
                arguments.append(_Closure(term.parts[1], scope))
                term = term.parts[0]
            elif term.kind is Kind.LAMBDA and arguments:
                term, scope = term.parts[0], _Scope(arguments.pop(), scope)
            elif term.kind is not Kind.BOUND:
                return _Closure(term, scope)
            elif isinstance(value := _look_up(scope, term.index), int):
                return _Closure(bound(depth - value - 1), None)
            else:
                term, scope = value

    def _spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise InputError(
                f"a term is still not reduced after {self._limit:,} steps, and may never be. "
                "Look for a function that is applied to itself."
            )


def _look_up(scope: _Scope | None, index: int) -> _Closure | int:
    while scope and index:
        scope, index = scope.outer, index - 1
    if scope is None:
        raise InputError("this is only a part of a term, and lacks the binder of a variable.")
    return scope.innermost
