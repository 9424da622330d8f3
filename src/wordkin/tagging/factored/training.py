"""Training a factored CRF by AdaGrad, on lattices that the model so far has pruned."""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, UInt32s
from wordkin.core.progress import OnProgress, Progress
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.keys import KeyTable, mixed
from wordkin.loglinear.features import Features, add_up
from wordkin.loglinear.objective import short_calls
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import FeatureSet, Tokens
from wordkin.loglinear.sparse import sparse_scorer
from wordkin.loglinear.training import frequent_features
from wordkin.tagging.factored.chain import CandidateMarginals, candidate_marginals, empty_marginals
from wordkin.tagging.factored.model import FactoredCrf
from wordkin.tagging.factored.pruning import (
    MOST_CANDIDATES,
    Candidates,
    PruningWorkspace,
    empty_candidates,
    prune,
    pruning_workspace,
    span_of,
)
from wordkin.tagging.factored.tag_set import tag_set_of
from wordkin.text.columns import Column

_LONGEST_SEQUENCE = 200
"""A longer sentence is cut, since the weights change only between sequences."""
_MOST_WEIGHTS = 50_000_000
"""The rarest features are dropped until their weights are no more than this."""
_NEGLIGIBLE = 0.01
"""An error that is no larger than this changes no weight."""


class FactoredSettings(NamedTuple):
    """The hyperparameters of a factored CRF."""

    epochs: int = 15
    dropout: float = 0.3
    """This share of the features is hidden in each pass."""
    margin: float = 3.0
    """The right tag must win by so much."""
    rate: float = 0.1
    transition_rate: float = 0.03
    initial_accumulator: float = 0.3
    beam: float = 9.0
    least_weight: float = 0.05
    """Smaller weights are left out of the finished model."""


class _TaggedSequences(NamedTuple):
    """The training data."""

    features: Features
    tags: UInt32s
    starts: Ints
    """Sequence s is the tokens from starts[s] up to starts[s + 1]."""
    tag_parts: Features


class _Parameters(NamedTuple):
    """A table of weights with a column for each part, and the sum of each weight's squared gradients."""

    weights: Float32s
    accumulators: Float32s


class _SequenceWorkspace(NamedTuple):
    """The arrays in which the errors of one sequence are worked out."""

    kept: Features
    """These are the features that dropout has left."""
    part_scores: Float32s
    pruning: PruningWorkspace
    candidates: Candidates
    right: Ints
    """This has the place of each token's right tag among its candidates."""
    marginals: CandidateMarginals
    errors: Float32s
    """This row of errors, one for each part, is all zeros between tokens."""
    wrong_parts: UInt32s


def fit_factored(
    tokens: Tokens,
    tags: Column,
    templates: FeatureSet,
    settings: FactoredSettings,
    *,
    seed: int,
    progress: OnProgress,
) -> FactoredCrf:
    """Train a factored CRF on some tokens, all of which have tags."""
    tag_set = tag_set_of(tags.counts())
    parts = len(tag_set.parts)
    features, table = _features_that_fit(tokens, templates, parts)
    data = _TaggedSequences(
        features,
        tag_set.numbers_of(tags).numbers,
        _sequence_starts(tokens.sentences.starts),
        tag_set.tag_parts,
    )
    emissions, transitions = (_new_parameters(rows, parts, settings) for rows in (len(table) + 1, parts))
    work, random = _workspace_for(data, parts), np.random.default_rng(seed)
    costs = np.diff(features.starts[data.starts]) * parts + np.diff(data.starts) * len(data.tag_parts.rows)
    for done in range(1, settings.epochs + 1):
        order, salt = random.permutation(len(costs)), int(random.integers(2**62))
        for some in short_calls(costs[order]):
            _learn(data, emissions, transitions, work, order[some], settings, salt)
        progress(Progress("Training", done / settings.epochs, f"pass {done}"))
    weights = emissions.weights
    del emissions, data, features
    weights *= 1 - settings.dropout  # From now on, no feature is hidden.
    return FactoredCrf(
        tag_set, sparse_scorer(templates, table, weights, settings.least_weight), transitions.weights
    )


def _features_that_fit(tokens: Tokens, templates: FeatureSet, parts: int) -> tuple[Features, KeyTable]:
    """Extract the features, and drop the rarest of them if their weights would take too much memory."""
    table = KeyTable()
    features = templates.of(tokens, table.add)
    counts, most = np.sort(np.bincount(features.rows))[::-1], _MOST_WEIGHTS // parts
    return frequent_features(features, table, cutoff=int(counts[most]) + 1 if most < len(counts) else 1)


def _sequence_starts(starts: Ints) -> Ints:
    """Cut the long sentences, and leave out the empty ones."""
    long = np.flatnonzero(np.diff(starts) > _LONGEST_SEQUENCE)
    cuts = [np.arange(starts[each], starts[each + 1], _LONGEST_SEQUENCE) for each in long]
    return np.unique(np.concatenate([starts, *cuts]))


def _new_parameters(rows: int, parts: int, settings: FactoredSettings) -> _Parameters:
    parameters = _Parameters(zero_rows(rows, parts), zero_rows(rows, parts))
    parameters.accumulators[:] = settings.initial_accumulator
    return parameters


def _workspace_for(data: _TaggedSequences, parts: int) -> _SequenceWorkspace:
    tokens = int(np.diff(data.starts).max())
    entries = int(np.diff(data.features.starts[data.starts]).max()) + 1
    return _SequenceWorkspace(
        kept=Features(np.zeros(tokens + 1, np.int64), np.empty(entries, np.uint32), data.features.values),
        part_scores=zero_rows(tokens, parts),
        pruning=pruning_workspace(len(data.tag_parts.starts) - 1, parts),
        candidates=empty_candidates(tokens),
        right=np.empty(tokens, np.int64),
        marginals=empty_marginals(tokens),
        errors=np.zeros(parts, np.float32),
        wrong_parts=np.empty(parts, np.uint32),
    )


@kernel
def _learn(
    data: _TaggedSequences,
    emissions: _Parameters,
    transitions: _Parameters,
    work: _SequenceWorkspace,
    order: Ints,
    settings: FactoredSettings,
    salt: int,
) -> None:
    """Take a step on each of the sequences in `order`."""
    for sequence in order:
        start, stop = data.starts[sequence], data.starts[sequence + 1]
        part_scores = work.part_scores[: stop - start]
        _hide_features(data.features, start, stop, work.kept, settings.dropout, salt)
        add_up(work.kept, emissions.weights, part_scores)
        prune(data.tag_parts, part_scores, settings.beam, work.pruning, work.candidates)
        for token in range(stop - start):
            _admit_right_tag(data.tag_parts, work, token, data.tags[start + token], settings.margin)
        candidate_marginals(
            data.tag_parts, transitions.weights, work.candidates, stop - start, work.marginals
        )
        for token in range(stop - start):
            _update_emissions(data.tag_parts, emissions, work, token, settings.rate)
            if token:
                _update_transitions(data.tag_parts, transitions, work, token, settings.transition_rate)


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
def _admit_right_tag(
    tag_parts: Features, work: _SequenceWorkspace, token: int, tag: int, margin: float
) -> None:
    """Make sure that the right tag is among a token's candidates, and take the margin off its score."""
    counts, tags, scores = work.candidates
    place = 0
    while place < min(counts[token], MOST_CANDIDATES - 1) and tags[token, place] != tag:
        place += 1
    counts[token] = max(counts[token], place + 1)
    work.right[token], tags[token, place], scores[token, place] = place, tag, -margin
    for part in tag_parts.rows[span_of(tag_parts, tag)]:
        scores[token, place] += work.part_scores[token, part]


@inline
def _update_emissions(
    tag_parts: Features, emissions: _Parameters, work: _SequenceWorkspace, token: int, rate: float
) -> None:
    """Update a token's features, whose errors are the expected counts of the parts less the right ones."""
    probabilities, right = work.marginals.single[token], work.right[token]
    if probabilities[right] > 1 - _NEGLIGIBLE:
        return
    for y in range(work.candidates.counts[token]):
        for part in tag_parts.rows[span_of(tag_parts, work.candidates.tags[token, y])]:
            work.errors[part] += probabilities[y] - (y == right)
    rows = work.kept.rows[work.kept.starts[token] : work.kept.starts[token + 1]]
    _update_rows(emissions, rows, work, rate)


@inline
def _update_transitions(
    tag_parts: Features, transitions: _Parameters, work: _SequenceWorkspace, token: int, rate: float
) -> None:
    """Update the transitions into a token, from the parts of each candidate of the token before."""
    counts, tags, _ = work.candidates
    for x in range(counts[token - 1]):
        is_wrong = False
        for y in range(counts[token]):
            error = work.marginals.pairs[token, x, y] - (
                x == work.right[token - 1] and y == work.right[token]
            )
            if abs(error) > _NEGLIGIBLE:
                is_wrong = True
                for part in tag_parts.rows[span_of(tag_parts, tags[token, y])]:
                    work.errors[part] += error
        if is_wrong:
            _update_rows(transitions, tag_parts.rows[span_of(tag_parts, tags[token - 1, x])], work, rate)


@inline
def _update_rows(parameters: _Parameters, rows: UInt32s, work: _SequenceWorkspace, rate: float) -> None:
    """Move some rows of weights against the errors in the workspace, few of which matter, and clear those."""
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
