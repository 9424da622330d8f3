"""Linear interpolation, which scores a word by a weighted sum of several models' probabilities."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Floats, UInt32s
from wordkin.lm.components import Component
from wordkin.lm.symbols import FIRST_WORD
from wordkin.text.tokenizing import WORD_END, TextSettings


class Mixture(NamedTuple):
    """Some models over one vocabulary, and their weights. A model by itself is a mixture of one."""

    names: tuple[str, ...]
    """Each symbol is spelled as the name at its index."""
    settings: TextSettings
    components: Sequence[Component]
    weights: Floats
    unknown_types: int = 1
    """This many distinct words were trained as <unk>. It is 1 if none was."""

    @property
    def unknown_share(self) -> float:
        """The log10 of the share that any one unknown word has in the probability of <unk>."""
        return -math.log10(self.unknown_types)

    @property
    def has_classes(self) -> bool:
        """Whether any of the models is one of classes."""
        return any(component.view.form != "words" for component in self.components)

    @property
    def has_only_characters(self) -> bool:
        """Whether the vocabulary is that of a model of characters, which an ARPA file does not state."""
        return all(len(name) == 1 for name in islice(self.names, FIRST_WORD, None)) and WORD_END in self.names

    @property
    def is_one_word_model(self) -> bool:
        """Whether this is a plain back-off model, such as an ARPA file holds."""
        return len(self.components) == 1 and self.components[0].view.is_identity

    def score(self, symbols: UInt32s) -> Floats:
        """Find the log10 probability of each symbol but the first."""
        if len(self.components) == 1:
            return self.components[0].score(symbols).astype(np.float64)
        total = np.zeros(len(symbols) - 1)
        for component, weight in zip(self.components, self.weights, strict=True):
            total += weight * probabilities(component.score(symbols))
        return np.log10(total)


def probabilities(log_probs: NDArray[np.floating[Any]]) -> Floats:
    """Turn logarithms to base 10 into 64-bit probabilities."""
    result: Floats = np.exp(log_probs * np.float64(np.log(10)))
    return result
