"""Training a factored CRF: its features, its passes, and clearing the weights that matter least."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.progress import OnProgress, Progress, log, plural
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import Features, features_from_table
from wordkin.loglinear.infixes import infix_rows
from wordkin.loglinear.objective import short_calls
from wordkin.loglinear.scorer import FeatureSet
from wordkin.loglinear.sparse import sparse_scorer
from wordkin.loglinear.template_table import TemplateTable
from wordkin.loglinear.training import frequent_features
from wordkin.tagging.factored.learning import (
    Parameters,
    TaggedSequences,
    learn,
    new_parameters,
    workspace_for,
)
from wordkin.tagging.factored.model import FactoredCrf
from wordkin.tagging.factored.tag_set import tag_set_of
from wordkin.text.columns import Column, Sentences

_LONGEST_SEQUENCE = 200
"""A longer sentence is cut, since the weights change only between sequences."""
_MOST_WEIGHTS = 50_000_000
"""The rarest features are dropped until there are no more weights than this."""
_TOKENS_TO_SEE = 100_000
"""By default training makes enough passes to see this many tokens, within the two bounds below."""
_LEAST_EPOCHS, _MOST_EPOCHS = 10, 40
_FEW_FEATURES = 5000
"""A model of a few sentences keeps all its weights."""
_LEAST_SALIENCE = 0.2
_ROWS_AT_ONCE = 4096
_TEMPERATURE = 1.8
"""Margins make a model too sure, so its scores are divided by this, which fits dev data."""


class FactoredSettings(NamedTuple):
    """The hyperparameters of a factored CRF that its callers choose."""

    epochs: int | None = None
    dropout: float = 0.25
    """This share of the features is hidden in each pass."""
    margin: float = 4.0
    """The right tag must win by so much, and by a quarter more for each part in which the other differs."""
    cutoff: int = 1
    """A feature that is seen fewer times than this is dropped."""


def fit_factored(
    sentences: Sentences,
    tags: Column,
    templates: FeatureSet,
    settings: FactoredSettings,
    *,
    seed: int,
    progress: OnProgress,
    dev_metric: Callable[[FactoredCrf], float] | None = None,
) -> FactoredCrf:
    """Train a factored CRF on some sentences, all of whose tokens have tags.

    Halfway through, most weights are fixed at zero, and the rest then learn to do without them. With a
    `dev_metric`, the result is the best model from then on.
    """
    tag_set = tag_set_of(tags.counts())
    parts, right = len(tag_set.parts), tag_set.numbers_of(tags)
    features, table = _features_that_fit(sentences, templates, parts, settings.cutoff)
    # Unseen tags stay out of training, which would only teach that they never occur.
    of_seen_tags = tag_set.tag_parts._replace(starts=tag_set.tag_parts.starts[: int(right.max()) + 2])
    data = TaggedSequences(features, right, _sequence_starts(sentences.starts), of_seen_tags)
    emissions, transitions = new_parameters(len(table) + 1, parts), new_parameters(parts, parts)
    work, random = workspace_for(data, transitions.weights), np.random.default_rng(seed)
    costs = np.diff(features.starts[data.starts]) * parts + np.diff(data.starts) * len(data.tag_parts.rows)
    epochs = settings.epochs or min(max(_TOKENS_TO_SEE // len(right), _LEAST_EPOCHS), _MOST_EPOCHS)
    dropout, margin = float(settings.dropout), float(settings.margin)

    def model_so_far() -> FactoredCrf:
        scorer = sparse_scorer(templates, table, emissions.weights, factor=(1 - dropout) / _TEMPERATURE)
        return FactoredCrf(tag_set, scorer, transitions.weights / np.float32(_TEMPERATURE))

    best, best_score, best_pass = None, -math.inf, 0
    for done in range(1, epochs + 1):
        order, salt = random.permutation(len(costs)), int(random.integers(2**62))
        for some in short_calls(costs[order]):
            learn(data, emissions, transitions, work, order[some], dropout, margin, salt)
        progress(Progress("Training", done / epochs, f"pass {done} of {epochs}"))
        if done == epochs // 2 and len(table) > _FEW_FEATURES:
            _freeze_least_salient(emissions)
        if dev_metric and done > epochs // 2 and (score := dev_metric(model := model_so_far())) >= best_score:
            best, best_score, best_pass = model, score, done
    if best:
        log.info(f"The best figure on `dev` was {best_score:.2f}, after {plural(best_pass, 'pass')}.")
    return best or model_so_far()


def _features_that_fit(
    sentences: Sentences, templates: FeatureSet, parts: int, cutoff: int
) -> tuple[Features, KeyTable]:
    """Extract the features, and raise the cut-off if their weights would take too much memory."""
    table, words = KeyTable(), sentences.words
    of_templates = TemplateTable(templates).rows(sentences, table.add)
    infixes = infix_rows(words.values, table.add).T[words.numbers]
    features = features_from_table(np.hstack([of_templates, infixes]).T)
    counts, most = np.sort(np.bincount(features.rows))[::-1], _MOST_WEIGHTS // parts
    return frequent_features(features, table, max(cutoff, int(counts[most]) + 1 if most < len(counts) else 1))


def _sequence_starts(starts: Ints) -> Ints:
    """Cut the long sentences, and leave out the empty ones."""
    long = np.flatnonzero(np.diff(starts) > _LONGEST_SEQUENCE)
    cuts = [np.arange(starts[each], starts[each + 1], _LONGEST_SEQUENCE) for each in long]
    return np.unique(np.concatenate([starts, *cuts]))


def _freeze_least_salient(parameters: Parameters) -> None:
    """Clear the weights that are small and seldom used. An infinite accumulator then holds each at zero."""
    for start in range(0, len(parameters.weights), _ROWS_AT_ONCE):
        weights, accumulators = (table[start : start + _ROWS_AT_ONCE] for table in parameters)
        is_frozen = abs(weights) * np.sqrt(np.sqrt(accumulators)) < _LEAST_SALIENCE
        weights[is_frozen], accumulators[is_frozen] = 0, np.inf
