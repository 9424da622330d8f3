"""Deciding which tokens start sentences, by logistic regression."""

from dataclasses import dataclass

import numpy as np

from wordkin.annotation.segmentation.characters import CharacterKind
from wordkin.annotation.segmentation.dictionary import LookUp, WordStatistics, statistics_from
from wordkin.annotation.segmentation.spelling_attributes import KIND, SPELLING, WORD, spelling_table
from wordkin.annotation.segmentation.units import NO_GAP, Segments
from wordkin.annotation.segmentation.windows import AttributeTable, WindowModel, window_model_from
from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.arrays import Bools, Ints, UInt32s
from wordkin.kernels.decorators import kernel

_STATISTICS = "tag", "lower", "opens", "closes"
_CONTEXT = "since", "brackets", "until"

TOKEN_ATTRIBUTES = *SPELLING, "space", *_STATISTICS, *_CONTEXT
"""These are the attributes of a token, besides those of its spelling.

`space` says whether white space comes before it, and `tag` is its usual part of speech. `lower`, `opens` and
`closes` say how often it was in lower case inside a sentence, was first in one, and was last in one.
`since` and `until` say roughly how far off the terminators on each side are, and `brackets` whether the
token follows a bracket that is still open.
"""

_TERMINATOR, _OPENING, _CLOSING = map(
    int, (CharacterKind.TERMINATOR, CharacterKind.OPENING, CharacterKind.CLOSING)
)
_DISTANCE_LEVELS = np.searchsorted([0, 1, 2, 3, 5, 8, 14, 24], np.arange(26))
_BRACKET_REACH = 40
"""A bracket that is still open after so many tokens is taken for a mistake."""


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
    _find_context(spellings[:, KIND].astype(np.int64), tokens.passages, context)
    statistics = look_up(spellings[:, WORD].astype(np.uint64))
    columns = spellings, (tokens.gaps != NO_GAP)[:, None], statistics, context
    return AttributeTable(np.concatenate(columns, axis=1), tokens.passages)


@kernel
def _find_context(kinds: Ints, passages: Ints, context: UInt32s) -> None:
    """Fill in the attributes `since`, `brackets` and `until`."""
    farthest = len(_DISTANCE_LEVELS) - 1
    since = bracketed_until = until = 0
    for token, kind in enumerate(kinds):
        if token and passages[token] != passages[token - 1]:
            since = bracketed_until = 0
        context[token, 0], context[token, 1] = _DISTANCE_LEVELS[min(since, farthest)], token < bracketed_until
        since = 0 if kind == _TERMINATOR else since + 1
        if kind in (_OPENING, _CLOSING):
            bracketed_until = token + _BRACKET_REACH if kind == _OPENING else 0
    for token in range(len(kinds) - 1, -1, -1):
        is_last = token + 1 == len(kinds) or passages[token] != passages[token + 1]
        until = 0 if is_last or kinds[token] == _TERMINATOR else until + 1
        context[token, 2] = _DISTANCE_LEVELS[min(until, farthest)]
