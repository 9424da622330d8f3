"""Refusing a model that would be too large, before any memory is spent on it."""

from wordkin.core.errors import InputError
from wordkin.core.progress import plural
from wordkin.loglinear.rows import zero_rows

MOST_LABELS = 2000
MOST_GIGABYTES = 8

FEWER_FEATURES = "Raise `cutoff` to drop the rare features."
"""This is the usual cure for a model that is too large."""


def check_size(rows: int, labels: int, tables: int, cure: str) -> None:
    """Refuse to train if so many tables, each of so many rows of weights, would need too much memory."""
    if (gigabytes := tables * zero_rows(1, labels).nbytes * rows / 1e9) > MOST_GIGABYTES:
        raise InputError(
            f"{plural(rows, 'feature')} for {plural(labels, 'label')} would need {gigabytes:,.1f} GB, "
            f"and the limit is {MOST_GIGABYTES}. {cure}"
        )


def check_labels(labels: int, name: str) -> None:
    """Refuse the data called `name` if it has too many labels."""
    if labels > MOST_LABELS:
        raise InputError(
            f"{name}: it needs {labels:,} labels, and the limit is {MOST_LABELS:,}. "
            "Check that the labels are in the right column."
        )
