"""Holding out part of the training text, on which a mixture's weights are then fitted."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import UInt32s
from wordkin.core.paging import in_blocks
from wordkin.kernels.keys import KeyTable, Strings, keys_of
from wordkin.lm.corpus import SYMBOLS_PER_BLOCK, Corpus, as_sentences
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
    spans = list(pairwise(cuts))
    heldout = as_sentences(_pieces(corpus.symbols, spans[1::2]))
    rest = Corpus(corpus.names, as_sentences(_pieces(corpus.symbols, spans[::2]), corpus.room))
    return HeldOutSplit(_without_copies(rest, heldout), heldout)


def _pieces(symbols: UInt32s, spans: Iterable[tuple[int, int]]) -> Iterator[UInt32s]:
    """Yield each span and a boundary. A cut may fall inside a line, as a whole text can be one."""
    for start, stop in spans:
        yield from in_blocks(symbols[start:stop], SYMBOLS_PER_BLOCK)
        yield np.array([BOUNDARY], np.uint32)


def _without_copies(rest: Corpus, heldout: UInt32s) -> Corpus:
    """Drop copies of the held-out sentences. A word model that had seen them would seem to need no help."""
    held = KeyTable(keys_of(_sentences(heldout)))

    def kept_of(symbols: UInt32s) -> UInt32s:
        sentences = _sentences(symbols)
        lengths = sentences.stops - sentences.starts
        is_kept = (lengths <= _LONGEST_CHANCE_REPEAT) | (held.find(keys_of(sentences)) == 0)
        return symbols[1:].compress(np.repeat(is_kept, lengths + 1))

    kept = Corpus(rest.names, as_sentences(map(kept_of, _whole_sentences(rest)), rest.room))
    return rest if kept.tokens() < _MIN_SHARE_KEPT * rest.tokens() else kept


def _whole_sentences(corpus: Corpus) -> Iterator[UInt32s]:
    """Yield a text in blocks that start and end with a boundary, which neighbouring blocks share."""
    start = done = 0
    for block in corpus.blocks():
        if len(boundaries := np.flatnonzero(block == BOUNDARY)):
            last = done + int(boundaries[-1])
            yield corpus.symbols[start : last + 1]
            start = last
        done += len(block)


def _sentences(symbols: UInt32s) -> Strings:
    boundaries = np.flatnonzero(symbols == BOUNDARY)
    return Strings(symbols, boundaries[:-1] + 1, boundaries[1:])
