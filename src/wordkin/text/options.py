"""The options that decide what counts as a word."""

from typing import Annotated, TypedDict

from wordkin.core.common_options import INPUT
from wordkin.core.options import Option

TokenizeAsTrained = Annotated[
    bool | None,
    Option(
        "Whether to split all punctuation off words, or none.",
        default_in_words="raw prose is split as the training data was",
        heading=INPUT,
    ),
]


class WordOptions(TypedDict, total=False):
    """The options that change a text's words before they are counted or looked up."""

    lowercase: Annotated[bool, Option("Put the text in lower case.", False, heading=INPUT)]
    tokenize: Annotated[bool, Option("Split punctuation off words, for raw prose.", False, heading=INPUT)]
