"""A trained stack, which is one linear model of a text's words and of their characters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordkin.classification.feature_names import FeatureOccurrences, stored_occurrences
from wordkin.classification.features import INPUT_COLUMNS, token_features
from wordkin.classification.scoring import Contributions
from wordkin.classification.stack.characters import CharacterCounts, apply_tf_idf, count_characters, folded
from wordkin.classification.stack.weights import SparseWeights, stored_weights
from wordkin.classification.stack.words import weighted_word_features, word_feature_values
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Bools, Float32s, Floats, Ints, UInt32s
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import Features
from wordkin.loglinear.scorer import FeatureSet, feature_set_from, stored_rows, stored_table
from wordkin.text.columns import Sentences, column_of

_CELLS_AT_ONCE = 1 << 22
"""A whole model is explained in parts, each with about so many scores."""


class WordModel(NamedTuple):
    """The weights of the features that templates give, such as words, bigrams and classes."""

    feature_set: FeatureSet
    table: KeyTable
    occurrences: FeatureOccurrences
    weights: SparseWeights
    is_common: Bools
    """This tells the features that enough texts have for `explain` to list them among the whole model's."""
    typical_tokens: int
    """This is the median length of the training texts."""

    def features(self, texts: Sentences) -> Features:
        """Find the known features of each text."""
        return weighted_word_features(token_features(self.feature_set, texts, self.table.find), texts)

    def name(self, row: int) -> str:
        """Write the feature of a row as `explain` shows it."""
        return self.occurrences.name(row - 1, self.feature_set)


class CharacterModel(NamedTuple):
    """The weights of character n-grams."""

    table: KeyTable
    idf: Float32s
    """Each row has its n-gram's inverse document frequency. Row 0 has that of an unknown one."""
    weights: SparseWeights
    typical_length: float
    """This is the median length of the training texts' vectors, before they were normalised."""

    def features(self, texts: Sentences) -> Features:
        """Find and weight the n-grams of each text. Unknown ones have row 0, and count toward its length."""
        counts = count_characters(texts)
        rows = self._rows_of(counts)[counts.of_texts.rows]
        apply_tf_idf(features := counts.of_texts._replace(rows=rows), self.idf)
        return features

    def shares_of_words(self, text: Sentences) -> Features:
        """Share the value of each n-gram of one text among the distinct words that have it."""
        counts = count_characters(text)
        own_rows, values = counts.of_texts.rows, counts.of_texts.values
        rows, count_of_row, value_of_row = self._rows_of(counts), *np.ones((2, len(counts.table) + 1))
        count_of_row[own_rows] = values
        apply_tf_idf(counts.of_texts, self.idf[rows])
        value_of_row[own_rows] = values
        tokens = np.bincount(text.words.numbers, minlength=len(text.words.values))[counts.of_words.items]
        shares = (value_of_row / count_of_row)[counts.of_words.rows] * tokens
        return Features(counts.of_words.starts, rows[counts.of_words.rows], shares.astype(np.float32))

    def in_typical_text(self, words: Sequence[str]) -> Features:
        """Give each word the values that its n-grams would have in a text of typical length."""
        counts = count_characters(Sentences(np.arange(len(words) + 1), [column_of(words)]))
        rows = self._rows_of(counts)[counts.of_texts.rows]
        return Features(counts.of_texts.starts, rows, self.idf[rows] / np.float32(self.typical_length))

    def _rows_of(self, counts: CharacterCounts) -> UInt32s:
        """Find the model's row for each row of some counts."""
        return np.append(np.uint32(0), self.table.find(counts.table.keys))


@dataclass(frozen=True, eq=False)
class StackScorer:
    """A `TextScorer` whose score for a label is a bias, plus weights for words and for their characters."""

    words: WordModel
    characters: CharacterModel
    biases: Float32s

    def scores(self, texts: Sentences) -> Floats:
        """Return a row for each text, with a score for each label."""
        scores = self.words.weights.scores(self.words.features(texts), len(self.biases))
        scores += self.characters.weights.scores(self.characters.features(texts), len(self.biases))
        return scores + self.biases

    def contributions(self, text: Sentences | None) -> Iterator[Contributions]:
        """Give what each feature of a text, or of the model, adds to each label's score.

        Character n-grams mean little to a reader, so theirs are added to those of the words that have them.
        """
        if text is not None:
            yield self._contributions_in(text)
            return
        rows, step = 1 + np.flatnonzero(self.words.is_common), _CELLS_AT_ONCE // len(self.biases)
        for start in range(0, len(rows), step):
            yield self._typical_contributions(rows[start : start + step])

    def contents(self) -> Contents:
        """Return the settings and arrays of the model's file."""
        words, characters = self.words, self.characters
        settings, arrays = words.feature_set.contents()
        settings |= {"typical_tokens": words.typical_tokens, "typical_length": characters.typical_length}
        arrays |= {"keys": words.table.keys, **words.occurrences.arrays(), **words.weights.arrays("word")}
        arrays["common"] = words.is_common.view(np.uint8)
        arrays |= {"character_keys": characters.table.keys, "idf": characters.idf, "biases": self.biases}
        return settings, arrays | characters.weights.arrays("character")

    def _contributions_in(self, text: Sentences) -> Contributions:
        features, labels = self.words.features(text), len(self.biases)
        of_features = self.words.weights.scores(_each_alone(features.rows, features.values), labels)
        of_spellings = self.characters.weights.scores(self.characters.shares_of_words(text), labels)
        names = column_of([*map(self.words.name, features.rows.tolist()), *map(folded, text.words.values)])
        scores = np.zeros((len(names.values), labels))
        np.add.at(scores, names.numbers, np.vstack([of_features, of_spellings]))
        return Contributions(scores, names.values.__getitem__)

    def _typical_contributions(self, rows: Ints) -> Contributions:
        """Give what the features of some rows would add to a text of typical length."""
        values = word_feature_values(np.full(len(rows), self.words.typical_tokens))
        scores = self.words.weights.scores(_each_alone(rows.astype(np.uint32), values), len(self.biases))
        is_word = self.words.occurrences.templates[rows - 1] == 0  # The first template is the word alone.
        spellings = self.characters.in_typical_text(list(map(self.words.name, rows[is_word].tolist())))
        scores[is_word] += self.characters.weights.scores(spellings, len(self.biases))
        return Contributions(scores, lambda place: self.words.name(rows[place]))


def stack_scorer_from(archive: Archive, labels: int) -> StackScorer:
    """Read and check the stack in a classifier's file."""
    feature_set, table = feature_set_from(archive, INPUT_COLUMNS), stored_table(archive, "keys")
    tokens, length = archive.setting("typical_tokens", int), archive.setting("typical_length", float)
    archive.require(0 <= tokens < 2**40 and 1 <= length < 1e9, "its settings are broken")
    occurrences = stored_occurrences(archive, feature_set, len(table))
    weights, common = stored_weights(archive, "word", len(table), labels), archive.vector("common", np.uint8)
    archive.require(len(common) == len(table), "it lacks some names")
    words = WordModel(feature_set, table, occurrences, weights, common > 0, tokens)

    table, idf = stored_table(archive, "character_keys"), archive.vector("idf", np.float32)
    archive.require(len(idf) == len(table) + 1 and ((idf >= 1) & (idf < 100)).all(), "its IDF is broken")
    characters = CharacterModel(table, idf, stored_weights(archive, "character", len(table), labels), length)
    _zeros, biases = stored_rows(archive, "biases", rows=1, labels=labels)
    return StackScorer(words, characters, biases[:labels])


def _each_alone(rows: UInt32s, values: Float32s) -> Features:
    """Make each of some features an item of its own."""
    return Features(np.arange(len(rows) + 1), rows, values)
