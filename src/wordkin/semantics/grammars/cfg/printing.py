"""Turning feature structures into the categories and meanings that users see."""

import re
from collections.abc import Set

from wordkin.semantics.grammars.cfg.unification import NAME, NO_SLASH, SLASH, FeatureGraph, Sort, placeholder
from wordkin.semantics.grammars.trees import Meaning
from wordkin.semantics.logic.nodes import name, substitute
from wordkin.semantics.logic.reduction import normal_form
from wordkin.semantics.logic.terms import Term
from wordkin.semantics.recursion import Recursive, each, run

_SIGNS = {"True": "+", "False": "-"}
_MARKS = {Sort.LIST: "(,)", Sort.JOIN: "(+)", Sort.SET: "{,}", Sort.UNION: "{+}"}


def meaning_at(graph: FeatureGraph, place: int) -> Meaning | None:
    """Read the meaning in a cell. A list gives its items with spaces between, which fills a template."""
    return None if graph[place].sort is Sort.VARIABLE else run(_FeaturePrinter(graph).meaning(place))


def category_at(graph: FeatureGraph, place: int, hidden: Set[str | None]) -> str:
    """Write the category in a cell, without the hidden features and those that have no value."""
    return run(_FeaturePrinter(graph, hidden).text(place))


class _FeaturePrinter:
    """A printer names each unfilled variable ?v1, ?v2 and so on, and writes ... where a cycle closes."""

    def __init__(self, graph: FeatureGraph, hidden: Set[str | None] = frozenset()) -> None:
        self._graph, self._hidden = graph, hidden
        self._above: set[int] = set()
        self._variables: dict[int, str] = {}

    def meaning(self, place: int) -> Recursive[Meaning]:
        sort, content, links = self._graph[place]
        if sort is Sort.ATOM:
            return str(content)
        if sort not in (Sort.TERM, Sort.LIST, Sort.JOIN) or self._graph.find(place) in self._above:
            return (yield from self.text(place))
        self._above.add(self._graph.find(place))
        parts = yield from each(map(self.meaning, links))
        self._above.remove(self._graph.find(place))
        if sort is not Sort.TERM:
            return " ".join(filter(None, map(str, parts)))
        values = {
            placeholder(n): part.root if isinstance(part, Term) else name(part)
            for n, part in enumerate(parts)
        }
        return Term(normal_form(substitute(content, values) if values else content))

    def text(self, place: int) -> Recursive[str]:
        sort, content, links = self._graph[place := self._graph.find(place)]
        if sort is Sort.VARIABLE:
            return self._variables.setdefault(place, f"?v{len(self._variables) + 1}")
        if sort is Sort.ATOM:
            return content if re.fullmatch(r"[\w-]+", content) else repr(content)
        if place in self._above:
            return "..."
        if sort is Sort.TERM:
            return f"<{(yield self.meaning(place))}>"
        self._above.add(place)
        if sort is Sort.STRUCTURE:
            text = yield from self._structure(self._graph.features(place))
        else:
            opening, separator, closing = tuple(_MARKS[sort])
            text = opening + f"{separator} ".join((yield from each(map(self.text, links)))) + closing
        self._above.remove(place)
        return text

    def _structure(self, features: dict[str, int]) -> Recursive[str]:
        shown = [key for key, link in features.items() if self._graph[link].sort is not Sort.VARIABLE]
        shown = [key for key in shown if key not in self._hidden]
        values = yield from each(self.text(features[key]) for key in shown)
        texts = dict(zip(shown, values, strict=True))
        category, slash = texts.pop(NAME, ""), texts.pop(SLASH, NO_SLASH)
        inside = ",".join(
            _SIGNS[text] + key if text in _SIGNS else f"{key}={text}" for key, text in texts.items()
        )
        text = f"{category}[{inside}]" if inside or not category else category
        return text if slash == NO_SLASH else f"{text}/{slash}"
