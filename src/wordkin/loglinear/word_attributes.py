"""The attributes that templates read of a word: those of its spelling, and its classes."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from wordkin.core.arrays import UInt64s
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.orthography import AS_IT_IS, CASES, FIRST_AFFIX, FOLDED, LOWERED, SHAPE, spell

if TYPE_CHECKING:
    from wordkin.loglinear.templates import Template, TemplateTerm

_ROW_OF_SPELLING = {"word": AS_IT_IS, "column": AS_IT_IS, "lower": FOLDED, "shape": SHAPE}
_CLASS_OF_EACH_CASE = "class", "lowerclass", "titleclass"


class WordAttributes:
    """This works out all the attributes of words that some templates need, as the rows of one table.

    The rows of `spell` come first. Then come the bias, which is 0, and each grouping's class for each case.
    """

    def __init__(self, templates: Iterable["Template"], lexicon: Lexicon) -> None:
        terms = [term for template in templates for term in template if not term.column]
        self._lexicon = lexicon
        self._affixes = np.array(sorted(set(filter(None, map(_affix_length, terms)))), np.int64)
        self._bias = FIRST_AFFIX + len(self._affixes)
        self._needs_classes = any(self.row_of(term) > self._bias for term in terms)
        self._tries_other_cases = any(term.attribute == "class" for term in terms)
        self.row_count = self._bias + 1 + (CASES * len(lexicon) if self._needs_classes else 0)

    def row_of(self, term: "TemplateTerm") -> int:
        """Find the row that a term reads, which must be a term of the first column."""
        if length := _affix_length(term):
            return FIRST_AFFIX + int(self._affixes.searchsorted(length))
        if term.attribute == "usual":  # The lexicon's last grouping is by each word's usual label.
            return self._bias + 1 + CASES * (len(self._lexicon) - 1) + LOWERED
        if term.attribute in _CLASS_OF_EACH_CASE:
            return self._bias + 1 + CASES * (term.number - 1) + _CLASS_OF_EACH_CASE.index(term.attribute)
        return self._bias if term.attribute == "bias" else _ROW_OF_SPELLING[term.attribute]

    def table(self, words: Sequence[str]) -> UInt64s:
        """Make the table, with a column for each word."""
        table = np.zeros((self.row_count, len(words)), np.uint64)
        spell(words, self._affixes, table)
        if self._needs_classes:
            classes = table[self._bias + 1 :]
            classes[:] = self._lexicon.look_up(table[:CASES].ravel()).reshape(classes.shape)
            if self._tries_other_cases:  # A word with no class takes that of its lower case, or its capital.
                exact, lower, title = (classes[case::CASES] for case in range(CASES))
                exact[:] = np.where(exact, exact, np.where(lower, lower, title))
        return table


def _affix_length(term: "TemplateTerm") -> int:
    """Give the length of a prefix, or minus that of a suffix, or 0 if the term is neither."""
    return {"prefix": term.number, "suffix": -term.number}.get(term.attribute, 0)
