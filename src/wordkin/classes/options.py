"""These are the options of class files, and those by which a model is given classes or text to make them."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.core.common_options import INPUT, InputOptions, RunOptions
from wordkin.core.options import Option
from wordkin.text.options import ProseOptions, TokenizerOptions, WordOptions

if TYPE_CHECKING:
    from collections.abc import Sequence

    from wordkin.classes.class_file import Classes
    from wordkin.counting.inputs import Text

WORD_CLASSES = "Word classes"

ClassFormat = Literal["tsv", "paths", "srilm"]

FormatToWrite = Annotated[
    ClassFormat,
    Option(
        "Write rows of a word and its class, wcluster's bit strings from a tree, or SRILM's classes.",
        "tsv",
        flags=("--format",),
    ),
]
ClassesEncoding = Annotated[
    str, Option("The encoding of the class file.", "utf-8", metavar="NAME", heading=INPUT)
]
Pull = Annotated[
    float,
    Option(
        "How hard a word is pulled toward the classes of its translations, against its own neighbours.",
        3.0,
        below=100,
    ),
]


class ApplyClassesOptions(WordOptions, TokenizerOptions, InputOptions, RunOptions, total=False):
    """These are the options of `apply_classes`."""

    unknown: Annotated[str, Option("A word that has no class becomes this label.", "<unk>", metavar="LABEL")]
    classes_encoding: ClassesEncoding


class GivenClassesOptions(TypedDict, total=False):
    """These are the options of a model that can use classes which were made earlier."""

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


class UnlabeledOptions(GivenClassesOptions, ProseOptions, total=False):
    """These are the options of a model that can make its own classes from raw text, and keep a tokenizer."""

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
