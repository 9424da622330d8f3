"""The stages of a trained annotator, and running documents through them. `Annotator` wraps a pipeline."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.annotation.lemmatizer import Lemmatizer
from wordkin.annotation.morphology import Morphology
from wordkin.annotation.parser_stage import ParserStage
from wordkin.annotation.segmentation.model import Segmenter
from wordkin.core.arrays import Float32s
from wordkin.core.threads import slices
from wordkin.formats.raw_text import Segment
from wordkin.loglinear.lexicon import Lexicon, lexicon_of
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.columns import column_of, merged_columns, starts_of
from wordkin.text.document import Document, joined_documents, narrowed, sentences_with

_STAGE_COLUMNS = "form", "lemma", "upos", "xpos", "feats", "head", "relation", "entity"
"""The stages read or fill these columns, and no others."""
_WORDS_AT_ONCE = 30_000
"""A longer document goes through the stages in parts, which bounds their memory."""


class Pipeline(NamedTuple):
    """This is everything that an annotator has learned. A stage that had no data to learn from is None."""

    segmenter: Segmenter
    morphology: Morphology | None
    lemmatizer: Lemmatizer | None
    parser: ParserStage | None
    entities: TrainedTagger | None
    lexicon: Lexicon
    """These are the word classes that the morphology, the parser and the entity tagger share."""

    @property
    def columns(self) -> tuple[str, ...]:
        """These are the columns that the stages after the segmenter fill."""
        return (
            *(["lemma"] if self.lemmatizer else []),
            *(self.morphology.names if self.morphology else []),
            *(["head", "relation"] if self.parser else []),
            *(["entity"] if self.entities else []),
        )

    def only_segmenter(self) -> "Pipeline":
        """Make the pipeline that has no other stage."""
        return self._replace(
            morphology=None, lemmatizer=None, parser=None, entities=None, lexicon=lexicon_of([])
        )

    def segmenting(self, line_is_sentence: bool) -> Segment:
        """Give the function that finds the sentences and words of a text."""
        return partial(self.segmenter.segment, line_is_sentence=line_is_sentence)

    def annotate(self, document: Document) -> Document:
        """Fill in what a document lacks. A sentence that has heads must have a whole tree."""
        if not document.word_count:
            return document.with_columns(**{name: column_of([]) for name in self.columns})
        words = narrowed(document, [name for name in _STAGE_COLUMNS if name in document.columns])
        if words.word_count <= _WORDS_AT_ONCE:
            found = self._through_stages(words)
        else:
            parts = slices(np.diff(words.starts), range(0, words.word_count, _WORDS_AT_ONCE))
            found = joined_documents([self._through_stages(words.select(part)) for part in parts])
        return document.with_columns(**{name: found.columns[name] for name in self.columns})

    def annotate_together(self, documents: Sequence[Document]) -> list[Document]:
        """Annotate several documents as one, which costs small ones far less than a call for each."""
        if len(documents) == 1:
            return [self.annotate(documents[0])]
        names = [name for name in _STAGE_COLUMNS if any(name in each.columns for each in documents)]
        found = self.annotate(joined_documents([narrowed(each, names) for each in documents]))
        values = {name: found.columns[name].tolist() for name in self.columns}
        edges = pairwise(starts_of(each.word_count for each in documents).tolist())
        return [
            each.with_columns(**{name: column_of(own[start:stop]) for name, own in values.items()})
            for each, (start, stop) in zip(documents, edges, strict=True)
        ]

    def _through_stages(self, words: Document) -> Document:
        if self.morphology:
            words = words.with_columns(form=self.morphology.typography.respelled(words.columns["form"]))
        tagged = self._tagged(words, added_scores=None)
        activations = self.parser.encode(tagged) if self.parser else None
        # The network has read whole sentences, so it can correct some of the tags that it was shown.
        words = self._tagged(words, activations.tag_parts) if activations else tagged
        if self.lemmatizer:
            words = self.lemmatizer.annotate(words)
        if self.parser:
            words = self.parser.annotate(words, activations)
        return _with_entities(words, self.entities) if self.entities else words

    def _tagged(self, words: Document, added_scores: Float32s | None) -> Document:
        if not self.morphology:
            return words
        tags = self.morphology.annotate(words, added_scores).columns
        # Renumbering drops the tags that no word has, for each of which later stages would do some work.
        return words.with_columns(**{name: tags[name].renumbered() for name in self.morphology.names})


def _with_entities(words: Document, tagger: TrainedTagger) -> Document:
    """Label the entities of the sentences in which no word has such a label yet."""
    given, found = words.columns["entity"], tagger.annotate(words).columns["entity"]
    is_labelled = sentences_with(words, "entity").repeat(np.diff(words.starts))
    return words.with_columns(entity=merged_columns(is_labelled, given, found))
