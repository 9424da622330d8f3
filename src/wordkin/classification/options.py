"""The options of training and using a classifier."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.classes.options import UnlabeledOptions
from wordkin.core.common_options import INPUT, TRAINING, InputOptions, RunOptions, Threads
from wordkin.core.options import Option
from wordkin.formats.options import Header, LabelColumn, TextColumn
from wordkin.loglinear.options import Optimizer, TrainerOptions, l2_option, optimizer_option
from wordkin.text.options import KeptTokenizerOptions

if TYPE_CHECKING:
    from wordkin.classification.texts import LabelledTexts

ClassifierModel = Literal["maxent", "nb", "lm"]
TextFormat = Literal["tsv", "csv", "fasttext"]

LONGEST_NGRAM = 3
DEFAULT_L2 = 0.1

_MODEL = "The model"

TopFeatures = Annotated[int, Option("The most features to list for each label.", 10, least=1)]


class TextFileOptions(InputOptions, total=False):
    """The options of reading texts from the lines of a file, or from a column of a table."""

    text_column: TextColumn
    header: Header


class LabelledTextOptions(TextFileOptions, total=False):
    """The options of reading texts with their labels."""

    label_column: LabelColumn
    input_format: Annotated[
        TextFormat | None, Option("The layout of the input.", default_in_words="as it looks", heading=INPUT)
    ]


class ClassifierEvaluationOptions(LabelledTextOptions, KeptTokenizerOptions, total=False):
    """The options of evaluating a classifier."""

    threads: Threads


class TextStreamOptions(TextFileOptions, KeptTokenizerOptions, total=False):
    """The options of classifying the texts in some files, as a stream."""

    threads: Threads


class ClassifyFilesOptions(TextStreamOptions, total=False):
    """The options of writing a label for each text in some files."""

    confidence: Annotated[bool, Option("Add a tab and the label's probability.", False)]
    json: Annotated[bool, Option("Write a line of JSON for each text, with every probability.", False)]


class _ClassifierModelOptions(TypedDict, total=False):
    """The options that choose a model and its features."""

    model: Annotated[
        ClassifierModel,
        Option(
            "The kind of model: logistic regression (maxent), naive Bayes (nb), "
            "or a language model for each label (lm).",
            "maxent",
            heading=_MODEL,
        ),
    ]
    ngrams: Annotated[
        int, Option(f"The most words in an n-gram, up to {LONGEST_NGRAM}.", 2, least=1, heading=_MODEL)
    ]
    bernoulli: Annotated[
        bool,
        Option(
            "With `model='nb'`, use the presence and absence of features, and not their counts.",
            False,
            heading=_MODEL,
        ),
    ]


class ClassifierOptions(
    _ClassifierModelOptions, UnlabeledOptions, TrainerOptions, LabelledTextOptions, RunOptions, total=False
):
    """The options of training a classifier."""

    # These three take the place of inherited options, whose defaults are those of taggers.
    tokenize: Annotated[bool, Option("Split punctuation off words.", True, heading=INPUT)]  # type: ignore[misc]
    optimizer: Annotated[Optimizer, optimizer_option("lbfgs")]
    l2: Annotated[float | None, l2_option(str(DEFAULT_L2))]

    dev: Annotated[
        "LabelledTexts | None",
        Option(
            "Labelled data that tells training when to stop.", metavar="DATA", repeats=True, heading=TRAINING
        ),
    ]
    dev_labels: Annotated[
        Iterable[str] | None, Option("The labels of `dev`, if that is texts in memory.", in_python_only=True)
    ]
