"""Refusing the options and inputs of training that cannot be right, beyond what their declarations check."""

import os
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from wordkin.clustering.job import check_class_limit
from wordkin.core.errors import InputError, require_at_least, suspicion
from wordkin.core.options import default_of
from wordkin.core.progress import log, plural
from wordkin.core.reading import FilePath
from wordkin.formats.inputs import is_path
from wordkin.lm.corpus import Corpus
from wordkin.lm.options import MAX_ORDER, ClassForm, LmTrainingOptions
from wordkin.lm.symbols import FIRST_WORD
from wordkin.text.mismatch import KnownWords, require_same_spelling
from wordkin.text.tokenizing import TextSettings

_WORRYING_SHARE = 0.1
"""Classes that lack more than this share of a text's tokens get a warning, and not just a notice."""


def check_numbers(order: int, class_order: int | None, sizes: Sequence[int], prune: Sequence[int]) -> None:
    """Refuse orders, numbers of classes and thresholds for pruning that are out of range."""
    for name, value in ("order", order), ("class_order", class_order):
        if value is not None and value > MAX_ORDER:
            raise InputError(f"`{name}` is {value:,}, and the limit is {MAX_ORDER}. Use a lower one.")
    for size in sizes:
        require_at_least(2, size, "each of `sizes`")
        check_class_limit(size)
    for threshold in prune:
        require_at_least(0, threshold, "each of `prune`")
    if prune and prune[0]:
        raise InputError(
            "`prune` must start with 0, as every word needs a unigram. To drop words, use `min_count`."
        )
    if any(lower > higher for lower, higher in pairwise(prune)):
        raise InputError(
            "The numbers of `prune` may not fall, as an n-gram needs its shorter ones. Try 0,0,1."
        )


def check_combination(options: LmTrainingOptions, has_classes: bool) -> None:
    """Refuse options that conflict, or that would have no effect."""
    if options["characters"] and options["tokenizer"] is not None:
        raise InputError("A model of `characters` reads raw text in any script, so leave out `tokenizer`.")
    class_options = {
        "`words=False`": not options["words"],
        "`form`": options["form"] != default_of(ClassForm),
        "`class_order`": options["class_order"] is not None,
    }
    for option, is_given in class_options.items():
        if is_given and not has_classes:
            raise InputError(f"{option} is for models with classes. Add `classes` or `induce=True`.")
    if options["vocab"] is not None and options["min_count"] > 1:
        raise InputError("`vocab` and `min_count` each choose the words to know. Give only one of them.")
    if options["word_column"] is not None and not is_path(options["vocab"]):
        raise InputError("`word_column` names a column of the `vocab` file. Give one, or leave it out.")


def check_dev_files(dev: Sequence[FilePath], training: Sequence[FilePath]) -> None:
    """Refuse to fit a mixture's weights on one of the files that it is trained on."""
    if set(map(os.path.realpath, dev)) & set(map(os.path.realpath, training)):
        raise suspicion(
            "`dev` is also training text, so the word model would get nearly all the weight",
            "Leave `dev` out",
        )


def check_dev_words(dev: Corpus, training: Corpus) -> None:
    """Refuse to fit a mixture's weights on a text whose words are spelled otherwise, or are all unknown."""
    tokens = dict(zip(dev.names[FIRST_WORD:], dev.frequencies()[FIRST_WORD:].tolist(), strict=True))
    words = dict.fromkeys(training.names)
    require_same_spelling("`dev`", tokens, KnownWords("the training text", words, TextSettings()))
    if not any(token in words for token in tokens):
        raise suspicion(
            "`dev` has none of the training text's words, so it cannot judge the models", "Leave `dev` out"
        )


def check_coverage(name: str, classes: Mapping[str, int], corpus: Corpus) -> None:
    """Refuse classes that list none of a text's words, and report how many they lack."""
    is_unlisted = np.array([word not in classes for word in corpus.names[FIRST_WORD:]])
    if is_unlisted.all():
        raise InputError(f"{name}: it lists none of the text's words. Check that it is for this text.")
    if is_unlisted.any():
        frequencies = corpus.frequencies()[FIRST_WORD:]
        share = frequencies[is_unlisted].sum() / frequencies.sum()
        report = log.warning if share > _WORRYING_SHARE else log.info
        report(
            f"{name}: it lacks {plural(int(is_unlisted.sum()), 'word')} ({share:.1%} of the tokens), "
            "which share one more class."
        )
