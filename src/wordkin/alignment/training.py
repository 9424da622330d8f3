"""Training an aligner, from a bitext to a finished model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar, Unpack

import numpy as np

from wordkin.alignment import cooccurrences, em, fertility, hmm, positions, translations
from wordkin.alignment.batches import PairBatch, batches_of
from wordkin.alignment.bitext import Bitext, files_of
from wordkin.alignment.cooccurrences import CooccurrenceIndex
from wordkin.alignment.decoding import LinkDecoder
from wordkin.alignment.em import AlignerEstimation, initial_side
from wordkin.alignment.jump_classes import given_jump_classes, induced_jump_classes
from wordkin.alignment.mismatches import has_tokenized_words
from wordkin.alignment.model import Aligner
from wordkin.alignment.options import AlignerModelOptions, AlignerTrainingOptions, AlignmentModel
from wordkin.alignment.pairs import SIDES, SentencePairs, words_of
from wordkin.alignment.parameters import AlignerParameters, SideParameters
from wordkin.alignment.tokenizing import read_tokenized
from wordkin.alignment.training_pairs import read_training_pairs
from wordkin.alignment.translations import PairedWords, pruned
from wordkin.alignment.vocabularies import vocabulary_of
from wordkin.classes.class_file import given_classes
from wordkin.clustering.job import Job, check_class_limit
from wordkin.core.arrays import Float32s
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.progress import Progress, log, plural
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, writing
from wordkin.kernels.decorators import expect_kernels
from wordkin.text.columns import Sentences
from wordkin.text.learned_tokenizer import tokenizer_files

Result = TypeVar("Result")

_MOST_EPOCHS = 5
_LARGE_CELLS = 8_000_000, 25_000_000
"""A large bitext converges sooner, so it gets one pass fewer for each of these sizes that it reaches."""
_MOST_FERTILE_CELLS = _LARGE_CELLS[0]
"""From this size, fertility takes time and gains nothing on the whole."""
_PRUNING_SHARE_OF = {"ibm1": 1e-7, "diagonal": 1e-4, "hmm": 1e-4}


class FittedAligner(NamedTuple):
    """A model's parameters, with what is left of their training."""

    parameters: AlignerParameters
    log_likelihoods: list[list[float]]
    cooccurrences: CooccurrenceIndex


@with_options
def train_aligner(bitext: Bitext, **options: Unpack[AlignerTrainingOptions]) -> Aligner:
    """Learn which words translate which, from sentence pairs alone.

    Unless `as_is`, a file that looks like a mistake is refused, such as JSON or Chinese with no spaces
    between its words. The model keeps the tokenizer of each side, and splits later files with it.

    Args:
        bitext: Pairs of lists of words, the path of a file of pairs, or a list of the paths of a source
            file and a target file.
        **options: The keywords of `AlignerTrainingOptions`.

    Returns:
        The trained model.

    Example:
        >>> pairs = [(["red", "fox"], ["zorro", "rojo"]), (["fox"], ["zorro"]), (["red"], ["rojo"])]
        >>> aligner = wordkin.train_aligner(pairs * 5)
        >>> aligner
        <Aligner: hmm between 2 and 2 words>
        >>> aligner.align(["red", "fox"], ["zorro", "rojo"])
        [(0, 1), (1, 0)]
    """
    model, links, as_is = options["model"], options["links"], options["as_is"]
    given = options["source_classes"], options["target_classes"]
    check_class_limit(options["jump_classes"])
    if model != "hmm" and any(given):
        raise InputError(f"`model={model!r}` has no jumps, so it takes no classes. Leave them out.")
    if model != "hmm" and options["fertility"]:
        raise InputError(f"`model={model!r}` cannot learn `fertility`. Leave one of them out.")
    if links is not None:
        class_files = [each for each in given if each is not None and not isinstance(each, Mapping)]
        check_destination(links, [*files_of(bitext), *class_files, *tokenizer_files(options)])
    classes = [
        None if each is None else given_classes(each, options["classes_encoding"], as_is) for each in given
    ]
    expect_kernels(hmm, fertility, em, positions, cooccurrences, translations)
    with Workers(options["threads"]) as workers:
        job = Job(options["seed"], workers, options["progress"])
        blocks, tokenizers = read_tokenized(bitext, options)
        pairs = read_training_pairs(blocks, options["lowercase"], job)
        fitted = fit_aligner(pairs, options, job, classes)
        for name, side in zip(SIDES, fitted.parameters.sides, strict=True):
            if not has_tokenized_words(side.vocabulary):
                log.info(
                    f"The {name} side is raw prose, so marks count as parts of words. It would align better "
                    f"if it were tokenized, as by `{name}_tokenizer`."
                )
        if links is not None:
            with writing(links) as write:
                for lines in decode_training_pairs(fitted, pairs, LinkDecoder.default_lines, job):
                    write(lines)
    return Aligner(fitted.parameters._replace(tokenizers=tokenizers), fitted.log_likelihoods)


def fit_aligner(
    pairs: SentencePairs,
    options: AlignerModelOptions,
    job: Job,
    classes: Sequence[Mapping[str, int] | None] = (None, None),
) -> FittedAligner:
    """Run EM over some pairs. `classes` has the user's word classes for each side, where there are any."""
    model = options["model"]
    sides = [_side_to_fit(side, own, options, job) for side, own in zip(pairs, classes, strict=True)]
    batches = batches_of(pairs)
    cells = sum(batch.cells for batch in batches)
    learns_fertility = cells < _MOST_FERTILE_CELLS if options["fertility"] is None else options["fertility"]
    estimation = AlignerEstimation(model, batches, sides, job.workers, learns_fertility=learns_fertility)
    passes = _passes(model, options["epochs"] or _default_epochs(model, cells))
    log_likelihoods = []
    for done, model_of_pass in enumerate(passes, start=1):
        log_likelihoods.append(estimation.iterate(model_of_pass))
        job.progress(Progress("Training", done / len(passes), model_of_pass))
    tables = [pruned(table, _PRUNING_SHARE_OF[model]) for table in estimation.tables]
    source, target = estimation.sides
    log.info(f"Trained on {plural(len(pairs.source.starts) - 1, 'pair')}.")
    parameters = AlignerParameters(model, bool(options["lowercase"]), (source, target), tables)
    return FittedAligner(parameters, log_likelihoods, estimation.index)


def _side_to_fit(
    side: Sentences, classes: Mapping[str, int] | None, options: AlignerModelOptions, job: Job
) -> SideParameters:
    words, numbers = words_of(side)
    vocabulary = vocabulary_of(words, np.bincount(numbers).astype(np.float64))
    if classes is not None:
        return initial_side(vocabulary, given_jump_classes(words, classes))
    size = options["jump_classes"] if options["model"] == "hmm" else 0
    return initial_side(vocabulary, induced_jump_classes(side, size, job))


def _default_epochs(model: AlignmentModel, cells: int) -> int:
    if model == "ibm1":
        return _MOST_EPOCHS
    return _MOST_EPOCHS - sum(cells >= large for large in _LARGE_CELLS)


def _passes(model: AlignmentModel, epochs: int) -> list[AlignmentModel]:
    """List the model of each pass. An HMM starts from what the diagonal model has learned."""
    if model != "hmm":
        return [model] * epochs
    return _passes("diagonal", epochs) + [model] * max(epochs - 1, 1)


def decode_training_pairs(
    fitted: FittedAligner, pairs: SentencePairs, decode: Callable[[LinkDecoder, PairBatch], Result], job: Job
) -> Iterator[Result]:
    """Yield what `decode` makes of each batch of the pairs that a model was fitted to."""
    batches, decoder = batches_of(pairs), _IndexedDecoder(fitted, pairs, job.workers)
    for done, result in enumerate(job.workers.map(partial(decode, decoder), batches)):
        job.progress(Progress("Aligning", done / len(batches), "the training text"))
        yield result


class _IndexedDecoder(LinkDecoder):
    """A decoder for the training text. It finds the same links, but looks each pair of words up only once."""

    def __init__(self, fitted: FittedAligner, pairs: SentencePairs, workers: Workers) -> None:
        super().__init__(fitted.parameters, pairs)
        self._index = fitted.cooccurrences
        self._probabilities = np.zeros((self._index.size, 2), np.float32)

        def fill(rows: slice, words: PairedWords) -> None:
            self._look_up(words, self._probabilities[1:][rows])

        workers.run([partial(fill, *part) for part in self._index.parts()])

    def translation_probabilities(self, batch: PairBatch) -> Float32s:
        _, cells = self._index.gather(batch.number, self._probabilities)
        return cells
