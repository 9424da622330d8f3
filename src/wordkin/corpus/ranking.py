"""From raw counts to `Counts`: applying the text settings, ranking the words, pooling the rare ones."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError
from wordkin.core.progress import plural
from wordkin.core.threads import Workers
from wordkin.corpus.bigrams import Bigrams, pack, renumbered, tally, total
from wordkin.corpus.counts import Counts
from wordkin.corpus.spelling import TextSettings
from wordkin.corpus.vocabulary import LINE_END, Vocabulary


class RawCounts(NamedTuple):
    """Counts numbered as a Vocabulary numbers them: words[n - 1] is word n."""

    words: list[str]
    bigrams: Bigrams

    def frequencies(self) -> Ints:
        return self.bigrams.totals(len(self.words) + 1)[1:]


def respelled(raw: RawCounts, settings: TextSettings, workers: Workers) -> RawCounts:
    """The counts that the text would give after `settings`, which run once for each distinct token.

    If u becomes u1 .. un and v becomes v1 .. vm, then the bigram (u, v) becomes (un, v1), and
    each (ui, ui+1) occurs as often as u does.
    """
    lengths, vocabulary = np.zeros(len(raw.words), np.int64), Vocabulary()

    def parts_of(index: int) -> list[str]:
        parts = settings.apply(raw.words[index])
        lengths[index] = len(parts)
        return parts

    text = " ".join(chain.from_iterable(map(parts_of, range(len(raw.words)))))
    parts = vocabulary.encode(text.encode()).astype(np.int64)
    ends = np.cumsum(lengths)
    firsts, lasts = (np.insert(parts[places], 0, LINE_END) for places in (ends - lengths, ends - 1))
    inner = np.delete(np.arange(len(parts)), ends - 1)
    within = tally(pack(parts[inner], parts[inner + 1]), np.repeat(raw.frequencies(), lengths - 1))
    return RawCounts(vocabulary.words(), total([renumbered(raw.bigrams, lasts, firsts, workers), within]))


def ranked(raw: RawCounts, settings: TextSettings, min_count: int, name: str, workers: Workers) -> Counts:
    """Number the words in an order that depends on nothing but their counts and spellings."""
    frequencies = raw.frequencies()
    order = np.array(sorted(_reaching(min_count, frequencies, name).tolist(), key=raw.words.__getitem__))
    order = order[np.argsort(-frequencies[order], kind="stable")]
    rare, boundary = len(order), len(order) + 1
    numbers = np.full(len(raw.words) + 1, rare)
    numbers[LINE_END], numbers[order + 1] = boundary, np.arange(len(order))
    return Counts(
        words=tuple(map(raw.words.__getitem__, order.tolist())),
        bigrams=renumbered(raw.bigrams, numbers, numbers, workers),
        settings=settings,
        min_count=min_count,
        rare_words=len(raw.words) - len(order),
    )


def with_minimum(counts: Counts, min_count: int, name: str, workers: Workers) -> Counts:
    if min_count < counts.min_count and counts.rare_words:
        raise InputError(
            f"{name}: these counts lack the words under --min-count {counts.min_count}. Leave out "
            "--min-count, or count the text again with a lower one."
        )
    kept = len(_reaching(min_count, counts.frequencies[: counts.rare], name))
    if kept == len(counts.words):
        return counts if min_count == counts.min_count else replace(counts, min_count=min_count)
    numbers = np.append(np.minimum(np.arange(counts.boundary), kept), kept + 1)
    return replace(
        counts,
        words=counts.words[:kept],
        bigrams=renumbered(counts.bigrams, numbers, numbers, workers),
        min_count=min_count,
        rare_words=counts.rare_words + len(counts.words) - kept,
    )


def _reaching(min_count: int, frequencies: Ints, name: str) -> Ints:
    if not len(frequencies):
        raise InputError(f"{name}: there are no words in it. Give text with one sentence a line.")
    if (most := int(frequencies.max())) < min_count:
        raise InputError(
            f"{name}: no word reaches --min-count {min_count}: the commonest occurs {plural(most, 'time')}. "
            "Lower the minimum count."
        )
    return np.flatnonzero(frequencies >= min_count)
