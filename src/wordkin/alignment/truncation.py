"""Telling that a side of a pair was cut short, from its length and from the word on which it stops."""

import numpy as np

from wordkin.alignment.pairs import SentencePairs, words_of
from wordkin.core.arrays import Bools, Floats
from wordkin.text.columns import Sentences

_PRIOR_CHARACTERS = 5
"""This is added to both lengths, since those of short sentences vary most."""
_LEAST_LENGTH_DEVIATION = 0.05
_LEAST_TOLERANCE, _TRUSTED_TOLERANCE = 3, 7
"""A side may be short by this many median deviations, if its words translate not at all, or well."""
_ABRUPT_NATS = 5
"""A side whose last word is this much less likely to end it than the other's may not be short at all."""
_USUAL_ENDINGS = 0.75
"""This share of the pairs do not count as abrupt, since one side may always lack its full stop."""


def ending_log_probabilities(side: Sentences, is_training: Bools) -> Floats:
    """Find each sentence's log P(the sentence ends | its last word), from the sentences marked for training.

    Each word has one further occurrence, which ends a sentence as often as the average token does.
    """
    words, tokens = words_of(side)
    last_words = tokens[side.starts[1:] - 1]
    occurrences = np.bincount(tokens[np.repeat(is_training, np.diff(side.starts))], minlength=len(words))
    endings = np.bincount(last_words[is_training], minlength=len(words))
    logs: Floats = np.log((endings + endings.sum() / occurrences.sum()) / (occurrences + 1))
    return logs[last_words]


def truncation_margins(pairs: SentencePairs, is_model: Bools, trust: Floats, ending_ratios: Floats) -> Floats:
    """Find by how much both sides of each pair are longer than the least that is tolerated.

    `trust`, from 0 to 1, is how well the words translate. `ending_ratios` has the source's
    `ending_log_probabilities` less the target's. The pairs marked `is_model` set the standard.
    """
    tolerances = _LEAST_TOLERANCE + (_TRUSTED_TOLERANCE - _LEAST_TOLERANCE) * trust

    def of_side(shortfalls: Floats, surprises: Floats) -> Floats:
        excess = surprises - np.quantile(surprises[is_model], _USUAL_ENDINGS)
        abruptness = (excess / _ABRUPT_NATS).clip(0, 1)
        margins: Floats = (tolerances * (1 - abruptness) - shortfalls) / _LEAST_TOLERANCE
        return margins

    deviations = _length_deviations(pairs, is_model)
    lowest: Floats = np.minimum(of_side(deviations, ending_ratios), of_side(-deviations, -ending_ratios))
    return lowest


def _length_deviations(pairs: SentencePairs, is_model: Bools) -> Floats:
    """Find by how many median deviations each target is short, by the log ratio of characters."""
    source, target = (
        np.add.reduceat(np.array([len(word) + 1 for word in words])[numbers], starts[:-1])
        for starts, ((words, numbers),) in pairs
    )
    ratios = np.log((source + _PRIOR_CHARACTERS) / (target + _PRIOR_CHARACTERS))
    deviations: Floats = ratios - np.median(ratios[is_model])
    return deviations / max(float(np.median(np.abs(deviations[is_model]))), _LEAST_LENGTH_DEVIATION)
