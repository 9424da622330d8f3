"""Counting and scoring the consistent pairs of phrases, in two passes over buckets.

The first pass has them by target, and notes each target's count and rank. The second has them by source.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.alignment.linked_text import LinkedSide
from wordkin.alignment.phrase_buckets import PhraseBuckets, phrase_buckets
from wordkin.alignment.phrase_spans import (
    SOURCE_START,
    SOURCE_STOP,
    SPAN_COLUMNS,
    TARGET_START,
    TARGET_STOP,
    consistent_spans,
)
from wordkin.core.arrays import Floats, Ints, Matrix
from wordkin.core.progress import OnProgress, Progress, plural
from wordkin.kernels.decorators import inline, kernel

_TARGET_RANK, _TARGET_COUNT = SPAN_COLUMNS, SPAN_COLUMNS + 1
"""The first pass adds these columns to the spans."""
_SPANS_PER_BUCKET = 1 << 19
_ROWS_PER_PIECE = 1 << 14


class ScoredPhrases(NamedTuple):
    """Some consecutive rows of a phrase table. The scores and counts are those of `PhrasePair`."""

    spans: Matrix[np.int64]
    """Each pair of phrases is shown by one place where it has its commonest links."""
    scores: Matrix[np.float64]
    counts: Matrix[np.int64]


def scored_phrases(
    source: LinkedSide, target: LinkedSide, longest: int, progress: OnProgress
) -> Iterator[ScoredPhrases]:
    """Yield a phrase table in pieces, sorted by source and then by target."""
    if not len(source.partners):
        return
    # About one span of each length starts at each token.
    size = len(source.words) * longest // _SPANS_PER_BUCKET + 1
    with phrase_buckets(source.words, size) as by_source:
        with phrase_buckets(target.words, size) as by_target:
            total = 0
            for spans in consistent_spans(source, target, longest):
                by_target.add(spans, spans[:, TARGET_START], spans[:, TARGET_STOP])
                total += len(spans)
                progress(Progress("Extracting phrases", None, plural(total, "phrase pair")))
            targets = _count_targets(by_target, by_source, total, progress)
        done = 0
        for rows in by_source.contents(_TARGET_COUNT + 1):
            ranks = by_source.ranks(rows[:, SOURCE_START], rows[:, SOURCE_STOP])
            yield from _scored_bucket(source, target, rows, ranks, targets)
            done += len(rows)
            progress(Progress("Scoring phrases", done / total, "by source"))


def _count_targets(
    by_target: PhraseBuckets, by_source: PhraseBuckets, total: int, progress: OnProgress
) -> int:
    """Move all the spans to their sources' buckets, and return the number of distinct targets."""
    targets = done = 0
    for spans in by_target.contents(SPAN_COLUMNS):
        ranks = by_target.ranks(spans[:, TARGET_START], spans[:, TARGET_STOP])
        counts = np.bincount(ranks)
        rows = np.column_stack([spans, targets + ranks, counts[ranks]])
        by_source.add(rows, spans[:, SOURCE_START], spans[:, SOURCE_STOP])
        targets, done = targets + len(counts), done + len(spans)
        progress(Progress("Counting phrases", done / total, "by target"))
    return targets


def _scored_bucket(
    source: LinkedSide, target: LinkedSide, rows: Ints, source_ranks: Ints, targets: int
) -> Iterator[ScoredPhrases]:
    """Make one row of all the spans that have the same two phrases."""
    keys = source_ranks * targets + rows[:, _TARGET_RANK]
    order = keys.argsort()
    rows = rows.take(order, axis=0)
    group_starts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
    source_counts = np.bincount(source_ranks)[source_ranks[order]]
    workspace = np.empty((2, len(rows)), np.int64)
    for first in range(0, len(group_starts) - 1, _ROWS_PER_PIECE):
        starts = group_starts[first : first + _ROWS_PER_PIECE + 1]
        chosen = np.empty(len(starts) - 1, np.int64)
        _choose_commonest_links(source, rows, starts, chosen, *workspace)
        spans, together = rows.take(chosen, axis=0), np.diff(starts)
        of_target, of_source = spans[:, _TARGET_COUNT], source_counts[chosen]
        scores = [
            together / of_target,
            _products(source.weights, spans, SOURCE_START),
            together / of_source,
            _products(target.weights, spans, TARGET_START),
        ]
        yield ScoredPhrases(spans, np.column_stack(scores), np.column_stack([of_target, of_source, together]))


def _products(weights: Floats, spans: Ints, start_column: int) -> Floats:
    """Find one side's lexical weights. All the links of a phrase's words are inside its pair."""
    products = np.ones(len(spans))
    _multiply(weights, spans, start_column, products)
    return products


@kernel
def _multiply(weights: Floats, spans: Matrix[np.int64], start_column: int, products: Floats) -> None:
    for row in range(len(spans)):
        for token in range(spans[row, start_column], spans[row, start_column + 1]):
            products[row] *= weights[token]


@kernel
def _choose_commonest_links(
    source: LinkedSide, spans: Matrix[np.int64], group_starts: Ints, chosen: Ints, ways: Ints, counts: Ints
) -> None:
    """Choose a row with the commonest links in each group. Of equals, take the links that sort first.

    `ways` and `counts` are a workspace, for a row with each distinct set of links and how often it is seen.
    """
    for group in range(len(chosen)):
        size = 0
        for row in range(group_starts[group], group_starts[group + 1]):
            way = 0
            while way < size and _compare_links(source, spans[ways[way]], spans[row]):
                way += 1
            if way == size:
                ways[way], counts[way], size = row, 0, size + 1
            counts[way] += 1
        best = 0
        for way in range(1, size):
            lead = counts[way] - counts[best]
            if lead > 0 or (lead == 0 and _compare_links(source, spans[ways[way]], spans[ways[best]]) < 0):
                best = way
        chosen[group] = ways[best]


@inline
def _compare_links(source: LinkedSide, ours: Ints, theirs: Ints) -> int:
    """Compare the sorted lists of links of two places of one pair of phrases. Negative means ours is less."""
    link_starts, partners = source.link_starts, source.partners
    for i in range(ours[SOURCE_STOP] - ours[SOURCE_START]):
        our_token, their_token = ours[SOURCE_START] + i, theirs[SOURCE_START] + i
        our, their = link_starts[our_token], link_starts[their_token]
        while our < link_starts[our_token + 1] and their < link_starts[their_token + 1]:
            difference = (partners[our] - ours[TARGET_START]) - (partners[their] - theirs[TARGET_START])
            if difference:
                return int(difference)
            our, their = our + 1, their + 1
        # If only one has a further link from this word, that sorts first, unless the other list has ended.
        if our < link_starts[our_token + 1]:
            return -1 if their < link_starts[theirs[SOURCE_STOP]] else 1
        if their < link_starts[their_token + 1]:
            return 1 if our < link_starts[ours[SOURCE_STOP]] else -1
    return 0
