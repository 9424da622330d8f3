"""Models from NLTK's .val files, and from folders with a CSV file for each relation."""

from pathlib import Path
from unicodedata import normalize

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import plural
from wordkin.core.reading import FilePath
from wordkin.semantics.syntax import Place, parse, read_text
from wordkin.semantics.worlds.formulas import Row
from wordkin.semantics.worlds.tables import read_tables
from wordkin.semantics.worlds.world import World

_CURE = "A line looks like ann => a1, or see => {(a1, b2), (b2, a1)}. For CSV files, give their folder."


def read_world(
    path: FilePath, *, header: bool | None = None, as_is: bool = False, encoding: str = "utf-8"
) -> World:
    """Read a model from a .val file, or from a folder with a table for each relation.

    `header` says whether the tables start with one, and is needed unless they plainly do not. Unless
    `as_is`, a header that looks like a title is refused.
    """
    if _is_folder(path):
        return World(read_tables(_relation_files(Path(path)), header, encoding, as_is))
    text, place = read_text(path, encoding)
    names: dict[str, str] = {}
    relations: dict[str, list[Row]] = {}
    defined: set[str] = set()
    for entry in parse("worlds/valuation", text + "\n", place, _CURE).children:
        key, value = entry.children
        if (composed := normalize("NFC", key)) in defined:
            raise place.of(key).error(f"{excerpt(str(key))} is defined again. Keep one definition.")
        defined.add(composed)
        if isinstance(value, str):
            names[str(key)] = str(value)
        else:
            rows = [(place.of(row.children[0]), tuple(map(str, row.children))) for row in value.children]
            relations[str(key)] = _of_one_width(rows)
    if not names and not relations:
        raise InputError(f"{place.name}: it defines nothing. {_CURE}")
    return World(relations, names)


def _of_one_width(rows: list[tuple[Place, Row]]) -> list[Row]:
    for place, row in rows:
        if len(row) != len(rows[0][1]):
            expected = plural(len(rows[0][1]), "value")
            raise place.error(f"expected {expected}, as in the first row, found {len(row)}. Mend the row.")
    return [row for _, row in rows]


def files_of(model: str) -> list[FilePath]:
    """Those that `read_world` would read."""
    return [*_tables_in(Path(model))] if _is_folder(model) else [model]


def _is_folder(path: FilePath) -> bool:
    return path != "-" and Path(path).is_dir()


def _tables_in(folder: Path) -> list[Path]:
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted(file for file in visible if file.suffix.lower() in (".csv", ".tsv"))


def _relation_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for file in _tables_in(folder):
        if files.setdefault(file.stem, file) != file:
            raise InputError(f"{file}: {files[file.stem].name} holds the same relation. Keep one of them.")
    if not files:
        raise InputError(f"{folder}: it has no .csv files. Give one for each relation, such as see.csv.")
    return files
