"""Splitting a block of lines into cells: by the compiled splitter, or where that cannot, as CSV."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError
from wordkin.formats.fields import Fields, fields_of, find_fields
from wordkin.formats.layouts import LABEL, Layout, without_empty_cells
from wordkin.formats.rows import read_rows
from wordkin.text.columns import starts_of


class Block(NamedTuple):
    """A block is a run of whole sentences from a file, as UTF-8."""

    layout: Layout
    first_line: int
    text: bytes
    ordinal: int = 1
    """This is the number of its file, from 1, among those that are read together."""

    @property
    def name(self) -> str:
        """Messages call the block's file by this name."""
        return self.layout.head.name


class Rows(NamedTuple):
    """These are the rows of a block, blank ones too, split into fields."""

    text: bytes
    fields: Fields
    lines: Ints
    """Each row starts on this line of the file."""
    ends: Ints
    """A cell can be added to each row at this place in `text`."""
    may_be_quoted: bool = False
    """This is true if some cells may still have a spreadsheet's quotation marks, as in joined files."""


def split_quickly(block: Block) -> Rows:
    """Split at tabs or white space with the compiled splitter, which knows no quoted or empty cells."""
    at_tabs = block.layout.head.separator == "\t"
    fields = find_fields(block.text, at_tabs)
    ends = np.append(0, fields.stops)[fields.firsts[1:]]
    return Rows(block.text, fields, block.first_line + np.arange(len(ends)), ends, may_be_quoted=at_tabs)


def split_as_csv(block: Block) -> Rows:
    """Split as CSV. Each row gets just the table's columns, in `text` too, so that added cells line up."""
    layout, lines = block.layout, block.text.split(b"\n")
    separator = (layout.head.separator or "").encode()
    records = list(read_rows(block.name, [block.text], layout.head.separator, block.first_line))
    starts = np.array([record.line for record in records], np.int64)
    lasts = np.append(starts[1:] - block.first_line, len(lines) - 1)[: len(starts)] - 1
    header_line = layout.head.header.line if layout.head.header else 0
    # Only the columns that are passed over may have several lines.
    header = layout.head.names
    notes, rows = set(range(len(header))) - {layout.word, *LABEL.places(header)}, []
    for (line, cells), last in zip(records, lasts.tolist(), strict=True):
        if any("\n" in cell for place, cell in enumerate(cells) if place not in notes):
            raise InputError(
                f"{block.name}:{line}: a quotation mark here runs on into the next row. "
                'Write a word that is such a mark as """".'
            )
        is_above_data = line < header_line or (line == header_line and len(cells) < layout.width)
        rows.append(cells if is_above_data else _fitted(layout, cells))
        if not layout.is_positional or separator != b"\t":
            extra = len(cells) - len(rows[-1])
            lines[last] = lines[last].removesuffix(separator * extra) + separator * -extra
    ends = starts_of(len(line) + 1 for line in lines)[lasts + 1] - 1
    return Rows(b"\n".join(lines), fields_of(rows), starts, ends)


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
