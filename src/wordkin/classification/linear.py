"""Classifiers whose score for a label is a bias plus a weight for each feature: naive Bayes and maxent."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.archive import Archive, packed_words
from wordkin.core.arrays import Float32s, Floats, Ints, UInt32s, UInt64s
from wordkin.counting.bigrams import pack
from wordkin.loglinear.features import NO_VALUES, Features, scores_of
from wordkin.loglinear.orthography import shape_of
from wordkin.loglinear.scorer import FeatureSet, Scorer, Tokens, scorer_from, stored_rows
from wordkin.loglinear.templates import Term, parse_template
from wordkin.text.columns import Sentences

MOST_NGRAM = 3

_STEM_LETTERS = 5
STEM = f"prefix{_STEM_LETTERS}"
"""A shorter word has none."""
OPENINGS = {"bias+lower": 4, "column2+prefix5": 8}
"""Templates for so many of a text's first words, which often say what kind of text it is.

Column 2 is the very first word.
"""

_SHOWN_OF_A_CLASS = 3


class Specimens(NamedTuple):
    """For each feature, one place where it was seen, so that it can be named."""

    templates: UInt32s
    words: UInt32s
    """A row for each: places in `vocabulary` of the text's first word, and of the n-gram that ends there."""
    vocabulary: Sequence[str]
    """With <s> last."""


@dataclass(frozen=True, eq=False)
class Linear:
    scorer: Scorer
    biases: Float32s
    is_binary: bool
    """Whether a feature counts once in a text, however often it occurs."""
    specimens: Specimens

    def features(self, documents: Sentences) -> Features:
        of_tokens = by_token(self.scorer.features, documents, self.scorer.table.find)
        return by_document(of_tokens, documents, self.is_binary)

    def scores(self, documents: Sentences) -> Floats:
        sums = scores_of(self.features(documents), self.scorer.weights)[:, : len(self.biases)]
        return sums.astype(np.float64) + self.biases

    def evidence(self, document: Sentences | None) -> tuple[Floats, Callable[[int], str]]:
        """What each feature of a text, or of the model, adds to each label's score; and its name."""
        if document is None:
            return self.scorer.weights[1:, : len(self.biases)].astype(np.float64), self._name
        features = self.features(document)
        weights = self.scorer.weights[features.rows, : len(self.biases)] * features.every_value()[:, None]
        return weights.astype(np.float64), lambda place: self._name(features.rows[place] - 1)

    def contents(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        settings, arrays = self.scorer.contents(len(self.biases))
        templates, words, vocabulary = self.specimens
        arrays |= {"biases": self.biases, "seen_by": templates, "seen_at": words.ravel()}
        return settings | {"binary": self.is_binary}, arrays | {"words": packed_words(vocabulary[:-1])}

    def _name(self, feature: int) -> str:
        templates, words, vocabulary = self.specimens
        template, row = self.scorer.features.templates[templates[feature]], words[feature]
        places = ((term, row[0 if term.column else MOST_NGRAM + term.offset]) for term in template)
        return " ".join(
            "<s>" if at == len(vocabulary) - 1 else self._shown(term, vocabulary[at]) for term, at in places
        )

    def _shown(self, term: Term, word: str) -> str:
        if term.attribute == "class":
            kin = self.scorer.features.lexicon.kin(term.number - 1, word)
            return f"{{{', '.join(kin[:_SHOWN_OF_A_CLASS]) or 'no class'}}}"
        if term.attribute == "bias":
            return "<s> …"
        if term.attribute == "shape":
            return f"<{shape_of(word)}>"
        if term.attribute == "column":
            return f"<s> {word.lower()} …"
        word = re.sub("[0-9]", "0", word.lower())
        return f"{word[: term.number]}*" if term.attribute == "prefix" and len(word) >= term.number else word


def by_token(feature_set: FeatureSet, documents: Sentences, number: Callable[[UInt64s], UInt32s]) -> Features:
    words, firsts = documents.columns[0], _first_tokens(documents)
    openers = words.taken(firsts).mapped(map(str.lower, words.values))
    features = feature_set.of(Tokens(documents._replace(columns=[words, openers])), number)
    places, is_short = (
        np.arange(documents.tokens) - firsts,
        words.where(lambda word: len(word) < _STEM_LETTERS),
    )
    for text, is_without in [
        (STEM, is_short),
        *((text, places >= reach) for text, reach in OPENINGS.items()),
    ]:
        if (template := parse_template(text, 2, 0)) in feature_set.templates:
            features.rows[feature_set.templates.index(template) :: len(feature_set.templates)][is_without] = 0
    return features


def _first_tokens(documents: Sentences) -> Ints:
    return np.repeat(documents.starts[:-1], np.diff(documents.starts))


def by_document(of_tokens: Features, documents: Sentences, is_binary: bool) -> Features:
    """Each known feature once for each text, with its count unless `is_binary`."""
    starts, rows = of_tokens.starts[documents.starts], of_tokens.rows
    entries = pack(np.repeat(np.arange(len(starts) - 1), np.diff(starts)), rows.astype(np.int64))
    entries.sort()
    firsts = np.flatnonzero(np.diff(entries, prepend=-1))
    is_known = entries[firsts] & 0xFFFFFFFF > 0
    counts = NO_VALUES if is_binary else np.diff(firsts, append=len(entries))[is_known].astype(np.float32)
    firsts = firsts[is_known]
    return Features(firsts.searchsorted(starts), entries[firsts].astype(np.uint32), counts)


def specimens_of(of_tokens: Features, documents: Sentences, features: int) -> Specimens:
    entries = np.zeros(features + 1, np.int64)
    entries[of_tokens.rows] = np.arange(len(of_tokens.rows))
    tokens, templates = np.divmod(entries[1:], max(len(of_tokens.rows) // documents.tokens, 1))
    words = [documents.shifted(0, offset)[tokens] for offset in range(1 - MOST_NGRAM, 1)]
    values, numbers = documents.columns[0]
    openers = numbers[_first_tokens(documents)[tokens]]
    return Specimens(templates.astype(np.uint32), np.column_stack([openers, *words]), [*values, "<s>"])


def linear_from(archive: Archive, labels: int) -> Linear:
    scorer = scorer_from(archive, 2, labels)
    templates, words = archive.vector("seen_by", np.uint32), archive.vector("seen_at", np.uint32)
    vocabulary, features = [*archive.words("words"), "<s>"], len(scorer.table)
    archive.require(
        (len(templates), len(words)) == (features, (1 + MOST_NGRAM) * features), "it lacks some names"
    )
    is_named = (templates < len(scorer.features.templates)).all() and (words < len(vocabulary)).all()
    offsets = {term.offset for template in scorer.features.templates for term in template}
    archive.require(is_named and offsets <= set(range(1 - MOST_NGRAM, 1)), "a feature's name is broken")
    biases = stored_rows(archive, "biases", 1, labels)[1, :labels]
    return Linear(
        scorer,
        biases,
        archive.setting("binary", bool),
        Specimens(templates, words.reshape(-1, 1 + MOST_NGRAM), vocabulary),
    )
