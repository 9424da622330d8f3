"""Telling the sentences of a side's main language from those of others, with no model of any language.

Two naive Bayes models of character trigrams divide the sentences between them by hard EM. If there is only
one language they divide it by topic, and then differ far less than the models of two languages do.
"""

from typing import NamedTuple

import numpy as np

from wordkin.alignment.pairs import words_of
from wordkin.core.arrays import Bools, Floats, Ints, UInt32s
from wordkin.kernels.keys import Strings, keys_of, strings_of
from wordkin.text.columns import Sentences

_GRAM = 3
_ROUNDS = 6
_FIRST_SUSPECTS = 0.1
"""The second model starts from this share of the sentences, which the first finds least likely."""
_PRIOR_TRIGRAMS = 20
"""A sentence's mean is taken as if it had this many more trigrams that tell nothing."""
_PRIOR_SENTENCES = 50
"""Models of few sentences differ by chance, so with this many the result is halved."""
_PSEUDOCOUNT = 0.5
_LEAST_FOREIGN = 0.2
"""A sentence goes to the second model only if it prefers that by this many nats a trigram."""


class SideTrigrams(NamedTuple):
    """The trigrams of a side's distinct words, and the words of its sentences."""

    trigrams: Ints
    word_of_trigram: Ints
    word_of_token: UInt32s
    sentence_of_token: Ints
    words: int
    sentences: int

    def counts(self, is_counted: Bools) -> Floats:
        """Count each trigram in some of the sentences."""
        of_words = np.bincount(self.word_of_token[is_counted[self.sentence_of_token]], minlength=self.words)
        return np.bincount(self.trigrams, of_words[self.word_of_trigram]).astype(np.float64)

    def sums(self, of_trigrams: Floats) -> Floats:
        """Sum a value of each trigram over each sentence."""
        of_words = np.bincount(self.word_of_trigram, of_trigrams[self.trigrams], self.words)
        sums = np.bincount(self.sentence_of_token, of_words[self.word_of_token], self.sentences)
        return sums.astype(np.float64)


def trigrams_of(side: Sentences) -> SideTrigrams:
    """Number the trigrams of a side's words, each between two spaces. A word with no letter has none."""
    words, tokens = words_of(side)
    spaced = (f" {word} \n" if any(map(str.isalpha, word)) else "\n" for word in words)
    codes, starts, stops = strings_of("".join(spaced))
    word_of_code = np.repeat(np.arange(len(words)), stops - starts + 1)
    firsts = np.flatnonzero(np.arange(len(codes)) + _GRAM <= stops[word_of_code])
    _, trigrams = np.unique(keys_of(Strings(codes, firsts, firsts + _GRAM)), return_inverse=True)
    lengths = np.diff(side.starts)
    sentence_of_token = np.repeat(np.arange(len(lengths)), lengths)
    return SideTrigrams(trigrams, word_of_code[firsts], tokens, sentence_of_token, len(words), len(lengths))


def foreignness(side: SideTrigrams, is_training: Bools) -> Floats:
    """Find by how many nats a trigram each sentence prefers the model of the other languages.

    Only the sentences that are marked for training give counts.
    """
    total = side.counts(is_training)
    if not total.any():
        return np.zeros(side.sentences)
    lengths = side.sums(np.ones(len(total)))
    kinds = np.count_nonzero(total)

    def log_probabilities(counts: Floats) -> Floats:
        logs: Floats = np.log((counts + _PSEUDOCOUNT) / (counts.sum() + _PSEUDOCOUNT * kinds))
        return logs

    scores = -side.sums(log_probabilities(total)) / lengths.clip(1)
    is_foreign = scores > np.quantile(scores[is_training], 1 - _FIRST_SUSPECTS)
    for _ in range(_ROUNDS):
        foreign = side.counts(is_training & is_foreign)
        scores = side.sums(log_probabilities(foreign) - log_probabilities(total - foreign))
        scores /= lengths + _PRIOR_TRIGRAMS
        # The main language always keeps half of the sentences.
        is_foreign = scores > max(_LEAST_FOREIGN, np.median(scores[is_training]))
    sentences = int(is_training.sum())
    shrunk: Floats = scores * (sentences / (sentences + _PRIOR_SENTENCES))
    return shrunk
