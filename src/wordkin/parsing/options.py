"""The options of training, using and evaluating a parser."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.classes.options import UnlabeledOptions
from wordkin.core.common_options import (
    TRAINING,
    InputOptions,
    MistakeOptions,
    RunOptions,
    Seed,
    Threads,
    ToLabelOptions,
)
from wordkin.core.options import Option
from wordkin.formats.options import TokenFileOptions
from wordkin.text.options import KeptProseOptions, TokenizeAsTrained

if TYPE_CHECKING:
    from wordkin.parsing.treebank import Trees

ParserOrder = Literal[1, 2]
TreeDecoding = Literal["auto", "eisner", "mst"]
TreeFormat = Literal["conllu", "tree", "html", "svg"]

FIRST_ORDER_EPOCHS, SECOND_ORDER_EPOCHS = 3, 5

Retag = Annotated[bool, Option("Ignore the input's tags, and use the parser's own.", False)]


class ParserFittingOptions(RunOptions, total=False):
    """The options of fitting a parser to a treebank that has been read."""

    order: Annotated[
        int,
        Option(
            "1 scores edges alone, and 2 also siblings and grandparents.", 2, metavar="1|2", heading=TRAINING
        ),
    ]
    decode: Annotated[
        TreeDecoding,
        Option(
            "eisner never crosses edges, mst may, and auto follows the treebank.", "auto", heading=TRAINING
        ),
    ]
    epochs: Annotated[
        int | None,
        Option(
            "The passes over the treebank for each order, or with `dev` the most.",
            default_in_words=f"{FIRST_ORDER_EPOCHS} and {SECOND_ORDER_EPOCHS}",
            least=1,
            heading=TRAINING,
        ),
    ]
    seed: Seed


class ParserTrainingOptions(ParserFittingOptions, UnlabeledOptions, InputOptions, total=False):
    """The options of `train_parser`."""

    dev: Annotated[
        "Trees | None",
        Option("Trees that tell training when to stop.", metavar="CONLLU", repeats=True, heading=TRAINING),
    ]


class ParserAnnotationOptions(TypedDict, total=False):
    """The options of parsing a document or a file."""

    retag: Retag
    confidence: Annotated[bool, Option("Add the probability of each word's head.", False)]


class ParserPredictionOptions(
    ParserAnnotationOptions, ToLabelOptions, TokenFileOptions, KeptProseOptions, RunOptions, total=False
):
    """The options of parsing files."""

    format: Annotated[
        TreeFormat | None,
        Option(
            "Write CoNLL-U, or draw each tree in text, on a web page or in an image.",
            default_in_words="as the output's name ends (.html or .svg), or else conllu",
        ),
    ]
    tokenize: TokenizeAsTrained


class GoldTreeOptions(MistakeOptions, InputOptions, total=False):
    """The options of judging a parser by some trees, whichever tags it is given."""

    threads: Threads


class ParserEvaluationOptions(GoldTreeOptions, total=False):
    """The options of `Parser.evaluate`."""

    retag: Retag
