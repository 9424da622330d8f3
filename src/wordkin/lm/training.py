"""`train_lm` goes from a text and options to a finished language model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np

from wordkin.classes.class_file import each_given, given_classes
from wordkin.classes.word_classes import as_word_classes
from wordkin.clustering.job import Job
from wordkin.core.disk_arrays import temporary_folder
from wordkin.core.errors import InputError
from wordkin.core.memory import Budget
from wordkin.core.options import default_of, with_options
from wordkin.core.progress import log
from wordkin.core.reading import display_name
from wordkin.core.threads import Workers
from wordkin.counting.inputs import Inputs, Text, TextReading, reading_of
from wordkin.kernels.decorators import expect_kernels
from wordkin.lm import checks, counting, disk_counting, kneser_ney, memory_estimates, partitions
from wordkin.lm.corpus import Corpus, read_corpus
from wordkin.lm.heldout import HeldOutSplit, hold_out
from wordkin.lm.induction import control_classes, induce_classes, may_come_from
from wordkin.lm.interpolation import MixtureCandidate, TrainingJob, interpolate
from wordkin.lm.mixture import Mixture
from wordkin.lm.model import LanguageModel
from wordkin.lm.options import LmTrainingOptions, Order
from wordkin.lm.results import LanguageModelTraining
from wordkin.lm.symbols import BOUNDARY, settings_in
from wordkin.lm.vocabulary import given_vocabulary, with_vocabulary
from wordkin.text.mismatch import KnownWords
from wordkin.text.tokenizing import TextSettings

_LONGEST_INDUCED_SINGLETON = 3
"""Longer n-grams that occur once would be most of an induced model, and add nothing to a mixture."""


@with_options
def train_lm(
    text: Text, order: Order = default_of(Order), **options: Unpack[LmTrainingOptions]
) -> LanguageModel:
    """Train a Kneser-Ney model of words, and mix it with models of any given or induced word classes.

    The mixture's weights are fitted on `dev`, or else on slices that are held out of the text and then rejoin
    it. Besides files, `classes` may be mappings from words to class numbers, and `vocab` may be a
    `LanguageModel` or any collection of words. The model keeps `lowercase`, `tokenize` and `tokenizer`, and
    applies them to all that it is later given.

    N-grams that may not fit in `memory` are counted and estimated in temporary files, with the same result.
    The model is then mapped from those files, which last as long as it does.

    Args:
        text: Sentences as lists of words, a path, or a list of paths. Blank lines are skipped.
        order: The length of the longest n-grams, from 1 to 32.
        **options: The keywords of `LmTrainingOptions`.

    Returns:
        The model. Its `training` tells how each of its parts did on the held-out text.

    Example:
        >>> sentences = [["the", "cat", "naps"], ["the", "dog", "naps"], ["a", "dog", "barks"]]
        >>> wordkin.train_lm(sentences, order=3)
        <LanguageModel: order 3, 8 symbols>
        >>> classes = {"the": 0, "a": 0, "cat": 1, "dog": 1, "naps": 2, "barks": 2}
        >>> mixed = wordkin.train_lm(sentences, order=3, classes=classes, dev=[["a", "cat", "barks"]])
        >>> [(trial.name, round(trial.alone, 1)) for trial in mixed.training.trials]
        [('words', 8.4), ('classes 1', 3.1)]
    """
    sizes, prune = _listed(options["sizes"]), _listed(options["prune"])
    induce = bool(options["induce"] or sizes)
    checks.check_numbers(order, options["class_order"], sizes, prune)
    form, class_thresholds = options["form"], _thresholds(prune, options["class_order"] or order)
    given = list(_given_classes(options))
    checks.check_combination(options, has_classes=bool(given or induce))
    settings = settings_in(options)
    budget, threads = Budget(options["memory"]), threads_for(options)
    reading = reading_of({**options, "threads": threads})
    vocabulary = given_vocabulary(options, settings, options["encoding"], budget)

    known = [KnownWords(name, classes, settings) for name, classes in given]
    if vocabulary is not None:  # They are sorted, since the check takes a sample of the words.
        known.append(KnownWords("`vocab`", dict.fromkeys(sorted(vocabulary)), settings))

    listed_words = len(vocabulary or ()) + sum(len(classes) for _, classes in given)
    memory_estimates.hold_listed_words(budget, listed_words)

    expect_kernels(kneser_ney, counting)
    with Workers(threads) as workers:
        job = Job(options["seed"], workers, options["progress"])
        corpus, dev = _read_texts(text, known, settings, reading, options, workers, budget)
        candidates = [
            MixtureCandidate(name, classes, form, class_thresholds, may_leak=may_come_from(classes, corpus))
            for name, classes in given
        ]
        if options["words"]:
            candidates.insert(0, MixtureCandidate("words", None, form, _thresholds(prune, order)))
        corpus, unknown_types = with_vocabulary(corpus, vocabulary, options["min_count"])
        memory_estimates.hold_text(budget, "text", corpus.symbols)
        for name, classes in given:
            checks.check_coverage(name, classes, corpus)

        if dev is not None:
            split = HeldOutSplit(rest=corpus, heldout=dev.in_numbers_of(corpus))
        elif induce or len(candidates) > 1:
            split = hold_out(corpus)
            memory_estimates.hold_text(budget, "rest", split.rest.symbols)
            candidates = [_with_control(candidate, split.rest, job, budget) for candidate in candidates]
        else:  # A lone model has no weight to fit.
            split = HeldOutSplit(rest=corpus, heldout=np.array([BOUNDARY], np.uint32))
        if induce:
            thresholds = _without_long_singletons(class_thresholds)
            candidates += [
                MixtureCandidate("induced", classes, form, thresholds, is_optional=True)
                for classes in induce_classes(split.rest, sizes, form, job, budget)
            ]
        if not candidates:
            raise InputError(
                "There are too few words to make classes of. Give more text, or leave out `words=False`."
            )
        memory_estimates.hold_held_out(budget, len(split.heldout), len(candidates))
        block = _block_on_disk(candidates, corpus, workers.threads, budget)
        result = interpolate(candidates, corpus, split, TrainingJob(workers, job.progress, block))

    training = LanguageModelTraining(corpus.tokens(), corpus.sentences(), result.trials, result.perplexity)
    mixture = Mixture(corpus.names, settings, result.components, result.weights, max(unknown_types, 1))
    return LanguageModel(mixture, training, reading.tokenizer)


def threads_for(options: Mapping[str, Any]) -> int:
    """Give the number of threads that was asked for, or else as many as `memory` has room for."""
    if options["threads"] is not None:
        return cast(int, options["threads"])
    characters, has_tokenizer = bool(options["characters"]), options["tokenizer"] is not None
    return memory_estimates.default_threads(Budget(options["memory"]), characters, has_tokenizer)


def _listed(numbers: Iterable[int] | int | None) -> list[int]:
    if numbers is None:
        return []
    return list(numbers) if isinstance(numbers, Iterable) else [numbers]


def _thresholds(prune: Sequence[int], order: int) -> list[int]:
    """Give each order its threshold for pruning. The last that is given holds for the higher orders."""
    return [int(prune[min(n, len(prune) - 1)]) if prune else 0 for n in range(order)]


def _without_long_singletons(thresholds: Sequence[int]) -> list[int]:
    return [
        max(threshold, 1) if length > _LONGEST_INDUCED_SINGLETON else threshold
        for length, threshold in enumerate(thresholds, start=1)
    ]


def _given_classes(options: LmTrainingOptions) -> Iterator[tuple[str, Mapping[str, int]]]:
    """Yield each set of classes, with the name that its model will have."""
    for number, each in enumerate(each_given(options["classes"]), start=1):
        name = f"classes {number}" if isinstance(each, Mapping) else Path(display_name(each)).name
        yield name, as_word_classes(given_classes(each, options["classes_encoding"], options["as_is"]))


def _read_texts(
    text: Text,
    known: Sequence[KnownWords],
    settings: TextSettings,
    reading: TextReading,
    options: LmTrainingOptions,
    workers: Workers,
    budget: Budget,
) -> tuple[Corpus, Corpus | None]:
    """Read the training text, which must be spelled like the known words, and any `dev` text."""
    as_is, progress = options["as_is"], options["progress"]
    inputs = Inputs(text, reading)
    for words in known:
        inputs.check_against(words)
    if options["dev"] is None:
        return read_corpus(inputs, settings, workers, progress, budget), None

    dev_inputs = Inputs(options["dev"], reading)
    if not as_is:
        checks.check_dev_files(dev_inputs.files, inputs.files)
    # It is short, so its faults show early.
    dev = read_corpus(dev_inputs, settings, workers, progress, budget)
    memory_estimates.hold_held_out(budget, len(dev.symbols), models=1)
    corpus = read_corpus(inputs, settings, workers, progress, budget)
    if not as_is:
        checks.check_dev_words(dev, corpus)
    return corpus, dev


def _block_on_disk(
    candidates: Sequence[MixtureCandidate], corpus: Corpus, threads: int, budget: Budget
) -> int | None:
    """Choose a block size for training on disk, or return None if the models are sure to fit in memory."""
    tokens, words = len(corpus.symbols), len(corpus.names)
    memory_estimates.hold_views(budget, words, len(candidates))
    models = [(len(each.thresholds), each.classes is None or each.form == "two-sided") for each in candidates]
    if memory_estimates.fits_in_memory(budget, tokens, models):
        return None
    block = memory_estimates.block_on_disk(budget, tokens, words, threads)
    log.info(f"The n-grams may not fit in memory, so they go to temporary files in {temporary_folder()}.")
    expect_kernels(disk_counting, partitions)
    return block


def _with_control(candidate: MixtureCandidate, rest: Corpus, job: Job, budget: Budget) -> MixtureCandidate:
    """If a candidate's classes may have seen the held-out text, add like ones that have not."""
    if candidate.classes is None or not candidate.may_leak:
        return candidate
    control = control_classes(candidate.classes, rest, candidate.form, job, budget)
    if control:
        log.info(
            f"{candidate.name} may be from this text, so its weight is checked. `dev` would be more exact."
        )
    return candidate._replace(control=control)
