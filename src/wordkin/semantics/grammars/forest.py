"""All the parses of a sentence, packed: counted without a list, and built one at a time."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from textwrap import shorten
from typing import Final

from wordkin.core.errors import InputError
from wordkin.core.progress import plural
from wordkin.semantics.grammars.chart import Backpointer, ChartNode
from wordkin.semantics.grammars.formalism import Derivation, Formalism
from wordkin.semantics.grammars.trees import Meaning, Tree
from wordkin.semantics.recursion import Recursive, run

_MOST_DIGITS = 4000
_MOST_PARSES = 10**_MOST_DIGITS
_MOST_REMEMBERED = 100_000
_MOST_UNUSED_VALUES = 100_000
_MOST_LABELS_SHOWN = 8


class Forest:
    r"""All the parses of one sentence, with their common phrases shared, as `Grammar.parse` gives them.

    A forest is false if the sentence has no parse. However many it has, they can be counted at once, and
    trees and meanings are built only as you ask for them.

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
        try:
            is_short = self.count < 10**18
        except InputError:
            is_short = False
        return f"<Forest: {plural(self.count, 'parse') if is_short else 'very many parses'}>"

    @property
    def count(self) -> int:
        """The number of parses, which is found without listing them."""
        return sum(self._counts[root] for root in self._roots)

    def trees(self) -> Iterator[Tree]:
        """Build the parses one at a time.

        Yields:
            A `Tree` for each parse, in the same order on every run.
        """
        for root in self._roots:
            for rank in range(self._counts[root]):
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
        if not self.count or not self._formalism.has_meanings:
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

    @cached_property
    def _counts(self) -> dict[ChartNode, int]:
        """Count the parses of each node, depth first. A node has 0 while those below it are worked out."""
        counts: dict[ChartNode, int] = {}
        waiting = [(root, False) for root in self._roots]
        while waiting:
            node, is_ready = waiting.pop()
            if is_ready:
                counts[node] = sum(_parses_through(counts, backpointer) for backpointer in node.backpointers)
                if counts[node] > _MOST_PARSES:
                    raise InputError(f"the number of parses has over {_MOST_DIGITS:,} digits.")
            elif node not in counts:
                counts[node] = 0
                waiting.append((node, True))
                waiting += [
                    (child, False)
                    for backpointer in node.backpointers
                    for child in backpointer[1:]
                    if not counts.get(child)
                ]
            elif not counts[node]:
                raise self._cycle_error([other for other, is_above in waiting if is_above], node)
        return counts

    def _cycle_error(self, path: list[ChartNode], again: ChartNode) -> InputError:
        labels = [self._formalism.describe(node.label) for node in path[path.index(again) :] if node.label]
        shown = labels if len(labels) <= _MOST_LABELS_SHOWN else [*labels[:_MOST_LABELS_SHOWN], "..."]
        return InputError(
            "there are infinitely many parses, since a phrase can hold itself and no more words: "
            f"{' -> '.join([*shown, labels[0]])}. Break this cycle."
        )

    def _derivation(self, node: ChartNode, rank: int) -> Recursive[tuple[Derivation, ...]]:
        """Build a node's parse with this number. A node with no label gives those of its children.

        Parses are numbered one backpointer after another, and within each like digits, one for each child.
        """
        if (key := (node, rank)) not in self._derivations:
            backpointers = iter(node.backpointers)
            while rank >= (size := _parses_through(self._counts, backpointer := next(backpointers))):
                rank -= size
            rule, *children = backpointer
            parts: tuple[Derivation, ...] = ()
            for child in children:
                rank, own = divmod(rank, self._counts[child])
                parts += yield self._derivation(child, own)
            if node.label is not None:
                values = [part.value for part in parts]
                value = self._formalism.value(rule, node, values) if self._formalism.has_meanings else None
                parts = (Derivation(rule, value, parts),)
            self._derivations[key] = parts
        return self._derivations[key]


def _with_leaves(tree: Tree, leaves: Iterator[str]) -> Recursive[Tree]:
    """Put the sentence's own spellings in place of a tree's words."""
    children: list[Tree | str] = []
    for child in tree.children:
        children.append(next(leaves) if isinstance(child, str) else (yield _with_leaves(child, leaves)))
    return replace(tree, children=tuple(children))


def _parses_through(counts: dict[ChartNode, int], backpointer: Backpointer) -> int:
    """Count the parses that take one backpointer, as the product of its children's counts."""
    product = 1
    for child in backpointer[1:]:
        product *= counts[child]
    return product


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
