"""The figures in wcluster's `map` and `collocs`."""

from collections.abc import Mapping

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.counting.bigrams import pack, sorted_bigrams
from wordkin.counting.counts import Counts


def divergences(counts: Counts, classes: Mapping[str, int]) -> dict[str, tuple[float, float]]:
    """Measure how far the classes to each word's left, and to its right, are from those beside its class.

    That is the sum over neighbouring classes d of p ln(p / q), with p = N(word, d) / N(word) and
    q = N(class, d) / N(class). As in wcluster, N(class) counts both sides, which adds about ln 2, and
    the bigrams of words that were left out do not count. The boundary is a class of its own.
    """
    numbers = [classes[word] for word in counts.words]
    rare_class, boundary_class = max(numbers) + 1, max(numbers) + 2
    class_of = np.array([*numbers, rare_class, boundary_class])
    left, right, times = counts.bigrams.left, counts.bigrams.right, counts.bigrams.counts
    is_kept = (left != counts.rare) & (right != counts.rare)
    left, right, times = left[is_kept], right[is_kept], times[is_kept]
    class_sizes = np.bincount(class_of[np.append(left, right)], np.tile(times, 2))

    def towards(neighbours: Ints, words: Ints) -> list[float]:
        cells = sorted_bigrams(pack(words, class_of[neighbours]), times)
        word, word_class = cells.left, class_of[cells.left]
        _, class_cell = np.unique(pack(word_class, cells.right), return_inverse=True)
        p = cells.counts / np.bincount(word, cells.counts)[word]
        q = np.bincount(class_cell, cells.counts)[class_cell] / class_sizes[word_class]
        sums: list[float] = np.bincount(word, p * np.log(p / q), len(class_of))[: counts.rare].tolist()
        return sums

    sides = zip(towards(left, words=right), towards(right, words=left), strict=True)
    return dict(zip(counts.words, sides, strict=True))


def collocations(counts: Counts, commonest: int, most: int) -> list[tuple[float, str, str]]:
    """List the bigrams of the commonest words with the highest p(a, b) log2(p(a, b) / (p(a) p(b)))."""
    left, right = counts.bigrams.left, counts.bigrams.right
    is_kept = np.maximum(left, right) < commonest
    left, right = left[is_kept], right[is_kept]
    alone = counts.frequencies / counts.tokens
    together = counts.bigrams.counts[is_kept] / (counts.tokens - 1)
    scores = together * np.log2(together / (alone[left] * alone[right]))
    best = np.argsort(-scores, kind="stable")[:most]
    return [(scores[i], counts.words[left[i]], counts.words[right[i]]) for i in best]
