"""A language model sees text as one stream of numbers, called symbols, with a boundary between sentences."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from wordkin.core.arrays import Bools, Ints, UInt32s
from wordkin.lm.options import LmUnitOptions
from wordkin.text.passages import Passage, passage_of
from wordkin.text.tokenizing import TextSettings
from wordkin.text.vocabulary import LINE_END

BOUNDARY, UNKNOWN, FIRST_WORD = 0, 1, 2
"""The boundary is </s> where it is predicted, and <s> in a history."""
NAMES = "</s>", "<unk>"
"""Every vocabulary starts with these two symbols."""
MARKERS = {"<s>": BOUNDARY, "</s>": BOUNDARY, "<unk>": UNKNOWN, "<UNK>": UNKNOWN}
"""These tokens of a text are no words, and the text settings leave them alone."""

MAX_TOKENS = 10**9

_SYMBOLS_PER_CALL = 1 << 22


def frequencies_of(symbols: UInt32s, alphabet: int) -> Ints:
    """Count each of the symbols from 0 up to `alphabet`."""
    frequencies = np.zeros(alphabet, np.int64)
    # Given the whole array, `bincount` would make a 64-bit copy of it.
    for start in range(0, len(symbols), _SYMBOLS_PER_CALL):
        frequencies += np.bincount(symbols[start : start + _SYMBOLS_PER_CALL], minlength=alphabet)
    return frequencies


def numbering(names: Sequence[str]) -> dict[str, int]:
    """Map each word of a vocabulary, and each marker, to its symbol."""
    return {**dict(zip(names, range(len(names)), strict=True)), **MARKERS}


def settings_in(options: LmUnitOptions) -> TextSettings:
    """Take the text settings from the options of a language model."""
    return TextSettings(bool(options["lowercase"]), bool(options["tokenize"]), bool(options["characters"]))


def marked_passage(lines: bytes, settings: TextSettings) -> Passage:
    """Number the words of some lines, without the <s> and </s> that only repeat a line's own start or end."""
    words, numbers = passage = passage_of(lines, settings, untouched=MARKERS)
    if "<s>" not in words and "</s>" not in words:
        return passage
    is_marker = np.array([False, *(MARKERS.get(word) == BOUNDARY for word in words)])[numbers]
    return Passage(words, numbers[~is_marker | _splits_line(is_marker, (numbers != LINE_END) & ~is_marker)])


def _splits_line(is_marker: Bools, is_word: Bools) -> Bools:
    """Tell which tokens come straight after a word, with more words to come after any markers."""
    others = np.flatnonzero(~is_marker)
    next_other = others[others.searchsorted(np.arange(len(is_marker)))]
    splits: Bools = np.roll(is_word, 1) & is_word[next_other]
    return splits


def symbols_of(passage: Passage, number_of: Mapping[str, int]) -> UInt32s:
    """Turn a passage's own numbers into a model's symbols, with a boundary for each line end."""
    numbers = [BOUNDARY, *map(number_of.get, passage.words, repeat(UNKNOWN))]
    return np.array(numbers, np.uint32)[passage.numbers]
