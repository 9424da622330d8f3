"""Entropy pruning (Stolcke, 1998), which drops the n-grams whose loss changes a model least."""

from collections.abc import Iterator

import numpy as np

from wordkin.core.arrays import Float32s, Floats
from wordkin.lm.merging import BackoffTable
from wordkin.lm.mixture import probabilities
from wordkin.lm.ngram_table import selected

_PRIOR_COUNT = 10.0
"""In the probability of a history, the model's own estimate weighs as much as this many sampled tokens."""
_SHARE_KEPT_EACH_ROUND = 0.6


def pruned(table: BackoffTable, size: int) -> BackoffTable:
    """Cut a table down to `size` n-grams, which must be enough for all the unigrams.

    Each loss is worked out as if no other n-gram went, so this takes several rounds.
    """
    while table.size > size:
        table = _best(table, max(size, int(table.size * _SHARE_KEPT_EACH_ROUND)))
    return table


def _best(table: BackoffTable, size: int) -> BackoffTable:
    """Keep the n-grams with the highest losses, and with them their contexts and suffixes."""
    worths = list(losses(table))
    for number in range(len(worths) - 1, 1, -1):
        for shorter in table.levels[number].contexts, table.levels[number].suffixes:
            np.maximum.at(worths[number - 1], shorter, worths[number])
    worth = np.concatenate(worths)
    threshold = np.partition(worth, -size)[-size]
    is_kept = worth > threshold
    # Ties go to the shorter n-grams, which come first, as the longer ones may need them.
    is_kept[np.flatnonzero(worth == threshold)[: size - np.count_nonzero(is_kept)]] = True
    masks = np.split(is_kept, np.cumsum(list(map(len, worths)))[:-1])
    log_probs = [each[mask] for each, mask in zip(table.log_probs, masks, strict=True) if mask.any()]
    return BackoffTable(selected(table.levels, masks), log_probs)


def losses(table: BackoffTable) -> Iterator[Float32s]:
    """For each n-gram, find the relative entropy between the model with it and the model without it.

    Without (h, w), the back-off weight of h goes from a to b. With h' for the suffix of h, the loss is
    P(h) [P(w|h) ln(P(w|h) / (b P(w|h'))) + P(the words that h does not list | h) ln(a / b)].
    """
    yield np.full(len(table.log_probs[0]), np.inf, np.float32)  # Every word needs its unigram.
    for number, history_probs in enumerate(history_probabilities(table), start=1):
        level = table.levels[number]
        own, shorter = (masses[level.contexts] for masses in table.unlisted_masses(number))
        probs = probabilities(table.log_probs[number])
        shorter_probs = probabilities(table.log_probs[number - 1][level.suffixes])
        new_backoffs = (own + probs) / (shorter + shorter_probs)
        loss = probs * np.log(probs / (new_backoffs * shorter_probs))
        loss += own * np.log(own / (shorter * new_backoffs))
        yield (history_probs[level.contexts] * loss).astype(np.float32)


def history_probabilities(table: BackoffTable) -> Iterator[Floats]:
    """Estimate how often each n-gram occurs in the model's own text, for all orders but the highest.

    Stolcke multiplies the model's probabilities. But the lower orders of Kneser-Ney are not frequencies, so
    here they only smooth the counts in a sample.
    """
    joint, counts = np.ones(1), np.array([table.levels[0].counts.sum()])
    for level, log_probs in zip(table.levels[:-1], table.log_probs, strict=False):
        smoothed = level.counts + _PRIOR_COUNT * probabilities(log_probs)
        joint = joint[level.contexts] * smoothed / (counts[level.contexts] + _PRIOR_COUNT)
        counts = level.counts
        yield joint
