"""Dividing a document that has a text, and putting the parts together again."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from wordkin.text.columns import column_of
from wordkin.text.document import Document, document_of, joined_documents
from wordkin.text.document_text import LocatedText


def document_parts(document: Document, spans: Sequence[tuple[int, int]]) -> Iterator[Document]:
    """Yield a document for each stretch of the text. No sentence may be empty, or stick out of a stretch."""
    text, offsets = document.located
    columns = {name: column.tolist() for name, column in document.columns.items()}
    sentences = offsets[document.starts[:-1], 0].searchsorted(np.array(spans)).tolist()
    for (start, end), (first, stop) in zip(spans, sentences, strict=True):
        words = slice(document.starts[first], document.starts[stop])
        yield document_of(
            document.starts[first : stop + 1] - words.start,
            {name: column_of(values[words]) for name, values in columns.items()},
            extras=document.extras and document.extras[first:stop],
            original=LocatedText(text[start:end], offsets[words] - start),
        )


def concatenated(parts: Sequence[Document]) -> Document:
    """Put documents that have extras and the same columns end to end, and their texts too."""
    if len(parts) == 1:
        return parts[0]
    words, shifts = joined_documents(parts), np.cumsum([0, *(len(part.text) for part in parts[:-1])])
    offsets = np.concatenate([part.located.offsets + shift for part, shift in zip(parts, shifts, strict=True)])
    return document_of(
        words.starts,
        words.columns,
        extras=list(chain.from_iterable(part.extras or () for part in parts)),
        original=LocatedText("".join(part.text for part in parts), offsets),
    )
