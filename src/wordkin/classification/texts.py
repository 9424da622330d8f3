"""Turning the texts that users give into `Sentences`, in which each text is one sentence, however long."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np

from wordkin.classification.options import ClassifierEvaluationOptions, ClassifierOptions
from wordkin.classification.reading import read_rows
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import FilePath
from wordkin.formats.inputs import CHUNK_BYTES, in_chunks, name_of, paths_of, whole_lines
from wordkin.text.columns import Column, Sentences, column_of, joined_sentences
from wordkin.text.learned_tokenizer import Tokenizer
from wordkin.text.passages import passage_of
from wordkin.text.tokenizing import TextSettings

TextOrWords = str | Sequence[str]
"""A text is given as a string, or as a list of its words."""
LabelledTexts = FilePath | Iterable[FilePath] | Iterable[TextOrWords]
"""Labelled data is one or more files, or texts whose labels are given apart."""

_SAMPLED_TEXTS = 100
_LABELS_HINT = "In Python, give the labels of texts as the second argument."


class WordSplitting(NamedTuple):
    """How a classifier finds words: with any tokenizer first, and then by splitting off punctuation."""

    tokenize: bool
    tokenizer: Tokenizer | None

    def spaced(self, chunks: Iterable[bytes], threads: int | None) -> Iterable[bytes]:
        """Apply the tokenizer, if there is one, to chunks that have a text on each line."""
        return self.tokenizer.split_lines(chunks, threads) if self.tokenizer else chunks


class TextsWithLabels(NamedTuple):
    """Some texts, and a label for each."""

    name: str
    """Messages call the data by this name."""
    texts: Sentences
    labels: Column


def words_of(texts: Sentences) -> Column:
    """Return the words of some texts, which are their only column."""
    (words,) = texts.columns
    return words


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
    return whole_lines(in_chunks(map(_as_line, texts), CHUNK_BYTES))


def _as_line(text: Any) -> bytes:
    try:
        if isinstance(text, Mapping | Set):
            raise TypeError
        line = text if isinstance(text, str) else " ".join(text)
    except TypeError:
        raise InputError(f"{excerpt(repr(text))} is not a text. Give a string or a list of words.") from None
    return line.replace("\n", " ").encode(errors="replace") + b"\n"


def read_labelled(
    data: LabelledTexts,
    labels: Iterable[str] | None,
    options: ClassifierOptions | ClassifierEvaluationOptions,
    splitting: WordSplitting,
    hint: str = _LABELS_HINT,
) -> TextsWithLabels:
    """Take the data as texts in memory if there are `labels`, and otherwise read it from files.

    `hint` is for a caller who has given texts and forgotten their labels.
    """
    if labels is not None:
        return _paired(
            "the texts", texts_of(cast(Iterable[TextOrWords], data), splitting, options["threads"]), labels
        )
    paths = paths_of(data, hint)
    rows = [row for path in paths for row in read_rows(path, options)]
    if splitting.tokenizer and not options["as_is"]:
        sample = rows[:: len(rows) // _SAMPLED_TEXTS + 1]
        splitting.tokenizer.require_suitable(name_of(paths), "\n".join(row.text for row in sample))
    texts = texts_of((row.text for row in rows), splitting, options["threads"])
    return _paired(name_of(paths), texts, [row.label for row in rows])


def _paired(name: str, texts: Sentences, labels: Iterable[str]) -> TextsWithLabels:
    """Check that there are some texts, and that each has one label."""
    listed, count = list(labels), len(texts.starts) - 1
    if isinstance(labels, str) or len(listed) != count:
        raise InputError(f"There are {count:,} texts, so give a list of as many labels.")
    if not all(isinstance(label, str) and label and "\n" not in label for label in listed):
        raise InputError("Each label must be a string on one line. Convert them with str.")
    if not listed:
        raise InputError(f"{name}: there are no labelled texts in it. Give label<TAB>text rows.")
    return TextsWithLabels(name, texts, column_of(listed))
