"""What a model predicts from a short context, on average over the longer histories that end in it.

The lower orders of Kneser-Ney are made for the case that a longer context lacks the event, and are far from
that average. A table of words knows few of the contexts that a class model does, so it needs the average.
"""

import numpy as np

from wordkin.core.arrays import Float32s, Floats, UInt32s
from wordkin.kernels.children import Children, find
from wordkin.lm.arpa_rows import LOG_OF_ZERO
from wordkin.lm.components import Component
from wordkin.lm.mixture import probabilities
from wordkin.lm.ngram_table import Fragments, children_of
from wordkin.lm.trie import Ngrams

_PRIOR_VISITS = 0.5
"""Each context is taken to be the longest one so many more times, which covers those that a sample lacks."""


def marginalised(component: Component, sample: Fragments) -> Ngrams:
    """Average each context's predictions over the histories of a sample.

    The new back-off weights apply to the model's old lower orders, and not to the new ones.

    Let h be visited T(h) times, and let g stand for the contexts whose suffix is h. The visits that reach h's
    own probabilities weigh M(h) = T(h) - sum of [T(g) - backoff(g) M(g)]. An event c is then expected
    M(h) P(c|h) + D(h, c) times, where D(h, c) = sum of [D(g, c) + M(g) (P(c|g) - backoff(g) P(c|h))].
    """
    ngrams = component.ngrams
    context_suffixes = _context_suffixes(ngrams)
    parents = _parents(ngrams.events)
    suffixes = find(ngrams.events, context_suffixes[parents], ngrams.events.symbols)
    probs, backoffs = probabilities(ngrams.log_probs), probabilities(ngrams.backoffs)
    visits = context_visits(component, sample)
    reached, surplus = visits.copy(), np.zeros(len(probs))
    for length, numbers in reversed(list(enumerate(ngrams.event_ranges()))[1:]):
        nodes, events = slice(*ngrams.levels[length : length + 2]), slice(numbers.start, numbers.stop)
        absorbed = visits[nodes] - backoffs[nodes] * reached[nodes]
        reached -= np.bincount(context_suffixes[nodes], absorbed, len(reached))
        own_probs = probs[events] - backoffs[parents[events]] * probs[suffixes[events]]
        passed_down = surplus[events] + reached[parents[events]] * own_probs
        surplus += np.bincount(suffixes[events], passed_down, len(surplus))
    shares = (reached + _PRIOR_VISITS) / (visits + _PRIOR_VISITS)
    new_probs = shares[parents] * probs + surplus / (visits[parents] + _PRIOR_VISITS)
    return ngrams._replace(log_probs=_logarithms(new_probs), backoffs=_logarithms(shares * backoffs))


def _parents(children: Children) -> UInt32s:
    """Find the parent of each child. The unused child 0 gets the root."""
    parents = np.repeat(np.arange(len(children.starts) - 1, dtype=np.uint32), np.diff(children.starts))
    return np.append(np.uint32(0), parents)


def _context_suffixes(ngrams: Ngrams) -> UInt32s:
    """Find the node of each context without its first symbol."""
    parents, suffixes = _parents(ngrams.contexts), np.zeros(len(ngrams.backoffs), np.uint32)
    for length in range(2, ngrams.order):
        nodes = slice(*ngrams.levels[length : length + 2])
        suffixes[nodes] = find(ngrams.contexts, suffixes[parents[nodes]], ngrams.contexts.symbols[nodes])
    return suffixes


def context_visits(component: Component, sample: Fragments) -> Floats:
    """Count the words of a sample that come after each context."""
    ngrams, symbols = component.ngrams, component.view.history_of[sample.symbols]
    visits = np.zeros(len(ngrams.backoffs))
    is_predicted = sample.reach[1:] > 1
    nodes = (symbols[:-1] + np.uint32(1)) * is_predicted
    for length in range(1, ngrams.order):
        if length > 1:
            nodes[1:] = children_of(ngrams.contexts, nodes[:-1], symbols[1:-1]) * is_predicted[1:]
            nodes[0] = 0
        visits += np.bincount(nodes, minlength=len(visits))
    visits[0] = np.count_nonzero(is_predicted)
    return visits


def _logarithms(probs: Floats) -> Float32s:
    logarithms: Float32s = np.log10(np.maximum(probs, 10.0**LOG_OF_ZERO)).astype(np.float32)
    return logarithms
