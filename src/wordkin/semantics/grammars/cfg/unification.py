"""Feature structures, as graphs whose shared parts stay shared.

A `FrozenGraph` lists its cells in a fixed order, so equal structures are equal tuples. Its first cell is a
list of categories. To unify, copy some into a `FeatureGraph`, merge cells there, and freeze the result.
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any, NamedTuple

from wordkin.core.errors import InputError
from wordkin.semantics.logic.nodes import TermNode, name, substitute
from wordkin.semantics.logic.printing import as_text
from wordkin.semantics.logic.reduction import normal_form
from wordkin.semantics.recursion import Recursive, each, run

NAME, SLASH, NO_SLASH = "*name*", "*slash*", "False"
"""NAME and SLASH are the features that hold the VP and the NP of VP/NP."""


class Sort(Enum):
    """What a cell of a feature structure holds."""

    VARIABLE = "variable"
    ATOM = "atom"
    STRUCTURE = "structure"
    """A structure's content is the names of its features, and its links are their values."""
    TERM = "term"
    """A term's links are the values of ?0, ?1 and so on."""
    LIST = "list"
    SET = "set"
    JOIN = "join"
    """A join becomes a list once its links are known, and a union becomes a set."""
    UNION = "union"

    __hash__ = object.__hash__  # Enum's is written in Python, and slow.


class FeatureCell(NamedTuple):
    """One node of a feature structure, whose links are the places of other cells."""

    sort: Sort
    content: Any = None
    links: tuple[int, ...] = ()


FrozenGraph = tuple[FeatureCell, ...]

_RESULT_OF = {Sort.TERM: Sort.TERM, Sort.JOIN: Sort.LIST, Sort.UNION: Sort.SET, Sort.SET: Sort.SET}
_UNEVALUATED = Sort.VARIABLE, Sort.JOIN, Sort.UNION
_LONGEST_LIST = 100_000


def placeholder(number: int) -> TermNode:
    """Make the name that stands in a term for one of its cell's links."""
    return name(f"?{number}")


class FeatureGraph:
    """A workspace in which cells are unified. A cell is known by its place in one list."""

    def __init__(self) -> None:
        self._cells: list[FeatureCell] = []
        self._merged_into: dict[int, int] = {}

    def new(self, sort: Sort, content: Any = None, links: Iterable[int] = ()) -> int:
        """Add a cell, and return its place."""
        self._cells.append(FeatureCell(sort, content, tuple(links)))
        return len(self._cells) - 1

    def structure(self, features: dict[str, int]) -> int:
        """Add a structure with these features, and return its place."""
        names = sorted(features)
        return self.new(Sort.STRUCTURE, tuple(names), map(features.__getitem__, names))

    def copy_in(self, frozen: FrozenGraph) -> list[int]:
        """Copy a frozen graph in, and return the places of its categories."""
        offset = len(self._cells)
        self._cells += [
            cell._replace(links=tuple([link + offset for link in cell.links])) if cell.links else cell
            for cell in frozen
        ]
        return list(self._cells[offset].links)

    def find(self, place: int) -> int:
        """Find the cell that this one has been merged into, as in union-find."""
        while (into := self._merged_into.get(place)) is not None:
            self._merged_into[place] = self._merged_into.get(into, into)
            place = into
        return place

    def __getitem__(self, place: int) -> FeatureCell:
        return self._cells[self.find(place)]

    def features(self, place: int) -> dict[str, int]:
        cell = self[place]
        return dict(zip(cell.content, cell.links, strict=True))

    def unify(self, first: int, second: int) -> bool:
        """Merge two cells, and tell whether they agree. If they do not, the graph is of no more use."""
        pairs = [(first, second)]
        while pairs:
            first, second = map(self.find, pairs.pop())
            if self._cells[second].sort is Sort.VARIABLE:
                first, second = second, first
            if first == second:
                continue
            own, other = self._cells[first], self._cells[second]
            if own.sort is other.sort is Sort.STRUCTURE:
                features, others = self.features(first), self.features(second)
                pairs += [(features[key], others[key]) for key in features if key in others]
                self._cells[second] = self._cells[self.structure(features | others)]
            elif own.sort is not Sort.VARIABLE:
                if (
                    own.sort is not other.sort
                    or own.content != other.content
                    or len(own.links) != len(other.links)
                ):
                    return False
                pairs += zip(own.links, other.links, strict=True)
            self._merged_into[first] = second
        return True

    def freeze(self, categories: Sequence[int]) -> FrozenGraph:
        """Copy out some categories and all that they reach, evaluating terms and joins on the way."""
        order = [self.new(Sort.LIST, links=categories)]
        number_of, cells = {order[0]: 0}, []
        for place in order:
            if self._cells[place].sort in _RESULT_OF and self._cells[place].links:
                run(self._evaluate(place, set()))
            cell, links = self._cells[place], []
            for link in map(self.find, cell.links):
                # Whether a finished value is shared makes no difference, so each mention gets its own cell.
                if link not in number_of or self._is_finished(link):
                    number_of[link] = len(order)
                    order.append(link)
                links.append(number_of[link])
            cells.append(FeatureCell(cell.sort, cell.content, tuple(links)) if links else cell)
        return tuple(cells)

    def evaluate(self, categories: Sequence[int]) -> None:
        """Evaluate the categories' terms and joins, which unify only with their like until then."""
        self.freeze(categories)

    def _is_finished(self, place: int) -> bool:
        """Tell whether a cell is an atom or a term that waits for nothing."""
        cell = self[place]
        return not cell.links and cell.sort in (Sort.ATOM, Sort.TERM)

    def _evaluate(self, place: int, above: set[int]) -> Recursive[None]:
        """Reduce a term, or join lists or sets, if all that it needs is known."""
        sort, content, links = self._cells[place]
        if sort not in _RESULT_OF or not links:
            return
        if place in above:
            raise InputError("a feature's value would be a part of itself. Check the rules' variables.")
        above.add(place)
        yield from each(self._evaluate(self.find(link), above) for link in links)
        above.remove(place)
        if sort is Sort.TERM and all(map(self._is_finished, links)):
            values = {placeholder(n): _as_term(self[link]) for n, link in enumerate(links)}
            self._cells[place] = FeatureCell(sort, normal_form(substitute(content, values)))
        elif sort is not Sort.TERM and all(self[link].sort not in _UNEVALUATED for link in links):
            self._cells[place] = self._joined(_RESULT_OF[sort], links)

    def _joined(self, sort: Sort, links: Sequence[int]) -> FeatureCell:
        """Make one flat list or set of some others."""
        flat = [
            inner for link in links for inner in (self[link].links if self[link].sort is sort else [link])
        ]
        if len(flat) > _LONGEST_LIST:
            raise InputError(f"a feature's value has over {_LONGEST_LIST:,} items, which is the limit.")
        if sort is Sort.SET:
            distinct = {self[link] if self._is_finished(link) else self.find(link): link for link in flat}
            flat = sorted(distinct.values(), key=lambda link: _sort_key(self[link]))
        return FeatureCell(sort, None, tuple(flat))


def _sort_key(cell: FeatureCell) -> str:
    return as_text(cell.content, unicode=False) if cell.sort is Sort.TERM else str(cell.content)


def _as_term(cell: FeatureCell) -> TermNode:
    return cell.content if isinstance(cell.content, TermNode) else name(cell.content)
