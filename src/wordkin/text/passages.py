"""Text in its own order, as passages of whole lines whose words are numbered."""

from collections.abc import Container
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import UInt32s
from wordkin.text.tokenizing import TextSettings
from wordkin.text.vocabulary import Vocabulary

_LINE_END = b" \xff "
"""No UTF-8 holds this byte. As a word it keeps the blank lines, which `Vocabulary` would drop."""


class Passage(NamedTuple):
    """Some whole lines, as a list of words and a number for each token."""

    words: list[str]
    """Word n is at n - 1. Text settings can list a word more than once."""
    numbers: UInt32s
    """Each token has its word's number, and a 0 ends every line."""


def passage_of(lines: bytes, settings: TextSettings, untouched: Container[str] = ()) -> Passage:
    """Number the words of some lines. The settings apply to every token but those in `untouched`."""
    vocabulary = Vocabulary(capacity=1 << min(len(lines).bit_length(), 16))
    numbers = vocabulary.encode(_LINE_END + lines.replace(b"\n", _LINE_END))[1:] - np.uint32(1)
    tokens = vocabulary.as_text()[2:].decode().split(" ")[:-1]
    if not any(settings):
        return Passage(tokens, numbers)
    return expanded(numbers, [[token] if token in untouched else settings.apply(token) for token in tokens])


def expanded(numbers: UInt32s, parts: list[list[str]]) -> Passage:
    """Put parts[n - 1] in the place of each token n."""
    sizes = np.array([1, *map(len, parts)])
    lengths, firsts = sizes[numbers], (sizes.cumsum() - sizes)[numbers]
    places = np.repeat(firsts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
    return Passage(list(chain.from_iterable(parts)), places.astype(np.uint32))
