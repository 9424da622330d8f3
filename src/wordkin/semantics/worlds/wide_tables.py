"""The relations of a model, from tables with an entity in each row and a relation in each column."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, TypeVar
from unicodedata import category, normalize

from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.progress import log, plural
from wordkin.formats.delimited import Head
from wordkin.formats.rows import Row
from wordkin.semantics.logic.numerals import DecimalMark, both_values, plain_numeral, readings, settled
from wordkin.semantics.worlds.entity_values import DECIMAL_MARK_CURE
from wordkin.semantics.worlds.formulas import EntityTuple
from wordkin.semantics.worlds.options import DECIMAL_MARKS, WorldOptions
from wordkin.semantics.worlds.tables import below_header, read_table

Sign = TypeVar("Sign", bound=str)

_IS_MISSING_NUMBER = re.compile(r"(?i)#?n/?a|nan|null|none|[-–—?]|\.{1,3}|").fullmatch
_IS_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum:?").fullmatch


class _WideTable(NamedTuple):
    """A table's columns, by the names of their relations. An empty cell is an empty string."""

    head: Head
    lines: list[int]
    columns: dict[str, list[str]]


def read_wide_tables(files: Mapping[str, Path], options: WorldOptions) -> dict[str, list[EntityTuple]]:
    """Make a relation of each column. The rows' own relation is named after the file and the key column."""
    if options["header"] is False:
        raise InputError("A wide table's header names its relations, so drop `header=False`.")
    tables = {stem: _read(file, options) for stem, file in files.items()}
    wanted = _relation_name(options["key_column"] or "")
    if wanted and not any(wanted in table.columns for table in tables.values()):
        known = dict.fromkeys(column for table in tables.values() for column in table.columns)
        raise InputError(
            f"no table has a column {excerpt(wanted)}. Give `key_column` one of {', '.join(known)}."
        )
    keys = {
        stem: wanted if wanted in own.columns else next(iter(own.columns)) for stem, own in tables.items()
    }
    relations: dict[str, list[EntityTuple]] = defaultdict(list)
    for stem, table in tables.items():
        entities = table.columns[keys[stem]]
        _check_keys(table, entities, options["as_is"])
        for relation, cells in table.columns.items():
            if relation != keys[stem]:
                relations[relation] += filter(all, zip(entities, cells, strict=True))
                _note_gaps(table, relation)
    if not options["as_is"]:
        _check_tables_agree(tables, keys)
    of_columns = set(relations)
    for stem, table in tables.items():
        if not (names := {_relation_name(stem), keys[stem]} - of_columns):
            raise InputError(
                f"{table.head.name}: {excerpt(keys[stem])} would be both its rows and another table's "
                "column. Rename the file."
            )
        for relation in sorted(names):
            relations[relation] += [(entity,) for entity in table.columns[keys[stem]] if entity]
    return relations


def _relation_name(heading: str) -> str:
    """Spell "Area (km2)" as area_km2, so that a term can have it without quotation marks."""
    words = "".join(each if category(each)[0] in "LMN" else " " for each in normalize("NFC", heading.lower()))
    return "_".join(words.split()) or heading


def _read(file: Path, options: WorldOptions) -> _WideTable:
    head, rows = below_header(*read_table(file, options["encoding"]))
    if not rows:
        raise InputError(f"{head.name}: it has no rows below a header. Give it a row for each entity.")
    if not options["header"]:
        _require_header(head, rows)
    cells = [head.fitted(row, head.width, needed=1) for row in rows]
    columns: dict[str, list[str]] = {}
    for place, heading in enumerate(head.names):
        if _relation_name(heading) in columns:
            raise InputError(f"{head.describe()} has {excerpt(_relation_name(heading))} twice. Rename one.")
        column = [row[place] for row in cells]
        if heading:
            columns[_relation_name(heading)] = column
        elif not place and not all(cell.isdecimal() for cell in column if cell):
            columns[_relation_name(file.stem)] = column  # These are row names, as R writes, and no index.
    table = _WideTable(head, [row.line for row in rows], columns)
    _respell_numbers(table, DECIMAL_MARKS[options["decimal_mark"]])
    return table


def _require_header(head: Head, rows: Sequence[Row]) -> None:
    """Refuse a first row that has a number in it, or a value that its column has again."""
    for place, heading in enumerate(head.names):
        if heading and (readings(heading) or any(row.cells[place : place + 1] == [heading] for row in rows)):
            raise InputError(
                f"{head.describe()} looks like data, since it has {excerpt(heading)}. "
                "Add a row that names the columns, or pass `header=True` if this one does."
            )


def _respell_numbers(table: _WideTable, given_mark: DecimalMark | None) -> None:
    """Give one spelling to the numbers of each column that mostly has numbers, and empty its cells like N/A.

    A number with two readings takes the decimal mark that its column shows, or else the one that is given.
    Other columns are no guide: "1,2" may be a list, beside a latitude of 40.416.
    """
    for cells in table.columns.values():
        numbers = _numbers_of_column(cells)
        if not numbers:
            continue
        shown = {mark for own in numbers.values() if len(own) == 1 for mark in own}
        mark, spelling = _only(shown) or given_mark, {}
        for cell, own in numbers.items():
            if (value := settled(own, mark)) is None:
                line = table.lines[cells.index(cell)]
                raise InputError(f"{table.head.name}:{line}: {both_values(cell, own)}. {DECIMAL_MARK_CURE}")
            spelling[cell] = plain_numeral(value)
        cells[:] = [spelling.get(cell) or ("" if _IS_MISSING_NUMBER(cell) else cell) for cell in cells]


def _numbers_of_column(cells: Sequence[str]) -> dict[str, dict[DecimalMark, Decimal]]:
    """Find the readings of each distinct number in a column, unless most of its values are text."""
    currency = _only({each for each in set("".join(cells)) if category(each) == "Sc"}) or ""
    values = {
        cell: readings(cell.replace(currency, "", 1).strip())
        for cell in dict.fromkeys(cells)
        if not _IS_MISSING_NUMBER(cell)
    }
    numbers = {cell: own for cell, own in values.items() if own}
    return numbers if 2 * len(numbers) >= len(values) else {}


def _only(signs: set[Sign]) -> Sign | None:
    return next(iter(signs)) if len(signs) == 1 else None


def _check_keys(table: _WideTable, entities: Sequence[str], as_is: bool) -> None:
    """Refuse rows that would make counts wrong: one with no name, two with one name, and a total."""
    if as_is:
        return
    first_lines: dict[str, int] = {}
    for line, entity in zip(table.lines, entities, strict=True):
        if not entity:
            raise suspicion(
                f"{table.head.name}:{line}: the row has no name",
                "Name it, drop it, or give another `key_column`",
            )
        if (first := first_lines.setdefault(normalize("NFC", entity), line)) != line:
            raise suspicion(
                f"{table.head.name}:{line}: {excerpt(entity)} names line {first} too, so the two would merge",
                "Choose a column that tells the rows apart, with `key_column`",
            )
    if _IS_TOTAL(entities[-1]):
        raise suspicion(
            f"{table.head.name}:{table.lines[-1]}: {excerpt(entities[-1])} would be an entity", "Drop the row"
        )


def _check_tables_agree(tables: Mapping[str, _WideTable], keys: Mapping[str, str]) -> None:
    """Refuse a key to which two tables give different values, as when each numbers its rows from 1."""
    for (stem, table), (other_stem, other) in combinations(tables.items(), 2):
        for relation in sorted(table.columns.keys() & other.columns.keys() - {keys[stem], keys[other_stem]}):
            values = dict(zip(table.columns[keys[stem]], table.columns[relation], strict=True))
            rows = zip(other.lines, other.columns[keys[other_stem]], other.columns[relation], strict=True)
            for line, entity, value in rows:
                if value and (values.get(entity) or value) != value:
                    raise suspicion(
                        f"{other.head.name}:{line}: {excerpt(entity)} has another {relation} in "
                        f"{table.head.name}, but the two rows would be one entity",
                        "Rename one of the keys, or one of the columns",
                    )


def _note_gaps(table: _WideTable, relation: str) -> None:
    if gaps := [line for line, cell in zip(table.lines, table.columns[relation], strict=True) if not cell]:
        log.info(
            f"{table.head.name}:{gaps[0]}: {relation} is empty in {plural(len(gaps), 'row')}, from here on."
        )
