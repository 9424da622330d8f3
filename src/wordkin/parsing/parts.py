"""The weights that a part of a tree has, as places in one hashed table.

Each word has a key for each side of each feature, so a part's place is the sum of its words' keys.
Direction and distance change only the last four bits, which keeps those weights in one cache line.
"""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Array3D, Float32s, Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, subroutine
from wordkin.kernels.keys import mixed
from wordkin.parsing.templates import PartShapes

LONGEST = 250
"""A sentence of more words than this is parsed in pieces."""
TAG_KINDS = 32
"""The kernels tell so many parts of speech apart. Any more share their numbers."""

_DISTANCES = np.array([0, 0, 1, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 5, 5, 6], np.uint32)
_ODD = np.uint32(0x9E3779B1)


class EncodedText(NamedTuple):
    """These are some sentences, as the parser's kernels read them."""

    starts: Ints
    values: Matrix[np.uint32]
    """This has a row for each token, with the hash of each template."""
    tags: Ints
    """This is the number of each token's part of speech, below `TAG_KINDS`."""
    shapes: PartShapes


class SentenceKeys(NamedTuple):
    """These are one sentence's keys, by word of the part, word and feature. Word 0 is the root."""

    edges: Array3D[np.uint32]
    siblings: Array3D[np.uint32]
    grandparents: Array3D[np.uint32]
    tags: Ints
    tags_before: Matrix[np.int64]
    """Entry [w, t] counts the words with the tag t that come before word w."""
    places: UInt32s
    """This is scratch space for the places of one part's weights."""


def empty_keys(shapes: PartShapes, longest: int = LONGEST) -> SentenceKeys:
    """Make space for the keys of the longest sentence."""
    edges, siblings, grandparents = (
        np.zeros((len(each), longest + 2, each.shape[1]), np.uint32) for each in shapes
    )
    places = np.empty(2 * max(each.shape[1] for each in shapes) + TAG_KINDS, np.uint32)
    tags, tags_before = np.zeros(longest + 1, np.int64), np.zeros((longest + 2, TAG_KINDS), np.int64)
    return SentenceKeys(edges, siblings, grandparents, tags, tags_before, places)


@subroutine
def load_keys(text: EncodedText, number: int, sentence: SentenceKeys, order: int | np.int64) -> int:
    """Work out the keys of a sentence, and return its number of words.

    The keys after the last word's stand for no sibling. Kernels must not pass `order` as a literal, or each
    would compile this again.
    """
    values = text.values[text.starts[number] : text.starts[number + 1]]
    _load_part_keys(values, text.shapes.edges, 0, sentence.edges)
    if order > 1:
        _load_part_keys(values, text.shapes.siblings, 1, sentence.siblings)
        _load_part_keys(values, text.shapes.grandparents, 2, sentence.grandparents)
    for word in range(1, len(values) + 1):
        sentence.tags[word] = own = text.tags[text.starts[number] + word - 1]
        for tag in range(TAG_KINDS):
            sentence.tags_before[word + 1, tag] = sentence.tags_before[word, tag] + (tag == own)
    return len(values)


@inline
def _load_part_keys(values: UInt32s, shape: Ints, kind: int, keys: UInt32s) -> None:
    for side in range(len(shape)):
        for word in range(len(values) + 2):
            for feature in range(shape.shape[1]):
                value = values[word - 1, shape[side, feature]] if 0 < word <= len(values) else word > 0
                salt = np.uint64(((feature * 3 + kind) * 3 + side) << 32)
                keys[side, word, feature] = mixed(salt, np.uint64(value)) >> np.uint64(32)


@inline
def _reach(head: int, word: int) -> np.uint32:
    """Code an edge's direction and rough length in four bits."""
    return np.uint32(2 + 2 * _DISTANCES[min(abs(head - word), len(_DISTANCES) - 1)] + (head < word))


@inline
def edge_places(sentence: SentenceKeys, head: int, word: int) -> int:
    """Put the places of an edge's weights in `places`, and count them. It adds booleans for speed."""
    heads, words, places = sentence.edges[0, head], sentence.edges[1, word], sentence.places
    direction, reach, count = np.uint32(head < word), _reach(head, word), 2 * len(heads)
    for feature in range(len(heads)):
        key = np.uint32(heads[feature] + words[feature])
        places[2 * feature], places[2 * feature + 1] = key ^ direction, key ^ reach
    before, after = sentence.tags_before[min(head, word) + 1], sentence.tags_before[max(head, word)]
    for tag in range(TAG_KINDS if abs(head - word) > 1 else 0):
        between = min(after[tag] - before[tag], 3)
        places[np.uint64(count)] = np.uint32(places[0] + (tag + 1) * _ODD) ^ np.uint32(2 * between)
        count += between > 0
    return count


@inline
def sibling_places(sentence: SentenceKeys, head: int, inner: int, outer: int, side: int, nobody: int) -> int:
    """List the places of a pair of siblings. `inner` is `nobody` before a first one, `outer` after a last."""
    heads, inners, outers = (
        sentence.siblings[0, head],
        sentence.siblings[1, inner],
        sentence.siblings[2, outer],
    )
    gap = 15 if outer == nobody else abs((head if inner == nobody else inner) - outer)
    reach = np.uint32(2 + 2 * _DISTANCES[min(gap, 15)] + side)
    for feature in range(len(heads)):
        key = np.uint32(heads[feature] + inners[feature] + outers[feature])
        sentence.places[2 * feature], sentence.places[2 * feature + 1] = key ^ np.uint32(side), key ^ reach
    return 2 * len(heads)


@inline
def grandparent_places(sentence: SentenceKeys, grandparent: int, head: int, word: int) -> int:
    """List the places of the weights of a word, its head and its grandparent, and count them."""
    keys, turn = sentence.grandparents, np.uint32(2 * (grandparent < head) + (head < word))
    grandparents, heads, words = keys[0, grandparent], keys[1, head], keys[2, word]
    reach = np.uint32(4 + turn + 4 * (abs(grandparent - word) > 1) + 4 * (abs(grandparent - word) > 4))
    for feature in range(len(heads)):
        key = np.uint32(grandparents[feature] + heads[feature] + words[feature])
        sentence.places[2 * feature], sentence.places[2 * feature + 1] = key ^ turn, key ^ reach
    return 2 * len(heads)


@inline
def weight_of(sentence: SentenceKeys, count: int, weights: Float32s) -> float:
    """Sum the weights at the first `count` places. The number of weights is a power of two."""
    mask, even, odd = np.uint32(len(weights) - 1), np.float32(0), np.float32(0)
    for i in range(count // 2):
        even += weights[sentence.places[2 * i] & mask]
        odd += weights[sentence.places[2 * i + 1] & mask]
    return np.float64(
        even + odd + (weights[sentence.places[count - 1] & mask] if count % 2 else np.float32(0))
    )


@inline
def edge_score(sentence: SentenceKeys, weights: Float32s, head: int, word: int) -> float:
    return weight_of(sentence, edge_places(sentence, head, word), weights)


@inline
def sibling_score(
    sentence: SentenceKeys, weights: Float32s, head: int, pair: tuple[int, int], side: int, nobody: int
) -> float:
    return weight_of(sentence, sibling_places(sentence, head, pair[0], pair[1], side, nobody), weights)


@inline
def grandparent_score(
    sentence: SentenceKeys, weights: Float32s, grandparent: int, head: int, word: int
) -> float:
    return weight_of(sentence, grandparent_places(sentence, grandparent, head, word), weights)
