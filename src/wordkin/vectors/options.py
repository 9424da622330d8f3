"""The options of building, reading, writing and searching word vectors."""

from typing import Annotated, Literal, TypedDict

from wordkin.core.common_options import InputEncoding, ProgressOptions
from wordkin.core.options import Option
from wordkin.counting.options import CountOptions

Weight = Literal["raw", "sqrt", "ppmi"]
VectorFormat = Literal["text", "binary"]

WIDEST_WINDOW = 100
MOST_SVD_DIMENSIONS = 1_000

_VECTORS = "The vectors"

NeighbourCount = Annotated[int, Option("How many of the nearest words to list.", 10, least=1)]


class EmbeddingOptions(TypedDict, total=False):
    """The options that turn counted words into vectors. Clustering uses their defaults."""

    window: Annotated[
        int,
        Option(
            f"Count neighbours up to this many words away, at most {WIDEST_WINDOW}. "
            "Saved counts allow only 1.",
            1,
            least=1,
            heading=_VECTORS,
        ),
    ]
    sides: Annotated[
        bool,
        Option("Count left and right neighbours apart.", True, heading=_VECTORS),
    ]
    contexts: Annotated[
        int,
        Option(
            "Tell this many of the commonest words apart as neighbours, and count all the others as one.",
            1_000,
            least=1,
            heading=_VECTORS,
        ),
    ]
    weight: Annotated[
        Weight,
        Option(
            "Use the counts themselves, their square roots, or positive pointwise mutual information.",
            "sqrt",
            heading=_VECTORS,
        ),
    ]
    dimensions: Annotated[
        int,
        Option(
            f"Reduce each vector by SVD to this many numbers, from 2 to {MOST_SVD_DIMENSIONS:,}. "
            "With 0 there is no SVD.",
            50,
            least=0,
            flags=("--dimensions", "-d"),
            heading=_VECTORS,
        ),
    ]


class BuildVectorsOptions(EmbeddingOptions, CountOptions, total=False):
    """The options of `build_vectors`."""


class ReadVectorsOptions(ProgressOptions, total=False):
    """The options of `read_vectors`."""

    encoding: InputEncoding
