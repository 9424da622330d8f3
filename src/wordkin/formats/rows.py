"""Splitting the text of a table into rows of cells, and the quotation marks that spreadsheets add."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wordkin.core.errors import InputError

match_stated_separator = re.compile(r'"?sep=([\t;,|])"?[\t;,|]*\r?$', re.MULTILINE).match
# These are no quoted cells: one with both a tab and a line end, which could as well be two rows with a stray
# mark each; a lone mark before a tab; and a tokenized quotation, which has spaces inside both marks.
_QUOTED_CELL = re.compile(r'"(?<![^\t\n]")(?!\t| [^"]* ")((?:[^"\t]|"")*+|(?:[^"\n]|"")*+)"(?![^\t\r\n])')
_SPACES_AROUND_QUOTES = re.compile(r'(?<![^\t\n]) +(?=")|(?<=") +(?![^\t\r\n])')
_WORDS = re.compile(r"\S+", re.ASCII).findall


class Row(NamedTuple):
    """The cells of one row of a table."""

    line: int
    """The row starts on this line of its file."""
    cells: list[str]


def read_rows(name: str, chunks: Iterable[bytes], separator: str | None, line: int = 1) -> Iterator[Row]:
    """Split chunks of whole lines, the first of which is `line`, into rows. A blank row has no cells."""
    for text in _whole_rows(chunks):
        yield from _rows_in(name, text, separator, line)
        line += text.count("\n")


def columns_of(rows: Sequence[Row], width: int) -> list[list[str]]:
    """List the cells of each of the first `width` columns. A short row adds none to the later ones."""
    return [[row.cells[place] for row in rows if place < len(row.cells)] for place in range(width)]


def has_quoted_cells(text: str) -> bool:
    """Tell whether the quotation marks of a text with tabs are a spreadsheet's, and no part of its cells.

    They are if none is stray, and if they were needed or are around every cell that is not a number.
    """
    text = _unpadded(text)
    if (first := text.find('"')) < 0 or not _QUOTED_CELL.match(text, first):
        return False
    if '"' in (bare := _QUOTED_CELL.sub("", text)):
        return False
    # Raw prose has words such as "Hello," so a comma at the end of one shows nothing.
    quoted = "".join(cell[:1] + cell[1:].removesuffix(",") for cell in _QUOTED_CELL.findall(text))
    is_needed = any(mark in quoted for mark in '"\t\n') or ("," in quoted and "," not in bare)
    return is_needed or (not bare.strip("0123456789.- \t\r\n") and '"\t' in text)


def without_quotes(text: str) -> str:
    """Take the marks off the cells of a text that `has_quoted_cells`."""
    return _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), _unpadded(text))


def as_cell(value: str, separator: str | None) -> str:
    """Spell a value so that it stays one cell."""
    if separator is None:
        return value.replace(" ", "_")
    needs_quotes = separator != "\t" and (separator in value or '"' in value)
    return '"{}"'.format(value.replace('"', '""')) if needs_quotes else value


def _rows_in(name: str, text: str, separator: str | None, first: int) -> Iterator[Row]:
    if first == 1 and (stated := match_stated_separator(text)):
        text = text[stated.end() :]
    if separator is None:
        yield from (Row(line, _WORDS(row)) for line, row in enumerate(io.StringIO(text), first))
        return
    is_plain = separator == "\t" and not has_quoted_cells(text)
    if separator == "\t" and not is_plain:
        text = _unpadded(text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(
        io.StringIO(text.replace("\r\n", "\n").replace("\r", " ")),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = first
    try:
        for record in reader:
            cells = [cell.strip(" \t\n\v\f") for cell in record]
            yield Row(line, cells if any(cells) else [])
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}:{line}: its quotation marks do not match: {error}. Mend the row.") from None


def _unpadded(text: str) -> str:
    """Drop the spaces between a tab, or a line's start or end, and a quotation mark."""
    is_padded = text.startswith(" ") or any(pair in text for pair in ("\t ", "\n ", " \t", " \n", " \r"))
    return _SPACES_AROUND_QUOTES.sub("", text) if is_padded and '"' in text else text


def _whole_rows(chunks: Iterable[bytes]) -> Iterator[str]:
    """Move each cut back to a line end that no open quotation mark comes before, if one is near."""
    rest = ""
    for chunk in chunks:
        text, rest = _cut_outside_quotes(rest + chunk.decode())
        yield text
    yield rest


def _cut_outside_quotes(text: str) -> tuple[str, str]:
    cut, marks = len(text), text.count('"')
    while marks % 2 and cut:
        line_start = text.rfind("\n", 0, text.rfind('"', 0, cut)) + 1
        cut, marks = line_start, marks - text.count('"', line_start, cut)
    return (text[:cut], text[cut:]) if cut else (text, "")
