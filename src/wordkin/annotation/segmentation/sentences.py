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
`since` and `until` say roughly how far off the terminators on each side are, and `brackets` whether the
token follows a bracket that is still open.
"""

_TERMINATOR, _QUOTE = int(CharacterKind.TERMINATOR), int(CharacterKind.QUOTE)
_OPENING, _CLOSING = int(CharacterKind.OPENING), int(CharacterKind.CLOSING)
_DISTANCE_LEVELS = np.searchsorted([0, 1, 2, 3, 5, 8, 14, 24], np.arange(26))
_REACH = 50
"""A bracket or quotation that is still open after so many tokens is taken for a mistake."""


@dataclass(frozen=True, eq=False)
class SentenceModel:
    """This decides which tokens start sentences."""

    dictionary: WordStatistics
    classifier: WindowModel

    def first_tokens(self, tokens: Segments) -> Bools:
        """Tell which tokens start a sentence."""
        table = token_table(tokens, spelling_table(tokens.strings), self.dictionary.look_up)
        scores = self.classifier.scores(table, np.arange(len(tokens.strings)))
        is_first: Bools = (scores[:, 1] > 0) | opens_passage(tokens)
        return is_first

    def contents(self) -> Contents:
        """Return the settings and arrays that `sentence_model_from` reads."""
        return nested({"dictionary": self.dictionary.contents(), "classifier": self.classifier.contents()})


def sentence_model_from(archive: Archive) -> SentenceModel:
    """Read and check the model of sentences."""
    return SentenceModel(
        statistics_from(archive.section("dictionary"), len(_STATISTICS)),
        window_model_from(archive.section("classifier"), TOKEN_ATTRIBUTES, 2),
    )


def opens_passage(tokens: Segments) -> Bools:
    """Tell which tokens are the first of their paragraph, or line."""
    is_first: Bools = tokens.passages != np.concatenate(([0], tokens.passages[:-1]))
    return is_first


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
