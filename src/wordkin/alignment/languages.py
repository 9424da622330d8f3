"""What a model knows of the words of one side. Words are grouped by prefix, so that unseen ones have kin."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, UInt32s, UInt64s
from wordkin.kernels.keys import KeyTable, Strings, as_lines, keys_of, strings_of

PREFIXES = 1 << 30, 5, 3
"""The letters that the words of a group share, at each level. At the first, a word is alone."""

_COGNATE_LETTERS = 4
_ACCENTS = re.compile("[\u0300-\u036f]").sub
_UNSEEN = 0.5
"""The count of a word that was never seen."""


class Words(NamedTuple):
    """Facts about some words, for kernels."""

    groups: UInt32s
    """By level and word, from 1. It is 0 for a group that the model lacks."""
    shares: Float32s
    """Likewise, the word's share of its group's count."""
    counts: Float32s
    spellings: UInt64s
    """Two rows of keys: of the whole word, and of its first few letters without accents."""
    known: UInt32s
    """The first row of `groups`."""


class Language(NamedTuple):
    words: Sequence[str]
    counts: Floats
    """Of no word, and then of each."""
    groups: list[KeyTable]
    group_counts: list[Floats]

    def describe(self, words: Sequence[str]) -> Words:
        keys = _prefix_keys(as_lines(words), PREFIXES)
        groups = np.array([table.find(each) for table, each in zip(self.groups, keys, strict=True)])
        counts, unseen = self.counts[groups[0]], _UNSEEN * (groups[0] == 0)
        of_groups = np.array([totals[row] for totals, row in zip(self.group_counts, groups, strict=True)])
        shares = (counts + unseen) / (of_groups + unseen + 1e-9)
        (plain,) = _prefix_keys(unicodedata.normalize("NFKD", as_lines(words)), [_COGNATE_LETTERS], bare=True)
        spellings = np.array([keys[0], plain])
        return Words(
            groups, shares.astype(np.float32), (counts + unseen).astype(np.float32), spellings, groups[0]
        )

    def counts_of(self, words: Sequence[str]) -> Floats:
        """Look up how often each word was seen in training."""
        (keys,) = _prefix_keys(as_lines(words), PREFIXES[:1])
        return self.counts[self.groups[0].find(keys)]


def folded(words: Sequence[str], lowercase: bool, composes_accents: bool) -> Sequence[str]:
    """Spell words as a model compares them."""
    if lowercase:
        words = [word.lower() for word in words]
    return [unicodedata.normalize("NFC", word) for word in words] if composes_accents else words


def language_of(words: Sequence[str], counts: Floats) -> Language:
    groups = [KeyTable() for _ in PREFIXES]
    numbers = [
        table.add(keys) for table, keys in zip(groups, _prefix_keys(as_lines(words), PREFIXES), strict=True)
    ]
    totals = [np.bincount(each, counts, minlength=1).astype(np.float64) for each in numbers]
    return Language(words, np.append(0.0, counts), groups, totals)


def _prefix_keys(lines: str, lengths: Sequence[int], bare: bool = False) -> list[UInt64s]:
    codes, starts, stops = strings_of(_ACCENTS("", lines) if bare else lines)
    return [keys_of(Strings(codes, starts, np.minimum(starts + length, stops))) for length in lengths]
