"""Feature templates, such as suffix3[-1]+shape[0], and the features that they give each token."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.arrays import UInt32s, UInt64s
from wordkin.core.errors import InputError, excerpt
from wordkin.kernels.keys import mix_in, string_keys
from wordkin.loglinear.features import Features, evenly
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.orthography import Spellings
from wordkin.text.columns import Sentences

_TERM = re.compile(
    r"\s*(?:(word|lower|shape|usual|bias)|(prefix|suffix|column|class|lowerclass|titleclass)([1-9][0-9]{0,2}))"
    r"(?:\[([-+]?[0-9]{1,2})\])?\s*"
)
_PLUS = re.compile(r"(?<!\[)\+")
_OUTSIDE = np.array([2**63, 2**63 + 1], np.uint64)


class Term(NamedTuple):
    attribute: str
    number: int
    offset: int

    def __str__(self) -> str:
        return f"{self.attribute}{self.number or ''}[{self.offset}]"

    @property
    def column(self) -> int:
        return self.number - 1 if self.attribute == "column" else 0


Template = tuple[Term, ...]


def parse_template(text: str, columns: int, groupings: int) -> Template:
    terms = []
    for part in _PLUS.split(text):
        if not (match := _TERM.fullmatch(part)):
            raise InputError(
                f"The template {excerpt(text)} has {excerpt(part)}. Join terms such as word[-1], lower[0], "
                "shape[1], prefix2[0], suffix3[0], column2[0] and class1[0] with +."
            )
        terms.append(term := Term(match[1] or match[2], int(match[3] or 0), int(match[4] or 0)))
        most = groupings if term.attribute.endswith("class") else columns
        if term.column >= columns or (term.attribute.endswith("class") and term.number > groupings):
            kind = "sets of classes" if term.attribute.endswith("class") else "input columns"
            raise InputError(f"The template {excerpt(text)} has {term}, but the {kind} number {most}.")
    return tuple(terms)


def single_place(template: Template) -> tuple[int, int] | None:
    """The column and offset that all of its terms look at, if there is just one."""
    places = {(term.column, term.offset) for term in template}
    return places.pop() if len(places) == 1 else None


def template_text(template: Template) -> str:
    return "+".join(map(str, template))


class Extractor:
    """Works out each attribute once for each distinct word, so that a token's features are look-ups."""

    def __init__(self, sentences: Sentences, lexicon: Lexicon, number: Callable[[UInt64s], UInt32s]) -> None:
        self._sentences, self._lexicon, self._number = sentences, lexicon, number
        self._spellings = [Spellings(column.values) for column in sentences.columns]
        self._attributes: dict[tuple[str, int], UInt64s] = {}
        self._places: dict[tuple[int, int], UInt32s] = {}

    def of_tokens(self, templates: Sequence[Template]) -> Features:
        rows = np.empty((len(templates), self._sentences.tokens), np.uint32)
        for template, row in zip(templates, rows, strict=True):
            if place := single_place(template):
                self._of_values(template).take(self.places(*place), out=row, mode="clip")
            else:
                row[:] = self._rows(template, [self.places(term.column, term.offset) for term in template])
        return evenly(rows)

    def of_values(self, templates: Sequence[Template]) -> Features:
        """For templates of one place: the features of each value that `places` can give."""
        return evenly(np.array(list(map(self._of_values, templates))))

    def places(self, column: int, offset: int) -> UInt32s:
        if (column, offset) not in self._places:
            self._places[column, offset] = self._sentences.shifted(column, offset)
        return self._places[column, offset]

    def _of_values(self, template: Template) -> UInt32s:
        every_value = np.arange(len(self._attribute(template[0])), dtype=np.uint32)
        return self._rows(template, [every_value] * len(template))

    def _rows(self, template: Template, places: Sequence[UInt32s]) -> UInt32s:
        keys = np.full(len(places[0]), _seed(template))
        for term, of_term in zip(template, places, strict=True):
            mix_in(keys, self._attribute(term), of_term)
        return self._number(keys)

    def _attribute(self, term: Term) -> UInt64s:
        if (key := term[:2]) not in self._attributes:
            self._attributes[key] = np.append(self._values(term).astype(np.uint64), _OUTSIDE)
        return self._attributes[key]

    def _values(self, term: Term) -> Any:
        spellings = self._spellings[term.column]
        match term.attribute:
            case "bias":
                return np.zeros_like(spellings.word)
            case "lower":
                return spellings.folded
            case "shape":
                return spellings.shape
            case "prefix":
                return spellings.prefix(term.number)
            case "suffix":
                return spellings.suffix(term.number)
            case "class":
                return self._classes[term.number - 1]
            case "lowerclass" | "usual":  # Usual labels are the last grouping, and the term has no number.
                return self._lower_classes[term.number - 1]
            case "titleclass":
                return self._title_classes[term.number - 1]
        return spellings.word

    @cached_property
    def _classes(self) -> UInt32s:
        """Of each word as it is, or failing that in lower case, or with a capital."""
        exact, lower = self._lexicon.look_up(self._spellings[0].word), self._lower_classes
        return np.where(exact, exact, np.where(lower, lower, self._title_classes))

    @cached_property
    def _lower_classes(self) -> UInt32s:
        return self._lexicon.look_up(self._spellings[0].lowered)

    @cached_property
    def _title_classes(self) -> UInt32s:
        return self._lexicon.look_up(self._spellings[0].capitalised)


@lru_cache(1024)
def _seed(template: Template) -> np.uint64:
    return np.uint64(string_keys([template_text(template)])[0])
