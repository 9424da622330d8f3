"""Features over a window of rows in a table of attributes, and the linear models that weigh them.

`loglinear.templates` works a column at a time, which suits many sentences. Here one call of a kernel makes
all the features, so that a short text costs little.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from xxhash import xxh64_intdigest

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Float32s, Ints, Matrix, UInt32s, UInt64s
from wordkin.kernels.decorators import kernel
from wordkin.kernels.keys import KeyTable, mixed
from wordkin.loglinear.features import NO_VALUES, Features, add_up
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import stored_table

ITEMS_PER_CALL = 4096

_TERM = re.compile(r"([\w.]+)(?:\[(-?[0-9])\])?")
_OUTSIDE = np.uint64(1 << 32)
"""Every attribute has this value beyond the ends of a passage."""


class AttributeTable(NamedTuple):
    """This has a row of attributes for each unit, token or other item."""

    values: Matrix[np.uint32]
    passages: Ints
    """Each row has the number of its passage. A window sees only the rows of its own."""


class _WindowTerms(NamedTuple):
    """These are the terms of some templates, as arrays."""

    seeds: UInt64s
    """Each template has a hash of its text, so that no two share a feature."""
    starts: Ints
    """Template t has the terms from `starts[t]` up to `starts[t + 1]`."""
    columns: Ints
    offsets: Ints


class WindowTemplates:
    """These are templates such as `shape[-1]+word`, whose terms name an attribute and a row's offset."""

    def __init__(self, texts: Sequence[str], attributes: Sequence[str]) -> None:
        terms = [_parse_term(term, attributes) for text in texts for term in text.split("+")]
        self.texts = list(texts)
        self._terms = _WindowTerms(
            seeds=np.array([xxh64_intdigest(text.encode()) for text in texts], np.uint64),
            starts=np.cumsum([0, *(text.count("+") + 1 for text in texts)]),
            columns=np.array([column for column, _ in terms], np.int64),
            offsets=np.array([offset for _, offset in terms], np.int64),
        )

    def keys(self, table: AttributeTable, items: Ints) -> UInt64s:
        """Give each of some rows of a table a key from each template."""
        keys = np.empty((len(items), len(self.texts)), np.uint64)
        for start in range(0, len(items), ITEMS_PER_CALL):
            part = slice(start, start + ITEMS_PER_CALL)
            _window_keys(table, self._terms, items[part], keys[part])
        return keys


def features_of_rows(rows: UInt32s, items: int) -> Features:
    """Share out some rows of weights among items that each have as many."""
    return Features(np.arange(items + 1) * (len(rows) // items), rows, NO_VALUES)


@dataclass(frozen=True, eq=False)
class WindowModel:
    """These are templates with trained weights. Label 0 always scores 0."""

    templates: WindowTemplates
    features: KeyTable
    weights: Float32s
    """These are laid out as in `loglinear`, and each fits in 16 bits."""
    label_count: int

    def scores(self, table: AttributeTable, items: Ints) -> Float32s:
        """Score each label for each of some rows of a table."""
        scores = np.empty((len(items), self.weights.shape[1]), np.float32)
        for start in range(0, len(items), ITEMS_PER_CALL):
            part = slice(start, start + ITEMS_PER_CALL)
            keys = self.templates.keys(table, items[part])
            add_up(features_of_rows(self.features.find(keys.ravel()), len(keys)), self.weights, scores[part])
        return scores

    def contents(self) -> Contents:
        """Return the settings and arrays that `window_model_from` reads."""
        halves = self.weights[1:, 1 : self.label_count].astype(np.float16).ravel().view(np.uint16)
        return {"templates": self.templates.texts}, {"keys": self.features.keys, "weights": halves}


def window_model_from(archive: Archive, attributes: Sequence[str], label_count: int) -> WindowModel:
    """Read and check a model over tables that have these attributes."""
    try:
        templates = WindowTemplates(list(map(str, archive.setting("templates", list))), attributes)
    except ValueError:
        raise archive.damaged("a template is broken") from None
    features, halves = stored_table(archive, "keys"), archive.vector("weights", np.uint16).view(np.float16)
    archive.require(len(halves) == len(features) * (label_count - 1), "its weights do not match its features")
    archive.require(np.isfinite(halves).all(), "a weight is out of range")
    weights = zero_rows(len(features) + 1, label_count)
    weights[1:, 1:label_count] = halves.reshape(len(features), label_count - 1)
    return WindowModel(templates, features, weights, label_count)


def _parse_term(term: str, attributes: Sequence[str]) -> tuple[int, int]:
    """Find the column and the offset that a term names."""
    if not (match := _TERM.fullmatch(term)):
        raise ValueError(f"{term!r} is not a term")
    return attributes.index(match[1]), int(match[2] or 0)


@kernel
def _window_keys(table: AttributeTable, terms: _WindowTerms, items: Ints, keys: Matrix[np.uint64]) -> None:
    values, passages = table
    for i, item in enumerate(items):
        for template, key in enumerate(terms.seeds):
            for term in range(terms.starts[template], terms.starts[template + 1]):
                row = item + terms.offsets[term]
                is_inside = 0 <= row < len(passages) and passages[row] == passages[item]
                key = mixed(key, np.uint64(values[row, terms.columns[term]]) if is_inside else _OUTSIDE)
            keys[i, template] = key
