"""The options of reading a finite model."""

from typing import Annotated

from wordkin.core.common_options import INPUT, InputOptions
from wordkin.core.options import Option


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
