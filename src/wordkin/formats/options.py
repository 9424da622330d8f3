"""The options that say how a table is laid out."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from wordkin.core.common_options import INPUT, InputOptions
from wordkin.core.options import Option
from wordkin.text.options import ProseOptions

ColumnName = str | int
"""A column is named as in the header, or by its number from 1."""


def _column_option(holds: str) -> Option:
    return Option(f"The name or number of the column of {holds}.", metavar="NAME", heading=INPUT)


WordColumn = Annotated[ColumnName | None, _column_option("words")]
LabelColumn = Annotated[ColumnName | None, _column_option("labels")]
TextColumn = Annotated[ColumnName | None, _column_option("texts")]
SentenceColumn = Annotated[ColumnName | None, _column_option("sentence ids")]
Field = Annotated[
    str | None,
    Option("Read JSON Lines, and take each text from this field.", metavar="NAME", heading=INPUT),
]
Header = Annotated[
    bool | None,
    Option("Whether a table starts with a header.", default_in_words="its names tell", heading=INPUT),
]


TableFormat = Literal["conllu", "columns", "text"]
DocumentFormat = Literal["conllu", "columns", "json", "html", "svg"]


class TokenFileOptions(InputOptions, total=False):
    """The options that say where the words and sentences are in a file of tokens."""

    input_format: Annotated[
        TableFormat | None, Option("The layout of the input.", default_in_words="as it looks", heading=INPUT)
    ]
    word_column: WordColumn
    sentence_column: SentenceColumn
    header: Header


class TableOptions(TokenFileOptions, total=False):
    """The options that say what every column is in a file of tokens."""

    label_column: LabelColumn
    feature_columns: Annotated[
        Sequence[ColumnName],
        Option(
            "The names or numbers of further columns to read as input.",
            (),
            metavar="NAME",
            flags=("--feature-column",),
            repeats=True,
            heading=INPUT,
        ),
    ]


class DocumentReadingOptions(TokenFileOptions, ProseOptions, total=False):
    """The options of reading a `Document`."""

    tokenize: Annotated[
        bool | None,
        Option(
            "Whether to split all punctuation off the words of text, or none.",
            default_in_words="raw prose has the marks around its words split off",
            heading=INPUT,
        ),
    ]


class DocumentWritingOptions(TypedDict, total=False):
    """The option of writing a `Document`."""

    format: Annotated[
        DocumentFormat | None,
        Option(
            "The format of the file.",
            default_in_words="as its name ends (.tsv, .json, .jsonl, .html or .svg), or else CoNLL-U",
        ),
    ]
