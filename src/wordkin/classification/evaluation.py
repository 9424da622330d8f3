"""Comparing a classifier's labels with the right ones."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.classification.labelled_texts import TextsWithLabels
from wordkin.classification.labels import TextLabels
from wordkin.core.arrays import Bools, Floats, Scalar
from wordkin.core.errors import excerpt
from wordkin.core.measures import Confusion, Matches, confusion_of, matches
from wordkin.core.mistakes import Mistake, most_confident
from wordkin.core.pictures import notebook_html
from wordkin.core.progress import log, plural
from wordkin.loglinear.limits import check_labels
from wordkin.text.labels import require_shared_labels
from wordkin.text.origins import words_between

_NO_LABEL = "none"


class ClassifierScores(NamedTuple):
    """How well a classifier labels some texts.

    The fields are the keys that `wordkin classify eval` writes as JSON.

    Attributes:
        accuracy: The percentage of the texts that get the right label, or all the right ones and no other.
        f1: The mean of the F1 of the labels in `by_label` (macro F1), in percent.
        texts: The number of texts.
        by_label: The precision, recall, F1 and support of each label that some text has or is given.
        confusion: The number of texts, by right label and then by predicted label. With several labels for a
            text, each that it was wrongly given is counted against each that it was wrongly denied.
        micro_f1: With several labels for a text, the F1 of all the pairs of a text and a label, in percent.
        errors: With `errors=True`, the mistakes, the most confident first.
    """

    accuracy: float
    f1: float
    texts: int
    by_label: dict[str, Matches]
    confusion: Confusion
    micro_f1: float | None = None
    errors: list[Mistake] | None = None

    def __repr__(self) -> str:
        size = f"{plural(self.texts, 'text')} with {plural(len(self.by_label), 'label')}"
        return f"<ClassifierScores: accuracy {self.accuracy:.2f}%, mean F1 {self.f1:.2f}%, on {size}>"

    def _repr_html_(self) -> str:
        return notebook_html(self)


def check_right_labels(name: str, right: TextLabels, labels: Sequence[str], as_is: bool) -> None:
    """Warn of right labels that a classifier with these `labels` lacks, or refuse them as a mistake."""
    if not as_is:
        require_shared_labels(name, right.names, labels)
    if unknown := sorted(set(right.names) - set(labels)):
        check_labels(len(unknown), name)
        log.warning(f"{name}: the classifier lacks some of its labels, such as {excerpt(unknown[0])}.")


def compare_labels(right: TextLabels, is_chosen: Bools) -> ClassifierScores:
    """Score a classifier's choices. Its labels, which are their columns, must be the first of the names."""
    names, labels = right.names, is_chosen.shape[1]
    is_right, is_chosen = right.indicator(slice(0, len(names))), _widened(is_chosen, len(names))
    counts = np.column_stack([each.sum(axis=0) for each in (is_right & is_chosen, is_chosen, is_right)])
    by_label = {label: matches(*row) for label, row in zip(names, counts.tolist(), strict=True) if any(row)}
    if right.is_multilabel:
        confusion = _confusion_of_sets(is_right, is_chosen, names)
    else:
        table = np.zeros((len(names), labels), np.int64)
        np.add.at(table, (right.numbers, is_chosen.argmax(axis=1)), 1)
        rows = (dict(zip(names[:labels], row, strict=True)) for row in table.tolist())
        confusion = dict(zip(names, rows, strict=True))
    return ClassifierScores(
        accuracy=100 * int((is_right == is_chosen).all(axis=1).sum()) / right.text_count,
        f1=sum(row.f1 for row in by_label.values()) / max(len(by_label), 1),
        texts=right.text_count,
        by_label=by_label,
        confusion=confusion,
        micro_f1=matches(*counts.sum(axis=0).tolist()).f1 if right.is_multilabel else None,
    )


def list_mistakes(
    data: TextsWithLabels, probabilities: Floats, is_chosen: Bools, top: int | None
) -> list[Mistake]:
    """List the texts with a wrong label, or each wrong decision on one of several, most confident first."""
    right, names = data.labels, data.labels.names
    if right.is_multilabel:
        probabilities, is_chosen = _widened(probabilities, len(names)), _widened(is_chosen, len(names))
        texts, labels = np.nonzero(is_chosen != right.indicator(slice(0, len(names))))
        own = probabilities[texts, labels]
        confidences = np.where(is_chosen[texts, labels], own, 1 - own)
    else:
        texts = np.flatnonzero(is_chosen.argmax(axis=1) != right.numbers)
        labels = is_chosen[texts].argmax(axis=1)
        confidences = probabilities[texts, labels]

    def mistake(place: int) -> Mistake:
        text, label, confidence = int(texts[place]), names[labels[place]], float(confidences[place])
        if not right.is_multilabel:
            return _located(Mistake("label", names[right.numbers[text]], label, confidence, ""), data, text)
        if is_chosen[text, labels[place]]:
            return _located(Mistake("spurious", _NO_LABEL, label, confidence, ""), data, text)
        return _located(Mistake("missed", label, _NO_LABEL, confidence, ""), data, text)

    return list(map(mistake, most_confident(confidences, top)))


def _located(mistake: Mistake, data: TextsWithLabels, text: int) -> Mistake:
    """Fill in the text of a mistake, and where it is."""
    if data.rows:
        row = data.rows[text]
        return mistake._replace(text=row.text, file=row.file, line=row.line)
    return mistake._replace(text=words_between(data.texts, *data.texts.starts[text : text + 2]), item=text)


def _confusion_of_sets(is_right: Bools, is_chosen: Bools, names: Sequence[str]) -> Confusion:
    """Count the labels that were rightly given, and each that was denied with each given in its place."""
    pairs = [(label, label) for label in np.nonzero(is_right & is_chosen)[1].tolist()]
    is_missed, is_spurious = is_right & ~is_chosen, is_chosen & ~is_right
    for text in np.flatnonzero(is_missed.any(axis=1) & is_spurious.any(axis=1)):
        pairs += product(np.flatnonzero(is_missed[text]), np.flatnonzero(is_spurious[text]))
    return confusion_of(((names[right], names[given]) for right, given in pairs), names)


def _widened(table: NDArray[Scalar], columns: int) -> NDArray[Scalar]:
    """Add a column of zeros for each label that the classifier lacks."""
    return np.pad(table, [(0, 0), (0, columns - table.shape[1])])
