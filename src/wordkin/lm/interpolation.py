"""Training the models that a mixture may get, trying them on held-out text, and keeping the useful ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, UInt32s
from wordkin.core.progress import OnProgress, Progress, log
from wordkin.core.threads import Workers
from wordkin.lm.components import Component, class_view, emissions_of, train_component, word_view
from wordkin.lm.corpus import Corpus
from wordkin.lm.disk_estimates import estimate_on_disk
from wordkin.lm.disk_scoring import score_on_disk
from wordkin.lm.heldout import HeldOutSplit
from wordkin.lm.mixture import probabilities
from wordkin.lm.options import Form
from wordkin.lm.partitions import DiskJob
from wordkin.lm.results import MixtureTrial
from wordkin.lm.symbols import UNKNOWN
from wordkin.lm.weighting import choose, fit_weights


class MixtureCandidate(NamedTuple):
    """A model that is yet to be trained, and that may get a place in the mixture."""

    name: str
    classes: Mapping[str, int] | None
    """The model of words has None."""
    form: Form
    thresholds: Sequence[int]
    """The model has an order for each of these, and drops its n-grams that occur no more often."""
    is_optional: bool = False
    """An optional model is kept only if it helps. Such candidates come after all the others."""
    may_leak: bool = False
    """This is true if `classes` may have been made from the training text, held-out part and all."""
    control: Mapping[str, int] | None = None
    """These classes are like `classes`, but were made without the held-out text."""


class TrainingJob(NamedTuple):
    """What training needs besides its data."""

    workers: Workers
    progress: OnProgress
    block: int | None
    """If the models are made in temporary files, and stay there, this is the `block` of a `DiskJob`."""


class Interpolation(NamedTuple):
    """The models that were kept and their weights, with any results on held-out text."""

    components: list[Component]
    weights: Floats
    trials: Sequence[MixtureTrial] = ()
    perplexity: float | None = None


def interpolate(
    candidates: Sequence[MixtureCandidate], whole: Corpus, split: HeldOutSplit, job: TrainingJob
) -> Interpolation:
    """Choose and weight the candidates by trying them on `split`, and train the chosen ones on `whole`."""
    rest, heldout = split
    is_known = ((rest.frequencies()[heldout] > 0) & (heldout != UNKNOWN))[1:]
    if not is_known.any():
        return _without_trials(candidates, whole, job)

    probs, components = [], []
    for component in _trained(candidates, rest, "Trying models", job):
        probs.append(probabilities(_scores(component, heldout, job)[is_known]))
        if rest is whole:  # Then it need not be trained again.
            components.append(component)
        del component  # Or two large models would be in memory at once.
    for number, candidate in enumerate(candidates):
        # Classes overfit the text that they were made from, so the worse result is the one to believe.
        if candidate.control:
            (control,) = _trained([candidate._replace(classes=candidate.control)], rest, "Checking", job)
            control_probs = probabilities(_scores(control, heldout, job)[is_known])
            probs[number] = min(probs[number], control_probs, key=_log_likelihood)

    chosen = choose(probs, required=sum(not candidate.is_optional for candidate in candidates))
    fit = fit_weights([probs[number] for number in chosen])
    if rest is whole:
        components = [components[number] for number in chosen]
    else:
        components = list(_trained([candidates[number] for number in chosen], whole, "Training", job))
    weights = np.zeros(len(candidates))
    weights[chosen] = fit.weights
    return Interpolation(components, fit.weights, list(_trials(candidates, probs, weights)), fit.perplexity)


def _without_trials(
    candidates: Sequence[MixtureCandidate], corpus: Corpus, job: TrainingJob
) -> Interpolation:
    """Train all the candidates, and give them equal weights."""
    if len(candidates) > 1:
        log.warning(
            "There is too little held-out text to fit weights, so they are equal. Pass more as `dev`."
        )
    weights = np.full(len(candidates), 1 / len(candidates))
    return Interpolation(list(_trained(candidates, corpus, "Training", job)), weights)


def _trained(
    candidates: Sequence[MixtureCandidate], corpus: Corpus, task: str, job: TrainingJob
) -> Iterator[Component]:
    frequencies = corpus.frequencies()
    for done, candidate in enumerate(candidates):
        job.progress(Progress(task, done / len(candidates), candidate.name))
        if candidate.classes is None:
            view = word_view(len(corpus.names))
        else:
            view = class_view(candidate.form, candidate.classes, corpus.names, frequencies)
        if job.block:
            disk = DiskJob(job.block, job.workers, job.progress)
            emissions = emissions_of(view.target_of, frequencies)
            yield Component(
                candidate.name,
                view,
                emissions,
                estimate_on_disk(view, corpus.symbols, candidate.thresholds, disk),
            )
        else:
            yield train_component(
                candidate.name, view, corpus.symbols, frequencies, candidate.thresholds, job.workers
            )


def _scores(component: Component, symbols: UInt32s, job: TrainingJob) -> Float32s:
    return score_on_disk(component, symbols, job.block) if job.block else component.score(symbols)


def _log_likelihood(probs: Floats) -> float:
    return float(np.log(probs).sum())


def _trials(
    candidates: Sequence[MixtureCandidate], probs: Sequence[Floats], weights: Floats
) -> Iterator[MixtureTrial]:
    word_probs = probs[0] if candidates[0].classes is None else None  # Any model of words comes first.
    for candidate, own_probs, weight in zip(candidates, probs, weights.tolist(), strict=True):
        size = with_words = None
        if candidate.classes:
            size = len(set(candidate.classes.values()))
            if word_probs is not None:
                with_words = fit_weights([word_probs, own_probs]).perplexity
        yield MixtureTrial(candidate.name, size, fit_weights([own_probs]).perplexity, with_words, weight)
