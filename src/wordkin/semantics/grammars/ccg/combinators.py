"""The rules, in a normal form that derives each reading once (Eisner 1996; Hockenmaier and Bisk 2010).

What composition has made never acts as a function in the same direction, since its two halves could act in
turn. What raising has made never simply takes its argument, and two raised phrases are never coordinated.
"""

from collections.abc import Iterator
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from wordkin.semantics.grammars.ccg.categories import (
    ANYTHING,
    BACKWARD,
    FORWARD,
    NO_COMPOSITION,
    NO_CROSSING,
    Category,
    CategoryBinding,
    fits,
    function,
)
from wordkin.semantics.logic.nodes import TermNode
from wordkin.semantics.logic.reading import read_term

_MEANINGS = {
    ">": r"\f x.f(x)",
    "<": r"\x f.f(x)",
    ">B": r"\f g x.f(g(x))",
    "<B": r"\g f x.f(g(x))",
    "<Bx": r"\g f x.f(g(x))",
    ">T": r"\x F.F(x)",
    "<T": r"\x F.F(x)",
}
_ARROW_OF = {FORWARD: ">", BACKWARD: "<"}


class SignOrigin(Enum):
    """The kind of rule that made a phrase, on which the normal form depends."""

    PLAIN = "plain"
    COMPOSED = "composed"
    RAISED = "raised"
    HALF_RAISED = "a coordinator with a raised phrase"


class Sign(NamedTuple):
    """A sign is all that the rules need to know of a phrase."""

    category: Category
    origin: SignOrigin = SignOrigin.PLAIN


@cache
def combinator(rule: str) -> TermNode:
    """Give a rule's meaning, as a function of its children's from left to right."""
    return read_term(_MEANINGS[rule]).root


def raised(category: Category, target: Category) -> tuple[str, Sign] | None:
    r"""Raise X to T/(T\X) for a target T\X, or to T\(T/X) for T/X, and name the rule."""
    if not fits(target.argument, category, CategoryBinding(), CategoryBinding()):
        return None
    slash = FORWARD if target.name == BACKWARD else BACKWARD
    lifted = function(target.result, slash, target, target.marks, is_exact=True)
    return f"{_ARROW_OF[slash]}T", Sign(lifted, SignOrigin.RAISED)


@lru_cache(100_000)
def combinations(left: Sign, right: Sign) -> list[tuple[str, Sign]]:
    """List the rules that join two neighbours, each with its result."""
    return [*_with_functor(left, right, FORWARD), *_with_functor(right, left, BACKWARD)]


def _with_functor(functor: Sign, other: Sign, slash: str) -> Iterator[tuple[str, Sign]]:
    """Yield the combinations in which `functor` takes `other` on the side of `slash`."""
    if (
        functor.category.name != slash
        or functor.origin is SignOrigin.COMPOSED
        or other.origin is SignOrigin.HALF_RAISED
    ):
        return
    if applied := _application(functor, other):
        yield _ARROW_OF[slash], applied
    is_harmonic = other.category.name == slash
    if (is_harmonic or _may_cross(functor, other)) and (composed := _composition(functor, other)):
        if is_harmonic:
            yield f"{_ARROW_OF[slash]}B", Sign(composed, SignOrigin.COMPOSED)
        else:
            yield f"{_ARROW_OF[slash]}Bx", Sign(composed)


def _application(functor: Sign, other: Sign) -> Sign | None:
    """Apply X/Y to Y, which gives X."""
    (result, argument), origin = functor.category.parts, SignOrigin.PLAIN
    if functor.origin is SignOrigin.RAISED:
        return None
    if other.origin is SignOrigin.RAISED and (
        argument == ANYTHING or functor.origin is SignOrigin.HALF_RAISED
    ):
        if result.parts != (ANYTHING, ANYTHING):
            return None
        origin = SignOrigin.HALF_RAISED
    if not (bindings := _match(functor.category, other.category)):
        return None
    of_functor, _ = bindings
    return Sign(of_functor.filled_in(result), origin)


def _composition(functor: Sign, other: Sign) -> Category | None:
    """Compose X/Y with Y/Z, which gives X/Z."""
    first, second = functor.category, other.category
    if NO_COMPOSITION in first.marks | second.marks or functor.origin is SignOrigin.HALF_RAISED:
        return None
    if other.origin is SignOrigin.RAISED and first.has_variable:
        return None
    if not (bindings := _match(first, second.result)):
        return None
    of_first, of_second = bindings
    result, argument = of_first.filled_in(first.result), of_second.filled_in(second.argument)
    if result.has_variable and argument.has_variable:
        return None
    return function(result, second.name, argument, second.marks, second.is_exact)


def _may_cross(functor: Sign, other: Sign) -> bool:
    r"""Let only a modifier cross, as Y/Z Y\Y does in "sees today". Otherwise roles could swap."""
    modifier, modified = functor.category, other.category
    return (
        (modified.name, modifier.name) == (FORWARD, BACKWARD)
        and modifier.result == modifier.argument
        and not modified.argument.parts
        and NO_CROSSING not in modifier.marks | modified.marks
    )


def _match(functor: Category, given: Category) -> tuple[CategoryBinding, CategoryBinding] | None:
    """Bind the variables of a function and of what it is given, or return None if that does not fit."""
    if functor.is_exact and str(functor.argument) != str(given):
        return None
    bindings = CategoryBinding(), CategoryBinding()
    return bindings if fits(functor.argument, given, *bindings) else None
