"""All four kinds of tagger are decoded here, from their scores alone.

A path scores transitions[START, y0] + scores[0, y0] + transitions[y0, y1] + ... + transitions[STOP, yn].
Minus infinity rules a state or a transition out. Rows are padded, as in `loglinear`.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints, Matrix
from wordkin.core.threads import slices
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.hints import either
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.chain import START, STOP
from wordkin.text.columns import longest_of

_WORK_PER_CALL = 200_000_000
_SMALLEST_SAFE = 1e-250


class Lattice(NamedTuple):
    """A lattice has the score of each state at each token, and the score of each transition."""

    scores: Matrix[np.float32]
    starts: Ints
    """Sentence s is the rows of `scores` from `starts[s]` up to `starts[s + 1]`."""
    transitions: Matrix[np.float32]

    @property
    def states(self) -> int:
        """This is the number of states."""
        return len(self.transitions) - 2

    def parts(self) -> Iterator[tuple[slice, "Lattice"]]:
        """Yield runs of sentences that are short enough for one call of a kernel."""
        if len(self.scores) * self.transitions.size <= _WORK_PER_CALL:
            yield slice(None), self
            return
        costs = np.diff(self.starts) * self.transitions.size
        for part in slices(costs, range(_WORK_PER_CALL, int(costs.sum()), _WORK_PER_CALL)):
            yield part, self._replace(starts=self.starts[part.start : part.stop + 1])


class Marginals(NamedTuple):
    """These are the results of the forward-backward algorithm."""

    probabilities: Matrix[np.float64]
    """This has a row for each token, with the probability of each state."""
    log_totals: Floats
    """For each sentence, this is the log of the sum over its paths of exp(score)."""


def best_paths(lattice: Lattice) -> Ints:
    """Find each token's state by Viterbi's algorithm. A sentence that has no path gets -1 throughout."""
    path = np.empty(len(lattice.scores), np.int64)
    best = np.empty((longest_of(lattice.starts), lattice.scores.shape[1]), np.float32)
    for _, part in lattice.parts():
        _viterbi(part, best, path)
    return path


def marginals(lattice: Lattice) -> Marginals:
    """Run the forward-backward algorithm on every sentence."""
    result = Marginals(np.empty((len(lattice.scores), lattice.states)), np.zeros(len(lattice.starts) - 1))
    square = lattice.transitions[:START, : lattice.states].astype(np.float64)
    onward, backward = _ScaledTransitions.of(square), _ScaledTransitions.of(square.T.copy())
    rows = np.empty((2, lattice.states))
    for sentences, part in lattice.parts():
        _forward_backward(
            part, onward, backward, rows, result._replace(log_totals=result.log_totals[sentences])
        )
    return result


def steps_back(lattice: Lattice, path: Ints) -> Floats:
    """Work out P(state t - 1 is path[t - 1] | state t is path[t]) at each token. A sentence's first has 1."""
    onward = _ScaledTransitions.of(lattice.transitions[:START, : lattice.states].astype(np.float64))
    rows, result = np.empty((2, lattice.states)), np.ones(len(path))
    for _, part in lattice.parts():
        _steps_back(part, onward, path, rows, result)
    return result


def ranked_paths(scores: Float32s, transitions: Float32s, most: int) -> Iterator[tuple[float, list[int]]]:
    """Yield the best paths through one sentence, with their scores.

    Each leaves an earlier one at some position, and from there takes the best way back to the start.
    """
    if not len(scores):
        yield 0.0, []
        return
    states = len(transitions) - 2
    own, moves = scores[:, :states].astype(np.float64), transitions[:, :states].astype(np.float64)
    best = own + moves[START]
    for position in range(1, len(own)):
        best[position] = own[position] + (best[position - 1, :, None] + moves[:START]).max(axis=0)
    ties, ending = count(), best[-1] + moves[STOP]
    waiting = [
        (-score, next(ties), [state]) for state, score in enumerate(ending.tolist()) if score > -math.inf
    ]
    heapq.heapify(waiting)
    for left in reversed(range(most)):
        if not waiting:
            return
        cost, _, backwards = heapq.heappop(waiting)
        regrets = np.full(best.shape, math.inf)
        for position in reversed(range(len(own) - len(backwards))):
            choices = best[position] + moves[:START, backwards[-1]]
            backwards.append(state := int(choices.argmax()))
            regrets[position] = choices[state] - choices
            regrets[position, state] = math.inf
        yield -cost, backwards[::-1]
        for place in regrets.ravel().argsort(kind="stable")[:left].tolist():
            position, state = divmod(place, states)
            if (regret := float(regrets[position, state])) < math.inf:
                heapq.heappush(
                    waiting, (cost + regret, next(ties), [*backwards[: len(own) - 1 - position], state])
                )
        waiting = heapq.nsmallest(left, waiting)


def lattice_for(model: str, scores: Float32s, starts: Ints, transitions: Float32s) -> Lattice:
    """Make a model's lattice. In an MEMM each step is a log probability given the state before.

    The log partition function of a step depends only on that state, so it comes off that state's score.
    """
    lattice = Lattice(scores, starts, transitions)
    if model == "memm":
        backward = _ScaledTransitions.of(
            transitions[:START, : lattice.states].T.astype(np.float64, order="C")
        )
        for _, part in lattice.parts():
            _normalise_locally(part, backward, np.empty((2, lattice.states)))
    return lattice


class _ScaledTransitions(NamedTuple):
    """These are the transitions between states, both as logs and as factors that cannot overflow."""

    logs: Matrix[np.float64]
    factors: Matrix[np.float64]
    """These are exp(logs - top)."""
    top: float

    @staticmethod
    def of(logs: Floats) -> "_ScaledTransitions":
        top = float(max(logs.max(), 0))
        return _ScaledTransitions(logs, np.exp(logs - top), top)


@kernel
def _viterbi(lattice: Lattice, best: Matrix[np.float32], path: Ints) -> None:
    for sentence in range(len(lattice.starts) - 1):
        span = slice(lattice.starts[sentence], lattice.starts[sentence + 1])
        _fill_best(lattice.scores[span], lattice.transitions, best)
        _trace_back(best, lattice.transitions, path[span])


@inline
def _fill_best(scores: Float32s, transitions: Float32s, best: Float32s) -> None:
    """best[t, y] = scores[t, y] + max over x of (best[t - 1, x] + transitions[x, y]), less a constant."""
    top = 0.0
    for position in range(len(scores)):
        tops = lanes.repeat_short(-1e30)
        for first in range(0, scores.shape[1], SHORT):
            ways = lanes.load_short(transitions[START], first)
            if position:
                ways, before = lanes.repeat_short(-math.inf), best[position - 1]
                for previous in range(len(transitions) - 2):
                    ways = lanes.maximum(
                        ways, lanes.load_short(transitions[previous], first) + before[previous]
                    )
            ways = ways - top + lanes.load_short(scores[position], first)
            lanes.store(best[position], first, ways)
            tops = lanes.maximum(tops, ways)
        top = lanes.largest(tops)


@inline
def _trace_back(best: Float32s, transitions: Float32s, path: Ints) -> None:
    for position in range(len(path) - 1, -1, -1):
        onward = transitions[STOP] if position == len(path) - 1 else transitions[:, path[position + 1]]
        choice, top = -1, np.float32(-math.inf)
        for state in range(len(transitions) - 2):
            score = best[position, state] + onward[state]
            choice, top = either(score > top, state, choice), max(top, score)
        path[position] = choice
        if choice < 0:
            path[:] = -1
            return


@kernel
def _forward_backward(
    lattice: Lattice,
    onward: _ScaledTransitions,
    backward: _ScaledTransitions,
    rows: Matrix[np.float64],
    result: Marginals,
) -> None:
    """forward[t, y] = scores[t, y] + log sum over x of exp(forward[t - 1, x] + transitions[x, y])."""
    behind, ahead, states = rows[0], rows[1], rows.shape[1]
    for sentence in range(len(lattice.starts) - 1):
        span = slice(lattice.starts[sentence], lattice.starts[sentence + 1])
        scores, forward = lattice.scores[span], result.probabilities[span]
        for position in range(len(scores)):
            if position:
                _log_product(forward[position - 1], onward, behind)
            for state in range(states):
                way = behind[state] if position else lattice.transitions[START, state]
                forward[position, state] = way + scores[position, state]
        for state in range(states):
            behind[state] = lattice.transitions[STOP, state]
        if len(scores):
            result.log_totals[sentence] = _log_dot(forward[-1], behind)
        for position in range(len(scores) - 1, -1, -1):
            for state in range(states):
                ahead[state] = behind[state] + scores[position, state]
                log_share = forward[position, state] + behind[state] - result.log_totals[sentence]
                forward[position, state] = math.exp(min(log_share, 0))
            _log_product(ahead, backward, behind)


@kernel
def _steps_back(
    lattice: Lattice, onward: _ScaledTransitions, path: Ints, rows: Matrix[np.float64], result: Floats
) -> None:
    """P(x at t - 1 | y at t) is in proportion to exp(forward[t - 1, x] + transitions[x, y])."""
    forward, ways = rows[0], rows[1]
    for sentence in range(len(lattice.starts) - 1):
        for token in range(lattice.starts[sentence], lattice.starts[sentence + 1]):
            is_first = token == lattice.starts[sentence]
            if not is_first:
                _log_product(forward, onward, ways)
                previous, own = path[token - 1], path[token]
                result[token] = math.exp(min(forward[previous] + onward.logs[previous, own] - ways[own], 0))
            for state in range(len(forward)):
                way = lattice.transitions[START, state] if is_first else ways[state]
                forward[state] = way + lattice.scores[token, state]


@kernel
def _normalise_locally(lattice: Lattice, backward: _ScaledTransitions, rows: Matrix[np.float64]) -> None:
    """Take the log partition function of each step of an MEMM off the score of the state before it."""
    log_totals, ahead = rows[0], rows[1]
    for sentence in range(len(lattice.starts) - 1):
        scores = lattice.scores[lattice.starts[sentence] : lattice.starts[sentence + 1]]
        for position in range(1, len(scores)):
            for state in range(len(ahead)):
                ahead[state] = scores[position, state]
            _log_product(ahead, backward, log_totals)
            for state in range(len(ahead)):
                scores[position - 1, state] -= log_totals[state]


@inline
def _log_product(logs: Floats, moves: _ScaledTransitions, result: Floats) -> None:
    """result[y] = log sum over x of exp(logs[x] + moves.logs[x, y]), scaled where that is safe."""
    top = -1e300
    for state in range(len(logs)):
        top, result[state] = max(top, logs[state]), 0
    for previous in range(len(logs)):
        share, factors = math.exp(logs[previous] - top), moves.factors[previous]
        for state in range(len(result)):
            result[state] += share * factors[state]
    for state in range(len(result)):
        is_safe = result[state] > _SMALLEST_SAFE
        result[state] = (
            top + moves.top + math.log(result[state]) if is_safe else _log_dot(logs, moves.logs[:, state])
        )


@inline
def _log_dot(left: Floats, right: Floats) -> float:
    """Return the log of the sum of exp(left + right)."""
    top, total = -math.inf, 0.0
    for state in range(len(left)):
        top = max(top, left[state] + right[state])
    if top == -math.inf:
        return top
    for state in range(len(left)):
        total += math.exp(left[state] + right[state] - top)
    return top + math.log(total)
