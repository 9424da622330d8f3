"""The parts of a trained parser, and how it fills in a document. `Parser` wraps one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Float32s, Floats, Ints
from wordkin.parsing.decoding import FoundHeads, TreeWeights, find_heads
from wordkin.parsing.edge_vectors import NO_VECTORS
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.relations import RelationLabeller, relation_confidences
from wordkin.parsing.views import INPUT_COLUMNS, encoded_text, plain_view, rich_view
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.columns import Column, blank_column, column_of_numbers, joined_columns, merged_columns
from wordkin.text.document import Document, composed, narrowed

_LONGEST_PROSE, _LONGEST_OF_JUNK = 1000, 50
"""A sentence longer than the first of these may be taken for junk, whose pieces are short and quick."""


class Attachments(NamedTuple):
    """These say how each of some words is attached to its tree."""

    heads: Ints
    relations: Column
    confidences: Floats
    """These are the probabilities of the heads."""
    relation_scores: Float32s
    """The relations were chosen by these scores, which have a row for each word."""

    def labelled_confidences(self) -> Floats:
        """Work out the probability that both the head and the relation of each word are right."""
        both: Floats = self.confidences.clip(max=1) * relation_confidences(self.relation_scores, self.heads)
        return both


class TreeModel(NamedTuple):
    """A tree model finds heads and relations from one view of the words."""

    weights: TreeWeights
    labeller: RelationLabeller

    def parse(self, view: Document, tags: Sequence[str]) -> Attachments:
        """Give every word a head and a relation."""
        heads, confidences = self.best_heads(view, tags)
        scores = self.labeller.scores(view, heads)
        return Attachments(heads, self.labeller.best(scores, heads), confidences, scores)

    def best_heads(
        self,
        view: Document,
        tags: Sequence[str],
        vectors: Float32s = NO_VECTORS,
        *,
        expects_junk: bool = False,
    ) -> FoundHeads:
        """Find every word's head. A sentence of over `LONGEST` words is parsed in equal pieces."""
        long = [(start, stop) for start, stop in pairwise(view.starts.tolist()) if stop - start > LONGEST]
        pieces = [_piece_edges(start, stop, expects_junk) for start, stop in long]
        text = encoded_text(view, self.labeller.scorer.features.lexicon, tags)
        if pieces:
            text = text._replace(starts=np.unique(np.concatenate([view.starts, *pieces])))
        heads, confidences = find_heads(text, self.weights, vectors)
        for (start, stop), edges in zip(long, pieces, strict=True):
            _join_pieces(heads[start:stop], confidences[start:stop], edges - start)
        return FoundHeads(heads, confidences)


class TrainedParser(NamedTuple):
    """This is everything that a parser has learned, and that its file holds."""

    tagger: TrainedTagger
    plain: TreeModel
    """This model has learned from the tagger's own UPOS."""
    rich: TreeModel | None
    """This one has learned from the treebank's UPOS, XPOS and FEATS, if it had more than UPOS."""
    rich_columns: Sequence[str]
    """The rich model needs these columns, out of `xpos` and `feats`."""

    def annotate(self, document: Document, *, retag: bool, confidence: bool) -> Document:
        """Fill in `head`, `relation`, and any `upos` that is missing, or all of it if `retag`."""
        if document.word_count:
            tags, (heads, relations, confidences, _) = self.tag_and_attach(document, retag)
        else:
            tags, heads, relations, confidences = (
                blank_column(0),
                np.zeros(0, np.int64),
                blank_column(0),
                np.zeros(0),
            )
        parsed = document.with_columns(upos=tags, head=column_of_numbers(heads), relation=relations)
        return parsed.with_columns(confidence=confidences) if confidence else parsed

    def guess(self, document: Document, *, retag: bool) -> tuple[Document, Floats]:
        """Annotate a document, and give the probability that each word's tag, head and relation are right."""
        if not document.word_count:
            return self.annotate(document, retag=retag, confidence=True), np.zeros(0)
        tags, found = self.tag_and_attach(document, retag)
        parsed = document.with_columns(
            upos=tags,
            head=column_of_numbers(found.heads),
            relation=found.relations,
            confidence=found.confidences,
        )
        of_tags = self.tagger.annotate(narrowed(document, ["form"]), confidence=True).scores["confidence"]
        is_guessed = ~document.columns["upos"].is_given() | retag
        return parsed, found.labelled_confidences() * np.where(is_guessed, of_tags, 1)

    def tag_and_attach(self, document: Document, retag: bool) -> tuple[Column, Attachments]:
        """Find the UPOS and the attachment of each word of a document that is not empty."""
        words = narrowed(document, INPUT_COLUMNS)
        if not self.tagger.is_literal:
            words = composed(words, ["form", "xpos", "feats"])
        if retag:
            words = self.tagger.annotate(words)
            return words.columns["upos"], self._attach(words, is_rich=np.zeros(words.sentence_count, bool))
        # No weight fits a tag that the treebank lacked, so the tagger's stands in for it.
        given, known_tags = words.columns["upos"], set(self.tagger.states.values)
        is_given, is_known = given.is_given(), given.where(lambda tag: tag in known_tags)
        guessed = given if is_known.all() else self.tagger.annotate(words).columns["upos"]
        words = words.with_columns(upos=merged_columns(is_known, given, guessed))
        is_rich = self._suits_rich_model(words, has_upos=is_given | is_known)
        return merged_columns(is_given, given, guessed), self._attach(words, is_rich)

    def _suits_rich_model(self, words: Document, has_upos: Bools) -> Bools:
        """Tell which sentences have UPOS throughout, and some of each column that the rich model needs."""
        if self.rich is None:
            return np.zeros(words.sentence_count, bool)
        is_rich: Bools = np.logical_and.reduceat(has_upos, words.starts[:-1])
        for name in self.rich_columns:
            is_rich &= np.logical_or.reduceat(words.columns[name].is_given(), words.starts[:-1])
        return is_rich

    def _attach(self, words: Document, is_rich: Bools) -> Attachments:
        """Give each sentence to the model that suits it, and put their results back in order."""
        tags = self.tagger.states.values
        if not (self.rich and is_rich.any()):
            return self.plain.parse(plain_view(words), tags)
        if is_rich.all():
            return self.rich.parse(rich_view(words), tags)
        parts = (
            self.plain.parse(plain_view(words.select(~is_rich)), tags),
            self.rich.parse(rich_view(words.select(is_rich)), tags),
        )
        places = np.repeat(is_rich, np.diff(words.starts)).argsort(kind="stable").argsort()
        return Attachments(
            np.concatenate([part.heads for part in parts])[places],
            joined_columns([part.relations for part in parts]).taken(places),
            np.concatenate([part.confidences for part in parts])[places],
            np.concatenate([part.relation_scores for part in parts])[places],
        )


def _piece_edges(start: int, stop: int, expects_junk: bool) -> Ints:
    """Cut a long sentence into the fewest equal pieces that are short enough."""
    longest = _LONGEST_OF_JUNK if expects_junk and stop - start > _LONGEST_PROSE else LONGEST
    pieces = -(-(stop - start) // longest)
    return np.linspace(start, stop, pieces + 1).round().astype(np.int64)


def _join_pieces(heads: Ints, confidences: Floats, edges: Ints) -> None:
    """Make one tree of the pieces' trees. The other roots go under the first one, with no confidence."""
    first, *others = np.flatnonzero(heads == 0)
    heads += np.repeat(edges[:-1], np.diff(edges))
    heads[others], confidences[others] = first + 1, 0
