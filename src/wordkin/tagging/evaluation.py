"""Comparing predicted labels with the right ones."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.measures import Confusion, Matches, confusion_of, matches, matches_by_label
from wordkin.core.mistakes import Mistake
from wordkin.core.pictures import notebook_html
from wordkin.core.progress import plural
from wordkin.tagging.entity_pairs import entity_confusion, entity_pairs, open_tokens
from wordkin.text.columns import Column, joined_columns
from wordkin.text.entities import Spans, letters_for, marks_entities, possible_roles, spans_of, type_of


class TaggerScores(NamedTuple):
    """These are the figures of `Tagger.evaluate`, in percent. One that does not apply is `None`.

    Attributes:
        accuracy: The share of the labelled tokens that got the right label. Entity labels are compared after
            both sides are put in one scheme.
        accuracy_unknown: The same, among the unknown tokens.
        tokens: The number of labelled tokens.
        unknown: The number of those whose word was not in the labelled training data.
        precision: The share of the predicted entities that have the right type and extent.
        recall: The share of the true entities that were predicted.
        f1: The harmonic mean of precision and recall.
        by_type: Those three, and the `support`, for each type of entity.
        by_label: The same for each label, unless the labels mark entities.
        confusion: The number of tokens, by right label and then by predicted label. For entities it counts
            the true ones, by type and then by predicted type, `(boundary)` or `(missed)`; a last row,
            `(spurious)`, counts the predicted ones that touch no true one. Zeros are left out if there are
            over 100 labels.
        errors: The mistakes, the most confident first, if they were asked for.
    """

    accuracy: float
    accuracy_unknown: float | None
    tokens: int
    unknown: int
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    by_type: dict[str, Matches] | None = None
    by_label: dict[str, Matches] | None = None
    confusion: Confusion | None = None
    errors: list[Mistake] | None = None

    def __repr__(self) -> str:
        of_entities = "" if self.f1 is None else f", F1 {self.f1:.2f}"
        return f"<TaggerScores: accuracy {self.accuracy:.2f}% of {plural(self.tokens, 'token')}{of_entities}>"

    def _repr_html_(self) -> str:
        return notebook_html(self)


def compare(
    gold: Column, predicted: Column, starts: Ints, is_unknown: Bools, are_feats: bool = False
) -> TaggerScores:
    """Score some labels. Words with no gold label do not count, nor entities whose extent they leave open.

    If the labels `are_feats`, `_` is one of them.
    """
    both = joined_columns([gold, predicted])
    is_labelled = gold.is_given() | are_feats
    gold, predicted = (Column(both.values, half) for half in np.split(both.numbers, 2))
    if are_feats or not marks_entities(both.values):
        return _accuracies((gold.numbers == predicted.numbers)[is_labelled], is_unknown[is_labelled])
    expected, found = spans_of(gold, starts), spans_of(predicted, starts)
    if not is_labelled.all():
        expected = expected._replace(roles=possible_roles(gold, starts).argmax(axis=1))
    letters = np.array([*map(ord, letters_for(both.values)), 0])
    has_right_letter = letters[expected.roles] == letters[found.roles]
    is_right = has_right_letter & (expected.kinds.numbers == found.kinds.numbers)
    counts = _entity_counts(spans_of(gold, starts), found, open_tokens(gold, starts))
    names = (type_of(kind) or "_" for kind in expected.kinds.values)
    by_type = {name: matches(*row) for name, row in zip(names, counts.tolist(), strict=True) if any(row)}
    precision, recall, f1, _ = matches(*counts.sum(axis=0).tolist())
    return _accuracies(is_right[is_labelled], is_unknown[is_labelled])._replace(
        precision=precision, recall=recall, f1=f1, by_type=dict(sorted(by_type.items()))
    )


def with_confusion(
    scores: TaggerScores, gold: Column, predicted: Column, starts: Ints, is_labelled: Bools
) -> TaggerScores:
    """Add to the result of `compare` what shows where a tagger fails."""
    if scores.by_type is not None:
        return scores._replace(confusion=entity_confusion(entity_pairs(gold, predicted, starts)))
    right, found = (labels.selected(is_labelled).tolist() for labels in (gold, predicted))
    confusion = confusion_of(zip(right, found, strict=True))
    return scores._replace(by_label=matches_by_label(confusion), confusion=confusion)


def _accuracies(is_right: Bools, is_unknown: Bools) -> TaggerScores:
    of_unknown = 100 * float(is_right[is_unknown].mean()) if is_unknown.any() else None
    return TaggerScores(100 * float(is_right.mean()), of_unknown, len(is_right), int(is_unknown.sum()))


def _entity_counts(expected: Spans, found: Spans, is_open: Bools) -> Ints:
    """Count the right, predicted and expected entities of each kind, among those with no open token."""
    open_before = np.append(0, is_open.cumsum())
    is_expected = open_before[expected.lasts + 1] == open_before[expected.firsts]
    is_found = open_before[found.lasts + 1] == open_before[found.firsts]
    expected_firsts = expected.firsts[is_expected]
    firsts, lasts = found.firsts[is_found], found.lasts[is_found]
    last_of = np.full(len(expected.roles), -1)
    last_of[expected.firsts] = expected.lasts
    kinds = found.kinds.numbers[firsts]
    is_right = (last_of[firsts] == lasts) & (expected.kinds.numbers[firsts] == kinds)
    counted = kinds[is_right], kinds, expected.kinds.numbers[expected_firsts]
    return np.column_stack([np.bincount(each, minlength=len(found.kinds.values)) for each in counted])
