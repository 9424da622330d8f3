"""Scoring a text a passage of whole lines at a time, and then summing or writing the scores."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats, Ints, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath
from wordkin.core.writing import writing
from wordkin.lm.mixture import Mixture
from wordkin.lm.options import LmPredictionOptions
from wordkin.lm.results import Perplexities, WordScores
from wordkin.lm.symbols import BOUNDARY, NAMES, UNKNOWN, symbols_of
from wordkin.text.passages import Passage
from wordkin.text.vocabulary import LINE_END


class ScoredPassage(NamedTuple):
    """Some whole lines, with the model's symbol and log probability for each word and line end."""

    passage: Passage
    symbols: UInt32s
    log_probs: Floats

    def by_line(self) -> list[float]:
        """Sum the log probabilities of each line."""
        totals: list[float] = np.add.reduceat(self.log_probs, self._line_starts()).tolist()
        return totals

    def by_word(self) -> Iterator[WordScores]:
        """Yield the words and log probabilities of each line."""
        starts = self._line_starts()
        words = np.array([NAMES[BOUNDARY], *self.passage.words], object)[self.passage.numbers].tolist()
        log_probs = self.log_probs.tolist()
        unknown = np.add.reduceat(self.symbols == UNKNOWN, starts, dtype=int).tolist()
        for (start, stop), count in zip(pairwise([*starts.tolist(), len(words)]), unknown, strict=True):
            yield WordScores(words[start:stop], log_probs[start:stop], count)

    def _line_starts(self) -> Ints:
        return np.append(0, np.flatnonzero(self.passage.numbers[:-1] == LINE_END) + 1)


def score_passage(mixture: Mixture, number_of: Mapping[str, int], passage: Passage) -> ScoredPassage:
    """Score some lines. A literal <unk> gets that symbol's whole probability, and an unknown word a share."""
    symbols = symbols_of(passage, number_of)
    log_probs = mixture.score(np.append(np.uint32(BOUNDARY), symbols))
    if mixture.unknown_types > 1:
        is_unlisted = np.array([False, *(word not in number_of for word in passage.words)])
        log_probs[is_unlisted[passage.numbers]] += mixture.unknown_share
    return ScoredPassage(passage, symbols, log_probs)


def write_scores(passages: Iterable[ScoredPassage], output: FilePath, options: LmPredictionOptions) -> int:
    """Write a line of scores for each line of the text, and return how many there were."""
    count = 0
    with writing(output) as write:
        for passage in passages:
            lines = _formatted(passage, options)
            write("\n".join([*lines, ""]).encode())
            count += len(lines)
    return count


def _formatted(passage: ScoredPassage, options: LmPredictionOptions) -> list[str]:
    if options["json"]:
        return [json.dumps(line._asdict(), ensure_ascii=False) for line in passage.by_word()]
    if options["words"]:  # It is quicker to format a whole line at once than each number.
        return [(" %.6f" * len(line.log10) % tuple(line.log10)).lstrip() for line in passage.by_word()]
    return [f"{total:.6f}" for total in passage.by_line()]


def perplexities(passages: Iterable[ScoredPassage]) -> Perplexities:
    """Sum up the scores of a text, apart from its blank lines."""
    tokens = unknown = sentences = 0
    known_log10 = unknown_log10 = 0.0
    for _, symbols, log_probs in passages:
        is_end, is_unknown = symbols == BOUNDARY, symbols == UNKNOWN
        is_counted = ~(is_end & np.roll(is_end, 1))
        tokens += int(np.count_nonzero(is_counted))
        unknown += int(np.count_nonzero(is_unknown))
        sentences += int(np.count_nonzero(is_end & is_counted))
        known_log10 += float(log_probs[is_counted & ~is_unknown].sum())
        unknown_log10 += float(log_probs[is_unknown].sum())
    if not tokens:
        raise InputError("There are no words in the text to evaluate. Give one with a sentence on each line.")
    log10 = known_log10 + unknown_log10
    return Perplexities(
        perplexity=_perplexity(log10, tokens),
        perplexity_known=_perplexity(known_log10, tokens - unknown),
        unknown=unknown,
        tokens=tokens,
        sentences=sentences,
        log10=log10,
    )


def _perplexity(log10: float, tokens: int) -> float:
    return math.pow(10, min(-log10 / tokens, sys.float_info.max_10_exp))
