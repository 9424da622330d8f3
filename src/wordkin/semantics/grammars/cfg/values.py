"""Reading categories and meanings out of feature structures."""

import re
from collections.abc import Set

from wordkin.semantics.grammars.cfg.unification import NAME, NO_SLASH, SLASH, Graph, Sort, placeholder
from wordkin.semantics.grammars.trees import Meaning
from wordkin.semantics.logic.terms import Term, name, substitute
from wordkin.semantics.recursion import Steps, each, run

_SIGNS = {"True": "+", "False": "-"}
_MARKS = {Sort.LIST: "(,)", Sort.JOIN: "(+)", Sort.SET: "{,}", Sort.UNION: "{+}"}


def meaning_at(graph: Graph, place: int) -> Meaning | None:
    """A list gives its items with spaces between, which fills a template."""
    return None if graph[place].sort is Sort.VARIABLE else run(_Reader(graph).meaning(place))


def category_at(graph: Graph, place: int, hidden: Set[str | None]) -> str:
    """A feature that has no value says nothing, and is left out."""
    return run(_Reader(graph, hidden).text(place))


class _Reader:
    def __init__(self, graph: Graph, hidden: Set[str | None] = frozenset()) -> None:
        self._graph, self._hidden = graph, hidden
        self._above: set[int] = set()
        self._variables: dict[int, str] = {}

    def meaning(self, place: int) -> Steps[Meaning]:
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
            placeholder(n): part if isinstance(part, Term) else name(part) for n, part in enumerate(parts)
        }
        return (substitute(content, values) if values else content).reduce()

    def text(self, place: int) -> Steps[str]:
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

    def _structure(self, features: dict[str, int]) -> Steps[str]:
        shown = [key for key, link in features.items() if self._graph[link].sort is not Sort.VARIABLE]
        shown = [key for key in shown if key not in self._hidden]
        values = yield from each(self.text(features[key]) for key in shown)
        texts = dict(zip(shown, values, strict=True))
        category, slash = texts.pop(NAME, ""), texts.pop(SLASH, NO_SLASH)
        inside = ",".join(
            _SIGNS[text] + key if text in _SIGNS else f"{key}={text}" for key, text in texts.items()
        )
        return category + f"[{inside}]" * bool(inside or not category) + f"/{slash}" * (slash != NO_SLASH)
