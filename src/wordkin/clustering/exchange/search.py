"""This module runs the annealed search, from the first placing of words to the last greedy sweep."""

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
from wordkin.clustering.exchange.schedule import Plan, Round, make_plan
from wordkin.clustering.exchange.screening import Noise
from wordkin.clustering.exchange.spelling_prior import PRIOR_WEIGHT
from wordkin.clustering.exchange.sweeps import GREEDY, Exchange, WordBlock
from wordkin.clustering.exchange.two_sided import TwoSided
from wordkin.clustering.job import Grouping, Job
from wordkin.clustering.options import Effort
from wordkin.clustering.tables import FIRST_CLASS, UNASSIGNED, Moves
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Ints
from wordkin.core.progress import Progress
from wordkin.core.threads import Workers
from wordkin.counting.counts import Counts, WordCounts
from wordkin.counting.shards import ShardedCounts

Step = Callable[[], None]

SIZE_PRIOR_WEIGHT = 0.5
"""Until the greedy sweeps, classes of many words attract more, as a language's open classes do."""
_REFINING_TEMPERATURE = 1.5
"""Classes that were given are never annealed above this temperature."""
_MOST_GREEDY_SWEEPS = 12


class SearchOptions(NamedTuple):
    """These choices shape a search. Checkpoints know a job by their `repr`, so keep all these names."""

    model: str
    effort: Effort
    start: Ints | None
    """These are the classes to improve on. UNASSIGNED marks the words that have none."""
    spelling: bool


def cluster_by_exchange(counts: WordCounts, classes: int, options: SearchOptions, job: Job) -> Grouping:
    """Plan a search and run it, going on from any checkpoint."""
    given = 0 if options.start is None else int(options.start.max()) + 1 - FIRST_CLASS
    capacity = max(with_spares(classes), given)
    exchange = new_exchange(options.model, counts, capacity, job.workers, options.spelling)
    plan = make_plan(counts.frequencies[: counts.rare], classes, exchange.sweep_cost, options.effort)
    start = None if classes == len(counts.words) else options.start
    search = AnnealedSearch(exchange, classes, plan, start, job)
    if job.checkpoint:
        identity = options._replace(start=None), None if start is None else start.tolist(), plan
        saved = job.checkpoint.resume(counts, classes, job.seed, identity)
        if saved and not search.restore(saved):
            raise job.checkpoint.mismatch()
    search.run()
    return Grouping(exchange.class_of.astype(np.int64) - FIRST_CLASS, model_perplexity=exchange.perplexity)


def new_exchange(
    model: str, counts: WordCounts, classes: int, workers: Workers, spelling: bool = False
) -> Exchange:
    """Set up a model's counts, with space for `classes` classes and no word placed."""
    if isinstance(counts, ShardedCounts):
        return RemoteExchange(counts, classes, workers, spelling)
    assert isinstance(counts, Counts)
    if model in FORWARD_SHARES:
        return OneSided(counts, classes, workers, FORWARD_SHARES[model], spelling)
    graph = build_graph(counts.bigrams, counts.frequencies, workers)
    return TwoSided(counts, graph, classes, workers, spelling)


def with_spares(classes: int) -> int:
    """Add to a number of classes the spare ones that a round of regrouping opens."""
    return classes + min(max(classes // 10, 2), 200)


class _BestSoFar:
    """This keeps the best classes of those considered, to go back to if the search ends below them."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange, self.log_likelihood, self.class_of = exchange, -np.inf, exchange.class_of.copy()

    def consider(self) -> None:
        if self._exchange.log_likelihood > self.log_likelihood:
            self.log_likelihood, self.class_of = self._exchange.log_likelihood, self._exchange.class_of.copy()

    def go_back(self) -> None:
        """Restore the best classes if they beat the current ones, and then forget them."""
        if self.log_likelihood > self._exchange.log_likelihood:
            self._exchange.move(np.arange(len(self.class_of)), self.class_of)
        self.log_likelihood = -np.inf


class AnnealedSearch:
    """A search leaves every word of an `Exchange` in one of exactly `classes` classes.

    It is a fixed list of steps, so that a checkpoint can say where to go on. In `start`, UNASSIGNED marks
    the words that have no class.
    """

    def __init__(self, exchange: Exchange, classes: int, plan: Plan, start: Ints | None, job: Job) -> None:
        self._exchange, self._classes, self._job = exchange, classes, job
        self._words = np.arange(len(exchange.class_of))
        if start is not None:
            rounds = [
                each._replace(words=len(start))
                for each in plan.rounds
                if each.temperature <= _REFINING_TEMPERATURE
            ]
            plan = plan._replace(rounds=rounds)
        self._plan, self._random = plan, np.random.default_rng(job.seed)
        self._spelling = len(exchange.snapshot.spellings.nodes) > 0
        self._prior_weight = PRIOR_WEIGHT if self._spelling else SIZE_PRIOR_WEIGHT
        self._greedy_prior_weight = PRIOR_WEIGHT if self._spelling else 0.0
        self._best_of_stage, self._best_given = _BestSoFar(exchange), _BestSoFar(exchange)
        self._blocks: dict[int, list[WordBlock]] = {}
        self._steps = list(self._from_scratch() if start is None else self._from_start(start))
        self._steps_done = self._work_done = 0
        self._is_settled = False
        costs = np.cumsum(exchange.costs)
        annealing = sum(int(costs[each.words - 1]) * each.sweeps for each in plan.rounds)
        # One more sweep places the words, and about two greedy ones end the search.
        self._work_planned = annealing + 3 * int(costs[-1])

    def run(self) -> None:
        """Take the steps that are left."""
        steps, self._steps = self._steps, []  # They refer to this search, which would then outlive its use.
        for step in steps[self._steps_done :]:
            step()
            self._steps_done += 1
            if self._job.checkpoint:
                self._job.checkpoint.save_if_due(self._state, is_last=self._steps_done == len(steps))

    def _from_scratch(self) -> Iterator[Step]:
        """Give the commonest words a class each, and anneal from there."""
        commonest = self._words[: self._classes]
        yield partial(self._exchange.move, commonest, FIRST_CLASS + commonest)
        if len(commonest) < len(self._words):
            yield from self._annealing()

    def _from_start(self, start: Ints) -> Iterator[Step]:
        """Improve on given classes, and never end below them."""
        yield partial(self._exchange.move, self._words, start)
        yield partial(self._place, len(self._words))
        yield partial(merge_classes, self._exchange, self._classes)
        yield partial(open_classes, self._exchange, self._classes, self._random)
        yield from self._greedy_sweeps()
        yield self._best_given.consider
        yield from self._annealing()
        if not self._spelling:  # The spelling prior gives up likelihood on purpose.
            yield self._best_given.go_back

    def _annealing(self) -> Iterator[Step]:
        """Run each stage of the plan, keeping the best of its rounds, and end with greedy sweeps."""
        for (words, _), stage in groupby(self._plan.rounds, key=lambda each: (each.words, each.regroups)):
            yield partial(self._place, words)
            yield from (partial(self._run_round, each) for each in stage)
            yield self._best_of_stage.go_back
        yield from self._greedy_sweeps()

    def _greedy_sweeps(self) -> Iterator[Step]:
        return (partial(self._greedy_sweep, is_first=sweep == 0) for sweep in range(_MOST_GREEDY_SWEEPS))

    def _blocks_of(self, words: int) -> list[WordBlock]:
        """Split the commonest words into blocks, which are kept until the number of words changes."""
        if words not in self._blocks:
            self._blocks = {words: self._exchange.split_into_blocks(self._words[:words])}
        return self._blocks[words]

    def _run_round(self, each: Round) -> None:
        if each.regroups:
            open_classes(self._exchange, with_spares(self._classes), self._random)
        for _ in range(each.sweeps):
            noise = Noise(each.temperature, int(self._random.integers(2**63)))
            self._sweep(self._blocks_of(each.words), noise, self._prior_weight)
        if each.regroups:
            merge_classes(self._exchange, self._classes)
            self._best_of_stage.consider()

    def _place(self, words: int) -> None:
        """Give a class to those of the commonest words that have none."""
        unassigned = np.flatnonzero(self._exchange.class_of[:words] == UNASSIGNED)
        self._sweep(self._exchange.split_into_blocks(unassigned), GREEDY, self._prior_weight)
        self._exchange.make_pending_moves()

    def _greedy_sweep(self, is_first: bool) -> None:
        """Sweep once without noise, unless the last such sweep gained too little."""
        if is_first or not self._is_settled:
            self._exchange.make_pending_moves()
            before = self._exchange.perplexity
            self._sweep(self._blocks_of(len(self._words)), GREEDY, self._greedy_prior_weight)
            self._exchange.make_pending_moves()
            self._is_settled = self._exchange.perplexity > before * (1 - self._plan.settled)

    def _sweep(self, blocks: list[WordBlock], noise: Noise, prior_weight: float) -> None:
        for block in blocks:
            self._exchange.sweep_block(block, noise, prior_weight)
            self._work_done += block.cost
            fraction = min(self._work_done / self._work_planned, 0.99)
            self._job.progress(
                Progress("Clustering", fraction, f"perplexity {self._exchange.perplexity:,.1f}")
            )

    def _state(self) -> Contents:
        """Give a checkpoint all that the next step depends on."""
        holders = self._exchange, self._best_of_stage, self._best_given
        counters = {"steps": self._steps_done, "work": self._work_done, "settled": self._is_settled}
        return counters | {"random": self._random.bit_generator.state}, {
            "classes": np.array([each.class_of for each in holders]),
            "likelihoods": np.array([each.log_likelihood for each in holders]),
            **(self._exchange.unverified or Moves.of(np.zeros(0, np.int64)))._asdict(),
        }

    def restore(self, saved: Archive) -> bool:
        """Take up a checkpoint's state.

        Return whether the classes have the likelihood that they had, as they must on the same counts.
        """
        exchange, capacity = self._exchange, len(self._exchange.partition.sizes)
        _, arrays = self._state()
        classes = stored_like(saved, "classes", arrays["classes"], below=capacity)
        current, self._best_of_stage.class_of, self._best_given.class_of = classes
        likelihoods = stored_like(saved, "likelihoods", arrays["likelihoods"]).tolist()
        likelihood, self._best_of_stage.log_likelihood, self._best_given.log_likelihood = likelihoods
        exchange.move(self._words, current)
        is_same = math.isclose(exchange.log_likelihood, likelihood, rel_tol=1e-9, abs_tol=1e-6)
        exchange.log_likelihood = likelihood
        pending = Moves.of(saved.vector("words", np.int64))
        exchange.unverified = Moves(
            stored_like(saved, "words", pending.words, below=len(self._words)),
            stored_like(saved, "targets", pending.targets, below=capacity),
            stored_like(saved, "bonuses", pending.bonuses),
        )
        self._steps_done, self._work_done = saved.setting("steps", int), saved.setting("work", int)
        self._is_settled = saved.setting("settled", bool)
        self._random.bit_generator.state = saved.setting("random", dict)
        return is_same
