"""Feature templates, such as suffix3[-1]+shape[0], and the features that they give each token."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import UInt32s, UInt64s
from wordkin.core.errors import InputError, excerpt
from wordkin.kernels.keys import mix_in, string_keys
from wordkin.loglinear.features import Features, features_from_table
from wordkin.loglinear.word_attributes import WordAttributes
from wordkin.text.columns import Sentences

COMPUTED_TERMS = "seen", "stem", "guess", "headline", "capital", "listed"
"""A model that has any of these terms works out a column for each, and puts those after its input columns."""

_TERM = re.compile(
    rf"\s*(?:(word|lower|shape|usual|bias|{'|'.join(COMPUTED_TERMS)})"
    r"|(prefix|suffix|column|class|lowerclass|titleclass)([1-9][0-9]{0,2}))"
    r"(?:\[([-+]?[0-9]{1,2})\])?\s*"
)
_PLUS = re.compile(r"(?<!\[)\+")
OUTSIDE_VALUES = np.array([2**63, 2**63 + 1], np.uint64)
"""Every attribute has these two values before the start of a sentence and after its end."""


class TemplateTerm(NamedTuple):
    """One attribute of one token, such as suffix3[-1]."""

    attribute: str
    number: int
    """This is the 3 of suffix3, or 0 for an attribute that takes no number."""
    offset: int
    """The term looks this many tokens ahead, or back if it is negative."""

    def __str__(self) -> str:
        return f"{self.attribute}{self.number or ''}[{self.offset}]"

    @property
    def column(self) -> int:
        """The input column that the term reads, where the words are column 0.

        That of one of `COMPUTED_TERMS` is counted from the end, and so is negative.
        """
        if self.attribute in COMPUTED_TERMS:
            return COMPUTED_TERMS.index(self.attribute) - len(COMPUTED_TERMS)
        return self.number - 1 if self.attribute == "column" else 0


class TermPlace(NamedTuple):
    """Where a term looks: in which input column, and how far from the current token."""

    column: int
    offset: int


Template = tuple[TemplateTerm, ...]
"""A template gives a token one feature, which is the values of all its terms together."""


def parse_template(text: str, columns: int, groupings: int, computed: Collection[str] = ()) -> Template:
    """Read a template, for a model with so many columns and sets of classes, and some computed terms."""
    terms = []
    for part in _PLUS.split(text):
        if not (match := _TERM.fullmatch(part)):
            raise InputError(
                f"The template {excerpt(text)} has {excerpt(part)}. Join terms such as word[-1], lower[0], "
                "shape[1], prefix2[0], suffix3[0], column2[0] and class1[0] with +."
            )
        term = TemplateTerm(
            attribute=match[1] or match[2], number=int(match[3] or 0), offset=int(match[4] or 0)
        )
        if term.attribute in COMPUTED_TERMS and term.attribute not in computed:
            raise InputError(
                f"The template {excerpt(text)} has {term}, which this model lacks. The term listed needs "
                "`gazetteer`, capital needs entities and `unlabeled`, and the others need entities."
            )
        is_class = term.attribute.endswith("class")
        if term.column >= columns or (is_class and term.number > groupings):
            kind, most = ("sets of classes", groupings) if is_class else ("input columns", columns)
            raise InputError(f"The template {excerpt(text)} has {term}, but the {kind} number {most}.")
        terms.append(term)
    return tuple(terms)


def single_place(template: Template) -> TermPlace | None:
    """Return the place that all the terms of a template look at, or None if there are several."""
    places = {TermPlace(term.column, term.offset) for term in template}
    return places.pop() if len(places) == 1 else None


def template_text(template: Template) -> str:
    """Write a template in the form that `parse_template` reads."""
    return "+".join(map(str, template))


class Extractor:
    """The extractor of the features that templates give the tokens of some sentences.

    It works out each attribute once for each distinct word, so that a token's features are look-ups.
    `number` turns the keys of features into their rows in the weights.
    """

    def __init__(
        self, sentences: Sentences, of_words: WordAttributes, number: Callable[[UInt64s], UInt32s]
    ) -> None:
        self._sentences, self._of_words, self._number = sentences, of_words, number
        self._attributes: dict[tuple[str, int], UInt64s] = {}
        self._places: dict[tuple[int, int], UInt32s] = {}

    def of_tokens(self, templates: Sequence[Template]) -> Features:
        """Give each token one feature from each template."""
        rows = np.empty((len(templates), self._sentences.tokens), np.uint32)
        for template, row in zip(templates, rows, strict=True):
            if place := single_place(template):
                self._of_values(template).take(self.places(*place), out=row, mode="clip")
            else:
                row[:] = self._rows(template, [self.places(term.column, term.offset) for term in template])
        return features_from_table(rows)

    def of_values(self, templates: Sequence[Template]) -> Features:
        """Give features to each number that `places` can return, from templates that look at one place."""
        return features_from_table(np.array(list(map(self._of_values, templates))))

    def places(self, column: int, offset: int) -> UInt32s:
        """Return, for each token, the number of the value that is `offset` tokens on in a column."""
        if (column, offset) not in self._places:
            self._places[column, offset] = self._sentences.shifted(column, offset)
        return self._places[column, offset]

    def _of_values(self, template: Template) -> UInt32s:
        every_value = np.arange(len(self._attribute(template[0])), dtype=np.uint32)
        return self._rows(template, [every_value] * len(template))

    def _rows(self, template: Template, places: Sequence[UInt32s]) -> UInt32s:
        """Hash the values of a template's terms, each at its own places, and number the features."""
        keys = np.full(len(places[0]), _template_key(template))
        for term, of_term in zip(template, places, strict=True):
            mix_in(keys, self._attribute(term), of_term)
        return self._number(keys)

    def _attribute(self, term: TemplateTerm) -> UInt64s:
        """Return the attribute of each distinct value in a term's column, followed by `OUTSIDE_VALUES`."""
        if (key := (term.attribute, term.number)) not in self._attributes:
            self._attributes[key] = np.append(self._values(term), OUTSIDE_VALUES)
        return self._attributes[key]

    def _values(self, term: TemplateTerm) -> UInt64s:
        if term.column:
            return string_keys(self._sentences.columns[term.column].values)
        values: UInt64s = self._word_table[self._of_words.row_of(term)]
        return values

    @cached_property
    def _word_table(self) -> UInt64s:
        return self._of_words.table(self._sentences.words.values)


@lru_cache(1024)
def _template_key(template: Template) -> np.uint64:
    """Hash a template's text, so that two templates never share a feature."""
    return np.uint64(string_keys([template_text(template)])[0])
