"""The options by which a model is given word classes, or raw text to make them from."""

from typing import TYPE_CHECKING, Annotated, TypedDict

from wordkin.core.common_options import INPUT
from wordkin.core.options import Option

if TYPE_CHECKING:
    from collections.abc import Sequence

    from wordkin.classes.class_file import Classes
    from wordkin.counting.inputs import Text

WORD_CLASSES = "Word classes"

ClassesEncoding = Annotated[
    str, Option("The encoding of the class file.", "utf-8", metavar="NAME", heading=INPUT)
]


class GivenClassesOptions(TypedDict, total=False):
    """The options of a model that can use classes which were made earlier."""

    classes: Annotated[
        "Classes | Sequence[Classes]",
        Option(
            "Word classes to use, such as a class file.",
            (),
            metavar="FILE",
            repeats=True,
            heading=WORD_CLASSES,
        ),
    ]
    classes_encoding: ClassesEncoding


class UnlabeledOptions(GivenClassesOptions, total=False):
    """The options of a model that can also make its own classes from raw text."""

    unlabeled: Annotated[
        "Text | None",
        Option(
            "Raw text or counts to learn classes from.", metavar="TEXT", repeats=True, heading=WORD_CLASSES
        ),
    ]
    tokenize: Annotated[
        bool | None,
        Option(
            "Whether to split punctuation off the words of `unlabeled`.",
            default_in_words="only if it is raw prose",
            heading=WORD_CLASSES,
        ),
    ]
