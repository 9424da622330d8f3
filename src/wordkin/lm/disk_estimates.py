"""Kneser-Ney estimates on disk, with the results of `kneser_ney.py`.

A level is estimated a stretch at a time. The suffixes of the level above are partitioned by those stretches.
Counting a partition gives its stretch's adjusted counts, and answering each suffix with its probability gives
the level above what it interpolates with.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Float32s, Floats, Ints, UInt32s
from wordkin.core.disk_arrays import DiskArray
from wordkin.core.progress import Progress
from wordkin.kernels.children import Children
from wordkin.lm import kneser_ney
from wordkin.lm.components import SymbolView
from wordkin.lm.counting import tally
from wordkin.lm.disk_counting import DiskLevel, count_levels
from wordkin.lm.partitions import DiskJob, Partitions, looked_up
from wordkin.lm.trie import Ngrams, check_size


class _Pruning(NamedTuple):
    """What decides which n-grams of a level are kept, and which of their contexts were."""

    min_count: int
    context_counts: DiskArray | None
    """The empty context, which is always kept, has None."""
    context_min_count: int

    def kept_contexts(self, level: DiskLevel, stretch: int) -> Bools:
        """Tell which of a stretch's contexts were kept."""
        start, stop = level.context_span(stretch)
        if self.context_counts is None or self.context_min_count <= 1:
            return np.ones(stop - start, bool)
        return self.context_counts.read(start, stop) >= self.context_min_count


class _DiskChildren:
    """A table of `Children` that grows on disk."""

    def __init__(self) -> None:
        self._starts, self._symbols = DiskArray(), DiskArray(length=1)

    def append(self, children: Children) -> None:
        """Add the children of the next parents. They come numbered from 0."""
        check_size(len(self._symbols) + len(children.symbols))
        self._starts.append(children.starts[:-1] + np.uint32(len(self._symbols)))
        self._symbols.append(children.symbols)

    def finished(self, parents: int, block: int) -> Children:
        """Give any remaining parents no children, and map the table into memory."""
        while missing := parents + 1 - len(self._starts):
            self._starts.append(np.full(min(missing, block), len(self._symbols), np.uint32))
        return Children(self._starts.mapped(), self._symbols.mapped())


def estimate_on_disk(view: SymbolView, symbols: UInt32s, thresholds: Sequence[int], job: DiskJob) -> Ngrams:
    """Do as `kneser_ney.estimate` does for a view of a text. The result is mapped from temporary files."""
    event_table, context_table = _DiskChildren(), _DiskChildren()
    log_probs, backoffs, level_starts = DiskArray(np.float32, length=1), DiskArray(np.float32), [0]
    order, pruning, lower = len(thresholds), _Pruning(0, None, 0), None
    levels = chain(count_levels(view, symbols, order, job), [None])
    for length, (level, above) in enumerate(pairwise(levels), start=1):
        assert level is not None
        job.progress(Progress("Estimating on disk", (length - 1) / order, f"{length}-grams"))
        contexts, events = level
        suffixes = _suffixes_by_stretch(above[1], events, job) if above else None
        for children, own_log_probs, own_backoffs in _estimate_level(events, suffixes, lower, pruning, job):
            event_table.append(children)
            log_probs.append(own_log_probs)
            backoffs.append(own_backoffs)
        level_starts.append(len(backoffs))
        if suffixes:
            suffixes.drop_rows()
            if not view.is_shared:
                for children in _kept_contexts(contexts, pruning):
                    context_table.append(children)
            pruning, lower = _Pruning(thresholds[length] + 1, contexts.counts, pruning.min_count), suffixes
        del level, contexts, events  # This frees their files before the next level is counted.
    all_events = event_table.finished(len(backoffs), job.block)
    all_contexts = all_events if view.is_shared else context_table.finished(len(backoffs), job.block)
    return Ngrams(all_contexts, all_events, log_probs.mapped(), backoffs.mapped(), np.array(level_starts))


def _suffixes_by_stretch(above: DiskLevel, level: DiskLevel, job: DiskJob) -> Partitions:
    """Partition suffixes, with a run for each stretch of `above` and a partition for each of `level`."""
    return Partitions(
        lambda stretch: [above.suffixes.read(*above.span(stretch))], len(above.stretches), level.edges, job
    )


def _estimate_level(
    level: DiskLevel, suffixes: Partitions | None, lower: Partitions | None, pruning: _Pruning, job: DiskJob
) -> Iterator[tuple[Children, Float32s, Float32s]]:
    """Yield what each stretch adds to the model, and answer `suffixes`. `lower` has been answered."""
    adjusted, discounts = _adjusted_counts(level, suffixes, job)

    def estimate(stretch: int) -> tuple[Children, Float32s, Float32s]:
        events, (start, stop) = level.read(stretch), level.span(stretch)
        size, is_kept = stop - start, events.counts >= pruning.min_count
        # Answers are 32 bits of any kind. Under the unigrams, which are one stretch, P is uniform.
        below = lower.answers(stretch).view(np.float32) if lower else np.full(size, 1 / size, np.float32)
        statistics = kneser_ney.LevelStatistics(events, adjusted.read(start, stop), is_kept, below, discounts)
        probs, backoffs = kneser_ney.interpolated(statistics, job.workers)
        if suffixes:
            table, batches = probs.view(np.uint32), suffixes.batches(stretch)
            suffixes.answer(stretch, (looked_up(table, rows.ravel(), start) for rows in batches))
        parents = pruning.kept_contexts(level, stretch)
        children = kneser_ney.kept_children(events, parents, is_kept)
        return children, kneser_ney.log10(probs[is_kept]), kneser_ney.log10(backoffs[parents])

    return job.workers.map(estimate, level.stretches)


def _adjusted_counts(level: DiskLevel, suffixes: Partitions | None, job: DiskJob) -> tuple[DiskArray, Floats]:
    """Find the adjusted counts of a level, and their discounts."""
    adjusted = DiskArray(length=len(level.counts)) if suffixes else level.counts

    def adjust(stretch: int) -> Ints:
        start, stop = level.span(stretch)
        counts = level.counts.read(start, stop)
        if suffixes:
            extensions = np.zeros_like(counts)
            for rows in suffixes.batches(stretch):
                tally(rows.ravel(), start, extensions)
            np.copyto(counts, extensions, where=extensions > 0)
            adjusted.write(start, counts)
        return np.array(kneser_ney.counts_of_counts(counts))

    totals = np.sum(list(job.workers.map(adjust, level.stretches)), axis=0)
    return adjusted, np.array([0, *kneser_ney.discounts_for(totals.tolist())])


def _kept_contexts(level: DiskLevel, pruning: _Pruning) -> Iterator[Children]:
    for stretch in level.stretches:
        contexts, parents = level.read(stretch), pruning.kept_contexts(level, stretch)
        yield kneser_ney.kept_children(contexts, parents, contexts.counts >= pruning.min_count)
