"""Estimating maxent, naive Bayes and language models from texts and the numbers of their labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordkin.classification.feature_names import FeatureOccurrences, find_occurrences
from wordkin.classification.features import text_features, token_features
from wordkin.classification.language_models import LanguageModelScorer, symbols_of
from wordkin.classification.linear import LinearTextScorer
from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.core.progress import OnProgress
from wordkin.core.threads import Workers
from wordkin.kernels.keys import KeyTable
from wordkin.lm.components import train_component, word_view
from wordkin.lm.mixture import Mixture
from wordkin.lm.symbols import MARKERS, NAMES, frequencies_of, numbering
from wordkin.loglinear.features import NO_VALUES, Features, scores_of
from wordkin.loglinear.limits import FEWER_FEATURES, check_size
from wordkin.loglinear.objective import independent_problem
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import FeatureSet, Scorer
from wordkin.loglinear.training import DevMetric, Trainer, frequent_features
from wordkin.text.columns import Sentences
from wordkin.text.tokenizing import TextSettings


class TextExamples(NamedTuple):
    """The training texts of a linear model, as features and label numbers."""

    feature_set: FeatureSet
    table: KeyTable
    """This numbers the features that were kept, from 1."""
    features: Features
    """Each text is one item of these."""
    is_binary: bool
    occurrences: FeatureOccurrences
    labels: Ints
    label_count: int

    def counts(self) -> Floats:
        """Count each feature with each label, in a table that has no row 0."""
        cells = self.features.rows.astype(np.int64) * self.label_count + self.labels[self.features.items]
        size = (len(self.table) + 1) * self.label_count
        sums = np.bincount(cells, self.features.every_value(), size).astype(np.float64, copy=False)
        return sums.reshape(-1, self.label_count)[1:]

    def scorer(self, weights: Floats | Float32s, biases: Floats | Float32s) -> LinearTextScorer:
        """Make a model from a row of weights for each feature, and a bias for each label."""
        padded = zero_rows(len(weights) + 1, self.label_count)
        padded[1:, : self.label_count] = weights
        scorer = Scorer(self.feature_set, self.table, padded)
        return LinearTextScorer(scorer, biases.astype(np.float32), self.is_binary, self.occurrences)


def examples_of(
    texts: Sentences, labels: Ints, feature_set: FeatureSet, *, is_binary: bool, cutoff: int
) -> TextExamples:
    """Extract the features of the training texts, and keep those that occur at least `cutoff` times."""
    table, label_count = KeyTable(), int(labels.max()) + 1
    of_tokens = token_features(feature_set, texts, table.add)
    of_tokens, table = frequent_features(of_tokens, table, cutoff, drops_unseen=True)
    check_size(len(table), label_count, tables=10, cure=FEWER_FEATURES)
    features = text_features(of_tokens, texts, is_binary)
    occurrences = find_occurrences(of_tokens, texts, len(table))
    return TextExamples(feature_set, table, features, is_binary, occurrences, labels, label_count)


def fit_naive_bayes(examples: TextExamples) -> LinearTextScorer:
    """Estimate naive Bayes with add-one smoothing.

    Counts give the multinomial model. Binary features give Bernoulli's, in which absent features count too:
    each bias is the score of a text that has no features, and each weight is the gain from having one.
    """
    counts, texts = examples.counts() + 1, np.bincount(examples.labels)
    priors = np.log(texts / texts.sum())
    if not examples.is_binary:
        return examples.scorer(np.log(counts / counts.sum(axis=0)), priors)
    present = counts / (texts + 2)
    absent = np.log1p(-present)
    biases = priors + absent.sum(axis=0)
    return examples.scorer(np.log(present) - absent, biases - biases.max())


def fit_maxent(
    examples: TextExamples, trainer: Trainer, dev_accuracy: DevMetric | None, progress: OnProgress
) -> LinearTextScorer:
    """Fit logistic regression. The biases are the weights of a last feature, which every text has."""
    features, labels = len(examples.table), examples.label_count
    problem = independent_problem(_with_bias(examples.features, features), examples.labels, labels)
    weights = trainer.fit(problem, features + 1, dev_accuracy, progress, _prior_widths(examples))[:, :labels]
    return examples.scorer(weights[1:-1], biases=weights[-1])


def accuracy_on(texts: Sentences, labels: Ints, examples: TextExamples) -> Callable[[Float32s], float]:
    """Make a function that gives the percentage of some texts that maxent's weights label rightly."""
    of_tokens = token_features(examples.feature_set, texts, examples.table.find)
    features = _with_bias(text_features(of_tokens, texts, is_binary=True), len(examples.table))

    def accuracy(weights: Float32s) -> float:
        predicted = scores_of(features, weights)[:, : examples.label_count].argmax(axis=1)
        return 100 * float(np.mean(predicted == labels))

    return accuracy


def _prior_widths(examples: TextExamples) -> Float32s:
    """Make each weight's prior as wide as the root of its naive Bayes log ratio, much as in NB-SVM."""
    counts = examples.counts()
    own, others = counts + 1, counts.sum(axis=1, keepdims=True) - counts + 1
    ratios = np.log(own / own.sum(axis=0)) - np.log(others / others.sum(axis=0))
    usual = np.ones((1, examples.label_count))  # Row 0 and the biases have no ratio.
    return np.vstack([usual, np.sqrt(np.abs(ratios)), usual]).astype(np.float32)


def _with_bias(features: Features, feature_count: int) -> Features:
    """Add to some binary features one more, which every text has."""
    rows = np.insert(features.rows, features.starts[1:], feature_count + 1)
    return Features(features.starts + np.arange(len(features.starts)), rows, NO_VALUES)


def fit_language_models(texts: Sentences, labels: Ints, order: int) -> LanguageModelScorer:
    """Estimate a Kneser-Ney model from the texts of each label, over the vocabulary of them all."""
    spellings, label_count = texts.words.values, int(labels.max()) + 1
    check_size(len(spellings), label_count, tables=6, cure="Choose another model.")
    names = (*NAMES, *(word for word in dict.fromkeys(map(str.lower, spellings)) if word not in MARKERS))
    symbols, view = symbols_of(texts, numbering(names)), word_view(len(names))
    label_of_symbol = np.repeat(labels, np.diff(texts.starts) + 1)
    no_pruning, components = [0] * order, []
    for label in range(label_count):
        own = symbols[np.append(True, label_of_symbol == label)]  # Every label has the first boundary.
        frequencies = frequencies_of(own[1:], len(names))
        components.append(train_component(str(label), view, own, frequencies, no_pruning, Workers(1)))
    priors = np.bincount(labels) / len(labels)
    return LanguageModelScorer(Mixture(names, TextSettings(lowercase=True), components, priors))
