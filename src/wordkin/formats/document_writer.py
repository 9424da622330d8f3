"""Writing a `Document` as CoNLL-U, as a table of columns, or as JSON."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import isnan
from pathlib import Path
from typing import Any, Unpack

from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import with_options
from wordkin.core.reading import FilePath
from wordkin.core.writing import encode_lines, write_file
from wordkin.formats import conllu
from wordkin.formats.options import DocumentFormat, DocumentWritingOptions
from wordkin.text.columns import NO_VALUE
from wordkin.text.document import Document, describe_word, require_document
from wordkin.text.document_text import SentenceExtras, spacing_attributes
from wordkin.text.document_views import Sentence

_FORMAT_OF_ENDING: dict[str, DocumentFormat] = {".tsv": "columns", ".json": "json", ".jsonl": "json"}
_SPACING_KEYS = "SpaceAfter", "SpacesAfter", "SpacesBefore"


@with_options
def write_document(document: Document, path: FilePath, **options: Unpack[DocumentWritingOptions]) -> None:
    """Write a document to a file.

    In CoNLL-U, a column that the format has no place for becomes a key in MISC, and `entity` is the key
    `NER`. A table has a header, and a row for each word. JSON is one object on one line, with the text and
    the offsets of the sentences, words and entities.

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
    writers = {"conllu": _conllu_lines, "columns": _table_lines, "json": _json_lines}
    lines = writers[options["format"] or _format_by_name(path)](document)
    write_file(path, encode_lines(f"{line}\n" for line in lines))


def _format_by_name(path: FilePath) -> DocumentFormat:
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


def _conllu_lines(document: Document) -> Iterator[str]:
    extras = _new_extras(document) if document.extras is None else document.extras
    declared = conllu.declared_columns([line for sentence in extras for line in sentence.comments])
    names = list(declared or conllu.COLUMNS)
    cells = _conllu_cells(document, names)
    _refuse_blank_cells(document, cells)
    added = [name for name in cells if name not in names]  # Only CoNLL-U Plus can lack a column.
    names += added
    for (start, stop), (comments, others) in zip(pairwise(document.starts.tolist()), extras, strict=True):
        for comment in comments:
            is_outdated = added and conllu.declared_columns([comment])
            yield " ".join([comment.rstrip(), *map(str.upper, added)]) if is_outdated else comment
        words = [
            [str(place - start + 1) if name == "id" else cells[name][place] for name in names]
            for place in range(start, stop)
        ]
        for other in reversed(others):
            words.insert(other.position, [other.cells.get(name, NO_VALUE) for name in names])
        yield from map("\t".join, words)
        if words:
            yield ""


def _refuse_blank_cells(document: Document, cells: Mapping[str, Sequence[str]]) -> None:
    """Refuse a value that is only white space, as its row of CoNLL-U could not be read again."""
    for name, column in cells.items():
        for place, cell in enumerate(column):
            if not cell.strip(" \v\f"):
                raise InputError(
                    f"{describe_word(document, place)} has {excerpt(cell)} as its {name}, and CoNLL-U cannot "
                    "hold white space alone. Replace it, or write `format='json'`."
                )


def _new_extras(document: Document) -> list[SentenceExtras]:
    """Write the two comments that every sentence needs. In `# text`, any gap between words is one space."""
    extras = []
    for number, sentence in enumerate(document.sentences, start=1):
        pieces = (
            f" {word.form}" if word.start > last.end else word.form for last, word in pairwise(sentence)
        )
        text = sentence[0].form + "".join(pieces) if sentence else ""
        extras.append(SentenceExtras([f"# sent_id = {number}", f"# text = {text}"] if sentence else []))
    return extras


def _conllu_cells(document: Document, names: Sequence[str]) -> dict[str, list[str]]:
    """List the cells of each of CoNLL-U's columns. The document's other columns go into MISC."""
    cells = {name: [NO_VALUE] * document.word_count for name in names if name != "id"}
    misc = _spaced_misc(document)
    for name in document.names:
        own_name = name if name in cells else conllu.name_in_conllu(name)
        if own_name in cells or (own_name in conllu.COLUMNS and own_name != "id"):
            cells[own_name] = _cells(document, name)
        else:
            misc = _with_key(misc, re.sub(r"[\s|=]", "_", own_name), _cells(document, name))
    if "misc" in cells or any(cell != NO_VALUE for cell in misc):
        cells["misc"] = misc
    return cells


def _spaced_misc(document: Document) -> list[str]:
    """Record the spacing of a text that was given. Any other text was rebuilt from MISC as it is."""
    misc = document.columns["misc"].tolist()
    if document.original is not None:
        spacings = list(spacing_attributes(document.original))
        for key in _SPACING_KEYS:
            misc = _with_key(misc, key, [spacing.get(key, NO_VALUE) for spacing in spacings])
    return misc


def _with_key(misc: Sequence[str], key: str, values: Sequence[str]) -> list[str]:
    """Set or remove a key in each cell of MISC. A cell that is right already keeps its spelling."""
    cells = []
    for cell, value in zip(misc, values, strict=True):
        if "|" in value:
            raise InputError(
                f"{excerpt(value)} has a |, so it cannot go into MISC as {key}. Write `format='columns'`."
            )
        if value == (conllu.attributes_of(cell).get(key) or NO_VALUE):
            cells.append(cell)
        elif value == NO_VALUE:
            cells.append(conllu.without_attribute(cell, key))
        else:
            cells.append(conllu.with_attribute(cell, key, value))
    return cells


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
    for name in "start", "end":
        if name in document.names:
            raise InputError(
                f"In JSON, a word's {name!r} is its offset, so the column {name!r} would be lost. "
                "Give the column another name, or write `format='columns'`."
            )
    sentences = [_sentence_object(sentence, document.names) for sentence in document.sentences]
    entities = [
        {"type": entity.type, "text": entity.text, "start": entity.start, "end": entity.end}
        for entity in document.entities
    ]
    yield json.dumps(
        {"text": document.text, "sentences": sentences, "entities": entities}, ensure_ascii=False
    )


def _sentence_object(sentence: Sentence, names: Sequence[str]) -> dict[str, Any]:
    words = [
        {name: word[name] for name in names} | {"start": word.start, "end": word.end} for word in sentence
    ]
    return {"start": sentence.start, "end": sentence.end, "words": words}
