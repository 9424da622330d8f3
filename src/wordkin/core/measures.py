"""Precision, recall and F1."""

from typing import NamedTuple


class Matches(NamedTuple):
    """In percent."""

    precision: float
    recall: float
    f1: float
    support: int
    """How many there are in the right answers."""


def matches(right: int, predicted: int, support: int) -> Matches:
    precision, recall = right / max(predicted, 1), right / max(support, 1)
    return Matches(100 * precision, 100 * recall, 200 * right / max(predicted + support, 1), support)
