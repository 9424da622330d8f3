"""Reading a `Document` from CoNLL-U, from a table of columns, or from text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Unpack

import numpy as np

from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import select, with_options
from wordkin.core.reading import FilePath
from wordkin.formats import conllu
from wordkin.formats.inputs import paths_of
from wordkin.formats.layouts import LABEL, Layout
from wordkin.formats.options import DocumentReadingOptions, TableOptions
from wordkin.formats.token_files import read_blocks
from wordkin.formats.token_tables import Table, misnumbered, split_at_slashes, table_of
from wordkin.text.columns import NO_VALUE, Column, joined_sentences, lengths_of
from wordkin.text.document import Document, document_of, joined_documents
from wordkin.text.document_text import ExtraRow, SentenceExtras
from wordkin.text.entities import marks_entities, usual_column
from wordkin.text.learned_tokenizer import given_tokenizer

_RANGE = re.compile("([0-9]{1,9})-([0-9]{1,9})").fullmatch
_PATH_HINT = "In Python, Document.from_text takes a string of text."


class _OtherLine(NamedTuple):
    """This is a line of CoNLL-U that is a comment, a multiword token or an empty node."""

    text: str
    number: int
    words_before: int
    """So many words are above it in the file."""
    precedes_blank: bool


@with_options
def read_document(path: FilePath, **options: Unpack[DocumentReadingOptions]) -> Document:
    """Read a file of CoNLL-U, of columns or of text into memory.

    CoNLL-U keeps its comments, multiword tokens and empty nodes, and its key `NER` in MISC becomes the column
    `entity`. A table's columns keep the names of its header. With no header, the last column is `entity` if
    it marks entities and is otherwise `upos`, and those before it are `column2` and so on. Text has a
    sentence on each line, and may be `word/TAG` text.

    Args:
        path: The file, which may be compressed.
        **options: The keywords of `DocumentReadingOptions`.

    Returns:
        The whole file as one document.

    Example:
        >>> document = wordkin.read_document("trees.conllu")
        >>> [(word.form, word.upos) for word in document.sentences[0]]
        [('The', 'DET'), ('cat', 'NOUN'), ('naps', 'VERB'), ('.', 'PUNCT')]
    """
    paths, tokenize = paths_of([path], _PATH_HINT), options["tokenize"]
    if (tokenizer := given_tokenizer(options["tokenizer"])) and tokenize:
        raise InputError("A document keeps the words that `tokenizer` finds. Leave out `tokenize=True`.")
    blocks = list(
        read_blocks(
            paths, select(TableOptions, options), needs_labels=False, tokenize=tokenize, tokenizer=tokenizer
        )
    )
    if not blocks:
        return Document()
    layout = blocks[0].layout
    if layout.format == "text" and not layout.has_slashes:
        text = b"".join(block.text for block in blocks).decode()
        if tokenizer:
            return tokenizer.segment(text, line_is_sentence=options["line_is_sentence"])
        return Document.from_text(text, False if tokenize is None and not layout.is_raw else tokenize)
    return document_of_tables(list(map(table_of, blocks)))


def document_of_tables(tables: Sequence[Table]) -> Document:
    """Make a document of some blocks of one file of CoNLL-U, of columns, or of `word/TAG` text."""
    file_format = tables[0].layout.format
    if file_format == "conllu":
        return _from_conllu(tables)
    return _from_columns(tables) if file_format == "columns" else _from_tagged_text(tables)


def conllu_document(table: Table, names: Iterable[str]) -> Document:
    """Read just some columns of a block of CoNLL-U. They have a document's names, such as `relation`."""
    return document_of(table.starts, {name: table.named(conllu.name_in_conllu(name)) for name in names})


def _from_conllu(tables: Sequence[Table]) -> Document:
    layout = tables[0].layout
    for table in tables:
        if "id" in layout.names and (faults := misnumbered(table)):
            raise InputError(faults[min(faults)])
    names = [conllu.name_in_document(name) for name in layout.names if name != "id"]
    words = joined_documents([conllu_document(table, names) for table in tables])
    columns = {**words.columns, "entity": _entity_labels(words)}
    filled = {name: each for name, each in columns.items() if name == "form" or each.is_given().any()}
    starts, extras = words.starts, _extras(tables, words)
    if len(extras) > words.sentence_count:
        starts = np.append(starts, starts[-1])
    return document_of(starts, filled, extras=extras)


def _entity_labels(words: Document) -> Column:
    if "entity" in words.columns:  # CoNLL-U Plus has a column of this name.
        return words.columns["entity"]
    misc = words.columns["misc"]
    return misc.mapped(conllu.attributes_of(cell).get(conllu.ENTITY_KEY) or NO_VALUE for cell in misc.values)


def _extras(tables: Sequence[Table], words: Document) -> list[SentenceExtras]:
    """Give each sentence its other lines. Any after the last sentence get an empty one of their own."""
    comments: list[list[str]] = [[] for _ in words.starts]
    rows: list[list[ExtraRow]] = [[] for _ in words.starts]
    layout, range_ends = tables[0].layout, [0] * len(words.starts)
    lengths = [*lengths_of(words.starts).tolist(), 0]
    for line, number, words_before, precedes_blank in _other_lines(tables):
        sentence = int(words.starts.searchsorted(words_before, "right")) - 1
        if line.startswith("#"):
            comments[sentence].append(line)
            continue
        stripped = filter(None, (cell.strip(" \v\f") for cell in line.split("\t")))
        cells = dict(zip(layout.names, stripped, strict=True))
        is_range = "-" in cells["id"]
        follows_word = precedes_blank if is_range else not cells["id"].startswith("0.")
        if follows_word and words_before == words.starts[sentence] > 0:
            sentence -= 1
        position, word_count = words_before - int(words.starts[sentence]), 0
        if is_range:
            first, last = map(int, match.groups()) if (match := _RANGE(cells["id"])) else (0, 0)
            if fault := _range_fault(first, last, position, range_ends[sentence], lengths[sentence]):
                raise InputError(
                    f"{layout.head.name}:{number}: the multiword token {excerpt(cells['id'])} {fault}. "
                    "Give it the IDs of its own first and last words, and put it just above the first."
                )
            word_count, range_ends[sentence] = last - position, last
        rows[sentence].append(ExtraRow(position, word_count, cells))
    extras = [SentenceExtras(tuple(above), tuple(among)) for above, among in zip(comments, rows, strict=True)]
    return extras if any(extras[-1]) else extras[:-1]


def _range_fault(first: int, last: int, position: int, previous_end: int, length: int) -> str | None:
    """Say what is wrong with a range of IDs that comes after `position` of a sentence's `length` words."""
    if first != position + 1:
        return "does not start at the next word"
    if first <= previous_end:
        return "overlaps the one before it"
    if last > length:
        return "runs past the end of its sentence"
    return "ends before it starts" if last < first else None


def _other_lines(tables: Sequence[Table]) -> Iterator[_OtherLine]:
    """Yield each line that is neither blank nor a word."""
    earlier = 0
    for table in tables:
        lines = [*table.rows.text.split(b"\n"), b""]
        others = np.setdiff1d(np.flatnonzero(np.diff(table.rows.fields.firsts)), table.tokens)
        for row, above in zip(others.tolist(), table.tokens.searchsorted(others).tolist(), strict=True):
            text, number = lines[row].lstrip().decode(), int(table.rows.lines[row])
            yield _OtherLine(text, number, earlier + above, precedes_blank=not lines[row + 1].strip())
        earlier += len(table.tokens)


def _from_columns(tables: Sequence[Table]) -> Document:
    layout = tables[0].layout
    places = [place for place in layout.other_columns() if layout.head.header or place > layout.word]
    starts, (words, *others) = joined_sentences([table.sentences([layout.word, *places]) for table in tables])
    others = [column.mapped(cell.strip() or NO_VALUE for cell in column.values) for column in others]
    columns = {"form": words}
    for name, column in zip(_column_names(layout, places, others), others, strict=True):
        columns[name if name not in columns else f"{name}_{len(columns) + 1}"] = column
    return document_of(starts, columns)


def _column_names(layout: Layout, places: Sequence[int], columns: Sequence[Column]) -> list[str]:
    """Name the columns other than that of the words."""
    if not layout.head.header:
        inputs = [f"column{number}" for number in range(2, len(columns) + 1)]
        return [*inputs, usual_column(columns[-1].values)] if columns else []
    names = [conllu.name_in_document(layout.head.names[place]) for place in places]
    for place in LABEL.places(names):
        if "entity" not in names and marks_entities(columns[place].values) and "chunk" not in names[place]:
            names[place] = "entity"
    return names


def _from_tagged_text(tables: Sequence[Table]) -> Document:
    starts, (words, labels) = joined_sentences([split_at_slashes(table) for table in tables])
    return document_of(np.unique(starts), {"form": words, usual_column(labels.values): labels})
