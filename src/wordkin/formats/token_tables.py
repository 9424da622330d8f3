"""A block of CoNLL-U, columns or plain text as a table: which rows are tokens, and where sentences start."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import ColumnError, InputError, excerpt
from wordkin.core.progress import plural
from wordkin.formats import conllu
from wordkin.formats.column_kinds import is_tag, token_number
from wordkin.formats.fields import Edit, Fields, edited
from wordkin.formats.layouts import DOCUMENT_START, Layout
from wordkin.formats.rows import has_quoted_cells, without_quotes
from wordkin.formats.token_rows import Block, Rows, split_as_csv, split_quickly
from wordkin.text.columns import Column, Sentences, blank_column
from wordkin.text.origins import Origins, origins_in_file

HOW_TO_LABEL = "Give CoNLL-U, a word and its label on each line with a tab between, or word/TAG text."

_NEEDS_QUOTES = re.compile(r'"[^",]*[",].*"').fullmatch
_IS_SETTING = re.compile(r"# ?[\w.]+ = ").match


class Table(NamedTuple):
    """A table is a block whose tokens and sentences have been found. A column is read only when asked for."""

    layout: Layout
    rows: Rows
    tokens: Ints
    """This is the row of each token."""
    firsts: Ints
    """This is the first field of each token."""
    starts: Ints
    """Sentence s is the tokens from `starts[s]` up to `starts[s + 1]`."""
    other_rows: Ints
    """These rows of a column file are a header, or start a document."""

    def column(self, place: int) -> Column:
        """Read a column by its place, from 0."""
        cells = self.rows.fields.column(self.firsts + place)
        may_be_quoted = self.layout.format == "columns" and self.rows.may_be_quoted
        if may_be_quoted and any(map(_NEEDS_QUOTES, cells.values)):
            return cells.mapped(
                without_quotes(cell) if _NEEDS_QUOTES(cell) else cell for cell in cells.values
            )
        return cells

    def named(self, column: str) -> Column:
        """Read a column of CoNLL-U. One that CoNLL-U Plus leaves out is empty."""
        if column in self.layout.names:
            return self.column(self.layout.names.index(column))
        return blank_column(len(self.tokens))

    def sentences(self, places: Iterable[int]) -> Sentences:
        """Read several columns by their places."""
        return Sentences(self.starts, list(map(self.column, places)))

    def lines(self, tokens: Ints) -> list[int]:
        """Find the lines of the file that some tokens are on."""
        numbers: list[int] = self.rows.lines[self.tokens[tokens]].tolist()
        return numbers

    def origins(self) -> Origins:
        """Give the file and line of every token."""
        return origins_in_file(self.layout.head.name, self.rows.lines[self.tokens])

    def where(self, token: int) -> str:
        """Name the file and line of a token, for a message."""
        return f"{self.layout.head.name}:{self.lines(np.array([token]))[0]}"

    def replacing(self, place: int, column: Column) -> Edit:
        """Make the edit that replaces a column."""
        fields = self.rows.fields
        return Edit(fields.starts[self.firsts + place], fields.stops[self.firsts + place], column)

    def appending(self, column: Column, rows: Ints | None = None) -> Edit:
        """Make the edit that adds to the end of each token, or of some other rows."""
        if self.layout.format == "text":
            ends = self.rows.fields.stops[: len(column.numbers)]
        else:
            ends = self.rows.ends[self.tokens if rows is None else rows]
        return Edit(ends, ends, column)

    def edited(self, edits: Sequence[Edit]) -> bytes:
        """Copy the block's text with some edits."""
        return edited(np.frombuffer(bytearray(self.rows.text), np.uint8), edits)


def table_of(block: Block) -> Table:
    """Find the tokens and sentences of a block, and refuse a row that does not fit its layout."""
    layout, nothing = block.layout, np.zeros(0, np.int64)
    if layout.format == "text":
        rows = split_quickly(block)
        tokens = np.repeat(np.arange(len(rows.lines)), np.diff(rows.fields.firsts))
        return Table(layout, rows, tokens, np.arange(len(tokens)), rows.fields.firsts, nothing)
    is_quoted = layout.head.separator == "\t" and b'"' in block.text and has_quoted_cells(block.text.decode())
    if layout.format == "conllu":
        text = without_quotes(block.text.decode()).encode() if is_quoted else block.text
        return _conllu_table(layout, split_quickly(block._replace(text=text)))
    if layout.head.separator is None:
        return _column_table(layout, split_quickly(block))
    if layout.head.separator == "\t" and not is_quoted:
        with suppress(InputError):  # The quick way passes over empty cells, so their rows do not fit.
            return _column_table(layout, split_quickly(block))
    return _column_table(layout, split_as_csv(block))


def split_at_slashes(table: Table) -> Sentences:
    """Read word/TAG text as two columns: the words, and their labels."""
    tokens, words, labels = table.column(0), [], []
    for number, token in enumerate(tokens.values):
        word, _, label = token.rpartition("/")
        if not (word and label):
            where = table.where(int((tokens.numbers == number).argmax()))
            raise InputError(f"{where}: {excerpt(token)} has no label. {HOW_TO_LABEL}")
        words.append(word)
        labels.append(label)
    return Sentences(table.starts, [tokens.mapped(words), tokens.mapped(labels)])


def misnumbered(table: Table) -> dict[int, str]:
    """Find the sentences of CoNLL-U in which a word's ID is not its place, and give a message for each."""
    ids, lengths = table.column(table.layout.conllu_place("id")), np.diff(table.starts)
    places = np.arange(1, len(table.tokens) + 1) - np.repeat(table.starts[:-1], lengths)
    wrong = np.flatnonzero(ids.whole_numbers() != places)
    sentences, firsts = np.unique(table.starts.searchsorted(wrong, "right") - 1, return_index=True)
    return {
        sentence: f"{table.where(token)}: this word has the ID {ids.values[ids.numbers[token]]}, where "
        f"{places[token]} is due. Number each sentence's words from 1, with no blank line among them."
        for sentence, token in zip(sentences.tolist(), wrong[firsts].tolist(), strict=True)
    }


def _conllu_table(layout: Layout, rows: Rows) -> Table:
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
    _refuse_rows(layout, rows, filled[~(fits | is_comment)], expected, "Mend the row, and save it with tabs")
    if b"global.columns" in rows.text:
        others = [
            n
            for n in filled[is_comment]
            if conllu.declared_columns([fields.line(n)]) not in (None, layout.names)
        ]
        _refuse_rows(
            layout, rows, others, "the columns of the first line", "Give each such part as a file of its own"
        )
    # Without the new start at ID 1, a missing blank line would join two sentences.
    return _table(layout, rows, filled, is_token, is_first, others=np.zeros(0, np.int64))


def _column_table(layout: Layout, rows: Rows) -> Table:
    fields, filled = rows.fields, np.flatnonzero(np.diff(rows.fields.firsts))
    firsts, fits = fields.firsts[filled], np.diff(fields.firsts)[filled] == layout.width
    is_passed = _comments(layout, fields, filled, fits)
    is_other = _cells_that_are(DOCUMENT_START, fields, firsts)
    is_other[fits] |= _cells_that_are(DOCUMENT_START, fields, firsts[fits] + layout.word)
    if header := layout.head.header:
        is_header = fits.copy()
        for place, name in enumerate(layout.head.names):
            is_header[is_header.copy()] = _cells_that_are(name or " ", fields, firsts[is_header] + place)
        is_header |= rows.lines[filled] == header.line
        fits |= is_header
        is_passed = (is_passed | (rows.lines[filled] < header.line)) & ~is_header
        is_other |= is_header
    expected = f"{plural(layout.width, 'column')}, like the other rows"
    cure = "Mend the row, or name the file's layout with `input_format`"
    _refuse_rows(layout, rows, filled[~(fits | is_passed | is_other)], expected, cure)
    is_token, is_first = ~is_passed & ~is_other, is_other.copy()
    if layout.token_numbers is not None:
        numbers = fields.column(firsts[is_token] + layout.token_numbers)
        is_word = ~numbers.where(conllu.is_range_or_empty_node)  # The others pass through, as in CoNLL-U.
        is_token[is_token.copy()] = is_word
        is_first[is_token] |= _restarts(numbers.selected(is_word))
    for place in layout.sentence_ids:
        is_first[is_token] |= _changes(fields.column(firsts[is_token] + place))
    return _table(layout, rows, filled, is_token, is_first, others=filled[is_other & fits])


def _table(layout: Layout, rows: Rows, filled: Ints, is_token: Bools, is_first: Bools, others: Ints) -> Table:
    """Make a table in which a sentence starts after a blank row, and at each filled row that `is_first`."""
    blanks_before = filled - np.arange(len(filled)) if layout.breaks_at_blank_rows else 0
    sentences = (blanks_before + is_first.cumsum())[is_token]
    starts = np.append(np.flatnonzero(np.diff(sentences, prepend=-1)), len(sentences))
    return Table(layout, rows, filled[is_token], rows.fields.firsts[filled[is_token]], starts, others)


def _comments(layout: Layout, fields: Fields, filled: Ints, fits: Bools) -> Bools:
    """Tell comments from the token `#`. A comment comes before its sentence, and is not like a row."""
    is_comment, is_hash = np.zeros_like(fits), fields.text[fields.starts[fields.firsts[filled]]] == ord("#")
    labels = cache(lambda: set(fields.column(fields.firsts[filled[fits & ~is_hash] + 1] - 1).values))
    for row in np.flatnonzero(is_hash).tolist():
        if row == 0 or is_comment[row - 1] or filled[row - 1] < filled[row] - 1:
            line = fields.line(filled[row])
            is_remark = (
                line.startswith("# ") and not is_tag(last := line.split()[-1]) and last not in labels()
            )
            is_comment[row] = (
                not fits[row] or layout.token_numbers == 0 or is_remark or bool(_IS_SETTING(line))
            )
    return is_comment


def _cells_that_are(text: str, fields: Fields, cells: Ints) -> Bools:
    """Tell which cells hold a text. Only those with its length and first byte are decoded."""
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


def _refuse_rows(
    layout: Layout, rows: Rows, bad_rows: Ints | Sequence[int], expected: str, cure: str
) -> None:
    if len(bad_rows):
        found = excerpt(rows.fields.line(bad_rows[0]))
        cause = f"{layout.head.name}:{rows.lines[bad_rows[0]]}: expected {expected}, found {found}"
        raise ColumnError(cause, cure) if layout.format == "columns" else InputError(f"{cause}. {cure}.")
