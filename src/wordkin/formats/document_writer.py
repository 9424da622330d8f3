"""Writing a `Document` as CoNLL-U, as a table of columns, or as JSON."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from math import isnan
from pathlib import Path
from typing import Unpack

import numpy as np

from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import with_options
from wordkin.core.pictures import PICTURE_FORMATS, chosen_format, writing_results
from wordkin.core.reading import FilePath
from wordkin.core.writing import encode_lines, write_file
from wordkin.formats import conllu
from wordkin.formats.document_json import document_object, json_line
from wordkin.formats.document_spacing import with_recorded_text
from wordkin.formats.options import DocumentFormat, DocumentWritingOptions
from wordkin.text.columns import NO_VALUE
from wordkin.text.document import Document, describe_word, require_document

_Writer = Callable[[Document], Iterator[str]]
_FORMAT_OF_ENDING: dict[str, DocumentFormat] = {".tsv": "columns", ".json": "json", ".jsonl": "json"}


@with_options
def write_document(document: Document, path: FilePath, **options: Unpack[DocumentWritingOptions]) -> None:
    """Write a document to a file.

    In CoNLL-U, a column that the format has no place for becomes a key in MISC, and `entity` is the key
    `NER`. A table has a header, and a row for each word. JSON is one object on one line, with the text and
    the offsets of the sentences, words and entities. HTML and SVG are pictures, as `draw` makes them.

    Args:
        document: The document.
        path: The file, which is compressed if its name asks for that. `-` is standard output.
        **options: The keywords of `DocumentWritingOptions`.

    Example:
        >>> from pathlib import Path
        >>> wordkin.write_document(wordkin.Document.from_text("Hi!"), "hi.conllu")
        >>> print(Path("hi.conllu").read_text())
        # sent_id = 1
        # text = Hi!
        1   Hi  _   _   _   _   _   _   _   SpaceAfter=No
        2   !   _   _   _   _   _   _   _   _
    """
    require_document(document)
    writers: dict[str, _Writer] = {"conllu": conllu_lines, "columns": _table_lines, "json": _json_lines}
    file_format = chosen_format(options, path) or format_by_name(path)
    if file_format in PICTURE_FORMATS:
        with writing_results(path, file_format, "Document") as write:
            write(document)
    else:
        write_file(path, encode_lines(f"{line}\n" for line in writers[file_format](document)))


def format_by_name(path: FilePath) -> DocumentFormat:
    """Choose the format that a file's name asks for, or else CoNLL-U."""
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", Path(path).name.lower())
    return _FORMAT_OF_ENDING.get(Path(name).suffix, "conllu")


def _cells(document: Document, name: str) -> list[str]:
    if name in document.scores:
        return [_score_cell(score, name) for score in document.scores[name].tolist()]
    return document.columns[name].tolist()


def _score_cell(score: float, name: str) -> str:
    if isnan(score):
        return NO_VALUE
    return f"{score:.3f}" if name == "confidence" else repr(score).removesuffix(".0")


def conllu_lines(document: Document, declared: Sequence[str] | None = None) -> Iterator[str]:
    """Yield the lines of CoNLL-U. A later part of a file of CoNLL-U Plus needs its `declared` columns."""
    document = with_recorded_text(document)
    extras = document.extras or []
    declared = declared or conllu.declared_columns([line for each in extras for line in each.comments])
    names = list(declared or conllu.COLUMNS)
    cells = _conllu_cells(document, names)
    _refuse_blank_cells(document, cells)
    added = [name for name in cells if name not in names]  # Only CoNLL-U Plus can lack a column.
    names += added
    cells["id"] = [
        str(place) for length in np.diff(document.starts).tolist() for place in range(1, length + 1)
    ]
    rows = list(map("\t".join, zip(*(cells[name] for name in names), strict=True)))
    for (start, stop), (comments, others) in zip(pairwise(document.starts.tolist()), extras, strict=True):
        for comment in comments:
            is_outdated = added and conllu.declared_columns([comment])
            yield " ".join([comment.rstrip(), *map(str.upper, added)]) if is_outdated else comment
        own = rows[start:stop]
        for other in reversed(others):
            own.insert(other.position, "\t".join(other.cells.get(name, NO_VALUE) for name in names))
        if own:
            yield from [*own, ""]


def _refuse_blank_cells(document: Document, cells: Mapping[str, Sequence[str]]) -> None:
    """Refuse a value that is only white space, as its row of CoNLL-U could not be read again."""
    for name, column in cells.items():
        for cell in dict.fromkeys(column):
            if not cell.strip(" \v\f"):
                raise InputError(
                    f"{describe_word(document, column.index(cell))} has {excerpt(cell)} as its {name}, and "
                    "CoNLL-U cannot hold white space alone. Replace it, or write `format='json'`."
                )


def _conllu_cells(document: Document, names: Sequence[str]) -> dict[str, list[str]]:
    """List the cells of each of CoNLL-U's columns. The document's other columns go into MISC."""
    cells = {name: [NO_VALUE] * document.word_count for name in names if name != "id"}
    misc = document.columns["misc"].tolist()
    for name in document.names:
        own_name = name if name in cells else conllu.name_in_conllu(name)
        if own_name in cells or (own_name in conllu.COLUMNS and own_name != "id"):
            cells[own_name] = _cells(document, name)
        else:
            misc = _with_key(misc, re.sub(r"[\s|=]", "_", own_name), _cells(document, name))
    if "misc" in cells or any(cell != NO_VALUE for cell in misc):
        cells["misc"] = misc
    return cells


def _with_key(misc: Sequence[str], key: str, values: Sequence[str]) -> list[str]:
    """Set or remove a key in each cell of MISC. A cell that is right already keeps its spelling."""

    @cache
    def with_value(cell: str, value: str) -> str:
        if "|" in value:
            raise InputError(
                f"{excerpt(value)} has a |, so it cannot go into MISC as {key}. Write `format='columns'`."
            )
        if value == (conllu.attributes_of(cell).get(key) or NO_VALUE):
            return cell
        return (
            conllu.without_attribute(cell, key)
            if value == NO_VALUE
            else conllu.with_attribute(cell, key, value)
        )

    return list(map(with_value, misc, values))


def _table_lines(document: Document) -> Iterator[str]:
    """Write a table. Its sentence ids start with a letter, so that ten columns never look like CoNLL-U."""
    columns = [_cells(document, name) for name in document.names]
    yield _table_row(["sentence", *document.names])
    for number, (start, stop) in enumerate(pairwise(document.starts.tolist()), start=1):
        for place in range(start, stop):
            yield _table_row([f"s{number}", *(column[place] for column in columns)])
        yield ""


def _table_row(cells: Sequence[str]) -> str:
    """Quote the cells that hold quotation marks, as a spreadsheet would."""
    return "\t".join('"{}"'.format(cell.replace('"', '""')) if '"' in cell else cell for cell in cells)


def _json_lines(document: Document) -> Iterator[str]:
    yield json_line(document_object(document))
