"""Turning the texts that users give into `Sentences`, in which each text is one sentence, however long."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.errors import InputError, excerpt
from wordkin.formats.inputs import CHUNK_BYTES, in_chunks, whole_lines
from wordkin.text.columns import Column, Sentences, joined_sentences
from wordkin.text.learned_tokenizer import Tokenizer
from wordkin.text.passages import passage_of
from wordkin.text.tokenizing import TextSettings

TextOrWords = str | Sequence[str]
"""A text is given as a string, or as a list of its words."""


class WordSplitting(NamedTuple):
    """How a classifier finds words: with any tokenizer first, and then by splitting off punctuation."""

    tokenize: bool
    tokenizer: Tokenizer | None

    def spaced(self, chunks: Iterable[bytes], threads: int | None) -> Iterable[bytes]:
        """Apply the tokenizer, if there is one, to chunks that have a text on each line."""
        return self.tokenizer.split_lines(chunks, threads) if self.tokenizer else chunks


def texts_of(texts: Iterable[TextOrWords], splitting: WordSplitting, threads: int | None) -> Sentences:
    """Split texts in memory into words."""
    # The empty chunk gives a column even if there are no texts.
    chunks = chain([b""], splitting.spaced(as_chunks(texts), threads))
    return joined_sentences([texts_in_chunk(chunk, splitting.tokenize) for chunk in chunks])


def texts_in_chunk(chunk: bytes, tokenize: bool) -> Sentences:
    """Split a chunk of UTF-8, with a text on each line, into words."""
    words, numbers = passage_of(chunk, TextSettings(tokenize=tokenize))
    line_ends = np.flatnonzero(numbers == 0)
    column = Column(words, numbers[numbers > 0] - np.uint32(1)).mapped(words)
    return Sentences(np.append(0, line_ends - np.arange(len(line_ends))), [column])


def as_chunks(texts: Iterable[TextOrWords]) -> Iterator[bytes]:
    """Encode texts in memory as a file is read: in chunks of UTF-8, with a text on each line."""
    if isinstance(texts, str | bytes | Mapping | Set) or not np.iterable(texts):
        raise InputError(
            f"Expected a list of texts, found {excerpt(str(texts))}. Put a single text in a list."
        )
    if hasattr(texts, "columns"):  # Iterating over a data frame gives the names of its columns.
        texts = np.asarray(texts)
        if texts.shape[1] != 1:
            raise InputError('The table has several columns. Give that of the texts, such as frame["text"].')
    return whole_lines(in_chunks(map(text_as_line, texts), CHUNK_BYTES))


def text_as_line(text: Any) -> bytes:
    """Encode a string, or a list of words, as one line."""
    try:
        if isinstance(text, Mapping | Set):
            raise TypeError
        line = text if isinstance(text, str) else " ".join(text)
    except TypeError:
        raise InputError(f"{excerpt(repr(text))} is not a text. Give a string or a list of words.") from None
    return line.replace("\n", " ").encode(errors="replace") + b"\n"
