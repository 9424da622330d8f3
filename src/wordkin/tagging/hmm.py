"""The hidden Markov model.

A word's labels are its counts, smoothed toward a guess from its spelling and classes. Bayes' rule turns
those into P(word | label). All unknown words share the probability of the words that were seen once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.archive import Archive
from wordkin.core.arrays import Float32s, Floats
from wordkin.core.progress import OnProgress
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.chain import START, STOP
from wordkin.loglinear.objective import independent_problem
from wordkin.loglinear.rows import NEVER, empty_rows
from wordkin.loglinear.scorer import Scorer, Tokens, scorer_from, stored_rows, trained_scorer
from wordkin.loglinear.training import Trainer, check_size
from wordkin.tagging.features import OF_OWN_CLASS, OF_SPELLING, feature_set, for_each
from wordkin.tagging.lexical_states import LexicalStates
from wordkin.tagging.states import Task
from wordkin.text.columns import Column, Sentences

_RARE = 30
"""The words that the guesser learns from occur at most this often."""
_TRACE = 1e-4
_GUESS_COUNTS = 0.5
_TRANSITION_COUNTS = 0.2
"""Times the square root of the number of tokens."""


class Tallies(NamedTuple):
    """Counted, or expected."""

    words: Sequence[str]
    emissions: Floats
    """By word and state."""
    transitions: Floats


@dataclass(frozen=True, eq=False)
class Emitter:
    """Gives log P(word | state)."""

    words: KeyTable
    of_words: Float32s
    guesser: Scorer
    of_unknown: Float32s
    """For each general state, what to add to the log of a guess."""

    def scores(self, tokens: Tokens) -> Float32s:
        words = tokens.sentences.columns[0]
        rows = self.words.find(string_keys(words.values))
        scores, unknown = self.of_words[rows], np.flatnonzero(rows == 0)
        guesses = _log_guesses(
            self.guesser, [words.values[place] for place in unknown.tolist()], len(self.of_unknown)
        )
        scores[unknown, : len(self.of_unknown)] = guesses + self.of_unknown
        of_tokens: Float32s = scores[words.numbers]
        return of_tokens

    def contents(self, states: int) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        settings, arrays = self.guesser.contents(len(self.of_unknown))
        return settings, arrays | {
            "emissions": self.of_words[1:, :states].ravel(),
            "unknown": self.of_unknown,
        }


def emitter_from(archive: Archive, words: KeyTable, states: int) -> Emitter:
    general = len(archive.vector("unknown", np.float32))
    archive.require(0 < general <= states, "its unknown words do not match its labels")
    of_words = stored_rows(archive, "emissions", len(words), states)
    of_words[0] = NEVER
    of_unknown = stored_rows(archive, "unknown", 1, general)[1, :general]
    return Emitter(words, of_words, scorer_from(archive, 1, general), of_unknown)


def tally(task: Task) -> Tallies:
    """Count the labels that are known. A word with no label gets a trace of each, for EM to start from."""
    (words, *_), starts, states = (
        task.tokens.sentences.columns,
        task.tokens.sentences.starts,
        task.states.size,
    )
    check_size(len(words.values), states, tables=12, cure="Use fewer labels or classes.")
    kinds = states + len(task.choices)
    emissions, transitions = np.zeros((len(words.values), kinds)), np.zeros((kinds + 2, kinds))
    previous = np.roll(task.right, 1)
    previous[starts[:-1]] = START
    np.add.at(emissions, (words.numbers, task.right), 1)
    np.add.at(transitions, (previous, task.right), 1)
    np.add.at(transitions[STOP], task.right[starts[1:] - 1], 1)
    if not len(task.choices):
        return Tallies(words.values, emissions, transitions)
    sizes = task.choices.sum(axis=1, keepdims=True)
    emissions[:, :states] += emissions[:, states:] @ (
        task.choices / sizes * np.where(sizes == states, _TRACE, 1)
    )
    transitions = transitions[np.r_[:states, START, STOP], :states] + _TRACE
    return Tallies(words.values, emissions[:, :states], transitions)


def log_transitions(counts: Floats, allowed: Float32s, smoothing: float = _TRANSITION_COUNTS) -> Float32s:
    """A state's ways on, the stop among them, sum to 1. Each row is smoothed toward how common those are."""
    states = counts.shape[1]
    ways, is_allowed = _with_stops(counts), _with_stops(allowed[:, :states])
    prior = (ways.sum(axis=0) + 1) * is_allowed
    ways = ways * is_allowed + smoothing * counts.sum() ** 0.5 * prior / prior.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore"):
        logs = np.log(ways / ways.sum(axis=1, keepdims=True))
    transitions = empty_rows(states + 2, states) - np.float32(np.inf)
    transitions[:STOP, :states], transitions[STOP, :states] = logs[:, :-1], logs[:-1, -1]
    return transitions


def _with_stops(table: NDArray[Any]) -> Floats:
    """With the stop as a last column, and not a last row."""
    return np.column_stack([table[:STOP], np.append(table[STOP], 0)]).astype(np.float64)


def train_emitter(
    tallies: Tallies,
    lexical: LexicalStates,
    groupings: Sequence[Mapping[str, int]],
    seed: int,
    progress: OnProgress,
) -> Emitter:
    words, counts, _ = tallies
    states, totals = counts.shape[1], counts.sum(axis=1, keepdims=True)
    general = counts[:, : states - len(lexical.words)].copy()
    general[lexical.words, lexical.generals] = counts[:, general.shape[1] :].sum(axis=0)
    guesser = _train_guesser(words, general, groupings, seed, progress)
    guesses = np.zeros_like(counts)
    guesses[:, : general.shape[1]] = np.exp(_log_guesses(guesser, words, general.shape[1]))
    unknown = max(int(np.count_nonzero(totals < 1.5)), 1)
    of_unknown = unknown * guesses[totals[:, 0] < totals.min() + 0.5].mean(axis=0)
    may_emit = lexical.may_emit(*counts.shape)
    smoothed = (counts + _GUESS_COUNTS * guesses * may_emit) * totals / (totals + _GUESS_COUNTS) + 1e-30
    of_states = smoothed.sum(axis=0) + of_unknown
    of_words = empty_rows(len(words) + 1, states)
    of_words[0] = NEVER
    of_words[1:, :states] = np.where(may_emit, np.log(smoothed / of_states), NEVER)
    offsets = np.log(unknown / of_states[: general.shape[1]]).astype(np.float32)
    return Emitter(KeyTable(string_keys(words)), of_words, guesser, offsets)


def _train_guesser(
    words: Sequence[str],
    counts: Floats,
    groupings: Sequence[Mapping[str, int]],
    seed: int,
    progress: OnProgress,
) -> Scorer:
    """A maximum-entropy model of the labels of rare words, with each pair of a word and a label once."""
    totals, commonest = counts.sum(axis=1), counts.argmax(axis=1)
    is_seen = totals >= 0.5
    is_example = (counts >= 0.5) | (np.arange(counts.shape[1]) == commonest[:, None])
    examples, labels = np.nonzero(
        is_example & (is_seen & (totals <= max(_RARE, np.median(totals[is_seen]))))[:, None]
    )
    seen = compress(zip(words, commonest.tolist(), strict=True), is_seen.tolist())
    usual = {word: label for word, label in seen if word == word.lower()}
    templates = [*OF_SPELLING.split(), *for_each("class", range(1, len(groupings) + 1), OF_OWN_CLASS)]
    templates = [template for template in templates if template not in ("word", "lower")]
    features, table = feature_set([*templates, "suffix5", "usual+shape"], 1, groupings, usual), KeyTable()
    of_examples = features.of(_alone(Column(words, examples.astype(np.uint32))), table.add)
    # The last feature tells a capitalised word what it is in lower case. It must not tell a word itself.
    of_examples.rows[
        of_examples.starts[1:][[words[example] in usual for example in examples.tolist()]] - 1
    ] = 0
    problem = independent_problem(of_examples, labels.copy(), counts.shape[1])
    weights = Trainer(epochs=10, dropout=0.1, seed=seed).fit(problem, len(table), None, progress)
    return trained_scorer(features, table, weights, least=0.01)


def _alone(words: Column) -> Tokens:
    return Tokens(Sentences(np.arange(len(words.numbers) + 1), [words]))


def _log_guesses(guesser: Scorer, words: Sequence[str], states: int) -> Floats:
    """log P(state | spelling and classes)."""
    scores = guesser.scores(_alone(Column(words, np.arange(len(words), dtype=np.uint32))))[:, :states]
    logs: Floats = scores.astype(np.float64)
    logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
    return logs
