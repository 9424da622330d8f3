"""`train_aligner`: from a bitext to a finished model."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from wordkin.alignment.batches import Batch, Skipped, batches_of
from wordkin.alignment.bitext import Bitext, files_of, read_lines
from wordkin.alignment.decoding import Decoder, IndexedDecoder
from wordkin.alignment.em import Estimation, first_side
from wordkin.alignment.index import Index
from wordkin.alignment.jump_classes import jump_classes_of
from wordkin.alignment.languages import folded, language_of
from wordkin.alignment.mismatches import has_tokenized_words
from wordkin.alignment.model import Aligner
from wordkin.alignment.pairs import Lines, Pairs, pairs_in
from wordkin.alignment.parameters import Model, Parameters
from wordkin.alignment.translations import pruned
from wordkin.classes.class_file import Classes, given_classes
from wordkin.clustering.job import Job, check_limit
from wordkin.core.errors import InputError, require_at_least, require_one_of
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, writing
from wordkin.text.columns import Column, Sentences, joined_sentences

Result = TypeVar("Result")

_LARGE_CELLS = 8_000_000, 25_000_000
"""A large bitext settles in fewer passes: one less than 5 for each of these that it reaches."""
_LEAST_SHARE = {"ibm1": 1e-7, "diagonal": 1e-4, "hmm": 1e-4}


class Recipe(NamedTuple):
    model: Model = "hmm"
    epochs: int | None = None
    lowercase: bool = True
    classes: Sequence[Mapping[str, int] | int] = (30, 30)
    """For each side, given ones or how many to make."""


class Fitted(NamedTuple):
    parameters: Parameters
    likelihoods: list[list[float]]
    word_pairs: Index


def train_aligner(
    bitext: Bitext,
    *,
    model: Model = "hmm",
    links: FilePath | None = None,
    epochs: int | None = None,
    jump_classes: int = 30,
    source_classes: Classes | None = None,
    target_classes: Classes | None = None,
    lowercase: bool = True,
    seed: int = 0,
    as_is: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Aligner:
    """Learn from pairs of sentences, with no labels. If `links` names a file, write their links there.

    Unless `as_is`, a file that looks like a mistake, such as JSON or unsegmented Chinese, is refused.
    """
    require_one_of(Model, model, "--model")
    require_at_least(1, 1 if epochs is None else epochs, "--epochs")
    require_at_least(0, jump_classes, "--jump-classes")
    require_at_least(0, seed, "--seed")
    check_limit(jump_classes)
    if model != "hmm" and (source_classes or target_classes):
        raise InputError(f"--model {model} has no jumps, so it takes no classes. Leave them out.")
    if links is not None:
        check_destination(links, files_of(bitext))
    classes = [
        jump_classes * (model == "hmm") if given is None else given_classes(given, classes_encoding, as_is)
        for given in (source_classes, target_classes)
    ]
    with Workers(threads) as workers:
        job = Job(seed, workers, progress)
        pairs = read_pairs(read_lines(bitext, encoding, as_is=as_is), lowercase, job)
        fitted = fit(pairs, Recipe(model, epochs, bool(lowercase), classes), job)
        if not all(has_tokenized_words(side.language) for side in fitted.parameters.sides):
            log.info("The text is raw prose, so marks count as parts of words. Tokenized text aligns better.")
        if links is not None:
            with writing(links) as write:
                for lines in aligned(fitted, pairs, Decoder.lines, job):
                    write(lines)
    return Aligner(fitted.parameters, fitted.likelihoods)


def read_pairs(blocks: Iterable[Lines], lowercase: bool, job: Job) -> Pairs:
    parts, skipped, name = list[Pairs](), Skipped(), "the input"
    spellings: dict[str, str] = {}
    done = 0
    for lines, pairs in job.workers.map(_parsed, blocks):
        skipped.note(lines, pairs)
        parts.append(Pairs(*(_sharing(spellings, side) for side in pairs)))
        name, done = lines.name, done + len(lines.numbers)
        job.progress(Progress("Reading", None, plural(done, "pair")))
    if not any(batch.cells for pairs in parts for batch in batches_of(pairs)):
        raise InputError(f"{name}: there are no pairs of sentences in it. Give lines of source ||| target.")
    skipped.warn()
    sides = map(joined_sentences, zip(*parts, strict=True))
    return Pairs(*(_folded_side(side, lowercase) for side in sides))


def _parsed(lines: Lines) -> tuple[Lines, Pairs]:
    return lines, Pairs(*map(_in_own_order, pairs_in(lines)))


def _in_own_order(side: Sentences) -> Sentences:
    """Number a side's words as they first appear in it, so that where blocks are cut changes no result."""
    ((words, numbers),) = side.columns
    firsts = np.full(len(words), len(numbers))
    np.minimum.at(firsts, numbers, np.arange(len(numbers)))
    order = firsts.argsort()
    column = Column([words[number] for number in order.tolist()], order.argsort().astype(np.uint32)[numbers])
    return side._replace(columns=[column])


def _sharing(spellings: dict[str, str], side: Sentences) -> Sentences:
    """Or each block would keep a string of its own for each of its words."""
    ((words, numbers),) = side.columns
    return side._replace(columns=[Column(list(map(spellings.setdefault, words, words)), numbers)])


def _folded_side(side: Sentences, lowercase: bool) -> Sentences:
    (words,) = side.columns
    return side._replace(columns=[words.mapped(folded(words.values, lowercase, composes_accents=True))])


def fit(pairs: Pairs, recipe: Recipe, job: Job) -> Fitted:
    sides = []
    for side, classes in zip(pairs, recipe.classes, strict=True):
        words, numbers = side.columns[0]
        language = language_of(words, np.bincount(numbers).astype(np.float64))
        sides.append(first_side(language, jump_classes_of(side, classes, job)))
    batches, likelihoods = batches_of(pairs), []
    cells = sum(batch.cells for batch in batches) * (recipe.model != "ibm1")
    epochs = recipe.epochs or 5 - sum(cells >= large for large in _LARGE_CELLS)
    estimation = Estimation(recipe.model, batches, sides, job.workers)
    passes: list[Model] = ["ibm1" if recipe.model == "ibm1" else "diagonal"] * epochs
    passes += [recipe.model] * max(epochs - 1, 1) * (recipe.model == "hmm")
    for done, model in enumerate(passes, start=1):
        likelihoods.append(estimation.iterate(model))
        job.progress(Progress("Training", done / len(passes), model))
    tables = [pruned(table, _LEAST_SHARE[recipe.model]) for table in estimation.tables]
    source, target = estimation.sides
    log.info(f"Trained on {plural(len(pairs.source.starts) - 1, 'pair')}.")
    return Fitted(
        Parameters(recipe.model, recipe.lowercase, (source, target), tables), likelihoods, estimation.index
    )


def aligned(
    fitted: Fitted, pairs: Pairs, decode: Callable[[Decoder, Batch], Result], job: Job
) -> Iterator[Result]:
    """As `Aligner.predict` would align them, a batch at a time."""
    batches, decoder = (
        batches_of(pairs),
        IndexedDecoder(fitted.parameters, pairs, fitted.word_pairs, job.workers),
    )
    for done, result in enumerate(job.workers.map(partial(decode, decoder), batches)):
        job.progress(Progress("Aligning", done / len(batches), "the training text"))
        yield result
