"""All the parses of a sentence, packed: counted without a list, and built one at a time."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, takewhile
from textwrap import shorten
from typing import Final

from wordkin.core.errors import InputError
from wordkin.core.pictures import notebook_html
from wordkin.core.progress import plural
from wordkin.semantics.grammars.chart import Backpointer, ChartNode
from wordkin.semantics.grammars.components import Component, components_under, cycle_in
from wordkin.semantics.grammars.formalism import Derivation, Formalism
from wordkin.semantics.grammars.trees import Meaning, Tree
from wordkin.semantics.grammars.weighted.inside import ZERO, inside, log10_of_sum
from wordkin.semantics.grammars.weighted.ranking import Ranking
from wordkin.semantics.recursion import Recursive, run

_MOST_DIGITS = 4000
_MOST_PARSES = 10**_MOST_DIGITS
_MOST_REMEMBERED = 100_000
_MOST_UNUSED_VALUES = 100_000
_MOST_LABELS_SHOWN = 8


class Forest:
    r"""All the parses of one sentence, with their common phrases shared, as `Grammar.parse` gives them.

    A forest is false if the sentence has no parse. However many it has, they can be counted at once, and
    trees and meanings are built only as you ask for them. If the grammar is weighted, trees come in order of
    probability, and the forest has `best`, `log10` and `total_log10`.

    Attributes:
        failure: Why there is no parse, or None if there is one.

    Example:
        >>> wordkin.copy_example_grammars("pond")
        >>> forest = wordkin.read_grammar("pond/pond.tag").parse("Gilly kicked the bucket".split())
        >>> forest
        <Forest: 2 parses>
        >>> print(*sorted(map(str, forest.meanings())))
        died(gilly) kicked(gilly,the(\x.bucket(x)))
    """

    def __init__(
        self,
        formalism: Formalism,
        roots: Sequence[ChartNode],
        *,
        failure: str | None = None,
        leaves: Sequence[str] = (),
    ) -> None:
        # The leaves are the sentence's words, and are given only if the grammar spells them otherwise.
        self._formalism, self._roots, self._leaves = formalism, roots, leaves
        self.failure: Final = failure
        self._derivations: dict[tuple[ChartNode, int], tuple[Derivation, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._roots)

    def __repr__(self) -> str:
        if self.failure:
            return f"<Forest: no parse: {shorten(self.failure, 200, placeholder='...')}>"
        if self.is_infinite:
            return "<Forest: infinitely many parses>"
        try:
            is_short = self.count < 10**18
        except InputError:
            is_short = False
        return f"<Forest: {plural(self.count, 'parse') if is_short else 'very many parses'}>"

    def _repr_html_(self) -> str:
        return notebook_html(self)

    @property
    def count(self) -> int:
        """The number of parses, which is found without listing them."""
        return sum(self._counts[root] for root in self._roots)

    @cached_property
    def is_infinite(self) -> bool:
        """Whether a cycle of rules gives infinitely many parses, so that `count` is an error."""
        return max(map(len, self._components), default=0) > 1

    @property
    def best(self) -> Tree | None:
        r"""The most probable parse in a weighted grammar, or None if there is no parse.

        Example:
            >>> with open("naps.pcfg", "w") as file:
            ...     print("S -> 'naps' [0.1] | V [0.9]", "V -> 'naps' [1.0]", sep="\n", file=file)
            >>> wordkin.read_grammar("naps.pcfg").parse(["naps"]).best
            <Tree (S (V naps))>
        """
        self._require_weights()
        return next(self.trees(), None)

    @property
    def log10(self) -> float:
        """The log10 of the probability of the best parse. It is minus infinity if there is no parse."""
        self._require_weights()
        return max((self._ranking.best[root] for root in self._roots), default=ZERO)

    @cached_property
    def total_log10(self) -> float:
        """The log10 of the sentence's probability, which is the sum over its parses, however many."""
        self._require_weights()
        totals = inside(self._components, self._ranking.best)
        return log10_of_sum([totals[root] for root in self._roots])

    def trees(self) -> Iterator[Tree]:
        """Build the parses one at a time.

        Yields:
            A `Tree` for each parse, in the same order on every run. In a weighted grammar the most probable
            comes first, and if `is_infinite` is true they never end.
        """
        for root in self._roots:
            for rank in self._ranks(root):
                if len(self._derivations) > _MOST_REMEMBERED:
                    self._derivations.clear()
                (derivation,) = run(self._derivation(root, rank))
                tree = run(self._formalism.tree(derivation))
                yield run(_with_leaves(tree, iter(self._leaves))) if self._leaves else tree

    def meanings(self) -> Iterator[Meaning]:
        """Build the sentence's distinct meanings one at a time.

        Yields:
            Each meaning once, however many parses have it. It is a `Term`, or a string if the grammar fills a
            template. A grammar without meanings yields none, and one that stores quantifiers yields a
            reading for each order of their scopes.
        """
        if not self._formalism.has_meanings or not self.count:
            return
        values, seen = _DistinctValues(self._formalism), set[Meaning]()
        for root in self._roots:
            for rank in count():
                if (found := run(values.nth(root, rank))) is None:
                    break
                (value,) = found
                for meaning in self._formalism.readings(value):
                    if meaning not in seen:
                        seen.add(meaning)
                        values.unused_values = 0
                        yield meaning

    def _require_weights(self) -> None:
        if not self._formalism.is_weighted:
            raise InputError("The grammar has no probabilities. End each rule with one, such as [0.25].")

    @cached_property
    def _components(self) -> list[Component]:
        return components_under(self._roots)

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self._components)

    def _ranks(self, root: ChartNode) -> Iterable[int]:
        """Number a root's parses. A weighted grammar has no features, and so only one root to rank."""
        if self._formalism.is_weighted:
            return takewhile(lambda rank: not rank or run(self._ranking.nth(root, rank)), count())
        return range(self._counts[root])

    @cached_property
    def _counts(self) -> dict[ChartNode, int]:
        """Count the parses of each node, from the bottom up."""
        counts: dict[ChartNode, int] = {}
        for component in self._components:
            if len(component) > 1:
                raise self._cycle_error(cycle_in(component))
            (node,), total = component, 0
            for backpointer in node.backpointers:
                total += _parses_through(counts, backpointer)
            if total > _MOST_PARSES:
                raise InputError(f"the number of parses has over {_MOST_DIGITS:,} digits.")
            counts[node] = total
        return counts

    def _cycle_error(self, cycle: list[ChartNode]) -> InputError:
        labels = [self._formalism.describe(node.label) for node in cycle if node.label]
        shown = labels if len(labels) <= _MOST_LABELS_SHOWN else [*labels[:_MOST_LABELS_SHOWN], "..."]
        return InputError(
            "there are infinitely many parses, since a phrase can hold itself and no more words: "
            f"{' -> '.join([*shown, labels[0]])}. Break this cycle."
        )

    def _derivation(self, node: ChartNode, rank: int) -> Recursive[tuple[Derivation, ...]]:
        """Build a node's parse with this number. A node with no label gives those of its children."""
        if (key := (node, rank)) not in self._derivations:
            find = self._ranking.found if self._formalism.is_weighted else self._numbered
            log10, (rule, *children), ranks = find(node, rank)
            parts: tuple[Derivation, ...] = ()
            for child, own in zip(children, ranks, strict=True):
                parts += yield self._derivation(child, own)
            if node.label is not None:
                values = [part.value for part in parts]
                value = self._formalism.value(rule, node, values) if self._formalism.has_meanings else None
                parts = (Derivation(rule, value, parts, log10),)
            self._derivations[key] = parts
        return self._derivations[key]

    def _numbered(self, node: ChartNode, rank: int) -> tuple[None, Backpointer, Sequence[int]]:
        """Find the backpointer of a parse that has no probability, and the numbers of its children's parses.

        Parses are numbered one backpointer after another, and within each like digits, one for each child.
        """
        backpointers, ranks = iter(node.backpointers), []
        while rank >= (size := _parses_through(self._counts, backpointer := next(backpointers))):
            rank -= size
        for child in backpointer[1:]:
            rank, own = divmod(rank, self._counts[child])
            ranks.append(own)
        return None, backpointer, ranks


def _with_leaves(tree: Tree, leaves: Iterator[str]) -> Recursive[Tree]:
    """Put the sentence's own spellings in place of a tree's words."""
    children: list[Tree | str] = []
    for child in tree.children:
        children.append(next(leaves) if isinstance(child, str) else (yield _with_leaves(child, leaves)))
    return replace(tree, children=tuple(children))


def _parses_through(counts: dict[ChartNode, int], backpointer: Backpointer) -> int:
    """Count the parses that take one backpointer, as the product of its children's counts."""
    if len(backpointer) == 3:
        return counts[backpointer[1]] * counts[backpointer[2]]
    return counts[backpointer[1]] if len(backpointer) == 2 else 1


@dataclass(slots=True)
class _ValueSearch:
    """A search holds a node's distinct values so far, and the combination of children to try next."""

    found: list[tuple[Hashable, ...]] = field(default_factory=list)
    seen: set[tuple[Hashable, ...]] = field(default_factory=set)
    backpointer: int = 0
    ranks: list[int] = field(default_factory=lambda: [0, 0])
    """These say which value of each child comes next. They advance like the digits of a counter."""


class _DistinctValues:
    """Equal values are merged at every node, so the work follows the meanings and not the parses."""

    def __init__(self, formalism: Formalism) -> None:
        self._formalism = formalism
        self._searches: dict[ChartNode, _ValueSearch] = {}
        self.unused_values = 0
        """This counts the values found since the last new meaning, apart from each node's first."""

    def nth(self, node: ChartNode, rank: int) -> Recursive[tuple[Hashable, ...] | None]:
        """Find a node's value with this number, or None if it has no more.

        A phrase gives a tuple of one value, and a partly matched rule those of its children.
        """
        search = self._searches.get(node) or self._searches.setdefault(node, _ValueSearch())
        while len(search.found) <= rank and search.backpointer < len(node.backpointers):
            rule, *children = node.backpointers[search.backpointer]
            values: tuple[Hashable, ...] = ()
            to_advance = len(children) - 1
            for place, child in enumerate(children):
                if (own := (yield self.nth(child, search.ranks[place]))) is None:
                    search.ranks[place], to_advance = 0, place - 1
                    break
                values += own
            else:
                values = values if node.label is None else (self._formalism.value(rule, node, values),)
                if values not in search.seen:
                    self._keep(values, search)
            if to_advance < 0:
                search.backpointer += 1
            else:
                search.ranks[to_advance] += 1
        return search.found[rank] if rank < len(search.found) else None

    def _keep(self, values: tuple[Hashable, ...], search: _ValueSearch) -> None:
        if search.found:
            self.unused_values += 1
        if self.unused_values > _MOST_UNUSED_VALUES:
            raise InputError(
                f"{_MOST_UNUSED_VALUES:,} more meanings of its phrases give it no new one, which is the "
                "limit. Look for a rule that ignores the meaning of an ambiguous phrase."
            )
        search.seen.add(values)
        search.found.append(values)
