"""Telling how a file of tokens is laid out, from its first lines."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from wordkin.corpus.cells import is_quoted

TableFormat = Literal["conllu", "columns", "text"]

CONLLU_COLUMNS = "id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"
DOCUMENT_START = "-DOCSTART-"

_SAMPLE_BYTES = 1 << 15
_IS_CONLLU_ROW = re.compile(
    r"[0-9]+([-.][0-9]+)?(\s+\S+){5}\s+([0-9]+|_)(\s+\S+){3}|[0-9]+(\t[^\t]+){9}$"
).match
_IS_CONLLU_AS_CSV = re.compile(r'[0-9]+([,;])(("[^"]*"|[^,;"]+)\1){5}([0-9]+|_)\1[^,;]+\1').match
_QUOTED = "its cells are in quotation marks. Save it without them."
_IS_HEADING = re.compile(
    r"(?i)(words?|tokens?|forms?|text|sentence|id|index|no|#|lemma|labels?|tags?|[ux]?pos|ner?|chunk|entity|class|gold|iob|bio)"
    r"([-_ ]?(id|tags?|labels?))?"
).fullmatch
_SPACE_IN_FIELD = re.compile(r"\S +\S", re.ASCII).search
is_range = re.compile(r"[0-9]+[-.][0-9]+").fullmatch
_WORDS = re.compile(r"\S+", re.ASCII).findall


class Sample(NamedTuple):
    rows: list[list[str]]
    """Those of the commonest width."""
    share: float
    """Of all the rows."""
    looks_like_columns: bool
    """They are all alike, and numbered or in groups between blank lines."""


IsTable = Callable[[Sample], bool]
"""Tells columns from sentences, where there are no tabs to tell by."""


class Layout(NamedTuple):
    format: TableFormat
    width: int = 0
    """Of every row."""
    at_tabs: bool = False
    word: int = 0
    """The column of the words, which follows that of any token numbers."""
    header: int | None = None
    """Its line, from 0."""
    fault: str = ""
    """Why it cannot be read, and the cure."""


CONLLU = Layout("conllu", len(CONLLU_COLUMNS), at_tabs=True, word=1)
TEXT = Layout("text")


def find_layout(start: bytes, file_format: TableFormat | None, is_table: IsTable) -> Layout:
    sample = start[: start.find(b"\n", _SAMPLE_BYTES) + 1 or None]
    lines = [line.strip().decode() for line in sample.split(b"\n")]
    filled = [line for line in lines if line and not line.startswith(("# ", DOCUMENT_START))]
    if file_format == "conllu" or (not file_format and filled and _most(filled, _IS_CONLLU_ROW)):
        return CONLLU
    if file_format == "text":
        return TEXT
    if not file_format and filled and _most(filled, _IS_CONLLU_AS_CSV):
        return CONLLU._replace(fault="it is CoNLL-U with commas or semicolons. Save it with tabs.")
    filled = filled or list(filter(None, lines))
    at_tabs = _most(filled, lambda line: "\t" in line and not _SPACE_IN_FIELD(line))
    rows = [_split(line, at_tabs) for line in filled]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    rows, share = [row for row in rows if len(row) == width], widths[width] / max(len(filled), 1)
    groups = sum(bool(before and not line) for before, line in pairwise(lines))
    is_grouped = 1 < groups <= len(rows) / 2 or _is_numbered([row[0] for row in rows])
    if not (
        file_format or (at_tabs and share > 0.8) or is_table(Sample(rows, share, share == 1 and is_grouped))
    ):
        return TEXT
    first = next((number for number, line in enumerate(lines) if line), 0)
    heading = _split(lines[first], at_tabs)
    has_header = len(heading) == width > 1 and all(map(_IS_HEADING, heading)) and _is_unique(heading, rows)
    is_numbered = width > 1 and _is_numbered([row[0] for row in rows[has_header:]])
    quoted = sum(any(is_quoted(cell) and any(map(str.isalnum, cell)) for cell in row) for row in rows)
    header = first if has_header else None
    fault = _QUOTED if quoted > max(0.8 * len(rows), 1) else ""
    return Layout("columns", width, at_tabs, int(is_numbered), header, fault)


def _most(lines: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(line)) for line in lines) > len(lines)


def _split(line: str, at_tabs: bool) -> list[str]:
    return [field for cell in line.split("\t") if (field := cell.strip(" "))] if at_tabs else _WORDS(line)


def _is_unique(heading: list[str], rows: list[list[str]]) -> bool:
    """A header's last field is no label."""
    return len(rows) > 1 and all(row[-1] != heading[-1] for row in rows[1:])


def _is_numbered(firsts: list[str]) -> bool:
    firsts = [first for first in firsts if not is_range(first)]
    if len(firsts) < 2 or not all(first.isdecimal() and len(first) < 10 for first in firsts):
        return False
    return all(number in (0, 1, before + 1) for before, number in pairwise(map(int, firsts)))
