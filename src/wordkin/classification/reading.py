"""Labelled texts from files: label<TAB>text, CSV with named columns, or fastText's __label__."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from wordkin.core.archive import is_archive
from wordkin.core.errors import InputError, excerpt, require_one_of
from wordkin.core.progress import log, plural
from wordkin.core.reading import Encoding, FilePath, open_source, text_blocks

TextFormat = Literal["tsv", "csv", "fasttext"]

_PREFIX = "__label__"
_FASTTEXT_LABEL = re.compile(rf"(?<!\S){_PREFIX}(\S+)")
_LABEL_NAMES = "label", "class", "category", "target", "sentiment", "intent", "topic", "tag", "labels"
_TEXT_NAMES = "text", "sentence", "review", "content", "message", "document", "question", "body", "tweet"
_TITLE_LINES = 10
_HOW_TO_LABEL = (
    "Give label<TAB>text rows, fastText's __label__, or CSV with --label-column and --text-column."
)


class Reading(NamedTuple):
    format: TextFormat | None = None
    label_column: str | None = None
    text_column: str | None = None
    encoding: str = "utf-8"


class Row(NamedTuple):
    label: str
    text: str


def read_rows(path: FilePath, reading: Reading, is_labelled: bool = True) -> list[Row]:
    """Without labels, the file must be CSV."""
    if reading.format is not None:
        require_one_of(TextFormat, reading.format, "--input-format")
    with open_source(path) as source:
        if is_archive(source):
            raise InputError(f"{source.name}: this is a binary file, such as a model. Give text here.")
        content = b"".join(text_blocks(source, Encoding(reading.encoding))).decode()
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    rows = _rows(source.name, content, reading, is_labelled)
    with_text = {row.label for row in rows if row.text.strip()}
    if with_text and (textless := {row.label for row in rows} - with_text):
        log.warning(
            f"{source.name}: the label {excerpt(min(textless))} never has a text. "
            "Drop its row if it is a title or a total."
        )
    return rows


def _rows(name: str, content: str, reading: Reading, is_labelled: bool) -> list[Row]:
    lines = [(number, line) for number, line in enumerate(content.split("\n"), start=1) if line.strip()]
    first = lines[0][1] if lines else ""
    header = _header(first, reading, is_labelled) if reading.format in (None, "csv") else None
    if header:
        return list(_csv_rows(name, content, header))
    if first and (reading.format == "csv" or reading.label_column or reading.text_column):
        raise InputError(
            f"{name}: its first row, {excerpt(first)}, lacks the label's or the text's column. "
            "Name them with --label-column and --text-column."
        )
    if reading.format == "fasttext" or (not reading.format and _FASTTEXT_LABEL.search(first)):
        return [_fasttext_row(f"{name}:{number}", line) for number, line in lines]
    for number, line in lines[1:_TITLE_LINES]:
        if not reading.format and (header := _header(line, reading, True)) and header.separator == "\t":
            raise InputError(f"{name}:{number}: this looks like a header. Drop the rows above it.")
    if '\t"' in content and _is_all_quoted(content, first.count("\t") + 1):
        records = _records(name, content, "\t", csv.QUOTE_MINIMAL)
        lines = [(number, "\t".join(cells)) for number, cells in records if any(map(str.strip, cells))]
    rows = [_tsv_row(f"{name}:{number}", line) for number, line in lines]
    return rows[1:] if rows and _is_other_header(name, first, rows) else rows


def _is_other_header(name: str, first: str, rows: list[Row]) -> bool:
    """One that has only some of the usual names. Its first cell is no other row's label."""
    cells = [cell.strip('" ').casefold() for cell in first.rstrip().split("\t")]
    is_named = len(cells) > 1 and not {*_LABEL_NAMES, *_TEXT_NAMES}.isdisjoint(cells)
    if not is_named or any(row.label == rows[0].label for row in rows[1:]):
        return False
    if len(cells) > 2 or cells[0] in _TEXT_NAMES or cells[1] in _LABEL_NAMES:
        raise InputError(
            f"{name}: it starts with a header. Name the columns with --label-column and --text-column."
        )
    return True


class _Header(NamedTuple):
    separator: str
    width: int
    label: int | None
    text: int


def _header(line: str, reading: Reading, is_labelled: bool) -> _Header | None:
    for separator in "\t,;|":
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        names = [cell.strip().casefold() for cell in cells]
        label = _place_of(names, reading.label_column, _LABEL_NAMES) if is_labelled else None
        text = _place_of(names, reading.text_column, _TEXT_NAMES)
        if text is not None and label != text and (label is not None or (not is_labelled and len(names) > 1)):
            return _Header(separator, len(names), label, text)
    is_alone = (
        not is_labelled and _place_of([line.strip('" ').casefold()], reading.text_column, _TEXT_NAMES) == 0
    )
    return _Header(",", 1, None, 0) if is_alone else None


def _place_of(names: list[str], given: str | None, usual: Sequence[str]) -> int | None:
    return next(
        (names.index(name) for name in ([given.casefold()] if given else usual) if name in names), None
    )


def _csv_rows(name: str, content: str, header: _Header) -> Iterator[Row]:
    # Tab-separated files are seldom quoted, and their texts may start with a quotation mark.
    is_plain = header.separator == "\t" and not _is_all_quoted(content, header.width)
    records = _records(name, content, header.separator, csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL)
    names = next((cells for _, cells in records if any(map(str.strip, cells))), None)
    for line, cells in records:
        if not cells and header.width == 1:  # This is how a spreadsheet saves an empty cell of a lone column.
            cells = [""]
        # Joined files repeat their header.
        if not cells or (header.label is not None and (cells == names or not any(map(str.strip, cells)))):
            continue
        if len(cells) < header.width or any(cells[header.width :]):
            raise InputError(
                f"{name}:{line}: expected {plural(header.width, 'column')}, found {len(cells)}. "
                "Put quotation marks around a text that holds the separator."
            )
        label = "" if header.label is None else _label(f"{name}:{line}", cells[header.label])
        yield Row(label, cells[header.text])


def _is_all_quoted(content: str, width: int) -> bool:
    """Whether every quotation mark that starts a cell also ends one, as a spreadsheet's do."""
    lines = [line for line in content.split("\n") if line]
    try:
        records = [cells for _, cells in _records("", content, "\t", csv.QUOTE_MINIMAL) if cells]
    except InputError:
        return False
    joins_rows = len(records) < len(lines) and all(line.count("\t") == width - 1 for line in lines)
    return not joins_rows and all(len(cells) == width for cells in records if any(cells))


def _records(name: str, content: str, separator: str, quoting: Any) -> Iterator[tuple[int, list[str]]]:
    """Each record, after its first line."""
    reader = csv.reader(
        io.StringIO(content), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}:{line}: its quotation marks do not match: {error}. Mend the row.") from None


def _tsv_row(where: str, line: str) -> Row:
    label, tab, text = line.partition("\t")
    if not tab:
        raise InputError(
            f"{where}: expected a label, a tab and a text, found {excerpt(line)}. {_HOW_TO_LABEL}"
        )
    return Row(_label(where, label), text)


def _fasttext_row(where: str, line: str) -> Row:
    labels = set(_FASTTEXT_LABEL.findall(line))
    if len(labels) != 1:
        raise InputError(f"{where}: expected one {_PREFIX}, found {len(labels)}. Give each text exactly one.")
    return Row(_label(where, labels.pop()), _FASTTEXT_LABEL.sub("", line))


def _label(where: str, cell: str) -> str:
    label = " ".join(cell.split())
    if label.startswith('"') and label.endswith('"'):
        label = label[1:-1]
    if not label:
        raise InputError(f"{where}: the label is empty. Give it one, or drop the row.")
    return label
