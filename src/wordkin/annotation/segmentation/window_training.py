"""Fitting the weights of a `WindowModel` with the trainer of `loglinear`."""

import numpy as np

from wordkin.annotation.segmentation.windows import (
    ITEMS_PER_CALL,
    AttributeTable,
    WindowModel,
    WindowTemplates,
    features_of_rows,
)
from wordkin.core.arrays import Bools, Float32s, Ints
from wordkin.core.progress import ignore_progress
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import Features
from wordkin.loglinear.objective import independent_problem, margins_of
from wordkin.loglinear.rows import large_rows, zero_rows
from wordkin.loglinear.training import Trainer

_LEAST_WEIGHT = 0.05
_FEW_FEATURES = 5000
"""A model of a few sentences keeps all its weights, as many small ones are all that it has."""


def training_features(
    templates: WindowTemplates, table: AttributeTable, items: Ints
) -> tuple[Features, KeyTable]:
    """Extract the features of one or more rows of a table, and number them."""
    known = KeyTable()
    parts = np.split(items, range(ITEMS_PER_CALL, len(items), ITEMS_PER_CALL))
    rows = np.concatenate([known.add(templates.keys(table, part).ravel()) for part in parts])
    return features_of_rows(rows, len(items)), known


def compact_model(
    templates: WindowTemplates, known: KeyTable, weights: Float32s, label_count: int
) -> WindowModel:
    """Measure trained weights from those of label 0, drop the small ones, and round them to 16 bits."""
    rows = weights[1 : len(known) + 1]
    is_kept = large_rows(rows, _LEAST_WEIGHT if len(known) > _FEW_FEATURES else 0)
    kept = rows[is_kept, :label_count]
    compact = zero_rows(len(kept) + 1, label_count)
    compact[1:, :label_count] = (kept - kept[:, :1]).astype(np.float16)
    return WindowModel(templates, KeyTable(known.keys[is_kept]), compact, label_count)


def untrained_model(templates: WindowTemplates, label_count: int) -> WindowModel:
    """Make a model that scores every label 0, for a treebank that has no decisions to learn from."""
    return WindowModel(templates, KeyTable(), zero_rows(1, label_count), label_count)


def fit_binary_model(
    templates: WindowTemplates,
    table: AttributeTable,
    items: Ints,
    answers: Bools,
    *,
    trainer: Trainer,
    margin: float,
) -> WindowModel:
    """Fit logistic regression, in which label 1 means yes, and the right answer must win by a margin."""
    if not len(items):
        return untrained_model(templates, 2)
    features, known = training_features(templates, table, items)
    problem = independent_problem(features, answers.astype(np.int64), 2)
    problem = problem._replace(margins=margins_of(margin * (1 - np.eye(2))))
    return compact_model(templates, known, trainer.fit(problem, len(known), None, ignore_progress), 2)
