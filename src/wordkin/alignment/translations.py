"""The probability of a word given one on the other side, in both directions.

It is the mean over the levels of P(the word's group | the other's group) times the word's share of its group.
Direction 0 makes target words from source words, and direction 1 is the reverse.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.languages import Words
from wordkin.core.arrays import Float32s, Floats, UInt32s
from wordkin.kernels.children import Children, find
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch

_FLOOR = 1e-12


class Table(NamedTuple):
    """The counts of links between the groups of one level."""

    pairs: Children
    """From source groups to target groups."""
    counts: Float32s
    """For each pair, one column for both directions, or one for each. Row 0 is zeros."""
    of_sources: Float32s
    """1 / the total count of each source group."""
    of_targets: Float32s


class Smoothing(NamedTuple):
    shrink: float
    """A count c becomes c² / (c + shrink), so that chance meetings fade."""
    doubt: float
    """Added to each group's total, so that a rare word cannot explain everything."""
    identical: float
    """The count that a word has, for nothing, with the same string on the other side."""
    cognate: float
    """Likewise with a word that starts alike."""


class WordPairs(NamedTuple):
    sources: UInt32s
    targets: UInt32s


def table_of(pairs: Children, counts: Floats, targets: int, smoothing: Smoothing) -> Table:
    sums = np.zeros(len(pairs.starts) - 1), np.zeros(targets)
    shrunk = np.zeros(counts.shape, np.float32)
    _shrink(pairs, counts, smoothing.shrink, shrunk, *sums)
    of_sources, of_targets = ((1 / (each + smoothing.doubt + 1e-20)).astype(np.float32) for each in sums)
    return Table(pairs, shrunk, of_sources, of_targets)


def pruned(table: Table, least: float) -> Table:
    """Without the pairs that have less than that share of both their groups' counts."""
    (starts, symbols), counts, of_sources, of_targets = table
    is_kept = counts[:, -1] * of_targets[symbols] >= least
    is_kept[1:] |= counts[1:, 0] * np.repeat(of_sources, np.diff(starts)) >= least
    is_kept[0] = True
    pairs = Children(is_kept.cumsum(dtype=np.uint32)[starts - 1], symbols[is_kept])
    return Table(pairs, counts[is_kept], of_sources, of_targets)


def look_up(tables: Sequence[Table], source: Words, target: Words, words: WordPairs) -> list[UInt32s]:
    """Each pair's row in each table."""
    groups = zip(tables, source.groups, target.groups, strict=False)
    return [find(table.pairs, ours[words.sources], theirs[words.targets]) for table, ours, theirs in groups]


def probabilities(
    tables: Sequence[Table],
    rows: Sequence[UInt32s],
    sides: tuple[Words, Words],
    words: WordPairs,
    smoothing: Smoothing,
    out: Float32s,
) -> None:
    """Fill a row of `out` for each pair of words, with a column for each direction."""
    _start(*sides, words, smoothing, out)
    for level, (table, of_level) in enumerate(zip(tables, rows, strict=True)):
        _add_level(table, of_level, *sides, level, words, 1 / len(tables), out)


@kernel
def _shrink(
    pairs: Children, counts: Floats, shrink: float, shrunk: Float32s, sources: Floats, targets: Floats
) -> None:
    last = counts.shape[1] - 1
    for source in range(len(sources)):
        total = 0.0
        for pair in range(pairs.starts[source], pairs.starts[source + 1]):
            for column in range(last + 1):
                count = counts[pair, column]
                shrunk[pair, column] = count * count / (count + shrink) if count > _FLOOR else 0
            total += shrunk[pair, 0]
            targets[pairs.symbols[pair]] += shrunk[pair, last]
        sources[source] = total


@kernel
def _start(source: Words, target: Words, words: WordPairs, smoothing: Smoothing, out: Float32s) -> None:
    for i in range(len(out)):
        ours, theirs = words.sources[i], words.targets[i]
        out[i, 0] = out[i, 1] = _FLOOR
        if source.spellings[1, ours] == target.spellings[1, theirs]:
            is_same = source.spellings[0, ours] == target.spellings[0, theirs]
            gift = smoothing.identical if is_same else smoothing.cognate
            out[i, 0] += gift / (source.counts[ours] + 1)
            out[i, 1] += gift / (target.counts[theirs] + 1)


@kernel
def _add_level(
    table: Table,
    rows: UInt32s,
    source: Words,
    target: Words,
    level: int,
    words: WordPairs,
    weight: float,
    out: Float32s,
) -> None:
    last, share = np.uint64(table.counts.shape[1] - 1), np.float32(weight)
    source_groups, source_shares = source.groups[level], source.shares[level]
    target_groups, target_shares = target.groups[level], target.shares[level]
    for i in range(len(out)):
        prefetch(table.counts, rows[min(i + AHEAD, len(out) - 1)] * (last + np.uint64(1)))
        ours, theirs, row = words.sources[i], words.targets[i], rows[i]
        out[i, 0] += (
            share * table.counts[row, 0] * table.of_sources[source_groups[ours]] * target_shares[theirs]
        )
        out[i, 1] += (
            share * table.counts[row, last] * table.of_targets[target_groups[theirs]] * source_shares[ours]
        )
