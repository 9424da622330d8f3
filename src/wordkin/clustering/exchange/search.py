"""Annealed exchange clustering, from the first placing of words to the last greedy sweep."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from wordkin.clustering.exchange.one_sided import FORWARD_SHARES, OneSided
from wordkin.clustering.exchange.regrouping import merge_classes, open_classes
from wordkin.clustering.exchange.schedule import Effort, Plan, Round, make_plan
from wordkin.clustering.exchange.screening import Noise
from wordkin.clustering.exchange.spelling import PRIOR_WEIGHT
from wordkin.clustering.exchange.sweeps import GREEDY, Block, Exchange
from wordkin.clustering.exchange.two_sided import TwoSided
from wordkin.clustering.job import Grouping, Job
from wordkin.clustering.tables import FIRST_CLASS, HELD
from wordkin.core.arrays import Ints
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import Workers
from wordkin.corpus.counts import Counts

_PULL = 0.5
"""Until the greedy sweeps, classes of many words attract more, as a language's open classes do."""
_REFINING = 1.5
"""The highest temperature for classes that were given."""
_MOST_GREEDY_SWEEPS = 12


class SearchOptions(NamedTuple):
    model: str
    effort: Effort
    start: Ints | None
    """Classes to improve on. HELD marks the words that have none."""
    spelling: bool


def cluster_by_exchange(counts: Counts, classes: int, options: SearchOptions, job: Job) -> Grouping:
    given = 0 if options.start is None else int(options.start.max()) + 1 - FIRST_CLASS
    room = max(with_spares(classes), given)
    exchange = new_exchange(options.model, counts, room, job.workers, options.spelling)
    search = Search(exchange, classes, job.seed, job.progress)
    plan = make_plan(counts.frequencies[: counts.rare], classes, exchange.sweep_cost, options.effort)
    if options.start is None or classes == len(counts.words):
        search.from_scratch(plan)
    else:
        search.from_start(plan, options.start)
    return Grouping(exchange.class_of.astype(np.int64) - FIRST_CLASS, model_perplexity=exchange.perplexity)


def new_exchange(
    model: str, counts: Counts, classes: int, workers: Workers, spelling: bool = False
) -> Exchange:
    if model in FORWARD_SHARES:
        return OneSided(counts, classes, workers, FORWARD_SHARES[model], spelling)
    return TwoSided(counts, classes, workers, spelling)


def with_spares(classes: int) -> int:
    return classes + min(max(classes // 10, 2), 200)


class _BestSoFar:
    """The best classes of those considered, to go back to if the search ends below them."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange, self._log_likelihood = exchange, -np.inf

    def consider(self) -> None:
        if self._exchange.log_likelihood > self._log_likelihood:
            self._log_likelihood = self._exchange.log_likelihood
            self._class_of = self._exchange.class_of.astype(np.int64)

    def restore(self) -> None:
        if self._log_likelihood > self._exchange.log_likelihood:
            self._exchange.move(np.arange(len(self._class_of)), self._class_of)


class Search:
    """Leaves every word of an Exchange in one of exactly `classes` classes."""

    def __init__(self, exchange: Exchange, classes: int, seed: int, progress: OnProgress) -> None:
        self._exchange, self._classes, self._progress = exchange, classes, progress
        self._words = np.arange(len(exchange.class_of))
        self._random = np.random.default_rng(seed)
        self._work_done = self._work_planned = 0
        self._spelling = len(exchange.snapshot.spellings.nodes) > 0
        self._pull, self._last_pull = (PRIOR_WEIGHT, PRIOR_WEIGHT) if self._spelling else (_PULL, 0.0)

    def from_scratch(self, plan: Plan) -> None:
        self._expect(plan)
        founders = self._words[: self._classes]
        self._exchange.move(founders, FIRST_CLASS + founders)
        if len(founders) < len(self._words):
            self._anneal(plan)

    def from_start(self, plan: Plan, start: Ints) -> None:
        """Improve on given classes, and never end below them. HELD marks the words that have none."""
        exchange, words = self._exchange, self._words
        rounds = [each._replace(words=len(words)) for each in plan.rounds if each.temperature <= _REFINING]
        plan = plan._replace(rounds=rounds)
        self._expect(plan)
        exchange.move(words, start)
        self._place(len(words))
        merge_classes(exchange, self._classes)
        open_classes(exchange, self._classes, self._random)
        self._settle(plan)
        best = _BestSoFar(exchange)
        best.consider()
        self._anneal(plan)
        if not self._spelling:  # Which gives up likelihood on purpose.
            best.restore()

    def _expect(self, plan: Plan) -> None:
        costs = np.cumsum(self._exchange.costs)
        warm = sum(int(costs[each.words - 1]) * each.sweeps for each in plan.rounds)
        self._work_planned = warm + 3 * int(costs[-1])  # One sweep to place the words, and two to settle.

    def _anneal(self, plan: Plan) -> None:
        for (words, regroups), stage in groupby(plan.rounds, key=lambda each: (each.words, each.regroups)):
            self._place(words)
            blocks, best = self._exchange.deal(self._words[:words]), _BestSoFar(self._exchange)
            for each in stage:
                self._play(each, blocks)
                if regroups:
                    best.consider()
            best.restore()
        self._settle(plan)

    def _play(self, each: Round, blocks: list[Block]) -> None:
        if each.regroups:
            open_classes(self._exchange, with_spares(self._classes), self._random)
        for _ in range(each.sweeps):
            self._sweep(blocks, Noise(each.temperature, int(self._random.integers(2**63))), self._pull)
        if each.regroups:
            merge_classes(self._exchange, self._classes)

    def _place(self, words: int) -> None:
        """Give a class to those of the commonest words that have none."""
        self._sweep(
            self._exchange.deal(np.flatnonzero(self._exchange.class_of[:words] == HELD)), GREEDY, self._pull
        )
        self._exchange.finish()

    def _settle(self, plan: Plan) -> None:
        self._exchange.finish()
        blocks = self._exchange.deal(self._words)
        for _ in range(_MOST_GREEDY_SWEEPS):
            before = self._exchange.perplexity
            self._sweep(blocks, GREEDY, self._last_pull)
            self._exchange.finish()
            if self._exchange.perplexity > before * (1 - plan.settled):
                break

    def _sweep(self, blocks: list[Block], noise: Noise, pull: float) -> None:
        for block in blocks:
            self._exchange.offer_moves(block, noise, pull)
            self._work_done += block.cost
            fraction = min(self._work_done / self._work_planned, 0.99)
            self._progress(Progress("Clustering", fraction, f"perplexity {self._exchange.perplexity:,.1f}"))
