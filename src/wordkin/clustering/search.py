"""Annealed exchange clustering, from the plan to the last greedy sweep."""

from itertools import groupby

import numpy as np

from wordkin.clustering.exchange import GREEDY, Block, Exchange
from wordkin.clustering.regrouping import merge_classes, open_classes
from wordkin.clustering.schedule import Round
from wordkin.clustering.screening import Noise
from wordkin.clustering.tables import FIRST_CLASS, HELD
from wordkin.core.arrays import Ints
from wordkin.core.progress import OnProgress, Progress

_PULL = 0.5
"""While it is warm, classes of many words attract more, as open classes do in a language."""
_REFINING = 2.0
"""The highest temperature that leaves given classes recognisable."""
_MOST_GREEDY_SWEEPS = 10
_SETTLED = 5e-4
"""Stop once a greedy sweep lowers perplexity by less than this share."""


def with_spares(classes: int) -> int:
    return classes + min(max(classes // 10, 2), 200)


class Search:
    def __init__(self, exchange: Exchange, classes: int, seed: int, progress: OnProgress) -> None:
        self._exchange, self._classes, self._progress = exchange, classes, progress
        self._random = np.random.default_rng(seed)
        self._work_done = self._work_planned = 0

    def from_scratch(self, rounds: list[Round]) -> None:
        self._expect(rounds)
        founders = np.arange(self._classes)
        self._exchange.move(founders, FIRST_CLASS + founders)
        self._anneal(rounds)

    def from_start(self, rounds: list[Round], start: Ints) -> None:
        """Improve on given classes, where HELD marks the words that have none."""
        exchange, words = self._exchange, np.arange(len(start))
        rounds = [each._replace(words=len(words)) for each in rounds if each.temperature <= _REFINING]
        self._expect(rounds)
        exchange.move(words, start)
        if len(exchange.open_classes()) < 2:
            exchange.move(words[:2], FIRST_CLASS + words[:2])
        self._place(words)
        merge_classes(exchange, self._classes)
        open_classes(exchange, self._classes, self._random)
        self._settle()
        settled, to_beat = exchange.class_of.astype(np.int64), exchange.log_likelihood
        self._anneal(rounds)
        if exchange.log_likelihood <= to_beat:
            exchange.move(words, settled)

    def _expect(self, rounds: list[Round]) -> None:
        costs = np.cumsum(self._exchange.costs)
        self._work_planned = int(sum(costs[each.words - 1] * each.sweeps for each in rounds) + 3 * costs[-1])

    def _anneal(self, rounds: list[Round]) -> None:
        for words, stage in groupby(rounds, key=lambda each: each.words):
            self._place(np.arange(words))
            blocks = self._exchange.deal(np.arange(words))
            for each in stage:
                self._play(each, blocks)
        self._settle()

    def _play(self, each: Round, blocks: list[Block]) -> None:
        if each.regroups:
            open_classes(self._exchange, with_spares(self._classes), self._random)
        for _ in range(each.sweeps):
            self._sweep(blocks, Noise(each.temperature, int(self._random.integers(2**63))), _PULL)
        if each.regroups:
            merge_classes(self._exchange, self._classes)

    def _place(self, words: Ints) -> None:
        self._sweep(self._exchange.deal(words[self._exchange.class_of[words] == HELD]), GREEDY, _PULL)
        self._exchange.finish()

    def _settle(self) -> None:
        self._exchange.finish()
        blocks = self._exchange.deal(np.arange(len(self._exchange.class_of)))
        for _ in range(_MOST_GREEDY_SWEEPS):
            before = self._exchange.perplexity
            self._sweep(blocks, GREEDY, 0.0)
            self._exchange.finish()
            if self._exchange.perplexity > before * (1 - _SETTLED):
                break

    def _sweep(self, blocks: list[Block], noise: Noise, pull: float) -> None:
        for block in blocks:
            self._exchange.offer_moves(block, noise, pull)
            self._work_done += block.cost
            fraction = min(self._work_done / self._work_planned, 0.99)
            self._progress(Progress("Clustering", fraction, f"perplexity {self._exchange.perplexity:,.1f}"))
