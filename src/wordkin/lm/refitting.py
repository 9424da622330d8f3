"""Fitting a pruned table's probabilities again, so that it comes closest to the model that it stands for.

Pruning sends histories down to lower orders that were estimated for other histories. Relative entropy is
least when the table expects each of its n-grams as often as the model does, which is solved for here.
"""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.lm.arpa_rows import LOG_OF_ZERO
from wordkin.lm.marginals import context_visits, marginalised
from wordkin.lm.merging import LEAST_MASS, BackoffTable, as_model, mixed_probabilities
from wordkin.lm.mixture import Mixture, probabilities
from wordkin.lm.ngram_table import Fragments, Level

_PRIOR_VISITS = 10.0
"""A context's old probabilities weigh as much as this many visits in the sample."""
_ITERATIONS = 5


class _Expectations(NamedTuple):
    """What the model expects of one level of the table, after the histories of a sample."""

    level: Level
    visits: Floats
    """So many of the histories end in each context."""
    listed: Floats
    """Each n-gram is expected this often."""
    unlisted: Floats
    """Each context is expected this often before a word that it does not list."""


def refitted(table: BackoffTable, mixture: Mixture, sample: Fragments) -> BackoffTable:
    """Fit a table's probabilities to a mixture, after the histories of a sample from that mixture."""
    (trie,) = as_model(mixture, table).components
    visits = np.split(context_visits(trie, sample), trie.ngrams.levels[1:-1])
    last_steps = (marginalised(component, sample) for component in mixture.components)
    means = mixed_probabilities(mixture, last_steps, table.levels)
    expectations = list(map(_expectations, table.levels, visits, means))
    log_probs = [
        np.log10(_fitted(probabilities(old), own, longer)).clip(LOG_OF_ZERO, 0).astype(np.float32)
        for old, own, longer in zip(table.log_probs, expectations, [*expectations[1:], None], strict=True)
    ]
    return BackoffTable(table.levels, log_probs)


def _expectations(level: Level, visits: Floats, means: Floats) -> _Expectations:
    listed = visits[level.contexts] * means
    unlisted = np.maximum(visits - np.bincount(level.contexts, listed, len(visits)), 0)
    return _Expectations(level, visits, listed, unlisted)


def _fitted(old: Floats, own: _Expectations, longer: _Expectations | None) -> Floats:
    """Find P(w|h) = (the expected (h, w) that no longer n-gram takes) / (the visits that reach it).

    A longer context passes on its visits times its back-off weight, except to the words that it lists. That
    weight depends on P(w|h), so this iterates.
    """
    contexts, size = own.level.contexts, len(own.visits)
    old_unlisted = np.maximum(1 - np.bincount(contexts, old, size), 0)
    counts, reached, blocked, probs = own.listed, own.visits, np.zeros(len(old)), old
    if longer:
        counts = np.maximum(counts - np.bincount(longer.level.suffixes, longer.listed, len(old)), 0)
    for _ in range(_ITERATIONS if longer else 1):
        if longer:
            left = 1 - np.bincount(longer.level.contexts, probs[longer.level.suffixes], len(old))
            passed_on = longer.unlisted / np.maximum(left, LEAST_MASS)
            blocked[:] = np.bincount(longer.level.suffixes, passed_on[longer.level.contexts], len(old))
            reached = np.maximum(
                own.visits + np.bincount(own.level.suffixes, passed_on - longer.visits, size), 0
            )
        probs = (counts + _PRIOR_VISITS * old) / (np.maximum(reached[contexts] - blocked, 0) + _PRIOR_VISITS)
        unlisted = (own.unlisted + _PRIOR_VISITS * old_unlisted) / (reached + _PRIOR_VISITS)
        probs /= (np.bincount(contexts, probs, size) + unlisted)[contexts]
    return probs
