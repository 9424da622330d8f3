"""Bringing models with different vocabularies to one, so that each still sums to 1."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from wordkin.core.arrays import Float32s, UInt32s
from wordkin.lm.components import Component, SymbolView
from wordkin.lm.mixture import Mixture
from wordkin.lm.symbols import UNKNOWN, numbering

_MAX_SHARE_OF_NEW_WORDS = 0.5
"""The words that a model gains take up to this share of its <unk>. The rest is for words that none knows."""


def over_one_vocabulary(mixtures: Sequence[Mixture]) -> list[Mixture]:
    """Extend each model to all the words that any of them knows."""
    names = tuple(dict.fromkeys(chain.from_iterable(mixture.names for mixture in mixtures)))
    return [mixture if mixture.names == names else _extended(mixture, names) for mixture in mixtures]


def _extended(mixture: Mixture, names: tuple[str, ...]) -> Mixture:
    """Read each new word as <unk>, and give it a share of that symbol's probability."""
    number_of = numbering(mixture.names)
    old_symbols = np.array([number_of.get(name, UNKNOWN) for name in names], np.uint32)
    new_words = len(names) - len(mixture.names)
    share = min(1 / mixture.unknown_types, _MAX_SHARE_OF_NEW_WORDS / max(new_words, 1))
    share_left = 1 - new_words * share
    log_shares = np.where(old_symbols == UNKNOWN, np.log10(share), 0).astype(np.float32)
    log_shares[UNKNOWN] = np.log10(share_left)
    return mixture._replace(
        names=names,
        components=[_renumbered(component, old_symbols, log_shares) for component in mixture.components],
        unknown_types=max(round(mixture.unknown_types * share_left), 1),
    )


def _renumbered(component: Component, old_symbols: UInt32s, log_shares: Float32s) -> Component:
    """Give a model a view of the new vocabulary. Its n-grams stay as they are."""
    old = component.view
    view = SymbolView(old.form, old.class_of[old_symbols], old.symbol_of[old_symbols])
    return Component(component.name, view, component.emissions[old_symbols] + log_shares, component.ngrams)
