"""The weights of naive Bayes and of maxent."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.classification.documents import Labelled
from wordkin.classification.linear import (
    OPENINGS,
    STEM,
    Linear,
    Specimens,
    by_document,
    by_token,
    specimens_of,
)
from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.core.progress import OnProgress
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import NO_VALUES, Features, scores_of
from wordkin.loglinear.lexicon import lexicon_of
from wordkin.loglinear.objective import independent_problem
from wordkin.loglinear.rows import empty_rows
from wordkin.loglinear.scorer import FeatureSet, Scorer
from wordkin.loglinear.templates import parse_template
from wordkin.loglinear.training import Judge, Trainer, check_size, frequent_features
from wordkin.text.columns import Sentences


class Examples(NamedTuple):
    feature_set: FeatureSet
    table: KeyTable
    features: Features
    is_binary: bool
    specimens: Specimens
    labels: Ints
    label_count: int

    def counts(self) -> Floats:
        """Of each feature, after row 0, with each label."""
        cells = self.features.rows.astype(np.int64) * self.label_count + self.labels[self.features.items]
        size = (len(self.table) + 1) * self.label_count
        sums = np.bincount(cells, self.features.every_value(), size).astype(np.float64, copy=False)
        return sums.reshape(-1, self.label_count)[1:]

    def model(self, weights: Floats | Float32s, biases: Floats | Float32s) -> Linear:
        padded = empty_rows(len(weights) + 1, self.label_count)
        padded[1:, : self.label_count] = weights
        scorer = Scorer(self.feature_set, self.table, padded)
        return Linear(scorer, biases.astype(np.float32), self.is_binary, self.specimens)


def feature_set_for(ngrams: int, groupings: Sequence[Mapping[str, int]], with_extras: bool) -> FeatureSet:
    templates = [
        *_ngrams("lower", ngrams),
    ]
    if with_extras:
        templates += [STEM, *OPENINGS, "lower[-1]+shape"] if ngrams > 1 else [STEM]
    for number in range(1, len(groupings) + 1):
        templates += _ngrams(f"class{number}", min(ngrams, 2))
    return FeatureSet(
        [parse_template(each, 2, len(groupings)) for each in templates], lexicon_of([*groupings, {}])
    )


def _ngrams(attribute: str, longest: int) -> Iterator[str]:
    return ("+".join(f"{attribute}[{offset}]" for offset in range(-n, 1)) for n in range(longest))


def examples_of(
    documents: Sentences, labels: Ints, feature_set: FeatureSet, is_binary: bool, cutoff: int
) -> Examples:
    table = KeyTable()
    of_tokens = by_token(feature_set, documents, table.add)
    of_tokens, table = frequent_features(of_tokens, table, cutoff, only_seen=True)
    check_size(len(table), int(labels.max()) + 1, tables=10, cure="Raise --cutoff to drop the rare features.")
    features, specimens = (
        by_document(of_tokens, documents, is_binary),
        specimens_of(of_tokens, documents, len(table)),
    )
    return Examples(feature_set, table, features, is_binary, specimens, labels, int(labels.max()) + 1)


def naive_bayes(examples: Examples) -> Linear:
    """With add-one smoothing. Binary features make it Bernoulli's, in which absent features count too."""
    counts, texts = examples.counts() + 1, np.bincount(examples.labels)
    priors = np.log(texts / texts.sum())
    if not examples.is_binary:
        return examples.model(np.log(counts / counts.sum(axis=0)), priors)
    present = counts / (texts + 2)
    absent = np.log1p(-present)
    biases = priors + absent.sum(axis=0)
    return examples.model(np.log(present) - absent, biases - biases.max())


def maxent(examples: Examples, trainer: Trainer, judge: Judge | None, progress: OnProgress) -> Linear:
    """A weight's prior is as wide as the root of its naive Bayes log ratio, much as in NB-SVM."""
    own = examples.counts()
    own, others = own + 1, own.sum(axis=1, keepdims=True) - own + 1
    ratios = np.log(own / own.sum(axis=0)) - np.log(others / others.sum(axis=0))
    ones = np.ones((1, examples.label_count))
    scales = np.vstack([ones, np.sqrt(np.abs(ratios)), ones]).astype(np.float32)
    problem = independent_problem(
        with_bias(examples.features, len(examples.table)), examples.labels, examples.label_count
    )
    weights = trainer.fit(problem, len(examples.table) + 1, judge, progress, scales)[
        :, : examples.label_count
    ]
    return examples.model(weights[1:-1], weights[-1])


def with_bias(features: Features, count: int) -> Features:
    """Binary features, and one more that every text has."""
    rows = np.insert(features.rows, features.starts[1:], count + 1)
    return Features(features.starts + np.arange(len(features.starts)), rows, NO_VALUES)


def judge_on(dev: Labelled, right: Ints, examples: Examples) -> Judge:
    of_tokens = by_token(examples.feature_set, dev.documents, examples.table.find)
    features = with_bias(by_document(of_tokens, dev.documents, is_binary=True), len(examples.table))
    return lambda weights: (
        100 * float(np.mean(scores_of(features, weights)[:, : examples.label_count].argmax(axis=1) == right))
    )
