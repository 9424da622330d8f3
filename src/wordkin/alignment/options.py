"""The options of training an aligner, and of making and using links."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.classes.options import WORD_CLASSES, ClassesEncoding, Pull
from wordkin.core.common_options import INPUT, TRAINING, AsIs, InputOptions, ProgressOptions, RunOptions, Seed
from wordkin.core.options import Option
from wordkin.text.options import LineIsSentence, Pretokenized, tokenizer_option

if TYPE_CHECKING:
    from wordkin.alignment.link_formats import GivenLinks
    from wordkin.classes.class_file import Classes
    from wordkin.core.reading import FilePath
    from wordkin.counting.inputs import Text
    from wordkin.formats.inputs import Files
    from wordkin.text.learned_tokenizer import GivenTokenizer

AlignmentModel = Literal["hmm", "diagonal", "ibm1"]
Heuristic = Literal["intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
Decoding = Literal["posterior", "itg", "forward", "reverse", Heuristic]

LONGEST_PHRASE = 20

_DECODING = "Choosing the links"


def _one_based_option(links: str) -> Option:
    return Option(f"The {links} count words from 1, and not from 0.", False, heading=INPUT)


def _classes_option(side: str) -> Option:
    return Option(
        f"Classes of the {side} words to use, such as a class file, in place of making new ones.",
        metavar="FILE",
        heading=WORD_CLASSES,
    )


def _unlabeled_option(side: str) -> Option:
    return Option(f"More text in the {side} language, or its counts.", metavar="TEXT", repeats=True)


SharedClassesToMake = Annotated[
    int | None,
    Option(
        "How many classes to make.",
        default_in_words="about the square root of the smaller vocabulary's size",
        least=2,
        flags=("--classes", "-c"),
    ),
]
OneBasedLinks = Annotated[bool, _one_based_option("links")]
OneBasedGold = Annotated[bool, _one_based_option("gold links")]
SymmetrizingMethod = Annotated[Heuristic, Option("How to join the two directions.", "grow-diag-final-and")]


class AlignerModelOptions(TypedDict, total=False):
    """The options that decide which model is fitted to a bitext."""

    model: Annotated[AlignmentModel, Option("The kind of model.", "hmm", heading=TRAINING)]
    epochs: Annotated[
        int | None,
        Option(
            "How many passes to make over the bitext. An HMM then makes one fewer again, with jumps.",
            default_in_words="3 to 5, by its size",
            least=1,
            heading=TRAINING,
        ),
    ]
    fertility: Annotated[
        bool | None,
        Option(
            "Have an HMM learn how many links each word tends to have.",
            default_in_words="only for a small bitext, which gains the most",
            heading=TRAINING,
        ),
    ]
    lowercase: Annotated[
        bool,
        Option("Compare words in lower case.", True, heading=TRAINING),
    ]
    jump_classes: Annotated[
        int,
        Option(
            "How many word classes to make on each side, for the HMM's jumps. 0 makes none.",
            30,
            least=0,
            heading=WORD_CLASSES,
        ),
    ]


class BitextReadingOptions(InputOptions, RunOptions, total=False):
    """The options of reading a bitext whose sides may be raw text."""

    tokenizer: Annotated[
        "GivenTokenizer | None",
        Option(
            "An annotator that splits both sides into words, or the one side that is in its script.",
            metavar="MODEL",
            heading=INPUT,
        ),
    ]
    source_tokenizer: Annotated["GivenTokenizer | None", tokenizer_option("the source side")]
    target_tokenizer: Annotated["GivenTokenizer | None", tokenizer_option("the target side")]


class AlignerTrainingOptions(AlignerModelOptions, BitextReadingOptions, total=False):
    """The options of training an aligner."""

    links: Annotated[
        "FilePath | None", Option("Also write the links of the bitext to this file.", metavar="FILE")
    ]
    source_classes: Annotated["Classes | None", _classes_option("source")]
    target_classes: Annotated["Classes | None", _classes_option("target")]
    classes_encoding: ClassesEncoding
    seed: Seed


class BitextClusteringOptions(BitextReadingOptions, total=False):
    """The options of making classes that the two languages of a bitext share."""

    pull: Pull
    source_unlabeled: Annotated["Text | None", _unlabeled_option("source")]
    target_unlabeled: Annotated["Text | None", _unlabeled_option("target")]
    links: Annotated[
        "GivenLinks | None",
        Option("Use these links of the bitext.", default_in_words="an aligner finds them", metavar="FILE"),
    ]
    one_based_links: OneBasedLinks
    lowercase: Annotated[bool, Option("Put all the text in lower case.", False, heading=INPUT)]
    min_count: Annotated[
        int,
        Option("Give no class to the words that are seen fewer times than this.", 1, least=1, heading=INPUT),
    ]
    line_is_sentence: LineIsSentence
    seed: Seed


class BitextFilteringOptions(BitextReadingOptions, total=False):
    """The options of dividing a bitext into good pairs and bad ones."""

    rejected: Annotated[
        "Files | None",
        Option(
            "Copy the rejected lines here. Give one for each file of the bitext.",
            metavar="FILE",
            repeats=True,
        ),
    ]
    scores: Annotated[
        "FilePath | None", Option("Write each pair's score on a line. Higher is better.", metavar="FILE")
    ]
    reasons: Annotated[
        "FilePath | None",
        Option("Write the line number and the reason of each rejected pair.", metavar="FILE"),
    ]
    threshold: Annotated[float, Option("The least score to keep. A higher threshold rejects more.", 0.0)]
    seed: Seed


class LinkDecodingOptions(TypedDict, total=False):
    """The options that decide which links a model's probabilities lead to."""

    decode: Annotated[Decoding, Option("How to choose the links.", "posterior", heading=_DECODING)]
    threshold: Annotated[
        float | None,
        Option(
            "A link's posterior probability must be above this. A lower threshold finds more links.",
            default_in_words="0.5 for posterior, 0.3 for itg, and otherwise 0.35",
            below=1,
            metavar="P",
            heading=_DECODING,
        ),
    ]


class AligningOptions(LinkDecodingOptions, BitextReadingOptions, total=False):
    """The options of aligning a bitext."""

    pretokenized: Pretokenized


class LinkWritingOptions(AligningOptions, total=False):
    """The options of aligning a bitext and writing its links."""

    format: Annotated[
        Literal["links", "html", "svg"] | None,
        Option(
            "Write a line of links for each pair, or draw its grid on a web page or in an image.",
            default_in_words="as the output's name ends (.html or .svg), or else links",
        ),
    ]
    words: Annotated[
        bool, Option("Write source ||| target ||| links, with the words that the links count.", False)
    ]
    posteriors: Annotated[bool, Option("Write each link as i-j:probability.", False)]
    scores: Annotated[
        bool, Option("End each line with a tab and the pair's log10 probability per word.", False)
    ]


class AlignerEvaluationOptions(LinkDecodingOptions, InputOptions, RunOptions, total=False):
    """The options of comparing a model's links with gold ones."""

    one_based_gold: OneBasedGold


class LinkScoringOptions(TypedDict, total=False):
    """The options of comparing any tool's links with gold ones."""

    one_based_links: OneBasedLinks
    one_based_gold: OneBasedGold
    as_is: AsIs


class LexiconOptions(TypedDict, total=False):
    """The options of listing the translations that a model has learned."""

    reverse: Annotated[bool, Option("Translate from target words to source words.", False)]
    top: Annotated[int, Option("The most translations to list for each word.", 10, least=1)]
    threshold: Annotated[float, Option("The least probability to list.", 0.01, below=1, metavar="P")]


class SymmetrizingOptions(TypedDict, total=False):
    """The options of reading the links of two directions."""

    one_based_forward: Annotated[bool, _one_based_option("forward links")]
    one_based_reverse: Annotated[bool, _one_based_option("reverse links")]
    as_is: AsIs


class PhraseTableOptions(InputOptions, ProgressOptions, total=False):
    """The options of extracting phrase pairs."""

    max_length: Annotated[int, Option(f"The most words in a phrase, up to {LONGEST_PHRASE}.", 7, least=1)]
    one_based_links: OneBasedLinks
