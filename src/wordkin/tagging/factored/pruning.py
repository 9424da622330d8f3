"""The coarse pass, which keeps the few tags that score best at each token without regard to transitions."""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.features import Features

MOST_CANDIDATES = 8


class Candidates(NamedTuple):
    """The tags that are left at each token, with the best first."""

    counts: Ints
    """Each token has so many candidates, which is at least one."""
    tags: Matrix[np.int64]
    scores: Matrix[np.float32]


class PruningWorkspace(NamedTuple):
    """The scores of `SHORT` tokens at a time, with a lane for each token."""

    of_parts: Float32s
    of_tags: Float32s
    floors: Float32s
    """A tag must score more than this to become a candidate."""


def empty_candidates(tokens: int) -> Candidates:
    """Allocate the candidates of so many tokens."""
    shape = tokens, MOST_CANDIDATES
    return Candidates(np.empty(tokens, np.int64), np.empty(shape, np.int64), np.empty(shape, np.float32))


def pruning_workspace(tags: int, parts: int) -> PruningWorkspace:
    """Allocate a workspace for so many tags and parts."""
    return PruningWorkspace(*(np.empty(rows * SHORT, np.float32) for rows in (parts, tags, 1)))


@inline
def span_of(tag_parts: Features, tag: int) -> slice:
    """Find where `tag_parts.rows` has the parts of a tag."""
    return slice(tag_parts.starts[tag], tag_parts.starts[tag + 1])


@kernel
def prune(
    tag_parts: Features,
    part_scores: Matrix[np.float32],
    beam: float,
    work: PruningWorkspace,
    kept: Candidates,
) -> None:
    """Keep the best tags of each token, of those that score within `beam` of the very best."""
    for first in range(0, len(part_scores), SHORT):
        _score_tags(tag_parts, part_scores[first : first + SHORT], beam, work)
        tokens = min(SHORT, len(part_scores) - first)
        for lane in range(tokens):
            kept.counts[first + lane] = 0
        for tag in range(len(tag_parts.starts) - 1):
            if (
                lanes.largest(lanes.load_short(work.of_tags, tag * SHORT) - lanes.load_short(work.floors, 0))
                < 0
            ):
                continue
            for lane in range(tokens):
                score, floor = work.of_tags[tag * SHORT + lane], work.floors[lane]
                if score >= floor:
                    work.floors[lane] = max(floor, _insert(kept, first + lane, tag, score))


@inline
def _score_tags(tag_parts: Features, part_scores: Float32s, beam: float, work: PruningWorkspace) -> None:
    """Add up the parts of every tag, for up to `SHORT` tokens. Spare lanes get floors that no tag reaches."""
    for lane in range(SHORT):
        scores = part_scores[min(lane, len(part_scores) - 1)]
        for part in range(len(work.of_parts) // SHORT):
            work.of_parts[part * SHORT + lane] = scores[part]
    tops = lanes.repeat_short(-math.inf)
    for tag in range(len(tag_parts.starts) - 1):
        total = lanes.repeat_short(0)
        for entry in range(tag_parts.starts[tag], tag_parts.starts[tag + 1]):
            total = total + lanes.load_short(work.of_parts, tag_parts.rows[np.uint64(entry)] * SHORT)
        lanes.store(work.of_tags, tag * SHORT, total)
        tops = lanes.maximum(tops, total)
    lanes.store(work.floors, 0, tops - beam)
    for lane in range(len(part_scores), SHORT):
        work.floors[lane] = math.inf


@inline
def _insert(kept: Candidates, token: int, tag: int, score: float) -> float:
    """Put a tag in its place among a token's candidates. Return the score that a further one must beat."""
    tags, scores, place = kept.tags[token], kept.scores[token], kept.counts[token]
    kept.counts[token] = min(place + 1, MOST_CANDIDATES)
    while place > 0 and scores[place - 1] < score:
        if place < MOST_CANDIDATES:
            tags[place], scores[place] = tags[place - 1], scores[place - 1]
        place -= 1
    if place < MOST_CANDIDATES:
        tags[place], scores[place] = tag, score
    return scores[-1] if kept.counts[token] == MOST_CANDIDATES else -math.inf
