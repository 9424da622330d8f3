"""Decoding, against the enumeration of all paths."""

import math
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging import lattice as lattice_module
from wordkin.tagging.baum_welch import baum_welch, softened
from wordkin.tagging.hmm_training import count_states, log_transitions
from wordkin.tagging.lattice import Lattice, best_paths, lattice_for, marginals, ranked_paths
from wordkin.tagging.states import task_of
from wordkin.text.columns import Sentences, column_of, starts_of

lengths = st.lists(st.integers(0, 4), min_size=1, max_size=3)


def random_lattice(seed, lengths, states, scale=1, banned=0.2):
    """Small whole numbers, so that there are ties. A banned score is what a pin makes."""
    rng = np.random.default_rng(seed)
    scores, transitions = (
        zero_rows(sum(lengths), states),
        zero_rows(states + 2, states) - np.float32(np.inf),
    )
    for table in scores, transitions:
        shape = len(table), states
        table[:, :states] = np.where(rng.random(shape) < banned, -np.inf, scale * rng.integers(-2, 3, shape))
        table[:, 0] = scale * rng.integers(-2, 3, len(table))
    return Lattice(scores, starts_of(lengths), transitions)


def all_paths(lattice, start, stop):
    scores, moves = lattice.scores[start:stop].astype(float), lattice.transitions.astype(float)

    def score(path):
        steps = sum(
            moves[previous, state] + scores[n, state]
            for n, (previous, state) in enumerate(pairwise([-2, *path]))
        )
        return steps + moves[-1, path[-1]] if path else 0

    return {path: score(path) for path in product(range(lattice.states), repeat=stop - start)}


@settings(max_examples=150)
@given(st.integers(0, 10**6), lengths, st.sampled_from([1, 2, 3, 3, 9]), st.sampled_from([1, 1000]))
def test_best_paths_marginals_and_rankings(seed, lengths, states, scale):
    lattice = random_lattice(seed, [min(length, 20 // states) for length in lengths], states, scale)
    best, (probabilities, log_totals) = best_paths(lattice), marginals(lattice)
    for (start, stop), log_total in zip(pairwise(lattice.starts), log_totals, strict=True):
        paths = all_paths(lattice, start, stop)
        assert paths[tuple(best[start:stop])] == max(paths.values())
        assert log_total == pytest.approx(logsumexp(list(paths.values())))
        expected = np.zeros((stop - start, states))
        for path, score in paths.items():
            expected[range(len(path)), path] += math.exp(score - log_total)
        assert probabilities[start:stop] == pytest.approx(expected, abs=1e-9)
        ranked = list(ranked_paths(lattice.scores[start:stop], lattice.transitions, 12))
        assert [score for score, _ in ranked] == sorted(filter(math.isfinite, paths.values()), reverse=True)[
            :12
        ]
        assert [paths[tuple(path)] for _, path in ranked] == [score for score, _ in ranked]
        assert len({tuple(path) for _, path in ranked}) == len(ranked)


def test_a_sentence_with_no_path_is_marked(monkeypatch):
    monkeypatch.setattr(lattice_module, "_WORK_PER_CALL", 1)
    lattice = random_lattice(0, [2, 3, 1], 3)
    lattice.scores[3] = -np.inf
    assert (best_paths(lattice) < 0).tolist() == [False] * 2 + [True] * 3 + [False]


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_an_memm_multiplies_local_probabilities(seed, length):
    scores, starts, transitions = random_lattice(seed, [length], 3, banned=0)
    transitions[-1, :3] = 0
    raw = scores[:, :3].astype(float)
    lattice = lattice_for("memm", scores, starts, transitions)
    for path, score in all_paths(lattice, 0, length).items():
        steps = [
            (raw[n] + transitions[previous, :3], state)
            for n, (previous, state) in enumerate(pairwise([-2, *path]))
        ]
        expected = sum(row[state] - logsumexp(row) for row, state in steps)
        assert score - marginals(lattice).log_totals[0] == pytest.approx(expected, abs=1e-5)


def test_baum_welch_expects_what_enumeration_does_and_never_loses_likelihood():
    text, allowed = ["abc", "ca", "b", "abba"], zero_rows(4, 2)
    allowed[:, :2] = 1
    sentences = Sentences(starts_of(map(len, text)), [words := column_of("".join(text))])
    start = softened(count_states(task_of(Tokens(sentences), words.mapped("XYX"))))
    scores = np.log(start.emissions / start.emissions.sum(axis=0))[words.numbers]
    lattice = Lattice(scores, sentences.starts, log_transitions(start.transitions, allowed, 1e-9))
    emissions, transitions, likelihood = np.zeros((3, 2)), np.zeros((4, 2)), 0
    for first, stop in pairwise(sentences.starts):
        paths = all_paths(lattice, first, stop)
        likelihood += (log_total := logsumexp(list(paths.values())))
        for path, score in paths.items():
            np.add.at(emissions, (words.numbers[first:stop], path), math.exp(score - log_total))
            np.add.at(transitions, ([-2, *path[:-1], -1], [*path, path[-1]]), math.exp(score - log_total))
    steps = baum_welch(sentences, start, allowed)
    found, counts = next(steps)
    assert found == pytest.approx(likelihood, abs=1e-3)
    assert counts.emissions == pytest.approx(emissions, abs=1e-3)
    assert counts.transitions == pytest.approx(transitions, abs=1e-3)
    likelihoods = [found, *(next(steps)[0] for _ in range(20))]
    assert min(np.diff(likelihoods)) > -1e-3
    assert likelihoods[-1] > found + 0.5
