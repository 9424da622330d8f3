"""Refusing training data that would give a wrong classifier."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

from wordkin.classification.labelled_texts import TextsWithLabels
from wordkin.classification.labels import TextLabels
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.formats.unspaced_text import require_spaced_words
from wordkin.loglinear.limits import check_labels
from wordkin.text.columns import Sentences
from wordkin.text.labels import refuse_twins

_FEW_TEXTS = 6
"""So few texts may each have a number of their own as a label, such as a rating."""
_SAMPLE_SIZE = 10_000
"""The checks look at no more than this many texts, or tokens."""


def require_labels_and_words(data: TextsWithLabels) -> None:
    """Refuse data that no classifier can be trained on, even if the user insists."""
    name, texts, labels = data.name, data.texts, data.labels
    if not len(labels.numbers):
        raise InputError(f"{name}: no text has a label. Check that they are in the right column.")
    if len(labels.names) == 1:
        cause = "the only label is" if labels.is_multilabel else "every text has the label"
        raise InputError(f"{name}: {cause} {excerpt(labels.names[0])}. Give two labels or more.")
    check_labels(len(labels.names), name)
    if not texts.tokens:
        raise InputError(f"{name}: there are no words in its texts. Check that they are in the right column.")


def refuse_doubtful_data(data: TextsWithLabels, are_labels_named: bool) -> None:
    """Refuse data that looks like a mistake. Columns may be swapped unless the user has named the labels."""
    name, texts, labels = data.name, data.texts, data.labels
    if not are_labels_named and texts.tokens and _is_wrong_column(labels, texts):
        raise suspicion(
            f"{name}: the labels, such as {excerpt(labels.names[0])}, look like texts or row numbers",
            "Name the column of labels with `label_column`",
        )
    refuse_twins(name, labels.names)
    if combined := _combined_label(labels.names):
        cause = f"{name}: {excerpt(combined)} looks like several labels"
        raise suspicion(cause, "Name the mark between them with `label_separator`")
    values, numbers = texts.words
    require_spaced_words(name, [values[number] for number in numbers[:_SAMPLE_SIZE].tolist()])


def _is_wrong_column(labels: TextLabels, texts: Sentences) -> bool:
    """Tell whether the labels look like row numbers or texts. Real labels are short, and they repeat."""
    words, rows, distinct_labels = texts.words.numbers, len(labels.numbers), len(labels.names)
    spans = islice(pairwise(texts.starts), _SAMPLE_SIZE)
    distinct_texts = len({words[start:stop].tobytes() for start, stop in spans})
    label_words = sum(len(label.split()) * count for label, count in labels.column.counts().items())

    are_row_numbers = distinct_labels == rows > _FEW_TEXTS and all(map(str.isdecimal, labels.names))
    seldom_repeat = distinct_labels > 0.9 * rows > 20
    repeat_less_than_texts = rows <= _SAMPLE_SIZE and distinct_labels > distinct_texts > 1
    are_longer_than_texts = label_words > 2 * texts.tokens
    if labels.is_multilabel:  # There may well be more such labels than texts.
        return are_row_numbers or are_longer_than_texts
    return are_row_numbers or seldom_repeat or repeat_less_than_texts or are_longer_than_texts


def _combined_label(labels: Sequence[str]) -> str | None:
    """Find a label such as `sport,politics`, whose parts are labels by themselves or in other lists."""
    lists = {label: _parts(label, "[,;|]") for label in labels}
    uses = Counter(part for parts in lists.values() for part in parts)
    alone = {part for parts in lists.values() if len(parts) == 1 for part in parts}
    for label, parts in lists.items():
        if len(parts) > 1 and (parts & alone or all(uses[part] > 1 for part in parts)):
            return label
        if len(words := _parts(label, r"[\s+/&]")) > 1 and words <= alone:
            return label
    return None


def _parts(label: str, separator: str) -> set[str]:
    """Split a label, and take off any brackets and quotation marks, which a list from Python would have."""
    return {part.strip(" []'\"") for part in re.split(separator, label)} - {""}
