"""`train_annotator` reads and checks a treebank, makes classes from any raw text, and fits a pipeline."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np

from wordkin.annotation import lemma_features
from wordkin.annotation.entity_words import in_segmenters_words
from wordkin.annotation.fitting import TrainingData, fit_pipeline
from wordkin.annotation.model import Annotator
from wordkin.annotation.options import AnnotatorTrainingOptions
from wordkin.annotation.parser_training import tag_columns_of
from wordkin.annotation.segmentation.model import Segmenter
from wordkin.annotation.segmentation.training import fit_segmenter
from wordkin.annotation.tokenizing import joined_words, segmented_files
from wordkin.annotation.treebanks import AnnotatedData, read_treebanks
from wordkin.annotation.typography import Typography
from wordkin.clustering.induction import RawText, groupings_of, unlabeled_counts
from wordkin.core.arrays import Bools
from wordkin.core.errors import InputError, curing_columns, excerpt
from wordkin.core.options import select, with_options
from wordkin.core.progress import log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.counting.counts import Counts
from wordkin.formats.conllu import ENTITY_KEY
from wordkin.formats.inputs import paths_of
from wordkin.kernels.decorators import expect_kernels
from wordkin.loglinear.lexicon import check_coverage, given_groupings, lexicon_of
from wordkin.loglinear.limits import check_labels
from wordkin.loglinear.scorer import Tokens
from wordkin.loglinear.usual_kernels import TRAINING_KERNELS
from wordkin.parsing import first_order, mira
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.treebank import Faults, report_faults
from wordkin.tagging.checks import check_training_labels
from wordkin.tagging.factored import chain, learning, pruning
from wordkin.tagging.label_columns import InputColumns
from wordkin.tagging.options import LabelledDataOptions
from wordkin.tagging.reading import LabelledTokens, LabelRequest, TaggedData, read_labelled
from wordkin.tagging.resources.given import given_resources, with_unlabeled
from wordkin.text.columns import Column
from wordkin.text.document import Document, composed, sentences_with
from wordkin.text.document_parts import concatenated
from wordkin.text.entities import marks_entities
from wordkin.text.labels import in_one_spelling, refuse_twins

_NO_BREAK_SPACE = "\u00a0"
"""This stands for a space inside a word while the words are counted."""
_UNLABELED_HINT = "In Python, give `unlabeled` as the paths of files."
_ENTITIES_CURE = "Give `entities` a table whose header is 'word' and 'label', or CoNLL-U with NER in MISC"


@with_options
def train_annotator(files: AnnotatedData, **options: Unpack[AnnotatorTrainingOptions]) -> Annotator:
    """Train an annotator of raw text on a treebank.

    It learns to find sentences and words, and whichever of lemmas, tags, features and trees the treebank has.
    From plain segmented text, with a sentence of spaced words on each line, it learns only to split text.

    Args:
        files: A path or a list of paths, a `Document`, or a list of sentences, each a list of words.
        **options: The keywords of `AnnotatorTrainingOptions`.

    Returns:
        The trained annotator.

    Example:
        >>> annotator = wordkin.train_annotator("trees.conllu", entities="names.tsv")
        >>> annotator
        <Annotator: sentences, words, lemma, upos, head, relation, entity>
        >>> annotator("Ann lives in Oslo.").entities
        (<Entity: PER 'Ann' at 0:3>, <Entity: LOC 'Oslo' at 13:17>)
    """
    groupings = list(given_groupings(options["classes"], options["classes_encoding"], options["as_is"]))
    unlabeled = [] if options["unlabeled"] is None else paths_of(options["unlabeled"], _UNLABELED_HINT)
    expect_kernels(learning, mira, first_order, *TRAINING_KERNELS, chain, pruning, lemma_features)
    data, segmenter = _read_data(files, options), None
    treebank, words = data.treebank, data.treebank.columns["form"].composed()
    if (groupings or unlabeled) and not (tag_columns_of(treebank) or data.is_tree.any() or data.entities):
        raise InputError(
            f"Classes serve only tags, trees and entities, and there are none to learn. Leave out "
            f"`{'unlabeled' if unlabeled else 'classes'}`."
        )
    log.info(
        f"Training on {plural(treebank.sentence_count, 'sentence')} of {plural(treebank.word_count, 'word')}."
    )
    if options["effort"] == "best" and not data.is_tree.any():
        log.info("`effort` makes no difference, as there are no trees to learn from.")
    if unlabeled or data.entities:
        segmenter = fit_segmenter(treebank, seed=options["seed"], progress=options["progress"])
        data = _with_entities_as_found(data, segmenter, options)
    if segmenter and unlabeled:
        counts, first = _unlabeled_counts(unlabeled, segmenter, words, options), len(groupings)
        groupings += _induced_groupings(counts, words, options)
        if data.entities:
            data = data._replace(
                resources=with_unlabeled(data.resources, counts, range(first, len(groupings)), options)
            )
        del counts
    check_coverage(groupings, words)
    return Annotator(fit_pipeline(data, lexicon_of(groupings), segmenter, options))


def _read_data(files: AnnotatedData, options: AnnotatorTrainingOptions) -> TrainingData:
    treebanks = read_treebanks(files, options, takes_partial=True)
    treebank = concatenated([each.document for each in treebanks], separator="\n\n")
    for name in "upos", "relation":
        check_labels(len(treebank.columns[name].values), "the treebank")
        if not options["as_is"]:
            refuse_twins("the treebank", treebank.columns[name].composed().values)
    is_tree = _usable_trees(treebank, [fault for each in treebanks for fault in each.faults])
    if options["entities"] is None and treebank.columns["entity"].is_given().any():
        log.warning("The data's entities are not learned. To learn them, give that file as `entities` too.")
    if options["entities"] is not None:
        return TrainingData(treebank, is_tree, _read_entities(options["entities"], options))
    if options["gazetteer"] or options["vectors"] is not None:
        raise InputError(
            "`gazetteer` and `vectors` serve only entities. Give `entities` too, or leave them out."
        )
    return TrainingData(treebank, is_tree, None)


def _with_entities_as_found(
    data: TrainingData, segmenter: Segmenter, options: AnnotatorTrainingOptions
) -> TrainingData:
    """Give any entities the words that their tagger will be shown, and read its resources for those."""
    if not data.entities:
        return data
    entities = in_segmenters_words(data.entities, segmenter)
    if tag_columns_of(data.treebank):  # A pipeline with a morphology respells words for all its stages.
        typography = Typography(set(data.treebank.columns["form"].composed().values))
        sentences = entities.tokens.sentences._replace(columns=[typography.respelled(entities.words)])
        entities = entities._replace(tokens=Tokens(sentences))
    return data._replace(entities=entities, resources=given_resources(entities, options))


def _usable_trees(treebank: Document, faults: Faults) -> Bools:
    """Tell which sentences the parser can learn from, and warn of those that have heads in vain."""
    report_faults(faults, skips_faults=True)
    is_tree = sentences_with(treebank, "head")
    is_tree[np.flatnonzero(is_tree)] = [fault is None for fault in faults]
    is_long = is_tree & (np.diff(treebank.starts) > LONGEST)
    if is_long.any():
        log.warning(f"The parser skips {plural(int(is_long.sum()), 'tree')} of over {LONGEST} words.")
    return is_tree & ~is_long


@curing_columns(_ENTITIES_CURE)
def _read_entities(given: TaggedData, options: AnnotatorTrainingOptions) -> LabelledTokens:
    request = LabelRequest(select(LabelledDataOptions, options), InputColumns(1), usual_column=ENTITY_KEY)
    data = read_labelled(given, None, request)
    assert data.labels
    if data.tokens.dicts is not None:
        raise InputError("An annotator has only words to find entities by. Give `entities` no features.")
    labels = in_one_spelling(data.labels)
    if not marks_entities(labels.values):
        raise InputError(
            f"{data.name}: its labels, such as {excerpt(labels.values[0])}, do not mark entities. Give "
            "`entities` labels such as B-PER, I-PER and O."
        )
    if not options["as_is"]:
        check_training_labels(data.name, labels, has_real_twins=False)
    tokens = data.tokens._replace(sentences=data.tokens.sentences.composed())
    return data._replace(tokens=tokens, labels=labels, column=ENTITY_KEY)


def _unlabeled_counts(
    paths: Sequence[FilePath], segmenter: Segmenter, words: Column, options: AnnotatorTrainingOptions
) -> Counts:
    """Count the words that the segmenter finds in raw text."""
    with Workers(options["threads"]) as workers:
        documents = segmented_files(paths, segmenter.segment, options, workers, needs_spaces=False)
        sentences = (
            sentence
            for each in documents
            for sentence in joined_words(composed(each, ["form"]), _NO_BREAK_SPACE)
        )
        raw = RawText(sentences, tokenize=False, encoding="utf-8", as_is=True)
        return unlabeled_counts(raw, words, options["threads"], options["progress"])


def _induced_groupings(
    counts: Counts, words: Column, options: AnnotatorTrainingOptions
) -> list[Mapping[str, int]]:
    """Cluster counted words, and give those that hold spaces their spaces back."""
    groupings = groupings_of(counts, words, options["seed"], options["threads"], options["progress"])
    return [
        {word.replace(_NO_BREAK_SPACE, " "): number for word, number in each.items()} for each in groupings
    ]
