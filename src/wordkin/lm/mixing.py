"""`mix_lms` makes one language model of several that were trained apart."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError, suspicion
from wordkin.core.options import with_options
from wordkin.core.reading import FilePath
from wordkin.formats.inputs import is_path
from wordkin.lm.combining_options import LmMixingOptions, MixingDev
from wordkin.lm.mixture import Mixture, probabilities
from wordkin.lm.model import LanguageModel, contents_of, symbols_in
from wordkin.lm.reading import read_lm
from wordkin.lm.results import LanguageModelTraining, MixtureTrial
from wordkin.lm.symbols import BOUNDARY, FIRST_WORD, UNKNOWN, settings_in
from wordkin.lm.vocabulary_union import over_one_vocabulary
from wordkin.lm.weighting import fit_weights
from wordkin.text.learned_tokenizer import Tokenizer, given_tokenizer
from wordkin.text.tokenizing import WORD_END, TextSettings

_MAX_SHARE_OUT_OF_REACH = 0.1
"""If the text settings would change more than this share of a model's words, it was trained without them."""


class NamedModel(NamedTuple):
    """A model to mix, and what results and messages call it."""

    name: str
    model: LanguageModel


@with_options
def mix_lms(
    models: Iterable[LanguageModel | FilePath], dev: MixingDev = None, **options: Unpack[LmMixingOptions]
) -> LanguageModel:
    """Make a model whose probabilities are a weighted average of those of several others.

    It knows every word that any of them knows. Each gives the words that it lacks a share of its `<unk>`, so
    the probabilities still sum to 1 in every context.

    Args:
        models: Two or more models of any kind, or their files, which may be ARPA.
        dev: Text that is like what you will score, as sentences, a path or a list of paths. The weights are
            fitted to it by EM.
        **options: The keywords of `LmMixingOptions`.

    Returns:
        The mixture. With `dev`, its `training` has each model's perplexity and weight.

    Example:
        >>> cats = wordkin.train_lm([["the", "cat", "naps"]] * 5)
        >>> dogs = wordkin.train_lm([["the", "dog", "barks"]] * 5)
        >>> mixed = wordkin.mix_lms([cats, dogs], dev=[["the", "cat", "naps"], ["the", "dog", "barks"]])
        >>> [round(part.weight, 2) for part in mixed.parts], "cat" in mixed, "dog" in mixed
        ([0.5, 0.5], True, True)
    """
    given = [models] if isinstance(models, LanguageModel | str | os.PathLike) else list(models)
    check_mixing(len(given), dev is not None, options["weights"] is not None)
    named = [_named(number, each, options) for number, each in enumerate(given, start=1)]
    return mix_named(named, dev, options)


def check_mixing(models: int, has_dev: bool, has_weights: bool) -> None:
    """Refuse, before any model is read, a request that cannot be met."""
    if models < 2:
        raise InputError(f"Mixing takes two or more models, and got {models}. Give them all in one call.")
    if has_dev == has_weights:
        raise InputError("Give either `dev`, a text to fit the weights on, or the `weights` themselves.")


def mix_named(models: Sequence[NamedModel], dev: MixingDev, options: LmMixingOptions) -> LanguageModel:
    """Do as `mix_lms` does, for models that are open already."""
    names = [name for name, _ in models]
    mixtures, tokenizers = zip(*(contents_of(model) for _, model in models), strict=True)
    tokenizer = given_tokenizer(options["tokenizer"]) or _common_tokenizer(tokenizers)
    settings = _common_settings(names, mixtures, options)
    extended = [mixture._replace(settings=settings) for mixture in over_one_vocabulary(mixtures)]
    if (given_weights := options["weights"]) is not None:
        weights = _scaled(given_weights, len(models))
        return LanguageModel(_weighted(names, extended, weights), None, tokenizer)

    assert dev is not None
    symbols = symbols_in(LanguageModel(extended[0], None, tokenizer), dev, options)
    if not (symbols >= FIRST_WORD).any():
        raise InputError(
            "`dev` has no word that the models know. Give a text like those that they will score."
        )
    probs = [probabilities(mixture.score(symbols)[symbols[1:] != UNKNOWN]) for mixture in extended]
    fit = fit_weights(probs)
    trials = [
        MixtureTrial(name, None, fit_weights([own]).perplexity, None, weight)
        for name, own, weight in zip(names, probs, fit.weights.tolist(), strict=True)
    ]
    tokens = int(np.count_nonzero(symbols != BOUNDARY))
    training = LanguageModelTraining(tokens, len(symbols) - tokens - 1, trials, fit.perplexity)
    return LanguageModel(_weighted(names, extended, fit.weights), training, tokenizer)


def _named(number: int, given: LanguageModel | FilePath, options: LmMixingOptions) -> NamedModel:
    if isinstance(given, LanguageModel):
        return NamedModel(f"model {number}", given)
    if not is_path(given):
        raise InputError(f"Model {number} is of the type {type(given).__name__}. Give a model, or its file.")
    return NamedModel(Path(given).name, read_lm(given, progress=options["progress"]))


def _common_tokenizer(tokenizers: Sequence[Tokenizer | None]) -> Tokenizer | None:
    kept = [tokenizer for tokenizer in tokenizers if tokenizer is not None]
    if any(tokenizer != kept[0] for tokenizer in kept):
        raise InputError("The models keep different tokenizers. Choose the mixture's with `tokenizer`.")
    return kept[0] if kept else None


def _common_settings(
    names: Sequence[str], mixtures: Sequence[Mixture], options: LmMixingOptions
) -> TextSettings:
    """Turn on each text setting that any model has. An ARPA file records none, so only its words can tell."""
    settings = settings_in(options)
    for mixture in mixtures:
        settings = settings.union(mixture.settings)
    if not (settings.characters or options["as_is"]):
        _require_same_units(names, mixtures)
    ending = [WORD_END] if settings.characters else []
    for name, mixture in zip(names, mixtures, strict=True):
        if mixture.settings == settings or options["as_is"]:
            continue
        is_changed = [settings.apply(word) != [word, *ending] for word in mixture.names[FIRST_WORD:]]
        if sum(is_changed) > _MAX_SHARE_OUT_OF_REACH * len(is_changed):
            raise suspicion(
                f"{name}: the mixture would read text with {settings.as_options()}, and so never see "
                f"{sum(is_changed):,} of this model's {len(is_changed):,} words",
                "Train the models with the same text options",
            )
    return settings


def _require_same_units(names: Sequence[str], mixtures: Sequence[Mixture]) -> None:
    """Refuse an ARPA file of characters among models of words."""
    of_characters = [name for name, each in zip(names, mixtures, strict=True) if each.has_only_characters]
    if 0 < len(of_characters) < len(names):
        raise suspicion(
            f"{of_characters[0]}: this is a model of characters, and another is of words",
            "Mix only models of one kind",
        )


def _scaled(weights: Iterable[float], models: int) -> Floats:
    given = np.array(list(weights), np.float64)
    if len(given) != models or not 0 < given.sum() < math.inf or given.min() < 0:
        raise InputError(
            f"`weights` must be {models} numbers, one for each model: none below 0, and not all 0."
        )
    scaled: Floats = given / given.sum()
    return scaled


def _weighted(names: Sequence[str], mixtures: Sequence[Mixture], weights: Floats) -> Mixture:
    """Gather the components of all the models. Those of one model keep the ratios of their weights."""
    components = [
        replace(component, name=name if len(mixture.components) == 1 else f"{name}: {component.name}")
        for name, mixture in zip(names, mixtures, strict=True)
        for component in mixture.components
    ]
    return mixtures[0]._replace(
        components=components,
        weights=np.concatenate(
            [weight * each.weights for weight, each in zip(weights, mixtures, strict=True)]
        ),
        unknown_types=max(mixture.unknown_types for mixture in mixtures),
    )
