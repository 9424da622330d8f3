"""Models from NLTK's .val files, and from folders with a CSV file for each relation."""

from pathlib import Path
from typing import Unpack
from unicodedata import normalize

from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import with_options
from wordkin.core.progress import plural
from wordkin.core.reading import FilePath
from wordkin.semantics.syntax import Place, parse, read_text
from wordkin.semantics.worlds.formulas import EntityTuple
from wordkin.semantics.worlds.options import WorldOptions
from wordkin.semantics.worlds.tables import read_tables
from wordkin.semantics.worlds.wide_tables import read_wide_tables
from wordkin.semantics.worlds.world import World

_CURE = "A line looks like ann => a1, or see => {(a1, b2), (b2, a1)}. A table's name ends in .csv or .tsv."
_TABLE_SUFFIXES = ".csv", ".tsv"


@with_options
def read_world(path: FilePath, **options: Unpack[WorldOptions]) -> World:
    """Read a finite model from one of NLTK's .val files, from a table, or from a folder of tables.

    A single .csv or .tsv file is a wide table, with an entity in each row and a relation in each column. In a
    folder, unless `wide` is true, see.csv or see.tsv holds the relation `see`, with a tuple in each row. A
    header that looks like a title is refused unless `as_is` is true.

    Args:
        path: The file or the folder.
        **options: The keywords of `WorldOptions`.

    Returns:
        The model, which can `check` formulas.

    Example:
        >>> wordkin.copy_example_grammars("pond")
        >>> pond = wordkin.read_world("pond/pond.val")
        >>> sorted(pond.check("swim"))
        ['fish2', 'fish3']
    """
    if _is_folder(path) and options["wide"]:
        return World(read_wide_tables(_relation_files(Path(path)), options))
    if not _is_folder(path) and Path(path).suffix.lower() in _TABLE_SUFFIXES:
        return World(read_wide_tables({Path(path).stem: Path(path)}, options))
    if options["key_column"]:
        raise InputError("`key_column` is for wide tables. Give one table, or a folder with `wide=True`.")
    if _is_folder(path):
        return World(read_tables(_relation_files(Path(path)), options), decimal_mark=options["decimal_mark"])
    return _read_valuation(path, options["encoding"])


def _read_valuation(path: FilePath, encoding: str) -> World:
    text, place = read_text(path, encoding)
    names: dict[str, str] = {}
    relations: dict[str, list[EntityTuple]] = {}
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


def _of_one_width(rows: list[tuple[Place, EntityTuple]]) -> list[EntityTuple]:
    """Refuse a tuple that is longer or shorter than the first, and drop the places."""
    tuples = [row for _, row in rows]
    for place, row in rows:
        if len(row) != len(tuples[0]):
            expected = plural(len(tuples[0]), "value")
            raise place.error(f"expected {expected}, as in the first row, found {len(row)}. Mend the row.")
    return tuples


def files_of_world(path: FilePath) -> list[FilePath]:
    """List the files that `read_world` would read."""
    return [*_tables_in(Path(path))] if _is_folder(path) else [path]


def _is_folder(path: FilePath) -> bool:
    return path != "-" and Path(path).is_dir()


def _tables_in(folder: Path) -> list[Path]:
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted(file for file in visible if file.suffix.lower() in _TABLE_SUFFIXES)


def _relation_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for file in _tables_in(folder):
        if files.setdefault(file.stem, file) != file:
            raise InputError(f"{file}: {files[file.stem].name} holds the same relation. Keep one of them.")
    if not files:
        raise InputError(f"{folder}: it has no .csv files. Give one for each relation, such as see.csv.")
    return files
