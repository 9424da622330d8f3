"""This module reads class files: wordkin's, and those of mkcls, wcluster, clustercat, word2vec and SRILM."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, Unpack

from wordkin.classes.options import ClassFormat
from wordkin.classes.tree import ClassTree, SizeMerger, from_paths, in_tree_order
from wordkin.classes.word_classes import ClassFileOrigin, WordClasses, by_falling_count
from wordkin.core.common_options import InputOptions
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.options import with_options
from wordkin.core.progress import OnProgress
from wordkin.core.reading import Encoding, FilePath, Source, is_archive, open_source
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.inputs import as_list, chunks_of, find_white_space, is_path
from wordkin.formats.rows import Row, read_rows

Classes = Mapping[str, int] | FilePath
"""Classes are given as a mapping from words to class numbers, or as a class file."""

_SAMPLED_ROWS = 100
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


@with_options
def read_classes(path: FilePath, **options: Unpack[InputOptions]) -> WordClasses:
    """Read a class file of wordkin, mkcls, wcluster, clustercat, word2vec or SRILM.

    Its rows may be `word class`, `word class count`, `bits word count` or `class probability word`. Class
    numbers are kept. Bit strings and names are numbered in order, and `WordClasses.label` gives them back.

    Args:
        path: The file, which may be compressed.
        **options: The keywords of `InputOptions`.

    Returns:
        The classes, with counts and a tree if the file has them.

    Example:
        >>> wordkin.cluster([["the", "cat", "naps"], ["the", "dog", "naps"]], 3).save("classes.tsv")
        >>> wordkin.read_classes("classes.tsv")
        <WordClasses: 4 words in 3 classes>
    """
    with open_source(path) as source:
        return parse_classes(source, Encoding(options["encoding"]), options["as_is"])


def each_given(classes: Classes | Sequence[Classes]) -> Sequence[Classes]:
    """List one set of classes or several."""
    return [classes] if isinstance(classes, Mapping) else as_list(classes)


def given_classes(classes: Classes, encoding: str, as_is: bool = False) -> Mapping[str, int]:
    """Read classes that come with a text, or pass on a mapping.

    Their file has an encoding of its own, since wordkin writes UTF-8 whatever the text's is.
    """
    if isinstance(classes, Mapping):
        return classes
    if not is_path(classes):
        raise InputError(
            f"Expected classes, found {excerpt(str(classes))}. "
            "Give the path of one class file, or a mapping from words to class numbers."
        )
    with open_source(classes) as source:
        return parse_classes(source, Encoding(encoding, "classes_encoding"), as_is)


def parse_classes(source: Source, encoding: Encoding, as_is: bool = False) -> WordClasses:
    """Read classes from a file that is open."""
    file_format, rows = _read_rows(source, encoding)
    width = len(rows[0].cells)
    label_of: dict[str, str] = {}
    count_of: dict[str, Any] = {}  # SRILM's files have probabilities instead.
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

    origin = ClassFileOrigin(file_format, {number: label for label, number in number_of.items()})
    if file_format == "srilm":
        return WordClasses(members=members, origin=origin._replace(weights=_weights(members, count_of)))
    tree = None
    if file_format == "paths":
        if paths := in_tree_order(origin.labels):
            sizes = [sum(count_of[word] for word in members[number]) for number in paths]
            tree = partial(_tree_by_size, paths, sizes)
        elif not as_is:
            _check_leading_zeros(source.name, number_of)
    return by_falling_count(members, count_of if width == 3 else None, tree, origin)


def _read_rows(source: Source, encoding: Encoding) -> tuple[ClassFormat, list[Row]]:
    """Tell a file's format, and give its rows with their fields in that format's order."""
    if is_archive(source):
        raise InputError(f"{source.name}: this is a binary file, such as counts. Give a class file here.")
    content = b"".join(chunks_of(source, encoding))
    head = read_head(source.name, content, _ROLES, has_single_words=True)
    rows = [row for row in head.data(read_rows(source.name, [content], head.separator)) if row.cells]
    if not rows:
        raise InputError(f"{source.name}: there are no classes in it. Expected rows of word<TAB>class.")
    if not head.header:
        rows = [Row(line, _fields(cells)) for line, cells in rows]
        return _format_of([row.cells for row in rows[:_SAMPLED_ROWS]]), rows
    file_format, columns = _named_columns(head)
    fitted = ((row.line, head.fitted(row, head.width, max(columns) + 1)) for row in rows)
    return file_format, [Row(line, [cells[column] for column in columns]) for line, cells in fitted]


def _check_leading_zeros(name: str, bit_strings: Iterable[str]) -> None:
    """Refuse bit strings that form no tree, if they look as a spreadsheet leaves them."""
    if all(bits.startswith("1") or bits == "0" for bits in bit_strings):
        raise suspicion(
            f"{name}: its bit strings form no tree, and seem to have lost their leading zeros, which "
            "merges classes",
            "Use a copy that no spreadsheet has saved",
        )


def _format_of(sample: list[list[str]]) -> ClassFormat:
    """Choose the format that most rows fit, so that a bad row is the one to be blamed."""
    if len(sample[0]) != 3:
        return "tsv"
    rows = [fields for fields in sample if len(fields) == 3]
    fitting: dict[ClassFormat, int] = {
        "paths": sum(bool(_BITS(first)) for first, _, _ in rows),
        "srilm": sum(map(_is_srilm_row, rows)),
        "tsv": sum(bool(_NUMBER(_whole(second)) and _COUNT(_whole(third))) for _, second, third in rows),
    }
    return max(fitting, key=lambda each: fitting[each]) if any(fitting.values()) else "tsv"


def _weights(members: Mapping[int, list[str]], probability_of: Mapping[str, float]) -> dict[str, float]:
    """Divide SRILM's probabilities by the least of each class, so that a new word can weigh 1."""
    weights: dict[str, float] = {}
    for words in members.values():
        least = min((probability_of[word] for word in words if probability_of[word]), default=0)
        weights |= {word: probability_of[word] / least if least else 1 for word in words}
    return weights


def _numbers(labels: list[str], file_format: ClassFormat) -> dict[str, int]:
    """Give the classes their labels' own numbers if all have one, and otherwise number them in order."""
    digits = [label.lstrip("C") if file_format == "srilm" else label for label in labels]
    has_numbers = file_format != "paths" and all(map(_PLAIN_NUMBER, digits)) and len({*digits}) == len(digits)
    return dict(zip(labels, map(int, digits) if has_numbers else range(len(labels)), strict=True))


def _tree_by_size(paths: dict[int, str], sizes: list[int], progress: OnProgress) -> ClassTree:
    """Make the tree of a paths file, in which the smallest branches are merged first."""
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
    """Clean a row's cells. A row that was added by hand may have spaces where the others have tabs."""
    if len(cells) == 1:
        return _FIELDS(cells[0])
    # With a single class, wcluster's bit string is empty.
    return cells if len(cells) == 3 and all(cells[1:]) else list(filter(None, cells))


def _whole(cell: str) -> str:
    """Write a whole number plainly, as spreadsheets may write 12 as 12.0 or 1.2E+01. Other cells stay."""
    is_whole = not cell.isdecimal() and _DECIMAL(cell) and Decimal(cell) == int(Decimal(cell))
    return str(int(Decimal(cell))) if is_whole else cell


def _is_srilm_row(fields: list[str]) -> bool:
    """Tell `DAY 1 monday`, with a probability and a word, from `word 1 5`, with a class and a count."""
    name, probability, word = fields
    return bool(
        _PROBABILITY(probability)
        and (_SRILM_NAME(name) or not _NUMBER(_whole(probability)) or not _DECIMAL(word))
    )


def _entry(name: str, row: Row, width: int, file_format: ClassFormat) -> tuple[str, str, float]:
    """Check a row, and give its word, its class, and its count or probability."""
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
