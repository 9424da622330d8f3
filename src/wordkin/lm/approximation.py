"""`approximate_lm` makes one back-off model of words, within a size, to stand for any language model."""

import math
import sys
from typing import NamedTuple, Unpack

import numpy as np

from wordkin.core.arrays import Bools, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.memory import Budget
from wordkin.core.options import with_options
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.lm.bulk_sampling import sample_text
from wordkin.lm.combining_options import DEFAULT_GROWTH, LmApproximationOptions, MaxNgrams
from wordkin.lm.components import Component
from wordkin.lm.merging import as_model, scored_table
from wordkin.lm.mixture import Mixture
from wordkin.lm.model import LanguageModel, contents_of, symbols_in
from wordkin.lm.pruning import pruned
from wordkin.lm.refitting import refitted
from wordkin.lm.symbols import FIRST_WORD, UNKNOWN

_MAX_ORDER_WITHOUT_WORDS = 5
_TOKENS_FOR_EACH_NGRAM = 2
"""A sample that must supply n-grams has so many tokens for each of the result's, or of the word model's."""
_MIN_COUNTS = 1, 1, 3
"""A sampled bigram, trigram and any longer n-gram is added if it occurs this often."""
_MIN_TOKENS, _MAX_TOKENS = 100_000, 50_000_000
_MAX_TOKENS_TO_REFIT = 4_000_000
_TEST_TOKENS = 100_000
_BYTES_FOR_AN_NGRAM, _BYTES_FOR_A_TOKEN = 90, 95
"""The work takes about so much memory for each n-gram of the word models, and each token of the sample."""


class LmApproximation(NamedTuple):
    """A model of words that stands for another model, and how well it does. Perplexities are of known words.

    Attributes:
        model: The new model, which `save` can write as ARPA.
        ngrams: Its number of n-grams, as the header of an ARPA file counts them.
        perplexity: Its perplexity on `dev`, or else on a sample from the original.
        original_perplexity: That of the original, on the same text.
        words_perplexity: That of the original without its models of classes. It is None unless the original
            has models of both kinds.
        gain_kept: The share that the new model keeps of the fall in log perplexity from `words_perplexity`
            to `original_perplexity`. It is below 0 if the new model is worse than both, and None if there
            was no such fall.
    """

    model: LanguageModel
    ngrams: int
    perplexity: float
    original_perplexity: float
    words_perplexity: float | None
    gain_kept: float | None


@with_options
def approximate_lm(
    model: LanguageModel, max_ngrams: MaxNgrams = None, **options: Unpack[LmApproximationOptions]
) -> LmApproximation:
    """Prune any model to a size, as one back-off model of words that ARPA can hold.

    It starts from the n-grams of the model's words. If the model has classes, it adds the n-grams of a
    sample. All get the model's probabilities, and those that matter least are dropped by entropy pruning.
    The probabilities of the rest are then fitted again, to make up for them.

    Args:
        model: A model of any kind. It is left as it is.
        max_ngrams: The most n-grams to keep, of all orders together. By default it is 4 times as many as the
            model has of words.
        **options: The keywords of `LmApproximationOptions`.

    Returns:
        The new model, with its size and its perplexity beside the original's.

    Example:
        >>> model = wordkin.train_lm("forecasts.txt", order=3)
        >>> result = wordkin.approximate_lm(model, 200, dev="forecasts-dev.txt")
        >>> result.ngrams, result.perplexity > result.original_perplexity
        (200, True)
        >>> result.model.save("small.arpa")
    """
    if not isinstance(model, LanguageModel):
        raise InputError(f"Expected a language model, and got {type(model).__name__}. Open one with read_lm.")
    mixture, tokenizer = contents_of(model)
    size = _size_for(mixture, max_ngrams)
    for_table, for_test = np.random.default_rng(options["seed"]).spawn(2)
    if options["dev"] is None:
        sample = sample_text(mixture, _TEST_TOKENS, for_test, ignore_progress)
        text, is_counted = sample.symbols, sample.reach > 1
    else:
        text = symbols_in(model, options["dev"], options)
        is_counted = np.ones(len(text), bool)
        if not (text >= FIRST_WORD).any():
            raise InputError(
                "`dev` has no word that the model knows. Give a text like those that it will score."
            )
    is_counted &= text != UNKNOWN
    result = _approximated(mixture, size, for_table, options["progress"])

    perplexity, original = _perplexity(result, text, is_counted), _perplexity(mixture, text, is_counted)
    words = gain_kept = None
    if word_models := _without_classes(mixture):
        words = _perplexity(word_models, text, is_counted)
        if original < words:
            gain_kept = math.log(words / perplexity) / math.log(words / original)
    ngrams = _count(result.components[0]) + 1
    return LmApproximation(
        LanguageModel(result, None, tokenizer), ngrams, perplexity, original, words, gain_kept
    )


def _size_for(mixture: Mixture, max_ngrams: int | None) -> int:
    """Find how many n-grams the table may have. ARPA lists one more, which is <s>."""
    words = len(mixture.names)
    if max_ngrams is None:
        return DEFAULT_GROWTH * max(sum(map(_count, _word_models(mixture) or mixture.components)), words) - 1
    if max_ngrams <= words:
        raise InputError(
            f"`max_ngrams` is {max_ngrams:,}, but the unigrams alone are {words + 1:,}. "
            "Raise it, or train with a smaller vocabulary."
        )
    return max_ngrams - 1


def _approximated(mixture: Mixture, size: int, random: np.random.Generator, progress: OnProgress) -> Mixture:
    if mixture.is_one_word_model and _count(mixture.components[0]) <= size:
        return mixture
    word_models = _word_models(mixture)
    order = max(component.ngrams.order for component in word_models or mixture.components)
    if not word_models:
        order = min(order, _MAX_ORDER_WITHOUT_WORDS)
    word_ngrams = sum(map(_count, word_models))
    if mixture.has_classes:
        tokens = _TOKENS_FOR_EACH_NGRAM * max(size, word_ngrams)
        min_counts = [_MIN_COUNTS[min(level, len(_MIN_COUNTS) - 1)] for level in range(order - 1)]
    else:  # The sample only tells how common each history is, and adds no n-gram.
        tokens = min(size, word_ngrams)
        min_counts = [sys.maxsize] * (order - 1)
    tokens = min(max(tokens, _MIN_TOKENS), _MAX_TOKENS)
    needed = _BYTES_FOR_AN_NGRAM * word_ngrams + _BYTES_FOR_A_TOKEN * tokens
    Budget().hold("the n-grams", needed, "Approximating this model", "train a smaller one, as with `prune`")
    sample = sample_text(mixture, tokens, random, progress)
    progress(Progress("Scoring n-grams", None, f"from a sample of {tokens:,} tokens"))
    table = scored_table(mixture, sample, min_counts)
    del sample
    progress(Progress("Pruning", None, f"{table.size:,} n-grams"))
    if table.size <= size:
        return as_model(mixture, table)
    # Averaging needs the suffix of every n-gram, which the table has and another tool's file may lack.
    original = mixture if mixture.has_classes else as_model(mixture, table)
    table = pruned(table, size)
    # The first sample would not do, as the table was made to cover its histories.
    sample = sample_text(original, min(tokens, _MAX_TOKENS_TO_REFIT), random, progress)
    return as_model(mixture, refitted(table, original, sample))


def _word_models(mixture: Mixture) -> list[Component]:
    return [component for component in mixture.components if component.view.form == "words"]


def _without_classes(mixture: Mixture) -> Mixture | None:
    """Make the mixture of the word models alone, if there are models of both kinds."""
    weights = mixture.weights[[component.view.form == "words" for component in mixture.components]]
    if not (mixture.has_classes and weights.any()):
        return None
    return mixture._replace(components=_word_models(mixture), weights=weights / weights.sum())


def _count(component: Component) -> int:
    return sum(map(len, component.ngrams.event_ranges()))


def _perplexity(mixture: Mixture, text: UInt32s, is_counted: Bools) -> float:
    return float(10 ** -mixture.score(text)[is_counted[1:]].mean())
