"""The spelling prior says how likely a word's spelling is in each class. It places words with few contexts.

A word is read as its shape (capitals, digits, hyphens) and then its last letters, backwards. Each step
leads to a node of a trie. With M[node, c] the number of other words of class c that pass through a node,

    P(step | c) = (M[node, c] + a P(step)) / (M[parent, c] + a)

where P(step) is the share of all the parent's words that take it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix, UInt16s
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import WIDTH, aligned_zeros

PRIOR_WEIGHT = 1.25
"""This weighs ln P(class) + ln P(spelling | class). It is over 1, as rare words' contexts are overrated."""

_LETTERS = 3
_SMOOTHING = 5.0
_MOST_NODES = 8192
_UNSHARED, _ROOT = 0, 1
"""The first node stands for all those that are too rare to keep. Its counts stay at 0."""


class SpellingTrie(NamedTuple):
    """The trie of spellings counts each class's words at each node."""

    nodes: Matrix[np.int64]
    """nodes[word] is the word's path from the root."""
    shares: Matrix[np.float32]
    """This is a P(step), for the step to each of those nodes."""
    words: Matrix[np.float32]
    """This is M[node, class]."""
    counted_in: UInt16s
    """M counts each word in this class."""


def no_spellings() -> SpellingTrie:
    """Make an empty trie, which switches the prior off."""
    empty = np.zeros((0, 0), np.float32)
    return SpellingTrie(np.zeros((0, 0), np.int64), empty, empty, np.zeros(0, np.uint16))


def spellings_of(words: Sequence[str], padded_classes: int) -> SpellingTrie:
    """Build the trie of some words, with all of them in class 0."""
    nodes = _paths_in_trie(words)
    sizes = np.bincount(nodes.ravel())
    shares = _SMOOTHING * sizes[nodes] / sizes[np.roll(nodes, 1, axis=1)]
    kept = np.argsort(-sizes, kind="stable")[: min(_MOST_NODES, max((sizes > 1).sum(), 1))]
    number_of = np.full(len(sizes), _UNSHARED)
    number_of[kept] = _ROOT + np.arange(len(kept))
    table = aligned_zeros((_ROOT + len(kept)) * padded_classes, np.float32).reshape(-1, padded_classes)
    table[_ROOT:, 0] = sizes[kept]
    return SpellingTrie(number_of[nodes], shares.astype(np.float32), table, np.zeros(len(words), np.uint16))


def _paths_in_trie(words: Sequence[str]) -> Ints:
    """List the nodes that each word passes: the root, its shape, and its last letters."""
    shapes: dict[tuple[bool, ...], int] = {}
    steps = [np.array([shapes.setdefault(_shape(word), len(shapes)) for word in words])]
    endings = "".join([word[-_LETTERS:].lower()[-_LETTERS:].rjust(_LETTERS) for word in words])
    steps += list(np.frombuffer(endings.encode("utf-32-le"), np.uint32).reshape(-1, _LETTERS).T[::-1])
    nodes = [np.zeros(len(words), np.int64)]
    for step in steps:
        nodes.append(nodes[-1].max() + 1 + np.unique(nodes[-1] << 32 | step, return_inverse=True)[1])
    return np.column_stack(nodes)


def _shape(word: str) -> tuple[bool, ...]:
    """Tell whether a word starts with a capital, is all capitals, and has letters, digits or a hyphen."""
    capitals = word[0].istitle(), word.isupper()
    if word.isalpha():  # Most words are, and need no closer look.
        return *capitals, True, False, False
    return *capitals, any(map(str.isalpha, word)), any(map(str.isdigit, word)), "-" in word


@kernel
def recount_spellings(spellings: SpellingTrie, class_of: UInt16s) -> None:
    """Bring M up to date for the words that have changed class."""
    for word in range(len(spellings.counted_in)):
        if spellings.counted_in[word] != class_of[word]:
            for node in spellings.nodes[word]:
                # Adding the comparison saves a branch.
                spellings.words[node, spellings.counted_in[word]] -= node != _UNSHARED
                spellings.words[node, class_of[word]] += node != _UNSHARED
            spellings.counted_in[word] = class_of[word]


@inline
def score_spelling(spellings: SpellingTrie, word: int, is_home: Float32s, scores: Float32s) -> None:
    """Set the scores to ln P(spelling | class), weighted. `is_home` is 1 for the word's class."""
    nodes, shares = spellings.nodes[word], spellings.shares[word]
    for first in range(0, len(scores), WIDTH):
        own = lanes.load(is_home, first)
        parent, total = lanes.load(spellings.words[_ROOT], first) - own, own * 0
        for step in range(1, len(nodes)):
            # The word itself is left out of M. Multiplying by the comparison saves a branch.
            others = lanes.load(spellings.words[nodes[step]], first) - own * int(nodes[step] != _UNSHARED)
            total = total + lanes.finer_bit_pattern(others + shares[step])
            total = total - lanes.finer_bit_pattern(parent + _SMOOTHING)
            parent = others
        lanes.store(scores, first, total * (PRIOR_WEIGHT * lanes.NATS_PER_BIT_PATTERN))
