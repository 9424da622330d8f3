"""The models that a mixture is made of: n-grams over words, or over classes in one of three forms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from wordkin.core.arrays import Float32s, Ints, UInt32s
from wordkin.core.threads import Workers
from wordkin.lm.options import Form
from wordkin.lm.scoring import score_symbols
from wordkin.lm.symbols import BOUNDARY, FIRST_WORD, UNKNOWN
from wordkin.lm.trie import Ngrams

_EMISSION_DISCOUNT = 0.5


@dataclass(frozen=True, eq=False)
class SymbolView:
    """How a model sees each word: as itself, or as its class.

    What it sees of a word that it conditions on is a history symbol. What it sees of a word that it predicts
    is a target.
    """

    form: Form | Literal["words"]
    class_of: UInt32s
    """Classes are numbered from 0, which is the boundary's alone. Under "words", each word is its own."""
    own_symbols: UInt32s | None = None
    """If a model was mixed with others that number the words differently, this has its symbol for each word.

    That is <unk> for the words that it lacks.
    """

    @property
    def is_identity(self) -> bool:
        """Whether the model sees each word as the very symbol that the mixture has for it."""
        return self.form == "words" and self.own_symbols is None

    @property
    def symbol_of(self) -> UInt32s:
        """The symbol of each word in the model's own vocabulary."""
        if self.own_symbols is None:
            return np.arange(len(self.class_of), dtype=np.uint32)
        return self.own_symbols

    @cached_property
    def history_of(self) -> UInt32s:
        """The history symbol of each word."""
        return self.symbol_of if self.form == "predictive" else self.class_of

    @cached_property
    def target_of(self) -> UInt32s:
        """The target of each word."""
        return self.symbol_of if self.form == "conditional" else self.class_of

    @property
    def is_shared(self) -> bool:
        """Whether a word's history symbol is also its target."""
        return self.form in ("words", "two-sided")

    @property
    def alphabet_sizes(self) -> tuple[int, int]:
        """The number of history symbols, and that of targets."""
        return int(self.history_of.max()) + 1, int(self.target_of.max()) + 1

    def apply(self, symbols: UInt32s) -> tuple[UInt32s, UInt32s]:
        """Turn a text into history symbols and targets, which are one array if the view is shared."""
        words = symbols if self.own_symbols is None else self.own_symbols[symbols]
        classes = words if self.form == "words" else self.class_of[symbols]
        histories = words if self.form == "predictive" else classes
        return histories, words if self.form == "conditional" else classes


@dataclass(frozen=True, eq=False)
class Component:
    """One n-gram model of a mixture.

    P(word | history) = P(word | its target) P(that target | the history as the view sees it).
    """

    name: str
    view: SymbolView
    emissions: Float32s
    """For each word, this holds log10 P(word | its target)."""
    ngrams: Ngrams

    def score(self, symbols: UInt32s) -> Float32s:
        """Find the log10 probability of each symbol but the first."""
        log_probs = score_symbols(self.ngrams, *self.view.apply(symbols))
        return log_probs if self.view.is_identity else log_probs + self.emissions[symbols[1:]]


def word_view(words: int) -> SymbolView:
    """Make the view of a model without classes, whose vocabulary has this many symbols."""
    return SymbolView("words", np.arange(words, dtype=np.uint32))


def class_view(form: Form, classes: Mapping[str, int], names: Sequence[str], frequencies: Ints) -> SymbolView:
    """Make the view of a class model.

    The words that `classes` lack share one more class. If the text has no <unk>, that joins the class with
    the most rare words.
    """
    number_of: dict[int | None, int] = {}
    numbers = [BOUNDARY, *(number_of.setdefault(classes.get(name), len(number_of) + 1) for name in names[1:])]
    class_of = np.array(numbers)
    if not frequencies[UNKNOWN]:
        rarities = 1 / np.maximum(frequencies[FIRST_WORD:], 1) ** 2
        class_of[UNKNOWN] = np.bincount(class_of[FIRST_WORD:], rarities).argmax()
    return SymbolView(form, np.unique(class_of, return_inverse=True)[1].astype(np.uint32))


def train_component(
    name: str,
    view: SymbolView,
    symbols: UInt32s,
    frequencies: Ints,
    thresholds: Sequence[int],
    workers: Workers,
) -> Component:
    """Estimate a Kneser-Ney model of a text as a view sees it, with an order for each pruning threshold."""
    from wordkin.lm.kneser_ney import estimate  # A program that only loads a model has no need of this.

    ngrams = estimate(*view.apply(symbols), view.alphabet_sizes, thresholds, workers)
    return Component(name, view, emissions_of(view.target_of, frequencies), ngrams)


def emissions_of(class_of: UInt32s, frequencies: Ints) -> Float32s:
    """Estimate P(word | class) by relative frequency, discounted in favour of an even share for each word."""
    is_seen = frequencies > 0
    words, seen = np.bincount(class_of), np.bincount(class_of, is_seen)
    even_shares = _EMISSION_DISCOUNT * np.maximum(seen, 1) / words
    weights = frequencies - _EMISSION_DISCOUNT * is_seen + even_shares[class_of]
    emissions: Float32s = np.log10(weights / np.bincount(class_of, weights)[class_of]).astype(np.float32)
    return emissions
