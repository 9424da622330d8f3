"""Reduction in normal order, by Krivine's machine: an argument waits with its scope until it is needed.

Beside beta, a connective passes arguments on to its operands: (run & sing)(ann) is run(ann) & sing(ann).
So one meaning of "and" serves for every type (Partee and Rooth 1983).
"""

from typing import NamedTuple

from wordkin.core.errors import InputError
from wordkin.semantics.logic.nodes import BINDERS, CONNECTIVES, Kind, TermNode, application, bound, compound
from wordkin.semantics.logic.options import MOST_REDUCTION_STEPS
from wordkin.semantics.recursion import Recursive, each, run


class _Closure(NamedTuple):
    """A term, with the values of the variables that are bound outside it."""

    term: TermNode
    scope: "_Scope | None"


class _Scope(NamedTuple):
    """A linked list of the values of bound variables, in the order of their de Bruijn indexes."""

    innermost: _Closure | int
    """This is an argument or, for a binder that stays, its depth in the result."""
    outer: "_Scope | None"


def normal_form(term: TermNode, most_steps: int = MOST_REDUCTION_STEPS) -> TermNode:
    """Reduce a term as far as it goes."""
    if term.is_normal:
        return term
    return run(_KrivineMachine(most_steps).reduce(_Closure(term, scope=None), arguments=[], depth=0))


class _KrivineMachine:
    def __init__(self, steps: int) -> None:
        self._limit = self._left = steps

    def reduce(self, closure: _Closure, arguments: list[_Closure], depth: int) -> Recursive[TermNode]:
        """Reduce a term that is applied to some arguments.

        The first argument is the last in the list. `depth` counts the result's binders around the term.
        """
        term, scope = self._weak_head_normal_form(closure, arguments, depth)
        if term.parts and (term.binders_needed or not term.is_normal or arguments):
            passed_on: list[_Closure] = []
            if term.kind in CONNECTIVES:
                passed_on, arguments = arguments, []
                self._spend(len(passed_on))
            inner_depth = depth
            if term.kind in BINDERS:
                scope, inner_depth = _Scope(depth, scope), depth + 1
            parts = yield from each(
                self.reduce(_Closure(part, scope), [*passed_on], inner_depth) for part in term.parts
            )
            term = compound(term.kind, parts, term.name)
        for argument in reversed(arguments):
            term = application(term, (yield self.reduce(argument, [], depth)))
        return term

    def _weak_head_normal_form(self, closure: _Closure, arguments: list[_Closure], depth: int) -> _Closure:
        """Reduce until the term's head is settled, and leave its remaining arguments in the list."""
        term, scope = closure
        while True:
            self._spend(1 + term.index)
            if term.is_normal and not term.binders_needed and not arguments:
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
