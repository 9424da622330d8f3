"""`score_classes` measures word classes as a language model, and as parts of speech."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from wordkin.classes.class_file import Classes
from wordkin.clustering.agreement import count_classes_and_tags, tag_agreement
from wordkin.clustering.given import count_given, read_given
from wordkin.clustering.hierarchy import check_same_text
from wordkin.clustering.options import ClassesAndTextOptions, ClassScoreOptions
from wordkin.clustering.tables import (
    BOUNDARY,
    FIRST_CLASS,
    UNASSIGNED,
    class_numbers,
    entropy,
    log_likelihood,
)
from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError
from wordkin.core.options import select, with_options
from wordkin.core.pictures import notebook_html
from wordkin.counting.bigrams import grouped, pack, totals
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Text
from wordkin.formats.inputs import paths_of
from wordkin.text.tokenizing import TextSettings

_DISCOUNT = 0.75
_UNKNOWN = -1


@dataclass(frozen=True)
class Scores:
    """The figures by which `score_classes` measures word classes.

    They are the keys of `wordkin classes score --json`. A figure is None if the input that it needs was not
    given.

    Attributes:
        classes: How many classes hold words of the text. Without a text, this counts all the classes.
        unlisted: How many of the text's distinct words have no class. They share an extra one.
        perplexity: The text's perplexity under `P(word | class) P(class | previous class)`. Lower is better.
        mutual_information: The mutual information between adjacent classes, in bits.
        heldout_perplexity: The perplexity of those held-out bigrams whose two words are both known.
        many_to_one: The percentage of gold tokens that are right if each class takes its commonest tag.
        v_measure: The harmonic mean of homogeneity and completeness against the gold tags, in percent.
        gold_unlisted: The percentage of gold tokens that have no class. They share an extra one.
    """

    classes: int
    unlisted: int | None = None
    perplexity: float | None = None
    mutual_information: float | None = None
    heldout_perplexity: float | None = None
    many_to_one: float | None = None
    v_measure: float | None = None
    gold_unlisted: float | None = None

    def _repr_html_(self) -> str:
        return notebook_html(self)


@with_options
def score_classes(classes: Classes, text: Text | None = None, **options: Unpack[ClassScoreOptions]) -> Scores:
    """Measure word classes by perplexity, and against parts of speech.

    Give the same `min_count`, `lowercase`, `tokenize` and `tokenizer` that the classes were made with.

    Args:
        classes: A class file, or any mapping from words to class numbers.
        text: The text that the classes were made from, in any form that `count` takes. Only `gold` works
            without it.
        **options: The keywords of `ClassScoreOptions`.

    Returns:
        The figures that these inputs allow.

    Example:
        >>> text = [["the", "cat", "naps"], ["the", "dog", "naps"]]
        >>> scores = wordkin.score_classes({"the": 0, "cat": 1, "dog": 1, "naps": 2}, text)
        >>> scores.classes, round(scores.perplexity, 2)
        (3, 1.19)
    """
    heldout, gold = options["heldout"], options["gold"]
    if text is None and (gold is None or heldout is not None):
        raise InputError("Give the text that the classes were made from. Only `gold` works without it.")
    classes = read_given(classes, options)
    settings = TextSettings(bool(options["lowercase"]), bool(options["tokenize"]))
    scores = Scores(classes=len(set(classes.values())))
    if text is not None:
        counts = count_given(text, classes, options)
        check_same_text(classes, counts, options["as_is"])
        # Saved counts have settings of their own, which the other inputs must follow.
        model, settings = _ClassBigramModel(classes, counts), counts.settings
        scores = model.training_scores()
        if heldout is not None:
            like_text = {**settings.as_dict(), "tokenizer": counts.tokenizer, "min_count": None}
            every_word = select(ClassesAndTextOptions, {**options, **like_text})
            perplexity = model.perplexity_of(count_given(heldout, classes, every_word))
            scores = replace(scores, heldout_perplexity=perplexity)
    if gold is not None:
        paths = paths_of(gold, "Give CoNLL-U files.")
        agreement = tag_agreement(count_classes_and_tags(classes, paths, settings, options["as_is"]))
        scores = replace(scores, **agreement._asdict())
    return scores


class _ClassBigramModel:
    """This is the model P(word | class) P(class | previous class), estimated from counts."""

    def __init__(self, classes: Mapping[str, int], counts: Counts) -> None:
        self._counts = counts
        self._class_of, self._classes = class_numbers(classes, counts.words)
        self._class_of = np.append(self._class_of, [UNASSIGNED, BOUNDARY])
        self._unlisted = int((self._class_of == UNASSIGNED).sum()) - 1  # One is the rare token.
        self._bigrams = grouped(counts.bigrams, self._class_of)
        self._sizes = totals([self._bigrams], FIRST_CLASS + self._classes)

    def training_scores(self) -> Scores:
        """Score the counts that the model was estimated from."""
        events = int(self._sizes.sum())
        likelihood = log_likelihood(self._bigrams.counts, self._sizes, self._counts.frequencies)
        information = 2 * entropy(self._sizes) - entropy(self._bigrams.counts)
        perplexity = math.exp(-likelihood / events)
        return Scores(self._classes, self._unlisted, perplexity, information / math.log(2))

    def perplexity_of(self, heldout: Counts) -> float:
        """Score the held-out bigrams of known words, with absolute discounting of the class bigrams."""
        if heldout.settings != self._counts.settings:
            raise InputError(
                f"The held-out counts were made with {heldout.settings.as_options()}, unlike the text."
            )
        if heldout.rare_words:
            raise InputError("The held-out counts lack rare words. Count that text without `min_count`.")
        number_of = {word: number for number, word in enumerate(self._counts.words)}
        word_numbers = (number_of.get(word, _UNKNOWN) for word in heldout.words)
        numbers = np.array([*word_numbers, _UNKNOWN, self._counts.boundary])
        previous, word = numbers[heldout.bigrams.left], numbers[heldout.bigrams.right]
        is_known = (previous != _UNKNOWN) & (word != _UNKNOWN)
        if not is_known.any():
            raise InputError(
                "The held-out text has no bigram of known words. Check that it is the right file."
            )
        word, times = word[is_known], heldout.bigrams.counts[is_known]
        word_class, sizes = self._class_of[word], self._sizes
        transitions = self._transition_probabilities(self._class_of[previous[is_known]], word_class)
        log_p = np.log(transitions * self._counts.frequencies[word] / sizes[word_class])
        return math.exp(-(times * log_p).sum() / times.sum())

    def _transition_probabilities(self, previous: Ints, following: Ints) -> Floats:
        """Compute P(following class | previous class), backing off to the sizes of the classes."""
        bigrams, sizes, pairs = self._bigrams, self._sizes, pack(previous, following)
        nearest = bigrams.pairs[:-1].searchsorted(pairs)  # Without the last pair, it is always in range.
        seen = np.where(bigrams.pairs[nearest] == pairs, bigrams.counts[nearest], 0)
        followers = np.bincount(bigrams.left, minlength=len(sizes))
        backoff = _DISCOUNT * followers[previous] * sizes[following] / sizes.sum()
        probabilities: Floats = (np.maximum(seen - _DISCOUNT, 0) + backoff) / sizes[previous]
        return probabilities
