"""Training the model that names relations."""

import re
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.progress import ignore_progress
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import features_from_table
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.objective import independent_problem, margins_of
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import FeatureSet, trained_scorer
from wordkin.loglinear.templates import parse_template
from wordkin.loglinear.training import Trainer, frequent_features
from wordkin.parsing.relations import CONTEXT_COLUMNS, ROOT, RelationLabeller, tree_context
from wordkin.parsing.templates import with_each_class
from wordkin.text.columns import NO_VALUE, Column
from wordkin.text.document import Document

# `CONTEXT_COLUMNS` explains the letters, and X is each set of classes.
_TEMPLATES = """
    bias W P F M+P shape+P suffix3+P prefix5 hW hF hM+hP W+side P+side F+side W+hP+side P+hP+side F+hF+side
    F+hP+side P+hF+side P+hP+reach F+hF+reach W+P+hP+reach
    P+hW+side F+hW+side W+hW W+hF+side M+P+hP+side M+P+hM+side
    P+hP+gP+side W+hP+gP hW+P+gP hF+F+gF
    aW+P aW+P+hP aW+hW aW+W aF+F+hF aP+bP+P+hP aW+bW+P bW+P+hP zP+P+hP zW+P zF+F+side
    below+P below+P+hP+side below+F+hF below+aW+hP
    lP+P+hP+side rP+P+hP+side lP+P+rP+hP+side lW+P+hP rW+P+hP lF+F+side rF+F+side rW+hF+P lW+W kW+P+hP+side
    left+P+hP+side right+P+hP+side left+right+P+hP right+F+hF left+F+hF right+W
    P[-1]+P+hP P+P[1]+hP W[-1]+P+side P+W[1]+side P[-1]+P+P[1]+side hP+P+W[1]
"""
_OF_CLASSES = "X X+hP+side X+aW"
_MARGIN, _LEAST_WEIGHT = 4.0, 0.15


class RelationExamples(NamedTuple):
    """These are the relations that a labeller can learn from."""

    root: str
    is_named: Bools
    relations: Column
    """This has a value for each word that `is_named`. Its values are all that a labeller may choose."""


def relation_examples(heads: Ints, relations: Column) -> RelationExamples:
    """Choose the words to learn from. The commonest relation of the roots is kept for roots alone."""
    of_roots = relations.selected((heads == 0) & relations.is_given()).counts()
    root = max(of_roots, key=of_roots.__getitem__, default=ROOT)
    is_unusable = relations.where(
        lambda name: name == root or name.partition(":")[0] in (ROOT, root, NO_VALUE)
    )
    is_named = (heads > 0) & ~is_unusable
    named = relations.selected(is_named) if is_named.any() else Column(["dep"], np.zeros(0, np.uint32))
    return RelationExamples(root, is_named, named)


def train_labeller(
    view: Document, heads: Ints, relations: Column, lexicon: Lexicon, seed: int
) -> RelationLabeller:
    """Train a labeller on the right trees."""
    root, is_named, (names, labels) = relation_examples(heads, relations)
    groupings = len(lexicon) - 1
    texts = [*_TEMPLATES.split(), *with_each_class(_OF_CLASSES, groupings)]
    templates = [parse_template(_spelled_out(text), len(CONTEXT_COLUMNS), groupings) for text in texts]
    feature_set, table = FeatureSet(templates, lexicon), KeyTable()
    rows = feature_set.of(tree_context(view, heads), table.add).rows.reshape(len(heads), -1)[is_named]
    features, table = frequent_features(
        features_from_table(rows.T), table, cutoff=2 if len(rows) > 50_000 else 1
    )
    weights = zero_rows(len(table) + 1, len(names))
    if len(labels):
        problem = independent_problem(features, labels.astype(np.int64), len(names))
        problem = problem._replace(margins=margins_of(_MARGIN * (1 - np.eye(len(names)))))
        weights = Trainer(epochs=8, dropout=0.25, seed=seed).fit(problem, len(table), None, ignore_progress)
    return RelationLabeller(names, trained_scorer(feature_set, table, weights, _LEAST_WEIGHT), root)


def _spelled_out(template: str) -> str:
    """Replace each name of a column of the context by its number, as `parse_template` reads it."""
    number_of = {name: f"column{number}" for number, name in enumerate(CONTEXT_COLUMNS, start=1)}
    return re.sub("[A-Za-z]+", lambda match: number_of.get(match[0], match[0]), template)
