"""Reading CoNLL-U, column files and plain text as tables of tokens, a block of whole sentences at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError, excerpt, require_one_of
from wordkin.core.progress import plural
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats import conllu
from wordkin.formats.delimited import has_quoted_cells, read_rows, without_quotes
from wordkin.formats.fields import Edit, Fields, edited, fields_of, find_fields
from wordkin.formats.inputs import in_chunks, read_chunks, whole_lines
from wordkin.formats.layouts import (
    DOCUMENT_START,
    Layout,
    TableFormat,
    TableOptions,
    find_layout,
    token_number,
    without_empty_cells,
)
from wordkin.text.columns import Column, Sentences, starts_of

BLOCK_BYTES = 1 << 20
_CONLLU_BULK = 8
"""A token takes about so many times the bytes that it does in plain text."""
_TAIL_BYTES = 1 << 15

_LAST_BLANK_LINE = re.compile(rb"(?s).*\n[ \t\v\f]*\n").match
_NEEDS_QUOTES = re.compile(r'"[^",]*[",].*"').fullmatch
_IS_SETTING = re.compile(r"# ?[\w.]+ = ").match


class Block(NamedTuple):
    layout: Layout
    first_line: int
    text: bytes
    ordinal: int = 1
    """Of its file, among those that are read together."""

    @property
    def name(self) -> str:
        return self.layout.head.name


class _Rows(NamedTuple):
    """The rows of a block, blank ones too."""

    text: bytes
    fields: Fields
    lines: Ints
    """The line of the file on which each starts."""
    ends: Ints
    """The place in `text` at which a cell can be added to each."""
    may_be_quoted: bool = False
    """Whether some may come from a spreadsheet, as in files that were joined."""


class Table(NamedTuple):
    layout: Layout
    rows: _Rows
    tokens: Ints
    """The row of each token."""
    firsts: Ints
    """The first field of each token."""
    starts: Ints
    """As in `Sentences`."""
    other_rows: Ints
    """The rows of a column file that are a header or start a document."""

    def column(self, place: int) -> Column:
        cells = self.rows.fields.column(self.firsts + place)
        if (
            self.layout.format == "columns"
            and self.rows.may_be_quoted
            and any(map(_NEEDS_QUOTES, cells.values))
        ):
            return cells.mapped(
                without_quotes(cell) if _NEEDS_QUOTES(cell) else cell for cell in cells.values
            )
        return cells

    def named(self, column: str) -> Column:
        """Read a column of CoNLL-U. One that CoNLL-U Plus leaves out is empty."""
        if column in self.layout.names:
            return self.column(self.layout.names.index(column))
        return Column([conllu.EMPTY], np.zeros(len(self.firsts), np.uint32))

    def sentences(self, places: Iterable[int]) -> Sentences:
        return Sentences(self.starts, list(map(self.column, places)))

    def lines(self, tokens: Ints) -> list[int]:
        numbers: list[int] = self.rows.lines[self.tokens[tokens]].tolist()
        return numbers

    def where(self, token: int) -> str:
        return f"{self.layout.head.name}:{self.lines(np.array([token]))[0]}"

    def replacing(self, place: int, column: Column) -> Edit:
        fields = self.rows.fields
        return Edit(fields.starts[self.firsts + place], fields.stops[self.firsts + place], column)

    def appending(self, column: Column, rows: Ints | None = None) -> Edit:
        """Add to the end of each token, or of some other rows."""
        if self.layout.format == "text":
            ends = self.rows.fields.stops[: len(column.numbers)]
        else:
            ends = self.rows.ends[self.tokens if rows is None else rows]
        return Edit(ends, ends, column)

    def edited(self, edits: Sequence[Edit]) -> bytes:
        return edited(np.frombuffer(bytearray(self.rows.text), np.uint8), edits)


def read_tables(paths: Sequence[FilePath], options: TableOptions, needs_labels: bool) -> Iterator[Table]:
    """Yield the tables that have tokens."""
    return (table for table in map(table_of, read_blocks(paths, options, needs_labels)) if len(table.firsts))


def tagged_words(path: FilePath) -> Iterator[tuple[str, str]]:
    """Yield the form and UPOS tag of each word of CoNLL-U, which is always UTF-8."""
    for table in read_tables([path], TableOptions("conllu", encoding_option=None), needs_labels=True):
        yield from zip(table.named("form").tolist(), table.named("upos").tolist(), strict=True)


def read_blocks(
    paths: Sequence[FilePath], options: TableOptions, needs_labels: bool, shrink: int = 1
) -> Iterator[Block]:
    """Cut files between sentences, into blocks that are `shrink` times smaller than usual.

    A blank line comes between two tables, or their sentences would join in the output.
    """
    if options.format is not None:
        require_one_of(TableFormat, options.format, "--input-format")
    block = None
    for ordinal, path in enumerate(paths, start=1):
        if block and block.layout.format != "text" and not block.text.endswith(b"\n\n"):
            yield block._replace(text=b"\n")
        chunks = read_chunks(path, Encoding(options.encoding, options.encoding_option), BLOCK_BYTES // shrink)
        first = next(chunks, b"")
        layout, line = find_layout(display_name(path), first, options, needs_labels), 1
        chunks = chain([first], chunks)
        if layout.format == "conllu" and shrink > 1:
            chunks = whole_lines(in_chunks(chunks, min(_CONLLU_BULK * BLOCK_BYTES // shrink, BLOCK_BYTES)))
        for text in chunks if layout.format == "text" else _whole_sentences(chunks, layout):
            yield (block := Block(layout, line, text, ordinal))
            line += text.count(b"\n")


def table_of(block: Block) -> Table:
    layout, nothing = block.layout, np.zeros(0, np.int64)
    if layout.format == "text":
        rows = _split_quickly(block)
        tokens = np.repeat(np.arange(len(rows.lines)), np.diff(rows.fields.firsts))
        return Table(layout, rows, tokens, np.arange(len(tokens)), rows.fields.firsts, nothing)
    is_quoted = layout.head.separator == "\t" and b'"' in block.text and has_quoted_cells(block.text.decode())
    if layout.format == "conllu":
        text = without_quotes(block.text.decode()).encode() if is_quoted else block.text
        return _conllu_table(layout, _split_quickly(block._replace(text=text)))
    if layout.head.separator is None:
        return _column_table(layout, _split_quickly(block))
    if layout.head.separator == "\t" and not is_quoted:
        with suppress(InputError):  # The quick way passes over empty cells, so their rows do not fit.
            return _column_table(layout, _split_quickly(block))
    return _column_table(layout, _split_as_csv(block))


def _split_quickly(block: Block) -> _Rows:
    at_tabs = block.layout.head.separator == "\t"
    fields = find_fields(block.text, at_tabs)
    ends = np.append(0, fields.stops)[fields.firsts[1:]]
    return _Rows(block.text, fields, block.first_line + np.arange(len(ends)), ends, may_be_quoted=at_tabs)


def _split_as_csv(block: Block) -> _Rows:
    """Rows get just the table's columns, in `text` too, so that a cell which is added lines up."""
    layout, lines = block.layout, block.text.split(b"\n")
    separator = (layout.head.separator or "").encode()
    records = list(read_rows(block.name, [block.text], layout.head.separator, block.first_line))
    starts = np.array([record.line for record in records], np.int64)
    lasts = np.append(starts[1:] - block.first_line, len(lines) - 1)[: len(starts)] - 1
    rows = []
    for (line, cells), last in zip(records, lasts.tolist(), strict=True):
        is_title = layout.head.header and line < layout.head.header.line
        rows.append(cells if is_title else _fitted(layout, cells))
        if not layout.is_positional or separator != b"\t":
            extra = len(cells) - len(rows[-1])
            lines[last] = lines[last].removesuffix(separator * extra) + separator * -extra
    ends = starts_of(len(line) + 1 for line in lines)[lasts + 1] - 1
    return _Rows(b"\n".join(lines), fields_of(rows), starts, ends)


def _fitted(layout: Layout, cells: list[str]) -> list[str]:
    """Drop a row's padding. Under a header, give it back the empty cells that an editor has trimmed."""
    is_tabbed = layout.head.separator == "\t"
    if layout.is_positional and is_tabbed:
        return without_empty_cells(cells)
    if cells and cells[0].startswith("#") and not any(cells[1:]):
        return cells[:1]
    if layout.head.header and is_tabbed and len(cells) > layout.word:
        cells = cells + [""] * (layout.width - len(cells))
    return cells if any(cells[layout.width :]) else cells[: layout.width]


def _conllu_table(layout: Layout, rows: _Rows) -> Table:
    fields, filled = rows.fields, np.flatnonzero(np.diff(rows.fields.firsts))
    firsts = fields.firsts[filled]
    is_comment = fields.text[fields.starts[firsts]] == ord("#")
    fits = ~is_comment & (np.diff(fields.firsts)[filled] == layout.width)
    is_token, is_first = fits.copy(), np.zeros_like(fits)
    if "id" in layout.names:
        ids = fields.column(firsts[fits] + layout.names.index("id"))
        is_token[fits], is_first[fits] = ids.where(conllu.is_word_id), ids.where(lambda cell: cell == "1")
        fits[fits.copy()] = is_token[fits] | ids.where(conllu.is_range_or_empty_node)
    expected = f"CoNLL-U, with a whole ID and {layout.width - 1} more columns separated by tabs"
    _require(layout, rows, filled[~(fits | is_comment)], expected, "Mend the row, and save it with tabs")
    if b"global.columns" in rows.text:
        others = [
            n
            for n in filled[is_comment]
            if conllu.declared_columns([fields.line(n)]) not in (None, layout.names)
        ]
        _require(
            layout, rows, others, "the columns of the first line", "Give each such part as a file of its own"
        )
    # Without the new start at ID 1, a missing blank line would join two sentences.
    return _table(layout, rows, filled, is_token, is_first, filled[:0])


def _column_table(layout: Layout, rows: _Rows) -> Table:
    fields, filled = rows.fields, np.flatnonzero(np.diff(rows.fields.firsts))
    firsts, fits = fields.firsts[filled], np.diff(fields.firsts)[filled] == layout.width
    is_passed = _comments(layout, fields, filled, fits)
    is_other = _cells_that_are(DOCUMENT_START, fields, firsts)
    is_other[fits] |= _cells_that_are(DOCUMENT_START, fields, firsts[fits] + layout.word)
    if header := layout.head.header:
        is_header = fits.copy()
        for place, name in enumerate(header.cells[: layout.width]):
            is_header[is_header.copy()] = _cells_that_are(name or " ", fields, firsts[is_header] + place)
        is_passed = (is_passed | (rows.lines[filled] < header.line)) & ~is_header
        is_other |= is_header
    expected = f"{plural(layout.width, 'column')}, like the other rows"
    cure = "Mend the row, or name the file's layout with --input-format"
    _require(layout, rows, filled[~(fits | is_passed | is_other)], expected, cure)
    is_token, is_first = ~is_passed & ~is_other, is_other.copy()
    if layout.token_numbers is not None:
        numbers = fields.column(firsts[is_token] + layout.token_numbers)
        is_word = ~numbers.where(conllu.is_range_or_empty_node)  # The others pass through, as in CoNLL-U.
        is_token[is_token.copy()] = is_word
        is_first[is_token] |= _restarts(numbers.selected(is_word))
    for place in layout.sentence_ids:
        is_first[is_token] |= _changes(fields.column(firsts[is_token] + place))
    return _table(layout, rows, filled, is_token, is_first, filled[is_other & fits])


def _table(
    layout: Layout, rows: _Rows, filled: Ints, is_token: Bools, is_first: Bools, others: Ints
) -> Table:
    """A sentence starts after a blank row, and at each filled row that `is_first`."""
    sentences = (filled - np.arange(len(filled)) + is_first.cumsum())[is_token]
    starts = np.append(np.flatnonzero(np.diff(sentences, prepend=-1)), len(sentences))
    return Table(layout, rows, filled[is_token], rows.fields.firsts[filled[is_token]], starts, others)


def _comments(layout: Layout, fields: Fields, filled: Ints, fits: Bools) -> Bools:
    """`#` can be a token. A comment comes before its sentence, and is not like a row."""
    is_comment = np.zeros_like(fits)
    for row in np.flatnonzero(fields.text[fields.starts[fields.firsts[filled]]] == ord("#")).tolist():
        is_first = row == 0 or is_comment[row - 1] or filled[row - 1] < filled[row] - 1
        is_unlike = not fits[row] or layout.token_numbers == 0 or _IS_SETTING(fields.line(filled[row]))
        is_comment[row] = is_first and bool(is_unlike)
    return is_comment


def _cells_that_are(text: str, fields: Fields, cells: Ints) -> Bools:
    wanted = text.encode()
    is_equal: Bools = fields.stops[cells] - fields.starts[cells] == len(wanted)
    is_equal &= fields.text[fields.starts[cells]] == wanted[0]
    is_equal[is_equal.copy()] = fields.column(cells[is_equal]).where(lambda cell: cell == text)
    return is_equal


def _restarts(cells: Column) -> Bools:
    """Find where token numbers start again. That ends a sentence, as pandas drops the blank lines."""
    numbers = np.array(list(map(token_number, cells.values)), np.int64)[cells.numbers]
    restarts: Bools = (np.diff(numbers, prepend=-1) <= 0) & (numbers >= 0) & (numbers <= 1)
    return restarts


def _changes(ids: Column) -> Bools:
    """Find where a new id comes. An empty cell goes on with the one above it."""
    changes = ids.where(str.strip)
    changes[changes.copy()] = np.diff(ids.numbers[changes].astype(np.int64), prepend=-1) != 0
    return changes


def _require(layout: Layout, rows: _Rows, bad_rows: Ints | Sequence[int], expected: str, cure: str) -> None:
    if len(bad_rows):
        found = excerpt(rows.fields.line(bad_rows[0]))
        raise InputError(
            f"{layout.head.name}:{rows.lines[bad_rows[0]]}: expected {expected}, found {found}. {cure}."
        )


def _whole_sentences(chunks: Iterable[bytes], layout: Layout) -> Iterator[bytes]:
    waiting: list[bytes] = []
    for chunk in chunks:
        if cut := _last_sentence_start(chunk, layout):
            yield b"".join([*waiting, chunk[:cut]])
            waiting = []
        waiting.append(chunk[cut:])
    if rest := b"".join(waiting):
        yield rest


def _last_sentence_start(chunk: bytes, layout: Layout) -> int:
    """Find a place to cut: after the last blank line, or else by reading the last rows. 0 is none."""
    if match := _LAST_BLANK_LINE(chunk):
        return match.end()
    start = chunk.find(b"\n", max(len(chunk) - _TAIL_BYTES, 0)) + 1
    first_line = 1 << 30  # Which is below any title.
    with suppress(InputError):  # A faulty row is refused when its block is read.
        table = table_of(Block(layout, first_line, chunk[start:]))
        if layout.format == "columns" and len(table.starts) > 3:
            (line,) = table.lines(table.starts[-2:-1])
            return len(chunk) - len(chunk[start:].split(b"\n", line - first_line)[-1])
    return 0
