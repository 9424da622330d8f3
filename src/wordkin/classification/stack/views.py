"""The two views that a stack has of its training texts, words and characters, and the model of each."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from wordkin.classification.feature_names import FeatureOccurrences, find_occurrences
from wordkin.classification.features import token_features
from wordkin.classification.stack.characters import (
    apply_tf_idf,
    count_characters,
    inverse_document_frequencies,
)
from wordkin.classification.stack.recipes import View
from wordkin.classification.stack.scorer import CharacterModel, WordModel
from wordkin.classification.stack.weights import SparseWeights
from wordkin.classification.stack.words import weighted_word_features
from wordkin.core.arrays import Float32s
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import Features
from wordkin.loglinear.scorer import FeatureSet
from wordkin.loglinear.training import frequent_features
from wordkin.text.columns import Sentences, starts_of

_WORD_COST, _CHARACTER_COST, _MULTILABEL_CHARACTER_COST = 4.0, 0.4, 1.5
"""Each of these is the C of an SVM."""
_COMMON_SHARE, _COMMON_TEXTS = 0.01, 5
"""A feature is common if it is in this share of the texts, or in this many."""


class WordView(NamedTuple):
    """The view of words, with what a model needs to find and name its features."""

    view: View
    table: KeyTable
    occurrences: FeatureOccurrences


class CharacterView(NamedTuple):
    """The view of characters, with what a model needs to find and weight its features."""

    view: View
    table: KeyTable
    idf: Float32s
    lengths: Float32s
    """These are the lengths of the texts' vectors before they were normalised."""


def word_view(texts: Sentences, feature_set: FeatureSet, cutoff: int) -> WordView:
    """Find the features of words that some texts have at least `cutoff` times."""
    table = KeyTable()
    of_tokens = token_features(feature_set, texts, table.add)
    of_tokens, table = frequent_features(of_tokens, table, cutoff, drops_unseen=True)
    view = View(weighted_word_features(of_tokens, texts), len(table) + 1, _WORD_COST)
    return WordView(view, table, find_occurrences(of_tokens, texts, len(table)))


def character_view(texts: Sentences, cutoff: int, is_multilabel: bool) -> CharacterView:
    """Find and weight the character n-grams that some texts have at least `cutoff` times."""
    cost = _MULTILABEL_CHARACTER_COST if is_multilabel else _CHARACTER_COST
    counts = count_characters(texts)
    table, features, idf = counts.table, counts.of_texts, inverse_document_frequencies(counts)
    if cutoff == 1:
        lengths = apply_tf_idf(features, idf)
        return CharacterView(View(features, len(idf), cost), table, idf, lengths)
    is_kept = np.bincount(features.rows, features.values, len(idf)) >= cutoff
    # An n-gram that is dropped counts toward the length of its text, as an unknown one will.
    lengths = apply_tf_idf(features, np.where(is_kept, idf, idf[0]))
    numbers, is_listed = is_kept.cumsum(dtype=np.uint32), is_kept[features.rows]
    features = Features(
        starts_of(is_listed)[features.starts], numbers[features.rows[is_listed]], features.values[is_listed]
    )
    table, idf = KeyTable(table.keys[is_kept[1:]]), np.append(idf[0], idf[is_kept])
    return CharacterView(View(features, len(idf), cost), table, idf, lengths)


def word_model(
    words: WordView, feature_set: FeatureSet, weights: sparse.csr_array, texts: Sentences
) -> WordModel:
    """Keep the features that have a weight."""
    kept = np.flatnonzero(np.diff(weights.indptr[1:]))
    all_rows = _as_sparse_weights(weights)
    starts = np.concatenate([[0], all_rows.starts[1 + kept], all_rows.starts[-1:]])
    lengths = np.diff(texts.starts)
    frequencies = np.bincount(words.view.features.rows, minlength=words.view.size)[1 + kept]
    return WordModel(
        feature_set,
        KeyTable(words.table.keys[kept]),
        words.occurrences.taken(kept),
        all_rows._replace(starts=starts),
        is_common=frequencies >= min(_COMMON_SHARE * len(lengths), _COMMON_TEXTS),
        typical_tokens=int(np.median(lengths)),
    )


def character_model(characters: CharacterView, weights: sparse.csr_array) -> CharacterModel:
    """Join the n-grams to their weights."""
    typical_length = max(float(np.median(characters.lengths)), 1.0)
    return CharacterModel(characters.table, characters.idf, _as_sparse_weights(weights), typical_length)


def _as_sparse_weights(matrix: sparse.csr_array) -> SparseWeights:
    """Round the weights to the 16 bits in which a file stores them."""
    most = np.finfo(np.float16).max
    rounded = matrix.data.clip(-most, most).astype(np.float16).astype(np.float32)
    return SparseWeights(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint16), rounded)
