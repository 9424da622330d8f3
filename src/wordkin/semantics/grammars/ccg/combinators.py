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
    Binding,
    Category,
    fits,
    function,
)
from wordkin.semantics.logic.reading import read_term
from wordkin.semantics.logic.terms import Term

_MEANINGS = {
    ">": r"\f x.f(x)",
    "<": r"\x f.f(x)",
    ">B": r"\f g x.f(g(x))",
    "<B": r"\g f x.f(g(x))",
    "<Bx": r"\g f x.f(g(x))",
    ">T": r"\x F.F(x)",
    "<T": r"\x F.F(x)",
}
_SIGN_OF = {FORWARD: ">", BACKWARD: "<"}


class Origin(Enum):
    PLAIN = "plain"
    COMPOSED = "composed"
    RAISED = "raised"
    HALF_RAISED = "a coordinator with a raised phrase"


class Sign(NamedTuple):
    category: Category
    origin: Origin = Origin.PLAIN


@cache
def combinator(rule: str) -> Term:
    """A rule's meaning, as a function of its children's from left to right."""
    return read_term(_MEANINGS[rule])


def raised(category: Category, target: Category) -> tuple[str, Sign] | None:
    """X gives T/(T\\X) for a target T\\X, and T\\(T/X) for T/X."""
    if not fits(target.parts[1], category, Binding(), Binding()):
        return None
    slash = FORWARD if target.name == BACKWARD else BACKWARD
    lifted = function(target.parts[0], slash, target, target.marks, is_exact=True)
    return f"{_SIGN_OF[slash]}T", Sign(lifted, Origin.RAISED)


@lru_cache(100_000)
def combinations(left: Sign, right: Sign) -> list[tuple[str, Sign]]:
    return [*_led_by(left, right, FORWARD), *_led_by(right, left, BACKWARD)]


def _led_by(leader: Sign, other: Sign, slash: str) -> Iterator[tuple[str, Sign]]:
    if (
        leader.category.name != slash
        or leader.origin is Origin.COMPOSED
        or other.origin is Origin.HALF_RAISED
    ):
        return
    if applied := _application(leader, other):
        yield _SIGN_OF[slash], applied
    is_harmonic = other.category.name == slash
    if (is_harmonic or _may_cross(leader, other)) and (composed := _composition(leader, other)):
        origin = Origin.COMPOSED if is_harmonic else Origin.PLAIN
        yield f"{_SIGN_OF[slash]}B" + "x" * (not is_harmonic), Sign(composed, origin)


def _application(leader: Sign, other: Sign) -> Sign | None:
    """X/Y Y gives X."""
    (result, slot), origin = leader.category.parts, Origin.PLAIN
    if leader.origin is Origin.RAISED:
        return None
    if other.origin is Origin.RAISED and (slot == ANYTHING or leader.origin is Origin.HALF_RAISED):
        if result.parts != (ANYTHING, ANYTHING):
            return None
        origin = Origin.HALF_RAISED
    bindings = _match(leader.category, other.category)
    return bindings and Sign(bindings[0].filled_in(result), origin)


def _composition(leader: Sign, other: Sign) -> Category | None:
    """X/Y Y/Z gives X/Z."""
    first, second = leader.category, other.category
    if NO_COMPOSITION in first.marks | second.marks or leader.origin is Origin.HALF_RAISED:
        return None
    if (other.origin is Origin.RAISED and first.has_variable) or not (
        bindings := _match(first, second.parts[0])
    ):
        return None
    result, slot = bindings[0].filled_in(first.parts[0]), bindings[1].filled_in(second.parts[1])
    if result.has_variable and slot.has_variable:
        return None
    return function(result, second.name, slot, second.marks, second.is_exact)


def _may_cross(leader: Sign, other: Sign) -> bool:
    """Y/Z Y\\Y gives Y/Z, as in "sees today". Were more than a modifier to cross, roles could swap."""
    modifier, modified = leader.category, other.category
    return (
        (modified.name, modifier.name) == (FORWARD, BACKWARD)
        and modifier.parts[0] == modifier.parts[1]
        and not modified.parts[1].parts
        and NO_CROSSING not in modifier.marks | modified.marks
    )


def _match(leader: Category, given: Category) -> tuple[Binding, Binding] | None:
    bindings, slot = (Binding(), Binding()), leader.parts[1]
    return (
        bindings
        if (not leader.is_exact or str(slot) == str(given)) and fits(slot, given, *bindings)
        else None
    )
