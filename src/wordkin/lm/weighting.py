"""Fitting a mixture's weights to held-out text, and choosing which models are worth a place in it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats, UInt32s
from wordkin.kernels.keys import KeyTable, Strings, keys_of
from wordkin.lm.symbols import BOUNDARY, Corpus, as_sentences

_SHARE_HELD_OUT, _MOST_HELD_OUT = 0.05, 100_000
_MOST_SLICES, _LEAST_SLICE = 50, 500
_LONGEST_COINCIDENCE, _LEAST_REST = 5, 0.2
_MOST_ROUNDS, _SETTLED = 1000, 1e-5
_LEAST_GAIN = 0.005
"""A model must lower perplexity by this share to be worth its size."""


class Fit(NamedTuple):
    weights: Floats
    perplexity: float


def hold_out(corpus: Corpus) -> tuple[Corpus, UInt32s]:
    """The rest, and slices from all over the text. They are long, so that little else shares their topic."""
    size = len(corpus.symbols)
    held = min(int(size * _SHARE_HELD_OUT), _MOST_HELD_OUT)
    slices = min(max(held // _LEAST_SLICE, 1), _MOST_SLICES)
    ends = [size * (n + 1) // slices for n in range(slices)]
    cuts = [0, *(cut for end in ends for cut in (end - held // slices, end))]
    # A cut may fall inside a line, as a whole text can be one.
    pieces = [np.append(corpus.symbols[start:stop], np.uint32(BOUNDARY)) for start, stop in pairwise(cuts)]
    heldout = as_sentences(pieces[1::2])
    return Corpus(corpus.names, _without_copies(as_sentences(pieces[::2]), heldout)), heldout


def _without_copies(rest: UInt32s, heldout: UInt32s) -> UInt32s:
    """A word model that had seen the held-out sentences would seem to need no help."""
    ours, theirs = _sentences(rest), _sentences(heldout)
    lengths = ours.stops - ours.starts
    is_kept = (lengths <= _LONGEST_COINCIDENCE) | (KeyTable(keys_of(theirs)).find(keys_of(ours)) == 0)
    if lengths[is_kept].sum() < _LEAST_REST * lengths.sum():  # Then repeats are the nature of this text.
        return rest
    kept: UInt32s = rest[np.append(True, np.repeat(is_kept, lengths + 1))]
    return kept


def _sentences(symbols: UInt32s) -> Strings:
    boundaries = np.flatnonzero(symbols == BOUNDARY)
    return Strings(symbols, boundaries[:-1] + 1, boundaries[1:])


def fit_weights(probs: Sequence[Floats]) -> Fit:
    """By EM, from each model's probability of each token. A weight becomes its share of the posteriors."""
    table, weights = np.array(probs), np.full(len(probs), 1 / len(probs))
    for _ in range(_MOST_ROUNDS):
        # Not by BLAS, whose sums depend on the number of threads.
        posteriors = np.einsum("mt,t->m", table, 1 / np.einsum("m,mt->t", weights, table)) * weights
        before, weights = weights, posteriors / posteriors.sum()
        if np.abs(weights - before).max() < _SETTLED:
            break
    return Fit(weights, float(np.exp(-np.log(np.einsum("m,mt->t", weights, table)).mean())))


def choose(probs: Sequence[Floats], required: int) -> list[int]:
    """The first `required` models, and one by one the other that helps most, for as long as it helps."""
    chosen = list(range(required))
    perplexity = fit_weights(probs[:required]).perplexity if required else np.inf
    while others := [model for model in range(len(probs)) if model not in chosen]:
        lowest, best = min(
            (fit_weights([probs[m] for m in [*chosen, other]]).perplexity, other) for other in others
        )
        if lowest > perplexity * (1 - _LEAST_GAIN):
            break
        chosen, perplexity = [*chosen, best], lowest
    return sorted(chosen)
