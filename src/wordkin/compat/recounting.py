"""Making `Counts` from bigrams whose symbols have new names."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError
from wordkin.core.progress import plural
from wordkin.core.reading import display_name
from wordkin.counting.bigrams import Bigrams, pack, sorted_bigrams
from wordkin.counting.counts import Counts
from wordkin.text.tokenizing import TextSettings

RARE, BOUNDARY = " ", "\n"
"""These name the two symbols of `Counts`. They cannot clash with a word, which holds no white space."""


def recounted(bigrams: Bigrams, as_first: Sequence[str], as_second: Sequence[str]) -> Counts:
    """Count the pair (i, j) as the bigram (as_first[i], as_second[j]). Symbols of one name become one.

    In `Counts` a word starts as many bigrams as it ends, so the boundary makes up any difference.
    """
    names = [*sorted({*as_first, *as_second} - {RARE, BOUNDARY}), RARE, BOUNDARY]
    number_of = {name: number for number, name in enumerate(names)}
    left = np.array([number_of[name] for name in as_first])[bigrams.left]
    right = np.array([number_of[name] for name in as_second])[bigrams.right]
    starts, ends = (_totals(side, bigrams.counts, len(names)) for side in (left, right))
    frequencies = np.maximum(starts, ends)

    of_words = frequencies[: number_of[RARE]]
    words = np.argsort(-of_words, kind="stable")[: np.count_nonzero(of_words)]
    rare, boundary = len(words), len(words) + 1
    rank = np.full(len(names), rare)
    rank[words], rank[number_of[BOUNDARY]] = np.arange(len(words)), boundary

    boundaries = np.full_like(rank, boundary)
    pairs = np.concatenate([pack(rank[left], rank[right]), pack(rank, boundaries), pack(boundaries, rank)])
    times = np.concatenate([bigrams.counts, frequencies - starts, frequencies - ends])
    is_kept = (times > 0) & (pairs != pack(boundary, boundary))
    return Counts(
        words=tuple(names[number] for number in words),
        bigrams=sorted_bigrams(pairs[is_kept], times[is_kept]),
        settings=TextSettings(),
        min_count=1,
        rare_words=0,
    )


def require_frequent_word(
    counts: Counts, least: int, path: str, flag: str, besides: Container[str] = ()
) -> None:
    """Refuse a minimum count that no word reaches. The message calls it by the old program's `flag`."""
    of_words = (int(counts.frequencies[i]) for i, word in enumerate(counts.words) if word not in besides)
    if (most := next(of_words, 0)) < least:
        raise InputError(
            f"{display_name(path)}: no word reaches {flag} {least}: the commonest occurs "
            f"{plural(most, 'time')}. Lower it."
        )


def keep_words(counts: Counts, is_kept: Callable[[str, int], bool]) -> Counts:
    """Pool as the rare token the words that `is_kept(word, count)` rejects."""
    names = [word if is_kept(word, times) else RARE for word, times in counts.of_words().items()]
    if not (rejected := names.count(RARE)):
        return counts
    names += [RARE, BOUNDARY]
    return replace(recounted(counts.bigrams, names, names), rare_words=counts.rare_words + rejected)


def _totals(symbols: Ints, times: Ints, length: int) -> Ints:
    """Sum the counts of each symbol exactly. `np.bincount` would sum in floating point."""
    totals = np.zeros(length, np.int64)
    np.add.at(totals, symbols, times)
    return totals
