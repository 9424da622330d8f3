"""One parse, as users see it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from wordkin.semantics.logic.terms import Term

Meaning = Term | str
"""A logical form, or the text of a filled template."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Tree:
    label: str
    children: "tuple[Tree | str, ...]"
    meaning: Meaning | None = None
    rule: str | None = None
    """A CCG combinator, or the words of a TAG's elementary tree."""

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def __str__(self) -> str:
        pieces = (
            ")" if part is None else f" {part}" if isinstance(part, str) else f" ({part.label}"
            for part in self._walk()
        )
        return "".join(pieces)[1:]

    @property
    def words(self) -> list[str]:
        return [part for part in self._walk() if isinstance(part, str)]

    def lines(self, unicode: bool = False) -> Iterator[str]:
        """A line for each node, under its parent, with its rule and meaning."""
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
            ]
            yield indent + "  ".join(filter(None, fields))
            waiting += [(child, indent + "  ") for child in reversed(part.children) if not is_lexical]

    def json(self, unicode: bool = False) -> str:
        """The json module cannot nest deeply, so it writes one node at a time."""
        pieces, is_first = [], True
        for part in self._walk():
            pieces.append("" if is_first or part is None else ", ")
            if isinstance(part, Tree):
                meaning = None if part.meaning is None else text_of(part.meaning, unicode)
                fields: dict[str, object] = {
                    "label": part.label,
                    "rule": part.rule,
                    "meaning": meaning,
                    "children": [],
                }
                pieces.append(json.dumps(fields, ensure_ascii=False).removesuffix("]}"))
            else:
                pieces.append("]}" if part is None else json.dumps(part, ensure_ascii=False))
            is_first = isinstance(part, Tree)
        return "".join(pieces)

    def _walk(self) -> Iterator["Tree | str | None"]:
        """Nodes and words in order, with None at the end of each node."""
        waiting: list[Tree | str | None] = [self]
        while waiting:
            yield (part := waiting.pop())
            if isinstance(part, Tree):
                waiting += [None, *reversed(part.children)]


def text_of(meaning: Meaning, unicode: bool) -> str:
    return meaning.text(unicode) if isinstance(meaning, Term) else meaning
