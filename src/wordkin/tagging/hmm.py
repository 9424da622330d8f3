"""The hidden Markov model's probabilities of words, given its states.

A word's labels are its counts, smoothed toward a guess from its spelling and classes. Bayes' rule turns
those into P(word | label). All unknown words share the probability of the words that were seen once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.core.archive import Archive
from wordkin.core.arrays import Float32s, Floats
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.rows import NEVER
from wordkin.loglinear.scorer import Scorer, Tokens, scorer_from, stored_rows
from wordkin.text.columns import Column, Sentences


@dataclass(frozen=True, eq=False)
class EmissionModel:
    """The emission model gives log P(word | state)."""

    words: KeyTable
    of_words: Float32s
    """This has a row for unknown words, which rules every state out, and then one for each known word."""
    guesser: Scorer
    """This guesses a word's general state from its spelling and classes."""
    of_unknown: Float32s
    """For each general state, this is added to the log of a guess."""

    def scores(self, tokens: Tokens) -> Float32s:
        """Score each token in each state."""
        words = tokens.sentences.words
        rows = self.words.find(string_keys(words.values))
        scores, unknown = self.of_words[rows], np.flatnonzero(rows == 0)
        guesses = log_guesses(
            self.guesser, [words.values[place] for place in unknown.tolist()], len(self.of_unknown)
        )
        scores[unknown, : len(self.of_unknown)] = guesses + self.of_unknown
        of_tokens: Float32s = scores[words.numbers]
        return of_tokens

    def contents(self, states: int) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Give the settings and arrays that a tagger's file holds."""
        settings, arrays = self.guesser.contents(len(self.of_unknown))
        return settings, arrays | {
            "emissions": self.of_words[1:, :states].ravel(),
            "unknown": self.of_unknown,
        }


def emission_model_from(archive: Archive, words: KeyTable, states: int) -> EmissionModel:
    """Read what `contents` stored."""
    general = len(archive.vector("unknown", np.float32))
    archive.require(0 < general <= states, "its unknown words do not match its labels")
    of_words = stored_rows(archive, "emissions", len(words), states)
    of_words[0] = NEVER
    of_unknown = stored_rows(archive, "unknown", 1, general)[1, :general]
    return EmissionModel(words, of_words, scorer_from(archive, 1, general), of_unknown)


def isolated_words(words: Column) -> Tokens:
    """Make each word a sentence of its own."""
    return Tokens(Sentences(np.arange(len(words.numbers) + 1), [words]))


def log_guesses(guesser: Scorer, words: Sequence[str], states: int) -> Floats:
    """Work out log P(state | spelling and classes) for each word."""
    scores = guesser.scores(isolated_words(Column(words, np.arange(len(words), dtype=np.uint32))))[:, :states]
    logs: Floats = scores.astype(np.float64)
    logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
    return logs
