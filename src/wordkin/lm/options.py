"""The options of training, reading and using a language model."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from wordkin.classes.options import WORD_CLASSES, GivenClassesOptions
from wordkin.core.common_options import INPUT, InputOptions, Memory, ProgressOptions, RunOptions, Seed
from wordkin.core.options import Option
from wordkin.formats.options import ColumnName, Field
from wordkin.text.options import (
    KeptProseOptions,
    KeptTokenizerOptions,
    LineIsSentence,
    ProseOptions,
    WordOptions,
)

if TYPE_CHECKING:
    from wordkin.core.reading import FilePath
    from wordkin.counting.inputs import Text
    from wordkin.lm.model import LanguageModel
    from wordkin.lm.vocabulary import Vocab

Form = Literal["two-sided", "predictive", "conditional"]
ModelFormat = Literal["arpa", "wordkin"]

MAX_ORDER = 32
DEFAULT_SIZES = 30, 100, 300, 1000

_VOCABULARY = "Vocabulary"

Order = Annotated[int, Option(f"The length of the longest n-grams, up to {MAX_ORDER}.", 5, least=1)]
ClassForm = Annotated[
    Form,
    Option(
        "Where class models put classes in the place of words: on both sides, only in what they predict, "
        "or only in what they condition on.",
        "two-sided",
        heading=WORD_CLASSES,
    ),
]
ArpaEncoding = Annotated[
    str,
    Option(
        "The encoding of an ARPA file.", "utf-8", metavar="NAME", flags=("--arpa-encoding",), heading=INPUT
    ),
]


def sentences_option(default: int) -> Option:
    """Declare how many `sentences` to sample, which by default is more on the command line than in Python."""
    return Option("How many sentences to draw.", default, least=0, flags=("--sentences", "-n"))


SampleSize = Annotated[int, sentences_option(1)]


class LmUnitOptions(WordOptions, total=False):
    """The options that decide what a language model predicts."""

    characters: Annotated[
        bool, Option("Predict characters, and a mark for the end of each word.", False, heading=INPUT)
    ]


class LmTextOptions(LmUnitOptions, KeptTokenizerOptions, InputOptions, RunOptions, total=False):
    """The options of reading a text to score each of its lines."""


class LmEvaluationOptions(LmUnitOptions, KeptProseOptions, InputOptions, RunOptions, total=False):
    """The options of reading a text to measure its perplexity."""


class LmVocabularyOptions(TypedDict, total=False):
    """The options that choose the words that a language model knows."""

    vocab: Annotated[
        "Vocab | None",
        Option(
            "The words to know: a list, a table or another model.",
            default_in_words="those of the text",
            metavar="FILE",
            heading=_VOCABULARY,
        ),
    ]
    word_column: Annotated[
        ColumnName | None,
        Option("The name or number of the column of words in `vocab`.", metavar="NAME", heading=_VOCABULARY),
    ]
    min_count: Annotated[
        int,
        Option(
            "Train the words that are seen fewer times than this as <unk>.", 1, least=1, heading=_VOCABULARY
        ),
    ]


class LmMixtureOptions(GivenClassesOptions, total=False):
    """The options that add models of word classes to the model of words."""

    induce: Annotated[
        bool,
        Option(
            "Make classes from the text at several sizes, and mix in those that help.",
            False,
            heading=WORD_CLASSES,
        ),
    ]
    sizes: Annotated[
        Iterable[int] | int | None,
        Option(
            "The numbers of classes to try. This implies `induce=True`.",
            default_in_words=",".join(map(str, DEFAULT_SIZES)),
            metavar="N,N...",
            heading=WORD_CLASSES,
        ),
    ]
    form: ClassForm
    class_order: Annotated[
        int | None,
        Option("The order of the class models.", default_in_words="`order`", least=1, heading=WORD_CLASSES),
    ]
    words: Annotated[bool, Option("Keep the model of words in the mixture.", True, heading=WORD_CLASSES)]
    dev: Annotated[
        "Text | None",
        Option(
            "Other text, to fit the mixture's weights on.",
            default_in_words="slices of the training text",
            metavar="TEXT",
            repeats=True,
            heading=WORD_CLASSES,
        ),
    ]


class LmTrainingOptions(
    LmMixtureOptions, LmVocabularyOptions, LmUnitOptions, ProseOptions, InputOptions, RunOptions, total=False
):
    """The options of `train_lm`."""

    prune: Annotated[
        Iterable[int] | int | None,
        Option(
            "For each order, drop the n-grams that are seen at most this often. The last number holds for "
            "higher orders, so 0,0,1 drops those that are seen once from order 3 up.",
            metavar="N,N...",
        ),
    ]
    memory: Memory
    seed: Seed


class LmReadingOptions(ProgressOptions, total=False):
    """The options of `read_lm`."""

    encoding: ArpaEncoding


class LmComparisonOptions(LmTextOptions, total=False):
    """The options of scoring each line of a text, by one model or against a second."""

    general: Annotated[
        "LanguageModel | FilePath | None",
        Option(
            "A model of general text, to give the Moore-Lewis difference from. It is lower for text that is "
            "more like the first model's.",
            metavar="MODEL",
        ),
    ]


class LmDocumentOptions(LmComparisonOptions, total=False):
    """The options of scoring whole documents."""

    line_is_sentence: LineIsSentence


class LmPredictionOptions(LmDocumentOptions, total=False):
    """The options of writing a text's scores."""

    field: Field
    words: Annotated[
        bool, Option("Write a number for each word, and one for the end of the sentence.", False)
    ]
    json: Annotated[bool, Option("Write each line's words and their scores as a JSON object.", False)]


class LmSamplingOptions(TypedDict, total=False):
    """The options of drawing random sentences."""

    prompt: Annotated[
        Sequence[str] | None, Option("The words that each sentence starts with.", metavar="WORDS")
    ]
    max_words: Annotated[int, Option("Cut a sentence off after this many new words.", 1000, least=1)]
    seed: Seed
