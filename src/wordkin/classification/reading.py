"""Texts and their labels from files: tables, or fastText's __label__."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

from wordkin.classification.checks import Row, refuse_odd_rows
from wordkin.core.errors import InputError, require_one_of, suspicion
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats import rows as table_rows
from wordkin.formats.delimited import Head, Role, is_name, read_head
from wordkin.formats.inputs import CHUNK_BYTES, first_lines, in_chunks, read_chunks, whole_lines
from wordkin.formats.options import ColumnName
from wordkin.formats.plain_text import refuse_other_formats, require_plain_text

TextFormat = Literal["tsv", "csv", "fasttext"]

_LABEL = Role("--label-column", ("labels?", "class|category|target|sentiment|intent|topic|tag"))
_TEXT = Role(
    "--text-column", ("text", "sentence|review|content|message|document|question|body|tweet|utterance")
)
_ID = Role("", (r"(.+_)?(id|index)|no|#",), is_telling=False)
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


class Reading(NamedTuple):
    format: TextFormat | None = None
    label_column: ColumnName | None = None
    text_column: ColumnName | None = None
    encoding: str = "utf-8"
    as_is: bool = False
    header: bool | None = None


def read_rows(path: FilePath, reading: Reading) -> list[Row]:
    if reading.format is not None:
        require_one_of(TextFormat, reading.format, "--input-format")
    name = display_name(path)
    content = b"".join(read_chunks(path, Encoding(reading.encoding, counts_lines=True)))
    if reading.format == "fasttext" or (not reading.format and _is_fasttext(content)):
        lines = enumerate(content.decode().split("\n"), start=1)
        return [_fasttext_row(f"{name}:{number}", line) for number, line in lines if line.strip()]
    if not reading.as_is:
        refuse_other_formats(name, first_lines(content), "but a table of labels and texts is needed here")
    head = _head_of(name, content, reading)
    rows = list(_labelled_rows(head, content, reading))
    if not reading.as_is and rows:
        refuse_odd_rows(head, rows)
        if reading.header is None:
            head.refuse_unknown_header()
    return rows


def read_texts(path: FilePath, reading: Reading) -> Iterator[bytes]:
    """Yield chunks with a text on each line: the file's own lines, or the cells of a table's column."""
    name, chunks = display_name(path), read_chunks(path, Encoding(reading.encoding, counts_lines=True))
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if reading.as_is and reading.text_column is None and not reading.header:
        return chunks
    if _is_fasttext(first):
        return (_FASTTEXT_LABEL.sub("", chunk.decode()).encode() for chunk in chunks)
    if not reading.as_is:
        refuse_other_formats(
            name, first_lines(first), "but texts are needed here, one on each line or in a table"
        )
    head = _head_of(name, first, reading)
    text = head.place(_TEXT._replace(given=reading.text_column))
    _refuse_unknown_header(head, reading)
    if text is None and head.header and head.width == 1:
        text = 0
    if text is None and _has_labels_first(head):
        text = 1
    if text is None:
        require_plain_text(name, first, "Name its column of texts with --text-column")
        return chunks
    return whole_lines(in_chunks(_column_as_lines(head, chunks, text), CHUNK_BYTES))


def _labelled_rows(head: Head, content: bytes, reading: Reading) -> Iterator[Row]:
    label, text = _places(head, reading)
    is_positional = not head.header and reading.text_column is None and (label, text) == (0, 1)
    width = 2 if is_positional else max(head.width, 2)
    for line, cells in head.data(table_rows.read_rows(head.name, [content], head.separator)):
        if not cells:
            continue
        if is_positional and head.separator == "\t" and len(cells) > 2:  # A tab in the text is white space.
            cells = [cells[0], "\t".join(cells[1:]).rstrip()]
        cells = head.fitted(table_rows.Row(line, cells), width, needed=max(label, text) + 1)
        if not reading.as_is and _is_header(cells[label], cells[text]):
            raise suspicion(f"{head.name}:{line}: this looks like a header", "Drop it, or the rows above it")
        yield Row(_label(f"{head.name}:{line}", cells[label]), cells[text])


def _head_of(name: str, start: bytes, reading: Reading) -> Head:
    roles = [_LABEL._replace(given=reading.label_column), _TEXT._replace(given=reading.text_column), _ID]
    head = read_head(name, start, roles, "\t" if reading.format == "tsv" else None, header=reading.header)
    return head if head.separator else read_head(name, start, roles, "\t", header=reading.header)


def _is_header(label: str, text: str) -> bool:
    return text.isalpha() and bool(_TEXT.places([text]) and _LABEL.places([label]))


def _has_labels_first(head: Head) -> bool:
    """Tell whether the rows are as in training: a label, which is shorter or repeats, a tab and a text."""
    rows = [row.cells for row in head.sample]
    if head.separator != "\t" or head.header or len(rows) < 2 or any(len(cells) != 2 for cells in rows):
        return False
    labels, texts = zip(*rows, strict=True)
    label_words, text_words = (len(" ".join(cells).split()) for cells in (labels, texts))
    is_plain = label_words == len(rows) < text_words or len(set(labels)) < len(set(texts))
    return is_plain and all(labels) and label_words <= text_words


def _refuse_unknown_header(head: Head, reading: Reading) -> None:
    """With a label too many, each would stand beside the wrong row."""
    is_table = reading.text_column is not None or (
        head.width == 1 and re.search(r"(?i)\.csv(\.\w+)?$", head.name)
    )
    if (
        not is_table
        or reading.header is not None
        or head.header
        or not head.sample
        or _has_labels_first(head)
    ):
        return
    if all(is_name(cell) and (head.width > 1 or " " not in cell) for cell in head.sample[0].cells if cell):
        raise InputError(f"{head.describe()} could be a header. Pass --header or --no-header.")


def _column_as_lines(head: Head, chunks: Iterator[bytes], place: int) -> Iterator[bytes]:
    """A blank row is no text, unless results go line for line, or it is the empty cell of a lone column."""
    width = head.width
    takes_rest = width == 1 or (not head.header and head.separator == "\t" and (width, place) == (2, 1))
    for row in head.data(table_rows.read_rows(head.name, chunks, head.separator)):
        if takes_rest or row.cells:
            text = " ".join(row.cells[place:]) if takes_rest else head.fitted(row, width, needed=1)[place]
            yield text.replace("\n", " ").encode() + b"\n"


def _places(head: Head, reading: Reading) -> tuple[int, int]:
    """Of two columns, one that is named leaves the other. With no names, the label comes first."""
    label = head.place(_LABEL._replace(given=reading.label_column))
    text = head.place(_TEXT._replace(given=reading.text_column))
    header = head.names
    columns = [n for n, name in enumerate(header) if name] if header else list(range(max(head.width, 2)))
    others = [n for n in columns if n not in (label, text, *_ID.places(header))]
    if label is None and text is None and (len(columns) == 2 or (reading.as_is and not header)):
        return columns[0], columns[1]
    if len(columns) == 2 and len(others) == 1 and (label is None) != (text is None):
        label, text = (others[0] if place is None else place for place in (label, text))
    if label is None or text is None or label == text:
        raise InputError(
            f"{head.describe()} does not say which are the labels and the texts. "
            "Name the columns with --label-column and --text-column."
        )
    return label, text


def _is_fasttext(start: bytes) -> bool:
    return bool(_FASTTEXT_LABEL.search(next(filter(str.strip, first_lines(start)), "")))


def _fasttext_row(where: str, line: str) -> Row:
    labels = set(_FASTTEXT_LABEL.findall(line))
    if len(labels) != 1:
        raise InputError(f"{where}: expected one __label__, found {len(labels)}. Give each text exactly one.")
    return Row(labels.pop(), _FASTTEXT_LABEL.sub("", line))


def _label(where: str, cell: str) -> str:
    if not (label := " ".join(cell.split())):
        raise InputError(f"{where}: the label is empty. Give it one, or drop the row.")
    return label
