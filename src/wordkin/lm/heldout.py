"""Holding out part of the training text, on which a mixture's weights are then fitted."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import UInt32s
from wordkin.kernels.keys import KeyTable, Strings, keys_of
from wordkin.lm.corpus import Corpus, as_sentences
from wordkin.lm.symbols import BOUNDARY

_SHARE_HELD_OUT, _MAX_TOKENS_HELD_OUT = 0.05, 100_000
_MAX_SLICES, _MIN_SLICE_TOKENS = 50, 500
_LONGEST_CHANCE_REPEAT = 5
"""A sentence of up to this many words may well recur without having been copied."""
_MIN_SHARE_KEPT = 0.2
"""If less than this share of a text is left without its copies, then repeats are in its nature."""


class HeldOutSplit(NamedTuple):
    """A text to train trial models on, and another to test them on, in the same symbols."""

    rest: Corpus
    heldout: UInt32s


def hold_out(corpus: Corpus) -> HeldOutSplit:
    """Take slices from all over a text. They are long, so that little else shares their topic."""
    size = len(corpus.symbols)
    held = min(int(size * _SHARE_HELD_OUT), _MAX_TOKENS_HELD_OUT)
    slices = min(max(held // _MIN_SLICE_TOKENS, 1), _MAX_SLICES)
    ends = [size * (n + 1) // slices for n in range(slices)]
    cuts = [0, *(cut for end in ends for cut in (end - held // slices, end))]
    # A cut may fall inside a line, as a whole text can be one.
    pieces = [np.append(corpus.symbols[start:stop], np.uint32(BOUNDARY)) for start, stop in pairwise(cuts)]
    rest, heldout = as_sentences(pieces[::2]), as_sentences(pieces[1::2])
    return HeldOutSplit(Corpus(corpus.names, _without_copies(rest, heldout)), heldout)


def _without_copies(rest: UInt32s, heldout: UInt32s) -> UInt32s:
    """Drop copies of the held-out sentences. A word model that had seen them would seem to need no help."""
    sentences = _sentences(rest)
    lengths = sentences.stops - sentences.starts
    is_copy = KeyTable(keys_of(_sentences(heldout))).find(keys_of(sentences)) != 0
    is_kept = (lengths <= _LONGEST_CHANCE_REPEAT) | ~is_copy
    if lengths[is_kept].sum() < _MIN_SHARE_KEPT * lengths.sum():
        return rest
    kept: UInt32s = rest[np.append(True, np.repeat(is_kept, lengths + 1))]
    return kept


def _sentences(symbols: UInt32s) -> Strings:
    boundaries = np.flatnonzero(symbols == BOUNDARY)
    return Strings(symbols, boundaries[:-1] + 1, boundaries[1:])
