"""Telling how the files of a bitext are laid out, and cutting them into blocks of pairs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from wordkin.alignment.pairs import BARS, JOINT, Lines, joined_line, numbered
from wordkin.core.errors import InputError, suspicion
from wordkin.formats.conllu import is_conllu
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.inputs import first_lines
from wordkin.formats.plain_text import refuse_other_formats, require_plain_text
from wordkin.formats.rows import Row, has_quoted_cells, read_rows

_BLOCK_LINES = 2048
_QUALIFIER = r"(_?(text|sentence|sent|segment|tokens|\(.*\))|_(?!id)[a-z]{2})"
_SIDES = (
    Role("source", ("source|src", f"(source|src){_QUALIFIER}", "original")),
    Role("target", ("target|tgt|trg", f"(target|tgt|trg){_QUALIFIER}", "translation")),
)
_LINKS = Role("links", ("links|alignments?|gold",))
_NAME_COLUMNS = "Name two of its columns source and target in a header"
_PADDING = re.compile(rb"(?m)^([^\t\n]*\t[^\t\n]*)\t[\t\r ]*$").sub


def one_file(name: str, chunks: Iterator[bytes], has_links: bool, as_is: bool) -> Iterator[Lines]:
    """Read a table whose header names the sides. With no header, the first line shows bars or a tab."""
    start = next(chunks, b"")
    chunks, lines = chain([start], chunks), _filled_lines(start)
    has_bars = bool(lines) and BARS in lines[0].split()
    if not has_bars:
        head = read_head(name, start, _SIDES)
        if head.separator and head.header and all(role.places(head.header.cells) for role in _SIDES):
            return _named_columns(head, chunks, [*_SIDES, _LINKS] if has_links else _SIDES)
        if lines and "\t" in lines[0] and not is_conllu(lines):
            return _tabbed(name, chunks)
    if not as_is:
        if has_bars and _mostly([any("\t" in side.strip() for side in line.split(BARS)) for line in lines]):
            raise suspicion(
                f"{name}: its lines have both {BARS} and columns between tabs", "Drop the other columns"
            )
        refuse_other_formats(name, lines, "but a bitext is needed here")
        if not any(BARS in line for line in lines[:1]):
            require_plain_text(name, start, _NAME_COLUMNS)
    return numbered(name, chunks, BARS)


def two_files(names: Sequence[str], texts: Sequence[Iterator[bytes]], as_is: bool) -> Iterator[Lines]:
    """Read a file of sources and a file of targets."""
    sides = [_one_side(name, chunks, as_is) for name, chunks in zip(names, texts, strict=True)]
    return numbered(names[0], in_blocks(_zipped(names, sides)), JOINT)


def in_blocks(lines: Iterator[bytes]) -> Iterator[bytes]:
    return iter(lambda: b"".join(islice(lines, _BLOCK_LINES)), b"")


def _named_columns(head: Head, chunks: Iterable[bytes], roles: Sequence[Role]) -> Iterator[Lines]:
    places = []
    for role in roles:
        found = role.places(head.names)
        if len(found) != 1:
            raise InputError(f"{head.describe()} needs exactly one column named {role.option}. Rename them.")
        places += found
    width, rows = head.width, head.data(read_rows(head.name, chunks, head.separator))
    fitted = (Row(row.line, head.fitted(row, width, needed=min(places) + 1)) for row in rows if row.cells)
    return _of_rows(head.name, (Row(line, [cells[place] for place in places]) for line, cells in fitted))


def _tabbed(name: str, chunks: Iterator[bytes]) -> Iterator[Lines]:
    """Splitting rows one by one is slow, so it starts only where a spreadsheet's quotation marks do."""
    for lines in numbered(name, chunks, JOINT):
        if has_quoted_cells(lines.text.decode()):
            rows = read_rows(name, chain([lines.text], chunks), "\t", lines.numbers[0])
            yield from _of_rows(
                name, (row if any(row.cells[2:]) else Row(row.line, row.cells[:2]) for row in rows)
            )
        else:
            yield lines._replace(text=_PADDING(rb"\1", lines.text).replace(b"\t", f" {JOINT} ".encode()))


def _of_rows(name: str, rows: Iterator[Row]) -> Iterator[Lines]:
    while block := list(islice(rows, _BLOCK_LINES)):
        lines = (joined_line(cell.replace("\n", " ").encode() for cell in row.cells) for row in block)
        yield Lines(name, [row.line for row in block], b"".join(lines), JOINT)


def _one_side(name: str, chunks: Iterator[bytes], as_is: bool) -> Iterator[bytes]:
    start = next(chunks, b"")
    if not as_is:
        lines = _filled_lines(start)
        if not is_conllu(lines) and _mostly([BARS in line.split() or "\t" in line.strip() for line in lines]):
            raise suspicion(
                f"{name}: its lines have {BARS} or a tab, as those of a whole bitext or a table do",
                "Give one bitext, or a file of sources and one of targets",
            )
        require_plain_text(name, start)
    return (line for chunk in chain([start], chunks) for line in chunk.split(b"\n")[:-1])


def _zipped(names: Sequence[str], sides: Sequence[Iterator[bytes]]) -> Iterator[bytes]:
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
