"""The word `<number>`, by which one rule serves for every number in a sentence.

For each sentence, such a rule is copied for each of its numbers, so the parsers see only ordinary words.
"""

from collections.abc import Iterable, Set

from wordkin.semantics.logic.nodes import TermNode, name, substitute
from wordkin.semantics.logic.numerals import both_values, plain_numeral, readings, settled

NUMBER_WORD = "<number>"
TWO_NUMBERS = f"this rule has '{NUMBER_WORD}' twice. Give that word a rule and a category of its own."
"""The readers refuse such a rule, since both its numbers would be called `number`."""

_NUMBER_NAME = name("number")


def numbers_in(words: Iterable[str]) -> dict[str, str]:
    """Give each word that is a number in just one way its spelling in a term."""
    values = ((word, settled(own, mark=None)) for word in words if (own := readings(word)))
    return {word: plain_numeral(value) for word, value in values if value is not None}


def explain_unclear_number(unknown: Iterable[str], known: Set[str]) -> str | None:
    """Say which word a grammar would have taken as a number, if it had only one value."""
    if NUMBER_WORD in known and (word := next(filter(readings, unknown), None)):
        cure = "Write it with no separator, or with another number of decimals."
        return f"{both_values(word, readings(word))}. {cure}"
    return None


def with_number(meaning: TermNode, numeral: str) -> TermNode:
    """Put a numeral in the place of the name `number`."""
    return substitute(meaning, {_NUMBER_NAME: name(numeral)})
