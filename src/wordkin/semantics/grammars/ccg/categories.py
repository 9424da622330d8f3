"""Categories, and when one fits the slot of another."""

from collections.abc import Iterator
from typing import NamedTuple

from wordkin.core.errors import InputError

FORWARD, BACKWARD, VARIABLE = "/", "\\", "var"
NO_COMPOSITION, NO_CROSSING, ANY_MODE = ",", ".", "_"

_LARGEST = 200


class Category(NamedTuple):
    name: str
    """Of a primitive, or VARIABLE, or a function's slash."""
    marks: frozenset[str] = frozenset()
    """A primitive's subscripts, or a slash's modes."""
    parts: tuple["Category", ...] = ()
    """A function's result and slot."""
    size: int = 1
    has_variable: bool = False
    is_exact: bool = False
    """Type raising copies its slot from a word, so that slot takes no category with more subscripts."""

    def __str__(self) -> str:
        if not self.parts:
            return self.name + f"[{','.join(sorted(self.marks))}]" * bool(self.marks)
        result, slot = (f"({part})" if part.parts else str(part) for part in self.parts)
        return f"{result}{self.name}{''.join(sorted(self.marks, reverse=True))}{slot}"

    def functions(self) -> Iterator["Category"]:
        """Itself and its results, for as long as they take arguments."""
        category = self
        while category.parts:
            yield category
            category = category.parts[0]


ANYTHING = Category(VARIABLE, has_variable=True)


def function(
    result: Category, slash: str, slot: Category, marks: frozenset[str], is_exact: bool = False
) -> Category:
    if (size := result.size + slot.size + 1) > _LARGEST:
        raise InputError(f"a category has over {_LARGEST} parts, which is the limit. Simplify it.")
    return Category(slash, marks, (result, slot), size, result.has_variable or slot.has_variable, is_exact)


class Binding:
    """What the `var` and the `_` of one category stand for."""

    def __init__(self) -> None:
        self.category: Category | None = None
        self.modes: frozenset[str] | None = None

    def filled_in(self, category: Category) -> Category:
        if not category.parts:
            return self.category if self.category and category.has_variable else category
        result, slot = map(self.filled_in, category.parts)
        marks = self.modes if self.modes is not None and ANY_MODE in category.marks else category.marks
        return function(result, category.name, slot, marks, category.is_exact)


def fits(slot: Category, given: Category, own: Binding, other: Binding) -> bool:
    """NP takes NP[sg], but not the reverse. A variable stands only for a category that has none."""
    slot, given = own.filled_in(slot), other.filled_in(given)
    for variable, value, binding in (slot, given, own), (given, slot, other):
        if variable == ANYTHING:
            binding.category = value
            return not value.has_variable
    if slot.name != given.name:
        return False
    if not slot.parts:
        return slot.marks <= given.marks
    if ANY_MODE in slot.marks:
        own.modes = given.marks
    elif ANY_MODE in given.marks:
        other.modes = slot.marks
    elif slot.marks != given.marks:
        return False
    return all(fits(*pair, own, other) for pair in zip(slot.parts, given.parts, strict=True))
