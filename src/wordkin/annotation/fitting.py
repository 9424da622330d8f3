"""`fit_pipeline` trains the stages of an annotator, several at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from wordkin.annotation.lemma_training import fit_lemmatizer
from wordkin.annotation.lemmatizer import Lemmatizer
from wordkin.annotation.morphology import Morphology
from wordkin.annotation.morphology_training import fit_morphology
from wordkin.annotation.network.model import Network
from wordkin.annotation.options import AnnotatorTrainingOptions
from wordkin.annotation.parser_training import parser_trainer, tag_columns_of
from wordkin.annotation.segmentation.model import Segmenter
from wordkin.annotation.segmentation.training import fit_segmenter
from wordkin.annotation.trained import Pipeline
from wordkin.core.arrays import Bools
from wordkin.core.options import select
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import Workers, usable_cores
from wordkin.loglinear.lexicon import Lexicon
from wordkin.parsing.decoding import TreeWeights
from wordkin.parsing.relations import RelationLabeller
from wordkin.tagging.fitting import fit_tagger
from wordkin.tagging.options import TaggerFittingOptions
from wordkin.tagging.reading import LabelledTokens
from wordkin.tagging.resources.fitting import NO_RESOURCES, GivenResources
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.document import Document

_MOST_THREADS = 4
"""More would save little, as the parser takes longest, and each stage at work takes memory."""


class TrainingData(NamedTuple):
    """This is what the stages learn from, after it has been read and checked."""

    treebank: Document
    is_tree: Bools
    """The parser learns from these of the treebank's sentences."""
    entities: LabelledTokens | None
    resources: GivenResources = NO_RESOURCES
    """These are for the tagger of entities."""


def fit_pipeline(
    data: TrainingData,
    lexicon: Lexicon,
    trained_segmenter: Segmenter | None,
    options: AnnotatorTrainingOptions,
) -> Pipeline:
    """Train each stage that there is data for. The segmenter may have been trained already."""
    treebank, seed, trainer = data.treebank, options["seed"], None
    is_best = options["effort"] == "best"

    # Each of these is run once on some thread, and is then called again for its result.
    @cache
    def segmenter() -> Segmenter:
        return trained_segmenter or fit_segmenter(treebank, seed=seed, progress=progress)

    @cache
    def morphology() -> Morphology | None:
        has_tags = tag_columns_of(treebank)
        return fit_morphology(treebank, lexicon, seed=seed, progress=progress) if has_tags else None

    @cache
    def lemmatizer() -> Lemmatizer | None:
        has_lemmas = treebank.columns["lemma"].is_given().any()
        return fit_lemmatizer(treebank, seed=seed, progress=progress) if has_lemmas else None

    @cache
    def heads() -> TreeWeights | None:
        return trainer.weights(progress) if trainer else None

    @cache
    def relations() -> RelationLabeller | None:
        return trainer.labeller() if trainer else None

    @cache
    def network() -> Network | None:
        tagger = morphology()
        return trainer.network(tagger, progress) if trainer and is_best else None

    @cache
    def entities() -> TrainedTagger | None:
        tagger_options = select(TaggerFittingOptions, {"seed": seed, "progress": progress})
        return (
            fit_tagger(data.entities, lexicon, tagger_options, resources=data.resources)
            if data.entities
            else None
        )

    threads = min(options["threads"] or usable_cores(), _MOST_THREADS)
    with Workers(threads) as workers, _shared_progress(options["progress"]) as progress:
        if data.is_tree.any():
            trainer = parser_trainer(treebank, data.is_tree, lexicon, workers, seed=seed, progress=progress)
        # The longest come first. The network needs the morphology, so one task trains both.
        longest = [network, heads] if is_best else [heads, morphology]
        workers.run([*longest, relations, entities, segmenter, lemmatizer])
    weights, labeller = heads(), relations()
    parser = trainer.stage(weights, labeller, network()) if trainer and weights and labeller else None
    return Pipeline(segmenter(), morphology(), lemmatizer(), parser, entities(), lexicon)


@contextmanager
def _shared_progress(progress: OnProgress) -> Iterator[OnProgress]:
    """Give a function that passes on the calling thread's reports, and stops the others after the block."""
    caller, has_ended = threading.get_ident(), threading.Event()

    def report(progress_so_far: Progress) -> None:
        if has_ended.is_set():
            raise InterruptedError
        if threading.get_ident() == caller:
            progress(progress_so_far)

    try:
        yield report
    finally:
        has_ended.set()
