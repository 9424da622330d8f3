"""The options by which a tagger is given lists of names and word vectors."""

from typing import TYPE_CHECKING, Annotated, TypedDict

from wordkin.core.options import Option

if TYPE_CHECKING:
    from collections.abc import Sequence

    from wordkin.core.reading import FilePath
    from wordkin.tagging.resources.gazetteer_reading import NameList
    from wordkin.vectors.word_vectors import WordVectors

FEATURES = "Features"


class ResourceOptions(TypedDict, total=False):
    """These are the options that give a tagger lexical resources, which it keeps in its file."""

    gazetteer: Annotated[
        "NameList | Sequence[NameList] | None",
        Option(
            "A list of names for tagging entities, with one on each line and any type after a tab.",
            metavar="FILE",
            repeats=True,
            heading=FEATURES,
        ),
    ]
    vectors: Annotated[
        "WordVectors | FilePath | None",
        Option(
            "Word vectors for tagging, in the format of word2vec, fastText or GloVe.",
            metavar="FILE",
            heading=FEATURES,
        ),
    ]
