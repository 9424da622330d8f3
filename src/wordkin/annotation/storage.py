"""An annotator's file, which has a section for each of its stages and one for their word classes."""

from wordkin.annotation.lemmatizer import lemmatizer_from
from wordkin.annotation.morphology import morphology_from
from wordkin.annotation.parser_stage import parser_stage_from
from wordkin.annotation.segmentation.model import Segmenter, segmenter_from
from wordkin.annotation.shared_classes import with_shared_classes, without_shared_classes
from wordkin.annotation.trained import Pipeline
from wordkin.core.archive import Archive, Contents, Format, nested
from wordkin.formats.conllu import ENTITY_KEY
from wordkin.loglinear.lexicon import lexicon_from
from wordkin.tagging.resources.model import ResourceScorer
from wordkin.tagging.storage import stored_tagger, tagger_contents
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.document_input import is_cell

FORMAT = Format("annotator", 3)


def format_of(pipeline: Pipeline) -> Format:
    """Choose the oldest version that can hold a pipeline. Only an entity tagger's resources need 3."""
    has_resources = pipeline.entities is not None and isinstance(pipeline.entities.scorer, ResourceScorer)
    return FORMAT if has_resources else FORMAT._replace(version=2)


def pipeline_contents(pipeline: Pipeline) -> Contents:
    """Give the settings and arrays that store a pipeline. A stage that it lacks has no section."""
    lexicon = pipeline.lexicon
    sections = {"classes": ({}, lexicon.arrays()), "segmenter": pipeline.segmenter.contents()}
    if pipeline.morphology:
        sections["morphology"] = without_shared_classes(pipeline.morphology.contents(), lexicon)
    if pipeline.lemmatizer:
        sections["lemmatizer"] = pipeline.lemmatizer.contents()
    if pipeline.parser:
        sections["parser"] = without_shared_classes(pipeline.parser.contents(), lexicon)
    if pipeline.entities:
        sections["entities"] = without_shared_classes(tagger_contents(pipeline.entities), lexicon)
    return nested(sections)


def stored_pipeline(archive: Archive) -> Pipeline:
    """Read and check what `pipeline_contents` stored."""
    segmenter = stored_segmenter(archive)
    lexicon, stages = lexicon_from(archive.section("classes")), archive.settings

    def with_classes(name: str) -> Archive:
        return with_shared_classes(archive.section(name), lexicon)

    pipeline = Pipeline(
        segmenter=segmenter,
        morphology=morphology_from(with_classes("morphology")) if "morphology" in stages else None,
        lemmatizer=lemmatizer_from(archive.section("lemmatizer")) if "lemmatizer" in stages else None,
        parser=parser_stage_from(with_classes("parser")) if "parser" in stages else None,
        entities=_stored_entity_tagger(with_classes("entities")) if "entities" in stages else None,
        lexicon=lexicon,
    )
    if pipeline.parser and (network := pipeline.parser.network):
        parts = len(pipeline.morphology.crf.tag_set.parts) if pipeline.morphology else 0
        archive.require(network.sizes.tag_parts == parts, "its network's tags are broken")
    return pipeline


def stored_segmenter(archive: Archive) -> Segmenter:
    """Read just the segmenter of an annotator's file, and refuse any other kind of file."""
    archive.expect(FORMAT)
    return segmenter_from(archive.section("segmenter"))


def _stored_entity_tagger(section: Archive) -> TrainedTagger:
    tagger = stored_tagger(section)
    reads_words = tagger.inputs.width == 1 and not tagger.takes_dicts
    section.require(reads_words and all(map(is_cell, tagger.states.values)), "its entity tagger is broken")
    return tagger._replace(column=ENTITY_KEY)
