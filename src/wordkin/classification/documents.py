"""Texts to classify, as sentences of words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from wordkin.classification.reading import Reading, read_rows
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import FilePath
from wordkin.formats.inputs import CHUNK_BYTES, in_chunks, name_of, paths_of, whole_lines
from wordkin.text.columns import Column, Sentences, column_of, joined_sentences
from wordkin.text.passages import passage_of
from wordkin.text.tokenizing import TextSettings

Document = str | Sequence[str]
"""A text, or its words."""
LabelledTexts = FilePath | Iterable[FilePath] | Iterable[Document]


class Labelled(NamedTuple):
    name: str
    documents: Sentences
    labels: Column


def documents_in(lines: bytes, tokenize: bool) -> Sentences:
    """One on each line."""
    words, numbers = passage_of(lines, TextSettings(tokenize=tokenize))
    ends = np.flatnonzero(numbers == 0)
    column = Column(words, numbers[numbers > 0] - np.uint32(1)).mapped(words)
    return Sentences(np.append(0, ends - np.arange(len(ends))), [column])


def in_lines(texts: Iterable[Document]) -> Iterator[bytes]:
    """Chunks of whole lines, with a text on each."""
    if isinstance(texts, str | bytes | Mapping | Set):
        raise InputError(
            f"Expected a list of texts, found {excerpt(str(texts))}. Put a single text in a list."
        )
    if hasattr(texts, "columns"):  # Iterating over a data frame gives the names of its columns.
        texts = np.asarray(texts)
        if texts.shape[1] != 1:
            raise InputError('The table has several columns. Give that of the texts, such as frame["text"].')
    return whole_lines(in_chunks(map(_as_line, texts), CHUNK_BYTES))


def documents_of(texts: Iterable[Document], tokenize: bool) -> Sentences:
    return joined_sentences([documents_in(lines, tokenize) for lines in chain([b""], in_lines(texts))])


def _as_line(text: Any) -> bytes:
    try:
        if isinstance(text, Mapping | Set):
            raise TypeError
        line = text if isinstance(text, str) else " ".join(text)
    except TypeError:
        raise InputError(f"{excerpt(repr(text))} is not a text. Give a string or a list of words.") from None
    return line.replace("\n", " ").encode(errors="replace") + b"\n"


def read_labelled(
    data: LabelledTexts, labels: Iterable[str] | None, reading: Reading, tokenize: bool
) -> Labelled:
    """With `labels` the data are texts, and without they are files."""
    texts: Any = data
    name = "the texts"
    if labels is None:
        paths = paths_of(data, hint="In Python, give the labels of texts as the second argument.")
        name, rows = name_of(paths), [row for path in paths for row in read_rows(path, reading)]
        texts, labels = [row.text for row in rows], [row.label for row in rows]
    documents, listed = documents_of(texts, tokenize), list(labels)
    if isinstance(labels, str) or len(listed) != len(documents.starts) - 1:
        raise InputError(f"There are {len(documents.starts) - 1:,} texts, so give a list of as many labels.")
    if not all(isinstance(label, str) and label and "\n" not in label for label in listed):
        raise InputError("Each label must be a string on one line. Convert them with str.")
    column = column_of(listed)
    if not len(column.numbers):
        raise InputError(f"{name}: there are no labelled texts in it. Give label<TAB>text rows.")
    return Labelled(name, documents, column)
