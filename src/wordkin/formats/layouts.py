"""Telling how a file of tokens is laid out, from its first lines and the user's options alone."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeVar

from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.formats import conllu
from wordkin.formats.delimited import ColumnName, Head, Role, read_head
from wordkin.formats.inputs import first_lines
from wordkin.formats.plain_text import refuse_other_formats, require_plain_text, require_spaced_words
from wordkin.text.prose import ends_in_stop, is_raw_prose

Item = TypeVar("Item")
TableFormat = Literal["conllu", "columns", "text"]

DOCUMENT_START = "-DOCSTART-"

WORD = Role("--word-column", ("(word|token|form)s?|word_?form", "text"))
LABEL = Role(
    "--label-column",
    (
        "labels?",
        "tags?",
        "([ux]?pos|ner?|chunk|entity|iob2?|bio|gold)(_?(tag|label)s?)?|class|category|annotation",
    ),
)
_NUMBER = "(ids?|idx|index|no|nr|num|number|#)"
_SENTENCE_ID = Role("", (f"(sentence|sent|utterance)(_?{_NUMBER})?",))
_DOCUMENT_ID = Role("", (f"(document|doc)(_?{_NUMBER})?",))
_OTHER_ID = Role("", (f"((word|token)_?)?{_NUMBER}",))

_IS_TAG = re.compile(r"[A-Z][A-Z0-9$*_:+-]*|[BIMELSU][-_]\S+|_").fullmatch
_IS_WORD_AND_TAG = re.compile(r".+/[^/]+").fullmatch
_IS_SIGN = re.compile(r"\W+").fullmatch
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(\.0)?").fullmatch
_MOST_PARTS_OF_A_WORD = 2.5
"""On average. Vietnamese words have about 1.3."""


class TableOptions(NamedTuple):
    """What the user has said about a file of tokens."""

    format: TableFormat | None = None
    encoding: str = "utf-8"
    word_column: ColumnName | None = None
    label_column: ColumnName | None = None
    feature_columns: Sequence[ColumnName] = ()
    as_is: bool = False
    tokenize: bool | None = None
    encoding_option: str | None = "--encoding"

    @property
    def names_columns(self) -> bool:
        return self.word_column is not None or self.label_column is not None or bool(self.feature_columns)


class Layout(NamedTuple):
    """Columns are numbered from 0."""

    format: TableFormat
    head: Head
    width: int = 0
    word: int = 0
    token_numbers: int | None = None
    sentence_ids: Sequence[int] = ()
    names: Sequence[str] = ()
    """The columns of CoNLL-U."""
    is_positional: bool = False
    """Whether only their order says what the columns are, with no header and no option."""
    has_slashes: bool = False
    """Whether text is word/TAG."""
    is_raw: bool = False
    """Whether text has its punctuation stuck to its words."""

    @property
    def breaks_at_blank_rows(self) -> bool:
        """A blank row ends a sentence, unless a column is named as that of the sentences."""
        return set(self.sentence_ids).isdisjoint(_SENTENCE_ID.places(self.head.names))

    def conllu_place(self, column: str) -> int:
        if column not in self.names:
            raise InputError(f"{self.head.name}: its global.columns lack {column.upper()}. Add that column.")
        return self.names.index(column)


def find_layout(name: str, start: bytes, options: TableOptions, needs_labels: bool) -> Layout:
    lines = first_lines(start)
    if options.format == "conllu" or (not options.format and conllu.is_conllu(lines)):
        names = conllu.declared_columns(lines) or conllu.COLUMNS
        layout = Layout("conllu", Head(name, "\t", None, []), len(names), names=names)
        return layout._replace(word=layout.conllu_place("form"))
    if not options.format and not options.as_is:
        refuse_other_formats(name, lines, "but CoNLL-U, columns or plain text are needed here")
    head, words = _head_of(name, lines, options), " ".join(lines).split()
    has_slashes = _most(words, _IS_WORD_AND_TAG, 0.8)
    is_told = options.format == "columns" or options.names_columns or head.header
    if options.format == "text" or not (is_told or _is_table(head, options, needs_labels, has_slashes)):
        if not options.format and not options.as_is and not has_slashes:
            require_plain_text(name, start, "Name its column of words with --word-column")
        is_raw = not has_slashes and is_raw_prose(words)
        return Layout("text", Head(name, None, None, []), has_slashes=has_slashes, is_raw=is_raw)
    if head.separator is None and is_told and not needs_labels and _has_spaced_words(head):
        head = read_head(name, start, separator="\t")
    layout = _layout_of_columns(head, options)
    if not options.as_is:
        _check_words(layout)
    return layout


def without_empty_cells(cells: list[str]) -> list[str]:
    """Make tabs that line up columns count as one. An empty first cell stays, as a word may be a space."""
    return [*cells[:1], *filter(None, cells[1:])]


def _head_of(name: str, lines: list[str], options: TableOptions) -> Head:
    roles = [WORD._replace(given=options.word_column), LABEL._replace(given=options.label_column)]
    text = "\n".join("" if line.startswith(("# ", DOCUMENT_START)) else line for line in lines)
    head = read_head(
        name, text.encode(), [*roles, _SENTENCE_ID, _DOCUMENT_ID, _OTHER_ID], has_single_words=True
    )
    rows = [row for row in head.sample if not row.cells[0].startswith("#")] or head.sample
    if head.separator == "\t" and not head.header and not options.names_columns:
        rows = [row._replace(cells=without_empty_cells(row.cells)) for row in rows]
        if rows and all(" " in row.cells[0] and _is_tag(row.cells[0].split()[-1]) for row in rows):
            return _head_of(name, [line.replace("\t", " ") for line in lines], options)  # word POS<TAB>label
    return head._replace(sample=rows)


def _is_table(head: Head, options: TableOptions, needs_labels: bool, has_slashes: bool) -> bool:
    """Tell rows from sentences, in a file that has no header."""
    rows = [row for row in head.sample if len(row.cells) >= head.width and not any(row.cells[head.width :])]
    share = len(rows) / max(len(head.sample), 1)
    lasts = [row.cells[head.width - 1] for row in rows]
    if head.separator == "\t" and share > 0.8:
        return not has_slashes and _most(lasts, lambda cell: cell.count(" ") < 2)
    if has_slashes or needs_labels:
        return not has_slashes and share >= 0.5
    if head.width == 1:
        are_sentences = _most(lasts, ends_in_stop)
        return share > 0.8 and not options.tokenize and not are_sentences
    groups = 1 + sum(after.line > before.line + 1 for before, after in pairwise(rows))
    has_tags = len(rows) > 1 and _most(lasts, _is_tag, 0.9) and _most(lasts, _IS_TAG)
    is_numbered = _are_token_numbers([row.cells[0] for row in rows])
    return (share > 0.8 and has_tags) or (share == 1 and (is_numbered or 1 < groups <= len(rows) / 2))


def _has_spaced_words(head: Head) -> bool:
    """If rows with no tabs are not all as wide, and some are a lone word, then each is one word."""
    widths = {len(row.cells) for row in head.sample}
    return not head.header and 1 in widths and len(widths) > 1


def _layout_of_columns(head: Head, options: TableOptions) -> Layout:
    width, header = max(head.width, 1), head.names
    # The first row may be a header with names that we do not know.
    rows = head.sample[1:] if len(head.sample) > 3 else head.sample
    cells = [[row.cells[place] for row in rows if place < len(row.cells)] for place in range(width)]
    labels = LABEL._replace(given=options.label_column).places(header)
    if str(options.label_column).isdecimal():
        labels = [int(str(options.label_column)) - 1]
    named_ids = [*_SENTENCE_ID.places(header), *_DOCUMENT_ID.places(header)]

    def is_id(place: int) -> bool:
        return place in named_ids or _are_sentence_ids(cells[place]) or _are_token_numbers(cells[place])

    word = head.place(WORD._replace(given=options.word_column))
    if word is None:
        word = next((place for place in range(width) if place not in labels and not is_id(place)), 0)
    others = sorted({*range(word), *named_ids, *_OTHER_ID.places(header)} - {word, *labels})
    sentence_ids = [place for place in others if place in named_ids or _are_sentence_ids(cells[place])]
    numbers = [place for place in others if place not in sentence_ids and _are_token_numbers(cells[place])]
    is_positional = not head.header and not options.names_columns
    return Layout("columns", head, width, word, max(numbers, default=None), sentence_ids, (), is_positional)


def _check_words(layout: Layout) -> None:
    head = layout.head
    words = [row.cells[layout.word] for row in head.sample if layout.word < len(row.cells)]
    if sum(len(word.split()) for word in words) > _MOST_PARTS_OF_A_WORD * len(words):
        raise suspicion(
            f"{head.name}: this table has texts, such as {excerpt(max(words, key=len))}, where words belong",
            "Give a word in each row, and name their column with --word-column",
        )
    if len(words) > 1 and _most(words, re.compile('".+"').fullmatch):
        raise suspicion(f"{head.name}: its words are quoted, but some marks are stray", "Mend those")
    require_spaced_words(head.name, words)


def token_number(cell: str) -> int:
    """Read a cell as a token's number, or as -1."""
    return int(match[1]) if (match := _WHOLE_NUMBER(cell)) else -1


def _are_token_numbers(cells: list[str]) -> bool:
    """They go up by one, or start again."""
    numbers = [token_number(cell) for cell in cells if not conllu.is_range_or_empty_node(cell)]
    steps = [after in (0, 1, before + 1) for before, after in pairwise(numbers)]
    return len(numbers) > 1 and min(numbers) >= 0 and _most(steps, bool, 0.75)


def _are_sentence_ids(cells: list[str]) -> bool:
    """They have digits, and each lasts for some rows, whether it is repeated or the cells below are empty."""
    have_digits = all(re.search("[0-9]", cell) for cell in cells if cell)
    changes = sum(bool(after) and after != before for before, after in pairwise(cells))
    return have_digits and len(cells) > 1.5 * (changes + 1)


def _is_tag(cell: str) -> bool:
    """Penn's tags for punctuation are the marks themselves."""
    return bool(_IS_TAG(cell) or _IS_SIGN(cell))


def _most(items: Sequence[Item], test: Callable[[Item], object], share: float = 0.5) -> bool:
    return sum(bool(test(item)) for item in items) > share * len(items)
