"""The lemmatizer, which looks a word up or else ranks its possible lemmas, and how it is stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from unicodedata import normalize

import numpy as np

from wordkin.annotation.lemma_candidates import LONGEST_FORM, Edit, LemmaEdits
from wordkin.annotation.lemma_case import LetterCase
from wordkin.annotation.lemma_dictionary import LemmaDictionary, TaggedForm, tagged_forms
from wordkin.annotation.lemma_features import candidate_features, dictionary_facts
from wordkin.annotation.lemma_index import KeyIndex, index_of
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Bytes, Float32s
from wordkin.core.caching import BoundedCache
from wordkin.kernels.keys import KeyTable, as_lines
from wordkin.text.columns import column_of, merged_columns, numbered
from wordkin.text.document import Document

WORDS_PER_BATCH = 500
"""The features of this many words are held in memory at once."""


@dataclass(frozen=True, eq=False, repr=False)
class Lemmatizer:
    """A lemmatizer finds each word's lemma from its form and its tags."""

    dictionary: LemmaDictionary
    edits: LemmaEdits
    features: KeyTable
    weights: Float32s
    """Feature n has `weights[n]`. The first is 0, for features that the model lacks. All fit in 16 bits."""
    _cache: BoundedCache[tuple[str, ...], str] = field(default_factory=BoundedCache, init=False)

    def annotate(self, document: Document) -> Document:
        """Give a lemma, in Unicode's form NFC, to each word that has none."""
        words, numbers = numbered(tagged_forms(document))
        lemmas = column_of(self._cache.values_of(words, self._lemmas)).taken(numbers.astype(np.int64))
        if "lemma" in document.columns:
            given = document.columns["lemma"]
            lemmas = merged_columns(given.is_given(), given, lemmas)
        return document.with_columns(lemma=lemmas)

    def contents(self) -> Contents:
        """Return the settings and arrays that `lemmatizer_from` reads."""
        return {"has_dotless_i": self.dictionary.case.has_dotless_i}, {
            "entries": _packed_rows((*word, lemma) for word, lemma in self.dictionary.entries.items()),
            "prefixes": _packed_rows(self.edits.prefixes),
            "suffixes": _packed_rows(self.edits.suffixes),
            "features": self.features.keys,
            "weights": self.weights[1:].astype(np.float16).view(np.uint16),
        }

    @cached_property
    def _facts(self) -> KeyIndex:
        return index_of(dictionary_facts(self.dictionary.entries, self.dictionary.case).ravel())

    def _lemmas(self, tagged: Sequence[tuple[str, ...]]) -> list[str]:
        words = list(map(TaggedForm._make, tagged))
        known = list(map(self.dictionary.look_up, words))
        guesses = self._guesses([word for word, lemma in zip(words, known, strict=True) if not lemma])
        return [lemma or next(guesses) for lemma in known]

    def _guesses(self, words: Sequence[TaggedForm]) -> Iterator[str]:
        """Yield the best candidate of each word. A very long one is its own lemma."""
        for start in range(0, len(words), WORDS_PER_BATCH):
            batch = words[start : start + WORDS_PER_BATCH]
            best = self._best_candidates([word for word in batch if len(word.form) <= LONGEST_FORM])
            for word in batch:
                yield next(best) if len(word.form) <= LONGEST_FORM else word.form

    def _best_candidates(self, words: Sequence[TaggedForm]) -> Iterator[str]:
        candidates = self.edits.candidates(words)
        keys = candidate_features(words, candidates, self.edits, self._facts)
        # These sums are exact, so the padding that other words bring cannot change them.
        weights = self.weights.take(self.features.find(keys.ravel())).reshape(keys.shape)
        scores = weights.sum(axis=1, dtype=np.float64).tolist()
        best = [max(range(*own), key=scores.__getitem__) for own in pairwise(candidates.starts.tolist())]
        for word, script in zip(words, candidates.scripts[best].tolist(), strict=True):
            yield normalize("NFC", self.edits.apply(script, word.form))


def lemmatizer_from(archive: Archive) -> Lemmatizer:
    """Read a lemmatizer, and check all that it holds."""
    keys, halves = archive.vector("features", np.uint64), archive.vector("weights", np.uint16)
    features, weights = KeyTable(keys), np.append(0, halves.view(np.float16)).astype(np.float32)
    archive.require(len(features) == len(keys) == len(halves), "its lemma features and weights do not match")
    archive.require(np.isfinite(weights).all(), "a weight of its lemmatizer is not a number")
    rows = _stored_rows(archive, "entries", len(TaggedForm._fields) + 1)
    archive.require(rows and all(map(all, rows)), "its dictionary of lemmas has a gap")
    case = LetterCase(archive.setting("has_dotless_i", bool))
    dictionary = LemmaDictionary({TaggedForm(*word): lemma for *word, lemma in rows}, case)
    edits = LemmaEdits(_stored_edits(archive, "prefixes"), _stored_edits(archive, "suffixes"), case)
    return Lemmatizer(dictionary, edits, features, weights)


def _packed_rows(rows: Iterable[Sequence[str]]) -> Bytes:
    return np.frombuffer(as_lines(["\t".join(row) for row in rows]).encode(), np.uint8)


def _stored_rows(archive: Archive, name: str, width: int) -> list[list[str]]:
    stored = archive.vector(name, np.uint8).tobytes()
    text = stored.decode(errors="replace")
    *rows, rest = (line.split("\t") for line in text.split("\n"))
    is_table = all(len(row) == width for row in rows) and rest == [""]
    archive.require(
        is_table and text.encode() == stored and "\r" not in text, f"its list of {name} is broken"
    )
    return rows


def _stored_edits(archive: Archive, name: str) -> list[Edit]:
    return [(trigger, affix) for trigger, affix in _stored_rows(archive, name, 2)]
