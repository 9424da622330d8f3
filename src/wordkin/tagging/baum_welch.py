"""Fitting a hidden Markov model by EM, to text that has no labels or has only some."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix, UInt32s
from wordkin.core.threads import slices
from wordkin.kernels.decorators import kernel
from wordkin.loglinear.chain import Chain, empty_chain, forward_backward, set_transitions
from wordkin.loglinear.rows import NEVER, scale, zero_rows
from wordkin.tagging.hmm import EmissionModel
from wordkin.tagging.hmm_training import HmmCounts, count_states, log_transitions
from wordkin.tagging.states import TaggingTask
from wordkin.text.columns import Sentences

_SMOOTHING = 0.1
"""This share of a word's count starts in other states, as EM never revives a count of 0."""
_WORK_PER_CALL = 200_000_000


class _ExpectationStep(NamedTuple):
    """An E step reads the log emissions, works in `scores`, and adds up the two tables of counts."""

    log_emissions: Matrix[np.float32]
    scores: Matrix[np.float32]
    emissions: Matrix[np.float64]
    transitions: Matrix[np.float64]


def softened(hard: HmmCounts) -> HmmCounts:
    """Spread a little of each count over all the states."""
    of_words, of_states = hard.emissions.sum(axis=1, keepdims=True), hard.emissions.sum(axis=0)
    spread = of_words * of_states / of_states.sum()
    transitions = (
        hard.transitions
        + _SMOOTHING * hard.transitions.sum(axis=1, keepdims=True) * of_states / of_states.sum()
    )
    return HmmCounts(hard.words, (1 - _SMOOTHING) * hard.emissions + _SMOOTHING * spread, transitions)


def baum_welch(
    sentences: Sentences, counts: HmmCounts, allowed: Float32s
) -> Iterator[tuple[float, HmmCounts]]:
    """Yield, for each round, the log likelihood under the counts so far and the new expected counts."""
    states = counts.emissions.shape[1]
    log_emissions = zero_rows(len(counts.words), states) + np.float32(NEVER)
    while True:
        log_emissions[:, :states] = np.log(counts.emissions / counts.emissions.sum(axis=0) + 1e-30)
        transitions = log_transitions(counts.transitions, allowed, smoothing=1e-9)
        likelihood, step = _expectations(
            sentences.words.numbers, sentences.starts, log_emissions, transitions, allowed
        )
        counts = HmmCounts(counts.words, step.emissions, step.transitions)
        yield likelihood, counts


def counts_from_labels(
    task: TaggingTask, train_emissions: Callable[[HmmCounts], EmissionModel], rounds: int
) -> HmmCounts:
    """Count the labels. If some are not known, sum over those by so many rounds of EM."""
    counts = count_states(task)
    if len(task.choices):
        for _ in range(rounds):
            transitions = log_transitions(counts.transitions, task.states.allowed)
            counts = _expected_counts(task, train_emissions(counts), transitions)
    return counts


def _expected_counts(task: TaggingTask, model: EmissionModel, transitions: Float32s) -> HmmCounts:
    """Count what a model of the task's own words expects, among the labellings that fit the known labels."""
    words, candidates = task.tokens.sentences.words, task.candidates()
    # Each pair of a word and what is known of its label is a symbol, which only the states that fit emit.
    pairs, symbols = np.unique(
        words.numbers.astype(np.int64) * len(candidates) + task.right, return_inverse=True
    )
    word_of, right_of = np.divmod(pairs, len(candidates))
    log_emissions = zero_rows(len(pairs), task.states.size) + np.float32(NEVER)
    of_words = model.of_words[word_of + 1, : task.states.size]
    log_emissions[:, : task.states.size] = np.where(candidates[right_of], of_words, NEVER)
    _, step = _expectations(
        symbols.astype(np.uint32),
        task.tokens.sentences.starts,
        log_emissions,
        transitions,
        task.states.allowed,
    )
    emissions = np.zeros((len(words.values), task.states.size))
    np.add.at(emissions, word_of, step.emissions * (log_emissions[:, : task.states.size] > NEVER))
    return HmmCounts(words.values, emissions, step.transitions)


def _expectations(
    symbols: UInt32s, starts: Ints, log_emissions: Float32s, transitions: Float32s, allowed: Float32s
) -> tuple[float, _ExpectationStep]:
    """Take the E step. Return the log likelihood, and the expected counts."""
    states, lengths = len(allowed) - 2, np.diff(starts)
    chain, scores = empty_chain(states, lengths.max()), zero_rows(lengths.max(), states)
    step = _ExpectationStep(
        log_emissions, scores, np.zeros((len(log_emissions), states)), np.zeros((states + 2, states))
    )
    likelihood = set_transitions(chain, transitions.clip(NEVER), allowed) * (len(symbols) + len(lengths))
    costs = lengths * allowed.size
    for part in slices(costs, range(0, int(costs.sum()), _WORK_PER_CALL)):
        likelihood += _expect(step, chain, symbols, starts[part.start : part.stop + 1])
    return likelihood, step


@kernel
def _expect(step: _ExpectationStep, chain: Chain, words: UInt32s, starts: Ints) -> float:
    """Run forward-backward on some sentences, add to the counts, and return their log likelihood."""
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
                step.transitions[row, state] += chain.transition_counts[row, state]
    return likelihood
