"""Fitting a hidden Markov model to unlabelled text by EM, starting with a state for each word class."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints, UInt32s
from wordkin.core.kernel import kernel
from wordkin.core.threads import slices
from wordkin.loglinear.chain import Chain, empty_chain, forward_backward, set_moves
from wordkin.loglinear.objective import NEVER
from wordkin.loglinear.rows import empty_rows, scale
from wordkin.tagging.hmm import Tallies, log_transitions
from wordkin.text.columns import Sentences

_DOUBT = 0.1
"""The share of a word's count that starts in other states. EM never revives a count of 0."""
_WORK_PER_CALL = 200_000_000


class _Step(NamedTuple):
    log_emissions: Float32s
    scores: Float32s
    emissions: Floats
    transitions: Floats


def softened(hard: Tallies) -> Tallies:
    of_words, of_states = hard.emissions.sum(axis=1, keepdims=True), hard.emissions.sum(axis=0)
    spread = of_words * of_states / of_states.sum()
    transitions = (
        hard.transitions + _DOUBT * hard.transitions.sum(axis=1, keepdims=True) * of_states / of_states.sum()
    )
    return Tallies(hard.words, (1 - _DOUBT) * hard.emissions + _DOUBT * spread, transitions)


def baum_welch(sentences: Sentences, tallies: Tallies, allowed: Float32s) -> Iterator[tuple[float, Tallies]]:
    """For ever: the log likelihood under the model that the tallies make, and the tallies that it expects."""
    states, lengths = tallies.emissions.shape[1], np.diff(sentences.starts)
    chain, scores = empty_chain(states, lengths.max()), empty_rows(lengths.max(), states)
    log_emissions = empty_rows(len(tallies.words), states) + np.float32(NEVER)
    costs = lengths * allowed.size
    while True:
        log_emissions[:, :states] = np.log(tallies.emissions / tallies.emissions.sum(axis=0) + 1e-30)
        transitions = log_transitions(tallies.transitions, allowed, smoothing=1e-9).clip(NEVER)
        step = _Step(
            log_emissions, scores, np.zeros_like(tallies.emissions), np.zeros_like(tallies.transitions)
        )
        likelihood = set_moves(chain, transitions, allowed) * (sentences.tokens + len(lengths))
        for part in slices(costs, range(0, int(costs.sum()), _WORK_PER_CALL)):
            starts = sentences.starts[part.start : part.stop + 1]
            likelihood += _expect(step, chain, sentences.columns[0].numbers, starts)
        tallies = Tallies(tallies.words, step.emissions, step.transitions)
        yield likelihood, tallies


@kernel
def _expect(step: _Step, chain: Chain, words: UInt32s, starts: Ints) -> float:
    likelihood, states = 0.0, step.emissions.shape[1]
    for sentence in range(len(starts) - 1):
        own = words[starts[sentence] : starts[sentence + 1]]
        for position, word in enumerate(own):
            scale(step.log_emissions[word], 1, step.scores[position])
        likelihood += forward_backward(chain, step.scores[: len(own)])
        for position, word in enumerate(own):
            for state in range(states):
                step.emissions[word, state] += step.scores[position, state]
        for row in range(len(step.transitions)):
            for state in range(states):
                step.transitions[row, state] += chain.pairs[row, state]
    return likelihood
