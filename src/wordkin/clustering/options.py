"""These are the options of finding word classes, and of scoring, cutting and extending them."""

from typing import TYPE_CHECKING, Annotated, Literal

from wordkin.classes.options import ClassesEncoding
from wordkin.core.common_options import RUNNING, Seed
from wordkin.core.options import Option
from wordkin.counting.options import CountOptions, LargeCountOptions

if TYPE_CHECKING:
    from collections.abc import Iterable

    from wordkin.classes.class_file import Classes
    from wordkin.core.reading import FilePath
    from wordkin.counting.inputs import Text
    from wordkin.vectors.word_vectors import WordVectors

Method = Literal[
    "exchange", "brown", "predictive", "bidirectional", "conditional", "kmeans", "gmm", "agglomerative"
]
Effort = Literal["fast", "normal", "best"]
Linkage = Literal["single", "complete", "average", "centroid"]
Metric = Literal["cosine", "euclidean"]

# The options themselves default to None, so that a method which does not take them can tell if they are set.
DEFAULT_LINKAGE: Linkage = "average"
DEFAULT_METRIC: Metric = "cosine"

_EXCHANGE = "For exchange, predictive, bidirectional and conditional"
_VECTORS = "For kmeans, gmm and agglomerative"

ClassesToMake = Annotated[
    int | None,
    Option(
        "How many classes to make.",
        default_in_words="as many as `init` has, or else about the square root of the vocabulary's size",
        least=2,
        flags=("--classes", "-c"),
    ),
]
ClassesToLeave = Annotated[
    int | None,
    Option("How many classes to leave.", default_in_words="all", least=1, flags=("--classes", "-c")),
]
SearchEffort = Annotated[Effort, Option("How long to search.", "normal", heading=_EXCHANGE)]


class ClusterOptions(LargeCountOptions, total=False):
    """These are the options of `cluster`."""

    method: Annotated[Method, Option("How to find the classes.", "exchange")]
    effort: SearchEffort
    spelling: Annotated[
        bool, Option("Let suffixes, capitals and digits help to place rare words.", False, heading=_EXCHANGE)
    ]
    init: Annotated[
        "Classes | None",
        Option("Start from these classes, such as a class file.", metavar="CLASSES", heading=_EXCHANGE),
    ]
    vectors: Annotated[
        "WordVectors | FilePath | None",
        Option(
            "Cluster these word vectors, such as a word2vec or GloVe file.",
            default_in_words="they are built from the text",
            metavar="FILE",
            heading=_VECTORS,
        ),
    ]
    linkage: Annotated[
        Linkage | None,
        Option(
            "How agglomerative clustering measures the distance between two classes.",
            default_in_words=DEFAULT_LINKAGE,
            heading=_VECTORS,
        ),
    ]
    metric: Annotated[
        Metric | None,
        Option(
            "How agglomerative clustering measures the distance between two words.",
            default_in_words=DEFAULT_METRIC,
            heading=_VECTORS,
        ),
    ]
    classes_encoding: ClassesEncoding
    seed: Seed
    checkpoint: Annotated[
        "FilePath | None",
        Option(
            "Save progress in this file, and go on from it if it exists.", metavar="FILE", heading=RUNNING
        ),
    ]


class ClassesAndTextOptions(CountOptions, total=False):
    """These are the options of a function that reads classes, and counts a text to go with them."""

    classes_encoding: ClassesEncoding


class ClassScoreOptions(ClassesAndTextOptions, total=False):
    """These are the options of `score_classes`."""

    heldout: Annotated[
        "Text | None",
        Option(
            "Also measure the perplexity of this text, which the classes were not made from.",
            metavar="TEXT",
            repeats=True,
        ),
    ]
    gold: Annotated[
        "FilePath | Iterable[FilePath] | None",
        Option("Compare the classes with the UPOS tags of CoNLL-U files.", metavar="CONLLU", repeats=True),
    ]
