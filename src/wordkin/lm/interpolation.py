"""Training the models that a mixture may get, trying them on held-out text, and keeping the useful ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats, UInt32s
from wordkin.core.progress import OnProgress, Progress, log
from wordkin.lm.components import Component, Form, class_view, train_component, word_view
from wordkin.lm.mixture import probabilities
from wordkin.lm.symbols import UNKNOWN, Corpus
from wordkin.lm.weighting import choose, fit_weights


class Candidate(NamedTuple):
    name: str
    classes: Mapping[str, int] | None
    """None for the word model."""
    form: Form
    thresholds: Sequence[int]
    is_optional: bool = False
    """Those that are come last."""
    may_flatter: bool = False
    """Whether the training text may have shaped `classes`."""
    stand_in: Mapping[str, int] | None = None
    """Like classes, which the held-out text has not shaped."""


class Trial(NamedTuple):
    """How one model did on the known words of the held-out text."""

    name: str
    classes: int | None
    alone: float
    """Its perplexity."""
    with_words: float | None
    """That of its mixture with the word model."""
    weight: float
    """In the final mixture. It is 0 for a model that was left out."""


class Interpolation(NamedTuple):
    components: list[Component]
    weights: Floats
    trials: Sequence[Trial] = ()
    perplexity: float | None = None


def _without_trials(candidates: Sequence[Candidate], corpus: Corpus, progress: OnProgress) -> Interpolation:
    if len(candidates) > 1:
        log.warning(
            "There is too little held-out text to fit weights, so they are equal. Pass more as --dev."
        )
    weights = np.full(len(candidates), 1 / len(candidates))
    return Interpolation(list(_trained(candidates, corpus, "Training", progress)), weights)


def interpolate(
    candidates: Sequence[Candidate], whole: Corpus, part: Corpus, heldout: UInt32s, progress: OnProgress
) -> Interpolation:
    """Fit weights to models of `part`, which `heldout` is no part of, and give them to models of `whole`."""
    is_known = ((part.frequencies()[heldout] > 0) & (heldout != UNKNOWN))[1:]
    if not is_known.any():
        return _without_trials(candidates, whole, progress)
    probs, components = [], []
    for component in _trained(candidates, part, "Trying models", progress):
        probs.append(probabilities(component.score(heldout)[is_known]))
        components += [component] * (part is whole)
        del component  # Or two large models would be in memory at once.
    for number, candidate in enumerate(candidates):
        # Classes flatter the text that shaped them, so the worse of the two results is the one to believe.
        if candidate.stand_in:
            (component,) = _trained(
                [candidate._replace(classes=candidate.stand_in)], part, "Checking", progress
            )
            honest = probabilities(component.score(heldout)[is_known])
            probs[number] = min(probs[number], honest, key=lambda each: float(np.log(each).sum()))
    chosen = choose(probs, required=sum(not candidate.is_optional for candidate in candidates))
    fit = fit_weights([probs[number] for number in chosen])
    if part is whole:
        components = [components[number] for number in chosen]
    else:
        components = list(_trained([candidates[number] for number in chosen], whole, "Training", progress))
    weights = np.zeros(len(candidates))
    weights[chosen] = fit.weights
    return Interpolation(components, fit.weights, list(_trials(candidates, probs, weights)), fit.perplexity)


def _trained(
    candidates: Sequence[Candidate], corpus: Corpus, task: str, progress: OnProgress
) -> Iterator[Component]:
    frequencies = corpus.frequencies()
    for done, (name, classes, form, thresholds, *_) in enumerate(candidates):
        progress(Progress(task, done / len(candidates), name))
        if classes is None:
            view = word_view(len(corpus.names))
        else:
            view = class_view(form, classes, corpus.names, frequencies)
        yield train_component(name, view, corpus.symbols, frequencies, thresholds)


def _trials(candidates: Sequence[Candidate], probs: Sequence[Floats], weights: Floats) -> Iterator[Trial]:
    has_words = candidates[0].classes is None
    for (name, classes, *_), own, weight in zip(candidates, probs, weights.tolist(), strict=True):
        size = len(set(classes.values())) if classes else None
        with_words = fit_weights([probs[0], own]).perplexity if classes and has_words else None
        yield Trial(name, size, fit_weights([own]).perplexity, with_words, weight)
