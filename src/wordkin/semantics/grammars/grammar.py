"""`Grammar`: what users hold, whatever the formalism."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from difflib import get_close_matches
from unicodedata import normalize

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.grammars.chart import Chart, Node
from wordkin.semantics.grammars.forest import Forest, Interpreter

LONGEST = 5000

_MOST_SHOWN = 8


class Grammar(Interpreter, ABC):
    """Made by `read_grammar`."""

    def __init__(self, start: str, words: Set[str], has_meanings: bool) -> None:
        self.start, self.words, self.has_meanings = start, frozenset(words), has_meanings

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.words):,} words>"

    def parse(self, words: Sequence[str]) -> Forest:
        """Parse a sentence. Its words are compared in NFC, and trees keep them as they are given."""
        words = words if isinstance(words, str) else list(words)
        if isinstance(words, str) or not all(isinstance(word, str) for word in words):
            raise InputError("Give the sentence as a list of words, such as line.split().")
        if len(words) > LONGEST:
            raise InputError(f"the sentence has over {LONGEST:,} words, which is the limit. Split it.")
        composed = [normalize("NFC", word) for word in words]
        if unknown := [
            word for word, own in dict(zip(words, composed, strict=True)).items() if own not in self.words
        ]:
            return Forest([], self, self._name_unknown(unknown))
        chart = self._chart(composed)
        failure = None if chart.roots else self._explain(chart, words)
        return Forest(chart.roots, self, failure, words if words != composed else ())

    @abstractmethod
    def _chart(self, words: Sequence[str]) -> Chart: ...

    def _name_unknown(self, unknown: list[str]) -> str:
        likely = get_close_matches(normalize("NFC", unknown[0][:100]), self.words, n=1, cutoff=0.7)
        hint = f" Did you mean {excerpt(likely[0])}?" if likely else ""
        return f"the grammar lacks {_some(list(map(excerpt, unknown)), ', ')}.{hint}"

    def _explain(self, chart: Chart, words: Sequence[str]) -> str:
        if not words:
            return "the sentence is empty."
        longest: dict[int, Node] = {}
        for node in chart.phrases:
            if node.end > node.start and node.end >= longest.get(node.start, node).end:
                longest[node.start] = node
        pieces, start = [], 0
        while start < (len(words) if chart.stopped_at is None else chart.stopped_at):
            found = longest.get(start)
            text = excerpt(" ".join(words[start : (start := found.end if found else start + 1)]))
            pieces.append(f"{self.describe(found.label)} {text}" if found else text)
        cause = f"the words do not make up one {self.start}."
        if chart.stopped_at is not None:
            cause = f"no rule can take word {chart.stopped_at + 1}, {excerpt(words[chart.stopped_at])}."
        return f"{cause} It got as far as {_some(pieces, ' + ')}." if pieces else cause


def _some(items: list[str], separator: str) -> str:
    more = len(items) - _MOST_SHOWN
    return separator.join(items[:_MOST_SHOWN]) + f" and {more:,} more" * (more > 0)
