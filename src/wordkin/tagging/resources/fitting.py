"""The resources of a tagger that is being trained, and the jackknifed features that it learns from.

Statistics that include a sentence describe its words far better than they will describe new text. So the
sentences are cut into folds, and each fold's features come from the statistics of the others. A fold is a
run of sentences, because the names of one document recur in it.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, UInt32s, UInt64s
from wordkin.loglinear.dicts import dict_features
from wordkin.loglinear.features import NO_VALUES, Features, side_by_side
from wordkin.loglinear.scorer import FeatureSet, Tokens
from wordkin.tagging.resources.embeddings import Embeddings
from wordkin.tagging.resources.gazetteer import Gazetteer
from wordkin.tagging.resources.model import Resources
from wordkin.tagging.resources.name_counting import NameCounter
from wordkin.tagging.resources.unlabeled import UnlabeledStatistics
from wordkin.tagging.states import TaggingTask
from wordkin.text.columns import Sentences

Number = Callable[[UInt64s], UInt32s]

FOLDS = 10
_LEAST_SHARE_OUTSIDE = 0.2


class GivenResources(NamedTuple):
    """These are what a tagger is given to learn from, besides labelled sentences and classes."""

    unlabeled: Callable[[], UnlabeledStatistics] | None = None
    """This works out the statistics of the raw text, which only a tagger of entities asks for."""
    vectors: Embeddings | None = None
    gazetteer: Gazetteer | None = None
    training_gazetteer: Gazetteer | None = None
    """This is the gazetteer without any names that it seems to have taken from the training data."""


NO_RESOURCES = GivenResources()


class _Fold(NamedTuple):
    """This is a run of sentences, with the features and resources that describe it."""

    sentences: Sentences
    features: FeatureSet
    resources: Resources


class ResourceTrainer:
    """This makes the resources of a task, and the features that they give its tokens.

    Attributes:
        resources: The resources for new text, which are made from all the data.
    """

    def __init__(self, task: TaggingTask, given: GivenResources, counts_names: bool) -> None:
        self._tokens, self._given = task.tokens, given
        self._unlabeled = given.unlabeled() if given.unlabeled else None
        self._is_in_raw_text = bool(self._unlabeled and self._unlabeled.seems_to_hold(task.tokens.sentences))
        self._counter = NameCounter(task) if counts_names else None
        self.resources = self._without(None, np.zeros(task.tokens.sentences.tokens, bool))

    def training_features(self, features: FeatureSet, number: Number) -> Features:
        """Extract the jackknifed features of the task's tokens."""
        return _features(self._tokens, self._folds(features), number)

    def new_features(self, features: FeatureSet, tokens: Tokens, number: Number) -> Features:
        """Extract the features of tokens that are not the task's, such as those of dev data."""
        return _features(tokens, iter([_Fold(tokens.sentences, features, self.resources)]), number)

    def _folds(self, features: FeatureSet) -> Iterator[_Fold]:
        sentences, unlabeled = self._tokens.sentences, self._unlabeled
        starts = sentences.starts
        edges = np.unique(starts[starts.searchsorted(np.linspace(0, sentences.tokens, FOLDS + 1))])
        for first, stop in pairwise(edges.tolist()):
            is_held_out = (first <= starts[:-1]) & (starts[:-1] < stop)
            held_out = sentences.selected(is_held_out)
            own = features.lexicon
            if unlabeled and self._is_in_raw_text:
                own = unlabeled.classes(own, held_out)
            resources = self._without(held_out, is_held_out.repeat(np.diff(starts)))
            yield _Fold(held_out, features._replace(lexicon=own), resources)

    def _without(self, held_out: Sentences | None, is_held_out: Bools) -> Resources:
        """Make the resources as they would be without some sentences, whose tokens are marked."""
        unlabeled, left_out = self._unlabeled, held_out if self._is_in_raw_text else None
        return Resources(
            names=self._counter.statistics(~is_held_out) if self._counter else None,
            capitals=unlabeled.capitals(left_out) if unlabeled else None,
            contexts=unlabeled.contexts(left_out) if unlabeled else None,
            vectors=self._given.vectors,
            gazetteer=self._given.training_gazetteer if held_out else self._given.gazetteer,
        )


def resource_trainer(task: TaggingTask, given: GivenResources, has_defaults: bool) -> ResourceTrainer | None:
    """Make the trainer of a task's resources, if it has any.

    The statistics of names and of raw text are among the default features, but only those for entities.
    """
    counts_names = has_defaults and bool(task.tokens.sentences.columns) and _marks_names(task)
    if not (counts_names or given.vectors or given.gazetteer):
        return None
    return ResourceTrainer(task, given if counts_names else given._replace(unlabeled=None), counts_names)


def _marks_names(task: TaggingTask) -> bool:
    """Tell whether a task's labels mark entities, and not chunks or other spans that cover most words."""
    is_outside = task.states.is_outside
    if not is_outside.any():
        return False
    may_be_outside = (task.candidates() @ is_outside)[task.right]
    return bool(may_be_outside.mean() >= _LEAST_SHARE_OUTSIDE)


def _features(tokens: Tokens, folds: Iterator[_Fold], number: Number) -> Features:
    """Put the features of some folds, which together are the tokens, in one table with a row for each."""
    count, first = tokens.sentences.tokens, 0
    for fold in folds:
        sentences, numeric = fold.resources.consult(fold.sentences)
        templates = len(fold.features.templates)
        if not first:
            width = templates + sum(each.values.shape[1] for each in numeric)
            rows = np.empty((count, width), np.uint32)
            values = np.ones((count, width), np.float32) if numeric else NO_VALUES
        span, column = slice(first, first + sentences.tokens), templates
        of_templates = fold.features.of(Tokens(sentences), number).rows
        rows[span, :templates] = of_templates.reshape(sentences.tokens, templates)
        for each in numeric:
            columns = slice(column, column := column + each.values.shape[1])
            values[span, columns] = each.of_tokens(sentences)
            # Row 0 is one that training passes over, which saves the time of a feature whose value is 0.
            rows[span, columns] = np.where(values[span, columns], each.rows(number), 0)
        first = span.stop
    features = Features(np.arange(count + 1) * width, rows.ravel(), values.ravel())
    return features if tokens.dicts is None else side_by_side(features, dict_features(tokens.dicts, number))
