"""`transfer` labels one side of a bitext, carries the labels to the other, and trains a model on them."""

from collections.abc import Mapping
from typing import Any, TypeVar, Unpack, overload

import numpy as np

from wordkin.alignment.bitext import Bitext, check_bitext, files_of
from wordkin.alignment.decoding import TokenLinks
from wordkin.alignment.token_links import find_links
from wordkin.annotation.model import Annotator
from wordkin.classes.class_file import each_given
from wordkin.clustering.job import Job
from wordkin.core.arrays import Bools
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.progress import Progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers, slices
from wordkin.core.writing import check_destination
from wordkin.formats.document_writer import write_document
from wordkin.formats.inputs import as_list, is_path
from wordkin.loglinear.lexicon import given_groupings
from wordkin.parsing.model import Parser
from wordkin.projection.bitext import read_bitext
from wordkin.projection.entities import project_entities
from wordkin.projection.evidence import tag_evidence
from wordkin.projection.fitting import TargetTrainer, target_trainer
from wordkin.projection.labelled import read_labelled, require_same_labels, with_labelled
from wordkin.projection.options import TransferOptions
from wordkin.projection.source import Model, SourceModel, source_model
from wordkin.projection.tags import project_tags
from wordkin.projection.trees import project_trees
from wordkin.tagging.model import Tagger
from wordkin.text.columns import Sentences
from wordkin.text.document import Document, document_of, joined_documents, narrowed, sentences_in
from wordkin.text.learned_tokenizer import tokenizer_files

Kind = TypeVar("Kind", Tagger, Parser, Annotator)

_WORDS_AT_ONCE = 30_000


@overload
def transfer(model: Kind, bitext: Bitext, **options: Unpack[TransferOptions]) -> Kind: ...


@overload
def transfer(model: FilePath, bitext: Bitext, **options: Unpack[TransferOptions]) -> Model: ...


@with_options
def transfer(model: Model | FilePath, bitext: Bitext, **options: Unpack[TransferOptions]) -> Model:
    """Make a tagger, a parser or an annotator for a language that has no labels, from translations.

    The model labels the source side. The labels are carried over the links between words, where those can
    be trusted, and a new model learns from the partly labelled target side.

    Args:
        model: A `Tagger`, a `Parser` or an `Annotator` of the bitext's first language, or the path of one.
        bitext: Pairs of lists of words, the path of a file of pairs, or a list of the paths of a file for
            each side. Raw prose has its punctuation split off.
        **options: The keywords of `TransferOptions`.

    Returns:
        A model of the same kind, for the other language.

    Example:
        >>> spanish = wordkin.transfer(wordkin.train_parser("trees.conllu"), "stories.bitext")
        >>> [(word.tag, word.head) for word in spanish.parse(["El", "zorro", "duerme"])]
        [('DET', 2), ('NOUN', 3), ('VERB', 0)]
    """
    check_bitext(bitext)
    if options["projected"] is not None:
        check_destination(options["projected"], input_files(model, bitext, options))
    source_side = source_model(model)
    groupings = list(given_groupings(options["classes"], options["classes_encoding"], options["as_is"]))
    labelled = read_labelled(source_side, options)
    with Workers(options["threads"]) as workers:
        job = Job(options["seed"], workers, options["progress"])
        name, pairs, tokenizer = read_bitext(bitext, source_side, options, job)
        trainer = target_trainer(pairs.target.words, groupings, tokenizer, options)
        source = _annotated(pairs.source, source_side, job)
        if labelled is not None and not options["as_is"]:
            require_same_labels(labelled, source, source_side)
        links = find_links(pairs, job)

    target = document_of(pairs.target.starts, {"form": pairs.target.words})
    _report(name, np.bincount(links.targets, minlength=target.word_count) > 0, "a link")
    projected, new_model = _project_and_train(name, source_side, source, target, links, labelled, trainer)
    if options["projected"] is not None:
        write_document(projected, options["projected"])
    return new_model


def input_files(model: object, bitext: Bitext, options: Mapping[str, Any]) -> list[FilePath]:
    """List the files that a transfer reads, which no output may replace."""
    given: list[Any] = [model, *each_given(options["classes"])]
    for texts in options["labeled"], options["unlabeled"]:
        if is_path(texts) or isinstance(texts, list | tuple):
            given += as_list(texts)
    return [*files_of(bitext), *tokenizer_files(options), *filter(is_path, given)]


def _annotated(words: Sentences, model: SourceModel, job: Job) -> Document:
    """Label the source side, in parts that threads share."""
    document = document_of(words.starts, {"form": words.words})
    parts, done = slices(np.diff(words.starts), range(0, words.tokens, _WORDS_AT_ONCE)), []
    for part in job.workers.map(lambda sentences: model.annotate(document.select(sentences)), parts):
        done.append(narrowed(part, ["form", *model.columns]))
        job.progress(Progress("Labelling", len(done) / len(parts), "the source side"))
    return joined_documents(done)


def _project_and_train(
    name: str,
    model: SourceModel,
    source: Document,
    target: Document,
    links: TokenLinks,
    labelled: Document | None,
    trainer: TargetTrainer,
) -> tuple[Document, Model]:
    """Give the target with the labels that reach it, and the model that has learned from those."""
    if model.spans:
        target = _with_entities(name, model.spans, source, target, links)
        if not model.tags:
            tagger = trainer.entity_tagger(with_labelled(target, labelled), model.spans)
            return target, Tagger(tagger, trainer.tokenizer)

    assert model.tags
    evidence = tag_evidence(source.columns[model.tags], source.starts)
    known = None if labelled is None else (labelled.columns["form"], labelled.columns[model.tags])
    tags = project_tags(target.columns["form"], links, evidence, known)
    _report(name, tags.is_given(), "a tag")
    if labelled is not None:
        tags = trainer.corrected(target.with_columns(**{model.tags: tags}), labelled, model.tags)
    target = target.with_columns(**{model.tags: tags})
    tagger = trainer.tagger(with_labelled(target, labelled), model.tags)
    if isinstance(model.model, Tagger):
        return target, Tagger(tagger, trainer.tokenizer)

    if model.has_trees:
        target = project_trees(source, tagger.annotate(target), links, evidence).with_columns(upos=tags)
        _report(name, target.columns["head"].is_given(), "a head")
    treebank = with_labelled(target, labelled)
    if isinstance(model.model, Parser):
        return target, trainer.parser(treebank, tagger)
    return target, trainer.annotator(treebank, tagger, has_entities=model.spans is not None)


def _with_entities(name: str, column: str, source: Document, target: Document, links: TokenLinks) -> Document:
    """Give the target the entities that arrive, say how many those are, and refuse to go on with none."""
    words = sentences_in(target, ["form"])
    labels, found, arrived = project_entities(source.columns[column], source.starts, words, links)
    if not arrived:
        raise InputError(
            f"{name}: none of the {found:,} entities that the model finds in it reaches the other side. "
            "Give more pairs, with names in them."
        )
    log.info(f"{arrived:,} of {found:,} entities arrived.")
    return target.with_columns(**{column: labels})


def _report(name: str, is_covered: Bools, what: str) -> None:
    """Say how many of the target's words have got something, and refuse to go on if none has."""
    if not is_covered.any():
        raise InputError(f"{name}: no word of the new language has got {what}. Give more pairs.")
    log.info(f"{is_covered.mean():.0%} of the new language's {plural(len(is_covered), 'word')} got {what}.")
