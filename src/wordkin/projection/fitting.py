"""Training the new language's models on projected labels, which are noisier than a treebank's."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from wordkin.annotation.fitting import TrainingData, fit_pipeline
from wordkin.annotation.model import Annotator
from wordkin.annotation.options import AnnotatorTrainingOptions
from wordkin.annotation.segmentation.segmented_text import treebank_of_segmented_text
from wordkin.annotation.tokenizer import SegmenterTokenizer
from wordkin.clustering.induction import RawText, groupings_of, unlabeled_counts
from wordkin.core.arrays import Bools
from wordkin.core.options import select
from wordkin.formats.conllu import name_in_conllu
from wordkin.loglinear.lexicon import Lexicon, check_coverage, lexicon_of
from wordkin.loglinear.scorer import Tokens
from wordkin.parsing.fitting import fit_tree_model
from wordkin.parsing.model import Parser
from wordkin.parsing.options import ParserFittingOptions
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.trained import TrainedParser
from wordkin.projection.options import TransferOptions
from wordkin.projection.punctuation import with_common_marks
from wordkin.tagging.fitting import fit_tagger
from wordkin.tagging.options import TaggerFittingOptions
from wordkin.tagging.reading import LabelledTokens
from wordkin.tagging.resources.fitting import NO_RESOURCES, GivenResources
from wordkin.tagging.resources.given import with_unlabeled
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.columns import Column, merged_columns
from wordkin.text.document import Document, document_of, narrowed, sentences_in, sentences_with
from wordkin.text.learned_tokenizer import Tokenizer

_DROPOUT = 0.6
"""So much dropout makes a tagger rely on endings and contexts, and not learn each wrong label by heart."""
_TAGGER_EPOCHS, _PARSER_EPOCHS = 5, 2
_TOKENS_TO_SEE = 250_000
"""A small text gets more passes than those, until the tagger has seen so many tokens."""
_MOST_EPOCHS = 40
_LEAST_TO_CORRECT, _LEAST_COVERED, _SURE = 100, 0.9, 0.7
"""To correct projected tags takes so many labelled words, this share of the tags, and this probability."""
_SMALL_TREEBANK = 10_000
"""Trees of fewer words than this get the usual passes of a parser."""


class TargetTrainer(NamedTuple):
    """This trains the parts of the new language's model, which share its word classes."""

    lexicon: Lexicon
    resources: GivenResources
    tokenizer: Tokenizer | None
    options: TransferOptions

    def tagger(self, tagged: Document, column: str) -> TrainedTagger:
        """Train a tagger of parts of speech, or the like."""
        tagged = with_common_marks(narrowed(tagged, ["form", column]), column)
        epochs = min(max(_TOKENS_TO_SEE // tagged.word_count, _TAGGER_EPOCHS), _MOST_EPOCHS)
        options = select(TaggerFittingOptions, {**self.options, "epochs": epochs, "dropout": _DROPOUT})
        return fit_tagger(_labelled_tokens(tagged, column), self.lexicon, options)

    def corrected(self, tagged: Document, labelled: Document, column: str) -> Column:
        """Replace projected tags wherever a tagger of the labelled sentences alone is sure of its own."""
        projected, given = tagged.columns[column], labelled.columns[column]
        is_covered = projected.where(lambda tag: tag in given.values)[projected.is_given()]
        if given.is_given().sum() < _LEAST_TO_CORRECT or is_covered.mean() < _LEAST_COVERED:
            return projected  # A tagger that lacks common tags is sure only for want of others.
        options = select(TaggerFittingOptions, self.options)
        tagger = fit_tagger(_labelled_tokens(labelled, column), self.lexicon, options)
        guessed = tagger.annotate(tagged, confidence=True)
        is_sure = guessed.scores["confidence"] > _SURE
        return merged_columns(is_sure, guessed.columns[column], projected).renumbered()

    def entity_tagger(self, labelled: Document, column: str) -> TrainedTagger:
        """Train a tagger of entities, or of other spans."""
        options = select(TaggerFittingOptions, self.options)
        return fit_tagger(_labelled_tokens(labelled, column), self.lexicon, options, resources=self.resources)

    def parser(self, trees: Document, tagger: TrainedTagger) -> Parser:
        """Train a parser on partial trees, with the tags that its tagger gives them."""
        trees = tagger.annotate(trees.select(_are_trees(trees)))
        epochs = None if trees.word_count < _SMALL_TREEBANK else _PARSER_EPOCHS
        options = select(ParserFittingOptions, {**self.options, "epochs": epochs})
        model = fit_tree_model(trees, self.lexicon, options)
        return Parser(TrainedParser(tagger, model, rich=None, rich_columns=[]), self.tokenizer)

    def annotator(self, treebank: Document, tagger: TrainedTagger, has_entities: bool) -> Annotator:
        """Train an annotator, whose tags follow the tagger's wherever the treebank has none."""
        entities = _labelled_tokens(treebank, "entity") if has_entities else None
        treebank = tagger.annotate(treebank, pinned=True)
        text = treebank_of_segmented_text(treebank).original
        treebank = document_of(treebank.starts, treebank.columns, original=text)
        segmenter = self.tokenizer.segmenter if isinstance(self.tokenizer, SegmenterTokenizer) else None
        options = select(AnnotatorTrainingOptions, self.options)
        data = TrainingData(treebank, _are_trees(treebank), entities, self.resources)
        return Annotator(fit_pipeline(data, self.lexicon, segmenter, options))


def target_trainer(
    words: Column, groupings: list[Mapping[str, int]], tokenizer: Tokenizer | None, options: TransferOptions
) -> TargetTrainer:
    """Add to some given classes those of any raw text. Classes from the bitext alone would do harm."""
    resources = NO_RESOURCES
    if options["unlabeled"] is not None:
        threads, progress, first = options["threads"], options["progress"], len(groupings)
        raw = RawText(options["unlabeled"], None, options["encoding"], options["as_is"], tokenizer)
        counts = unlabeled_counts(raw, words, threads, progress)
        groupings = groupings + groupings_of(counts, words, options["seed"], threads, progress)
        resources = with_unlabeled(resources, counts, range(first, len(groupings)), options)
    check_coverage(groupings, words)
    return TargetTrainer(lexicon_of(groupings), resources, tokenizer, options)


def _labelled_tokens(document: Document, column: str) -> LabelledTokens:
    """Take the sentences that have any label in a column."""
    document = narrowed(document, ["form", column]).select(sentences_with(document, column))
    words = Tokens(sentences_in(document, ["form"]))
    return LabelledTokens("the projected text", words, document.columns[column], name_in_conllu(column))


def _are_trees(document: Document) -> Bools:
    """Tell which sentences a parser can learn from."""
    return sentences_with(document, "head") & (np.diff(document.starts) <= LONGEST)
