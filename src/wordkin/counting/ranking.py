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
    words: tuple[str, ...]
    numbers: Ints
    """The new number of each old word and symbol."""
    rare_words: int


def ranking_of(vocabulary: Vocabulary, frequencies: Ints, min_count: int, name: str) -> Ranking:
    """An order that depends on nothing but the words' counts and spellings."""
    kept = vocabulary.roughly_sorted(np.flatnonzero(_reaching(min_count, frequencies[1:], name)) + 1)
    kept = kept[sorted(range(len(kept)), key=vocabulary.spell(kept).__getitem__)]
    kept = kept[np.argsort(-frequencies[kept], kind="stable")]
    rare, boundary = len(kept), len(kept) + 1
    numbers = np.full(len(frequencies), rare)
    numbers[LINE_END], numbers[kept] = boundary, np.arange(len(kept))
    return Ranking(tuple(vocabulary.spell(kept)), numbers, len(vocabulary) - len(kept))


def raised_minimum(counts: Counts, min_count: int, name: str) -> Ranking:
    if min_count < counts.min_count and counts.rare_words:
        raise InputError(
            f"{name}: these counts lack the words under --min-count {counts.min_count}. Leave out "
            "--min-count, or count the text again with a lower one."
        )
    kept = int(_reaching(min_count, counts.frequencies[: counts.rare], name).sum())
    return Ranking(counts.words[:kept], pooling(counts.rare, kept), counts.rare_words + counts.rare - kept)


def pooling(words: int, kept: int) -> Ints:
    """New numbers for ranked words and their two symbols, of which only the first words are kept."""
    return np.append(np.minimum(np.arange(words + 1), kept), kept + 1)


def renumbered(tables: Iterable[Bigrams], numbers: Ints, workers: Workers, budget: Budget) -> Bigrams:
    tally = Tally(workers, budget)
    tally.add_renumbered(tables, numbers, numbers)
    return tally.result()


def _reaching(min_count: int, frequencies: Ints, name: str) -> Bools:
    if not len(frequencies):
        raise InputError(f"{name}: there are no words in it. Give text with one sentence a line.")
    if (most := int(frequencies.max())) < min_count:
        raise InputError(
            f"{name}: no word reaches --min-count {min_count}: the commonest occurs {plural(most, 'time')}. "
            "Lower the minimum count."
        )
    return frequencies >= min_count
