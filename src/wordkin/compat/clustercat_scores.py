"""The figures that clustercat derives from classes: its perplexity and its word vectors."""

import math
from functools import partial

import numpy as np

from wordkin.clustering.tables import x_log_x
from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import pack, sorted_bigrams
from wordkin.counting.counts import Counts


class ClustercatModel:
    """A model that predicts a class from the left with the weight `forward`, and otherwise from the right.

    <s> and </s> are words here, so the boundary symbol, which stands between them, is left out.
    """

    def __init__(self, counts: Counts, class_of: Ints, classes: int) -> None:
        left, right = counts.bigrams.left, counts.bigrams.right
        is_kept = np.maximum(left, right) < counts.rare
        self._left, self._right, self._times = left[is_kept], right[is_kept], counts.bigrams.counts[is_kept]
        self._frequencies = counts.frequencies[: counts.rare]
        self._class_of = class_of
        self._sizes = np.zeros(classes, np.int64)
        np.add.at(self._sizes, class_of, self._frequencies)

    def perplexity(self, forward: float, events: int) -> float:
        """Give the perplexity over `events` tokens.

        A word w of class d, after one of class c, scores
        P(w | d) (forward P(d | c) + (1 - forward) P(c | d)).
        """
        cells = sorted_bigrams(pack(self._class_of[self._left], self._class_of[self._right]), self._times)
        mix = forward / self._sizes[cells.left] + (1 - forward) / self._sizes[cells.right]
        transitions = (cells.counts * np.log(cells.counts * mix)).sum()
        emissions = x_log_x(self._frequencies).sum() - x_log_x(self._sizes).sum()
        return math.exp(-(transitions + emissions) / max(events, 1))

    def vectors(self, forward: float, threads: int | None, progress: OnProgress) -> Float32s:
        """Give each word a value for each class.

        It is the square root of the bits lost by adding the word to the class, less the word's least value.
        """
        vectors = np.empty((len(self._class_of), len(self._sizes)), np.float32)
        with Workers(threads) as workers:
            columns = workers.map(partial(self._losses, forward), range(len(self._sizes)))
            for number, losses in enumerate(columns):
                vectors[:, number] = np.sqrt(np.maximum(losses, 0) / math.log(2))
                progress(Progress("Vectors", (number + 1) / len(self._sizes), f"class {number}"))
        vectors -= vectors.min(axis=1, keepdims=True)
        return vectors

    def _losses(self, forward: float, number: int) -> Floats:
        """Give the log likelihood that is lost by adding each word to one class.

        A word's own class is treated like any other: the word is not taken out first.
        """
        size = np.maximum(self._sizes[number : number + 1], 1)
        return (
            _growth(size, self._frequencies)
            - forward * self._gains(number, self._right, neighbours=self._left)
            - (1 - forward) * self._gains(number, self._left, neighbours=self._right)
        )

    def _gains(self, number: int, words: Ints, neighbours: Ints) -> Floats:
        """Give, for each word, the growth of the sum over its neighbours v of f(N[v, class])."""
        is_member = self._class_of[words] == number
        with_class = np.zeros_like(self._frequencies)
        np.add.at(with_class, neighbours[is_member], self._times[is_member])
        gains = _growth(with_class[neighbours], self._times)
        return np.bincount(words, gains, len(with_class)).astype(np.float64)


def _growth(counts: Ints, added: Ints) -> Floats:
    """Give f(counts + added) - f(counts), where f(x) = x ln x."""
    return x_log_x(counts + added) - x_log_x(counts)
