"""`train_lm`: from text and options to a finished language model."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from wordkin.classes.class_file import Classes, each_given, given_classes
from wordkin.classes.word_classes import as_word_classes
from wordkin.clustering.job import Job, check_limit
from wordkin.core.errors import InputError, require_at_least, require_one_of, suspicion
from wordkin.core.progress import OnProgress, ignore_progress, log, plural
from wordkin.core.reading import display_name
from wordkin.core.threads import Workers
from wordkin.counting.inputs import Inputs, Text
from wordkin.formats.inputs import is_path
from wordkin.formats.options import ColumnName
from wordkin.lm.components import Form
from wordkin.lm.induction import induce_classes, may_be_shaped_by, stand_in_for
from wordkin.lm.interpolation import Candidate, interpolate
from wordkin.lm.mixture import Mixture
from wordkin.lm.model import LanguageModel, Training
from wordkin.lm.symbols import BOUNDARY, FIRST_WORD, Corpus, read_corpus
from wordkin.lm.trie import MOST_ORDER
from wordkin.lm.vocabulary import Vocab, given_vocabulary, with_vocabulary
from wordkin.lm.weighting import hold_out
from wordkin.text.mismatch import KnownWords, require_same_spelling
from wordkin.text.tokenizing import TextSettings

_LONGEST_INDUCED_SINGLETON = 3
"""Longer n-grams that occur once would be most of an induced model, and add nothing to a mixture."""


def train_lm(
    text: Text,
    order: int = 5,
    *,
    classes: Classes | Sequence[Classes] = (),
    induce: bool = False,
    sizes: Iterable[int] | int = (),
    form: Form = "two-sided",
    class_order: int | None = None,
    words: bool = True,
    dev: Text | None = None,
    prune: Iterable[int] | int = (),
    vocab: Vocab | None = None,
    word_column: ColumnName | None = None,
    min_count: int = 1,
    seed: int = 0,
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> LanguageModel:
    """Train a Kneser-Ney model of words, and interpolate it with models of any given or induced classes.

    The weights are fitted on `dev`, or else on slices of the text, which then rejoin it.
    The options are those of `wordkin lm train`.
    """
    sizes, prune = (list(each) if isinstance(each, Iterable) else [each] for each in (sizes, prune))
    settings, induce = TextSettings(bool(lowercase), bool(tokenize)), bool(induce or sizes)
    _check_numbers(sizes, prune, min_count, seed)
    of_words = _thresholds(prune, order, "--order")
    of_classes = of_words if class_order is None else _thresholds(prune, class_order, "--class-order")
    given = [Candidate(*each, form, of_classes) for each in _named(classes, classes_encoding, as_is)]
    _check_choices(form, words, class_order, has_classes=bool(given or induce))
    if vocab is not None and min_count > 1:
        raise InputError("--vocab and --min-count each choose the words to know. Give only one of them.")
    if word_column is not None and not is_path(vocab):
        raise InputError("--word-column names a column of the --vocab file. Give one, or leave it out.")
    vocabulary = None if vocab is None else given_vocabulary(vocab, settings, encoding, word_column)
    inputs = Inputs(text, encoding, as_is=as_is)
    dev_inputs = None if dev is None else Inputs(dev, encoding, as_is=as_is)
    if dev_inputs and not as_is:
        _require_other_files(dev_inputs, inputs)
    for candidate in given:
        inputs.check_against(KnownWords(candidate.name, candidate.classes or {}, settings))
    if vocabulary is not None:  # In a fixed order, since the check takes a sample of the words.
        inputs.check_against(KnownWords("--vocab", dict.fromkeys(sorted(vocabulary)), settings))

    with Workers(threads) as workers:
        dev_corpus = read_corpus(dev_inputs, settings, workers, progress) if dev_inputs else None
        corpus = read_corpus(inputs, settings, workers, progress)
        if dev_corpus and not as_is:
            _require_like_text(dev_corpus, corpus)
        given = [each._replace(may_flatter=may_be_shaped_by(each.classes or {}, corpus)) for each in given]
        corpus, unknown_types = with_vocabulary(corpus, vocabulary, min_count)
        _check_coverage(given, corpus)
        candidates = [Candidate("words", None, form, of_words)] * bool(words) + given
        job = Job(seed, workers, progress)
        part, heldout = corpus, np.array([BOUNDARY], np.uint32)
        if dev_corpus:
            heldout = dev_corpus.in_numbers_of(corpus)
        elif induce or len(candidates) > 1:
            part, heldout = hold_out(corpus)
            candidates = [
                _with_stand_in(each, part, job) if each.may_flatter else each for each in candidates
            ]
        if induce:
            pruned = [
                max(least, n > _LONGEST_INDUCED_SINGLETON) for n, least in enumerate(of_classes, start=1)
            ]
            induced = induce_classes(part, sizes, form, job)
            candidates += [Candidate("induced", each, form, pruned, is_optional=True) for each in induced]
    if not candidates:
        raise InputError(
            "There are too few words to make classes of. Give more text, or leave out --no-words."
        )
    result = interpolate(candidates, corpus, part, heldout, progress)
    sentences = int(np.count_nonzero(corpus.symbols[1:] == BOUNDARY))
    training = Training(len(corpus.symbols) - 1 - sentences, sentences, result.trials, result.perplexity)
    mixture = Mixture(corpus.names, settings, result.components, result.weights, max(unknown_types, 1))
    return LanguageModel(mixture, training)


def _require_other_files(dev: Inputs, text: Inputs) -> None:
    if set(map(os.path.realpath, dev.files)) & set(map(os.path.realpath, text.files)):
        raise suspicion(
            "--dev is also training text, so the word model would get nearly all the weight",
            "Leave --dev out",
        )


def _require_like_text(dev: Corpus, text: Corpus) -> None:
    tokens = dict(zip(dev.names[FIRST_WORD:], dev.frequencies()[FIRST_WORD:].tolist(), strict=True))
    words = dict.fromkeys(text.names)
    require_same_spelling("--dev", tokens, KnownWords("the training text", words, TextSettings()))
    if not any(token in words for token in tokens):
        raise suspicion(
            "--dev has none of the training text's words, so it cannot judge the models", "Leave --dev out"
        )


def _with_stand_in(candidate: Candidate, part: Corpus, job: Job) -> Candidate:
    stand_in = stand_in_for(candidate.classes or {}, part, candidate.form, job)
    if stand_in:
        log.info(
            f"{candidate.name} may be from this text, so its weight is checked. --dev would be more exact."
        )
    return candidate._replace(stand_in=stand_in)


def _check_numbers(sizes: Sequence[int], prune: Sequence[int], min_count: int, seed: int) -> None:
    require_at_least(1, min_count, "--min-count")
    require_at_least(0, seed, "--seed")
    for size in sizes:
        require_at_least(2, size, "each of --sizes")
        check_limit(size)
    for threshold in prune:
        require_at_least(0, threshold, "each of --prune")
    if prune and prune[0]:
        raise InputError(
            "--prune must start with 0, as every word needs a unigram. To drop words, use --min-count."
        )
    if any(lower > higher for lower, higher in pairwise(prune)):
        raise InputError(
            "The numbers of --prune may not fall, as an n-gram needs its shorter ones. Try 0,0,1."
        )


def _thresholds(prune: Sequence[int], order: int, option: str) -> list[int]:
    """One for each order. The last that is given goes on."""
    require_at_least(1, order, option)
    if order > MOST_ORDER:
        raise InputError(f"{option} is {order:,}, and the limit is {MOST_ORDER}. Use a lower one.")
    return [int(prune[min(n, len(prune) - 1)]) if prune else 0 for n in range(order)]


def _check_choices(form: Form, words: bool, class_order: int | None, has_classes: bool) -> None:
    require_one_of(Form, form, "--form")
    choices = {
        "--no-words": not words,
        "--form": form != "two-sided",
        "--class-order": class_order is not None,
    }
    for option, is_given in choices.items():
        if is_given and not has_classes:
            raise InputError(f"{option} is for models with classes. Add --classes FILE or --induce.")


def _named(
    classes: Classes | Sequence[Classes], encoding: str, as_is: bool
) -> Iterator[tuple[str, Mapping[str, int]]]:
    for number, each in enumerate(each_given(classes)):
        name = f"classes {number + 1}" if isinstance(each, Mapping) else Path(display_name(each)).name
        yield name, as_word_classes(given_classes(each, encoding, as_is))


def _check_coverage(given: Sequence[Candidate], corpus: Corpus) -> None:
    for name, classes, *_ in given:
        assert classes is not None
        is_unlisted = np.array([word not in classes for word in corpus.names[FIRST_WORD:]])
        if is_unlisted.all():
            raise InputError(f"{name}: it lists none of the text's words. Check that it is for this text.")
        if is_unlisted.any():
            frequencies = corpus.frequencies()[FIRST_WORD:]
            share = frequencies[is_unlisted].sum() / frequencies.sum()
            (log.warning if share > 0.1 else log.info)(
                f"{name}: it lacks {plural(int(is_unlisted.sum()), 'word')} ({share:.1%} of the tokens), "
                "which share one more class."
            )
