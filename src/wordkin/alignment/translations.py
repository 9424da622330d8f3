"""The probability of a word given one on the other side, in both directions.

It is the mean over the levels of P(the word's group | the other's group) times the word's share of its group.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.vocabularies import WordProperties
from wordkin.core.arrays import Float32s, Floats, Matrix, UInt32s
from wordkin.kernels.children import Children, find
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch

_FLOOR = 1e-12


class TranslationTable(NamedTuple):
    """The counts of links between the groups of one level."""

    pairs: Children
    """These are the target groups that each source group has a count with."""
    counts: Matrix[np.float32]
    """Each pair has a row, with one column for both directions or one for each. Row 0 is zeros."""
    source_scales: Float32s
    """This is 1 / the total count of each source group."""
    target_scales: Float32s

    @property
    def forward_counts(self) -> Float32s:
        return self.counts[:, 0]

    @property
    def reverse_counts(self) -> Float32s:
        return self.counts[:, -1]


class TranslationSmoothing(NamedTuple):
    """How the expected counts of links become probabilities."""

    shrink: float = 0.0
    """A count c becomes c² / (c + shrink), so that words which meet by chance fade."""
    added_total: float = 0.0
    """This is added to each group's total, so that a rare word cannot explain everything."""
    identical: float = 0.0
    """A word has this pseudocount with the same string on the other side."""
    cognate: float = 0.0
    """A word has this pseudocount with one on the other side that starts alike."""

    def unshrunk(self, shrunk: Floats) -> Floats:
        """Recover the counts from those that a table stores."""
        counts: Floats = (shrunk + np.sqrt(shrunk * (shrunk + 4 * self.shrink))) / 2
        return counts


_SMOOTHING = TranslationSmoothing(shrink=0.5, added_total=1.0, identical=1.0, cognate=0.3)
SMOOTHING_OF = {"ibm1": TranslationSmoothing(), "diagonal": _SMOOTHING, "hmm": _SMOOTHING}


class PairedWords(NamedTuple):
    """Pairs of a source word and a target word, as two arrays of their numbers."""

    sources: UInt32s
    targets: UInt32s


def table_of(
    pairs: Children, counts: Floats, targets: int, smoothing: TranslationSmoothing
) -> TranslationTable:
    """Make a table from expected counts, which is the M step. `targets` is the number of target groups."""
    sums = np.zeros(len(pairs.starts) - 1), np.zeros(targets)
    shrunk = np.zeros(counts.shape, np.float32)
    _shrink(pairs, counts, smoothing.shrink, shrunk, *sums)
    source_scales, target_scales = (
        (1 / (each + smoothing.added_total + 1e-20)).astype(np.float32) for each in sums
    )
    return TranslationTable(pairs, shrunk, source_scales, target_scales)


def pruned(table: TranslationTable, least: float) -> TranslationTable:
    """Drop the pairs that have less than the share `least` of both their groups' counts."""
    (starts, symbols), counts, source_scales, target_scales = table
    is_kept = table.reverse_counts * target_scales[symbols] >= least
    is_kept[1:] |= table.forward_counts[1:] * np.repeat(source_scales, np.diff(starts)) >= least
    is_kept[0] = True
    pairs = Children(is_kept.cumsum(dtype=np.uint32)[starts - 1], symbols[is_kept])
    return TranslationTable(pairs, counts[is_kept], source_scales, target_scales)


def look_up(
    tables: Sequence[TranslationTable], source: WordProperties, target: WordProperties, words: PairedWords
) -> list[UInt32s]:
    """Find each pair's row in each table."""
    groups = zip(tables, source.groups, target.groups, strict=False)
    return [find(table.pairs, ours[words.sources], theirs[words.targets]) for table, ours, theirs in groups]


def fill_probabilities(
    tables: Sequence[TranslationTable],
    rows: Sequence[UInt32s],
    sides: tuple[WordProperties, WordProperties],
    words: PairedWords,
    smoothing: TranslationSmoothing,
    out: Float32s,
) -> None:
    """Fill a row of `out` for each pair of words, with a column for each direction."""
    _start_from_spelling(*sides, words, smoothing, out)
    for level, (table, of_level) in enumerate(zip(tables, rows, strict=True)):
        _add_level(table, of_level, *sides, level, words, 1 / len(tables), out)


@kernel
def _shrink(
    pairs: Children,
    counts: Matrix[np.float64],
    shrink: float,
    shrunk: Matrix[np.float32],
    sources: Floats,
    targets: Floats,
) -> None:
    """Write the shrunk counts, and their totals for each source group and each target group."""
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
def _start_from_spelling(
    source: WordProperties,
    target: WordProperties,
    words: PairedWords,
    smoothing: TranslationSmoothing,
    out: Matrix[np.float32],
) -> None:
    """Start each pair's probabilities from its pseudocount, if its words are spelled alike."""
    for i in range(len(out)):
        ours, theirs = words.sources[i], words.targets[i]
        out[i, 0] = out[i, 1] = _FLOOR
        if source.cognate_keys[ours] == target.cognate_keys[theirs]:
            is_same = source.spelling_keys[ours] == target.spelling_keys[theirs]
            pseudocount = smoothing.identical if is_same else smoothing.cognate
            out[i, 0] += pseudocount / (source.counts[ours] + 1)
            out[i, 1] += pseudocount / (target.counts[theirs] + 1)


@kernel
def _add_level(
    table: TranslationTable,
    rows: UInt32s,
    source: WordProperties,
    target: WordProperties,
    level: int,
    words: PairedWords,
    weight: float,
    out: Matrix[np.float32],
) -> None:
    """Add one level's term to each pair's probabilities."""
    last, share = np.uint64(table.counts.shape[1] - 1), np.float32(weight)
    source_groups, source_shares = source.groups[level], source.shares[level]
    target_groups, target_shares = target.groups[level], target.shares[level]
    for i in range(len(out)):
        prefetch(table.counts, rows[min(i + AHEAD, len(out) - 1)] * (last + np.uint64(1)))
        ours, theirs, row = words.sources[i], words.targets[i], rows[i]
        out[i, 0] += (
            share * table.counts[row, 0] * table.source_scales[source_groups[ours]] * target_shares[theirs]
        )
        out[i, 1] += (
            share * table.counts[row, last] * table.target_scales[target_groups[theirs]] * source_shares[ours]
        )
