"""One parse, as users see it."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass

from wordkin.core.pictures import notebook_html
from wordkin.semantics.grammars.storage import CooperStore
from wordkin.semantics.logic.terms import Term

Meaning = Term | str
"""A meaning is a logical form, or the text of a filled template."""

_LONGEST_REPR = 300


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Tree:
    """One parse of a phrase, whose `str` is in the usual brackets.

    Attributes:
        label: The phrase's category, with the features that the whole sentence gives it.
        children: The phrase's parts, which are trees and words.
        meaning: A `Term`, or a string if the grammar fills a template. It is None if the phrase has none,
            and a `CooperStore` if it has quantifiers in store.
        rule: In a CCG, the combinator. In a TAG, the words of the elementary tree whose root this is.
        log10: In a weighted grammar, the log10 of the product of the probabilities of the phrase's rules.

    Example:
        >>> wordkin.copy_example_grammars("pond")
        >>> (tree,) = wordkin.read_grammar("pond/pond.tag").parse(["Gilly", "swims"]).trees()
        >>> print(tree, tree.meaning)
        (S (NP Gilly) (VP swims)) swim(gilly)
    """

    label: str
    children: "tuple[Tree | str, ...]"
    meaning: Meaning | CooperStore | None = None
    rule: str | None = None
    log10: float | None = None

    def __repr__(self) -> str:
        text = str(self)
        return f"<Tree {text}>" if len(text) <= _LONGEST_REPR else f"<Tree {text[:_LONGEST_REPR]}...>"

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def __str__(self) -> str:
        pieces = (
            ")" if part is None else f" {part}" if isinstance(part, str) else f" ({part.label}"
            for part in self._walk()
        )
        return "".join(pieces).removeprefix(" ")

    @property
    def words(self) -> list[str]:
        """The words under this node, from left to right."""
        return [part for part in self._walk() if isinstance(part, str)]

    def lines(self, unicode: bool = False) -> Iterator[str]:
        """Lay the tree out as an outline, with a line for each node.

        Args:
            unicode: Whether to write meanings with λ, ∃ and ∧.

        Yields:
            Each node's line, indented under its parent, with its category, rule, and meaning or probability.
        """
        waiting: list[tuple[Tree | str, str]] = [(self, "")]
        while waiting:
            part, indent = waiting.pop()
            if isinstance(part, str):
                yield f"{indent}{part!r}"
                continue
            is_lexical = all(isinstance(child, str) for child in part.children)
            fields = [
                " ".join([part.label, *map(repr, part.children if is_lexical else ())]),
                f"[{part.rule}]" if part.rule else "",
                "" if part.meaning is None else text_of(part.meaning, unicode),
                "" if part.log10 is None else probability_text(part.log10),
            ]
            yield indent + "  ".join(filter(None, fields))
            if not is_lexical:
                waiting += [(child, indent + "  ") for child in reversed(part.children)]

    def json(self, unicode: bool = False) -> str:
        """Write the tree as JSON, however deep it is.

        Args:
            unicode: Whether to write meanings with λ, ∃ and ∧.

        Returns:
            The text of an object with `label`, `rule`, `meaning` and `children`. In a weighted grammar it
            also has `log10`, which is null for a probability of 0.
        """
        # The json module cannot nest deeply, so it is given one node at a time.
        pieces, is_first = [], True
        for part in self._walk():
            pieces.append("" if is_first or part is None else ", ")
            if isinstance(part, Tree):
                meaning = None if part.meaning is None else text_of(part.meaning, unicode)
                fields: dict[str, object] = {"label": part.label, "rule": part.rule, "meaning": meaning}
                if part.log10 is not None:
                    fields["log10"] = finite_or_none(part.log10)
                fields["children"] = []
                pieces.append(json.dumps(fields, ensure_ascii=False).removesuffix("]}"))
            else:
                pieces.append("]}" if part is None else json.dumps(part, ensure_ascii=False))
            is_first = isinstance(part, Tree)
        return "".join(pieces)

    def _walk(self) -> Iterator["Tree | str | None"]:
        """Yield the nodes and words in order, with None at the end of each node."""
        waiting: list[Tree | str | None] = [self]
        while waiting:
            yield (part := waiting.pop())
            if isinstance(part, Tree):
                waiting += [None, *reversed(part.children)]


def text_of(meaning: Meaning | CooperStore, unicode: bool) -> str:
    """Write a meaning of any kind."""
    return meaning if isinstance(meaning, str) else meaning.text(unicode)


def probability_text(log10: float) -> str:
    """Write a probability to six digits, even one that is too small for a float."""
    if abs(log10) < 300 or math.isinf(log10):
        return f"{10**log10:.6g}"
    exponent = math.floor(log10)
    digits, _, carry = f"{10 ** (log10 - exponent):.5e}".partition("e")
    return f"{float(digits):g}e{exponent + int(carry):+}"


def finite_or_none(log10: float) -> float | None:
    """Make a log10 fit for JSON, which has no infinity."""
    return log10 if math.isfinite(log10) else None
