"""Telling how a file of tokens is laid out, from its first lines and the user's options alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from wordkin.core.errors import InputError
from wordkin.formats import conllu
from wordkin.formats.column_kinds import (
    are_sentence_ids,
    are_tags,
    are_token_numbers,
    check_words,
    is_capital_tag,
    is_tag,
    most,
)
from wordkin.formats.delimited import Head, Role, read_head
from wordkin.formats.guesses import LABEL_TO_CHECK, header_of_guesses
from wordkin.formats.inputs import first_lines
from wordkin.formats.options import TableFormat, TableOptions
from wordkin.formats.plain_text import refuse_other_formats, require_plain_text
from wordkin.formats.rows import columns_of
from wordkin.formats.unspaced_text import lacks_spaces
from wordkin.text.learned_tokenizer import Tokenizer
from wordkin.text.prose import STOPS, ends_in_stop, is_raw_prose

DOCUMENT_START = "-DOCSTART-"

WORD = Role("word_column", ("(word|token|form)s?|word_?form", "text"))
LABEL = Role(
    "label_column",
    (
        LABEL_TO_CHECK,
        "labels?",
        "tags?|(ner?|entity|iob2?|bio|gold)(_?(tag|label)s?)?|class|category|annotation",
        "([ux]?pos|chunk)(_?(tag|label)s?)?",
    ),
)
_NUMBER = "(ids?|idx|index|no|nr|num|number|#)"
_SENTENCE_ID = Role("sentence_column", (f"(sentence|sent|utterance)(_?{_NUMBER})?",))
_DOCUMENT_ID = Role("", (f"(document|doc)(_?{_NUMBER})?",))
_OTHER_ID = Role("", (f"(s|word|token|.+_)?{_NUMBER}",), is_telling=False)

_IS_WORD_AND_TAG = re.compile(r".+/[^/]+").fullmatch


class Layout(NamedTuple):
    """A layout says what kind of file holds some tokens, and what its columns are. They count from 0."""

    format: TableFormat
    head: Head
    width: int = 0
    """This is the number of columns."""
    word: int = 0
    """This column holds the words."""
    token_numbers: int | None = None
    """This column, if there is one, numbers the tokens of each sentence."""
    sentence_ids: Sequence[int] = ()
    """A sentence starts wherever one of these columns changes."""
    names: Sequence[str] = ()
    """These are the names of the columns of CoNLL-U, in lower case."""
    is_positional: bool = False
    """This is true if there is no header and no option, so that only their order tells the columns."""
    breaks_at_blank_rows: bool = True
    """A blank row ends a sentence, unless a column is named as that of the sentences."""
    has_slashes: bool = False
    """This is true of word/TAG text."""
    is_raw: bool = False
    """This is true of text whose punctuation is stuck to its words."""

    def conllu_place(self, column: str) -> int:
        """Find a column of CoNLL-U that the file must have."""
        if column not in self.names:
            raise InputError(f"{self.head.name}: its global.columns lack {column.upper()}. Add that column.")
        return self.names.index(column)

    def other_columns(self) -> list[int]:
        """List the columns that hold neither words nor ids, and that have a name if there is a header."""
        used, header = {self.word, self.token_numbers, *self.sentence_ids}, self.head.names
        return [place for place in range(self.width) if place not in used and (not header or header[place])]


def find_layout(
    name: str,
    start: bytes,
    options: TableOptions,
    *,
    needs_labels: bool,
    tokenize: bool | None,
    tokenizer: Tokenizer | None = None,
) -> Layout:
    """Tell the layout of the file that starts so.

    A file that could be either columns or text is taken for columns if the task `needs_labels`, and for
    text if the user has asked to `tokenize` it, or there is a `tokenizer` to split it.
    """
    lines = first_lines(start)
    if needs_labels and options["input_format"] != "conllu":
        options = options_for_header(options, header_of_guesses(lines))
    stated = options["input_format"]
    if stated == "conllu" or (not stated and conllu.is_conllu(lines)):
        return _conllu_layout(name, lines, options)
    is_checked = not stated and not options["as_is"]
    if is_checked:
        refuse_other_formats(name, lines, "but CoNLL-U, columns or plain text are needed here")
    head, words = _head_of(name, lines, options), " ".join(lines).split()
    has_slashes = most(words, _IS_WORD_AND_TAG, share=0.8)
    must_be_columns = stated == "columns" or names_columns(options) or head.header
    tokenize = tokenize or (tokenizer is not None and not _has_stops_as_rows(lines))
    if stated == "text" or not (must_be_columns or _is_table(head, needs_labels, has_slashes, tokenize)):
        if is_checked and not has_slashes:
            require_plain_text(
                name, start, "Name its column of words with `word_column`", tokenizer=tokenizer
            )
        is_raw = not has_slashes and is_raw_prose(words)
        return Layout("text", Head(name, None, None, []), has_slashes=has_slashes, is_raw=is_raw)
    if head.separator is None and must_be_columns and not needs_labels and _is_list_of_words(head):
        head = read_head(name, start, separator="\t", header=False)
    layout = _layout_of_columns(head, options)
    if not options["as_is"]:
        check_words(head, layout.word, layout.is_positional)
    return layout


def options_for_header(options: TableOptions, names: Sequence[str]) -> TableOptions:
    """Give the options by which to read a table with this header. Those of a table of guesses are fixed."""
    if LABEL_TO_CHECK not in names:
        return options
    features = names[1 : names.index(LABEL_TO_CHECK)]
    if sorted(map(str, options["feature_columns"])) == sorted(features):  # Then the user's order counts.
        features = list(map(str, options["feature_columns"]))
    return {
        **options,
        "input_format": "columns",
        "header": True,
        "word_column": 1,
        "sentence_column": None,
        "label_column": LABEL_TO_CHECK,
        "feature_columns": features,
    }


def names_columns(options: TableOptions) -> bool:
    """Tell whether the user has named any column."""
    given = options["word_column"], options["label_column"], options["sentence_column"]
    return any(column is not None for column in [*given, *options["feature_columns"]])


def without_empty_cells(cells: list[str]) -> list[str]:
    """Make tabs that line up columns count as one. An empty first cell stays, as a word may be a space."""
    return [cell for place, cell in enumerate(cells) if cell or place == 0]


def _conllu_layout(name: str, lines: list[str], options: TableOptions) -> Layout:
    if options["feature_columns"] or str(options["word_column"] or "form").lower() != "form":
        raise InputError(
            f"{name}: of CoNLL-U only FORM is input. Leave out `word_column` and `feature_columns`."
        )
    names = conllu.declared_columns(lines) or conllu.COLUMNS
    layout = Layout("conllu", Head(name, "\t", None, []), width=len(names), names=names)
    return layout._replace(word=layout.conllu_place("form"))


def _head_of(name: str, lines: list[str], options: TableOptions) -> Head:
    """Find the separator and the header that a file would have as a table, with its comments left out."""
    roles = [WORD._replace(given=options["word_column"]), LABEL._replace(given=options["label_column"])]
    text = "\n".join("" if line.startswith(("# ", DOCUMENT_START)) else line for line in lines)
    head = read_head(
        name,
        text.encode(),
        [*roles, _SENTENCE_ID._replace(given=options["sentence_column"]), _DOCUMENT_ID, _OTHER_ID],
        has_single_words=True,
        header=options["header"],
    )
    rows = [row for row in head.sample if not row.cells[0].startswith("#")] or head.sample
    if head.separator == "\t" and not head.header and not names_columns(options):
        rows = [row._replace(cells=without_empty_cells(row.cells)) for row in rows]
        if rows and all(" " in row.cells[0] and is_tag(row.cells[0].split()[-1]) for row in rows):
            return _head_of(name, [line.replace("\t", " ") for line in lines], options)  # word POS<TAB>label
    return replace(head, sample=rows)


def _is_table(head: Head, needs_labels: bool, has_slashes: bool, tokenize: bool | None) -> bool:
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
        return share > 0.8 and not tokenize and not are_sentences
    groups = 1 + sum(after.line > before.line + 1 for before, after in pairwise(rows))
    # A few sentences may well end in a name in capitals, but then their other words are no tags.
    tags = sum(most([row.cells[place] for row in rows], is_capital_tag) for place in range(1, head.width))
    has_tags = are_tags(lasts) and (2 * tags >= head.width or len(rows) > 4)
    is_numbered = are_token_numbers([row.cells[0] for row in rows])
    is_grouped = 1 < groups <= len(rows) / 2 and not most(lasts, lambda cell: cell[-1:] in STOPS)
    return len(rows) > 1 and ((share > 0.8 and has_tags) or (share == 1 and (is_numbered or is_grouped)))


def _has_stops_as_rows(lines: list[str]) -> bool:
    """Tell a word on each line from lines of raw text, where a full stop hardly ever stands alone."""
    stops = [line for line in map(str.strip, lines) if len(line) == 1 and line in STOPS]
    return len(stops) > 1 and not lacks_spaces("\n".join(lines))


def _is_list_of_words(head: Head) -> bool:
    """If some rows of a file with no tabs are a lone word, then each is one word, spaces and all."""
    return not head.header and any(len(row.cells) == 1 for row in head.sample)


def _layout_of_columns(head: Head, options: TableOptions) -> Layout:
    """Find which columns of a table hold the words, the sentence ids and the token numbers."""
    width, header = max(head.width, 1), head.names
    # The first row may be a header with names that we do not know.
    rows = head.sample[1:] if len(head.sample) > 3 and not head.header else head.sample
    cells = columns_of(rows, width)
    labels = LABEL._replace(given=options["label_column"]).places(header)
    if str(options["label_column"]).isdecimal():
        labels = [int(str(options["label_column"])) - 1]
    given = _SENTENCE_ID._replace(given=options["sentence_column"])
    sentences = _SENTENCE_ID.places(header) if given.given is None else [head.place(given) or 0]
    named_ids = [*sentences, *_DOCUMENT_ID.places(header)]

    def is_id(place: int) -> bool:
        return place in named_ids or are_sentence_ids(cells[place]) or are_token_numbers(cells[place])

    word = head.place(WORD._replace(given=options["word_column"]))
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
        is_positional=not head.header and not names_columns(options),
        breaks_at_blank_rows=set(sentences).isdisjoint(sentence_ids),
    )
