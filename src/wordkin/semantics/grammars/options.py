"""The options of reading a grammar, and of parsing sentences with it."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.core.common_options import AsIs
from wordkin.core.options import Option
from wordkin.semantics.logic.options import Unicode
from wordkin.semantics.worlds.options import WorldOptions
from wordkin.text.options import TokenizerOptions, WordOptions

if TYPE_CHECKING:
    from wordkin.core.reading import FilePath
    from wordkin.semantics.worlds.world import World


class GrammarOptions(TypedDict, total=False):
    """The options of reading a grammar, apart from its encoding."""

    as_is: AsIs


class ParseOutputOptions(TypedDict, total=False):
    """The options that say what to write for each sentence."""

    model: Annotated[
        "World | FilePath | None",
        Option(
            "Give each meaning's answer in this model, which is a .val file, a table or a folder of tables.",
            metavar="FILE",
        ),
    ]
    trees: Annotated[bool, Option("Write each derivation, with a line for each node.", False)]
    count: Annotated[bool, Option("Write only each sentence's number of parses.", False)]
    limit: Annotated[
        int | None,
        Option(
            "The most meanings or trees to write for a sentence. A weighted grammar's best come first.",
            default_in_words="10,000, or 10 of infinitely many",
            least=1,
        ),
    ]
    unicode: Unicode
    json: Annotated[bool, Option("Write a JSON object for each sentence.", False)]
    format: Annotated[
        Literal["text", "html", "svg"] | None,
        Option(
            "Write text, or draw each derivation on a web page or in an image.",
            default_in_words="as the output's name ends (.html or .svg), or else text",
        ),
    ]


class GrammarPredictOptions(ParseOutputOptions, WordOptions, TokenizerOptions, WorldOptions, total=False):
    """The options of parsing many sentences."""
