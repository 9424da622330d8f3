"""Deciding which tokens start sentences, by logistic regression."""

from dataclasses import dataclass

import numpy as np

from wordkin.annotation.segmentation.characters import CharacterKind
from wordkin.annotation.segmentation.dictionary import LookUp, WordStatistics, statistics_from
from wordkin.annotation.segmentation.punctuation import PUNCTUATION_CONTEXT, spellings_in_context
from wordkin.annotation.segmentation.spelling_attributes import KIND, SPELLING, WORD
from wordkin.annotation.segmentation.units import Segments
from wordkin.annotation.segmentation.windows import (
    AttributeTable,
    WindowModel,
    WindowTemplates,
    window_model_from,
)
from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.arrays import Bools, Floats, Ints, UInt32s, UInt64s
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.scorer import stored_table

_STATISTICS = "tag", "lower", "opens", "closes"

TOKEN_ATTRIBUTES = *SPELLING, *PUNCTUATION_CONTEXT, *_STATISTICS
"""These are the attributes of a token.

`tag` is its usual part of speech. `lower`, `opens` and `closes` say how often it was in lower case inside a
sentence, was first in one, and was last in one.
"""
_SPACE, _SINCE = TOKEN_ATTRIBUTES.index("space"), TOKEN_ATTRIBUTES.index("since")

TOUCHES_NOTHING, TOUCHES_TERMINATOR, TOUCHES_OTHER = range(3)
"""These say what comes before a token with no space between."""

_COARSE_CONTEXT = WindowTemplates(["shape[-1]+space+shape"], TOKEN_ATTRIBUTES)
_ENCLOSES = np.isin(list(CharacterKind), [CharacterKind.OPENING, CharacterKind.CLOSING])


@dataclass(frozen=True, eq=False)
class SentenceModel:
    """This decides which tokens start sentences."""

    may_touch: int
    """This is the last of the `TOUCHES` values at which a sentence may start."""
    inner_contexts: KeyTable
    """These common contexts, such as two words in lower case, hardly ever start a sentence."""
    dictionary: WordStatistics
    classifier: WindowModel

    def first_tokens(self, tokens: Segments) -> Bools:
        """Tell which tokens start a sentence."""
        table, opens_passage = token_table(tokens, self.dictionary.look_up), tokens.opens_passage()
        items = ((touching(table) <= self.may_touch) & ~opens_passage).nonzero()[0]
        items = items[self.inner_contexts.find(context_keys(table, items)) == 0]
        scores = np.where(np.concatenate((opens_passage, [True])), np.inf, -np.inf)  # The end comes last.
        scores[items] = self.classifier.scores(table, items)[:, 1]
        return _sentence_starts(scores, table.values)[:-1] | opens_passage

    def contents(self) -> Contents:
        """Return the settings and arrays that `sentence_model_from` reads."""
        settings, arrays = nested(
            {"dictionary": self.dictionary.contents(), "classifier": self.classifier.contents()}
        )
        return settings | {"may_touch": self.may_touch}, arrays | {"inner_contexts": self.inner_contexts.keys}


def sentence_model_from(archive: Archive) -> SentenceModel:
    """Read and check the model of sentences."""
    may_touch = archive.setting("may_touch", int)
    archive.require(TOUCHES_NOTHING <= may_touch <= TOUCHES_OTHER, "its rule for spaces is unknown")
    return SentenceModel(
        may_touch,
        stored_table(archive, "inner_contexts"),
        statistics_from(archive.section("dictionary"), len(_STATISTICS)),
        window_model_from(archive.section("classifier"), TOKEN_ATTRIBUTES, 2),
    )


def touching(table: AttributeTable) -> Ints:
    """Give each token its `TOUCHES` value."""
    touches: Ints = (table.values[:, _SPACE] == 0) * (TOUCHES_TERMINATOR + (table.values[:, _SINCE] > 0))
    return touches


def context_keys(table: AttributeTable, items: Ints) -> UInt64s:
    """Give each of some tokens a key for its shape, the shape before it, and the gap between them."""
    return _COARSE_CONTEXT.keys(table, items).ravel()


def token_table(tokens: Segments, look_up: LookUp) -> AttributeTable:
    """Work out the attributes of tokens that `TOKEN_ATTRIBUTES` names."""
    spellings, context = spellings_in_context(tokens)
    statistics = look_up(spellings[:, WORD].astype(np.uint64))
    return AttributeTable(np.concatenate((spellings, context, statistics), axis=1), tokens.passages)


def _sentence_starts(scores: Floats, attributes: UInt32s) -> Bools:
    """Start a sentence wherever the score is positive, but keep brackets and quotation marks with theirs.

    A small treebank may have no sentence that ends in such a mark. There is one more score than tokens.
    """
    is_first, kinds = scores > 0, attributes[:, KIND]
    is_attached = (kinds == CharacterKind.CLOSING.value) & (attributes[:, _SPACE] == 0)
    if len(too_early := (is_first[:-1] & is_attached).nonzero()[0]):
        others = np.append(np.flatnonzero(~is_attached), len(kinds))
        is_first[too_early], is_first[others[others.searchsorted(too_early)]] = False, True
    for token in (is_first[:-1] & is_first[1:]).nonzero()[0].tolist():
        if _ENCLOSES[kinds[token]]:  # A mark by itself joins the likelier side.
            is_first[token + (scores[token + 1] < scores[token])] = False
    return is_first
