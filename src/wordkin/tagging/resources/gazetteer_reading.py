"""Reading lists of names. Each row has a name, which may be several words, and perhaps its type."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from itertools import chain
from unicodedata import normalize

from wordkin.core.errors import InputError, curing_columns, excerpt, require_encodable, suspicion
from wordkin.core.progress import log, plural
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.inputs import paths_of, read_chunks
from wordkin.formats.rows import Row, read_rows
from wordkin.tagging.resources.gazetteer import Gazetteer, gazetteer_of

NameList = FilePath | Mapping[str, str | None] | Set[str]
"""A list of names is a file, a mapping from each name to its type or None, or a set of names."""

_NAME = Role("", ("names?", "entity|entities|phrases?|terms?|words?|text"))
_TYPE = Role("", ("(entity_)?(type|label|tag|class|category|kind)",))
_MOST_TYPES = 200
_FEW_ROWS = 5
"""So few rows cannot show which of their columns has values that repeat."""
_IN_MEMORY_HINT = "In Python, give names as a set, or as a dictionary from names to types."
_HEADER_CURE = "Give the table a header with one column 'name' and one column 'type'"


def read_gazetteer(
    lists: NameList | Sequence[NameList], entity_types: Collection[str], encoding: str, as_is: bool
) -> Gazetteer:
    """Join some lists of names. A name that has no type gets the number of its list for one.

    `entity_types` are those of the training data, by which a type is recognised where a name should be.
    """
    entries = []
    for number, each in enumerate(lists if isinstance(lists, list | tuple) else [lists], start=1):
        if isinstance(each, Mapping | Set):
            name, own = "`gazetteer`", list(_entries_in_memory(each))
        else:
            (path,) = paths_of([each], _IN_MEMORY_HINT)
            name, own = display_name(path), _entries_in_file(path, entity_types, encoding, as_is)
        if not own:
            raise InputError(f"{name}: it has no names. Put one on each line, with any type after a tab.")
        types = {name_type for _, name_type in own if name_type}
        of_types = f" of {plural(len(types), 'type')}" if types else ""
        log.info(f"Read {plural(len(own), 'name')}{of_types} from {name}.")
        entries += [(text, normalize("NFC", name_type) or f"list{number}") for text, name_type in own]
    return gazetteer_of(entries)


def _entries_in_memory(names: Mapping[str, str | None] | Set[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        name_type = names[name] if isinstance(names, Mapping) else None
        if not (isinstance(name, str) and isinstance(name_type, str | None)):
            raise InputError(
                f"`gazetteer` has the name {excerpt(str(name))} with the type {excerpt(str(name_type))}. "
                "Give each name as one string, and its type as a string or None."
            )
        require_encodable(f"{name} {name_type}", f"In `gazetteer`, {excerpt(name)}")
        yield name, " ".join((name_type or "").split())


@curing_columns(_HEADER_CURE)
def _entries_in_file(
    path: FilePath, entity_types: Collection[str], encoding: str, as_is: bool
) -> list[tuple[str, str]]:
    name, chunks = display_name(path), read_chunks(path, Encoding(encoding))
    start = next(chunks, b"")
    head = read_head(name, start, [_NAME, _TYPE])
    # A name may hold spaces, so a file with no other separator has one cell on each line.
    rows = head.data(read_rows(name, chain([start], chunks), head.separator or "\t"))
    entries = list(_entries(head, [row for row in rows if row.cells]))
    if entries and head.header is None and _is_header(*entries[0][1:]):
        del entries[0]
    if entries and not as_is:
        _check_types(name, entries, entity_types)
    return [(text, name_type) for _, text, name_type in entries]


def _is_header(text: str, name_type: str) -> bool:
    """Tell whether a first row names its columns. `read_head` needs more rows or columns to be sure."""
    return bool(_NAME.places([text]) and (not name_type or _TYPE.places([name_type])))


def _entries(head: Head, rows: list[Row]) -> Iterator[tuple[int, str, str]]:
    """Yield the line, the name and the type of each row. A name that has no type has an empty one."""
    of_name, of_type, width = 0, 1, 2
    if head.header:
        named, typed, width = head.place(_NAME), head.place(_TYPE), head.width
        if named is None or head.separator is None:
            raise InputError(f"{head.describe()} has no column of names. {_HEADER_CURE}, with a tab between.")
        of_name, of_type = named, width if typed is None else typed
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(
                f"{head.name}:{line}: expected a name and at most a type, found {excerpt(', '.join(cells))}. "
                f"{_HEADER_CURE}, and put quotation marks around a name that holds the separator."
            )
        cells = [*cells[:width], *[""] * (width + 1)]
        if not cells[of_name]:
            raise InputError(f"{head.name}:{line}: the row has no name. Mend it, or drop it.")
        yield line, cells[of_name], " ".join(cells[of_type].split())


def _check_types(name: str, entries: list[tuple[int, str, str]], entity_types: Collection[str]) -> None:
    """Refuse a list whose types seem to be parts of its names, or whose names seem to hold its types."""
    typed = [entry for entry in entries if entry[2]]
    types = Counter(name_type for _, _, name_type in typed)
    are_known = types.keys() <= set(entity_types)
    never_repeat = len(typed) > _FEW_ROWS and 2 * len(types) > len(typed)
    are_swapped = bool(typed) and all(text in entity_types for _, text, _ in typed)
    if not are_known and (len(types) > _MOST_TYPES or never_repeat or are_swapped):
        line, _, example = typed[0]
        raise suspicion(
            f"{name}:{line}: the column of types has {plural(len(types), 'value')}, such as "
            f"{excerpt(example)}, which look like names or parts of them",
            f"{_HEADER_CURE}. If the names hold commas, end each line with a tab and a type",
        )
    run_together = [
        (line, text)
        for line, text, name_type in entries
        if not name_type and _starts_or_ends_in(text, entity_types)
    ]
    if 2 * len(run_together) > len(entries):
        line, text = run_together[0]
        raise suspicion(
            f"{name}:{line}: {excerpt(text)} looks like a name and a type with only a space between them",
            "Write the name, a tab and then the type",
        )


def _starts_or_ends_in(text: str, entity_types: Collection[str]) -> bool:
    words = text.split()
    return len(words) > 1 and (words[0] in entity_types or words[-1] in entity_types)
