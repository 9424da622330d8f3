"""What each kind of grammar must supply, so that `Grammar` and `Forest` can serve them all."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, ClassVar, NamedTuple

from wordkin.semantics.grammars.chart import ChartNode, GrammarChart
from wordkin.semantics.grammars.trees import Meaning, Tree
from wordkin.semantics.recursion import Recursive


class Derivation(NamedTuple):
    """One parse of a phrase, in the terms of its own formalism."""

    rule: Any
    value: Any
    children: tuple["Derivation", ...]
    log10: float | None = None


class Formalism(ABC):
    """A grammar of one kind, with its parser.

    Each kind has its own rules, labels and values. A value is all that a phrase passes up to its parent.
    """

    name: ClassVar[str]
    is_weighted: ClassVar[bool] = False
    """In a weighted grammar, each rule has `log10`, which is that of its probability."""

    def __init__(self, start: str, words: Set[str], *, has_meanings: bool) -> None:
        self.start, self.words, self.has_meanings = start, frozenset(words), has_meanings

    @abstractmethod
    def with_numbers(self, words: Sequence[str], numbers: Mapping[str, str]) -> "Formalism":
        """Make a grammar for one sentence, in which each of `numbers` has the rules of `<number>`."""

    @abstractmethod
    def chart(self, words: Sequence[str]) -> GrammarChart:
        """Parse a sentence, all of whose words are in the grammar."""

    @abstractmethod
    def value(self, rule: Any, node: ChartNode, children: Sequence[Any]) -> Hashable:
        """Work out a phrase's value from its rule and the values of its children."""

    @abstractmethod
    def meaning(self, value: Any) -> Meaning | None:
        """Take the meaning out of a value, if it has one."""

    def readings(self, value: Any) -> Iterable[Meaning]:
        """Give the meanings of a whole sentence with this value. Only stored quantifiers make several."""
        meaning = self.meaning(value)
        return [] if meaning is None else [meaning]

    @abstractmethod
    def tree(self, derivation: Derivation) -> Recursive[Tree]:
        """Turn a derivation into the tree that users see."""

    @abstractmethod
    def describe(self, label: Any) -> str:
        """Write a node's label, for a message."""
