"""Annealed exchange clustering, from the first placing of words to the last greedy sweep."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from wordkin.clustering.checkpoints import stored_like
from wordkin.clustering.contexts import build_graph
from wordkin.clustering.exchange.one_sided import FORWARD_SHARES, OneSided
from wordkin.clustering.exchange.regrouping import merge_classes, open_classes
from wordkin.clustering.exchange.remote import RemoteExchange
from wordkin.clustering.exchange.schedule import Effort, Plan, Round, make_plan
from wordkin.clustering.exchange.screening import Noise
from wordkin.clustering.exchange.spelling_prior import PRIOR_WEIGHT
from wordkin.clustering.exchange.sweeps import GREEDY, Block, Exchange
from wordkin.clustering.exchange.two_sided import TwoSided
from wordkin.clustering.job import Grouping, Job
from wordkin.clustering.tables import FIRST_CLASS, HELD, Moves
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Ints
from wordkin.core.progress import Progress
from wordkin.core.threads import Workers
from wordkin.counting.counts import Counts, WordCounts
from wordkin.counting.shards import ShardedCounts

Step = Callable[[], None]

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


def cluster_by_exchange(counts: WordCounts, classes: int, options: SearchOptions, job: Job) -> Grouping:
    given = 0 if options.start is None else int(options.start.max()) + 1 - FIRST_CLASS
    room = max(with_spares(classes), given)
    exchange = new_exchange(options.model, counts, room, job.workers, options.spelling)
    plan = make_plan(counts.frequencies[: counts.rare], classes, exchange.sweep_cost, options.effort)
    start = None if classes == len(counts.words) else options.start
    search = Search(exchange, classes, plan, start, job)
    if job.checkpoint:
        recipe = options._replace(start=None), None if start is None else start.tolist(), plan
        if (saved := job.checkpoint.resume(counts, classes, job.seed, recipe)) and not search.restore(saved):
            raise job.checkpoint.mismatch()
    search.run()
    return Grouping(exchange.class_of.astype(np.int64) - FIRST_CLASS, model_perplexity=exchange.perplexity)


def new_exchange(
    model: str, counts: WordCounts, classes: int, workers: Workers, spelling: bool = False
) -> Exchange:
    if isinstance(counts, ShardedCounts):
        return RemoteExchange(counts, classes, workers, spelling)
    assert isinstance(counts, Counts)
    if model in FORWARD_SHARES:
        return OneSided(counts, classes, workers, FORWARD_SHARES[model], spelling)
    return TwoSided(
        counts, build_graph(counts.bigrams, counts.frequencies, workers), classes, workers, spelling
    )


def with_spares(classes: int) -> int:
    return classes + min(max(classes // 10, 2), 200)


class _BestSoFar:
    """The best classes of those considered, to go back to if the search ends below them."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange, self.log_likelihood, self.class_of = exchange, -np.inf, exchange.class_of.copy()

    def consider(self) -> None:
        if self._exchange.log_likelihood > self.log_likelihood:
            self.log_likelihood, self.class_of = self._exchange.log_likelihood, self._exchange.class_of.copy()

    def go_back(self) -> None:
        """And forget them."""
        if self.log_likelihood > self._exchange.log_likelihood:
            self._exchange.move(np.arange(len(self.class_of)), self.class_of)
        self.log_likelihood = -np.inf


class Search:
    """Leaves every word of an Exchange in one of exactly `classes` classes.

    It is a fixed list of steps, so that a checkpoint can say where to go on. In `start`, HELD marks the words
    that have no class.
    """

    def __init__(self, exchange: Exchange, classes: int, plan: Plan, start: Ints | None, job: Job) -> None:
        self._exchange, self._classes, self._job = exchange, classes, job
        self._words = np.arange(len(exchange.class_of))
        if start is not None:
            rounds = [
                each._replace(words=len(start)) for each in plan.rounds if each.temperature <= _REFINING
            ]
            plan = plan._replace(rounds=rounds)
        self._plan, self._random = plan, np.random.default_rng(job.seed)
        self._spelling = len(exchange.snapshot.spellings.nodes) > 0
        self._pull, self._last_pull = (PRIOR_WEIGHT, PRIOR_WEIGHT) if self._spelling else (_PULL, 0.0)
        self._best_of_stage, self._best_given = _BestSoFar(exchange), _BestSoFar(exchange)
        self._blocks: dict[int, list[Block]] = {}
        self._steps = list(self._from_scratch() if start is None else self._from_start(start))
        self._steps_done = self._work_done = 0
        self._is_settled = False
        costs = np.cumsum(exchange.costs)
        warm = sum(int(costs[each.words - 1]) * each.sweeps for each in plan.rounds)
        self._work_planned = warm + 3 * int(costs[-1])  # One sweep to place the words, and two to settle.

    def run(self) -> None:
        steps, self._steps = self._steps, []  # They refer to this search, which would then outlive its use.
        for step in steps[self._steps_done :]:
            step()
            self._steps_done += 1
            if self._job.checkpoint:
                self._job.checkpoint.offer(self._state, is_last=self._steps_done == len(steps))

    def _from_scratch(self) -> Iterator[Step]:
        founders = self._words[: self._classes]
        yield partial(self._exchange.move, founders, FIRST_CLASS + founders)
        if len(founders) < len(self._words):
            yield from self._annealing()

    def _from_start(self, start: Ints) -> Iterator[Step]:
        """Improve on given classes, and never end below them."""
        yield partial(self._exchange.move, self._words, start)
        yield partial(self._place, len(self._words))
        yield partial(merge_classes, self._exchange, self._classes)
        yield partial(open_classes, self._exchange, self._classes, self._random)
        yield from self._settling()
        yield self._best_given.consider
        yield from self._annealing()
        if not self._spelling:  # Which gives up likelihood on purpose.
            yield self._best_given.go_back

    def _annealing(self) -> Iterator[Step]:
        for (words, _), stage in groupby(self._plan.rounds, key=lambda each: (each.words, each.regroups)):
            yield partial(self._place, words)
            yield from (partial(self._play, each) for each in stage)
            yield self._best_of_stage.go_back
        yield from self._settling()

    def _settling(self) -> Iterator[Step]:
        return (partial(self._settle, sweep == 0) for sweep in range(_MOST_GREEDY_SWEEPS))

    def _blocks_of(self, words: int) -> list[Block]:
        if words not in self._blocks:
            self._blocks = {words: self._exchange.deal(self._words[:words])}
        return self._blocks[words]

    def _play(self, each: Round) -> None:
        if each.regroups:
            open_classes(self._exchange, with_spares(self._classes), self._random)
        for _ in range(each.sweeps):
            noise = Noise(each.temperature, int(self._random.integers(2**63)))
            self._sweep(self._blocks_of(each.words), noise, self._pull)
        if each.regroups:
            merge_classes(self._exchange, self._classes)
            self._best_of_stage.consider()

    def _place(self, words: int) -> None:
        """Give a class to those of the commonest words that have none."""
        self._sweep(
            self._exchange.deal(np.flatnonzero(self._exchange.class_of[:words] == HELD)), GREEDY, self._pull
        )
        self._exchange.finish()

    def _settle(self, is_first: bool) -> None:
        """One greedy sweep, unless the last gained too little."""
        if is_first or not self._is_settled:
            self._exchange.finish()
            before = self._exchange.perplexity
            self._sweep(self._blocks_of(len(self._words)), GREEDY, self._last_pull)
            self._exchange.finish()
            self._is_settled = self._exchange.perplexity > before * (1 - self._plan.settled)

    def _sweep(self, blocks: list[Block], noise: Noise, pull: float) -> None:
        for block in blocks:
            self._exchange.offer_moves(block, noise, pull)
            self._work_done += block.cost
            fraction = min(self._work_done / self._work_planned, 0.99)
            self._job.progress(
                Progress("Clustering", fraction, f"perplexity {self._exchange.perplexity:,.1f}")
            )

    def _state(self) -> Contents:
        holders = self._exchange, self._best_of_stage, self._best_given
        counters = {"steps": self._steps_done, "work": self._work_done, "settled": self._is_settled}
        return counters | {"random": self._random.bit_generator.state}, {
            "classes": np.array([each.class_of for each in holders]),
            "likelihoods": np.array([each.log_likelihood for each in holders]),
            **(self._exchange.unverified or Moves.of(self._words[:0]))._asdict(),
        }

    def restore(self, saved: Archive) -> bool:
        """Return whether the classes have the likelihood that they had, as they must on the same counts."""
        exchange, arrays, room = self._exchange, self._state()[1], len(self._exchange.census.sizes)
        current, self._best_of_stage.class_of, self._best_given.class_of = stored_like(
            saved, "classes", arrays["classes"], room
        )
        likelihoods = stored_like(saved, "likelihoods", arrays["likelihoods"]).tolist()
        exchange.move(self._words, current)
        is_same = math.isclose(exchange.log_likelihood, likelihoods[0], rel_tol=1e-9, abs_tol=1e-6)
        exchange.log_likelihood, self._best_of_stage.log_likelihood, self._best_given.log_likelihood = (
            likelihoods
        )
        pending, limits = Moves.of(saved.vector("words", np.int64)), (len(self._words), room, None)
        exchange.unverified = Moves(*map(partial(stored_like, saved), Moves._fields, pending, limits))
        self._steps_done, self._work_done = saved.setting("steps", int), saved.setting("work", int)
        self._is_settled = saved.setting("settled", bool)
        self._random.bit_generator.state = saved.setting("random", dict)
        return is_same
