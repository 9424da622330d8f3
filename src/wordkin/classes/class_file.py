"""Reading class files: ours and those of mkcls, wcluster, clustercat and word2vec."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from wordkin.classes.tree import ClassTree, SizeMerger, from_paths, in_tree_order
from wordkin.classes.word_classes import ClassFormat, Origin, WordClasses, by_falling_count
from wordkin.core.archive import is_archive
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.progress import OnProgress
from wordkin.core.reading import Encoding, FilePath, Source, open_source
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.inputs import as_list, chunks_of, find_white_space
from wordkin.formats.rows import Row, read_rows

Classes = Mapping[str, int] | FilePath

_NUMBER = re.compile(r"-?[0-9]{1,18}|[01]+").fullmatch
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}").fullmatch
_COUNT = re.compile("0|[1-9][0-9]{0,18}").fullmatch
_SRILM_NAME = re.compile("(C+|CLASS-?)-?[0-9]+").fullmatch
_PROBABILITY = re.compile(r"[01](\.[0-9]*)?|[0-9](\.[0-9]*)?[eE]-[0-9]+").fullmatch
_DECIMAL = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?([eE]\+?[01]?[0-9])?").fullmatch
_BITS = re.compile("[01]*").fullmatch
_WORD = Role("", ("(word|token|form|term|type)s?",))
_CLASS = Role("", ("(word_)?(class|cluster|label)(es|s)?(_?(id|no|number))?", "bits?(_?string)?|paths?"))
_COUNT_COLUMN = Role("", ("counts?|freq(uency)?",))
_PROBABILITY_COLUMN = Role("", ("p|prob(ability)?",))
_ROLES = _WORD, _CLASS, _COUNT_COLUMN, _PROBABILITY_COLUMN
_FIELDS = re.compile("[^ \t\n\v\f]+").findall
_ROW_OF = {
    "tsv": "a word and a class number",
    "paths": "bits, a word and a count",
    "srilm": "a class, a probability and a word",
}


def read_classes(path: FilePath, *, encoding: str = "utf-8", as_is: bool = False) -> WordClasses:
    """Read rows of `word class`, `word class count`, wcluster's `bits word count` or SRILM's classes.

    Class numbers are kept. Bit strings are numbered in order, and `WordClasses.label` gives them back.
    """
    with open_source(path) as source:
        return parse_classes(source, Encoding(encoding), as_is)


def each_given(classes: Classes | Sequence[Classes]) -> Sequence[Classes]:
    return [classes] if isinstance(classes, Mapping) else as_list(classes)


def given_classes(
    classes: Mapping[str, int] | FilePath, encoding: str, as_is: bool = False
) -> Mapping[str, int]:
    """Classes that come with a text. Their file has its own encoding: ours are UTF-8 whatever the text's."""
    if isinstance(classes, Mapping):
        return classes
    with open_source(classes) as source:
        return parse_classes(source, Encoding(encoding, "--classes-encoding"), as_is)


def parse_classes(source: Source, encoding: Encoding, as_is: bool = False) -> WordClasses:
    if is_archive(source):
        raise InputError(f"{source.name}: this is a binary file, such as counts. Give a class file here.")
    content = b"".join(chunks_of(source, encoding))
    head = read_head(source.name, content, _ROLES, has_single_words=True)
    rows = [row for row in head.data(read_rows(source.name, [content], head.separator)) if row.cells]
    if not rows:
        raise InputError(f"{source.name}: there are no classes in it. Expected rows of word<TAB>class.")
    if head.header:
        file_format, places = _named_columns(head)
        cells = (head.fitted(row, head.width, max(places) + 1) for row in rows)
        rows = [Row(row.line, [own[place] for place in places]) for row, own in zip(rows, cells, strict=True)]
    else:
        rows = [Row(line, _fields(cells)) for line, cells in rows]
        file_format = _format_of([row.cells for row in rows[:100]])
    width = len(rows[0].cells)
    label_of: dict[str, str] = {}
    count_of: dict[str, Any] = {}
    for row in rows:
        word, label, count = _entry(source.name, row, width, file_format)
        if label_of.setdefault(word, label) != label:
            raise InputError(
                f"{source.name}:{row.line}: {excerpt(word)} is in class {label} here and in class "
                f"{label_of[word]} above. List each word once."
            )
        count_of[word] = count
    number_of = _numbers(list(dict.fromkeys(label_of.values())), file_format)
    members: dict[int, list[str]] = {number: [] for number in number_of.values()}
    for word, label in label_of.items():
        members[number_of[label]].append(word)
    origin = Origin(file_format, {number: label for label, number in number_of.items()})
    if file_format == "srilm":
        return WordClasses(members=members, origin=origin._replace(weights=_weights(members, count_of)))
    tree = None
    if file_format == "paths" and (paths := in_tree_order(origin.labels)):
        tree = partial(_tree_by_size, paths, [sum(map(count_of.__getitem__, members[n])) for n in paths])
    elif file_format == "paths" and not as_is and all(bits[:1] == "1" or bits == "0" for bits in number_of):
        raise suspicion(
            f"{source.name}: its bit strings form no tree, and seem to have lost their leading zeros, which "
            "merges classes",
            "Use a copy that no spreadsheet has saved",
        )
    return by_falling_count(members, count_of if width == 3 else None, tree, origin)


def _format_of(sample: list[list[str]]) -> ClassFormat:
    """The one that most rows fit, so that a bad row is the one to be blamed."""
    if len(sample[0]) != 3:
        return "tsv"
    rows = [fields for fields in sample if len(fields) == 3]
    fitting: dict[ClassFormat, int] = {
        "paths": sum(bool(_BITS(first)) for first, _, _ in rows),
        "srilm": sum(map(_is_srilm_row, rows)),
        "tsv": sum(bool(_NUMBER(_whole(second)) and _COUNT(_whole(third))) for _, second, third in rows),
    }
    return max(fitting, key=fitting.__getitem__) if any(fitting.values()) else "tsv"


def _weights(members: Mapping[int, list[str]], probability_of: Mapping[str, float]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for words in members.values():
        least = min(filter(None, map(probability_of.__getitem__, words)), default=0)
        weights |= {word: probability_of[word] / least if least else 1 for word in words}
    return weights


def _numbers(labels: list[str], file_format: ClassFormat) -> dict[str, int]:
    """The labels' own numbers if they have them, and otherwise their places."""
    digits = [label.lstrip("C") if file_format == "srilm" else label for label in labels]
    has_numbers = file_format != "paths" and all(map(_PLAIN_NUMBER, digits)) and len({*digits}) == len(digits)
    return dict(zip(labels, map(int, digits) if has_numbers else range(len(labels)), strict=True))


def _tree_by_size(paths: dict[int, str], sizes: list[int], progress: OnProgress) -> ClassTree:
    return from_paths(paths, SizeMerger(sizes), lambda _: None)


def _named_columns(head: Head) -> tuple[ClassFormat, list[int]]:
    """Give the format that a header stands for, and where the fields of its rows are."""
    word, label, count, probability = (next(iter(role.places(head.names)), None) for role in _ROLES)
    others = [n for n, name in enumerate(head.names) if name and n not in (label, count, probability)]
    word = others[0] if word is None and len(others) == 1 else word
    if word is None or label is None:
        raise InputError(f"{head.describe()} lacks a column. Call two of them word and class.")
    if probability is not None:
        return "srilm", [label, probability, word]
    if count is None:
        return "tsv", [word, label]
    labels = [row.cells[label] for row in head.sample if len(row.cells) > label]
    is_named_path = re.match("(?i)bit|path", head.names[label])
    if all(map(_BITS, labels)) and (is_named_path or label < word):
        return "paths", [label, word, count]
    return "tsv", [word, label, count]


def _fields(cells: list[str]) -> list[str]:
    """A row that was added by hand may have spaces where the others have tabs."""
    if len(cells) == 1:
        return _FIELDS(cells[0])
    # With a single class, wcluster's bit string is empty.
    return cells if len(cells) == 3 and all(cells[1:]) else list(filter(None, cells))


def _whole(cell: str) -> str:
    """Spreadsheets may write 12 as 12.0 or 1.2E+01."""
    is_whole = not cell.isdecimal() and _DECIMAL(cell) and Decimal(cell) == int(Decimal(cell))
    return str(int(Decimal(cell))) if is_whole else cell


def _is_srilm_row(fields: list[str]) -> bool:
    """`word 1 5` has a class and a count, and `DAY 1 monday` a probability and a word."""
    name, probability, word = fields
    return bool(
        _PROBABILITY(probability)
        and (_SRILM_NAME(name) or not _NUMBER(_whole(probability)) or not _DECIMAL(word))
    )


def _entry(name: str, row: Row, width: int, file_format: ClassFormat) -> tuple[str, str, float]:
    """A row's word, its class, and its count or probability."""
    if spaced := next(filter(find_white_space, row.cells), None):
        raise InputError(
            f"{name}:{row.line}: {excerpt(spaced)} holds white space, which the words of classes cannot. "
            "Join its parts with an underscore, or drop the row."
        )
    if width in (2, 3) and len(row.cells) == width:
        first, second, third = [*row.cells, "0"][:3]
        if file_format == "srilm" and _PROBABILITY(second):
            return third, first, float(second)
        count = _whole(third)
        if file_format == "paths" and second and _BITS(first) and _COUNT(count):
            return second, first, int(count)
        if file_format == "tsv" and first and _NUMBER(label := _whole(second)) and _COUNT(count):
            return first, label, int(count)
    expected = _ROW_OF[file_format]
    raise InputError(
        f"{name}:{row.line}: expected {expected}, found {excerpt(' '.join(row.cells))}. "
        "A class file has rows of word<TAB>class, wcluster's bits<TAB>word<TAB>count, or SRILM's."
    )
