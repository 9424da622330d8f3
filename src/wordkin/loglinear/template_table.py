"""Extracting the features of a few tokens for all templates at once.

`Extractor` makes several calls for each template, which is nearly all the cost of one sentence. Here the
templates are arrays, and the same keys take a few calls in all.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, UInt64s
from wordkin.kernels.keys import mix_in, string_keys
from wordkin.loglinear.templates import OUTSIDE_VALUES, Extractor, Template, template_key
from wordkin.text.columns import Sentences, starts_of

FEW_TOKENS = 300
"""With more tokens than this, it pays to work out each feature once for each distinct word."""


class _TermLevel(NamedTuple):
    """These are the templates' first terms, or the second terms of those that have one, and so on."""

    templates: Ints
    attributes: Ints
    offsets: Ints
    """These are places in the table's list of offsets."""


class TemplateTable:
    """This holds some templates as arrays."""

    def __init__(self, templates: Sequence[Template]) -> None:
        terms = list(chain.from_iterable(templates))
        self._attributes = list(dict.fromkeys(term._replace(offset=0) for term in terms))
        self._columns = sorted({term.column for term in terms if term.attribute == "column"})
        self._keys = np.array(list(map(template_key, templates)), np.uint64)
        offsets = sorted({term.offset for term in terms})
        self._offsets, self._levels = np.array(offsets, np.int64), []
        for level in range(max(map(len, templates), default=0)):
            own = {number: each[level] for number, each in enumerate(templates) if len(each) > level}
            attributes = [self._attributes.index(term._replace(offset=0)) for term in own.values()]
            places = [offsets.index(term.offset) for term in own.values()]
            self._levels.append(_TermLevel(np.array(list(own)), np.array(attributes), np.array(places)))

    def keys(self, sentences: Sentences, extractor: Extractor) -> UInt64s:
        """Return a row for each token, with the key of the feature that each template gives it."""
        tokens, starts = sentences.tokens, sentences.starts
        values, lengths = self._values(sentences, extractor).ravel(), starts[1:] - starts[:-1]
        places = np.arange(tokens) + self._offsets[:, None]
        is_before, is_after = places < starts[:-1].repeat(lengths), places >= starts[1:].repeat(lengths)
        places[is_before], places[is_after] = tokens, tokens + 1
        keys = self._keys[:, None].repeat(tokens, axis=1)
        for templates, attributes, offsets in self._levels:
            own, of_values = keys[templates], attributes[:, None] * (tokens + 2) + places[offsets]
            mix_in(own.reshape(-1), values, of_values.astype(np.uint32).ravel())
            keys[templates] = own
        return np.ascontiguousarray(keys.T)

    def _values(self, sentences: Sentences, extractor: Extractor) -> UInt64s:
        """Return a row for each attribute, with each token's value and then the `OUTSIDE_VALUES`."""
        strings = [sentences.columns[column].values for column in self._columns]
        hashes = string_keys(list(chain.from_iterable(strings)))
        start_of = dict(zip(self._columns, starts_of(map(len, strings)).tolist(), strict=False))
        values = np.empty((len(self._attributes), sentences.tokens + 2), np.uint64)
        values[:, -2:] = OUTSIDE_VALUES
        for row, term in zip(values[:, :-2], self._attributes, strict=True):
            column = term.column
            distinct = hashes[start_of[column] :] if term.attribute == "column" else extractor.values(term)
            row[:] = distinct.take(sentences.columns[column].numbers)
        return values
