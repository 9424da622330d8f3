"""Naming features for `explain`. A feature is only a hash, so a model keeps one occurrence of each."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.classification.features import first_tokens
from wordkin.classification.options import LONGEST_NGRAM
from wordkin.core.archive import Archive, packed_words
from wordkin.core.arrays import Ints, UInt32s
from wordkin.loglinear.features import Features
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.orthography import shape_of
from wordkin.loglinear.scorer import FeatureSet
from wordkin.loglinear.templates import TemplateTerm
from wordkin.text.columns import Sentences

_OFFSETS = range(1 - LONGEST_NGRAM, 1)
"""A term may look at the tokens that are these distances from the current one."""
_WORDS_KEPT = 1 + len(_OFFSETS)
_WORDS_SHOWN_OF_A_CLASS = 3


class FeatureOccurrences(NamedTuple):
    """For each feature, one place in the training texts where it occurs."""

    templates: UInt32s
    """Each feature has the number of the template that gave it."""
    words: UInt32s
    """Each feature has a row of words: the first of the text, and then the n-gram that ends at the place."""
    vocabulary: Sequence[str]
    """`words` index this list. The number after its last word stands for the start of a text."""

    def name(self, feature: int, feature_set: FeatureSet) -> str:
        """Write a feature as `explain` shows it. Features are numbered from 0."""
        first_word, *ngram = self.words[feature].tolist()
        parts = []
        for term in feature_set.templates[self.templates[feature]]:
            word = first_word if term.column else ngram[_OFFSETS.index(term.offset)]
            is_start = word == len(self.vocabulary)
            parts.append("<s>" if is_start else _term_name(term, self.vocabulary[word], feature_set.lexicon))
        return " ".join(parts)

    def taken(self, features: Ints) -> "FeatureOccurrences":
        """Keep those of some features."""
        return self._replace(templates=self.templates[features], words=self.words[features])

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays from which `stored_occurrences` makes these again."""
        words = packed_words(self.vocabulary)
        return {"seen_by": self.templates, "seen_at": self.words.ravel(), "words": words}


def find_occurrences(of_tokens: Features, texts: Sentences, feature_count: int) -> FeatureOccurrences:
    """Find the last occurrence of each feature, where each token has one feature from each template."""
    entry_of_row = np.zeros(feature_count + 1, np.int64)
    entry_of_row[of_tokens.rows] = np.arange(len(of_tokens.rows))
    template_count = max(len(of_tokens.rows) // texts.tokens, 1)
    tokens, templates = np.divmod(entry_of_row[1:], template_count)
    vocabulary, numbers = texts.words
    first_words = numbers[first_tokens(texts)[tokens]]
    ngrams = [texts.shifted(column=0, offset=offset)[tokens] for offset in _OFFSETS]
    return FeatureOccurrences(
        templates.astype(np.uint32), np.column_stack([first_words, *ngrams]), vocabulary
    )


def stored_occurrences(archive: Archive, feature_set: FeatureSet, features: int) -> FeatureOccurrences:
    """Read and check the occurrences of so many features."""
    templates, words = archive.vector("seen_by", np.uint32), archive.vector("seen_at", np.uint32)
    vocabulary = archive.words("words")
    archive.require((len(templates), len(words)) == (features, _WORDS_KEPT * features), "it lacks some names")
    is_named = (templates < len(feature_set.templates)).all() and (words <= len(vocabulary)).all()
    offsets = {term.offset for template in feature_set.templates for term in template}
    archive.require(is_named and offsets <= set(_OFFSETS), "a feature's name is broken")
    return FeatureOccurrences(templates, words.reshape(-1, _WORDS_KEPT), vocabulary)


def _term_name(term: TemplateTerm, word: str, lexicon: Lexicon) -> str:
    """Write the value that a term has for a word."""
    if term.attribute == "class":
        members = lexicon.kin(term.number - 1, word)[:_WORDS_SHOWN_OF_A_CLASS]
        return "{" + (", ".join(members) or "no class") + "}"
    if term.attribute == "bias":
        return "<s> …"
    if term.attribute == "shape":
        return f"<{shape_of(word)}>"
    if term.attribute == "column":
        return f"<s> {word.lower()} …"
    word = re.sub("[0-9]", "0", word.lower())
    return f"{word[: term.number]}*" if term.attribute == "prefix" and len(word) >= term.number else word
