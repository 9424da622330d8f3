"""Reading texts to classify as a stream, from lines, tables, fastText's format or JSON Lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from wordkin.classification.layouts import (
    FASTTEXT_LABEL,
    JSON_CURE,
    TEXT,
    TEXT_PLACE,
    head_of,
    is_fasttext,
    refuse_table_options,
)
from wordkin.classification.options import LabelledTextOptions, TextFileOptions
from wordkin.classification.texts import text_as_line
from wordkin.core.errors import InputError
from wordkin.core.options import select
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats import rows as table_rows
from wordkin.formats.delimited import Head, is_name
from wordkin.formats.inputs import CHUNK_BYTES, first_lines, in_chunks, in_groups, read_chunks, whole_lines
from wordkin.formats.json_lines import Record, read_records
from wordkin.formats.plain_text import refuse_other_formats, require_plain_text
from wordkin.formats.unspaced_text import require_spaced_words
from wordkin.text.learned_tokenizer import Tokenizer

_IS_CSV_FILE = re.compile(r"(?i)\.csv(\.\w+)?$").search


class TextBlock(NamedTuple):
    """Some texts that are classified together."""

    lines: bytes
    """Each text is a line of this, in UTF-8."""
    records: Sequence[Record] = ()
    """If the texts are from JSON Lines, each has its record."""

    def texts(self) -> list[str]:
        return self.lines.decode().split("\n")[:-1]


def read_blocks(
    path: FilePath, options: TextFileOptions, tokenizer: Tokenizer | None, most_texts: int
) -> Iterator[TextBlock]:
    """Yield the texts of a file, in blocks of no more than `most_texts`."""
    name, chunks = display_name(path), read_chunks(path, Encoding(options["encoding"], counts_lines=True))
    if (field := options["field"]) is None:
        yield from in_blocks(_lines_of(name, chunks, options, tokenizer), most_texts)
        return
    refuse_table_options(options)
    for number, block in enumerate(_json_blocks(read_records(name, chunks), field, most_texts)):
        if number == 0 and not options["as_is"]:
            if tokenizer:
                tokenizer.require_suitable(name, "\n".join(first_lines(block.lines)))
            else:
                require_spaced_words(name, first_lines(block.lines))
        yield block


def in_blocks(chunks: Iterable[bytes], most_texts: int) -> Iterator[TextBlock]:
    """Cut chunks that have a text on each line, so that none has more than `most_texts`."""
    for chunk in filter(None, chunks):
        if chunk.count(b"\n") <= most_texts:
            yield TextBlock(chunk)
            continue
        lines = chunk.split(b"\n")[:-1]
        for start in range(0, len(lines), most_texts):
            yield TextBlock(b"\n".join([*lines[start : start + most_texts], b""]))


def _json_blocks(records: Iterable[Record], field: str, most_texts: int) -> Iterator[TextBlock]:
    for group in in_groups(records, lambda record: len(record.source), CHUNK_BYTES, most_texts):
        yield TextBlock(b"".join(text_as_line(record.text(field)) for record in group), group)


def _lines_of(
    name: str, chunks: Iterator[bytes], options: TextFileOptions, tokenizer: Tokenizer | None
) -> Iterator[bytes]:
    """Yield chunks with a text on each line: the file's own lines, or the cells of a table's column.

    The lines need no spaces between their words if there is a `tokenizer`, which the caller is to apply.
    """
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if options["as_is"] and options["text_column"] is None and not options["header"]:
        return chunks
    if is_fasttext(first):
        return (FASTTEXT_LABEL.sub("", chunk.decode()).encode() for chunk in chunks)
    if not options["as_is"]:
        refuse_other_formats(
            name, first_lines(first), "but texts are needed here, one on each line or in a table", JSON_CURE
        )
    head = head_of(name, first, select(LabelledTextOptions, options))
    text = head.place(TEXT._replace(given=options["text_column"]))
    _refuse_unknown_header(head, options)
    if text is None and head.header and head.width == 1:
        text = 0
    if text is None and _has_labels_first(head):
        text = TEXT_PLACE
    if text is None:
        require_plain_text(name, first, "Name its column of texts with `text_column`", tokenizer=tokenizer)
        return chunks
    return whole_lines(in_chunks(_column_as_lines(head, chunks, text), CHUNK_BYTES))


def _has_labels_first(head: Head) -> bool:
    """Tell whether the rows are as in training: a label, which is shorter or repeats, a tab and a text."""
    rows = [row.cells for row in head.sample]
    if head.separator != "\t" or head.header or len(rows) < 2 or any(len(cells) != 2 for cells in rows):
        return False
    labels, texts = zip(*rows, strict=True)
    label_words, text_words = (len(" ".join(cells).split()) for cells in (labels, texts))
    is_plain = label_words == len(rows) < text_words or len(set(labels)) < len(set(texts))
    return is_plain and all(labels) and label_words <= text_words


def _refuse_unknown_header(head: Head, options: TextFileOptions) -> None:
    """Ask about a first row that could be a header, as a label for it would put the rest out of step."""
    is_table = options["text_column"] is not None or (head.width == 1 and _IS_CSV_FILE(head.name))
    is_settled = options["header"] is not None or head.header or _has_labels_first(head)
    if not is_table or is_settled or not head.sample:
        return
    if all(is_name(cell) and (head.width > 1 or " " not in cell) for cell in head.sample[0].cells if cell):
        raise InputError(f"{head.describe()} could be a header. Pass `header=True` or `header=False`.")


def _column_as_lines(head: Head, chunks: Iterator[bytes], place: int) -> Iterator[bytes]:
    """Yield each cell of a table's column as a line.

    In a lone column, or in rows of a label, a tab and a text, the text is all the rest of the line, and a
    blank row is an empty text. In any other table a blank row is passed over.
    """
    width = head.width
    has_labels_first = not head.header and head.separator == "\t" and width == 2 and place == TEXT_PLACE
    takes_rest = width == 1 or has_labels_first
    for row in head.data(table_rows.read_rows(head.name, chunks, head.separator)):
        if takes_rest or row.cells:
            text = " ".join(row.cells[place:]) if takes_rest else head.fitted(row, width, needed=1)[place]
            yield text_as_line(text)
