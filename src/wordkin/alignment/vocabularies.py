"""What a model knows of the words of one side.

Words are grouped by their prefixes, at several levels, so that a rare or unseen word can share the
translations of its group.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.cognates import cognate_starts
from wordkin.core.arrays import Float32s, Floats, Matrix, UInt32s, UInt64s
from wordkin.kernels.keys import KeyTable, Strings, as_lines, keys_of, string_keys, strings_of

PREFIX_LENGTHS = 1 << 30, 5, 3
"""At each level, the words of a group share this many letters."""
WHOLE_WORDS = 0
"""At this level, each word is a group by itself."""

_UNSEEN_COUNT = 0.5
"""A word that was never seen is given this count."""


class WordProperties(NamedTuple):
    """What kernels need to know of some words, in arrays with an entry for each."""

    groups: Matrix[np.uint32]
    """For each level, this is the word's group, from 1. It is 0 for a group that the model lacks."""
    shares: Matrix[np.float32]
    """For each level, this is the word's share of its group's count."""
    counts: Float32s
    spelling_keys: UInt64s
    cognate_keys: UInt64s
    """These hash the start that the word would share with a cognate."""
    numbers: UInt32s
    """This is the word's number in the model's vocabulary, from 1, or 0 if it is unknown."""


class SideVocabulary(NamedTuple):
    """The words of one side of the training text, and their groups at each level."""

    words: Sequence[str]
    counts: Floats
    """The unknown word's count of 0 comes first, and then each word's."""
    groups: list[KeyTable]
    group_counts: list[Floats]
    compares_sounds: bool
    """Cognates are matched by sound, except by a model that was first saved before version 4."""

    def properties_of(self, words: Sequence[str]) -> WordProperties:
        """Look up any words, whether or not they were seen in training."""
        keys = _prefix_keys(as_lines(words), PREFIX_LENGTHS)
        groups = np.array([table.find(each) for table, each in zip(self.groups, keys, strict=True)])
        numbers = groups[WHOLE_WORDS]
        unseen = _UNSEEN_COUNT * (numbers == 0)
        counts = self.counts[numbers] + unseen
        of_groups = np.array([totals[row] for totals, row in zip(self.group_counts, groups, strict=True)])
        return WordProperties(
            groups=groups,
            shares=(counts / (of_groups + unseen + 1e-9)).astype(np.float32),
            counts=counts.astype(np.float32),
            spelling_keys=keys[WHOLE_WORDS],
            cognate_keys=string_keys(cognate_starts(words, by_sound=self.compares_sounds)),
            numbers=numbers,
        )

    def counts_of(self, words: Sequence[str]) -> Floats:
        """Look up how often each word was seen in training."""
        (keys,) = _prefix_keys(as_lines(words), [PREFIX_LENGTHS[WHOLE_WORDS]])
        return self.counts[self.groups[WHOLE_WORDS].find(keys)]


def normalized(words: Sequence[str], lowercase: bool, composes_accents: bool) -> Sequence[str]:
    """Spell words as a model compares them."""
    if lowercase:
        words = [word.lower() for word in words]
    return [unicodedata.normalize("NFC", word) for word in words] if composes_accents else words


def vocabulary_of(words: Sequence[str], counts: Floats, *, compares_sounds: bool = True) -> SideVocabulary:
    """Group some distinct words by their prefixes, and sum the counts of each group."""
    groups = [KeyTable() for _ in PREFIX_LENGTHS]
    keys = _prefix_keys(as_lines(words), PREFIX_LENGTHS)
    numbers = [table.add(each) for table, each in zip(groups, keys, strict=True)]
    totals = [np.bincount(each, counts, minlength=1).astype(np.float64) for each in numbers]
    return SideVocabulary(words, np.append(0.0, counts), groups, totals, compares_sounds)


def _prefix_keys(lines: str, lengths: Sequence[int]) -> list[UInt64s]:
    """For each length, hash that many letters from the start of every line."""
    codes, starts, stops = strings_of(lines)
    return [keys_of(Strings(codes, starts, np.minimum(starts + length, stops))) for length in lengths]
