"""Templates as a table of numbers, from which one call of a kernel makes all the features of some tokens.

The features are the same as an `Extractor`'s. That makes several calls for each template, which cost far more
than the work itself when there is only one sentence.
"""

from collections.abc import Callable
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, Matrix, UInt32s, UInt64s
from wordkin.kernels.decorators import kernel
from wordkin.kernels.keys import mixed, string_keys
from wordkin.loglinear.templates import OUTSIDE_VALUES, template_text
from wordkin.loglinear.word_attributes import WordAttributes
from wordkin.text.columns import Sentences, starts_of

if TYPE_CHECKING:
    from wordkin.loglinear.scorer import FeatureSet

FEW_TOKENS = 300
"""With more tokens than this, an `Extractor` gains by working out features once for each distinct word."""

_BEFORE, _AFTER = OUTSIDE_VALUES
_TOKENS_PER_CALL = 1 << 14


class _Terms(NamedTuple):
    """The terms of all the templates, end to end."""

    template_keys: UInt64s
    starts: Ints
    """Template t has the terms from starts[t] up to starts[t + 1]."""
    attributes: Ints
    columns: Ints
    offsets: Ints


class _TokenAttributes(NamedTuple):
    """The values of every attribute in some sentences."""

    values: UInt64s
    starts: Ints
    """Attribute a has a value for each distinct string of its column, from values[starts[a]] on."""
    numbers: Matrix[np.uint32]
    """This has a row for each column, with the number of each token's string."""
    sentence_starts: Ints


class TemplateTable:
    """A feature set in the form that a kernel reads."""

    def __init__(self, features: "FeatureSet") -> None:
        terms = list(chain(*features.templates))
        self._of_words = WordAttributes(features.templates, features.lexicon)
        self._other_columns = sorted({term.column for term in terms if term.column})
        attributes = [
            self._of_words.row_count + self._other_columns.index(term.column)
            if term.column
            else self._of_words.row_of(term)
            for term in terms
        ]
        self._terms = _Terms(
            template_keys=string_keys(list(map(template_text, features.templates))),
            starts=starts_of(map(len, features.templates)),
            attributes=np.array(attributes, np.int64),
            columns=np.array([term.column for term in terms], np.int64),
            offsets=np.array([term.offset for term in terms], np.int64),
        )

    def rows(self, sentences: Sentences, number: Callable[[UInt64s], UInt32s]) -> UInt32s:
        """Give each token a row, with its feature from each template. `number` numbers their keys."""
        attributes = self._attributes(sentences)
        rows = np.empty((sentences.tokens, len(self._terms.template_keys)), np.uint32)
        for first in range(0, len(rows), _TOKENS_PER_CALL):
            part = rows[first : first + _TOKENS_PER_CALL]
            keys = np.empty(part.shape, np.uint64)
            _hash_features(self._terms, attributes, first, keys)
            part[:] = number(keys.ravel()).reshape(part.shape)
        return rows

    def _attributes(self, sentences: Sentences) -> _TokenAttributes:
        table = self._of_words.table(sentences.words.values)
        values, starts = table.ravel(), [row * table.shape[1] for row in range(len(table))]
        strings: list[str] = []
        start_of: dict[int, int] = {}  # Columns that share their list of strings have it hashed once.
        for column in self._other_columns:
            own = sentences.columns[column].values
            if id(own) not in start_of:
                start_of[id(own)] = len(values) + len(strings)
                strings += own
            starts.append(start_of[id(own)])
        return _TokenAttributes(
            values=np.concatenate((values, string_keys(strings))) if strings else values,
            starts=np.array(starts, np.int64),
            numbers=np.array([column.numbers for column in sentences.columns], np.uint32),
            sentence_starts=sentences.starts,
        )


@kernel
def _hash_features(terms: _Terms, attributes: _TokenAttributes, first: int, keys: Matrix[np.uint64]) -> None:
    """Fill in a row of keys for each token from `first` on."""
    edges, sentence = attributes.sentence_starts, 0
    for token in range(first, first + len(keys)):
        while edges[sentence + 1] <= token:
            sentence += 1
        for template in range(len(terms.template_keys)):
            key = terms.template_keys[template]
            for term in range(terms.starts[template], terms.starts[template + 1]):
                place = token + terms.offsets[term]
                value = _BEFORE if place < token else _AFTER
                if edges[sentence] <= place < edges[sentence + 1]:
                    string = attributes.numbers[terms.columns[term], place]
                    value = attributes.values[attributes.starts[terms.attributes[term]] + string]
                key = mixed(key, value)
            keys[token - first, template] = key
