"""A text in figures."""

from typing import NamedTuple


class TextSummary(NamedTuple):
    """What was counted, and how."""

    tokens: int
    sentences: int
    words: int
    """Distinct words that reach the minimum count."""
    bigrams: int
    """Distinct bigrams, those with a sentence boundary included."""
    rare_words: int
    rare_tokens: int
    min_count: int
    lowercase: bool
    tokenize: bool
