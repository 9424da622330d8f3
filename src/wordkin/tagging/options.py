"""The options of training, using and evaluating a tagger."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.classes.options import UnlabeledOptions
from wordkin.core.common_options import (
    INPUT,
    TRAINING,
    MistakeOptions,
    ProgressOptions,
    RunOptions,
    ToLabelOptions,
)
from wordkin.core.options import Option
from wordkin.formats.options import TableOptions
from wordkin.loglinear.options import TrainerOptions, dropout_option
from wordkin.tagging.resources.options import FEATURES, ResourceOptions
from wordkin.text.options import KeptProseOptions, TokenizeAsTrained

if TYPE_CHECKING:
    from wordkin.tagging.reading import TaggedData
    from wordkin.tagging.tokens import Labels

TaggerKind = Literal["crf", "memm", "maxent", "hmm"]

MOST_NBEST = 1000

TopTaggerFeatures = Annotated[int, Option("The most features to list for each label or word.", 5, least=1)]

LabelsInConllu = Annotated[
    str | None,
    Option(
        "Where CoNLL-U or a document has the labels: upos, xpos, feats, a key in MISC, or a further column.",
        default_in_words="upos, or as in training",
        metavar="NAME",
        heading=INPUT,
    ),
]


class LabelledDataOptions(TableOptions, total=False):
    """The options of reading labelled sentences."""

    column: LabelsInConllu


class TaggerEvaluationOptions(MistakeOptions, LabelledDataOptions, total=False):
    """The options of `Tagger.evaluate`."""


class TaggerExplanationOptions(TableOptions, total=False):
    """The options of `Tagger.explain`."""

    names_from: Annotated[
        "TaggedData | None",
        Option(
            "Sentences from which to name the features of the whole model. The training data names them all.",
            default_in_words="the words that the model holds",
            metavar="DATA",
            repeats=True,
        ),
    ]


class TaggerFittingOptions(TrainerOptions, ProgressOptions, total=False):
    """The options of fitting a tagger to sentences that have been read."""

    model: Annotated[TaggerKind, Option("The kind of tagger.", "crf")]
    dropout: Annotated[float, dropout_option(0.25)]
    margin: Annotated[
        float,
        Option(
            "How far the right label must win in training. 0 is no margin.", 4, below=100, heading=TRAINING
        ),
    ]
    templates: Annotated[
        Sequence[str] | str,
        Option(
            "Features to add, such as 'suffix2[-1]+lower[0]'.",
            (),
            metavar="TERMS",
            flags=("--template",),
            repeats=True,
            heading=FEATURES,
        ),
    ]
    default_features: Annotated[
        bool, Option("Whether to use the usual features, besides any of `templates`.", True, heading=FEATURES)
    ]


class TaggerTrainingOptions(
    TaggerFittingOptions, ResourceOptions, UnlabeledOptions, LabelledDataOptions, RunOptions, total=False
):
    """The options of `train_tagger`."""

    words_only: Annotated[
        bool, Option("Ignore any input columns other than the words.", False, heading=FEATURES)
    ]
    dev: Annotated[
        "TaggedData | None",
        Option(
            "Labelled data that tells training when to stop.", metavar="DATA", repeats=True, heading=TRAINING
        ),
    ]
    dev_labels: Annotated[
        "Labels | None", Option("The labels of `dev`, if its sentences lack them.", in_python_only=True)
    ]
    states: Annotated[
        int | None,
        Option(
            "For an hmm: learn this many labels from the words alone, by Baum-Welch.",
            least=2,
            heading=TRAINING,
        ),
    ]


class TaggerAnnotationOptions(TypedDict, total=False):
    """The options of tagging a document or a file."""

    column: LabelsInConllu
    pinned: Annotated[bool, Option("Keep the input's labels, and tag only the words that have none.", False)]
    confidence: Annotated[bool, Option("Add the probability of each label.", False)]


class TaggerPredictionOptions(
    TaggerAnnotationOptions, ToLabelOptions, TableOptions, KeptProseOptions, RunOptions, total=False
):
    """The options of tagging files."""

    format: Annotated[
        Literal["html"] | None,
        Option(
            "Write a web page, with the tags under the words or the entities highlighted.",
            default_in_words="html if the output's name ends in .html, or else the input's own layout",
        ),
    ]
    json: Annotated[bool, Option("Write a JSON object for each sentence.", False)]
    nbest: Annotated[
        int | None,
        Option(f"Write JSON, with this many of the best labellings, up to {MOST_NBEST:,}.", least=1),
    ]
    tokenize: TokenizeAsTrained
