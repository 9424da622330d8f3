"""AdaGrad's step for a factored CRF, on a lattice that the weights so far have pruned.

The errors of a token are the expected count of each part, less 1 for the parts of the right tag. All but a
few are zero, so a step changes only a few weights of each feature.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.keys import mixed
from wordkin.loglinear.features import NO_VALUES, Features, add_up, prefetch_rows
from wordkin.loglinear.rows import zero_rows
from wordkin.tagging.factored.chain import (
    CandidateMarginals,
    FactoredChain,
    candidate_marginals,
    empty_marginals,
    factored_chain,
)
from wordkin.tagging.factored.pruning import (
    MOST_CANDIDATES,
    Candidates,
    PruningWorkspace,
    empty_candidates,
    prune,
    pruning_workspace,
    span_of,
)

_RATE, _TRANSITION_RATE = 0.1, 0.03
"""Transitions learn slowly, or they would take over the work of the features, by which tags are pruned."""
_INITIAL_ACCUMULATOR = 0.3
_BEAM = 10.0
"""A tag is pruned if it loses to the best one by the margin and this much more."""
_PARTS_PER_MARGIN = 4
"""A tag that differs from the right one in so many parts must lose by a second margin."""
_NEGLIGIBLE = 0.005
"""An error that is no larger than this changes no weight."""


class TaggedSequences(NamedTuple):
    """The training data."""

    features: Features
    tags: UInt32s
    starts: Ints
    """Sequence s is the tokens from starts[s] up to starts[s + 1]. None is empty."""
    tag_parts: Features


class Parameters(NamedTuple):
    """A table of weights with a column for each part, and the sum of each weight's squared gradients."""

    weights: Matrix[np.float32]
    accumulators: Matrix[np.float32]


class SequenceWorkspace(NamedTuple):
    """The arrays in which the errors of one sequence are worked out."""

    kept: Features
    """These are the features that dropout has left."""
    part_scores: Matrix[np.float32]
    pruning: PruningWorkspace
    candidates: Candidates
    right: Ints
    """This has the place of each token's right tag among its candidates."""
    chain: FactoredChain
    marginals: CandidateMarginals
    errors: Float32s
    """This row, with an error for each part, is all zeros between uses."""
    wrong_parts: UInt32s


def new_parameters(rows: int, parts: int) -> Parameters:
    """Allocate weights that are all zero."""
    parameters = Parameters(zero_rows(rows, parts), zero_rows(rows, parts))
    parameters.accumulators[:] = _INITIAL_ACCUMULATOR
    return parameters


def workspace_for(data: TaggedSequences, transitions: Float32s) -> SequenceWorkspace:
    """Allocate a workspace for the longest sequence."""
    tokens, parts = int(np.diff(data.starts).max()), len(transitions)
    entries = int(np.diff(data.features.starts[data.starts]).max()) + 1
    return SequenceWorkspace(
        kept=Features(np.zeros(tokens + 1, np.int64), np.empty(entries, np.uint32), NO_VALUES),
        part_scores=zero_rows(tokens, parts),
        pruning=pruning_workspace(len(data.tag_parts.starts) - 1, parts),
        candidates=empty_candidates(tokens),
        right=np.empty(tokens, np.int64),
        chain=factored_chain(data.tag_parts, transitions),
        marginals=empty_marginals(tokens),
        errors=np.zeros(parts, np.float32),
        wrong_parts=np.empty(parts, np.uint32),
    )


@kernel
def learn(
    data: TaggedSequences,
    emissions: Parameters,
    transitions: Parameters,
    work: SequenceWorkspace,
    order: Ints,
    dropout: float,
    margin: float,
    salt: int,
) -> None:
    """Take a step on each of the sequences in `order`."""
    for sequence in order:
        start, stop = data.starts[sequence], data.starts[sequence + 1]
        part_scores = work.part_scores[: stop - start]
        _hide_features(data.features, start, stop, work.kept, dropout, salt)
        add_up(work.kept, emissions.weights, part_scores)
        prune(data.tag_parts, part_scores, _BEAM + margin, work.pruning, work.candidates)
        for token in range(stop - start):
            _admit_right_tag(data.tag_parts, work, token, data.tags[start + token])
            _add_margins(data.tag_parts, work, token, margin)
        candidate_marginals(work.chain, work.candidates, stop - start, work.marginals)
        for token in range(stop - start):
            _update_emissions(data.tag_parts, emissions, work, token)
            if token:
                _update_transitions(data.tag_parts, transitions, work, token)


@inline
def _hide_features(
    features: Features, start: int, stop: int, kept: Features, dropout: float, salt: int
) -> None:
    """Copy the known features of some tokens to `kept`, without those that a hash with `salt` drops."""
    count, threshold = 0, np.uint64(dropout * 2.0**64)
    for token in range(start, stop):
        for entry in range(features.starts[token], features.starts[token + 1]):
            kept.rows[count] = row = features.rows[entry]
            count += (mixed(np.uint64(salt), np.uint64(entry)) >= threshold) & (row != 0)
        kept.starts[token - start + 1] = count


@inline
def _admit_right_tag(tag_parts: Features, work: SequenceWorkspace, token: int, tag: int) -> None:
    """Find the right tag among a token's candidates, or else make it the last of them."""
    counts, tags, scores = work.candidates
    place = 0
    while place < min(counts[token], MOST_CANDIDATES - 1) and tags[token, place] != tag:
        place += 1
    counts[token] = max(counts[token], place + 1)
    work.right[token], tags[token, place], scores[token, place] = place, tag, 0
    for part in tag_parts.rows[span_of(tag_parts, tag)]:
        scores[token, place] += work.part_scores[token, part]


@inline
def _add_margins(tag_parts: Features, work: SequenceWorkspace, token: int, margin: float) -> None:
    """Give a token's wrong candidates a head start, which grows with the number of parts that are wrong."""
    counts, tags, scores = work.candidates
    right_parts, is_right = tag_parts.rows[span_of(tag_parts, tags[token, work.right[token]])], work.errors
    for part in right_parts:
        is_right[part] = 1
    for y in range(counts[token]):
        differences = len(right_parts)
        for part in tag_parts.rows[span_of(tag_parts, tags[token, y])]:
            differences += -1 if is_right[part] else 1
        scores[token, y] += margin * ((y != work.right[token]) + differences / _PARTS_PER_MARGIN)
    for part in right_parts:
        is_right[part] = 0


@inline
def _update_emissions(
    tag_parts: Features, emissions: Parameters, work: SequenceWorkspace, token: int
) -> None:
    """Update the weights of the features that a token has kept."""
    probabilities, right = work.marginals.single[token], work.right[token]
    if probabilities[right] > 1 - _NEGLIGIBLE:
        return
    for y in range(work.candidates.counts[token]):
        for part in tag_parts.rows[span_of(tag_parts, work.candidates.tags[token, y])]:
            work.errors[part] += probabilities[y] - (y == right)
    rows = work.kept.rows[work.kept.starts[token] : work.kept.starts[token + 1]]
    prefetch_rows(emissions.accumulators, rows)
    _update_rows(emissions, rows, work, _RATE)


@inline
def _update_transitions(
    tag_parts: Features, transitions: Parameters, work: SequenceWorkspace, token: int
) -> None:
    """Update the transitions into a token, from the parts of each candidate of the token before."""
    counts, tags, _ = work.candidates
    for x in range(counts[token - 1]):
        is_wrong, right = False, work.right[token] if x == work.right[token - 1] else -1
        for y in range(counts[token]):
            error = work.marginals.pairs[token, x, y] - (y == right)
            if abs(error) > _NEGLIGIBLE:
                is_wrong = True
                for part in tag_parts.rows[span_of(tag_parts, tags[token, y])]:
                    work.errors[part] += error
        if is_wrong:
            rows = tag_parts.rows[span_of(tag_parts, tags[token - 1, x])]
            _update_rows(transitions, rows, work, _TRANSITION_RATE)


@inline
def _update_rows(parameters: Parameters, rows: UInt32s, work: SequenceWorkspace, rate: float) -> None:
    """Move some rows of weights against the errors in the workspace, and clear those."""
    count = 0
    for part in range(len(work.errors)):
        work.wrong_parts[count] = part
        count += abs(work.errors[part]) > _NEGLIGIBLE
    for row in rows:
        weights, accumulators = parameters.weights[row], parameters.accumulators[row]
        for part in work.wrong_parts[:count]:
            error = work.errors[part]
            accumulators[part] += error * error
            weights[part] -= np.float32(rate) * error / math.sqrt(accumulators[part])
    for part in range(len(work.errors)):
        work.errors[part] = 0
