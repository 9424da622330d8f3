"""Comparing predicted labels with the right ones."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.measures import Matches, matches
from wordkin.tagging.entities import Spans, marks_entities, prefixes_for, spans_of
from wordkin.text.columns import Column, joined_columns


class TaggerScores(NamedTuple):
    """In percent. A figure that does not apply is None."""

    accuracy: float
    accuracy_unknown: float | None
    tokens: int
    unknown: int
    """Tokens whose word was not in the training data."""
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    by_type: dict[str, Matches] | None = None


def compare(gold: Column, predicted: Column, starts: Ints, is_unknown: Bools) -> TaggerScores:
    both = joined_columns([gold, predicted])
    gold, predicted = (Column(both.values, half) for half in np.split(both.numbers, 2))
    if not marks_entities(both.values):
        return _accuracies(gold.numbers == predicted.numbers, is_unknown)
    expected, found = spans_of(gold, starts), spans_of(predicted, starts)
    letters = np.array([*map(ord, prefixes_for(both.values)), 0])
    is_right = (letters[expected.roles] == letters[found.roles]) & (
        expected.kinds.numbers == found.kinds.numbers
    )
    counts = _entity_counts(expected, found)
    names = (kind[1:] or "_" for kind in expected.kinds.values)
    by_type = {name: matches(*row) for name, row in zip(names, counts.tolist(), strict=True) if any(row)}
    precision, recall, f1, _ = matches(*counts.sum(axis=0).tolist())
    return _accuracies(is_right, is_unknown)._replace(
        precision=precision, recall=recall, f1=f1, by_type=dict(sorted(by_type.items()))
    )


def _accuracies(is_right: Bools, is_unknown: Bools) -> TaggerScores:
    of_unknown = 100 * float(is_right[is_unknown].mean()) if is_unknown.any() else None
    return TaggerScores(100 * float(is_right.mean()), of_unknown, len(is_right), int(is_unknown.sum()))


def _entity_counts(expected: Spans, found: Spans) -> Ints:
    """For each kind, how many entities are right, predicted and expected."""
    last_of = np.full(len(expected.roles), -1)
    last_of[expected.firsts] = expected.lasts
    kinds = found.kinds.numbers[found.firsts]
    is_right = (last_of[found.firsts] == found.lasts) & (expected.kinds.numbers[found.firsts] == kinds)
    tallied = kinds[is_right], kinds, expected.kinds.numbers[expected.firsts]
    return np.column_stack([np.bincount(each, minlength=len(found.kinds.values)) for each in tallied])
