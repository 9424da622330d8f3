"""Categories, and when one can be the argument of another."""

from collections.abc import Iterator
from typing import NamedTuple

from wordkin.core.errors import InputError

FORWARD, BACKWARD, VARIABLE = "/", "\\", "var"
NO_COMPOSITION, NO_CROSSING, ANY_MODE = ",", ".", "_"

_MOST_PARTS = 200


class Category(NamedTuple):
    r"""A category is a primitive such as NP[sg], the variable, or a function such as S\NP."""

    name: str
    """This is a primitive's name, or VARIABLE, or a function's slash."""
    marks: frozenset[str] = frozenset()
    """A primitive has its subscripts here, and a function the modes of its slash."""
    parts: tuple["Category", ...] = ()
    """A function has its result and its argument here."""
    size: int = 1
    has_variable: bool = False
    is_exact: bool = False
    """Type raising copies its argument from a word, so that must match with no more subscripts."""

    def __str__(self) -> str:
        if not self.parts:
            return f"{self.name}[{','.join(sorted(self.marks))}]" if self.marks else self.name
        result, argument = (f"({part})" if part.parts else str(part) for part in self.parts)
        return f"{result}{self.name}{''.join(sorted(self.marks, reverse=True))}{argument}"

    @property
    def result(self) -> "Category":
        return self.parts[0]

    @property
    def argument(self) -> "Category":
        return self.parts[1]

    def functions(self) -> Iterator["Category"]:
        """Yield the category and its results, for as long as they take arguments."""
        category = self
        while category.parts:
            yield category
            category = category.result


ANYTHING = Category(VARIABLE, has_variable=True)


def function(
    result: Category, slash: str, argument: Category, marks: frozenset[str], is_exact: bool = False
) -> Category:
    """Make the category that takes `argument` on the side of `slash`, and gives `result`."""
    if (size := result.size + argument.size + 1) > _MOST_PARTS:
        raise InputError(f"a category has over {_MOST_PARTS} parts, which is the limit. Simplify it.")
    return Category(
        slash, marks, (result, argument), size, result.has_variable or argument.has_variable, is_exact
    )


class CategoryBinding:
    """A binding records what the `var` and the `_` of one category stand for."""

    def __init__(self) -> None:
        self.category: Category | None = None
        self.modes: frozenset[str] | None = None

    def filled_in(self, category: Category) -> Category:
        """Replace `var` and `_` in a category, as far as they are known."""
        if not category.parts:
            return self.category if self.category and category.has_variable else category
        result, argument = map(self.filled_in, category.parts)
        marks = self.modes if self.modes is not None and ANY_MODE in category.marks else category.marks
        return function(result, category.name, argument, marks, category.is_exact)


def fits(argument: Category, given: Category, own: CategoryBinding, other: CategoryBinding) -> bool:
    """Tell whether a given category can be a function's argument, and bind the variables of both.

    NP takes NP[sg], but not the reverse. A variable stands only for a category that has none.
    """
    argument, given = own.filled_in(argument), other.filled_in(given)
    for variable, value, binding in (argument, given, own), (given, argument, other):
        if variable == ANYTHING:
            binding.category = value
            return not value.has_variable
    if argument.name != given.name:
        return False
    if not argument.parts:
        return argument.marks <= given.marks
    if ANY_MODE in argument.marks:
        own.modes = given.marks
    elif ANY_MODE in given.marks:
        other.modes = argument.marks
    elif argument.marks != given.marks:
        return False
    return all(fits(*pair, own, other) for pair in zip(argument.parts, given.parts, strict=True))
