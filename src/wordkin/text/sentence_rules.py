"""Splitting raw text into sentences of tokens, by rules that need no model."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from wordkin.core.errors import InputError, excerpt
from wordkin.text.columns import column_of
from wordkin.text.document import Document, document_of
from wordkin.text.document_text import located_text
from wordkin.text.token_rules import token_spans

_LINE_BREAKS = re.compile(r"\r\n|[\n\r\x85\u2028]").findall
_PARAGRAPH_SEPARATOR = "\u2029"

_TERMINATOR_NAME = re.compile(r"(?<!INVERTED )(?<!INITIAL )(FULL STOP|(QUESTION|EXCLAMATION) MARK)|DANDA")
_OTHER_TERMINATORS = "…‽។៕။།༎፨꧉᭞᭟᱾᱿꯫"
"""These end sentences too, though their names in Unicode do not say so."""
_AMBIGUOUS_TERMINATORS = ".!?…;\u037e"
"""These also occur inside sentences, so the next word decides."""
_SEMICOLONS = ";", "\u037e"
"""After a Greek word, these are question marks."""
_ETHIOPIC_STOP = "፡፡"
"""The full stop is often typed as two word separators."""
_CONTINUATIONS = ",;:،，、"
_LONGEST_ABBREVIATION = 4


def segment_by_rules(text: str, *, line_is_sentence: bool = False) -> Document:
    """Split a text into sentences and words. The document has that very text, and its words' offsets.

    A blank line ends a sentence, and a single line break is a space. With `line_is_sentence`, each line that
    is not blank is one sentence.
    """
    if not isinstance(text, str):
        raise InputError(f"Expected a string to split, found {excerpt(str(text))}. Decode or join it first.")
    spans = list(token_spans(text))
    tokens = [text[start:end] for start, end in spans]
    gaps = [text[end:start] for (_, end), (start, _) in pairwise(spans)]
    fewest_breaks = 1 if line_is_sentence else 2
    blocks = [n for n, gap in enumerate(gaps, start=1) if gap != " " and _line_breaks(gap) >= fewest_breaks]
    starts = [0]
    for first, stop in pairwise([0, *blocks, len(tokens)] if tokens else []):
        if not line_is_sentence:
            paragraph = _Paragraph(tokens[first:stop], ["\n", *gaps[first : stop - 1], "\n"])
            starts += [first + end for end in paragraph.inner_sentence_ends()]
        starts.append(stop)
    columns = {"form": column_of(tokens)}
    return document_of(np.array(starts, np.int64), columns, original=located_text(text, spans))


def sentences_by_rules(text: str) -> list[str]:
    """Cut a text where each sentence but the first starts. The pieces, joined, are the text."""
    document = segment_by_rules(text)
    cuts = document.located.offsets[document.starts[1:-1], 0].tolist()
    return [text[start:stop] for start, stop in pairwise([0, *cuts, len(text)])]


def _line_breaks(gap: str) -> int:
    return len(_LINE_BREAKS(gap)) + 2 * gap.count(_PARAGRAPH_SEPARATOR)


class _Paragraph:
    """A paragraph is tokens and the gaps around them. Gap n comes before token n."""

    def __init__(self, tokens: list[str], gaps: list[str]) -> None:
        self._tokens, self._gaps = tokens, gaps

    def inner_sentence_ends(self) -> Iterator[int]:
        """Yield the place after each sentence but the last."""
        start = end = 0
        for place, token in enumerate(self._tokens):
            if place < end or token.isalnum() or not self._is_terminator(place):
                continue
            end = place + 1
            while end < len(self._tokens) and (self._is_terminator(end) or self._is_closing(end)):
                end += 1
            if end < len(self._tokens) and self._ends_sentence(start, place, end):
                yield end
                start = end

    def _is_terminator(self, place: int) -> bool:
        token = self._tokens[place]
        if token in _SEMICOLONS:
            return place > 0 and unicodedata.name(self._tokens[place - 1][0], "").startswith("GREEK")
        return token == _ETHIOPIC_STOP or _is_terminal_mark(token[0])

    def _is_closing(self, place: int) -> bool:
        """Tell whether a token after a terminator belongs with it, as a bracket, a quote or an emoji may.

        Languages disagree on which quotation marks open, so the spaces around one count for more.
        """
        first = self._tokens[place][0]
        category, before = unicodedata.category(first), self._gaps[place]
        if category == "Pf":
            return not before or not self._starts_word(place)
        if category == "Pi":
            return not before and not self._starts_word(place)
        if first in "\"'＂":
            return not before
        return category == "Pe" or (category == "So" and first >= "\u2600" and not _line_breaks(before))

    def _starts_word(self, place: int) -> bool:
        """Tell whether a mark is stuck to the start of a word."""
        return not self._gaps[place + 1] and self._tokens[place + 1][0].isalnum()

    def _ends_sentence(self, start: int, terminator: int, end: int) -> bool:
        """Tell whether a sentence from `start` ends with the marks from `terminator` up to `end`."""
        mark, following = self._tokens[terminator], self._tokens[end][0]
        if following in _CONTINUATIONS or terminator == start:
            return False
        if mark[0] not in _AMBIGUOUS_TERMINATORS:
            return True
        if mark == "." and end == terminator + 1 and self._is_inner_dot(start, terminator):
            return False
        letter = next((token[0] for token in self._tokens[end : end + 3] if token[0].isalnum()), "")
        return letter.title() == letter  # Georgian has small letters, but they start its sentences.

    def _is_inner_dot(self, start: int, place: int) -> bool:
        """Tell whether a dot has no space after it, numbers an item of a list, or is as in `Fig. 3`."""
        word, following = self._tokens[place - 1], self._tokens[place + 1]
        if not self._gaps[place + 1] or (place == start + 1 and word[0].isdecimal() and len(word) < 3):
            return True
        is_short = len(word) <= _LONGEST_ABBREVIATION and word.isascii() and word.isalpha()
        return following[0].isdecimal() and is_short and (word.istitle() or word in ("p", "pp"))


@lru_cache(maxsize=1024)
def _is_terminal_mark(character: str) -> bool:
    is_named_so = unicodedata.category(character) == "Po" and _TERMINATOR_NAME.search(
        unicodedata.name(character)
    )
    return bool(is_named_so) or character in _OTHER_TERMINATORS
