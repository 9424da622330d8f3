"""Comparing predicted labels with the right ones."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.measures import Matches, matches
from wordkin.tagging.entities import (
    NO_LABEL,
    Spans,
    letters_for,
    marks_entities,
    possible_roles,
    spans_of,
    type_of,
)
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
    """Words that have no gold label do not count, and nor do entities whose extent they leave open."""
    both = joined_columns([gold, predicted])
    is_labelled = gold.where(lambda label: label != NO_LABEL)
    gold, predicted = (Column(both.values, half) for half in np.split(both.numbers, 2))
    if not marks_entities(both.values):
        return _accuracies((gold.numbers == predicted.numbers)[is_labelled], is_unknown[is_labelled])
    expected, found = spans_of(gold, starts), spans_of(predicted, starts)
    is_open = ~is_labelled
    if is_open.any():
        roles = possible_roles(gold, starts)
        is_open |= (roles.sum(axis=1) > 1) | (roles.argmax(axis=1) != expected.roles)
        expected = expected._replace(roles=roles.argmax(axis=1))
    letters = np.array([*map(ord, letters_for(both.values)), 0])
    is_right = (letters[expected.roles] == letters[found.roles]) & (
        expected.kinds.numbers == found.kinds.numbers
    )
    counts = _entity_counts(spans_of(gold, starts), found, is_open)
    names = (type_of(kind) or "_" for kind in expected.kinds.values)
    by_type = {name: matches(*row) for name, row in zip(names, counts.tolist(), strict=True) if any(row)}
    precision, recall, f1, _ = matches(*counts.sum(axis=0).tolist())
    return _accuracies(is_right[is_labelled], is_unknown[is_labelled])._replace(
        precision=precision, recall=recall, f1=f1, by_type=dict(sorted(by_type.items()))
    )


def _accuracies(is_right: Bools, is_unknown: Bools) -> TaggerScores:
    of_unknown = 100 * float(is_right[is_unknown].mean()) if is_unknown.any() else None
    return TaggerScores(100 * float(is_right.mean()), of_unknown, len(is_right), int(is_unknown.sum()))


def _entity_counts(expected: Spans, found: Spans, is_open: Bools) -> Ints:
    """For each kind, how many entities are right, predicted and expected, of those with no open token."""
    open_before = np.append(0, is_open.cumsum())
    is_closed = [open_before[each.lasts + 1] == open_before[each.firsts] for each in (expected, found)]
    expected_firsts, firsts, lasts = (
        expected.firsts[is_closed[0]],
        found.firsts[is_closed[1]],
        found.lasts[is_closed[1]],
    )
    last_of = np.full(len(expected.roles), -1)
    last_of[expected.firsts] = expected.lasts
    kinds = found.kinds.numbers[firsts]
    is_right = (last_of[firsts] == lasts) & (expected.kinds.numbers[firsts] == kinds)
    tallied = kinds[is_right], kinds, expected.kinds.numbers[expected_firsts]
    return np.column_stack([np.bincount(each, minlength=len(found.kinds.values)) for each in tallied])
