"""Reading CoNLL-U, column files and plain text as tables of tokens, a block of whole sentences at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import is_archive
from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError, excerpt, require_one_of
from wordkin.core.progress import plural
from wordkin.core.reading import Encoding, FilePath, open_source, text_blocks
from wordkin.corpus.cells import unquoted
from wordkin.corpus.layouts import DOCUMENT_START, IsTable, Layout, TableFormat, find_layout, is_range
from wordkin.formats.fields import Edit, Fields, find_fields
from wordkin.formats.inputs import in_chunks, whole_lines
from wordkin.text.columns import Column, Sentences
from wordkin.text.passages import passage_of
from wordkin.text.spelling import TextSettings

BLOCK_BYTES = 1 << 20
_CONLLU_BULK = 8
"""A token takes about so many times the bytes that it does in plain text."""

_LAST_BLANK_LINE = re.compile(rb"(?s).*\n[ \t\v\f]*\n").match
_IS_SETTING = re.compile(r"# [\w.]+ = ").match
_NEEDED_QUOTES = re.compile(r'"[^",]*[",].*"').fullmatch
_IS_ID = re.compile(r"[0-9]+([-.][0-9]+)?").fullmatch


class Block(NamedTuple):
    name: str
    layout: Layout
    first_line: int
    text: bytes
    ordinal: int = 1
    """Of its file, among those that are read together."""


class Table(NamedTuple):
    block: Block
    fields: Fields
    rows: Ints
    """The first field of each token."""
    starts: Ints
    """As in `Sentences`."""
    other_rows: Ints
    """The first field of each row of a column file that is a header or starts a document."""

    def column(self, place: int) -> Column:
        column, layout = self.fields.column(self.rows + place), self.block.layout
        if layout.format == "columns" and layout.at_tabs and any(map(_NEEDED_QUOTES, column.values)):
            return column.mapped(unquoted(cell) if _NEEDED_QUOTES(cell) else cell for cell in column.values)
        return column

    def sentences(self, places: Iterable[int]) -> Sentences:
        return Sentences(self.starts, list(map(self.column, places)))

    def lines(self, tokens: Ints) -> list[int]:
        numbers: list[int] = (
            self.fields.firsts.searchsorted(self.rows[tokens], "right") - 1 + self.block.first_line
        ).tolist()
        return numbers

    def where(self, token: int) -> str:
        return f"{self.block.name}:{self.lines(np.array([token]))[0]}"

    def replacing(self, place: int, column: Column) -> Edit:
        return Edit(self.fields.starts[self.rows + place], self.fields.stops[self.rows + place], column)

    def appending(self, column: Column, rows: Ints | None = None) -> Edit:
        ends = self.fields.stops[(self.rows if rows is None else rows) + max(self.block.layout.width - 1, 0)]
        return Edit(ends, ends, column)


def read_blocks(
    path: FilePath, file_format: TableFormat | None, encoding: str, is_table: IsTable, shrink: int = 1
) -> Iterator[Block]:
    """Blocks are `shrink` times smaller than usual."""
    if file_format is not None:
        require_one_of(TableFormat, file_format, "--input-format")
    with open_source(path) as source:
        if is_archive(source):
            raise InputError(f"{source.name}: this is a binary file, such as a model. Give text here.")
        chunks = whole_lines(in_chunks(text_blocks(source, Encoding(encoding)), BLOCK_BYTES // shrink))
        first = next(chunks, b"")
        layout, line = find_layout(first, file_format, is_table), 1
        if layout.fault:
            raise InputError(f"{source.name}: {layout.fault}")
        chunks = chain([first], chunks)
        if layout.format == "conllu" and shrink > 1:
            chunks = whole_lines(in_chunks(chunks, min(_CONLLU_BULK * BLOCK_BYTES // shrink, BLOCK_BYTES)))
        for text in chunks if layout.format == "text" else _whole_sentences(chunks):
            yield Block(source.name, layout, line, text)
            line += text.count(b"\n")


def blocks_of_files(
    paths: Sequence[FilePath], file_format: TableFormat | None, encoding: str, is_table: IsTable, shrink: int
) -> Iterator[Block]:
    """With a blank line between two tables, or their sentences would join."""
    block = None
    for ordinal, path in enumerate(paths, start=1):
        if block and block.layout.format != "text" and not block.text.endswith(b"\n\n"):
            yield block._replace(text=b"\n")
        for block in read_blocks(path, file_format, encoding, is_table, shrink):
            yield block._replace(ordinal=ordinal)


def tokenized(block: Block) -> Block:
    """Plain text gets spaces around its punctuation."""
    if block.layout.format != "text":
        return block
    words, numbers = passage_of(block.text, TextSettings(tokenize=True))
    text = " ".join(np.array(["\n", *words], object)[numbers].tolist())
    return block._replace(text=text.replace(" \n", "\n").replace("\n ", "\n").encode())


def _whole_sentences(chunks: Iterable[bytes]) -> Iterator[bytes]:
    waiting: list[bytes] = []
    for chunk in chunks:
        if match := _LAST_BLANK_LINE(chunk):
            yield b"".join([*waiting, match[0]])
            waiting, chunk = [], chunk[match.end() :]
        waiting.append(chunk)
    if rest := b"".join(waiting):
        yield rest


def table_of(block: Block) -> Table:
    fields, nothing = find_fields(block.text, block.layout.at_tabs), np.zeros(0, np.int64)
    if block.layout.format == "text":
        return Table(block, fields, np.arange(len(fields.starts)), fields.firsts, nothing)
    widths = np.diff(fields.firsts)
    lines = np.flatnonzero(widths)
    firsts, widths, paragraphs = fields.firsts[lines], widths[lines], lines - np.arange(len(lines))
    is_hash = fields.text[fields.starts[firsts]] == ord("#")
    fits = widths == block.layout.width
    if block.layout.format == "conllu":
        is_other, is_comment = np.zeros_like(fits), is_hash
        ids = fields.column(firsts)
        fits &= ids.where(_IS_ID)
        is_token = ids.where(str.isdigit)
        # A missing blank line would otherwise join two sentences.
        paragraphs = paragraphs + ids.where("1".__eq__).cumsum()
    else:
        is_comment = _comments(fields, lines, is_hash, fits)
        is_other = _document_starts(fields, firsts) | (lines + block.first_line - 1 == block.layout.header)
        is_token = ~is_comment & ~is_other
        paragraphs = paragraphs + is_other.cumsum()
        if block.layout.word:
            ids = fields.column(firsts)
            is_comment |= ids.where(is_range)  # Ranges and empty nodes pass through, as in CoNLL-U.
            is_token &= ~is_comment
            paragraphs[is_token] += _restarts(ids.selected(is_token)).cumsum()
    for line in lines[~(fits | is_comment | is_other)][:1].tolist():
        raise _bad_row(block, fields, line)
    starts = np.flatnonzero(np.diff(paragraphs[is_token], prepend=-1, append=-1))
    return Table(
        block,
        fields,
        firsts[is_token],
        starts if len(starts) else np.zeros(1, np.int64),
        firsts[is_other & fits],
    )


def _comments(fields: Fields, lines: Ints, is_hash: Bools, fits: Bools) -> Bools:
    """`#` can be a token. A comment comes before its sentence, and is not like a row."""
    is_comment = np.zeros_like(is_hash)
    for row in np.flatnonzero(is_hash).tolist():
        is_first = row == 0 or is_comment[row - 1] or lines[row - 1] < lines[row] - 1
        is_comment[row] = is_first and (not fits[row] or bool(_IS_SETTING(fields.line(lines[row]))))
    return is_comment


def _restarts(ids: Column) -> Bools:
    """Where token numbers start again. That ends a sentence, as pandas drops the blank lines."""
    values = [int(match[0]) if (match := re.match("[0-9]{1,9}", value)) else -1 for value in ids.values]
    numbers = np.array(values, np.int64)[ids.numbers]
    restarts: Bools = (np.diff(numbers, prepend=0) < 0) & (numbers >= 0) & (numbers <= 1)
    return restarts


def _document_starts(fields: Fields, firsts: Ints) -> Bools:
    is_start: Bools = fields.stops[firsts] - fields.starts[firsts] == len(DOCUMENT_START)
    is_start &= fields.text[fields.starts[firsts]] == ord("-")
    is_start[is_start] = fields.column(firsts[is_start]).where(DOCUMENT_START.__eq__)
    return is_start


def _bad_row(block: Block, fields: Fields, line: int) -> InputError:
    expected = f"{plural(block.layout.width, 'column')}, like the other rows"
    cure = "Mend the row, or name the file's layout with --input-format."
    if block.layout.format == "conllu":
        expected = "CoNLL-U, with an ID and nine more columns separated by tabs"
        cure = "Mend the row."
    return InputError(
        f"{block.name}:{block.first_line + line}: expected {expected}, found {excerpt(fields.line(line))}. "
        f"{cure}"
    )
