"""Deciding which tokens start sentences, by logistic regression."""

from dataclasses import dataclass

import numpy as np

from wordkin.annotation.segmentation.characters import CharacterKind
from wordkin.annotation.segmentation.dictionary import LookUp, WordStatistics, statistics_from
from wordkin.annotation.segmentation.spelling_attributes import KIND, LENGTH, SPELLING, WORD, spelling_table
from wordkin.annotation.segmentation.units import NO_GAP, Segments
from wordkin.annotation.segmentation.windows import AttributeTable, WindowModel, window_model_from
from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.arrays import Bools, Ints, UInt32s
from wordkin.kernels.decorators import kernel

_STATISTICS = "tag", "lower", "opens", "closes"
_CONTEXT = "since", "brackets", "quotes", "until"

TOKEN_ATTRIBUTES = *SPELLING, "space", *_STATISTICS, *_CONTEXT
"""These are the attributes of a token, besides those of its spelling.

`space` says whether white space comes before it, and `tag` is its usual part of speech. `lower`, `opens` and
`closes` say how often it was in lower case inside a sentence, was first in one, and was last in one.
`since` and `until` say roughly how far off the terminators on each side are. `brackets` and `quotes` say
whether a bracket or a quotation is open.
"""
SINCE = TOKEN_ATTRIBUTES.index("since")
"""This attribute is 0 straight after a terminator, and any marks that close with it."""

TOUCHES_NOTHING, TOUCHES_TERMINATOR, TOUCHES_OTHER = range(3)
"""These say what comes before a token with no space between."""

_ENCLOSES = np.isin(list(CharacterKind), [CharacterKind.OPENING, CharacterKind.CLOSING, CharacterKind.QUOTE])
_TERMINATOR, _QUOTE = int(CharacterKind.TERMINATOR), int(CharacterKind.QUOTE)
_OPENING, _CLOSING = int(CharacterKind.OPENING), int(CharacterKind.CLOSING)
_DISTANCE_LEVELS = np.searchsorted([0, 1, 2, 3, 5, 8, 14, 24], np.arange(26))
_REACH = 50
"""A bracket or quotation that is still open after so many tokens is taken for a mistake."""


@dataclass(frozen=True, eq=False)
class SentenceModel:
    """This decides which tokens start sentences."""

    may_touch: int
    """This is the last of the `TOUCHES` values at which a sentence may start."""
    dictionary: WordStatistics
    classifier: WindowModel

    def first_tokens(self, tokens: Segments) -> Bools:
        """Tell which tokens start a sentence."""
        spellings, opens_passage = spelling_table(tokens.strings), tokens.opens_passage()
        table = token_table(tokens, spellings, self.dictionary.look_up)
        items = ((touching(tokens, table) <= self.may_touch) & ~opens_passage).nonzero()[0]
        scores = np.where(np.concatenate((opens_passage, [True])), np.inf, -np.inf)  # The end comes last.
        scores[items] = self.classifier.scores(table, items)[:, 1]
        is_first: Bools = scores > 0
        # A bracket or a quotation mark is no sentence by itself, so it joins the likelier side.
        for token in (is_first[:-1] & is_first[1:] & _ENCLOSES[spellings[:, KIND]]).nonzero()[0].tolist():
            if spellings[token, LENGTH] == 1:
                is_first[token + (scores[token + 1] < scores[token])] = False
        return is_first[:-1] | opens_passage

    def contents(self) -> Contents:
        """Return the settings and arrays that `sentence_model_from` reads."""
        settings, arrays = nested(
            {"dictionary": self.dictionary.contents(), "classifier": self.classifier.contents()}
        )
        return settings | {"may_touch": self.may_touch}, arrays


def sentence_model_from(archive: Archive) -> SentenceModel:
    """Read and check the model of sentences."""
    may_touch = archive.setting("may_touch", int)
    archive.require(TOUCHES_NOTHING <= may_touch <= TOUCHES_OTHER, "its rule for spaces is unknown")
    return SentenceModel(
        may_touch,
        statistics_from(archive.section("dictionary"), len(_STATISTICS)),
        window_model_from(archive.section("classifier"), TOKEN_ATTRIBUTES, 2),
    )


def touching(tokens: Segments, table: AttributeTable) -> Ints:
    """Give each token its `TOUCHES` value."""
    touches: Ints = (tokens.gaps == NO_GAP) * (TOUCHES_TERMINATOR + (table.values[:, SINCE] > 0))
    return touches


def token_table(tokens: Segments, spellings: UInt32s, look_up: LookUp) -> AttributeTable:
    """Work out the attributes of tokens that `TOKEN_ATTRIBUTES` names."""
    context = np.empty((len(spellings), len(_CONTEXT)), np.uint32)
    _find_context(spellings, tokens.gaps, tokens.passages, context)
    statistics = look_up(spellings[:, WORD].astype(np.uint64))
    columns = spellings, (tokens.gaps != NO_GAP)[:, None], statistics, context
    return AttributeTable(np.concatenate(columns, axis=1), tokens.passages)


@kernel
def _find_context(spellings: UInt32s, gaps: Ints, passages: Ints, context: UInt32s) -> None:
    """Fill in the attributes `since`, `brackets`, `quotes` and `until`."""
    kinds, last, farthest = spellings[:, KIND], len(passages) - 1, len(_DISTANCE_LEVELS) - 1
    since = until = bracket_end = quote_end = 0
    for token, kind in enumerate(kinds):
        if token == 0 or passages[token] != passages[token - 1]:
            since, bracket_end, quote_end = 1, 0, 0
        context[token, 0] = _DISTANCE_LEVELS[min(since, farthest)]
        context[token, 1], context[token, 2] = token < bracket_end, token < quote_end
        is_closing = kind == _CLOSING
        if kind == _OPENING or is_closing:
            bracket_end = 0 if is_closing else token + _REACH
        elif kind == _QUOTE and spellings[token, LENGTH] == 1:
            touches_left, touches_right = gaps[token] == NO_GAP, token < last and gaps[token + 1] == NO_GAP
            is_closing = token < quote_end if touches_left == touches_right else touches_left
            quote_end = 0 if is_closing else token + _REACH
        since = 0 if kind == _TERMINATOR else since + (not is_closing)
    for token in range(last, -1, -1):
        is_end = token == last or passages[token] != passages[token + 1] or kinds[token] == _TERMINATOR
        until = 0 if is_end else until + 1
        context[token, 3] = _DISTANCE_LEVELS[min(until, farthest)]
