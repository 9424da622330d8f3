"""The options of training and using an annotator, and of tokenizing."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.classes.options import WORD_CLASSES, GivenClassesOptions
from wordkin.core.common_options import INPUT, InputOptions, RunOptions, Seed, Threads
from wordkin.core.options import Option
from wordkin.tagging.resources.options import ResourceOptions

if TYPE_CHECKING:
    from wordkin.formats.inputs import Files
    from wordkin.tagging.reading import TaggedData
    from wordkin.text.learned_tokenizer import GivenTokenizer

AnnotationFormat = Literal["conllu", "json", "html", "svg"]
AnnotationInput = Literal["conllu", "text"]
AnnotatorEffort = Literal["normal", "best"]


class AnnotatorTrainingOptions(GivenClassesOptions, ResourceOptions, InputOptions, RunOptions, total=False):
    """These are the options of `train_annotator`."""

    entities: Annotated[
        "TaggedData | None",
        Option("Sentences with labels such as B-PER, to learn entities from.", metavar="FILE", repeats=True),
    ]
    unlabeled: Annotated[
        "Files | None",
        Option("Raw text to learn classes from.", metavar="TEXT", repeats=True, heading=WORD_CLASSES),
    ]
    effort: Annotated[
        AnnotatorEffort,
        Option("best adds a neural network, for better trees and tags in more time.", "normal"),
    ]
    seed: Seed


class SegmentingOptions(TypedDict, total=False):
    """This is the option of finding the sentences of raw text."""

    line_is_sentence: Annotated[
        bool,
        Option("Take each line as a sentence, and not a line break as a space.", False, heading=INPUT),
    ]


class AnnotatorPredictionOptions(SegmentingOptions, InputOptions, RunOptions, total=False):
    """These are the options of `Annotator.predict`."""

    format: Annotated[
        AnnotationFormat | None,
        Option(
            "Write CoNLL-U, a line of JSON for each paragraph, a web page, or an image of the trees.",
            default_in_words="as the output's name ends (.json, .jsonl, .html or .svg), or else conllu",
        ),
    ]
    input_format: Annotated[
        AnnotationInput | None, Option("What the input is.", default_in_words="as it looks", heading=INPUT)
    ]


class AnnotatorEvaluationOptions(InputOptions, total=False):
    """These are the options of `Annotator.evaluate`."""

    threads: Threads


class TokenizingOptions(SegmentingOptions, InputOptions, RunOptions, total=False):
    """These are the options of `tokenize`."""

    tokenizer: Annotated[
        "GivenTokenizer | None",
        Option(
            "An annotator, whose way of splitting text is used.",
            default_in_words="rules that need no training",
            metavar="MODEL",
        ),
    ]
