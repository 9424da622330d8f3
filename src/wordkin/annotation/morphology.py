"""The stage that fills in UPOS, XPOS and FEATS, all three at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordkin.annotation.morphology_dictionary import COLUMNS, TagDictionary, tag_dictionary_from
from wordkin.annotation.typography import Typography
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Bools, Float32s, Ints
from wordkin.tagging.factored.model import FactoredCrf, factored_crf_from
from wordkin.text.columns import Column, column_of, merged_columns
from wordkin.text.document import Document

TAG_COLUMNS = "upos", "xpos", "feats"

_WORDS_AT_ONCE = 10_000
"""A document is tagged in blocks of about this many words. A longer sentence is tagged in pieces."""


@dataclass(frozen=True, eq=False)
class Morphology:
    """A morphological tagger."""

    names: Sequence[str]
    """These are the columns that it fills, in the order of its tags' fields."""
    dictionary: TagDictionary
    crf: FactoredCrf

    def annotate(self, document: Document, added_scores: Float32s | None = None) -> Document:
        """Fill in the values that a document lacks, so that they agree with those that it has.

        Another model may add a score for each word and each part of a tag.
        """
        given = {name: given_values(document, name) for name in self.names if name in document.columns}
        tags = np.zeros(document.word_count, np.int64)
        if len(given) < len(self.names) or not all(is_given.all() for is_given in given.values()):
            for words, starts in _blocks(document.starts):
                tags[words] = self._best_tags(document, given, added_scores, words, starts)
        columns = {name: field.taken(tags) for name, field in zip(self.names, self._fields, strict=True)}
        for name, is_given in given.items():
            columns[name] = merged_columns(is_given, document.columns[name], columns[name])
        return document.with_columns(**columns)

    def contents(self) -> Contents:
        """Give the settings and arrays from which `morphology_from` makes this stage again."""
        settings, arrays = self.crf.contents()
        return settings | {"columns": list(self.names)}, arrays | self.dictionary.arrays()

    @cached_property
    def typography(self) -> Typography:
        """This is the treebank's way of writing apostrophes and quotation marks."""
        return Typography(self.dictionary.words)

    def _best_tags(
        self,
        document: Document,
        given: dict[str, Bools],
        added_scores: Float32s | None,
        words: slice,
        starts: Ints,
    ) -> Ints:
        """Find the numbers of the tags of a block of words."""
        forms = document.columns["form"].sliced(words).composed()
        scores = self.crf.part_scores(self.dictionary.columns(starts, forms))
        if added_scores is not None:
            scores[:, : added_scores.shape[1]] += added_scores[words]
        for name, is_given in given.items():
            values = document.columns[name].sliced(words).composed()
            pins = self.crf.tag_set.pin(self.names.index(name), [*values.values, None])
            scores[:, : pins.shape[1]] += pins[np.where(is_given[words], values.numbers, len(values.values))]
        return self.crf.lattice(scores, starts).best_tags()

    @cached_property
    def _fields(self) -> list[Column]:
        """Each field is a column with a value for each tag."""
        return list(map(column_of, zip(*(tag.split("\t") for tag in self.crf.tag_set.tags), strict=True)))


def morphology_from(archive: Archive) -> Morphology:
    """Read and check what `Morphology.contents` stored."""
    names, crf = archive.setting("columns", list), factored_crf_from(archive, len(COLUMNS))
    are_known = names == [name for name in TAG_COLUMNS if name in names]
    archive.require(are_known and len(names) == len(crf.tag_set.is_spelled), "its columns are broken")
    return Morphology(names, tag_dictionary_from(archive), crf)


def given_values(document: Document, name: str) -> Bools:
    """Tell which words have a value in a column.

    `_` may be a real XPOS or FEATS. It is taken as one if the word has a UPOS, and another word of the
    sentence has a value in the column.
    """
    is_given = document.columns[name].is_given()
    if name == "upos":
        return is_given
    in_sentence = np.diff(np.append(0, is_given.cumsum())[document.starts]) > 0
    return is_given | (in_sentence.repeat(np.diff(document.starts)) & document.columns["upos"].is_given())


def _blocks(starts: Ints) -> Iterator[tuple[slice, Ints]]:
    """Yield the words of each block, and where its sentences start within it."""
    if 0 < starts[-1] <= _WORDS_AT_ONCE:
        yield slice(0, int(starts[-1])), starts
        return
    start = 0
    while start < starts[-1]:
        first, last = starts.searchsorted([start, start + _WORDS_AT_ONCE], "right")
        stops = starts[first:last] if last > first else [start + _WORDS_AT_ONCE]
        yield slice(start, stops[-1]), np.append(start, stops) - start
        start = stops[-1]
