"""Training the three log-linear taggers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wordkin.core.arrays import Float32s, Ints
from wordkin.core.options import select
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.chain import START
from wordkin.loglinear.features import Features, scores_of
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.objective import GLOBAL, INDEPENDENT, LOCAL, Problem, margins_of
from wordkin.loglinear.options import TrainerOptions
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import FeatureSet, Scorer, trained_scorer
from wordkin.loglinear.training import Trainer, frequent_features
from wordkin.tagging.evaluation import compare
from wordkin.tagging.features import default_templates, feature_set, usual_labels
from wordkin.tagging.lattice import best_paths, lattice_for
from wordkin.tagging.options import TaggerFittingOptions
from wordkin.tagging.reading import LabelledTokens
from wordkin.tagging.resources.fitting import GivenResources, resource_trainer
from wordkin.tagging.resources.model import ResourceScorer
from wordkin.tagging.states import States, TaggingTask

_STRUCTURE_OF = {"maxent": INDEPENDENT, "memm": LOCAL, "crf": GLOBAL}
_LEAST_WEIGHT = 0.1
_ONLINE_TEMPERATURE, _TEMPERATURE_PER_MARGIN = 1.5, 0.15
"""Online training and margins make a model too sure, so its scores are divided. These fit dev data."""
_MISSING_COST, _MISSING_NAME_COST = 1.0, 0.5
"""Missing a word of a span costs so much more than other errors, as models learn to call words outside."""
_LONGEST_SEQUENCE = 300
_ENTITY_LEARNING_RATE, _ENTITY_TOKENS_TO_SEE = 0.07, 600_000
"""The statistics of names are strong features that many tokens share, so they need small steps, and few."""


def fit_log_linear(
    task: TaggingTask,
    lexicon: Lexicon,
    options: TaggerFittingOptions,
    dev: LabelledTokens | None,
    given: GivenResources,
) -> tuple[Scorer, Float32s]:
    """Train a CRF, an MEMM or a maximum-entropy tagger. Return its scorer and its transitions."""
    trainer = Trainer(**select(TrainerOptions, options), dropout=options["dropout"])
    model, margin = options["model"], float(options["margin"])
    source = resource_trainer(task, given, options["default_features"])
    missing_cost = _MISSING_COST
    if source and source.resources.names:
        missing_cost = _MISSING_NAME_COST
        trainer = replace(trainer, learning_rate=_ENTITY_LEARNING_RATE, items_to_see=_ENTITY_TOKENS_TO_SEE)
    templates = _feature_set(task, lexicon, options, source.resources.terms if source else [])
    table = KeyTable()
    if source:
        features = source.training_features(templates, table.add)
    else:
        features = templates.of(task.tokens, table.add)
    features, table = frequent_features(features, table, options["cutoff"])
    problem = _problem(task, features, model, margin, missing_cost)
    score_on_dev = None
    if dev:
        extract = source.new_features if source else FeatureSet.of
        of_dev = extract(templates, dev.tokens, table.find)
        score_on_dev = _dev_scorer(dev, of_dev, model, len(table), task.states)
    weights = trainer.fit(problem, len(table), score_on_dev, options["progress"])
    del problem, features
    temperature = 1 + _TEMPERATURE_PER_MARGIN * margin
    if options["optimizer"] == "adagrad":
        temperature *= _ONLINE_TEMPERATURE
    weights /= temperature
    scorer = trained_scorer(templates, table, weights, _LEAST_WEIGHT / temperature)
    if source:
        scorer = ResourceScorer(scorer.features, scorer.table, scorer.weights, source.resources)
    return scorer, _transitions(weights[len(table) + 1 :], task.states)


def _feature_set(
    task: TaggingTask, lexicon: Lexicon, options: TaggerFittingOptions, computed: list[str]
) -> FeatureSet:
    """Gather the default templates and the user's own."""
    columns, given = len(task.tokens.sentences.columns), options["templates"]
    templates = default_templates(columns, len(lexicon), computed) if options["default_features"] else []
    templates += [given] if isinstance(given, str) else given
    usual = usual_labels(*task.labelled_words()) if columns else {}
    return feature_set(templates, columns, lexicon, usual, computed)


def _problem(
    task: TaggingTask, features: Features, model: str, margin: float, missing_cost: float
) -> Problem:
    """Pose the task for the trainer, with the margin by which each wrong label must lose."""
    states = task.states
    costs = 1 - np.eye(states.size) + missing_cost * np.outer(~states.is_outside, states.is_outside)
    # Where several labels may be right, each is held to the least that any of them asks for.
    costs = np.vstack([costs, *(costs[is_choice].min(axis=0) for is_choice in task.choices)])
    choices = zero_rows(*task.choices.shape)
    choices[:, : states.size] = task.choices
    return Problem(
        structure=_STRUCTURE_OF[model],
        features=features,
        labels=task.right,
        sequences=_sequences(task),
        allowed=states.allowed[:0] if model == "maxent" else states.allowed,
        margins=margins_of(margin * costs),
        choices=choices,
    )


def _sequences(task: TaggingTask) -> Ints:
    """Cut long sentences outside their entities, since the weights change only between sequences."""
    starts = task.tokens.sentences.starts
    is_start = task.states.allowed[START, : task.states.size] > 0
    is_free_to_start = (task.candidates() @ ~is_start == 0)[task.right]
    is_free_to_start[starts[:-1]] = True
    may_start = np.flatnonzero(is_free_to_start)
    long = np.flatnonzero(np.diff(starts) > _LONGEST_SEQUENCE)
    wanted = [np.arange(starts[n], starts[n + 1], _LONGEST_SEQUENCE // 3) for n in long]
    cuts = [may_start[may_start.searchsorted(each, "right") - 1] for each in wanted]
    return np.unique(np.concatenate([starts, *cuts]))


def _transitions(learned: Float32s, states: States) -> Float32s:
    """Rule out the steps that are not allowed. A maximum-entropy tagger has learned none of the others."""
    return np.where(states.allowed, learned if len(learned) else 0, -np.inf).astype(np.float32)


def _dev_scorer(
    dev: LabelledTokens, features: Features, model: str, feature_count: int, states: States
) -> Callable[[Float32s], float]:
    """Make the function that gives the F1, or else the accuracy, of some weights on the dev data."""
    starts = dev.tokens.sentences.starts

    def score(weights: Float32s) -> float:
        assert dev.labels is not None
        transitions = _transitions(weights[feature_count + 1 :], states)
        path = best_paths(lattice_for(model, scores_of(features, weights), starts, transitions))
        scores = compare(
            dev.labels, states.labels.taken(path), starts, is_unknown=path < 0, are_feats=dev.are_feats
        )
        return scores.accuracy if scores.f1 is None else scores.f1

    return score
