"""The options of training and using a classifier."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.classes.options import UnlabeledOptions
from wordkin.core.common_options import (
    INPUT,
    TRAINING,
    InputOptions,
    MistakeOptions,
    RunOptions,
    Threads,
    ToLabelOptions,
)
from wordkin.core.options import Option
from wordkin.formats.options import ColumnName, Field, Header, LabelColumn, TextColumn
from wordkin.loglinear.options import Optimizer, TrainerOptions, l2_option, optimizer_option
from wordkin.text.options import KeptTokenizerOptions

if TYPE_CHECKING:
    from wordkin.classification.labelled_texts import LabelledTexts
    from wordkin.classification.labels import GivenLabels

ClassifierModel = Literal["stack", "maxent", "nb", "lm"]
TextFormat = Literal["tsv", "csv", "fasttext"]
ClassWeight = str | Sequence[str] | Mapping[str, float]

LONGEST_NGRAM = 3
DEFAULT_L2 = 0.1

_MODEL = "The model"

TopFeatures = Annotated[int, Option("The most features to list for each label.", 10, least=1)]


class TextFileOptions(InputOptions, total=False):
    """The options of reading texts from the lines of a file, from a column of a table, or from JSON."""

    text_column: TextColumn
    header: Header
    field: Field


class LabelledTextOptions(TextFileOptions, total=False):
    """The options of reading texts with their labels."""

    label_column: LabelColumn
    label_separator: Annotated[
        str | None,
        Option(
            "What separates the labels in a cell, if a text may have several.", metavar="MARK", heading=INPUT
        ),
    ]
    label_names: Annotated[
        Iterable[str] | None,
        Option(
            "The label of each column of an indicator matrix.",
            default_in_words="those of a data frame, or else '0', '1' and so on",
            in_python_only=True,
        ),
    ]
    input_format: Annotated[
        TextFormat | None, Option("The layout of the input.", default_in_words="as it looks", heading=INPUT)
    ]


class ClassifierEvaluationOptions(MistakeOptions, LabelledTextOptions, KeptTokenizerOptions, total=False):
    """The options of evaluating a classifier."""

    threads: Threads


class TextStreamOptions(TextFileOptions, KeptTokenizerOptions, total=False):
    """The options of classifying the texts in some files, as a stream."""

    threads: Threads


class ClassifyFilesOptions(ToLabelOptions, TextStreamOptions, total=False):
    """The options of writing a label for each text in some files."""

    confidence: Annotated[bool, Option("Add a tab and its probability after each label.", False)]
    json: Annotated[bool, Option("Write a line of JSON for each text, with every probability.", False)]


class _ClassifierModelOptions(TypedDict, total=False):
    """The options that choose a model and its features."""

    model: Annotated[
        ClassifierModel | None,
        Option(
            "The kind of model: a blend of SVMs and naive Bayes on words and characters (stack), "
            "logistic regression (maxent), naive Bayes (nb), or a language model for each label (lm).",
            default_in_words="stack, or maxent if one of its own options is given",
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


class _WeightOptions(TypedDict, total=False):
    """The options that make some labels or some texts count for more than others."""

    class_weight: Annotated[
        ClassWeight | None,
        Option(
            "What to multiply the odds of labels by: a factor such as spam=5, or balanced.",
            metavar="LABEL=X",
            repeats=True,
            heading=TRAINING,
        ),
    ]
    weight_column: Annotated[
        ColumnName | None,
        Option("The column or field that says how much each text counts.", metavar="NAME", heading=INPUT),
    ]
    sample_weight: Annotated[
        Iterable[float] | None, Option("How much each text in memory counts.", in_python_only=True)
    ]


class ClassifierOptions(
    _ClassifierModelOptions,
    _WeightOptions,
    UnlabeledOptions,
    TrainerOptions,
    LabelledTextOptions,
    RunOptions,
    total=False,
):
    """The options of training a classifier."""

    # These three take the place of inherited options, whose defaults are those of taggers.
    tokenize: Annotated[bool, Option("Split punctuation off words.", True, heading=INPUT)]  # type: ignore[misc]
    optimizer: Annotated[  # type: ignore[misc]
        Optimizer | None, replace(optimizer_option("lbfgs"), default=None, default_in_words="lbfgs")
    ]
    l2: Annotated[float | None, l2_option(str(DEFAULT_L2))]

    dev: Annotated[
        "LabelledTexts | None",
        Option(
            "Labelled data that a stack is blended on, and that tells maxent when to stop.",
            metavar="DATA",
            repeats=True,
            heading=TRAINING,
        ),
    ]
    dev_labels: Annotated[
        "GivenLabels | None", Option("The labels of `dev`, if that is texts in memory.", in_python_only=True)
    ]
