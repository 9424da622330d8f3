"""The results that a language model gives its users. All their logarithms are to base 10."""

from collections.abc import Sequence
from typing import NamedTuple

from wordkin.core.pictures import notebook_html

_MAX_ITEMS_SHOWN = 12


class Perplexities(NamedTuple):
    """How well a language model predicts a text. The fields are the JSON keys of `wordkin lm eval`.

    Attributes:
        perplexity: The inverse of the geometric mean of the tokens' probabilities. Lower is better.
        perplexity_known: The perplexity with the unknown words left out.
        unknown: The number of tokens that the model does not know.
        tokens: The number of words and sentence ends.
        sentences: The number of sentence ends. Blank lines do not count.
        log10: The log probability of the whole text.
    """

    perplexity: float
    perplexity_known: float
    unknown: int
    tokens: int
    sentences: int
    log10: float

    def _repr_html_(self) -> str:
        return notebook_html(self)


class WordScores(NamedTuple):
    """The log probability of each word of one sentence, given the words before it.

    Attributes:
        words: The words as the model read them, and then `</s>`.
        log10: The log probability of each of those.
        unknown: How many of the words the model does not know.
    """

    words: list[str]
    log10: list[float]
    unknown: int

    def __repr__(self) -> str:
        words, log10 = _abridged(self.words, "{!r}"), _abridged(self.log10, "{:.2f}")
        return f"WordScores(words={words}, log10={log10}, unknown={self.unknown})"


class DocumentScores(NamedTuple):
    """How well a language model predicts one document. All the fields are None if it has no words.

    Attributes:
        perplexity: The perplexity of its words and sentence ends, as `LanguageModel.evaluate` gives it.
        unknown_rate: The share of its words that the model does not know.
        moore_lewis: Its cross-entropy for each token under the model, less that under `general`, so it is
            lower for text that is more like the model's. It is None without `general`.
    """

    perplexity: float | None
    unknown_rate: float | None
    moore_lewis: float | None


class MixturePart(NamedTuple):
    """One of the n-gram models whose weighted sum is a `LanguageModel`.

    Attributes:
        name: This is `"words"`, `"induced"`, the name of a class file, or for classes that were given in
            memory, the likes of `"classes 1"`. After `mix_lms`, it starts with the name of its model.
        form: This is `"words"`, or the `form` of a class model.
        weight: Its share of the mixture. The weights sum to 1.
        ngrams: How many n-grams it has of each order, from 1 up.
    """

    name: str
    form: str
    weight: float
    ngrams: list[int]


class MixtureTrial(NamedTuple):
    """How one model did on the known words of the held-out text: a row of the table that training prints.

    Attributes:
        name: The model's name, as in `MixturePart`.
        classes: Its number of classes, or None for the model of words.
        alone: Its own perplexity.
        with_words: The perplexity of its mixture with the model of words. It is None for that model itself,
            and if there is none.
        weight: Its weight in the final mixture, which is 0 if it was left out.
    """

    name: str
    classes: int | None
    alone: float
    with_words: float | None
    weight: float


class LanguageModelTraining(NamedTuple):
    """What a language model was trained on, and how its parts did on held-out text.

    For a model from `mix_lms`, the text is its `dev`, and there is a trial for each model that was mixed.

    Attributes:
        tokens: The number of words in the training text, without sentence ends.
        sentences: The number of sentences in it.
        trials: A `MixtureTrial` for each model that was tried. There are none if there was no held-out text.
        perplexity: That of the mixture, on the known words of the held-out text, or None without trials.
    """

    tokens: int
    sentences: int
    trials: Sequence[MixtureTrial]
    perplexity: float | None


def _abridged(items: Sequence[object], template: str) -> str:
    shown = [template.format(item) for item in items[:_MAX_ITEMS_SHOWN]]
    if len(items) > _MAX_ITEMS_SHOWN:
        shown.append("...")
    return f"[{', '.join(shown)}]"
