"""Comparing a classifier's labels with the right ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.errors import excerpt
from wordkin.core.measures import Matches, matches
from wordkin.core.progress import log, plural
from wordkin.loglinear.limits import check_labels
from wordkin.text.columns import Column
from wordkin.text.labels import require_shared_labels


class ClassifierScores(NamedTuple):
    """How well a classifier labels some texts.

    The fields are the keys that `wordkin classify eval` writes as JSON.

    Attributes:
        accuracy: The percentage of the texts that get the right label.
        f1: The mean of the F1 of the labels in `by_label` (macro F1), in percent.
        texts: The number of texts.
        by_label: The precision, recall, F1 and support of each label that some text has or is given.
        confusion: The number of texts, by right label and then by predicted label.
    """

    accuracy: float
    f1: float
    texts: int
    by_label: dict[str, Matches]
    confusion: dict[str, dict[str, int]]

    def __repr__(self) -> str:
        size = f"{plural(self.texts, 'text')} with {plural(len(self.by_label), 'label')}"
        return f"<ClassifierScores: accuracy {self.accuracy:.2f}%, mean F1 {self.f1:.2f}%, on {size}>"


def check_right_labels(name: str, right: Column, labels: Sequence[str], as_is: bool) -> None:
    """Warn of right labels that a classifier with these `labels` lacks, or refuse them as a mistake."""
    if not as_is:
        require_shared_labels(name, right.values, labels)
    if unknown := _unknown_labels(right, labels):
        check_labels(len(unknown), name)
        log.warning(f"{name}: the classifier lacks some of its labels, such as {excerpt(unknown[0])}.")


def compare_labels(right: Column, predicted: Ints, labels: Sequence[str]) -> ClassifierScores:
    """Score a classifier's predictions, which are places in its `labels`."""
    names = [*labels, *_unknown_labels(right, labels)]
    right_numbers = np.array(list(map(names.index, right.values)))[right.numbers]
    table = np.zeros((len(names), len(names)), np.int64)
    np.add.at(table, (right_numbers, predicted), 1)
    counts = np.column_stack([table.diagonal(), table.sum(axis=0), table.sum(axis=1)]).tolist()
    by_label = {label: matches(*row) for label, row in zip(names, counts, strict=True) if any(row)}
    rows = (dict(zip(labels, row, strict=True)) for row in table[:, : len(labels)].tolist())
    return ClassifierScores(
        accuracy=100 * int(table.trace()) / len(predicted),
        f1=sum(row.f1 for row in by_label.values()) / len(by_label),
        texts=len(predicted),
        by_label=by_label,
        confusion=dict(zip(names, rows, strict=True)),
    )


def _unknown_labels(right: Column, labels: Sequence[str]) -> list[str]:
    return sorted(set(right.values) - set(labels))
