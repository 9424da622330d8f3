"""The figures that describe a counted text."""

from typing import NamedTuple


class TextSummary(NamedTuple):
    """The size of a counted text, and the options that it was counted with.

    Attributes:
        tokens: The length of the text in words, rare ones included.
        sentences: The number of sentences that are not empty.
        words: The number of distinct words that reach the minimum count.
        bigrams: The number of distinct pairs of adjacent words, once the rare words are counted as one.
            Pairs with a sentence boundary are included.
        rare_words: The number of distinct words under the minimum count.
        rare_tokens: How often those words occur, all together.
        min_count: The minimum count.
        lowercase: Whether the text was put in lower case.
        tokenize: Whether punctuation was split off its words.
    """

    tokens: int
    sentences: int
    words: int
    bigrams: int
    rare_words: int
    rare_tokens: int
    min_count: int
    lowercase: bool
    tokenize: bool
