"""Putting the segmenter's decisions together as a `Document` of the user's own characters."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from unicodedata import normalize

import numpy as np

from wordkin.annotation.segmentation.units import BLANK_LINE, Segments, slices_of
from wordkin.core.arrays import Bools, Ints
from wordkin.text.columns import column_of
from wordkin.text.document import Document, document_of
from wordkin.text.document_text import ExtraRow, LocatedText, SentenceExtras

_NEW_PARAGRAPH = ("# newpar",)


def assembled_document(
    text: str,
    composed: str,
    tokens: Segments,
    opens_sentence: Bools,
    multiwords: Mapping[int, Sequence[str]],
) -> Document:
    """Make the document of a text, from the tokens of its NFC form and the words of the multiword ones."""
    word_counts = np.ones(len(tokens.strings) + 1, np.int64)
    word_counts[0] = 0
    for token, words in multiwords.items():
        word_counts[token + 1] = len(words)
    first_words = word_counts.cumsum()
    offsets = np.array((tokens.starts, tokens.ends)).T.repeat(word_counts[1:], axis=0)
    rewritten = {}
    for token, words in multiwords.items():
        first = int(first_words[token])
        if "".join(words) == tokens.strings[token]:
            edges = accumulate(map(len, words), initial=int(tokens.starts[token]))
            offsets[first : first + len(words)] = list(pairwise(edges))
        else:
            rewritten.update(enumerate(words, start=first))
    if text != composed:
        offsets = _decomposed_offsets(text).searchsorted(_decomposed_offsets(composed)[offsets])
    forms = slices_of(text, offsets[:, 0], offsets[:, 1])
    for place, word in rewritten.items():
        forms[place] = word
    first_tokens = opens_sentence.nonzero()[0]
    starts = np.concatenate((first_words[first_tokens], first_words[-1:]))
    rows: list[list[ExtraRow]] = [[] for _ in first_tokens]
    for token, words in multiwords.items():
        first, sentence = int(first_words[token]), first_tokens.searchsorted(token, "right") - 1
        form = text[offsets[first, 0] : offsets[first + len(words) - 1, 1]]
        rows[sentence].append(_multiword_row(form, first - int(starts[sentence]), len(words)))
    extras = [
        SentenceExtras(_NEW_PARAGRAPH if gap == BLANK_LINE else (), tuple(own))
        for gap, own in zip(tokens.gaps[first_tokens].tolist(), rows, strict=True)
    ]
    column = column_of(map(unwrapped, forms))
    return document_of(starts, {"form": column}, extras=extras, original=LocatedText(text, offsets))


def unwrapped(form):
    return form if form.isprintable() else " ".join(form.split())


def _multiword_row(form: str, position: int, word_count: int) -> ExtraRow:
    return ExtraRow(position, word_count, {"id": f"{position + 1}-{position + word_count}", "form": form})


def _decomposed_offsets(text: str) -> Ints:
    """Give each offset in a text the offset that it has in NFD, which all spellings of the text share."""
    length_of = {character: len(normalize("NFD", character)) for character in set(text)}
    return np.fromiter(accumulate(map(length_of.__getitem__, text), initial=0), np.int64, len(text) + 1)
