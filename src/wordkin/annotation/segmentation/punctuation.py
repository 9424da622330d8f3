"""Where each token stands among the punctuation of its passage: in brackets, in quotes, near a terminator."""

import numpy as np

from wordkin.annotation.segmentation.characters import CharacterKind
from wordkin.annotation.segmentation.spelling_attributes import KIND, LENGTH, SHAPE, WORD, spelling_table
from wordkin.annotation.segmentation.units import NO_GAP, Segments
from wordkin.core.arrays import Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, kernel

PUNCTUATION_CONTEXT = "space", "since", "until", "brackets", "quotes"
"""These name the columns of a token's context.

`space` says whether white space comes before it, apart from the padding that French has inside « ».
`since` and `until` say roughly how far off the terminators on each side are. `since` is 0 straight after a
terminator and any marks that close with it. The others say whether a bracket or a quotation is open.
"""
_SPACE, _SINCE, _UNTIL, _BRACKETS, _QUOTES = range(len(PUNCTUATION_CONTEXT))

_TERMINATOR = int(CharacterKind.TERMINATOR)
_QUOTE, _APOSTROPHE = int(CharacterKind.QUOTE), int(CharacterKind.APOSTROPHE)
_OPENING, _CLOSING = int(CharacterKind.OPENING), int(CharacterKind.CLOSING)
_LEFT_GUILLEMET, _RIGHT_GUILLEMET, _LOW_QUOTE, _RIGHT_QUOTE = spelling_table("«»„”")[:, SHAPE].tolist()
_DISTANCE_LEVELS = np.searchsorted([0, 1, 2, 3, 5, 8, 14, 24], np.arange(26))
_REACH = 80
"""A bracket or a quotation that is still open after so many tokens is taken for a mistake."""


def spellings_in_context(tokens: Segments) -> tuple[UInt32s, UInt32s]:
    """Give each token its spelling attributes, and those that `PUNCTUATION_CONTEXT` names.

    A quotation mark is spelled only as one that opens or one that closes, whatever character it is.
    """
    spellings = spelling_table(tokens.strings)
    context = np.empty((len(spellings), len(PUNCTUATION_CONTEXT)), np.uint32)
    _find_context(spellings, tokens.gaps, tokens.passages, context)
    return spellings, context


@kernel
def _find_context(
    spellings: Matrix[np.uint32], gaps: Ints, passages: Ints, context: Matrix[np.uint32]
) -> None:
    kinds, last, farthest = spellings[:, KIND], len(passages) - 1, len(_DISTANCE_LEVELS) - 1
    since = until = bracket_end = quote_end = last_shape = 0
    for token, row in enumerate(spellings):
        if token == 0 or passages[token] != passages[token - 1]:
            since, bracket_end, quote_end, last_shape = 1, 0, 0, 0
        is_padding = last_shape == _LEFT_GUILLEMET or (row[SHAPE] == _RIGHT_GUILLEMET and token < quote_end)
        context[token, _SPACE] = gaps[token] != NO_GAP and not is_padding
        last_shape = 0 if token < quote_end else row[SHAPE]
        context[token, _SINCE] = _DISTANCE_LEVELS[min(since, farthest)]
        context[token, _BRACKETS], context[token, _QUOTES] = token < bracket_end, token < quote_end
        if row[KIND] in (_OPENING, _CLOSING):
            bracket_end = token + _REACH if row[KIND] == _OPENING else 0
        elif row[KIND] in (_QUOTE, _APOSTROPHE) and row[LENGTH] == 1:
            closes = _closes_quotation(row[SHAPE], gaps[token : token + 2], token < quote_end)
            row[KIND] = row[WORD] = row[SHAPE] = _CLOSING if closes else _OPENING
            quote_end = 0 if closes else token + _REACH
        since = 0 if row[KIND] == _TERMINATOR else since + (row[KIND] != _CLOSING)
    for token in range(last, -1, -1):
        is_end = token == last or passages[token] != passages[token + 1] or kinds[token] == _TERMINATOR
        until = 0 if is_end else until + 1
        context[token, _UNTIL] = _DISTANCE_LEVELS[min(until, farthest)]


@inline
def _closes_quotation(shape: int, gaps: Ints, is_open: bool) -> bool:
    """Judge a quotation mark by the gaps around it, or else by its shape, or else by taking turns."""
    touches_left, touches_right = gaps[0] == NO_GAP, len(gaps) > 1 and gaps[1] == NO_GAP
    if touches_left != touches_right:
        return bool(touches_left)
    if shape in (_LEFT_GUILLEMET, _LOW_QUOTE):
        return False
    return is_open or shape in (_RIGHT_GUILLEMET, _RIGHT_QUOTE)
