"""Saying why a sentence has no parse."""

from collections.abc import Sequence
from difflib import get_close_matches
from unicodedata import normalize

from wordkin.core.errors import excerpt
from wordkin.semantics.grammars.chart import ChartNode, GrammarChart
from wordkin.semantics.grammars.formalism import Formalism

_MOST_SHOWN = 8


def explain_unknown_words(formalism: Formalism, unknown: Sequence[str]) -> str:
    """Name the words that a grammar lacks, and guess what the first should have been."""
    likely = get_close_matches(normalize("NFC", unknown[0][:100]), formalism.words, n=1, cutoff=0.7)
    hint = f" Did you mean {excerpt(likely[0])}?" if likely else ""
    return f"the grammar lacks {_first_few(list(map(excerpt, unknown)), ', ')}.{hint}"


def explain_partial_parse(formalism: Formalism, chart: GrammarChart, words: Sequence[str]) -> str:
    """Say how far the parser got, by covering the words with the longest phrases from left to right."""
    if not words:
        return "the sentence is empty."
    longest: dict[int, ChartNode] = {}
    for node in chart.phrases:
        if node.end > node.start and node.end >= longest.get(node.start, node).end:
            longest[node.start] = node
    pieces, start = [], 0
    while start < (len(words) if chart.stopped_at is None else chart.stopped_at):
        phrase = longest.get(start)
        end = phrase.end if phrase else start + 1
        text = excerpt(" ".join(words[start:end]))
        pieces.append(f"{formalism.describe(phrase.label)} {text}" if phrase else text)
        start = end
    cause = f"the words do not make up one {formalism.start}."
    if chart.stopped_at is not None:
        cause = f"no rule can take word {chart.stopped_at + 1}, {excerpt(words[chart.stopped_at])}."
    return f"{cause} It got as far as {_first_few(pieces, ' + ')}." if pieces else cause


def _first_few(items: list[str], separator: str) -> str:
    shown, more = separator.join(items[:_MOST_SHOWN]), len(items) - _MOST_SHOWN
    return f"{shown} and {more:,} more" if more > 0 else shown
