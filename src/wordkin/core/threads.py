"""Threads for kernels. Results never depend on how many there are or on which ran what."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Self, TypeVar

from wordkin.core.arrays import Ints
from wordkin.core.cgroups import cpu_limit
from wordkin.core.errors import require_at_least

Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[], object]


# Reading the quota would slow a call that takes one sentence.
_cpu_quota = cache(cpu_limit)


def usable_cores() -> int:
    """Count the cores that this process may run on, up to its container's quota of processor time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _cpu_quota() or cores)


def slices(costs: Ints, cuts: Sequence[int]) -> list[slice]:
    """Cut some work into slices that end where its running cost passes each cut."""
    ends = costs.cumsum().searchsorted(cuts).tolist()
    return [slice(start, stop) for start, stop in pairwise([0, *ends, len(costs)]) if start < stop]


class Workers:
    """A pool of threads for the length of a `with` block. With one thread, the caller does the work."""

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None:
            require_at_least(1, threads, "`threads`")
        self.threads = min(threads or usable_cores(), 4 * usable_cores())
        self._pool = ThreadPoolExecutor(self.threads, "wordkin")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def run(self, tasks: Sequence[Task]) -> None:
        """Run independent tasks, starting them in order. The caller joins in, which saves a hand-over."""
        waiting = deque(tasks)

        def work() -> None:
            try:
                while True:
                    try:
                        task = waiting.popleft()
                    except IndexError:
                        return
                    task()
            finally:
                waiting.clear()  # After an error or Ctrl-C, the other threads stop too.

        helpers = [self._pool.submit(work) for _ in range(min(self.threads, len(tasks)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()

    def start(self, task: Callable[[], Result]) -> Callable[[], Result]:
        """Begin a long task on another thread, if there is one. Call the result to finish it."""
        return task if self.threads == 1 else self._pool.submit(task).result

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield the results in order. Items are drawn on the calling thread, and only a few ahead."""
        if self.threads == 1:
            yield from map(function, items)
            return
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(self._pool.submit(function, item))
            while running and (running[0].done() or len(running) > self.threads):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
