"""Counting a treebank's words into a `TagDictionary`, and looking its own words up by jackknifing."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from wordkin.annotation.morphology_dictionary import TagDictionary, endings_of
from wordkin.core.arrays import Bools, Ints, UInt32s
from wordkin.text.columns import Column, Sentences, column_of, joined_columns, joined_sentences
from wordkin.text.document import Document

_FOLDS = 8


class _Ranking(NamedTuple):
    """The labels of each key that has any, with the commonest first."""

    keys: Ints
    starts: Ints
    """Key i has the labels from starts[i] up to starts[i + 1]."""
    labels: Ints


def jackknifed_dictionary(treebank: Document, tags: Column) -> tuple[Sentences, TagDictionary]:
    """Make a treebank's dictionary, and the input columns for training on that treebank.

    Each fold of the treebank is looked up in a dictionary of the other folds. A model would otherwise learn
    that every word is known, and that its tag is always one of those listed.
    """
    counter, starts, folds = _TagCounter(treebank, tags), treebank.starts, []
    for first, last in pairwise(np.unique(np.linspace(0, treebank.sentence_count, _FOLDS + 1, dtype=int))):
        in_fold = np.zeros(treebank.word_count, bool)
        in_fold[starts[first] : starts[last]] = True
        forms = treebank.columns["form"].selected(in_fold)
        folds.append(counter.dictionary(~in_fold).columns(starts[first : last + 1] - starts[first], forms))
    return joined_sentences(folds), counter.dictionary(np.ones(treebank.word_count, bool))


class _TagCounter:
    """The counter of tags, which numbers all of a treebank's forms, stems and endings just once."""

    def __init__(self, treebank: Document, tags: Column) -> None:
        self._forms, self._tags = treebank.columns["form"], tags.numbers.astype(np.int64)
        stems = joined_columns([self._forms, treebank.columns["lemma"]])
        self._stems = stems.mapped(map(str.lower, stems.values))
        self._categories = column_of(tag.partition("\t")[0].replace(" ", "_") for tag in tags.values)
        self._guesses = [f"{tag} {category}" for tag, category in enumerate(self._categories.tolist())]
        endings = list(map(endings_of, self._forms.values))
        self._endings = column_of(chain.from_iterable(endings))
        self._form_of_ending = np.repeat(np.arange(len(endings)), list(map(len, endings)))

    def dictionary(self, is_counted: Bools) -> TagDictionary:
        """Make the dictionary of some of the treebank's words."""
        forms, tags = self._forms.numbers[is_counted], self._tags[is_counted]
        categories = self._categories.numbers[tags]
        of_forms = _ranked(forms, tags)
        stems, of_stems = self._category_sets(
            self._stems.numbers[np.tile(is_counted, 2)], np.tile(categories, 2)
        )
        return TagDictionary(
            words=self._words(of_forms, self._category_sets(forms, categories)[1]),
            stems=dict(zip(_named(self._stems.values, stems), of_stems, strict=True)),
            endings=self._common_endings(of_forms),
        )

    def _words(self, of_forms: _Ranking, categories: Sequence[str]) -> dict[str, str]:
        forms, starts, tags = of_forms
        firsts = _named(self._guesses, tags[starts[:-1]])
        seconds = np.where(np.diff(starts) > 1, tags.take(starts[:-1] + 1, mode="clip"), -1).tolist()
        values = map("{} {} {}".format, firsts, categories, seconds)
        return dict(zip(_named(self._forms.values, forms), values, strict=True))

    def _common_endings(self, of_forms: _Ranking) -> dict[str, str]:
        """Let each form vote with its commonest tag, for those of its endings that another form has too."""
        usual = np.full(len(self._forms.values), -1)
        usual[of_forms.keys] = of_forms.labels[of_forms.starts[:-1]]
        votes = usual[self._form_of_ending]
        endings, votes = self._endings.numbers[votes >= 0], votes[votes >= 0]
        is_common = np.bincount(endings)[endings] > 1
        kept, starts, tags = _ranked(endings[is_common], votes[is_common])
        return dict(
            zip(_named(self._endings.values, kept), _named(self._guesses, tags[starts[:-1]]), strict=True)
        )

    def _category_sets(self, keys: UInt32s, categories: UInt32s) -> tuple[Ints, list[str]]:
        """List the keys that occur, and name the set of each one's categories by a sum of powers of 2."""
        sets = np.zeros(int(keys.max(initial=0)) + 1, np.uint64)
        np.bitwise_or.at(sets, keys, np.uint64(1) << categories % 64)
        occurring = np.flatnonzero(sets)
        return occurring, list(map(str, sets[occurring].tolist()))


def _ranked(keys: UInt32s, labels: Ints) -> _Ranking:
    """Rank the labels that occur with each key."""
    pairs, counts = np.unique(keys.astype(np.int64) << 32 | labels, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs >> 32))]
    distinct, starts = np.unique(pairs >> 32, return_index=True)
    return _Ranking(distinct, np.append(starts, len(pairs)), pairs & 0xFFFFFFFF)


def _named(names: Sequence[str], numbers: Ints) -> list[str]:
    return list(map(names.__getitem__, numbers.tolist()))
