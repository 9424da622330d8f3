"""Precision, recall and F1, and the confusion table that they can be read from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Confusion = dict[str, dict[str, int]]
"""A confusion table counts items by their right label, and then by their predicted one."""

MOST_LABELS_WITH_ZEROS = 100


class Matches(NamedTuple):
    """How well the predictions of one label, or of one type of entity, match the right answers.

    Attributes:
        precision: The percentage of the predictions that are right.
        recall: The percentage of the right answers that were predicted.
        f1: The harmonic mean of precision and recall.
        support: How many right answers there are.
    """

    precision: float
    recall: float
    f1: float
    support: int


def matches(right: int, predicted: int, support: int) -> Matches:
    """Work out precision, recall and F1 from the numbers of right, predicted and true items."""
    precision, recall = right / max(predicted, 1), right / max(support, 1)
    return Matches(100 * precision, 100 * recall, 200 * right / max(predicted + support, 1), support)


def confusion_of(pairs: Iterable[tuple[str, str]], labels: Sequence[str] = ()) -> Confusion:
    """Count pairs of a right label and a predicted one, in a table with a row and a column for each label.

    The `labels` come first, whether they occur or not, and then any others in sorted order. With over
    `MOST_LABELS_WITH_ZEROS` labels, the cells that hold 0 are left out.
    """
    counts = Counter(pairs)
    names = [*labels, *sorted({label for pair in counts for label in pair}.difference(labels))]
    zeros = dict.fromkeys(names if len(names) <= MOST_LABELS_WITH_ZEROS else (), 0)
    confusion = {name: zeros.copy() for name in names}
    for (right, predicted), count in sorted(counts.items()):
        confusion[right][predicted] = count
    return confusion


def matches_by_label(confusion: Confusion) -> dict[str, Matches]:
    """Score each label of a confusion table that some item has or is given."""
    predicted = Counter[str]()
    for row in confusion.values():
        predicted.update(row)
    return {
        label: matches(row.get(label, 0), predicted[label], sum(row.values()))
        for label, row in confusion.items()
        if predicted[label] or any(row.values())
    }


def commonest_confusions(confusion: Confusion) -> list[tuple[str, str, int]]:
    """List each right label with each other label that it was taken for, and how often, commonest first."""
    cells = (
        (right, predicted, count)
        for right, row in confusion.items()
        for predicted, count in row.items()
        if count and predicted != right
    )
    return sorted(cells, key=lambda cell: -cell[2])
