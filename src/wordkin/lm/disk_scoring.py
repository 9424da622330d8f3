"""Scoring held-out text with a model that is larger than memory.

`scoring.py` would touch pages all over the model's files. Here the searches of each order are sorted, so they
go through the files once, and the pages are given back on the way.
"""

import numpy as np

from wordkin.core.arrays import Float32s, UInt32s
from wordkin.core.paging import give_back, taken
from wordkin.kernels.children import Children, find
from wordkin.lm.components import Component
from wordkin.lm.symbols import BOUNDARY


def score_on_disk(component: Component, symbols: UInt32s, block: int) -> Float32s:
    """Do as `Component.score` does, with about `block` n-grams in memory at a time."""
    ngrams, (histories, targets) = component.ngrams, component.view.apply(symbols)
    scores = taken(ngrams.log_probs, targets + 1, block)
    positions, contexts = np.arange(1, len(symbols)), histories[:-1] + 1
    for length in range(1, ngrams.order):
        found = _found(ngrams.events, contexts, targets[positions], block)
        backed_off = scores[positions] + taken(ngrams.backoffs, contexts, block)
        scores[positions] = np.where(found, taken(ngrams.log_probs, found, block), backed_off)
        if not ngrams.is_shared and length < ngrams.order - 1:
            found = _found(ngrams.contexts, contexts, histories[positions], block)
        goes_on = (found != 0) & (histories[positions] != BOUNDARY) & (positions + 1 < len(symbols))
        positions, contexts = positions[goes_on] + 1, found[goes_on]
    return scores[1:] if component.view.form == "words" else scores[1:] + component.emissions[symbols[1:]]


def _found(children: Children, parents: UInt32s, keys: UInt32s, block: int) -> UInt32s:
    """Do as `find` does, in groups whose parents are close together, as are their children."""
    order, found = parents.argsort(), np.empty_like(keys)
    places = parents[order].astype(np.int64) + taken(children.starts, parents[order], block)
    for group in np.split(order, np.flatnonzero(np.diff(places // block)) + 1):
        found[group] = find(children, parents[group], keys[group])
        give_back(*children)
    return found
