"""Scoring a text, a passage at a time."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats, Ints, UInt32s
from wordkin.lm.mixture import Mixture
from wordkin.lm.symbols import BOUNDARY, NAMES, UNKNOWN, symbols_of
from wordkin.text.passages import Passage


class Perplexities(NamedTuple):
    perplexity: float
    perplexity_known: float
    """With the unknown words left out."""
    unknown: int
    tokens: int
    """Words and sentence ends."""
    sentences: int
    log10: float


class WordScores(NamedTuple):
    words: list[str]
    """A line's words as the model read them, and then </s>."""
    log10: list[float]
    unknown: int


class ScoredPassage(NamedTuple):
    passage: Passage
    symbols: UInt32s
    log_probs: Floats

    def by_line(self) -> list[float]:
        totals: list[float] = np.add.reduceat(self.log_probs, self._line_starts()).tolist()
        return totals

    def by_word(self) -> Iterator[WordScores]:
        starts = self._line_starts()
        words = np.array([NAMES[BOUNDARY], *self.passage.words], object)[self.passage.numbers].tolist()
        log_probs, unknown = (
            self.log_probs.tolist(),
            np.add.reduceat(self.symbols == UNKNOWN, starts, dtype=int),
        )
        for (start, stop), count in zip(
            pairwise([*starts.tolist(), len(words)]), unknown.tolist(), strict=True
        ):
            yield WordScores(words[start:stop], log_probs[start:stop], count)

    def _line_starts(self) -> Ints:
        return np.append(0, np.flatnonzero(self.passage.numbers[:-1] == 0) + 1)


def score_passage(mixture: Mixture, number_of: Mapping[str, int], passage: Passage) -> ScoredPassage:
    symbols = symbols_of(passage, number_of)
    log_probs = mixture.score(np.append(np.uint32(BOUNDARY), symbols))
    if mixture.unknown_types > 1:
        is_unlisted = np.array([False, *(word not in number_of for word in passage.words)])
        log_probs[is_unlisted[passage.numbers]] += mixture.unknown_share
    return ScoredPassage(passage, symbols, log_probs)


def perplexities(passages: Iterable[ScoredPassage]) -> Perplexities | None:
    """Blank lines do not count. None if there are no others."""
    tokens = unknown = sentences = 0
    of_known = of_unknown = 0.0
    for _, symbols, log_probs in passages:
        is_end, is_unknown = symbols == BOUNDARY, symbols == UNKNOWN
        is_counted = ~(is_end & np.roll(is_end, 1))
        tokens += int(np.count_nonzero(is_counted))
        unknown += int(np.count_nonzero(is_unknown))
        sentences += int(np.count_nonzero(is_end & is_counted))
        of_known += float(log_probs[is_counted & ~is_unknown].sum())
        of_unknown += float(log_probs[is_unknown].sum())
    if not tokens:
        return None
    total = of_known + of_unknown
    return Perplexities(
        _perplexity(total, tokens), _perplexity(of_known, tokens - unknown), unknown, tokens, sentences, total
    )


def _perplexity(log10: float, tokens: int) -> float:
    return math.pow(10, min(-log10 / tokens, sys.float_info.max_10_exp))
