"""Precision, recall and F1."""

from typing import NamedTuple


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
