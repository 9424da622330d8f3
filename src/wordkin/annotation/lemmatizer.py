"""The lemmatizer, which looks a word up or else ranks its possible lemmas, and how it is stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from wordkin.annotation.lemma_candidates import candidates_for
from wordkin.annotation.lemma_dictionary import LemmaDictionary, TaggedForm
from wordkin.annotation.lemma_edits import LONGEST_FORM, AffixEdits, LetterCase
from wordkin.annotation.lemma_features import candidate_features
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Bytes, Float32s
from wordkin.kernels.keys import KeyTable
from wordkin.text.columns import Column, merged_columns
from wordkin.text.document import Document
from wordkin.text.document_input import is_cell

WORDS_PER_BATCH = 1000
"""The features of this many words are held in memory at once."""


@dataclass(frozen=True, eq=False, repr=False)
class Lemmatizer:
    """A lemmatizer finds each word's lemma from its form and its tags."""

    dictionary: LemmaDictionary
    edits: AffixEdits
    features: KeyTable
    weights: Float32s
    """Feature n has `weights[n]`. The first is 0, for features that the model lacks. All fit in 16 bits."""

    def annotate(self, document: Document) -> Document:
        """Give a lemma, in Unicode's form NFC, to each word that has none."""
        number_of: dict[tuple[str, ...], int] = {}
        numbers = [number_of.setdefault(word, len(number_of)) for word in tagged_forms(document)]
        words = list(map(TaggedForm._make, number_of))
        guesses = self._guesses([word for word in words if not self.dictionary.look_up(word)])
        distinct = (self.dictionary.look_up(word) or next(guesses) for word in words)
        lemmas = Column([], np.array(numbers, np.uint32)).mapped(distinct)
        if "lemma" in document.columns:
            given = document.columns["lemma"]
            lemmas = merged_columns(given.is_given(), given, lemmas)
        return document.with_columns(lemma=lemmas)

    def contents(self) -> Contents:
        """Return the settings and arrays that `lemmatizer_from` reads."""
        settings = {"has_dotless_i": self.dictionary.case.has_dotless_i, **self.edits._asdict()}
        return settings, {
            "entries": _packed_rows((*word, lemma) for word, lemma in self.dictionary.entries.items()),
            "features": self.features.keys,
            "weights": self.weights[1:].astype(np.float16).view(np.uint16),
        }

    def _guesses(self, words: Sequence[TaggedForm]) -> Iterator[str]:
        """Yield the best candidate of each word. A very long one is its own lemma."""
        for start in range(0, len(words), WORDS_PER_BATCH):
            batch = words[start : start + WORDS_PER_BATCH]
            best = self._best_candidates([word for word in batch if len(word.form) <= LONGEST_FORM])
            for word in batch:
                yield next(best) if len(word.form) <= LONGEST_FORM else word.form

    def _best_candidates(self, words: Sequence[TaggedForm]) -> Iterator[str]:
        candidates = candidates_for(words, self.edits, self.dictionary)
        keys, owners = candidate_features(candidates, self.dictionary)
        scores = np.bincount(owners, self.weights[self.features.find(keys)]).tolist()
        starts = candidates.starts.tolist()
        for own in map(range, starts, starts[1:]):
            yield normalize("NFC", candidates.lemmas[max(own, key=scores.__getitem__)])


def tagged_forms(document: Document) -> Iterator[tuple[str, ...]]:
    """Yield the fields of a `TaggedForm` for each word, in Unicode's form NFC."""
    return zip(*(document.columns[name].composed().tolist() for name in TaggedForm._fields), strict=True)


def lemmatizer_from(archive: Archive) -> Lemmatizer:
    """Read a lemmatizer, and check all that it holds."""
    keys, halves = archive.vector("features", np.uint64), archive.vector("weights", np.uint16)
    features, weights = KeyTable(keys), np.append(np.float32(0), halves.view(np.float16))
    archive.require(len(features) == len(keys) == len(halves), "its lemma features and weights do not match")
    archive.require(np.isfinite(weights).all(), "a weight of its lemmatizer is not a number")
    dictionary = LemmaDictionary(_entries_from(archive), LetterCase(archive.setting("has_dotless_i", bool)))
    edits = AffixEdits(_edits_from(archive, "prefixes"), _edits_from(archive, "suffixes"))
    return Lemmatizer(dictionary, edits, features, weights)


def _packed_rows(rows: Iterable[Sequence[str]]) -> Bytes:
    return np.frombuffer("\n".join(map("\t".join, rows)).encode(), np.uint8)


def _entries_from(archive: Archive) -> dict[TaggedForm, str]:
    stored = archive.vector("entries", np.uint8).tobytes()
    text = stored.decode(errors="replace")
    rows = [line.split("\t") for line in text.split("\n")]
    is_table = all(len(row) == len(TaggedForm._fields) + 1 and all(row) for row in rows)
    archive.require(is_table and text.encode() == stored and "\r" not in text, "its list of lemmas is broken")
    return {TaggedForm(*word): lemma for *word, lemma in rows}


def _edits_from(archive: Archive, name: str) -> dict[str, list[str]]:
    edits: dict[str, list[str]] = archive.setting(name, dict)
    for affixes in edits.values():
        is_list = isinstance(affixes, list) and all(isinstance(affix, str) for affix in affixes)
        archive.require(is_list and all(map(is_cell, filter(None, affixes))), f"its list of {name} is broken")
    return edits
