"""Telling how a file of tokens is laid out, from its first lines and the user's options alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

from wordkin.core.errors import InputError
from wordkin.formats import conllu
from wordkin.formats.column_kinds import (
    are_sentence_ids,
    are_token_numbers,
    check_words,
    is_capital_tag,
    is_tag,
    most,
)
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.inputs import first_lines
from wordkin.formats.options import ColumnName
from wordkin.formats.plain_text import refuse_other_formats, require_plain_text
from wordkin.formats.rows import columns_of
from wordkin.text.prose import STOPS, ends_in_stop, is_raw_prose

TableFormat = Literal["conllu", "columns", "text"]

DOCUMENT_START = "-DOCSTART-"

WORD = Role("--word-column", ("(word|token|form)s?|word_?form", "text"))
LABEL = Role(
    "--label-column",
    (
        "labels?",
        "tags?|(ner?|entity|iob2?|bio|gold)(_?(tag|label)s?)?|class|category|annotation",
        "([ux]?pos|chunk)(_?(tag|label)s?)?",
    ),
)
_NUMBER = "(ids?|idx|index|no|nr|num|number|#)"
_SENTENCE_ID = Role("--sentence-column", (f"(sentence|sent|utterance)(_?{_NUMBER})?",))
_DOCUMENT_ID = Role("", (f"(document|doc)(_?{_NUMBER})?",))
_OTHER_ID = Role("", (f"(s|word|token|.+_)?{_NUMBER}",), is_telling=False)

_IS_WORD_AND_TAG = re.compile(r".+/[^/]+").fullmatch


class TableOptions(NamedTuple):
    """What the user has said about a file of tokens."""

    format: TableFormat | None = None
    encoding: str = "utf-8"
    word_column: ColumnName | None = None
    label_column: ColumnName | None = None
    feature_columns: Sequence[ColumnName] = ()
    sentence_column: ColumnName | None = None
    header: bool | None = None
    as_is: bool = False
    tokenize: bool | None = None
    encoding_option: str | None = "--encoding"

    @property
    def names_columns(self) -> bool:
        given = self.word_column, self.label_column, self.sentence_column, *self.feature_columns
        return any(column is not None for column in given)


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
    breaks_at_blank_rows: bool = True
    """A blank row ends a sentence, unless a column is named as that of the sentences."""
    has_slashes: bool = False
    """Whether text is word/TAG."""
    is_raw: bool = False
    """Whether text has its punctuation stuck to its words."""

    def conllu_place(self, column: str) -> int:
        if column not in self.names:
            raise InputError(f"{self.head.name}: its global.columns lack {column.upper()}. Add that column.")
        return self.names.index(column)


def find_layout(name: str, start: bytes, options: TableOptions, needs_labels: bool) -> Layout:
    lines = first_lines(start)
    if options.format == "conllu" or (not options.format and conllu.is_conllu(lines)):
        if options.feature_columns or str(options.word_column or "form").lower() != "form":
            raise InputError(
                f"{name}: of CoNLL-U only FORM is input. Leave out --word-column and --feature-column."
            )
        names = conllu.declared_columns(lines) or conllu.COLUMNS
        layout = Layout("conllu", Head(name, "\t", None, []), len(names), names=names)
        return layout._replace(word=layout.conllu_place("form"))
    if not options.format and not options.as_is:
        refuse_other_formats(name, lines, "but CoNLL-U, columns or plain text are needed here")
    head, words = _head_of(name, lines, options), " ".join(lines).split()
    has_slashes = most(words, _IS_WORD_AND_TAG, 0.8)
    must_be_columns = options.format == "columns" or options.names_columns or head.header
    if options.format == "text" or not (
        must_be_columns or _is_table(head, options, needs_labels, has_slashes)
    ):
        if not options.format and not options.as_is and not has_slashes:
            require_plain_text(name, start, "Name its column of words with --word-column")
        is_raw = not has_slashes and is_raw_prose(words)
        return Layout("text", Head(name, None, None, []), has_slashes=has_slashes, is_raw=is_raw)
    if head.separator is None and must_be_columns and not needs_labels and _is_list_of_words(head):
        head = read_head(name, start, separator="\t", header=False)
    layout = _layout_of_columns(head, options)
    if not options.as_is:
        check_words(head, layout.word, layout.is_positional)
    return layout


def without_empty_cells(cells: list[str]) -> list[str]:
    """Make tabs that line up columns count as one. An empty first cell stays, as a word may be a space."""
    return [*cells[:1], *filter(None, cells[1:])]


def _head_of(name: str, lines: list[str], options: TableOptions) -> Head:
    roles = [WORD._replace(given=options.word_column), LABEL._replace(given=options.label_column)]
    text = "\n".join("" if line.startswith(("# ", DOCUMENT_START)) else line for line in lines)
    head = read_head(
        name,
        text.encode(),
        [*roles, _SENTENCE_ID._replace(given=options.sentence_column), _DOCUMENT_ID, _OTHER_ID],
        has_single_words=True,
        header=options.header,
    )
    rows = [row for row in head.sample if not row.cells[0].startswith("#")] or head.sample
    if head.separator == "\t" and not head.header and not options.names_columns:
        rows = [row._replace(cells=without_empty_cells(row.cells)) for row in rows]
        if rows and all(" " in row.cells[0] and is_tag(row.cells[0].split()[-1]) for row in rows):
            return _head_of(name, [line.replace("\t", " ") for line in lines], options)  # word POS<TAB>label
    return replace(head, sample=rows)


def _is_table(head: Head, options: TableOptions, needs_labels: bool, has_slashes: bool) -> bool:
    """Tell rows from sentences, in a file that has no header."""
    rows = [row for row in head.sample if len(row.cells) >= head.width and not any(row.cells[head.width :])]
    share = len(rows) / max(len(head.sample), 1)
    lasts = [row.cells[head.width - 1] for row in rows]
    if head.separator == "\t" and share > 0.8:
        return not has_slashes and most(lasts, lambda cell: cell.count(" ") < 2)
    if has_slashes or needs_labels:
        return not has_slashes and share >= 0.5
    if head.width == 1:
        are_sentences = most(lasts, ends_in_stop)
        return share > 0.8 and not options.tokenize and not are_sentences
    groups = 1 + sum(after.line > before.line + 1 for before, after in pairwise(rows))
    # A few sentences may well end in a name in capitals, but then their other words are no tags.
    tags = sum(most([row.cells[place] for row in rows], is_capital_tag) for place in range(1, head.width))
    has_tags = (
        most(lasts, is_tag, 0.9) and most(lasts, is_capital_tag) and (2 * tags >= head.width or len(rows) > 4)
    )
    is_numbered = are_token_numbers([row.cells[0] for row in rows])
    is_grouped = 1 < groups <= len(rows) / 2 and not most(lasts, lambda cell: cell[-1:] in STOPS)
    return len(rows) > 1 and ((share > 0.8 and has_tags) or (share == 1 and (is_numbered or is_grouped)))


def _is_list_of_words(head: Head) -> bool:
    """If some rows of a file with no tabs are a lone word, then each is one word, spaces and all."""
    return not head.header and any(len(row.cells) == 1 for row in head.sample)


def _layout_of_columns(head: Head, options: TableOptions) -> Layout:
    width, header = max(head.width, 1), head.names
    # The first row may be a header with names that we do not know.
    rows = head.sample[1:] if len(head.sample) > 3 and not head.header else head.sample
    cells = columns_of(rows, width)
    labels = LABEL._replace(given=options.label_column).places(header)
    if str(options.label_column).isdecimal():
        labels = [int(str(options.label_column)) - 1]
    given = _SENTENCE_ID._replace(given=options.sentence_column)
    sentences = _SENTENCE_ID.places(header) if given.given is None else [head.place(given) or 0]
    named_ids = [*sentences, *_DOCUMENT_ID.places(header)]

    def is_id(place: int) -> bool:
        return place in named_ids or are_sentence_ids(cells[place]) or are_token_numbers(cells[place])

    word = head.place(WORD._replace(given=options.word_column))
    if word is None:
        word = next((place for place in range(width) if place not in labels and not is_id(place)), 0)
    others = sorted({*range(word), *named_ids, *_OTHER_ID.places(header)} - {word, *labels})
    sentence_ids = [place for place in others if place in named_ids or are_sentence_ids(cells[place])]
    numbers = [place for place in others if place not in sentence_ids and are_token_numbers(cells[place])]
    return Layout(
        format="columns",
        head=head,
        width=width,
        word=word,
        token_numbers=max(numbers, default=None),
        sentence_ids=sentence_ids,
        is_positional=not head.header and not options.names_columns,
        breaks_at_blank_rows=set(sentences).isdisjoint(sentence_ids),
    )
