"""In Brown clustering, words enter a window of classes by falling count, and the cheapest pair is merged."""

from collections.abc import Iterator

import numpy as np

from wordkin.clustering.checkpoints import stored_like
from wordkin.clustering.contexts import (
    Contexts,
    NeighbourGraph,
    build_graph,
    clear,
    empty_contexts,
    gather_word,
)
from wordkin.clustering.full_window import fill_window
from wordkin.clustering.job import Grouping, Job
from wordkin.clustering.tables import BOUNDARY, FIRST_CLASS, UNASSIGNED
from wordkin.clustering.window import Window, best_pair, empty_window, merge, open_class
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Floats, Ints, UInt16s
from wordkin.core.progress import Progress
from wordkin.core.threads import slices
from wordkin.counting.counts import Counts
from wordkin.kernels.decorators import inline, kernel

_WORK_PER_CALL = 20_000_000
"""Work is measured in contexts times classes, and a unit takes about 3 ns."""


def cluster_brown(counts: Counts, classes: int, job: Job) -> Grouping:
    """Pass all the words through a window of `classes` classes, going on from any checkpoint."""
    merger = WindowMerger(build_graph(counts.bigrams, counts.frequencies, job.workers), classes)
    if job.checkpoint and (saved := job.checkpoint.resume(counts, classes, "brown")):
        merger.restore(saved)
    for fraction in merger.admit_words():
        job.progress(Progress("Clustering", fraction, f"{merger.admitted:,} words"))
        if job.checkpoint:
            job.checkpoint.save_if_due(merger.state, is_last=merger.admitted == len(counts.words))
    return Grouping(merger.slot_of.astype(np.int64) - FIRST_CLASS)


class WindowMerger:
    """This takes the words of a graph through a window that holds up to `classes` classes."""

    def __init__(self, graph: NeighbourGraph, classes: int) -> None:
        self._graph, self._classes = graph, classes
        self._window = empty_window(classes + 1, int(graph.frequencies.sum()))
        self._contexts = empty_contexts(len(self._window.sizes))
        self._class_of = np.full(len(graph.frequencies), UNASSIGNED, np.uint16)
        # The rare token and the boundary follow the words.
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

    def admit_all(self) -> Iterator[float]:
        """Do as `admit_words` does, but faster, for an empty window that has space for every word."""
        self.admitted = len(self.slot_of)
        return fill_window(self._window, self._graph, self._class_of)

    def state(self) -> Contents:
        """Give the whole window to a checkpoint, since one that was built again would round otherwise."""
        arrays = {name: array for name, array in self._window._asdict().items() if name != "work"}
        return {"admitted": self.admitted}, {"classes": self._class_of, **arrays}

    def restore(self, saved: Archive) -> None:
        """Take up the state that a checkpoint holds."""
        slots = len(self._window.sizes)
        _, arrays = self.state()
        for key, array in arrays.items():
            array[:] = stored_like(saved, key, array, below=slots if key in ("classes", "end") else None)
        for counts in self._window.counts[:, FIRST_CLASS:], self._window.repeats, self._window.sizes:
            saved.require(((counts >= 0) & (counts < 2**62)).all(), "a count is out of range")
        self.admitted = saved.setting("admitted", int)

    def best_pair(self) -> tuple[int, int]:
        """Find the two slots whose merge loses the least likelihood."""
        return _best_pair(self._window)

    def gains(self, slots: Ints, others: Ints) -> Floats:
        """Look up what merging each slot with the corresponding other would gain."""
        gains: Floats = self._window.halves[slots, others] + self._window.halves[others, slots]
        return gains

    def merge(self, slot: int, other: int) -> None:
        _merge(self._window, self.slot_of, min(slot, other), max(slot, other))


@kernel
def _admit(window: Window, graph: NeighbourGraph, class_of: UInt16s, contexts: Contexts, words: Ints) -> None:
    """Give each word a class of its own. Whenever that fills the window, merge the cheapest pair."""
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
    """Merge two classes, and follow the change of slots in `slot_of`."""
    merge(window, kept, taken)
    moved = window.end[0]
    for word in range(len(slot_of)):
        slot = slot_of[word]
        slot_of[word] = kept if slot == taken else taken if slot == moved else slot
