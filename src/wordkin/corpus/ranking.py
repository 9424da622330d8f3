"""From raw counts to `Counts`: applying the text settings, ranking the words, pooling the rare ones."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError
from wordkin.core.progress import plural
from wordkin.core.threads import Workers
from wordkin.corpus.bigrams import Bigrams, pack, sorted_bigrams, totals
from wordkin.corpus.counts import Counts
from wordkin.corpus.spelling import TextSettings
from wordkin.corpus.tally import Tally
from wordkin.corpus.vocabulary import LINE_END, Vocabulary


class RawCounts(NamedTuple):
    """Counts in the numbers of a vocabulary. The functions that take them use them up."""

    vocabulary: Vocabulary
    bigrams: Tally

    def frequencies(self) -> Ints:
        """Word n's is at n - 1."""
        return totals(self.bigrams.pieces(), len(self.vocabulary) + 1)[1:]


def respelled(raw: RawCounts, settings: TextSettings, workers: Workers) -> RawCounts:
    """The counts that the text would give after `settings`, which run once for each distinct token.

    If u becomes u1 .. un and v becomes v1 .. vm, then the bigram (u, v) becomes (un, v1), and
    each (ui, ui+1) occurs as often as u does.
    """
    result = RawCounts(Vocabulary(), Tally(workers))
    # A line for each token, so that the line ends show where its parts stop.
    lines = "".join(f"{' '.join(settings.apply(token))}\n" for token in raw.vocabulary.words())
    parts = result.vocabulary.encode(f"\n{lines}".encode()).astype(np.int64)
    is_end = parts == LINE_END
    ends = np.flatnonzero(is_end)
    firsts, lasts = (np.insert(parts[places], 0, LINE_END) for places in (ends[:-1] + 1, ends[1:] - 1))
    inner = np.flatnonzero(~is_end[:-1] & ~is_end[1:])
    inner_counts = np.repeat(raw.frequencies(), np.diff(ends) - 2)
    result.bigrams.add([sorted_bigrams(pack(parts[inner], parts[inner + 1]), inner_counts)])
    result.bigrams.add_renumbered(raw.bigrams.drain(), lasts, firsts)
    return result


def ranked(raw: RawCounts, settings: TextSettings, min_count: int, name: str, workers: Workers) -> Counts:
    """Number the words in an order that depends on nothing but their counts and spellings."""
    frequencies = raw.frequencies()
    kept = raw.vocabulary.roughly_sorted(np.flatnonzero(_reaching(min_count, frequencies, name)) + 1)
    kept = kept[sorted(range(len(kept)), key=raw.vocabulary.spell(kept).__getitem__)]
    kept = kept[np.argsort(-frequencies[kept - 1], kind="stable")]
    words = tuple(raw.vocabulary.spell(kept))
    rare, boundary = len(words), len(words) + 1
    numbers = np.full(len(frequencies) + 1, rare)
    numbers[LINE_END], numbers[kept] = boundary, np.arange(len(words))
    return Counts(
        words=words,
        bigrams=_renumbered(raw.bigrams.drain(), numbers, workers),
        settings=settings,
        min_count=min_count,
        rare_words=len(frequencies) - len(words),
    )


def with_minimum(counts: Counts, min_count: int, name: str, workers: Workers) -> Counts:
    if min_count < counts.min_count and counts.rare_words:
        raise InputError(
            f"{name}: these counts lack the words under --min-count {counts.min_count}. Leave out "
            "--min-count, or count the text again with a lower one."
        )
    kept = int(_reaching(min_count, counts.frequencies[: counts.rare], name).sum())
    if kept == len(counts.words):
        return counts if min_count == counts.min_count else replace(counts, min_count=min_count)
    numbers = np.append(np.minimum(np.arange(counts.boundary), kept), kept + 1)
    return replace(
        counts,
        words=counts.words[:kept],
        bigrams=_renumbered(counts.bigrams.pieces(), numbers, workers),
        min_count=min_count,
        rare_words=counts.rare_words + len(counts.words) - kept,
    )


def _renumbered(pieces: Iterable[Bigrams], numbers: Ints, workers: Workers) -> Bigrams:
    tally = Tally(workers)
    tally.add_renumbered(pieces, numbers, numbers)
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
