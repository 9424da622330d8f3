"""Scoring each label for each token, by templates and their trained weights, and storing those."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Float32s, Ints, UInt32s, UInt64s
from wordkin.core.errors import InputError
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.dicts import FeatureDict, dict_features
from wordkin.loglinear.features import NO_VALUES, Features, scores_of, side_by_side
from wordkin.loglinear.lexicon import Lexicon, lexicon_from
from wordkin.loglinear.rows import add_rows, large_rows, zero_rows
from wordkin.loglinear.template_table import FEW_TOKENS, TemplateTable
from wordkin.loglinear.templates import (
    Extractor,
    Template,
    TermPlace,
    parse_template,
    single_place,
    template_text,
)
from wordkin.loglinear.word_attributes import WordAttributes
from wordkin.text.columns import Sentences, starts_of

_FEW_FEATURES = 5000
"""A model of a few sentences keeps all its weights, as many small ones are all that it has."""


class Tokens(NamedTuple):
    """The input of a model: sentences, and any features that the user has made for their tokens."""

    sentences: Sentences
    dicts: Sequence[FeatureDict] | None = None
    """Each token has a dictionary of the user's own features, if any has."""
    is_literal: bool = False
    """If this is true, the dictionaries are read as models from version 1 files read them."""

    def of_sentences(self, batch: slice) -> "Tokens":
        """Give the tokens of some consecutive sentences."""
        starts = self.sentences.starts[batch.start : batch.stop + 1]
        own = slice(starts[0], starts[-1])
        columns = [column.sliced(own) for column in self.sentences.columns]
        dicts = None if self.dicts is None else self.dicts[own]
        return self._replace(sentences=Sentences(starts - starts[0], columns), dicts=dicts)


class FeatureSet(NamedTuple):
    """The templates of a model, and the word classes that they look up."""

    templates: Sequence[Template]
    lexicon: Lexicon

    def of(self, tokens: Tokens, number: Callable[[UInt64s], UInt32s]) -> Features:
        """Extract the features of some tokens.

        `number` turns keys into rows. It is a table's `add` in training, and its `find` afterwards.
        """
        of_words = WordAttributes(self.templates, self.lexicon)
        features = Extractor(tokens.sentences, of_words, number).of_tokens(self.templates)
        if tokens.dicts is None:
            return features
        return side_by_side(features, dict_features(tokens.dicts, number))

    def contents(self) -> Contents:
        """Return the settings and arrays from which `feature_set_from` makes this feature set again."""
        return {"templates": list(map(template_text, self.templates))}, self.lexicon.arrays()


@dataclass(frozen=True, eq=False)
class Scorer:
    """A feature set with trained weights."""

    features: FeatureSet
    table: KeyTable
    """This finds a feature's row in `weights` from its key."""
    weights: Float32s

    def scores(self, tokens: Tokens) -> Float32s:
        """Return a row for each token, with a score for each label."""
        are_few = self.features.templates and 0 < tokens.sentences.tokens <= FEW_TOKENS
        scores = self._of_few_tokens(tokens.sentences) if are_few else self._of_many_tokens(tokens.sentences)
        if tokens.dicts is not None:
            scores += scores_of(dict_features(tokens.dicts, self.table.find, tokens.is_literal), self.weights)
        return scores

    def _of_many_tokens(self, sentences: Sentences) -> Float32s:
        """Add up the weights of templates that look at one word once for each distinct word."""
        extractor = Extractor(sentences, WordAttributes(*self.features), self.table.find)
        scores = scores_of(extractor.of_tokens(self._by_place[None]), self.weights)
        for place, templates in self._by_place.items():
            if place:
                of_values = scores_of(extractor.of_values(templates), self.weights)
                add_rows(of_values, extractor.places(*place), scores)
        return scores

    def _of_few_tokens(self, sentences: Sentences) -> Float32s:
        """Add up the weights in the same groups and order as for many tokens, so that they round alike."""
        rows = self._template_table.rows(sentences, self.table.find).ravel()
        tokens, groups = sentences.tokens, len(self._by_place)
        features = Features(self._group_starts[: tokens * groups + 1], rows, NO_VALUES)
        of_groups = scores_of(features, self.weights).reshape(tokens, groups, -1)
        scores: Float32s = np.add.reduce(of_groups, axis=1)
        return scores

    @cached_property
    def _group_starts(self) -> Ints:
        """The features of each group of each of a few tokens start at these places."""
        return starts_of([len(templates) for templates in self._by_place.values()] * FEW_TOKENS)

    @cached_property
    def _template_table(self) -> TemplateTable:
        templates = [template for group in self._by_place.values() for template in group]
        return TemplateTable(FeatureSet(templates, self.features.lexicon))

    @cached_property
    def _by_place(self) -> dict[TermPlace | None, list[Template]]:
        """The templates, grouped by the one place that they look at. Those with several are under None."""
        groups: dict[TermPlace | None, list[Template]] = {None: []}
        for template in self.features.templates:
            groups.setdefault(single_place(template), []).append(template)
        return groups

    def contents(self, labels: int) -> Contents:
        """Return the settings and arrays from which `scorer_from` makes this scorer again."""
        settings, arrays = self.features.contents()
        return settings, {"keys": self.table.keys, "weights": self.weights[1:, :labels].ravel(), **arrays}


def trained_scorer(features: FeatureSet, table: KeyTable, weights: Float32s, least: float) -> Scorer:
    """Make a scorer from trained weights, without the features whose weights are all within `least` of 0."""
    rows = weights[1 : len(table) + 1]
    kept = np.flatnonzero(large_rows(rows, least if len(table) > _FEW_FEATURES else 0))
    compact = zero_rows(len(kept) + 1, weights.shape[1])
    np.take(rows, kept, axis=0, out=compact[1:], mode="clip")
    return Scorer(features, KeyTable(table.keys[kept]), compact)


def scorer_from(archive: Archive, columns: int, labels: int, computed: Collection[str] = ()) -> Scorer:
    """Read and check the scorer of a model that has so many input columns, and some computed terms."""
    features, table = feature_set_from(archive, columns, computed), stored_table(archive, "keys")
    return Scorer(features, table, stored_rows(archive, "weights", len(table), labels))


def feature_set_from(archive: Archive, columns: int, computed: Collection[str] = ()) -> FeatureSet:
    """Read and check the templates and classes in a model's file, whose input has so many columns."""
    lexicon, texts = lexicon_from(archive), archive.setting("templates", list)
    try:
        templates = [parse_template(str(text), columns, len(lexicon), computed) for text in texts]
        archive.require(not texts or (columns and len(lexicon)), "a template is broken")
    except InputError:
        raise archive.damaged("a template is broken") from None
    return FeatureSet(templates, lexicon)


def stored_table(archive: Archive, key: str) -> KeyTable:
    """Read a table of keys, and refuse one in which a key repeats."""
    table = KeyTable(keys := archive.vector(key, np.uint64))
    archive.require(len(table) == len(keys), "a feature is listed twice")
    return table


def stored_rows(archive: Archive, key: str, rows: int, labels: int) -> Float32s:
    """Read and check some rows of weights. Pad them, and put row 0, which is all zeros, before them."""
    stored = archive.vector(key, np.float32, mapped=True)
    archive.require(len(stored) == rows * labels, f"its {key} do not match its features")
    archive.require(stored.min(initial=0) > -1e9 and stored.max(initial=0) < 1e9, "a weight is out of range")
    weights = zero_rows(rows + 1, labels)
    weights[1:, :labels] = stored.reshape(rows, labels)
    return weights
