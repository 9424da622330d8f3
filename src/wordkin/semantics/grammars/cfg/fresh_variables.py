"""Variables such as @x, which get a new name at each use of their rule."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from wordkin.semantics.grammars.cfg.unification import FrozenGraph, Sort
from wordkin.semantics.logic.nodes import name, names_in, substitute


class FreshVariables:
    """These name @x as x2_4 over words 2 to 4. The rule's number follows if several rules have an @.

    A name so depends only on its own phrase, and equal values of a phrase can be merged.
    """

    def __init__(self, rules: Iterable[FrozenGraph]) -> None:
        fresh = dict.fromkeys(categories for categories in rules if categories and fresh_names(categories))
        self._suffixes = {
            categories: f"_{number}" if len(fresh) > 1 else "" for number, categories in enumerate(fresh, 1)
        }
        self._is_fresh = self.recognizer(fresh_names)

    def recognizer(self, chosen: Callable[[FrozenGraph], Iterable[str]]) -> Callable[[str], object]:
        """Make a test for the names that some variables get. `chosen` lists those of a rule."""
        patterns = [
            rf"{re.escape(variable.removeprefix('@'))}\d+_\d+{suffix}'*"
            for categories, suffix in self._suffixes.items()
            for variable in chosen(categories)
        ]
        return re.compile("|".join(patterns) or "(?!)").fullmatch

    def instantiate(
        self, categories: FrozenGraph, start: int, end: int, children: Sequence[FrozenGraph]
    ) -> tuple[FrozenGraph, Sequence[FrozenGraph]]:
        """Name a rule's variables, and keep those of the rule and of each child apart.

        Names clash if a rule is used twice over the same words, as an empty one can be. The later gets a '.
        """
        if not self._suffixes:
            return categories, children
        taken: set[str] = set()
        apart = [
            _renamed(child, {each: each for each in _names(child) if self._is_fresh(each)}, taken)
            for child in children
        ]
        if categories not in self._suffixes:
            return categories, apart
        ending = f"{start + 1}_{end}{self._suffixes[categories]}"
        wanted = {each: each.removeprefix("@") + ending for each in fresh_names(categories)}
        return _renamed(categories, wanted, taken), apart


def fresh_names(categories: FrozenGraph) -> list[str]:
    """List the names such as @x in a rule's terms."""
    return [each for each in _names(categories) if each.startswith("@")]


def _names(graph: FrozenGraph) -> list[str]:
    terms = (cell.content for cell in graph if cell.sort is Sort.TERM)
    return list(dict.fromkeys(each for term in terms for each in names_in(term)))


def _renamed(graph: FrozenGraph, wanted: Mapping[str, str], taken: set[str]) -> FrozenGraph:
    """Give variables the names that they want, with primes if those are taken, and take the new names."""
    values = {}
    for old, new in wanted.items():
        while new in taken:
            new += "'"
        taken.add(new)
        if new != old:
            values[name(old)] = name(new)
    if not values:
        return graph
    return tuple(
        cell._replace(content=substitute(cell.content, values)) if cell.sort is Sort.TERM else cell
        for cell in graph
    )
