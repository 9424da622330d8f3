"""How good word classes are: as a language model, and as parts of speech."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from wordkin.classes.class_file import given_classes
from wordkin.clustering.hierarchy import check_coverage
from wordkin.clustering.tables import BOUNDARY, FIRST_CLASS, HELD, class_numbers, log_likelihood, x_log_x
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, ignore_progress
from wordkin.core.reading import FilePath, display_name
from wordkin.counting.bigrams import grouped, pack, totals
from wordkin.counting.count import count_for_classes
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Inputs, Text
from wordkin.formats.inputs import paths_of
from wordkin.formats.token_files import tagged_words
from wordkin.text.mismatch import KnownWords, require_same_spelling
from wordkin.text.tokenizing import TextSettings

_DISCOUNT = 0.75


@dataclass(frozen=True)
class Scores:
    """A figure is None if the input that it needs was not given."""

    classes: int
    """The number of classes that hold words of the text, or without a text, of all classes."""
    unlisted: int | None = None
    """How many of the text's distinct words have no class. They share an extra one."""
    perplexity: float | None = None
    mutual_information: float | None = None
    """Between adjacent classes, in bits."""
    heldout_perplexity: float | None = None
    many_to_one: float | None = None
    """In percent, as is `v_measure`."""
    v_measure: float | None = None
    gold_unlisted: float | None = None
    """The percentage of the gold tokens that have no class. They share an extra one."""


def score_classes(
    classes: Mapping[str, int] | FilePath,
    text: Text | None = None,
    *,
    heldout: Text | None = None,
    gold: FilePath | Iterable[FilePath] | None = None,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Scores:
    """Score classes on their training `text`, on `heldout` text, and against CoNLL-U files' UPOS tags.

    `classes` is a mapping or a class file. Give the options that the classes were made with.
    """
    if text is None and (gold is None or heldout is not None):
        raise InputError("Give the text that the classes were made from. Only --gold works without it.")
    classes = given_classes(classes, classes_encoding, as_is)
    settings = TextSettings(bool(lowercase), bool(tokenize))
    scores = Scores(classes=len(set(classes.values())))
    if text is not None:
        inputs = Inputs(text, encoding, as_is=as_is)
        counts = count_for_classes(classes, inputs, settings, min_count, threads, progress)
        check_coverage(classes, counts, as_is)
        model, settings = _ClassModel(classes, counts), counts.settings
        scores = model.training_scores()
        if heldout is not None:
            inputs = Inputs(heldout, encoding, as_is=as_is)
            heldout_counts = count_for_classes(classes, inputs, settings, None, threads, progress)
            scores = replace(scores, heldout_perplexity=model.perplexity_of(heldout_counts))
    if gold is not None:
        joint = _class_tag_counts(classes, paths_of(gold, "Give CoNLL-U files."), settings, as_is)
        unlisted = 100 * sum(n for (number, _), n in joint.items() if number is None) / joint.total()
        many_to_one, v_measure = _agreement(joint)
        scores = replace(scores, many_to_one=many_to_one, v_measure=v_measure, gold_unlisted=unlisted)
    return scores


class _ClassModel:
    """P(w|c) P(c|c'), estimated from counts."""

    def __init__(self, classes: Mapping[str, int], counts: Counts) -> None:
        self._counts = counts
        self._class_of, self._classes = class_numbers(classes, counts.words)
        self._class_of = np.append(self._class_of, [HELD, BOUNDARY])
        self._unlisted = int((self._class_of == HELD).sum()) - 1
        self._bigrams = grouped(counts.bigrams, self._class_of)
        self._sizes = totals([self._bigrams], FIRST_CLASS + self._classes)

    def training_scores(self) -> Scores:
        events = int(self._sizes.sum())
        likelihood = log_likelihood(self._bigrams.counts, self._sizes, self._counts.frequencies)
        information = 2 * _entropy(self._sizes) - _entropy(self._bigrams.counts)
        perplexity = math.exp(-likelihood / events)
        return Scores(self._classes, self._unlisted, perplexity, information / math.log(2))

    def perplexity_of(self, heldout: Counts) -> float:
        """Over the bigrams of known words, with absolute discounting of the class bigrams."""
        if heldout.settings != self._counts.settings:
            raise InputError(
                f"The held-out counts were made with {heldout.settings.flags()}, unlike the text."
            )
        if heldout.rare_words:
            raise InputError("The held-out counts lack rare words. Count that text without --min-count.")
        number_of = {word: number for number, word in enumerate(self._counts.words)}
        numbers = np.array([*(number_of.get(word, -1) for word in heldout.words), -1, self._counts.boundary])
        previous, word = numbers[heldout.bigrams.left], numbers[heldout.bigrams.right]
        is_known = (previous >= 0) & (word >= 0)
        if not is_known.any():
            raise InputError(
                "The held-out text has no bigram of known words. Check that it is the right file."
            )
        word, times = word[is_known], heldout.bigrams.counts[is_known]
        b, c, sizes = self._class_of[previous[is_known]], self._class_of[word], self._sizes
        place = self._bigrams.pairs[:-1].searchsorted(pack(b, c))
        seen = self._bigrams.counts[place] * (self._bigrams.pairs[place] == pack(b, c))
        followers = np.bincount(self._bigrams.left, minlength=len(sizes))
        mass = np.maximum(seen - _DISCOUNT, 0) + _DISCOUNT * followers[b] * sizes[c] / sizes.sum()
        log_p = np.log(mass / sizes[b] * self._counts.frequencies[word] / sizes[c])
        return math.exp(-(times * log_p).sum() / times.sum())


def _class_tag_counts(
    classes: Mapping[str, int], paths: Iterable[FilePath], settings: TextSettings, as_is: bool
) -> Counter[tuple[int | None, str]]:
    joint: Counter[tuple[int | None, str]] = Counter()
    for path in paths:
        words = Counter(tagged_words(path))
        if all(tag == "_" for _, tag in words):
            raise InputError(f"{display_name(path)}: it has no UPOS tags. Give a tagged CoNLL-U file.")
        if not as_is:
            _check_gold_spelling(display_name(path), words, classes, settings)
        for (form, tag), times in words.items():
            if tag != "_":
                joint[classes.get(form.lower() if settings.lowercase else form), tag] += times
    if all(number is None for number, _ in joint):
        raise InputError("None of the words in --gold has a class. Check that the languages match.")
    return joint


def _check_gold_spelling(
    name: str, words: Counter[tuple[str, str]], classes: Mapping[str, int], settings: TextSettings
) -> None:
    forms = Counter[str]()
    for (form, _), times in words.items():
        forms[form] += times
    # Gold words are tokenized already, so that option is never the cure.
    require_same_spelling(name, forms, KnownWords("the classes", classes, settings._replace(tokenize=True)))


def _agreement(joint: Counter[tuple[int | None, str]]) -> tuple[float, float]:
    """Many-to-one accuracy and V-measure, 2 I(class; tag) / (H(class) + H(tag)), in percent."""
    by_class: Counter[int | None] = Counter()
    by_tag: Counter[str] = Counter()
    commonest_tag: Counter[int | None] = Counter()
    for (number, tag), times in joint.items():
        by_class[number] += times
        by_tag[tag] += times
        commonest_tag[number] = max(commonest_tag[number], times)
    apart = _entropy(by_class.values()) + _entropy(by_tag.values())
    v_measure = 2 * (1 - _entropy(joint.values()) / apart) if len(joint) > 1 else 1.0
    return 100 * commonest_tag.total() / joint.total(), 100 * v_measure


def _entropy(counts: Iterable[int]) -> float:
    array = np.fromiter(counts, np.int64)
    return float(math.log(array.sum()) - x_log_x(array).sum() / array.sum())
