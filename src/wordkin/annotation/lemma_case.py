"""Letter case, which the lemmatizer handles apart from the edits that it makes to a form."""

from typing import NamedTuple

LOWER, CAPITALISED, MIXED = range(3)
"""These are the casings of `cat`, `Cat`, and all others, such as `CAT`. A word with no case is `LOWER`."""


class LetterCase(NamedTuple):
    """These are a language's rules for changing case."""

    has_dotless_i: bool
    """In Turkish and some of its neighbours, I is the capital of ı, and İ is that of i."""

    def lowered(self, word: str) -> str:
        """Put a word in lower case. Its length stays the same."""
        if self.has_dotless_i:
            word = word.replace("I", "ı")
        return word.replace("İ", "i").lower()

    def capitalised(self, word: str) -> str:
        """Make the first letter of a word a capital."""
        return ("İ" if self.has_dotless_i and word[0] == "i" else word[0].title()) + word[1:]

    def casing(self, word: str, lowered: str) -> int:
        """Find the casing of a word, given the same word in lower case."""
        return LOWER if word == lowered else CAPITALISED if word == self.capitalised(lowered) else MIXED
