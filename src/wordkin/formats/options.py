"""The options that say how a table is laid out."""

from typing import Annotated

from wordkin.core.common_options import INPUT
from wordkin.core.options import Option

ColumnName = str | int
"""A column is named as in the header, or by its number from 1."""


def _column_option(holds: str) -> Option:
    return Option(f"The name or number of the column of {holds}.", metavar="NAME", heading=INPUT)


WordColumn = Annotated[ColumnName | None, _column_option("words")]
LabelColumn = Annotated[ColumnName | None, _column_option("labels")]
TextColumn = Annotated[ColumnName | None, _column_option("texts")]
SentenceColumn = Annotated[ColumnName | None, _column_option("sentence ids")]
Header = Annotated[
    bool | None,
    Option("Whether a table starts with a header.", default_in_words="its names tell", heading=INPUT),
]
