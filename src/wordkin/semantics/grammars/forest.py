"""All the parses of a sentence, packed: counted without a list, and built one at a time."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any, Final, NamedTuple, Protocol

from wordkin.core.errors import InputError
from wordkin.semantics.grammars.chart import Node
from wordkin.semantics.grammars.trees import Meaning, Tree
from wordkin.semantics.recursion import Steps, run

_MOST_DIGITS = 4000
_MOST_PARSES = 10**_MOST_DIGITS
_MOST_REMEMBERED = 100_000
_MOST_IN_VAIN = 100_000


class Derivation(NamedTuple):
    rule: Any
    value: Any
    children: tuple["Derivation", ...]


class Interpreter(Protocol):
    """What a forest needs from its grammar. A value is all that a phrase passes up to its parent."""

    has_meanings: bool

    def value(self, rule: Any, node: Node, children: Sequence[Any]) -> Hashable: ...
    def meaning(self, value: Any) -> Meaning | None: ...
    def tree(self, derivation: Derivation) -> Steps[Tree]: ...
    def describe(self, label: Any) -> str: ...


class Forest:
    """Made by `Grammar.parse`. It is false if there is no parse, and `failure` then says why."""

    def __init__(
        self, roots: Sequence[Node], grammar: Interpreter, failure: str | None, leaves: Sequence[str] = ()
    ) -> None:
        """`leaves` are the sentence's words, if the grammar spells them otherwise."""
        self._roots, self._grammar, self._leaves = roots, grammar, leaves
        self.failure: Final = failure
        self._derivations: dict[tuple[Node, int], tuple[Derivation, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._roots)

    def __repr__(self) -> str:
        return f"<Forest: {self.failure or 'parsed'}>"

    @property
    def count(self) -> int:
        return sum(self._counts[root] for root in self._roots)

    def trees(self) -> Iterator[Tree]:
        for root in self._roots:
            for rank in range(self._counts[root]):
                if len(self._derivations) > _MOST_REMEMBERED:
                    self._derivations.clear()
                (derivation,) = run(self._derivation(root, rank))
                tree = run(self._grammar.tree(derivation))
                yield run(_with_leaves(tree, iter(self._leaves))) if self._leaves else tree

    def meanings(self) -> Iterator[Meaning]:
        """Each once, however many parses have it."""
        if not self.count or not self._grammar.has_meanings:
            return
        values, seen = _Values(self._grammar), {None}
        for root in self._roots:
            for rank in count():
                if (found := run(values.nth(root, rank))) is None:
                    break
                if (meaning := self._grammar.meaning(found[0])) is not None and meaning not in seen:
                    seen.add(meaning)  # type: ignore[arg-type]
                    values.in_vain = 0
                    yield meaning

    @cached_property
    def _counts(self) -> dict[Node, int]:
        """Depth first. A node counts as 0 while those below it are worked out."""
        counts: dict[Node, int] = {}
        waiting = [(root, False) for root in self._roots]
        while waiting:
            node, is_ready = waiting.pop()
            if is_ready:
                counts[node] = sum(_product(counts, way) for way in node.ways)
                if counts[node] > _MOST_PARSES:
                    raise InputError(f"the number of parses has over {_MOST_DIGITS:,} digits.")
            elif node not in counts:
                counts[node] = 0
                waiting.append((node, True))
                waiting += [(child, False) for way in node.ways for child in way[1:] if not counts.get(child)]
            elif not counts[node]:
                raise self._endless([other for other, is_above in waiting if is_above], node)
        return counts

    def _endless(self, path: list[Node], again: Node) -> InputError:
        labels = [self._grammar.describe(node.label) for node in path[path.index(again) :] if node.label]
        return InputError(
            "there are infinitely many parses, since a phrase can hold itself and no more words: "
            f"{' -> '.join([*labels[:8], *['...'] * (len(labels) > 8), labels[0]])}. Break this cycle."
        )

    def _derivation(self, node: Node, rank: int) -> Steps[tuple[Derivation, ...]]:
        """Parses are numbered way by way, and within a way like digits, one for each child."""
        if (key := (node, rank)) not in self._derivations:
            ways = iter(node.ways)
            while rank >= (size := _product(self._counts, way := next(ways))):
                rank -= size
            parts: tuple[Derivation, ...] = ()
            for child in way[1:]:
                rank, own = divmod(rank, self._counts[child])
                parts += yield self._derivation(child, own)
            if node.label is not None:
                values = [part.value for part in parts]
                value = self._grammar.value(way[0], node, values) if self._grammar.has_meanings else None
                parts = (Derivation(way[0], value, parts),)
            self._derivations[key] = parts
        return self._derivations[key]


def _with_leaves(tree: Tree, leaves: Iterator[str]) -> Steps[Tree]:
    children: list[Tree | str] = []
    for child in tree.children:
        children.append(next(leaves) if isinstance(child, str) else (yield _with_leaves(child, leaves)))
    return replace(tree, children=tuple(children))


def _product(counts: dict[Node, int], way: tuple[Any, ...]) -> int:
    product = 1
    for child in way[1:]:
        product *= counts[child]
    return product


@dataclass(slots=True)
class _Stream:
    """A node's distinct values so far, and where the search for more has got to."""

    found: list[tuple[Hashable, ...]] = field(default_factory=list)
    seen: set[tuple[Hashable, ...]] = field(default_factory=set)
    way: int = 0
    ranks: list[int] = field(default_factory=lambda: [0, 0])


class _Values:
    """Equal values are merged at every node, so the work follows the meanings and not the parses."""

    def __init__(self, grammar: Interpreter) -> None:
        self._grammar = grammar
        self._streams: dict[Node, _Stream] = {}
        self.in_vain = 0
        """The values found since the sentence's last new meaning, apart from each node's first."""

    def nth(self, node: Node, rank: int) -> Steps[tuple[Hashable, ...] | None]:
        """A phrase gives a tuple of one value, and a part of a rule those of its children."""
        stream = self._streams.get(node) or self._streams.setdefault(node, _Stream())
        while len(stream.found) <= rank and stream.way < len(node.ways):
            rule, *children = node.ways[stream.way]
            values: tuple[Hashable, ...] = ()
            turning = len(children) - 1
            for place, child in enumerate(children):
                if (own := (yield self.nth(child, stream.ranks[place]))) is None:
                    stream.ranks[place], turning = 0, place - 1
                    break
                values += own
            else:
                values = values if node.label is None else (self._grammar.value(rule, node, values),)
                if values not in stream.seen:
                    self._keep(values, stream)
            if turning < 0:
                stream.way += 1
            else:
                stream.ranks[turning] += 1
        return stream.found[rank] if rank < len(stream.found) else None

    def _keep(self, values: tuple[Hashable, ...], stream: _Stream) -> None:
        self.in_vain += bool(stream.found)
        if self.in_vain > _MOST_IN_VAIN:
            raise InputError(
                f"{_MOST_IN_VAIN:,} more meanings of its phrases give it no new one, which is the limit. "
                "Look for a rule that ignores the meaning of an ambiguous phrase."
            )
        stream.seen.add(values)
        stream.found.append(values)
