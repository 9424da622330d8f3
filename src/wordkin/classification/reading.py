"""Reading texts, with or without their labels, from lines, tables or fastText's format."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from wordkin.classification.options import LabelledTextOptions, TextFileOptions
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.options import select
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats import rows as table_rows
from wordkin.formats.delimited import Head, Role, is_name, read_head
from wordkin.formats.inputs import CHUNK_BYTES, first_lines, in_chunks, read_chunks, whole_lines
from wordkin.formats.plain_text import refuse_other_formats, require_plain_text
from wordkin.text.learned_tokenizer import Tokenizer

_LABEL = Role("label_column", ("labels?", "class|category|target|sentiment|intent|topic|tag"))
_TEXT = Role(
    "text_column", ("text", "sentence|review|content|message|document|question|body|tweet|utterance")
)
_ID = Role("", (r"(.+_)?(id|index)|no|#",), is_telling=False)
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_IS_TOTAL = re.compile(r"(?i)(grand |sub)?totals?:?|sum").fullmatch
_IS_CSV_FILE = re.compile(r"(?i)\.csv(\.\w+)?$").search

_LABEL_PLACE, _TEXT_PLACE = 0, 1
"""A table that does not name its columns has the label first, and then the text."""


class LabelledRow(NamedTuple):
    """A text from a file, and its label."""

    label: str
    text: str


def read_rows(path: FilePath, options: LabelledTextOptions) -> list[LabelledRow]:
    """Read the labelled texts of a table, or of a file in fastText's format."""
    name = display_name(path)
    content = b"".join(read_chunks(path, Encoding(options["encoding"], counts_lines=True)))
    if options["input_format"] == "fasttext" or (not options["input_format"] and _is_fasttext(content)):
        lines = enumerate(content.decode().split("\n"), start=1)
        return [_fasttext_row(f"{name}:{number}", line) for number, line in lines if line.strip()]
    if not options["as_is"]:
        refuse_other_formats(name, first_lines(content), "but a table of labels and texts is needed here")
    head = _head_of(name, content, options)
    rows = list(_labelled_rows(head, content, options))
    if not options["as_is"] and rows:
        _refuse_title_or_total(head, rows)
        if options["header"] is None:
            head.refuse_unknown_header()
    return rows


def read_texts(
    path: FilePath, options: TextFileOptions, tokenizer: Tokenizer | None = None
) -> Iterator[bytes]:
    """Yield chunks with a text on each line: the file's own lines, or the cells of a table's column.

    The lines need no spaces between their words if there is a `tokenizer`, which the caller is to apply.
    """
    name, chunks = display_name(path), read_chunks(path, Encoding(options["encoding"], counts_lines=True))
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if options["as_is"] and options["text_column"] is None and not options["header"]:
        return chunks
    if _is_fasttext(first):
        return (_FASTTEXT_LABEL.sub("", chunk.decode()).encode() for chunk in chunks)
    if not options["as_is"]:
        refuse_other_formats(
            name, first_lines(first), "but texts are needed here, one on each line or in a table"
        )
    head = _head_of(name, first, select(LabelledTextOptions, options))
    text = head.place(_TEXT._replace(given=options["text_column"]))
    _refuse_unknown_header(head, options)
    if text is None and head.header and head.width == 1:
        text = 0
    if text is None and _has_labels_first(head):
        text = _TEXT_PLACE
    if text is None:
        require_plain_text(name, first, "Name its column of texts with `text_column`", tokenizer=tokenizer)
        return chunks
    return whole_lines(in_chunks(_column_as_lines(head, chunks, text), CHUNK_BYTES))


def _labelled_rows(head: Head, content: bytes, options: LabelledTextOptions) -> Iterator[LabelledRow]:
    """Yield the label and the text of each row of a table that is not blank."""
    label, text = _places(head, options)
    is_positional = (
        not head.header and options["text_column"] is None and (label, text) == (_LABEL_PLACE, _TEXT_PLACE)
    )
    width = 2 if is_positional else max(head.width, 2)
    for line, cells in head.data(table_rows.read_rows(head.name, [content], head.separator)):
        if not cells:
            continue
        if is_positional and head.separator == "\t" and len(cells) > 2:  # A tab in the text is white space.
            cells = [cells[label], "\t".join(cells[text:]).rstrip()]
        cells = head.fitted(table_rows.Row(line, cells), width, needed=max(label, text) + 1)
        if not options["as_is"] and _is_header(cells[label], cells[text]):
            raise suspicion(f"{head.name}:{line}: this looks like a header", "Drop it, or the rows above it")
        yield LabelledRow(_label(f"{head.name}:{line}", cells[label]), cells[text])


def _refuse_title_or_total(head: Head, rows: list[LabelledRow]) -> None:
    """Refuse a row that is a title or a total, either of which would add a label of its own."""
    counts = Counter(row.label for row in rows)
    with_text = {row.label for row in rows if row.text}
    if with_text and (textless := set(counts) - with_text):
        cause = f"{head.name}: the label {excerpt(min(textless))} never has a text"
        raise suspicion(cause, "Drop its row if it is a title or a total")
    if len(rows) < 4 or len(counts) < 3:
        return
    before, last = rows[-2:]
    is_count = not any(map(str.isalpha, last.text)) and any(map(str.isalpha, before.text))
    if counts[last.label] == 1 and (_IS_TOTAL(last.label) or (is_count and len(counts) < len(rows) / 2)):
        raise suspicion(
            f"{head.name}: its last row, {excerpt(' '.join(last))}, looks like a total", "Drop it"
        )


def _head_of(name: str, start: bytes, options: LabelledTextOptions) -> Head:
    """Find a table's separator and header. Texts hold spaces, so the last resort is the tab."""
    roles = [
        _LABEL._replace(given=options["label_column"]),
        _TEXT._replace(given=options["text_column"]),
        _ID,
    ]
    separator = "\t" if options["input_format"] == "tsv" else None
    head = read_head(name, start, roles, separator, header=options["header"])
    return head if head.separator else read_head(name, start, roles, "\t", header=options["header"])


def _is_header(label: str, text: str) -> bool:
    """Tell whether a row's label and text are the usual names of their columns."""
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
    has_labels_first = not head.header and head.separator == "\t" and width == 2 and place == _TEXT_PLACE
    takes_rest = width == 1 or has_labels_first
    for row in head.data(table_rows.read_rows(head.name, chunks, head.separator)):
        if takes_rest or row.cells:
            text = " ".join(row.cells[place:]) if takes_rest else head.fitted(row, width, needed=1)[place]
            yield text.replace("\n", " ").encode() + b"\n"


def _places(head: Head, options: LabelledTextOptions) -> tuple[int, int]:
    """Find the columns of the labels and of the texts. Of two columns, naming either is enough."""
    label = head.place(_LABEL._replace(given=options["label_column"]))
    text = head.place(_TEXT._replace(given=options["text_column"]))
    header = head.names
    columns = [n for n, name in enumerate(header) if name] if header else list(range(max(head.width, 2)))
    others = [n for n in columns if n not in (label, text, *_ID.places(header))]
    if label is None and text is None and (len(columns) == 2 or (options["as_is"] and not header)):
        return columns[_LABEL_PLACE], columns[_TEXT_PLACE]
    if len(columns) == 2 and len(others) == 1 and (label is None) != (text is None):
        label, text = (others[0] if place is None else place for place in (label, text))
    if label is None or text is None or label == text:
        raise InputError(
            f"{head.describe()} does not say which are the labels and the texts. "
            "Name the columns with `label_column` and `text_column`."
        )
    return label, text


def _is_fasttext(start: bytes) -> bool:
    """Tell whether the first line that is not blank has one of fastText's labels."""
    return bool(_FASTTEXT_LABEL.search(next(filter(str.strip, first_lines(start)), "")))


def _fasttext_row(where: str, line: str) -> LabelledRow:
    labels = set(_FASTTEXT_LABEL.findall(line))
    if len(labels) != 1:
        raise InputError(f"{where}: expected one __label__, found {len(labels)}. Give each text exactly one.")
    return LabelledRow(labels.pop(), _FASTTEXT_LABEL.sub("", line))


def _label(where: str, cell: str) -> str:
    """Tidy the white space of a label, and refuse an empty one."""
    if not (label := " ".join(cell.split())):
        raise InputError(f"{where}: the label is empty. Give it one, or drop the row.")
    return label
