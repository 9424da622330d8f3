"""What the labelled words say of the entity type of any word: by itself, by its stem, and by its spelling.

Type 0 is that of the words outside all entities.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.arrays import Float32s, Floats, Ints, UInt64s
from wordkin.kernels.keys import Strings, as_lines, keys_of, strings_of
from wordkin.loglinear.features import NO_VALUES, Features, scores_of
from wordkin.loglinear.rows import zero_rows
from wordkin.tagging.resources.tables import NOTHING, HashedRows, hashed_rows_from, term_column
from wordkin.text.columns import Column, starts_of

_LONGEST_AFFIX, _SHORTEST_STEM = 3, 3
_CUTS = np.array(sorted(np.ndindex(_LONGEST_AFFIX + 1, _LONGEST_AFFIX + 1), key=sum))
"""A stem lacks so many characters of a word's start and of its end. The whole word comes first."""
_STEM_LENGTHS = "", ", less 1 letter", ", less 2 or more letters"
_NGRAM_LENGTHS = np.arange(2, 6)
_MOST_CHARACTERS = 40
"""No n-gram starts further into a word than this."""
_DIGIT = re.compile("[1-9]")

_HOW_OFTEN = "seldom", "often", "mostly"
_HOW_LIKELY = "3-10%", "10-30%", "30-60%", "60-90%", "90-100%"
_LEAST_PROBABILITIES = np.array([0.03, 0.1, 0.3, 0.6, 0.9])
_UNSEEN, _OUTSIDE, _FIRST_TYPE = range(3)
"""These are the codes of `summaries`. From `_FIRST_TYPE` on, each type has one for each of `_HOW_OFTEN`."""


class Pieces(NamedTuple):
    """These are some substrings of each of some words, in the order of the words."""

    keys: UInt64s
    words: Ints
    """This is the number of the word that each piece is from."""
    cuts: Ints
    """The piece lacks so many of that word's characters."""


def stems_of(words: Sequence[str]) -> Pieces:
    """List each word in lower case, and then what is left of it without short affixes, the longest first."""
    codes, starts, stops = strings_of(as_lines(words).lower())
    lengths, cuts = (stops - starts)[:, None], _CUTS.sum(axis=1)
    word, cut = ((cuts == 0) | (lengths - cuts >= np.maximum(lengths / 2, _SHORTEST_STEM))).nonzero()
    stems = Strings(codes, starts[word] + _CUTS[cut, 0], stops[word] - _CUTS[cut, 1])
    return Pieces(keys_of(stems), np.ascontiguousarray(word), cuts[cut])


def ngrams_of(words: Sequence[str]) -> Pieces:
    """List the character n-grams of each word in lower case, with 0 for each digit and a tab at each end."""
    codes, starts, stops = strings_of(_DIGIT.sub("0", as_lines([f"\t{word}\t" for word in words]).lower()))
    lengths = stops - starts
    ends = np.arange(min(lengths.max(initial=0), _MOST_CHARACTERS))[:, None] + _NGRAM_LENGTHS
    word, place, size = (ends <= lengths[:, None, None]).nonzero()
    firsts, sizes = starts[word] + place, _NGRAM_LENGTHS[size]
    ngrams = Strings(codes, firsts, firsts + sizes)
    return Pieces(keys_of(ngrams), np.ascontiguousarray(word), lengths[word] - sizes)


def summaries(counts: Floats) -> Ints:
    """Code each row of counts of the types by its commonest type of entity, and that one's share of all."""
    totals, most = counts.sum(axis=1), counts[:, 1:].max(axis=1)
    share = np.ceil(len(_HOW_OFTEN) * most / np.maximum(totals, 1)).astype(np.int64) - 1
    of_entities = _FIRST_TYPE + len(_HOW_OFTEN) * counts[:, 1:].argmax(axis=1) + share
    return np.where(most > 0, of_entities, np.where(totals > 0, _OUTSIDE, _UNSEEN))


@dataclass(frozen=True, eq=False)
class NameStatistics:
    """These are the entity types of the labelled words' stems and character n-grams."""

    types: Sequence[str]
    stems: HashedRows
    """A string has two codes of `summaries`: one as a whole word, and one as a stem of any word."""
    ngrams: HashedRows
    """An n-gram has log P(type | n-gram) - log P(type) for each type."""
    log_priors: Float32s

    def stem_columns(self, words: Column) -> dict[str, Column]:
        """Make the columns of the terms `seen` and `stem`. The longest stem that was seen decides."""
        pieces = stems_of(words.values)
        as_word, as_stem = self.stems.find(pieces.keys).astype(np.int64).T
        found = np.flatnonzero(as_stem)
        longest = found[np.diff(pieces.words[found], prepend=-1) > 0]
        codes, cuts = np.zeros(len(words.values), np.int64), pieces.cuts[longest].clip(max=2)
        codes[pieces.words[longest]] = as_stem[longest] * len(_STEM_LENGTHS) + cuts
        return {
            "seen": term_column(self._seen_values, as_word[pieces.cuts == 0], words),
            "stem": term_column(self._stem_values, codes, words),
        }

    def probabilities(self, words: Sequence[str]) -> Float32s:
        """Estimate the probability of each type for each word, from its n-grams, by naive Bayes.

        N-grams overlap, so their summed evidence is divided by the square root of their number.
        """
        pieces = ngrams_of(words)
        sizes = np.bincount(pieces.words, minlength=len(words))
        features = Features(starts_of(sizes), self.ngrams.table.find(pieces.keys), NO_VALUES)
        sums = scores_of(features, self._padded_ngrams)[:, : len(self.types)]
        scores = sums / np.sqrt(sizes)[:, None] + self.log_priors
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities: Float32s = (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)
        return probabilities

    def guess_column(self, probabilities: Float32s, words: Column) -> Column:
        """Make the column of the term `guess`: the likeliest type of entity, and roughly how likely it is."""
        level = _LEAST_PROBABILITIES.searchsorted(probabilities[:, 1:].max(axis=1), "right")
        codes = np.where(level, len(_HOW_LIKELY) * probabilities[:, 1:].argmax(axis=1) + level, 0)
        return term_column(self._guess_values, codes, words)

    def contents(self) -> Contents:
        """Give the settings and arrays from which `name_statistics_from` makes these again."""
        settings, arrays = nested({"stems": self.stems.contents(), "ngrams": self.ngrams.contents()})
        return settings | {"types": list(self.types)}, arrays | {"log_priors": self.log_priors}

    @cached_property
    def _padded_ngrams(self) -> Float32s:
        padded = zero_rows(*self.ngrams.rows.shape)
        padded[:, : len(self.types)] = self.ngrams.rows
        return padded

    @cached_property
    def _seen_values(self) -> list[str]:
        of_entities = (f"{how_often} {name}" for name in self.types[1:] for how_often in _HOW_OFTEN)
        return [NOTHING, self.types[0], *of_entities]

    @cached_property
    def _stem_values(self) -> list[str]:
        return [value + length for value in self._seen_values for length in _STEM_LENGTHS]

    @cached_property
    def _guess_values(self) -> list[str]:
        return [self.types[0], *(f"{name} {level}" for name in self.types[1:] for level in _HOW_LIKELY)]


def name_statistics_from(archive: Archive) -> NameStatistics:
    """Read and check the statistics in a model's file."""
    types, log_priors = archive.setting("types", list), archive.vector("log_priors", np.float32)
    stems = hashed_rows_from(archive.section("stems"), np.uint16)
    ngrams = hashed_rows_from(archive.section("ngrams"), np.float32)
    archive.require(
        all(isinstance(name, str) and "\n" not in name for name in types)
        and len(types) == len(log_priors) == ngrams.rows.shape[1] > 1
        and stems.rows.shape[1] == 2
        and stems.rows.max() < _FIRST_TYPE + len(_HOW_OFTEN) * (len(types) - 1)
        and all((np.abs(logs) < 1e3).all() for logs in (log_priors, ngrams.rows)),
        "its statistics of names are broken",
    )
    return NameStatistics(types, stems, ngrams, log_priors)
