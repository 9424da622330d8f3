"""Reading class files: ours and those of mkcls, wcluster, clustercat and word2vec."""

import csv
import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from wordkin.core.archive import is_archive
from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import OnProgress, log
from wordkin.core.reading import Encoding, FilePath, Source, numbered_lines, open_source
from wordkin.corpus.cells import is_quoted
from wordkin.corpus.classes import ClassFormat, Origin, WordClasses, by_falling_count
from wordkin.corpus.tree import SizeMerger, Tree, from_paths, in_tree_order

Classes = Mapping[str, int] | FilePath

_NUMBER = re.compile(r"-?[0-9]{1,18}|[01]+").fullmatch
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}").fullmatch
_COUNT = re.compile("0|[1-9][0-9]{0,18}").fullmatch
_SRILM_NAME = re.compile("(C+|CLASS-?)-?[0-9]+").fullmatch
_PROBABILITY = re.compile(r"[01](\.[0-9]*)?|[0-9](\.[0-9]*)?[eE]-[0-9]+").fullmatch
_BITS = re.compile("[01]*").fullmatch
_HAS_VALUE = re.compile(r"-?[0-9]+(\.[0-9]*)?(e-[0-9]+)?").fullmatch
_NAMES_A_CLASS = re.compile("class|cluster|label|bit|path", re.IGNORECASE).search
_FIELDS = re.compile("[^ \t\v\f]+").findall
_ROW_OF = {
    "tsv": "a word and a class number",
    "paths": "bits, a word and a count",
    "srilm": "a class, a probability and a word",
}


class _Row(NamedTuple):
    line: int
    text: str
    fields: list[str]


def read_classes(path: FilePath, *, encoding: str = "utf-8") -> WordClasses:
    """Read rows of `word class`, `word class count`, wcluster's `bits word count` or SRILM's classes.

    Class numbers are kept. Bit strings are numbered in order, and `WordClasses.label` gives them back.
    """
    with open_source(path) as source:
        return parse_classes(source, Encoding(encoding))


def each_given(classes: Classes | Sequence[Classes]) -> Sequence[Classes]:
    return [classes] if isinstance(classes, Mapping | str | os.PathLike) else classes


def given_classes(classes: Mapping[str, int] | FilePath, encoding: str) -> Mapping[str, int]:
    """Classes that come with a text. Their file has its own encoding: ours are UTF-8 whatever the text's."""
    if isinstance(classes, Mapping):
        return classes
    with open_source(classes) as source:
        return parse_classes(source, Encoding(encoding, "--classes-encoding"))


def parse_classes(source: Source, encoding: Encoding) -> WordClasses:
    if is_archive(source):
        raise InputError(f"{source.name}: this is a binary file, such as counts. Give a class file here.")
    lines = [(line, text) for line, text in numbered_lines(source, encoding) if _FIELDS(text)]
    rows = _rows(source.name, lines)
    if not rows:
        raise InputError(f"{source.name}: there are no classes in it. Expected rows of word<TAB>class.")
    file_format, width = _format_of([row.fields for row in rows[:100]]), len(rows[0].fields)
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
    elif file_format == "paths" and all(label[:1] == "1" or label == "0" for label in number_of):
        log.warning(
            f"{source.name}: its bit strings form no tree, and seem to have lost their leading zeros, which "
            "merges classes. Use a copy that no spreadsheet has saved."
        )
    return by_falling_count(members, count_of if width == 3 else None, tree, origin)


def _format_of(sample: list[list[str]]) -> ClassFormat:
    """The one that most rows fit, so that a bad row is the one to be blamed."""
    if len(sample[0]) != 3:
        return "tsv"
    rows = [fields for fields in sample if len(fields) == 3]
    fitting: dict[ClassFormat, int] = {
        "paths": sum(bool(_BITS(first)) for first, _, _ in rows),
        "srilm": sum(bool(_SRILM_NAME(first) and _PROBABILITY(second)) for first, second, _ in rows),
        "tsv": sum(bool(_NUMBER(second)) for _, second, _ in rows),
    }
    return max(fitting, key=fitting.__getitem__)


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


def _tree_by_size(paths: dict[int, str], sizes: list[int], progress: OnProgress) -> Tree:
    return from_paths(paths, SizeMerger(sizes), lambda _: None)


def _rows(name: str, lines: list[tuple[int, str]]) -> list[_Row]:
    """The rows that hold data, split at the separator that the file uses."""
    texts = [text for _, text in lines]
    split = partial(_split_csv, separator="\t") if _quotes_marks(texts) else _splitter(texts[:20])
    rows = [_Row(line, text, fields) for line, text in lines if (fields := split(text))]
    has_header = rows and _NAMES_A_CLASS(rows[0].text) and not any(map(_HAS_VALUE, rows[0].fields))
    if has_header and [bool(_NAMES_A_CLASS(field)) for field in rows[0].fields] == [False, False, True]:
        raise InputError(
            f"{name}:{rows[0].line}: the header {excerpt(rows[0].text)} has the class third. "
            "Put the word first and its class second."
        )
    return rows[1:] if has_header else rows


def _quotes_marks(texts: list[str]) -> bool:
    """Whether a spreadsheet has quoted the words " and , between tabs, and so all others that hold them."""
    cells = {cell for text in texts if '"' in text or "," in text for cell in text.split("\t")}
    has_marks = '""""' in cells or ('","' in cells and "," not in cells)
    return has_marks and all(is_quoted(cell) for cell in cells if '"' in cell)


def _splitter(sample: list[str]) -> Callable[[str], list[str]]:
    """A file is CSV if its numbers are quoted, or if most rows have no white space to split at."""
    if all('"\t"' in text and text.endswith('"') for text in sample):
        return partial(_split_csv, separator="\t")
    unsplit = [text for text in sample if len(_FIELDS(text)) == 1]
    if 2 * len(unsplit) > len(sample):
        for separator in ",;|":
            if all(separator in text for text in sample):
                return partial(_split_csv, separator=separator)
    return _split_at_white_space


def _split_at_white_space(text: str) -> list[str]:
    fields = _FIELDS(text)
    # With a single class, wcluster's bit string is empty.
    return ["", *fields] if text.startswith("\t") and text.count("\t") == len(fields) == 2 else fields


def _split_csv(text: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return [text]
    return [field for cell in cells for field in _FIELDS(cell)]


def _entry(name: str, row: _Row, width: int, file_format: ClassFormat) -> tuple[str, str, float]:
    """A row's word, its class, and its count or probability."""
    if width in (2, 3) and len(row.fields) == width:
        first, second, third = [*row.fields, "0"][:3]
        if file_format == "srilm" and _PROBABILITY(second):
            return third, first, float(second)
        if file_format == "paths" and _BITS(first) and _COUNT(third):
            return second, first, int(third)
        if file_format == "tsv" and first and _NUMBER(second) and _COUNT(third):
            return first, second, int(third)
    expected = _ROW_OF[file_format]
    raise InputError(
        f"{name}:{row.line}: expected {expected}, found {excerpt(row.text)}. "
        "A class file has rows of word<TAB>class, wcluster's bits<TAB>word<TAB>count, or SRILM's."
    )
