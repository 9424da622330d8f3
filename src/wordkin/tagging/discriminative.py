"""Training the three log-linear taggers."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints
from wordkin.core.progress import OnProgress
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.chain import START
from wordkin.loglinear.features import scores_of
from wordkin.loglinear.objective import GLOBAL, INDEPENDENT, LOCAL, Problem, margins_of
from wordkin.loglinear.rows import empty_rows
from wordkin.loglinear.scorer import FeatureSet, Scorer, trained_scorer
from wordkin.loglinear.training import Judge, Trainer, frequent_features
from wordkin.tagging.evaluation import compare
from wordkin.tagging.lattice import best_paths, lattice_for
from wordkin.tagging.reading import Labelled
from wordkin.tagging.states import States, Task

_STRUCTURE_OF = {"maxent": INDEPENDENT, "memm": LOCAL, "crf": GLOBAL}
_LEAST_WEIGHT = 0.1
_ONLINE_COOLING, _MARGIN_COOLING = 1.5, 0.15
"""Online training and margins make a model too sure, so its scores are divided. These fit dev data."""
_LONGEST_SEQUENCE = 300


class Recipe(NamedTuple):
    model: str
    features: FeatureSet
    trainer: Trainer
    margin: float


def train_log_linear(
    task: Task, recipe: Recipe, dev: Labelled | None, progress: OnProgress
) -> tuple[Scorer, Float32s]:
    """The scorer and the transitions."""
    table, states = KeyTable(), task.states
    features = recipe.features.of(task.tokens, table.add)
    features, table = frequent_features(features, table, recipe.trainer.cutoff)
    # Missing a word of an entity costs twice, as most words are outside and models learn to say so.
    costs = 1 - np.eye(states.size) + np.outer(~states.is_outside, states.is_outside)
    # Where several labels may be right, each is held to the least that any of them asks for.
    costs = np.vstack([costs, *(costs[is_choice].min(axis=0) for is_choice in task.choices)])
    choices = empty_rows(*task.choices.shape)
    choices[:, : states.size] = task.choices
    problem = Problem(
        structure=_STRUCTURE_OF[recipe.model],
        features=features,
        labels=task.right,
        sequences=_sequences(task),
        allowed=states.allowed[: 0 if recipe.model == "maxent" else None],
        margins=margins_of(recipe.margin * costs),
        choices=choices,
    )
    judge = dev and _judge(dev, recipe, table, states)
    weights = recipe.trainer.fit(problem, len(table), judge, progress)
    del problem, features
    is_online = recipe.trainer.optimizer == "adagrad"
    temperature = (_ONLINE_COOLING if is_online else 1) * (1 + _MARGIN_COOLING * recipe.margin)
    weights /= temperature
    scorer = trained_scorer(recipe.features, table, weights, _LEAST_WEIGHT / temperature)
    return scorer, _transitions(weights[len(table) + 1 :], states)


def _sequences(task: Task) -> Ints:
    """The sentences, with the long ones cut outside entities: weights change only between sequences."""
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
    return np.where(states.allowed, learned if len(learned) else 0, -np.inf).astype(np.float32)


def _judge(dev: Labelled, recipe: Recipe, table: KeyTable, states: States) -> Judge:
    features, starts = recipe.features.of(dev.tokens, table.find), dev.tokens.sentences.starts

    def figure(weights: Float32s) -> float:
        assert dev.labels is not None
        transitions = _transitions(weights[len(table) + 1 :], states)
        path = best_paths(lattice_for(recipe.model, scores_of(features, weights), starts, transitions))
        scores = compare(dev.labels, states.labels.taken(path), starts, path < 0)
        return scores.accuracy if scores.f1 is None else scores.f1

    return figure
