"""Splitting sentences with entities into the words that the annotator itself will find.

A file of entities seldom has the treebank's words. It may have a row for each character or syllable, or keep
whole what the treebank splits, as with Spanish "del". A tagger that learned from it as it is would be given
words of another kind to label.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.annotation.segmentation.model import Segmenter
from wordkin.annotation.segmentation.segmented_text import treebank_of_segmented_text
from wordkin.core.arrays import Bools, Ints
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.reading import LabelledTokens
from wordkin.text.columns import Column, Sentences, column_of
from wordkin.text.document import Document, document_of
from wordkin.text.entities import (
    BEGIN,
    END,
    INSIDE,
    OUTSIDE,
    SINGLE,
    letters_for,
    role_of,
    spans_of,
    with_letter,
)


class _Stretch(NamedTuple):
    """Some given words and some found ones cover the same characters, and no fewer of them do."""

    given: slice
    found: slice


def in_segmenters_words(data: LabelledTokens, segmenter: Segmenter) -> LabelledTokens:
    """Split and join the words of labelled sentences as a segmenter does. Each entity keeps its characters.

    Words stay as they are where a found one would cross the edge of an entity.
    """
    assert data.labels is not None
    starts = data.tokens.sentences.starts
    given = _with_a_line_for_each_sentence(document_of(starts, {"form": data.words}))
    found = segmenter.segment(given.text, line_is_sentence=True)
    given_words, found_words = data.words.tolist(), found.columns["form"].tolist()
    given_labels, letters = data.labels.tolist(), letters_for(data.labels.values)
    may_join = _may_join_previous(data.labels, starts).tolist()

    words, labels, new_places = list[str](), list[str](), dict[int, int]()
    for stretch in _stretches(given.located.offsets, found.located.offsets):
        new_places[stretch.given.start] = len(words)
        old, new = given_words[stretch.given], found_words[stretch.found]
        if new and old != new and all(may_join[stretch.given][1:]):
            words += new
            labels += _relabelled(given_labels[stretch.given], len(new), letters)
        else:
            words += old
            labels += given_labels[stretch.given]
    new_starts = np.array([*(new_places[start] for start in starts[:-1].tolist()), len(words)])
    tokens = Tokens(Sentences(new_starts, [column_of(words)]))
    return data._replace(tokens=tokens, labels=column_of(labels), origins=None)


def _with_a_line_for_each_sentence(words: Document) -> Document:
    """Give sentences their likely text, with a line break after each."""
    text, offsets = treebank_of_segmented_text(words).located
    edges = np.append(offsets[words.starts[:-1], 0], len(text)).tolist()
    lines = "".join(f"{text[start:stop]}\n" for start, stop in pairwise(edges))
    return Document(words.to_lists(), text=lines)


def _may_join_previous(labels: Column, starts: Ints) -> Bools:
    """Tell which words are in the entity of the word before, or are outside with the same label as it."""
    roles = spans_of(labels, starts).roles
    is_outside_too = (roles == OUTSIDE) & (labels.numbers == np.roll(labels.numbers, 1))
    may_join: Bools = (roles == INSIDE) | (roles == END) | is_outside_too
    return may_join


def _stretches(given: Ints, found: Ints) -> Iterator[_Stretch]:
    """Cut two lists of the offsets of words before each given word that no found word reaches into."""
    before = found[:, 0].searchsorted(given[:, 0])
    reach = np.append(0, found[:, 1])[before]
    firsts = np.flatnonzero(reach <= given[:, 0])
    given_edges, found_edges = [*firsts.tolist(), len(given)], [*before[firsts].tolist(), len(found)]
    for own, other in zip(pairwise(given_edges), pairwise(found_edges), strict=True):
        yield _Stretch(slice(*own), slice(*other))


def _relabelled(labels: Sequence[str], count: int, letters: str) -> list[str]:
    """Give `count` words the labels of the part of an entity that `labels` mark, or of no entity."""
    if role_of(labels[0]) == OUTSIDE:
        return [labels[0]] * count
    opens, closes = role_of(labels[0]) in (BEGIN, SINGLE), role_of(labels[-1]) in (END, SINGLE)
    roles = [INSIDE] * count
    if opens:
        roles[0] = BEGIN
    if closes:
        roles[-1] = SINGLE if roles[-1] == BEGIN else END
    return [with_letter(labels[0], letters[role]) for role in roles]
