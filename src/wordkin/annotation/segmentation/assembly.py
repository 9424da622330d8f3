"""Putting the segmenter's decisions together as a `Document` of the user's own characters."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from wordkin.annotation.segmentation.units import BLANK_LINE, Segments, slices_of, unwrapped
from wordkin.core.arrays import Bools, Ints
from wordkin.text.columns import column_of, starts_of
from wordkin.text.document import Document, document_of
from wordkin.text.document_text import ExtraRow, LocatedText, SentenceExtras, located_text

_NEW_PARAGRAPH = ("# newpar",)


class Segmentation(NamedTuple):
    """These are the segmenter's decisions about a text in NFC."""

    text: str
    tokens: Segments
    opens_sentence: Bools
    multiwords: Mapping[int, Sequence[str]]
    """These are the words of each multiword token, by the token's number and in that order."""


def assembled_document(text: str, segmentation: Segmentation, *, marks_multiwords: bool) -> Document:
    """Make the document of a text from the segmentation of its NFC form."""
    composed, tokens, opens_sentence, multiwords = segmentation
    word_counts = np.ones(len(tokens.strings), np.int64)
    word_counts[list(multiwords)] = list(map(len, multiwords.values()))
    first_words = np.concatenate(([0], word_counts.cumsum()))
    offsets = np.array((tokens.starts, tokens.ends)).T.repeat(word_counts, axis=0)
    rewritten: dict[int, str] = {}
    for token, words in multiwords.items():
        first = int(first_words[token])
        if "".join(words) == tokens.strings[token]:
            edges = accumulate(map(len, words), initial=int(tokens.starts[token]))
            offsets[first : first + len(words)] = list(pairwise(edges))
        else:
            rewritten.update(enumerate(words, start=first))
    if text != composed:
        offsets = _decomposed_offsets(text).searchsorted(_decomposed_offsets(composed)[offsets])
    forms, located = slices_of(text, offsets[:, 0], offsets[:, 1]), LocatedText(text, offsets)
    for place, word in rewritten.items():
        forms[place] = word
    starts = np.concatenate((first_words[:-1][opens_sentence], first_words[-1:]))
    spans = [first_words[token : token + 2].tolist() for token in multiwords] if marks_multiwords else []
    rows = _rows_by_sentence(spans, starts.tolist(), located)
    extras = [
        SentenceExtras(_NEW_PARAGRAPH if gap == BLANK_LINE else (), tuple(rows.get(sentence, ())))
        for sentence, gap in enumerate(tokens.gaps[opens_sentence].tolist())
    ]
    return document_of(starts, {"form": unwrapped(column_of(forms))}, extras=extras, original=located)


def wordless_document(text: str) -> Document:
    """Make the document of a text that has only white space."""
    return document_of(starts_of([]), {"form": column_of([])}, extras=[], original=located_text(text, []))


def _rows_by_sentence(
    spans: Sequence[Sequence[int]], starts: Sequence[int], located: LocatedText
) -> dict[int, list[ExtraRow]]:
    """Make the row of CoNLL-U for each multiword token, from the place of its first word and the next one."""
    rows: dict[int, list[ExtraRow]] = {}
    for first, stop in spans:
        sentence = bisect_right(starts, first) - 1
        position, count = first - starts[sentence], stop - first
        form = located.text[located.offsets[first, 0] : located.offsets[stop - 1, 1]]
        cells = {"id": f"{position + 1}-{position + count}", "form": form}
        rows.setdefault(sentence, []).append(ExtraRow(position, count, cells))
    return rows


def _decomposed_offsets(text: str) -> Ints:
    """Give each offset in a text the offset that it has in NFD, which all spellings of the text share."""
    length_of = {character: len(normalize("NFD", character)) for character in set(text)}
    return np.fromiter(accumulate(map(length_of.__getitem__, text), initial=0), np.int64, len(text) + 1)
