"""Reading class files: ours and those of mkcls, wcluster, clustercat and word2vec."""

import csv
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from wordkin.core.archive import is_archive
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, Source, numbered_lines, open_source
from wordkin.corpus.classes import WordClasses

_NUMBER = re.compile(r"-?[0-9]{1,18}|[01]+").fullmatch
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}").fullmatch
_BITS = re.compile("[01]*").fullmatch
_NAMES_A_CLASS = re.compile("class|cluster|label|bit|path", re.IGNORECASE).search
_FIELDS = re.compile("[^ \t\v\f]+").findall


class _Row(NamedTuple):
    line: int
    text: str
    fields: list[str]


def read_classes(path: FilePath, *, encoding: str = "utf-8") -> WordClasses:
    """Read rows of `word class`, `word class count`, or wcluster's `bits word count`.

    Class numbers are kept. Bit strings are numbered in order, and `WordClasses.label` gives them back.
    """
    with open_source(path) as source:
        return parse_classes(source, Encoding(encoding))


def given_classes(classes: Mapping[str, int] | FilePath, encoding: str) -> Mapping[str, int]:
    """Classes that come with a text. Their file has its own encoding: ours are UTF-8 whatever the text's."""
    if isinstance(classes, Mapping):
        return classes
    with open_source(classes) as source:
        return parse_classes(source, Encoding(encoding, "--classes-encoding"))


def parse_classes(source: Source, encoding: Encoding) -> WordClasses:
    if is_archive(source):
        raise InputError(f"{source.name}: this is a binary file, such as counts. Give a class file here.")
    rows = _rows([(line, text) for line, text in numbered_lines(source, encoding) if _FIELDS(text)])
    if not rows:
        raise InputError(f"{source.name}: there are no classes in it. Expected rows of word<TAB>class.")
    is_paths = len(rows[0].fields) == 3 and all(_BITS(row.fields[0]) for row in rows[:100])
    label_of: dict[str, str] = {}
    counts: dict[str, int] = {}
    for row in rows:
        word, label, count = _entry(source.name, row, len(rows[0].fields), is_paths)
        if label_of.setdefault(word, label) != label:
            raise InputError(
                f"{source.name}:{row.line}: {excerpt(word)} is in class {label} here and in class "
                f"{label_of[word]} above. List each word once."
            )
        counts[word] = count
    labels = dict.fromkeys(label_of.values())
    keeps_numbers = not is_paths and all(map(_PLAIN_NUMBER, labels))
    number_of = {label: int(label) if keeps_numbers else place for place, label in enumerate(labels)}
    members: dict[int, list[str]] = {number: [] for number in number_of.values()}
    for word in sorted(counts, key=counts.__getitem__, reverse=True):
        members[number_of[label_of[word]]].append(word)
    return WordClasses(members=members, labels={number: label for label, number in number_of.items()})


def _rows(lines: list[tuple[int, str]]) -> list[_Row]:
    """The rows that hold data, split at the separator that the file uses."""
    split = _splitter([text for _, text in lines[:20]])
    rows = [_Row(line, text, fields) for line, text in lines if (fields := split(text))]
    has_header = rows and _NAMES_A_CLASS(rows[0].text) and not any(map(_NUMBER, rows[0].fields))
    return rows[1:] if has_header else rows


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


def _entry(name: str, row: _Row, width: int, is_paths: bool) -> tuple[str, str, int]:
    """A row's word, class and count."""
    if width in (2, 3) and len(row.fields) == width:
        word, label, count = [*row.fields, "0"][:3]
        if is_paths:
            word, label = label, word
        if word and (_BITS if is_paths else _NUMBER)(label) and _PLAIN_NUMBER(count):
            return word, label, int(count)
    expected = "bits, a word and a count" if is_paths else "a word and a class number"
    raise InputError(
        f"{name}:{row.line}: expected {expected}, found {excerpt(row.text)}. "
        "A class file has rows of word<TAB>class, or wcluster's bits<TAB>word<TAB>count."
    )
