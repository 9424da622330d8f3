"""Telling the files that people give by mistake where running text is needed."""

import re
from collections import Counter
from collections.abc import Sequence

from wordkin.core.errors import ColumnError, suspicion
from wordkin.formats.column_kinds import are_tags, is_capital_tag, most
from wordkin.formats.conllu import is_conllu
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.inputs import first_lines
from wordkin.formats.unspaced_text import require_spaced_words
from wordkin.text.learned_tokenizer import Tokenizer

_NEEDED = "but plain text is needed here, with a sentence on each line"
_PROSE_NEEDED = "but prose is needed here"
_COLUMN_CURE = "Give its column of texts alone"
_FEW_ROWS = 100
_LEAST_TAGGED_ROWS = 10
_MOST_TAG_COLUMNS = 4
_IS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\s][^"]*"\s*:|\s*\[\s*(\[\s*)?"(?! )([^"\\]|\\.)*",\s*"').match
_USUAL_COLUMNS = [
    Role("", ("text|sentence|content|body|review|word|token",)),
    Role("", ("labels?|class|tag|category",)),
    Role("", ("(.+_)?id|index|unnamed:_0",), is_telling=False),
]
_HAS_TIGHT_SEPARATOR = re.compile(rb"\t|[,;|]\S").search
_IS_ARPA = re.compile(r"^\\data\\\s*\nngram ", re.MULTILINE).search
_IS_QUOTED_TEXT = re.compile(r'"[^"]*(,|"").*"\s*').fullmatch
# Numbers inside a sentence, such as 1,000, and entities, such as &apos;.
_OF_PROSE = re.compile(r" [^\w\s]?[0-9]+(,[0-9]+)+[^\w\s]? |&#?\w+;").sub
_IS_HEADING = re.compile(r"(\w[\w#.-]*( [\w#.-]+){0,2})?").fullmatch


def require_plain_text(
    name: str, start: bytes, table_cure: str = _COLUMN_CURE, *, tokenizer: Tokenizer | None = None
) -> None:
    """Refuse a file whose start shows that it is not lines of spaced words, or of text for the tokenizer."""
    require_lines_of_text(name, start, table_cure)
    if tokenizer:
        tokenizer.require_suitable(name, "\n".join(first_lines(start)))
    else:
        require_spaced_words(name, first_lines(start))


def require_lines_of_text(name: str, start: bytes, table_cure: str = _COLUMN_CURE) -> None:
    """Refuse a file whose start shows that it is not a sentence on each line, in any script."""
    refuse_other_formats(name, lines := first_lines(start), _NEEDED)
    if kind := _kind_of_table(name, start, lines):
        raise ColumnError(f"{name}: this is a table in {kind}, {_NEEDED}", table_cure, is_suspicion=True)
    _refuse_tagged_words(name, lines, _NEEDED)


def require_prose(name: str, start: bytes) -> None:
    """Refuse a file whose start shows that it is not running text, in any script."""
    refuse_other_formats(name, lines := first_lines(start), _PROSE_NEEDED)
    # Looking for a table takes as long as analysing a short text does.
    if _HAS_TIGHT_SEPARATOR(start, 0, 1000) and (kind := _kind_of_table(name, start, lines)):
        raise suspicion(f"{name}: this is a table in {kind}, {_PROSE_NEEDED}", "Give its texts alone")
    _refuse_tagged_words(name, lines, _PROSE_NEEDED)


def refuse_other_formats(
    name: str, lines: Sequence[str], fault: str, json_cure: str = "Take out the texts, as with jq -r"
) -> None:
    """Refuse CoNLL-U, JSON and ARPA by name. `fault` goes on to say what is needed."""
    if is_conllu(lines):
        raise suspicion(f"{name}: this is CoNLL-U, {fault}", "Run sed -n 's/^# text = //p' on it")
    filled = [line for line in lines if line.strip()]
    if 2 * sum(bool(_IS_JSON(line)) for line in filled) > len(filled) or _IS_JSON("".join(filled[:4])):
        raise suspicion(f"{name}: this is JSON or JSON Lines, {fault}", json_cure)
    if _IS_ARPA("\n".join(lines)):
        raise suspicion(f"{name}: this is a language model in ARPA format, {fault}", "Give a text")


def _refuse_tagged_words(name: str, lines: Sequence[str], fault: str) -> None:
    """Refuse rows of a word and its tags with spaces between them, as CoNLL's shared tasks have."""
    rows = [line.split(maxsplit=_MOST_TAG_COLUMNS + 1) for line in lines if line.strip()]
    if len(rows) < _LEAST_TAGGED_ROWS:
        return
    ((width, _),) = Counter(map(len, rows)).most_common(1)
    is_tagged = (
        1 < width <= _MOST_TAG_COLUMNS + 1
        and are_tags([row[-1] if len(row) == width else "" for row in rows])
        and not most(rows, lambda row: is_capital_tag(row[0]))  # Text may be all in capitals.
    )
    if is_tagged:
        raise suspicion(f"{name}: each row is a word and its tags, {fault}", "Give its sentences alone")


def _kind_of_table(name: str, start: bytes, lines: Sequence[str]) -> str | None:
    """Return "CSV" or "TSV" if a file starts as a table does, and otherwise None."""
    head = read_head(name, start, _USUAL_COLUMNS)
    if not head.header and _USUAL_COLUMNS[0].places(lines[:1]) and any(map(_IS_QUOTED_TEXT, lines)):
        return "CSV"
    if head.separator and (head.header or _has_regular_rows(head, lines)):
        return "TSV" if head.separator == "\t" else "CSV"
    return None


def _has_regular_rows(head: Head, lines: Sequence[str]) -> bool:
    """Tell whether the rows are nearly all as wide, with separators where prose would have none."""
    rows = [row for row in head.sample if len(row.cells) >= head.width > 1]
    if len(rows) < max(0.9 * len(head.sample), 2):
        return False
    if head.separator == "\t":
        # Prose may be indented with tabs, and a few sentences of one length may have them between words.
        cells = [list(filter(None, row.cells)) for row in rows]
        is_regular = 10 * sum(len(row) == 1 or len(row) > head.width for row in cells) <= len(rows)
        has_phrases = any(" " in cell for row in cells for cell in row)
        return is_regular and (has_phrases or head.width <= 3 or len(rows) > _FEW_ROWS)
    if len({len(row.cells) for row in rows}) > 1:
        return False
    mark = re.escape(head.separator or "")
    are_tight = [
        re.search(rf"(?<!\s){mark}(?![\s{mark}])", _OF_PROSE("", lines[row.line - 1])) for row in rows
    ]
    if head.separator == "|":  # Factors, as in cat|NN, have bars too.
        return " " not in lines[rows[0].line - 1].strip()
    return bool(are_tight[0] and all(map(_IS_HEADING, rows[0].cells))) or (len(rows) > 4 and all(are_tight))
