"""Brown clustering: words enter a window of classes by falling count, and the cheapest pair is merged."""

from collections.abc import Iterator

import numpy as np

from wordkin.clustering.checkpoints import stored_like
from wordkin.clustering.contexts import Contexts, Graph, build_graph, clear, empty_contexts, gather_word
from wordkin.clustering.job import Grouping, Job
from wordkin.clustering.tables import BOUNDARY, FIRST_CLASS, HELD
from wordkin.clustering.window import Window, best_pair, empty_window, merge, open_class
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Floats, Ints, UInt16s
from wordkin.core.progress import Progress
from wordkin.core.threads import slices
from wordkin.counting.counts import Counts
from wordkin.kernels.decorators import inline, kernel

_WORK_PER_CALL = 20_000_000
"""In contexts times classes, which take about 3 ns."""


def cluster_brown(counts: Counts, classes: int, job: Job) -> Grouping:
    merging = Merging(build_graph(counts.bigrams, counts.frequencies, job.workers), classes)
    if job.checkpoint and (saved := job.checkpoint.resume(counts, classes, "brown")):
        merging.restore(saved)
    for fraction in merging.admit_words():
        job.progress(Progress("Clustering", fraction, f"{merging.admitted:,} words"))
        if job.checkpoint:
            job.checkpoint.offer(merging.state, is_last=merging.admitted == len(counts.words))
    return Grouping(merging.slot_of.astype(np.int64) - FIRST_CLASS)


class Merging:
    """The words of a graph, on their way through a window that holds up to `classes` classes."""

    def __init__(self, graph: Graph, classes: int) -> None:
        self._graph, self._classes = graph, classes
        self._window = empty_window(classes + 1)
        self._contexts = empty_contexts(len(self._window.sizes))
        self._class_of = np.full(len(graph.frequencies), HELD, np.uint16)
        self._class_of[-1] = BOUNDARY
        self.slot_of = self._class_of[:-2]
        self.admitted = 0

    def admit_words(self, stop: int | None = None) -> Iterator[float]:
        """Let in the words up to `stop`, or all of them. Now and then, yield the share that is done."""
        first, words = self.admitted, np.arange(len(self.slot_of))[self.admitted : stop]
        contexts = np.minimum(np.diff(self._graph.starts)[words], self._classes // 2) + 4
        costs = contexts * (np.minimum(words, self._classes) + 50)
        done = np.cumsum(costs)
        for part in slices(costs, range(0, int(costs.sum()), _WORK_PER_CALL)):
            self.admitted = first + part.stop
            _admit(self._window, self._graph, self._class_of, self._contexts, words[part])
            yield done[part.stop - 1] / done[-1]

    def state(self) -> Contents:
        """The whole window, since one that was built again would round otherwise."""
        return {"admitted": self.admitted}, {"classes": self._class_of, **self._window._asdict()}

    def restore(self, saved: Archive) -> None:
        slots = len(self._window.sizes)
        for key, array in self.state()[1].items():
            array[:] = stored_like(saved, key, array, slots if key in ("classes", "end") else None)
        self.admitted = saved.setting("admitted", int)

    def best_pair(self) -> tuple[int, int]:
        return _best_pair(self._window)

    def gains(self, slots: Ints, others: Ints) -> Floats:
        gains: Floats = self._window.halves[slots, others] + self._window.halves[others, slots]
        return gains

    def merge(self, slot: int, other: int) -> None:
        _merge(self._window, self.slot_of, min(slot, other), max(slot, other))


@kernel
def _admit(window: Window, graph: Graph, class_of: UInt16s, contexts: Contexts, words: Ints) -> None:
    for word in words:
        mover = gather_word(graph, class_of, word, contexts)
        class_of[word] = slot = open_class(window, contexts, mover)
        clear(contexts, mover)
        if slot == len(window.sizes) - 1:
            kept, taken = best_pair(window)
            # If the new word is the one to go, no other word's slot changes.
            _merge_words(window, class_of[word if taken == slot else 0 : word + 1], kept, taken)


@kernel
def _best_pair(window: Window) -> tuple[int, int]:
    return best_pair(window)


@kernel
def _merge(window: Window, slot_of: UInt16s, kept: int, taken: int) -> None:
    _merge_words(window, slot_of, kept, taken)


@inline
def _merge_words(window: Window, slot_of: UInt16s, kept: int, taken: int) -> None:
    merge(window, kept, taken)
    moved = window.end[0]
    for word in range(len(slot_of)):
        slot = slot_of[word]
        slot_of[word] = kept if slot == taken else taken if slot == moved else slot
