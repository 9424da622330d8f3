"""The options of transferring a model to another language."""

from typing import TYPE_CHECKING, Annotated, TypedDict

from wordkin.alignment.options import BitextReadingOptions
from wordkin.classes.options import WORD_CLASSES, GivenClassesOptions
from wordkin.core.common_options import Seed
from wordkin.core.options import Option

if TYPE_CHECKING:
    from wordkin.core.reading import FilePath
    from wordkin.formats.inputs import Files
    from wordkin.text.document import Document


class _OwnOptions(TypedDict, total=False):
    """The options that no other job has."""

    reverse: Annotated[bool, Option("The model's language is the bitext's second, and not its first.", False)]
    labeled: Annotated[
        "Files | Document | None",
        Option("Labelled sentences of the new language, which count for more.", metavar="FILE", repeats=True),
    ]
    projected: Annotated[
        "FilePath | None",
        Option("Also write the partly labelled text to this file, to be corrected.", metavar="FILE"),
    ]


class TransferOptions(_OwnOptions, GivenClassesOptions, BitextReadingOptions, total=False):
    """The options of `transfer`."""

    unlabeled: Annotated[
        "Files | None",
        Option(
            "Raw text of the new language, to learn classes from.",
            metavar="TEXT",
            repeats=True,
            heading=WORD_CLASSES,
        ),
    ]
    seed: Seed
