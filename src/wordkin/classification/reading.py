"""Reading labelled texts from tables, fastText's format or JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from wordkin.classification.label_lists import split_labels
from wordkin.classification.layouts import (
    FASTTEXT_LABEL,
    GUESS_SEPARATOR,
    ID,
    JSON_CURE,
    LABEL,
    LABEL_PLACE,
    TEXT,
    TEXT_PLACE,
    head_of,
    is_fasttext,
    is_header,
    refuse_table_options,
)
from wordkin.classification.options import LabelledTextOptions
from wordkin.classification.weighting import sample_weight
from wordkin.core.errors import InputError, excerpt, require_encodable, suspicion
from wordkin.core.options import select
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats import rows as table_rows
from wordkin.formats.delimited import Head, Role
from wordkin.formats.guesses import LABEL_TO_CHECK, LABELS_TO_CHECK, header_of_guesses
from wordkin.formats.inputs import first_lines, read_chunks
from wordkin.formats.json_lines import MISSING, Record, read_records
from wordkin.formats.options import ColumnName
from wordkin.formats.plain_text import refuse_other_formats

_IS_TOTAL = re.compile(r"(?i)(grand |sub)?totals?:?|sum").fullmatch


class LabelledRow(NamedTuple):
    """A text from a file, and its labels."""

    file: str
    line: int
    text: str
    labels: list[str]
    is_list: bool
    """Whether the labels are written as a list, which may have any length."""
    weight: float = 1


def read_rows(
    path: FilePath, options: LabelledTextOptions, weight_column: ColumnName | None = None
) -> list[LabelledRow]:
    """Read the labelled texts of a file."""
    name, chunks = display_name(path), read_chunks(path, Encoding(options["encoding"], counts_lines=True))
    content = b"".join(chunks)
    if names := header_of_guesses(first_lines(content)):
        options = _options_for_guesses(options, names)
        weight_column = weight_column if weight_column in names else None
    if (field := options["field"]) is not None:
        refuse_table_options(options)
        return list(_json_rows(read_records(name, [content]), field, options, weight_column))
    if options["input_format"] == "fasttext" or (not options["input_format"] and is_fasttext(content)):
        if weight_column is not None:
            raise InputError(f"{name}: fastText's format has no `weight_column`. Give a table.")
        lines, separator = enumerate(content.decode().split("\n"), start=1), options["label_separator"]
        return [_fasttext_row(name, number, line, separator) for number, line in lines if line.strip()]
    if not options["as_is"]:
        fault = "but a table of labels and texts is needed here"
        refuse_other_formats(name, first_lines(content), fault, JSON_CURE)
    weight = Role("weight_column", (), given=weight_column)
    head = head_of(name, content, options, weight)
    rows = list(_table_rows(head, content, options, head.place(weight)))
    if not options["as_is"] and rows:
        _refuse_title_or_total(head, rows)
        if options["header"] is None:
            head.refuse_unknown_header()
    return rows


def _options_for_guesses(options: LabelledTextOptions, names: Sequence[str]) -> LabelledTextOptions:
    """Drop the options that say how the user's own files are laid out. `names` are the table's columns."""
    separator = options["label_separator"] or (GUESS_SEPARATOR if LABELS_TO_CHECK in names else None)
    kept = {"encoding": options["encoding"], "as_is": options["as_is"], "label_separator": separator}
    return select(LabelledTextOptions, kept)


def _table_rows(
    head: Head, content: bytes, options: LabelledTextOptions, weight: int | None
) -> Iterator[LabelledRow]:
    """Yield the labels and the text of each row of a table that is not blank."""
    label, text = _places(head, options, weight)
    is_named = head.header or options["text_column"] is not None or weight is not None
    is_positional = not is_named and (label, text) == (LABEL_PLACE, TEXT_PLACE)
    width, separator = 2 if is_positional else max(head.width, 2), options["label_separator"]
    for line, cells in head.data(table_rows.read_rows(head.name, [content], head.separator)):
        if not cells:
            continue
        if is_positional and head.separator == "\t" and len(cells) > 2:  # A tab in the text is white space.
            cells = [cells[label], "\t".join(cells[text:]).rstrip()]
        # An editor may have trimmed the tab before an empty list of labels.
        needed = text + 1 if separator else max(label, text) + 1
        where, cells = f"{head.name}:{line}", head.fitted(table_rows.Row(line, cells), width, needed)
        if not options["as_is"] and is_header(cells[label], cells[text]):
            raise suspicion(f"{where}: this looks like a header", "Drop it, or the rows above it")
        row = LabelledRow(
            head.name, line, cells[text], _labels_in(where, cells[label], separator), bool(separator)
        )
        yield row if weight is None else row._replace(weight=sample_weight(where, cells[weight]))


def _json_rows(
    records: Iterable[Record], field: str, options: LabelledTextOptions, weight_field: ColumnName | None
) -> Iterator[LabelledRow]:
    """Yield the labels and the text of each record. The first one shows which field has the labels.

    A record that `to_label` wrote has its labels in a field of their own, and needs no weight.
    """
    label_field, separator = options["label_column"], options["label_separator"]
    for record in records:
        checked = next((key for key in (LABEL_TO_CHECK, LABELS_TO_CHECK) if key in record.fields), None)
        if not checked and label_field is None:
            keys = [key for key in record.fields if key != field]
            places = LABEL.places(keys)
            label_field = keys[places[0]] if len(places) == 1 else "label"
        given = record.value(checked or str(label_field), "label_column")
        if isinstance(given, list):
            labels = [_label(record.where, _as_string(record, each)) for each in given]
        else:
            labels = _labels_in(record.where, _as_string(record, given), separator)
        is_list = isinstance(given, list) or bool(separator)
        row = LabelledRow(record.name, record.line, record.text(field), labels, is_list)
        if weight_field is not None and not (checked and record.find(str(weight_field)) is MISSING):
            weight = record.value(str(weight_field), "weight_column")
            row = row._replace(weight=sample_weight(record.where, weight))
        yield row


def _as_string(record: Record, label: Any) -> str:
    """Spell a label from JSON as the file does."""
    if not isinstance(label, str | int | float):
        raise InputError(
            f"{record.where}: {excerpt(json.dumps(label))} is not a label. "
            "Give a string, a number or a list of them, or drop the line."
        )
    if isinstance(label, str):
        require_encodable(label, f"{record.where}: the label")
    return label if isinstance(label, str) else json.dumps(label)


def _refuse_title_or_total(head: Head, rows: list[LabelledRow]) -> None:
    """Refuse a row that is a title or a total, either of which would add a label of its own."""
    counts = Counter(label for row in rows for label in row.labels)
    with_text = {label for row in rows if row.text for label in row.labels}
    if with_text and (textless := set(counts) - with_text):
        cause = f"{head.name}: the label {excerpt(min(textless))} never has a text"
        raise suspicion(cause, "Drop its row if it is a title or a total")
    if len(rows) < 4 or len(counts) < 3:
        return
    before, last = rows[-2:]
    if len(last.labels) != 1:
        return
    (label,) = last.labels
    is_count = not any(map(str.isalpha, last.text)) and any(map(str.isalpha, before.text))
    if counts[label] == 1 and (_IS_TOTAL(label) or (is_count and len(counts) < len(rows) / 2)):
        raise suspicion(
            f"{head.name}: its last row, {excerpt(f'{label} {last.text}')}, looks like a total", "Drop it"
        )


def _places(head: Head, options: LabelledTextOptions, weight: int | None) -> tuple[int, int]:
    """Find the columns of the labels and of the texts. Of two columns, naming either is enough."""
    label = head.place(LABEL._replace(given=options["label_column"]))
    text = head.place(TEXT._replace(given=options["text_column"]))
    header = head.names
    columns = [n for n, name in enumerate(header) if name] if header else list(range(max(head.width, 2)))
    columns = [n for n in columns if n != weight]
    others = [n for n in columns if n not in (label, text, *ID.places(header))]
    if label is None and text is None and (len(columns) == 2 or (options["as_is"] and not header)):
        return columns[LABEL_PLACE], columns[TEXT_PLACE]
    if len(columns) == 2 and len(others) == 1 and (label is None) != (text is None):
        label, text = (others[0] if place is None else place for place in (label, text))
    if label is None or text is None or len({label, text, weight}) < 3:
        raise InputError(
            f"{head.describe()} does not say which are the labels and the texts. "
            "Name the columns with `label_column` and `text_column`."
        )
    return label, text


def _fasttext_row(name: str, number: int, line: str, separator: str | None) -> LabelledRow:
    if not (labels := list(dict.fromkeys(FASTTEXT_LABEL.findall(line)))):
        raise InputError(f"{name}:{number}: it has no __label__. Give it one, or drop the line.")
    if separator:
        labels = [part.removeprefix("__label__") for each in labels for part in split_labels(each, separator)]
    is_list = len(labels) > 1 or bool(separator)
    return LabelledRow(name, number, FASTTEXT_LABEL.sub("", line).strip(), labels, is_list)


def _labels_in(where: str, cell: str, separator: str | None) -> list[str]:
    """Read a cell's one label or, if there is a separator, its list of them, which may be empty."""
    return split_labels(cell, separator) if separator else [_label(where, cell)]


def _label(where: str, cell: str) -> str:
    """Tidy the white space of a label, and refuse an empty one."""
    if not (label := " ".join(cell.split())):
        raise InputError(f"{where}: the label is empty. Give it one, or drop the row.")
    return label
