"""Telling how the files of a bitext are laid out, and cutting them into blocks of pairs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from wordkin.alignment.pairs import BARS, INNER_SEPARATOR, BitextBlock, joined_line, numbered_blocks
from wordkin.core.errors import InputError, suspicion
from wordkin.formats.conllu import is_conllu
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.inputs import first_lines
from wordkin.formats.plain_text import refuse_other_formats, require_lines_of_text
from wordkin.formats.rows import Row, has_quoted_cells, read_rows

_BLOCK_LINES = 2048
_QUALIFIER = r"(_?(text|sentence|sent|segment|tokens|\(.*\))|_(?!id)[a-z]{2})"
_SIDES = (
    Role("source", ("source|src", f"(source|src){_QUALIFIER}", "original")),
    Role("target", ("target|tgt|trg", f"(target|tgt|trg){_QUALIFIER}", "translation")),
)
_LINKS = Role("links", ("links|alignments?|gold",))
_NAME_COLUMNS = "Name two of its columns source and target in a header"
_PADDED_ROW = re.compile(rb"(?m)^([^\t\n]*\t[^\t\n]*)\t[\t\r ]*$")
"""This matches a row of two cells that a spreadsheet has padded with empty ones."""


def one_file(name: str, chunks: Iterator[bytes], has_links: bool, as_is: bool) -> Iterator[BitextBlock]:
    """Read a table whose header names the sides. With no header, the first line shows bars or a tab."""
    start = next(chunks, b"")
    chunks, lines = chain([start], chunks), _filled_lines(start)
    first_line = lines[0] if lines else ""
    has_bars = BARS in first_line.split()
    if not has_bars:
        head = read_head(name, start, _SIDES)
        if head.separator and head.header and all(role.places(head.header.cells) for role in _SIDES):
            return _named_columns(head, chunks, [*_SIDES, _LINKS] if has_links else _SIDES)
        if "\t" in first_line and not is_conllu(lines):
            return _tabbed(name, chunks)
    if not as_is:
        if has_bars and _mostly([any("\t" in side.strip() for side in line.split(BARS)) for line in lines]):
            raise suspicion(
                f"{name}: its lines have both {BARS} and columns between tabs", "Drop the other columns"
            )
        refuse_other_formats(name, lines, "but a bitext is needed here")
        if BARS not in first_line:
            require_lines_of_text(name, start, _NAME_COLUMNS)
    return numbered_blocks(name, chunks, BARS)


def two_files(names: Sequence[str], texts: Sequence[Iterator[bytes]], as_is: bool) -> Iterator[BitextBlock]:
    """Read a file of sources and a file of targets."""
    sides = [_one_side(name, chunks, as_is) for name, chunks in zip(names, texts, strict=True)]
    return numbered_blocks(names[0], in_blocks(_zipped(names, sides)), INNER_SEPARATOR)


def in_blocks(lines: Iterator[bytes]) -> Iterator[bytes]:
    """Join lines into chunks of a few thousand."""
    return iter(lambda: b"".join(islice(lines, _BLOCK_LINES)), b"")


def _named_columns(head: Head, chunks: Iterable[bytes], roles: Sequence[Role]) -> Iterator[BitextBlock]:
    """Read the column that a table's header names for each role."""
    places = []
    for role in roles:
        found = role.places(head.names)
        if len(found) != 1:
            raise InputError(f"{head.describe()} needs exactly one column named {role.option}. Rename them.")
        places += found
    width, rows = head.width, head.data(read_rows(head.name, chunks, head.separator))
    fitted = (Row(row.line, head.fitted(row, width, needed=min(places) + 1)) for row in rows if row.cells)
    return _of_rows(head.name, (Row(line, [cells[place] for place in places]) for line, cells in fitted))


def _tabbed(name: str, chunks: Iterator[bytes]) -> Iterator[BitextBlock]:
    """Read lines of source<TAB>target. The slow reader of rows takes over where quoted cells start."""
    for block in numbered_blocks(name, chunks, INNER_SEPARATOR):
        if has_quoted_cells(block.text.decode()):
            rows = read_rows(name, chain([block.text], chunks), "\t", block.line_numbers[0])
            yield from _of_rows(name, map(_without_padding, rows))
        else:
            text = _PADDED_ROW.sub(rb"\1", block.text)
            yield block._replace(text=text.replace(b"\t", f" {INNER_SEPARATOR} ".encode()))


def _without_padding(row: Row) -> Row:
    sides, others = row.cells[:2], row.cells[2:]
    return row if any(others) else Row(row.line, sides)


def _of_rows(name: str, rows: Iterator[Row]) -> Iterator[BitextBlock]:
    while block := list(islice(rows, _BLOCK_LINES)):
        lines = (joined_line(cell.replace("\n", " ").encode() for cell in row.cells) for row in block)
        yield BitextBlock(name, [row.line for row in block], b"".join(lines), INNER_SEPARATOR)


def _one_side(name: str, chunks: Iterator[bytes], as_is: bool) -> Iterator[bytes]:
    """Read the lines of a file of sources or of targets, and refuse one that looks like anything else."""
    start = next(chunks, b"")
    if not as_is:
        lines = _filled_lines(start)
        if not is_conllu(lines) and _mostly([BARS in line.split() or "\t" in line.strip() for line in lines]):
            raise suspicion(
                f"{name}: its lines have {BARS} or a tab, as those of a whole bitext or a table do",
                "Give one bitext, or a file of sources and one of targets",
            )
        require_lines_of_text(name, start)
    return (line for chunk in chain([start], chunks) for line in chunk.split(b"\n")[:-1])


def _zipped(names: Sequence[str], sides: Sequence[Iterator[bytes]]) -> Iterator[bytes]:
    """Join the two sides line by line. Blank lines at the very end of either do not count."""
    for number, (source, target) in enumerate(zip_longest(*sides), start=1):
        if (source is None and target.strip()) or (target is None and source.strip()):
            longer, shorter = names[::-1] if source is None else names
            raise InputError(
                f"{longer}:{number}: {shorter} has no such line. Give files that match line for line."
            )
        if source is not None and target is not None:
            yield joined_line([source, target])


def _filled_lines(start: bytes) -> list[str]:
    return [line for line in first_lines(start.lstrip(b"\r\n ")) if line.strip()]


def _mostly(truths: Sequence[bool]) -> bool:
    return 2 * sum(truths) > len(truths)
