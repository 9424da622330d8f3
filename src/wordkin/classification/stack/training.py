"""Training a stack: cross-validate its recipes, blend them, and train them again on all the texts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from wordkin.classification.decisions import probabilities_from
from wordkin.classification.features import feature_set_for
from wordkin.classification.labelled_texts import TextsWithLabels
from wordkin.classification.labels import TextLabels
from wordkin.classification.options import ClassifierOptions
from wordkin.classification.stack import characters as character_kernels
from wordkin.classification.stack import recipes as recipe_kernels
from wordkin.classification.stack import svm
from wordkin.classification.stack.blending import Blend, HeldOut, fit_blend
from wordkin.classification.stack.folds import folds_of
from wordkin.classification.stack.recipes import TrainingSet, View, training_set
from wordkin.classification.stack.scorer import StackScorer
from wordkin.classification.stack.thresholds import choose_thresholds
from wordkin.classification.stack.views import character_model, character_view, word_model, word_view
from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, Progress, plural
from wordkin.core.threads import Workers
from wordkin.kernels import keys
from wordkin.kernels.decorators import expect_kernels
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear import orthography
from wordkin.loglinear.features import Features, add_up, scores_of
from wordkin.loglinear.limits import FEWER_FEATURES, MOST_GIGABYTES
from wordkin.loglinear.rows import zero_rows
from wordkin.text.columns import Sentences, joined_sentences, starts_of

Task = TypeVar("Task")
Result = TypeVar("Result")

_KERNELS = svm, recipe_kernels, character_kernels, keys, orthography, add_up
_LEAST_SAMPLE_WEIGHT = 1e-20
"""A text that counts for less than this share of another is left out, as 32 bits could not hold its cost."""
_LEAST_WEIGHT = 0.01
"""A smaller weight is dropped, which changes no accuracy and saves most of a model of many labels."""
_BYTES_OF_A_WEIGHT = 20
"""Training and saving need about this much memory for each weight that is kept."""


class StackData(NamedTuple):
    """The texts that a stack is trained on, followed by any dev texts."""

    texts: Sentences
    labels: TextLabels
    weights: Floats
    """Each text has a weight above 0. Their mean is 1."""
    training_texts: int

    def weights_without(self, held_out: Ints) -> Floats:
        """Give each text its weight, or 0 if it is a dev text or is held out."""
        weights = self.weights.copy()
        weights[self.training_texts :] = weights[held_out] = 0
        return weights


class _Job(NamedTuple):
    """What both rounds of training share."""

    data: StackData
    views: Sequence[View]
    seed: int
    workers: Workers
    progress: OnProgress

    @property
    def blocks(self) -> list[slice]:
        """The labels, in the groups that are learned together."""
        count = len(self.data.labels.names)
        return [slice(first, min(first + SHORT, count)) for first in range(0, count, SHORT)]

    def run(self, name: str, function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        """Yield the result of each task, and report progress."""
        for done, result in enumerate(self.workers.map(function, tasks), start=1):
            self.progress(Progress(name, done / len(tasks), f"step {done:,} of {len(tasks):,}"))
            yield result

    def training_sets(self, folds: Sequence[Ints]) -> list[TrainingSet]:
        """Prepare each view for each fold's being held out, with the views of a fold side by side."""

        def prepare(task: tuple[Ints, View]) -> TrainingSet:
            fold, view = task
            return training_set(view, self.data.labels, self.data.weights_without(fold))

        return list(self.workers.map(prepare, product(folds, self.views)))


def stack_data(training: TextsWithLabels, dev: TextsWithLabels | None, weights: Floats) -> StackData:
    """Put the training texts that have a weight before any dev texts, each of which has the mean weight."""
    texts, labels = training.texts, training.labels
    if not (is_kept := weights > _LEAST_SAMPLE_WEIGHT * weights.max()).all():
        texts, labels, weights = (
            texts.selected(is_kept),
            labels.taken(np.flatnonzero(is_kept)),
            weights[is_kept],
        )
    weights, training_texts = weights / weights.mean(), labels.text_count
    if dev is not None:
        texts, labels = joined_sentences([texts, dev.texts]), labels.followed_by(dev.labels)
        weights = np.append(weights, np.ones(dev.labels.text_count))
    return StackData(texts, labels, weights, training_texts)


def fit_stack(
    data: StackData, groupings: Sequence[Mapping[str, int]], options: ClassifierOptions
) -> tuple[StackScorer, Floats | None]:
    """Train a stack. For texts with several labels, also choose a threshold for each label."""
    feature_set = feature_set_for(options["ngrams"], groupings, with_stems=False, with_extras=True)
    is_multilabel = data.labels.is_multilabel
    expect_kernels(*_KERNELS)
    with Workers(options["threads"]) as workers:
        finish_characters = workers.start(
            lambda: character_view(data.texts, options["cutoff"], is_multilabel)
        )
        words, characters = word_view(data.texts, feature_set, options["cutoff"]), finish_characters()
        job = _Job(data, [words.view, characters.view], options["seed"], workers, options["progress"])
        held_out = _cross_validate(job)
        blend = fit_blend(held_out, is_multilabel)
        word_weights, character_weights = _blended_weights(job, blend)

    scorer = StackScorer(
        word_model(words, feature_set, word_weights, data.texts),
        character_model(characters, character_weights),
        blend.biases.astype(np.float32),
    )
    if not is_multilabel:
        return scorer, None
    probabilities = probabilities_from(blend.apply(held_out.scores), is_multilabel)
    return scorer, choose_thresholds(probabilities, held_out.is_own, held_out.weights)


def _cross_validate(job: _Job) -> HeldOut:
    """Score the texts of each fold by the recipes that were trained without it."""
    data, labels = job.data, job.data.labels
    folds = folds_of(data.texts, labels, data.training_texts)
    fold_sets = job.training_sets(folds)
    folds = [_with_learned_labels(fold, data) for fold in folds]
    texts, firsts = np.concatenate(folds), starts_of(map(len, folds))
    recipes = 1 if labels.is_multilabel else 2
    scores = np.zeros((len(job.views), recipes, len(texts), len(labels.names)), np.float32)
    tests = [_items(view.features, fold) for fold, view in product(folds, job.views)]

    def score(task: tuple[int, slice]) -> None:
        number, block = task
        fold, view = divmod(number, len(job.views))
        for recipe, weights in enumerate(fold_sets[number].fit(block, job.seed)):
            padded = zero_rows(*weights.shape)
            padded[:, : weights.shape[1]] = weights
            own = scores_of(tests[number], padded)[:, : weights.shape[1]]
            scores[view, recipe, firsts[fold] : firsts[fold + 1], block] = own

    needed = [number for number, test in enumerate(tests) if len(test.rows)]
    list(job.run("Cross-validating", score, list(product(needed, job.blocks))))
    if not labels.is_multilabel:  # Only differences matter, and small numbers make the blend easier to fit.
        scores -= scores.mean(axis=-1, keepdims=True)
    return HeldOut(scores, labels.taken(texts).indicator(slice(0, len(labels.names))), data.weights[texts])


def _with_learned_labels(fold: Ints, data: StackData) -> Ints:
    """Leave out the texts of a fold whose one label is not among those of the other folds."""
    if data.labels.is_multilabel:
        return fold
    is_learned = data.labels.sizes(data.weights_without(fold)) > 0
    return np.intersect1d(fold, data.labels.texts[is_learned[data.labels.numbers]])


def _items(features: Features, items: Ints) -> Features:
    """Take the features of some items, which are in rising order."""
    is_taken = np.zeros(len(features.starts) - 1, bool)
    is_taken[items] = True
    sizes = np.diff(features.starts)
    is_listed = np.repeat(is_taken, sizes)
    return Features(starts_of(sizes[items]), features.rows[is_listed], features.values[is_listed])


def _blended_weights(job: _Job, blend: Blend) -> list[sparse.csr_array]:
    """Train on all the training texts. The recipes are linear, so each view's add up to one table."""
    sets = job.training_sets([np.zeros(0, np.int64)])

    def fit(task: tuple[int, slice]) -> sparse.csr_array:
        view, block = task
        recipes = zip(blend.factors[view].tolist(), sets[view].fit(block, job.seed), strict=True)
        weights = np.sum([factor * own for factor, own in recipes], axis=0)
        weights[np.abs(weights) < _LEAST_WEIGHT] = 0
        return sparse.csr_array(weights)

    tasks, kept = list(product(range(len(sets)), job.blocks)), 0
    blocks: list[list[sparse.csr_array]] = [[] for _ in sets]
    for (view, _), block in zip(tasks, job.run("Training", fit, tasks), strict=True):
        blocks[view].append(block)
        if (kept := kept + block.nnz) * _BYTES_OF_A_WEIGHT > MOST_GIGABYTES * 1e9:
            raise InputError(
                f"The weights of {plural(len(blend.biases), 'label')} would need over {MOST_GIGABYTES} GB, "
                f"which is the limit. {FEWER_FEATURES}"
            )
    return [sparse.hstack(each, format="csr") for each in blocks]
