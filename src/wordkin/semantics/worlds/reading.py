"""Models from NLTK's .val files, and from folders with a CSV file for each relation."""

import csv
import io
import re
from pathlib import Path

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import plural
from wordkin.core.reading import FilePath
from wordkin.semantics.syntax import Place, parse, read_text
from wordkin.semantics.worlds.formulas import Row
from wordkin.semantics.worlds.world import World

_CURE = "A line looks like ann => a1, or see => {(a1, b2), (b2, a1)}. For CSV files, give their folder."
_TABLE_CURE = "Put quotes around a value with a comma in it, and drop any title above the table."
_STATED_SEPARATOR = re.compile(r"sep=([,;|\t])$", re.MULTILINE)


def read_world(path: FilePath, *, header: bool | None = None, encoding: str = "utf-8") -> World:
    """`header` says whether CSV files start with one. It is needed unless they plainly do not."""
    if _is_folder(path):
        return World(_read_folder(Path(path), header, encoding))
    text, place = read_text(path, encoding)
    names: dict[str, str] = {}
    relations: dict[str, list[Row]] = {}
    for entry in parse("worlds/valuation", text + "\n", place, _CURE).children:
        key, value = entry.children
        if key in names or key in relations:
            raise place.of(key).error(f"{excerpt(str(key))} is defined again. Keep one definition.")
        if isinstance(value, str):
            names[str(key)] = str(value)
        else:
            rows = [(place.of(row.children[0]), tuple(map(str, row.children))) for row in value.children]
            relations[str(key)] = _of_one_width(rows, "Mend the row.")
    if not names and not relations:
        raise InputError(f"{place.name}: it defines nothing. {_CURE}")
    return World(relations, names)


def _of_one_width(rows: list[tuple[Place, Row]], cure: str) -> list[Row]:
    for place, row in rows:
        if len(row) != len(rows[0][1]):
            expected = plural(len(rows[0][1]), "value")
            raise place.error(f"expected {expected}, as in the first row, found {len(row)}. {cure}")
    return [row for _, row in rows]


def files_of(model: str) -> list[FilePath]:
    """Those that `read_world` would read."""
    return [*_tables_in(Path(model))] if _is_folder(model) else [model]


def _is_folder(path: FilePath) -> bool:
    return path != "-" and Path(path).is_dir()


def _tables_in(folder: Path) -> list[Path]:
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted(file for file in visible if file.suffix.lower() in (".csv", ".tsv"))


def _read_folder(folder: Path, header: bool | None, encoding: str) -> dict[str, list[Row]]:
    files: dict[str, Path] = {}
    for file in _tables_in(folder):
        if files.setdefault(file.stem, file) != file:
            raise InputError(f"{file}: {files[file.stem].name} holds the same relation. Keep one of them.")
    if not files:
        raise InputError(f"{folder}: it has no .csv files. Give one for each relation, such as see.csv.")
    relations = {relation: _read_table(file, encoding) for relation, file in files.items()}
    if header is None:
        later = {entity for rows in relations.values() for row in rows[1:] for entity in row}
        for relation, rows in relations.items():
            if rows and not later.issuperset(rows[0]):
                raise InputError(
                    f"{files[relation]}: its first row, {excerpt(', '.join(rows[0]))}, could be a header. "
                    "Say whether the files have one, with --header or --no-header."
                )
    return {relation: rows[bool(header) :] for relation, rows in relations.items()}


def _separator_in(text: str) -> str:
    unquoted = "".join(text.lstrip().partition("\n")[0].split('"')[::2])
    return next((each for each in "\t;" if each in unquoted), ",")


def _read_table(file: Path, encoding: str) -> list[Row]:
    text, place = read_text(file, encoding)
    if stated := _STATED_SEPARATOR.match(text):
        text, separator = text[stated.end() :], stated[1]
    else:
        separator = "\t" if file.suffix.lower() == ".tsv" else _separator_in(text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    try:
        for record in reader:
            cells, where = [" ".join(cell.split()) for cell in record], place.at(reader.line_num, 1)
            while cells and not cells[-1]:
                cells.pop()
            if not all(cells):
                raise where.error("a cell is empty. Fill it, or drop the row.")
            rows += [(where, tuple(cells))] * bool(cells)
    except csv.Error as error:
        raise place.at(reader.line_num, 1).error(f"this is not CSV: {error}. Mend the row.") from None
    return _of_one_width(rows, _TABLE_CURE)
