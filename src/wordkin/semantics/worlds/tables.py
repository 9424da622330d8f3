"""The relations of a model, from a table for each."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.progress import log, plural
from wordkin.core.reading import Encoding
from wordkin.formats.delimited import Head, read_head
from wordkin.formats.inputs import read_chunks
from wordkin.formats.rows import Row, read_rows
from wordkin.semantics.worlds.formulas import EntityTuple
from wordkin.semantics.worlds.options import WorldOptions

_IS_USUAL_NAME = re.compile(
    r"(.*[\s_])?(names?|ids?|entity|entities|who|whom|what|value|item|member|person|subject|object|arg\d?)",
    re.IGNORECASE,
).fullmatch
_IS_ONE_WORD = re.compile(r"\w\S*").fullmatch


def read_tables(files: Mapping[str, Path], options: WorldOptions) -> dict[str, list[EntityTuple]]:
    """Read each relation's tuples. If `header` is None, the files must plainly have no header."""
    tables = {relation: read_table(file, options["encoding"]) for relation, file in files.items()}
    if options["header"] is None:
        known = _cells_below_first_rows(tables.values()) | {""}
        for head, rows in tables.values():
            if rows and not known.issuperset(rows[0].cells):
                raise InputError(
                    f"{head.name}: its first row, {_quoted(rows[0])}, could be a header. "
                    "Say whether the files have one, with `header=True` or `header=False`."
                )
    elif options["header"]:
        tables = {relation: below_header(*table) for relation, table in tables.items()}
        if not options["as_is"]:
            known = _cells_below_first_rows(tables.values())
            for relation, (head, rows) in tables.items():
                _require_no_title(relation, head, rows, known)
    return {relation: _tuples(*table) for relation, table in tables.items()}


def _cells_below_first_rows(tables: Iterable[tuple[Head, list[Row]]]) -> set[str]:
    """Collect the values that are surely entities, whatever the first rows are."""
    return {cell for _, rows in tables for row in rows[1:] for cell in row.cells}


def read_table(file: Path, encoding: str) -> tuple[Head, list[Row]]:
    """Read a table's filled rows, with one space for each run of white space in a cell."""
    text = b"".join(read_chunks(file, Encoding(encoding)))
    head = read_head(str(file), text, separator="\t" if file.suffix.lower() == ".tsv" else None)
    head = replace(head, separator=head.separator or ",")  # A name may have spaces in it.
    rows = (row for row in read_rows(head.name, [text], head.separator) if row.cells)
    return head, [Row(line, [" ".join(cell.split()) for cell in cells]) for line, cells in rows]


def below_header(head: Head, rows: list[Row]) -> tuple[Head, list[Row]]:
    """Find the header, and the rows below it. Rows that fill one cell above a wider header are titles."""
    wide = [row for row in rows if any(row.cells[1:])]
    head = replace(head, header=wide[0] if len(wide) > 1 else next(iter(rows), None))
    if head.header and head.header != rows[0]:
        log.info(f"{head.describe()} has a title above it, which is left out.")
    return head, list(head.data(rows))


def _require_no_title(relation: str, head: Head, rows: Sequence[Row], entities: Set[str]) -> None:
    """Refuse a title as wide as its table, which would pass for the header, and the header for a fact."""
    if not head.header or not rows or not entities.isdisjoint(filter(None, rows[0].cells)):
        return
    (line, first), (next_line, second) = head.header, rows[0]
    has_date = any(re.search("[0-9]{4}", cell) for cell in first)
    is_phrase = first[0].endswith(":") or has_date or (head.width == 1 and not _IS_ONE_WORD(first[0]))
    is_set_apart = next_line > line + 1 and (len(rows) == 1 or rows[1].line == next_line + 1)
    is_title = (is_phrase or is_set_apart) and not any(map(_IS_USUAL_NAME, first))
    if is_title or any(_IS_USUAL_NAME(cell) or cell.casefold() == relation.casefold() for cell in second):
        raise suspicion(
            f"{head.name}:{line}: {_quoted(head.header)} looks like a title, and {_quoted(rows[0])} like the "
            "header",
            "Drop the title",
        )


def _tuples(head: Head, rows: Sequence[Row]) -> list[EntityTuple]:
    """Make a tuple of each row that has no empty cell."""
    if not rows:
        return []
    filled = max(place for row in rows for place, cell in enumerate(row.cells, start=1) if cell or place == 1)
    width = head.width if head.header else min(len(rows[0].cells), filled)
    tuples = [tuple(head.fitted(row, width, needed=1)) for row in rows]
    # Leave out a column that is empty throughout, and one with no name, such as pandas' index.
    kept = [n for n in range(width) if any(row[n] for row in tuples) and (not head.header or head.names[n])]
    tuples = [tuple(row[n] for n in kept) for row in tuples]
    if gaps := [row.line for row, cells in zip(rows, tuples, strict=True) if not all(cells)]:
        log.info(
            f"{head.name}:{gaps[0]}: left out {plural(len(gaps), 'row')} with an empty cell, from here on."
        )
    return [row for row in tuples if row and all(row)]


def _quoted(row: Row) -> str:
    return excerpt(", ".join(filter(None, row.cells)))
