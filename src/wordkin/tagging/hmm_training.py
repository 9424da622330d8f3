"""Estimating a hidden Markov model from counts of its states."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Float32s, Floats
from wordkin.core.progress import OnProgress
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.chain import START, STOP
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.limits import check_size
from wordkin.loglinear.objective import independent_problem
from wordkin.loglinear.rows import NEVER, zero_rows
from wordkin.loglinear.scorer import Scorer, trained_scorer
from wordkin.loglinear.training import Trainer
from wordkin.tagging.features import OF_OWN_CLASS, OF_SPELLING, feature_set, for_each
from wordkin.tagging.hmm import EmissionModel, isolated_words, log_guesses
from wordkin.tagging.lexical_states import LexicalStates
from wordkin.tagging.states import TaggingTask
from wordkin.text.columns import Column

_RARE = 30
"""The words that the guesser learns from occur at most this often."""
_TRACE = 1e-4
"""A word with no label counts as so much in every state."""
_GUESS_COUNTS = 0.5
"""The guess at a word's states is worth so many occurrences of the word."""
_TRANSITION_COUNTS = 0.2
"""The prior on transitions is worth this times the square root of the number of tokens."""


class HmmCounts(NamedTuple):
    """These are an HMM's counts, either observed or expected."""

    words: Sequence[str]
    emissions: Floats
    """This has a row for each word, and a column for each state."""
    transitions: Floats
    """This has a row for each previous state, and then one each for a sentence's start and stop."""


def count_states(task: TaggingTask) -> HmmCounts:
    """Count the labels that are known. A word with no label gets a trace of each, for EM to start from."""
    words, starts, states = task.tokens.sentences.words, task.tokens.sentences.starts, task.states.size
    check_size(len(words.values), states, tables=12, cure="Use fewer labels or classes.")
    kinds = states + len(task.choices)
    emissions, transitions = np.zeros((len(words.values), kinds)), np.zeros((kinds + 2, kinds))
    previous = np.roll(task.right, 1)
    previous[starts[:-1]] = START
    np.add.at(emissions, (words.numbers, task.right), 1)
    np.add.at(transitions, (previous, task.right), 1)
    np.add.at(transitions[STOP], task.right[starts[1:] - 1], 1)
    if not len(task.choices):
        return HmmCounts(words.values, emissions, transitions)
    sizes = task.choices.sum(axis=1, keepdims=True)
    shares = task.choices / sizes * np.where(sizes == states, _TRACE, 1)
    emissions[:, :states] += emissions[:, states:] @ shares
    transitions = transitions[np.r_[:states, START, STOP], :states] + _TRACE
    return HmmCounts(words.values, emissions[:, :states], transitions)


def log_transitions(counts: Floats, allowed: Float32s, smoothing: float = _TRANSITION_COUNTS) -> Float32s:
    """Estimate the transitions. A state's, with its stop, sum to 1 and are smoothed toward unigram shares."""
    states = counts.shape[1]
    ways, is_allowed = _with_stops(counts), _with_stops(allowed[:, :states])
    prior = (ways.sum(axis=0) + 1) * is_allowed
    ways = ways * is_allowed + smoothing * counts.sum() ** 0.5 * prior / prior.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore"):
        logs = np.log(ways / ways.sum(axis=1, keepdims=True))
    transitions = zero_rows(states + 2, states) - np.float32(np.inf)
    transitions[:STOP, :states], transitions[STOP, :states] = logs[:, :-1], logs[:-1, -1]
    return transitions


def _with_stops(table: NDArray[Any]) -> Floats:
    """Turn the last row of a table of transitions, that of the stop, into a last column."""
    return np.column_stack([table[:STOP], np.append(table[STOP], 0)]).astype(np.float64)


def train_emissions(
    hmm_counts: HmmCounts,
    lexical: LexicalStates,
    lexicon: Lexicon,
    seed: int,
    progress: OnProgress,
) -> EmissionModel:
    """Estimate P(word | state), with each word's counts smoothed toward a guess from its spelling."""
    words, counts = hmm_counts.words, hmm_counts.emissions
    states, totals = counts.shape[1], counts.sum(axis=1, keepdims=True)
    general = counts[:, : states - len(lexical.words)].copy()
    general[lexical.words, lexical.generals] = counts[:, general.shape[1] :].sum(axis=0)
    guesser = _train_guesser(words, general, lexicon, seed, progress)
    guesses = np.zeros_like(counts)
    guesses[:, : general.shape[1]] = np.exp(log_guesses(guesser, words, general.shape[1]))
    unknown = max(int(np.count_nonzero(totals < 1.5)), 1)
    of_unknown = unknown * guesses[totals[:, 0] < totals.min() + 0.5].mean(axis=0)
    may_emit = lexical.may_emit(*counts.shape)
    smoothed = (counts + _GUESS_COUNTS * guesses * may_emit) * totals / (totals + _GUESS_COUNTS) + 1e-30
    of_states = smoothed.sum(axis=0) + of_unknown
    of_words = zero_rows(len(words) + 1, states)
    of_words[0] = NEVER
    of_words[1:, :states] = np.where(may_emit, np.log(smoothed / of_states), NEVER)
    offsets = np.log(unknown / of_states[: general.shape[1]]).astype(np.float32)
    return EmissionModel(KeyTable(string_keys(words)), of_words, guesser, offsets)


def _train_guesser(
    words: Sequence[str],
    counts: Floats,
    lexicon: Lexicon,
    seed: int,
    progress: OnProgress,
) -> Scorer:
    """Train a maximum-entropy model on rare words, with each pair of a word and a label once."""
    totals, commonest = counts.sum(axis=1), counts.argmax(axis=1)
    is_seen = totals >= 0.5
    is_example = (counts >= 0.5) | (np.arange(counts.shape[1]) == commonest[:, None])
    is_rare = is_seen & (totals <= max(_RARE, np.median(totals[is_seen])))
    examples, labels = np.nonzero(is_example & is_rare[:, None])
    seen = compress(zip(words, commonest.tolist(), strict=True), is_seen.tolist())
    usual = {word: label for word, label in seen if word == word.lower()}
    templates = [*OF_SPELLING.split(), *for_each("class", range(1, len(lexicon) + 1), OF_OWN_CLASS)]
    templates = [template for template in templates if template not in ("word", "lower")]
    features = feature_set([*templates, "suffix5", "usual+shape"], columns=1, lexicon=lexicon, usual=usual)
    table = KeyTable()
    of_examples = features.of(isolated_words(Column(words, examples.astype(np.uint32))), table.add)
    # The last feature tells a capitalised word what it is in lower case. It must not tell a word itself.
    has_usual = [words[example] in usual for example in examples.tolist()]
    of_examples.rows[of_examples.starts[1:][has_usual] - 1] = 0
    problem = independent_problem(of_examples, labels.copy(), counts.shape[1])
    weights = Trainer(epochs=10, dropout=0.1, seed=seed).fit(problem, len(table), None, progress)
    return trained_scorer(features, table, weights, least=0.01)
