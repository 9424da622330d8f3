"""Scoring a text a passage of whole lines at a time, and then summing or writing the scores."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Floats, Ints, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath
from wordkin.core.threads import Item, Result, Workers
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
    differences: Floats | None = None
    """If there is a general model too, these are its log probabilities less `log_probs`."""

    def by_line(self) -> list[float]:
        """Sum the log probabilities of each line or, with a general model, average its differences."""
        starts = self.line_starts()
        if self.differences is None:
            totals = np.add.reduceat(self.log_probs, starts)
        else:
            totals = np.add.reduceat(self.differences, starts) / np.diff(starts, append=len(self.symbols))
        return list(totals.tolist())

    def by_word(self) -> Iterator[WordScores]:
        """Yield the words and log probabilities of each line."""
        starts = self.line_starts()
        words = np.array([NAMES[BOUNDARY], *self.passage.words], object)[self.passage.numbers].tolist()
        log_probs = self.log_probs.tolist()
        unknown = np.add.reduceat(self.symbols == UNKNOWN, starts, dtype=int).tolist()
        for (start, stop), count in zip(pairwise([*starts.tolist(), len(words)]), unknown, strict=True):
            yield WordScores(words[start:stop], log_probs[start:stop], count)

    def line_starts(self) -> Ints:
        """Find the place of each line's first token."""
        return np.append(0, np.flatnonzero(self.passage.numbers[:-1] == LINE_END) + 1)


def score_passage(mixture: Mixture, number_of: Mapping[str, int], passage: Passage) -> ScoredPassage:
    """Score some lines. A literal <unk> gets that symbol's whole probability, and an unknown word a share."""
    symbols = symbols_of(passage, number_of)
    log_probs = mixture.score(np.append(np.uint32(BOUNDARY), symbols))
    if mixture.unknown_types > 1:
        log_probs[unlisted_tokens(passage, number_of)] += mixture.unknown_share
    return ScoredPassage(passage, symbols, log_probs)


def unlisted_tokens(passage: Passage, number_of: Mapping[str, int]) -> Bools:
    """Tell which tokens are unknown words, and not a literal <unk>."""
    return np.array([False, *(word not in number_of for word in passage.words)])[passage.numbers]


def is_in_sentence(symbols: UInt32s) -> Bools:
    """Tell which symbols of some whole lines are words or their sentences' ends, and not blank lines."""
    is_end = symbols == BOUNDARY
    is_counted: Bools = ~(is_end & np.roll(is_end, 1))
    return is_counted


def check_prediction(options: LmPredictionOptions, has_output: bool) -> None:
    """Refuse options that ask for two kinds of result, or for one that can only be written."""
    is_by_word = options["words"] or options["json"]
    if is_by_word and not has_output:
        raise InputError(
            "`words` and `json` say what to write, so give an `output`. "
            "To get each word's score in memory, call predict_words()."
        )
    if options["field"] is not None and not has_output:
        raise InputError("`field` needs an `output`. For documents in memory, call predict_documents().")
    if options["words"] and options["field"] is not None:
        raise InputError("`field` scores whole documents, so leave out `words`.")
    if is_by_word and options["field"] is None and options["general"] is not None:
        raise InputError("`general` gives one number for each line, so leave out `words` and `json`.")


def map_on_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """Yield the results in order. A lone item is not worth starting a thread for."""
    rest = iter(items)
    with Workers(threads) as workers:
        first_two = list(islice(rest, 2))
        yield from (workers.map if len(first_two) > 1 else map)(function, chain(first_two, rest))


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
    for _, symbols, log_probs, _ in passages:
        is_end, is_unknown = symbols == BOUNDARY, symbols == UNKNOWN
        is_counted = is_in_sentence(symbols)
        tokens += int(np.count_nonzero(is_counted))
        unknown += int(np.count_nonzero(is_unknown))
        sentences += int(np.count_nonzero(is_end & is_counted))
        known_log10 += float(log_probs[is_counted & ~is_unknown].sum())
        unknown_log10 += float(log_probs[is_unknown].sum())
    if not tokens:
        raise InputError("There are no words in the text to evaluate. Give one with a sentence on each line.")
    log10 = known_log10 + unknown_log10
    return Perplexities(
        perplexity=perplexity_of(log10, tokens),
        perplexity_known=perplexity_of(known_log10, tokens - unknown),
        unknown=unknown,
        tokens=tokens,
        sentences=sentences,
        log10=log10,
    )


def perplexity_of(log10: float, tokens: int) -> float:
    """Turn the log probability of some tokens into their perplexity, which stays finite."""
    return math.pow(10, min(-log10 / tokens, sys.float_info.max_10_exp))
