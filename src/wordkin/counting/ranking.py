"""From raw counts to `Counts`: ranking the words, and pooling the rare ones."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError
from wordkin.core.memory import Budget
from wordkin.core.progress import plural
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams
from wordkin.counting.counts import Counts
from wordkin.counting.tally import Tally
from wordkin.text.vocabulary import LINE_END, Vocabulary


class Ranking(NamedTuple):
    """The words that reach the minimum count, in their final order.

    Attributes:
        words: The words, by falling count.
        numbers: The new number of each old word and symbol.
        rare_words: How many distinct words are under the minimum count.
    """

    words: tuple[str, ...]
    numbers: Ints
    rare_words: int


def ranking_of(vocabulary: Vocabulary, frequencies: Ints, min_count: int, name: str) -> Ranking:
    """Rank words by count and then by spelling, so that neither threads nor the order of lines matter.

    `name` is what a message calls the input.
    """
    # A vocabulary numbers its words from 1.
    kept = vocabulary.roughly_sorted(np.flatnonzero(_frequent_words(min_count, frequencies[1:], name)) + 1)
    kept = kept[sorted(range(len(kept)), key=vocabulary.spell(kept).__getitem__)]
    kept = kept[np.argsort(-frequencies[kept], kind="stable")]
    rare, boundary = len(kept), len(kept) + 1
    numbers = np.full(len(frequencies), rare)
    numbers[LINE_END], numbers[kept] = boundary, np.arange(len(kept))
    return Ranking(tuple(vocabulary.spell(kept)), numbers, len(vocabulary) - len(kept))


def ranking_with_minimum(counts: Counts, min_count: int, name: str) -> Ranking:
    """Cut the ranking of finished counts short at another minimum count."""
    if min_count < counts.min_count and counts.rare_words:
        raise InputError(
            f"{name}: these counts lack the words under `min_count={counts.min_count}`. Leave out "
            "`min_count`, or count the text again with a lower one."
        )
    kept = int(_frequent_words(min_count, counts.frequencies[: counts.rare], name).sum())
    rare_words = counts.rare_words + len(counts.words) - kept
    return Ranking(counts.words[:kept], pooled_numbers(len(counts.words), kept), rare_words)


def pooled_numbers(words: int, kept: int) -> Ints:
    """Renumber ranked words and their two symbols, so that all but the first `kept` words are rare."""
    return np.append(np.minimum(np.arange(words + 1), kept), kept + 1)


def renumbered(tables: Iterable[Bigrams], numbers: Ints, workers: Workers, budget: Budget) -> Bigrams:
    """Sum tables after replacing each symbol s by numbers[s]."""
    tally = Tally(workers, budget)
    tally.add_renumbered(tables, numbers, numbers)
    return tally.result()


def _frequent_words(min_count: int, frequencies: Ints, name: str) -> Bools:
    """Tell which words reach the minimum count, and refuse a text in which none does."""
    if not len(frequencies):
        raise InputError(f"{name}: there are no words in it. Give text with one sentence a line.")
    if (most := int(frequencies.max())) < min_count:
        raise InputError(
            f"{name}: no word reaches `min_count={min_count}`: the commonest occurs {plural(most, 'time')}. "
            "Lower the minimum count."
        )
    return frequencies >= min_count
