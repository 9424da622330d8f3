"""Which columns of a `Document` a tagger reads, and which one has its labels."""

from collections.abc import Sequence
from itertools import count, takewhile
from typing import Any

from wordkin.core.errors import InputError, excerpt
from wordkin.formats import conllu
from wordkin.formats.layouts import LABEL
from wordkin.formats.options import ColumnName
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.label_columns import MISC_KEY, InputColumns
from wordkin.text.columns import NO_VALUE, Column
from wordkin.text.document import Document, sentences_in


def column_named(document: Document, name: str) -> str:
    """Give a document's name for a tagger's column, which may be a number or a name from CoNLL-U."""
    if name in document.columns:
        return name
    if name in map(str, range(1, len(conllu.COLUMNS) + 1)):
        name = conllu.COLUMNS[int(name) - 1]
    name = match[1] if (match := MISC_KEY(name)) else name
    in_other_case = (each for each in document.columns if each.lower() == name.lower())
    return next(in_other_case, conllu.name_in_document(name))


def labels_in(document: Document, name: str) -> Column | None:
    """Read the column of a name, or else that key in MISC. There may be neither."""
    name = column_named(document, name)
    return document.columns[name] if name in document.columns else key_in_misc(document, name)


def key_in_misc(document: Document, name: str) -> Column | None:
    """Read the key in MISC that stands for a column, if any word has it."""
    misc, key = document.columns["misc"], conllu.name_in_conllu(name)
    values = misc.mapped(conllu.attributes_of(cell).get(key) or NO_VALUE for cell in misc.values)
    return values if values.is_given().any() else None


def likely_label_column(document: Document) -> str | None:
    """Choose the column to learn from, if the user has named none: a usual one, or else the only one."""
    others = [name for name in document.columns if name not in ("form", "misc")]
    if "upos" in others:
        return "upos"
    likeliest = [others[place] for place in LABEL.places(others)] or others
    return likeliest[0] if len(likeliest) == 1 else None


def input_columns_of(document: Document, named: Sequence[ColumnName]) -> InputColumns:
    """Choose a new tagger's input: the named columns, or else any `column2`, `column3` and so on."""
    if named:
        return InputColumns(1 + len(named), list(map(str, named)))
    numbered = takewhile(lambda number: f"column{number}" in document.columns, count(2))
    return InputColumns(max(numbered, default=1))


def input_names(document: Document, inputs: InputColumns) -> list[str]:
    """Name the columns that a tagger reads, and refuse a document that lacks any."""
    if not inputs.width:
        return []
    others = inputs.names or [f"column{number}" for number in range(2, inputs.width + 1)]
    names = ["form", *(column_named(document, name) for name in others)]
    for name in names:
        if name not in document.columns:
            raise InputError(
                f"The tagger reads the column {excerpt(name)}, which the document lacks. Add it with "
                "with_columns, or train with `words_only=True`."
            )
    return names


def tokens_in(document: Document, inputs: InputColumns) -> Tokens:
    """Gather the columns that a tagger reads."""
    return Tokens(sentences_in(document, input_names(document, inputs)))


def sentences_of(document: Document, inputs: InputColumns) -> list[list[Any]]:
    """List a document's sentences as a tagger takes them in memory: as words, or as tuples of columns."""
    sentences = tokens_in(document, inputs).sentences
    if len(sentences.columns) == 1:
        return sentences.split(sentences.words.tolist())
    return sentences.split(list(zip(*(column.tolist() for column in sentences.columns), strict=True)))
