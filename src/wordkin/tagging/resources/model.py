"""The lexical resources of one tagger, and the scorer that consults them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.arrays import Float32s, UInt32s, UInt64s
from wordkin.kernels.keys import string_keys
from wordkin.loglinear.features import Features, scores_of
from wordkin.loglinear.rows import add_rows
from wordkin.loglinear.scorer import Scorer, Tokens, scorer_from
from wordkin.loglinear.templates import COMPUTED_TERMS
from wordkin.tagging.resources.capitals import Capitals, capitals_from, headline_column
from wordkin.tagging.resources.embeddings import Embeddings, embeddings_from
from wordkin.tagging.resources.gazetteer import Gazetteer, gazetteer_from
from wordkin.tagging.resources.names import NameStatistics, name_statistics_from
from wordkin.text.columns import Sentences, blank_column

RESOURCES = "resources"
"""A tagger's file has its resources in the section of this name."""

_SCALE = 2
"""Vectors and probabilities are multiplied by this, so that their weights are learned as fast as others."""
_NEIGHBOURS_DIMENSIONS = 32
"""Of the vectors of the words before and after a token, only so many numbers are read."""


class NumericFeatures(NamedTuple):
    """These are features with real values, which a token gets from the word at some offset."""

    name: str
    offset: int
    values: Float32s
    """Each distinct word has a row. Two rows of zeros follow, for the places outside a sentence."""
    meanings: Sequence[str] = ()
    """This says what each number of a row stands for, unless they are those of a vector."""

    def rows(self, number: Callable[[UInt64s], UInt32s]) -> UInt32s:
        """Find the row in the weights of each feature. `number` turns keys into rows."""
        return number(_numeric_keys(self.name, self.offset, self.values.shape[1]))

    def of_tokens(self, sentences: Sentences) -> Float32s:
        """Give each token its row of values."""
        return self.values.take(sentences.shifted(0, self.offset), axis=0)


class Resources(NamedTuple):
    """These are all that a tagger knows of words apart from their classes. It may lack any of them."""

    names: NameStatistics | None = None
    capitals: Capitals | None = None
    contexts: Embeddings | None = None
    """These vectors were built from the raw text."""
    vectors: Embeddings | None = None
    """These vectors are the user's."""
    gazetteer: Gazetteer | None = None

    @property
    def terms(self) -> list[str]:
        """These are the terms, among `COMPUTED_TERMS`, that templates can use."""
        return [
            *(["seen", "stem", "guess", "headline"] if self.names else []),
            *(["capital"] if self.capitals else []),
            *(["listed"] if self.gazetteer else []),
        ]

    def consult(self, sentences: Sentences) -> tuple[Sentences, list[NumericFeatures]]:
        """Add a column for each of `COMPUTED_TERMS` to some sentences, and list their numeric features."""
        words, numeric = sentences.words, list[NumericFeatures]()
        columns = dict.fromkeys(COMPUTED_TERMS, blank_column(sentences.tokens))
        if self.names:
            probabilities = self.names.probabilities(words.values)
            columns |= self.names.stem_columns(words)
            columns["guess"] = self.names.guess_column(probabilities, words)
            columns["headline"] = headline_column(sentences)
            numeric += _numeric_features("spelling", probabilities, len(self.names.types), self.names.types)
        if self.capitals:
            columns["capital"] = self.capitals.column(words)
        if self.gazetteer:
            columns["listed"] = self.gazetteer.column(sentences)
        for name, embeddings in ("contexts", self.contexts), ("vector", self.vectors):
            if embeddings:
                numeric += _numeric_features(name, embeddings.of(words.values), _NEIGHBOURS_DIMENSIONS)
        return sentences._replace(columns=[*sentences.columns, *columns.values()]), numeric

    def contents(self) -> Contents:
        """Give the settings and arrays that store the resources, with a section for each."""
        parts = {
            "names": self.names,
            "capitals": self.capitals and self.capitals.codes,
            "contexts": self.contexts and self.contexts.codes,
            "vectors": self.vectors and self.vectors.codes,
            "gazetteer": self.gazetteer,
        }
        return nested({name: part.contents() for name, part in parts.items() if part})


@dataclass(frozen=True, eq=False)
class ResourceScorer(Scorer):
    """This is a scorer some of whose features come from lexical resources."""

    resources: Resources

    def scores(self, tokens: Tokens) -> Float32s:
        """Return a row for each token, with a score for each label."""
        if not tokens.sentences.tokens:
            return self.weights[:0].copy()
        sentences, numeric = self.resources.consult(tokens.sentences)
        scores = super().scores(tokens._replace(sentences=sentences))
        for each in numeric:
            words, width = each.values.shape
            rows = np.tile(each.rows(self.table.find), words)
            of_words = scores_of(
                Features(np.arange(words + 1) * width, rows, each.values.ravel()), self.weights
            )
            add_rows(of_words, sentences.shifted(0, each.offset), scores)
        return scores

    def contents(self, labels: int) -> Contents:
        """Return the settings and arrays from which `resource_scorer_from` makes this scorer again."""
        settings, arrays = super().contents(labels)
        own_settings, own_arrays = nested({RESOURCES: self.resources.contents()})
        return settings | own_settings, arrays | own_arrays


_READERS: Mapping[str, Callable[[Archive], Any]] = {
    "names": name_statistics_from,
    "capitals": capitals_from,
    "contexts": embeddings_from,
    "vectors": embeddings_from,
    "gazetteer": gazetteer_from,
}


def resource_scorer_from(archive: Archive, columns: int, labels: int) -> ResourceScorer:
    """Read and check the scorer of a tagger that has resources, and whose input has so many columns."""
    section = archive.section(RESOURCES)
    archive.require(columns > 0, "its settings are broken")
    resources = Resources(
        **{name: read(section.section(name)) for name, read in _READERS.items() if name in section.settings}
    )
    plain = scorer_from(archive, columns, labels, resources.terms)
    return ResourceScorer(plain.features, plain.table, plain.weights, resources)


def _numeric_features(
    name: str, of_words: Float32s, of_neighbours: int, meanings: Sequence[str] = ()
) -> Iterator[NumericFeatures]:
    """Give a token its own word's row of numbers, and the first so many of each neighbour's."""
    values = np.zeros((len(of_words) + 2, of_words.shape[1]), np.float32)
    values[:-2] = _SCALE * of_words
    for offset in -1, 0, 1:
        yield NumericFeatures(name, offset, values[:, :of_neighbours] if offset else values, meanings)


@lru_cache(64)
def _numeric_keys(name: str, offset: int, width: int) -> UInt64s:
    """Hash the names of some numeric features. The tab keeps them apart from any usual name of a user's."""
    return string_keys([f"{name}[{offset}]\t{place}" for place in range(width)])
