"""The options of reading a finite model."""

from typing import Annotated, Literal

from wordkin.core.common_options import INPUT, InputOptions
from wordkin.core.options import Option
from wordkin.semantics.logic.numerals import DecimalMark

DecimalMarkName = Literal["point", "comma"]
DECIMAL_MARKS: dict[DecimalMarkName | None, DecimalMark | None] = {"point": ".", "comma": ",", None: None}


class WorldOptions(InputOptions, total=False):
    """The options of anything that reads a finite model."""

    header: Annotated[
        bool | None,
        Option(
            "Whether each of a model's tables starts with a header.",
            default_in_words="none, if that is plain, and otherwise you must say",
            heading=INPUT,
        ),
    ]
    wide: Annotated[
        bool,
        Option(
            "Read a folder's tables as one table is read, with an entity in each row and a relation in each "
            "column.",
            False,
            heading=INPUT,
        ),
    ]
    key_column: Annotated[
        str | None,
        Option(
            "The heading of the column that names each row of a wide table.",
            default_in_words="the first column",
            metavar="NAME",
            heading=INPUT,
        ),
    ]
    decimal_mark: Annotated[
        DecimalMarkName | None,
        Option(
            "The decimal mark of a table's numbers that could be read two ways, such as 1,500.",
            default_in_words="that of a wide table's other numbers, and otherwise you must say",
            heading=INPUT,
        ),
    ]
