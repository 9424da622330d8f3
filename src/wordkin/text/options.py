"""The options that decide what counts as a word."""

from typing import TYPE_CHECKING, Annotated, TypedDict

from wordkin.core.common_options import INPUT
from wordkin.core.options import Option

if TYPE_CHECKING:
    from wordkin.text.learned_tokenizer import GivenTokenizer

TokenizeAsTrained = Annotated[
    bool | None,
    Option(
        "Whether to split all punctuation off words, or none.",
        default_in_words="raw prose is split as the training data was",
        heading=INPUT,
    ),
]


class WordOptions(TypedDict, total=False):
    """The options that change a text's words before they are counted or looked up."""

    lowercase: Annotated[bool, Option("Put the text in lower case.", False, heading=INPUT)]
    tokenize: Annotated[bool, Option("Split punctuation off words, for raw prose.", False, heading=INPUT)]


def tokenizer_option(what: str, default_in_words: str = "") -> Option:
    """Declare an option that names the annotator with which to split some text."""
    return Option(
        f"An annotator that splits {what} into words, in any script.",
        default_in_words=default_in_words,
        metavar="MODEL",
        heading=INPUT,
    )


LineIsSentence = Annotated[
    bool,
    Option("Where raw text is split into sentences, take each line as one.", False, heading=INPUT),
]
Pretokenized = Annotated[
    bool,
    Option(
        "The input is split into words already, so leave the model's tokenizer unused.", False, heading=INPUT
    ),
]


class TokenizerOptions(TypedDict, total=False):
    """The option of splitting each line of raw text with an annotator."""

    tokenizer: Annotated["GivenTokenizer | None", tokenizer_option("raw text")]


class ProseOptions(TokenizerOptions, total=False):
    """The options of splitting raw text with an annotator, into sentences too."""

    line_is_sentence: LineIsSentence


class KeptTokenizerOptions(TypedDict, total=False):
    """The options of splitting each line of raw text for a model, which may keep a tokenizer."""

    tokenizer: Annotated["GivenTokenizer | None", tokenizer_option("raw text", "the model's own, if any")]
    pretokenized: Pretokenized


class KeptProseOptions(KeptTokenizerOptions, total=False):
    """The options of splitting raw text for a model, into sentences too."""

    line_is_sentence: LineIsSentence
