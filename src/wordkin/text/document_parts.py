"""Dividing a document that has a text, and putting the parts together again."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from wordkin.text.columns import column_of, joined_sentences, starts_of
from wordkin.text.document import Document, document_of, sentences_in
from wordkin.text.document_text import LocatedText, SentenceExtras, starts_paragraph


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


def paragraphs_of(document: Document) -> Iterator[Document]:
    """Yield the paragraphs that a document's comments mark, each with the white space that follows it."""
    comments = [extras.comments for extras in document.extras or ()]
    firsts = [number for number, own in enumerate(comments) if number and any(map(starts_paragraph, own))]
    if not firsts:
        return iter([document])
    cuts = document.located.offsets[document.starts[firsts], 0].tolist()
    return document_parts(document, list(pairwise([0, *cuts, len(document.text)])))


def concatenated(parts: Sequence[Document], separator: str = "") -> Document:
    """Put documents that have only columns of strings end to end, and their texts too."""
    if len(parts) == 1:
        return parts[0]
    names = dict.fromkeys(name for part in parts for name in part.columns)
    starts, columns = joined_sentences([sentences_in(part, names) for part in parts])
    shifts = starts_of(len(part.text) + len(separator) for part in parts)
    offsets = np.concatenate(
        [part.located.offsets + shift for part, shift in zip(parts, shifts, strict=False)]
    )
    return document_of(
        starts,
        dict(zip(names, columns, strict=True)),
        extras=[each for part in parts for each in part.extras or [SentenceExtras()] * part.sentence_count],
        original=LocatedText(separator.join(part.text for part in parts), offsets),
    )


def with_first_comments(document: Document, comments: Sequence[str]) -> Document:
    """Replace the comments of a document's first sentence, if it has any extras."""
    if not document.extras:
        return document
    extras = [document.extras[0]._replace(comments=comments), *document.extras[1:]]
    return document_of(
        document.starts, document.columns, scores=document.scores, extras=extras, original=document.original
    )


def without_empty_sentences(document: Document) -> Document:
    """Leave out the sentences that have no words, such as the comments that end a file of CoNLL-U."""
    has_words = np.diff(document.starts) > 0
    return document if has_words.all() else document.select(has_words)
