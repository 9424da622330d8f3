"""Naming each edge of a finished tree, with a maximum-entropy model of the words around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints
from wordkin.kernels.keys import string_keys
from wordkin.loglinear.scorer import Scorer, Tokens
from wordkin.text.columns import Column, Sentences
from wordkin.text.document import Document

ROOT = "root"

# A relation is judged by the word in lower case (W), the part of speech (P), the fine tag (F) and the
# morphology (M) of the word itself (no letter), its head (h), its head's head (g), its first, second and
# last dependents (a, b, z), its siblings on the left and right (l, r), and its head's first dependent (k).
_RELATIVES = "", "h", "g", "a", "b", "z", "l", "r", "k"
CONTEXT_COLUMNS = [
    "word",
    *(relative + name for relative in _RELATIVES for name in "WPFM"),
    *("side", "reach", "below", "left", "right"),
]


class RelationLabeller(NamedTuple):
    """A labeller names the relation of each word to its head."""

    relations: Sequence[str]
    """These are all the relations but the root's."""
    scorer: Scorer
    root: str
    """This is the treebank's own name for the relation of the root."""

    def label(self, view: Document, heads: Ints, added_scores: Float32s | None = None) -> Column:
        """Name the relation of each word, given all the heads, and perhaps another model's scores."""
        scores = self.scorer.scores(tree_context(view, heads))[:, : len(self.relations)]
        best = (scores if added_scores is None else scores + added_scores).argmax(axis=1)
        numbers = np.where(heads, best, len(self.relations)).astype(np.uint32)
        return Column([*self.relations, self.root], numbers)


def tree_context(view: Document, heads: Ints) -> Tokens:
    """Describe each word's place in its tree, in the `CONTEXT_COLUMNS`."""
    words, upos = view.columns["form"], view.columns["upos"]
    own = [
        words.mapped(map(str.lower, words.values)),
        upos,
        view.columns["fine_tag"],
        view.columns["morphology"],
    ]
    relatives, columns = _Relatives(view.starts, heads), [words]
    for tokens in relatives.of_each_kind():
        for values, numbers in own:
            columns.append(Column([*values, ""], np.append(numbers, np.uint32(len(values)))[tokens]))
    offsets = np.where(heads, relatives.heads - relatives.tokens, 0)
    reaches = np.sign(offsets) * np.digitize(np.abs(offsets), [1, 2, 3, 4, 6, 11])
    for numbers in np.sign(offsets), reaches, *relatives.tag_sets(upos):
        values, places = np.unique(numbers, return_inverse=True)
        columns.append(Column(list(map(str, values.tolist())), places.astype(np.uint32)))
    return Tokens(Sentences(view.starts, columns))


class _Relatives:
    """This finds words' relatives. Words count through the whole text, and the next number is nobody."""

    def __init__(self, starts: Ints, heads: Ints) -> None:
        self.tokens, self._nobody = np.arange(len(heads)), len(heads)
        self.heads = np.where(heads, np.repeat(starts[:-1], np.diff(starts)) + heads - 1, self._nobody)
        self._by_head = self.heads.argsort(kind="stable")
        self._firsts = self.heads[self._by_head].searchsorted(np.arange(self._nobody + 2))
        self._firsts[-1] = self._firsts[-2]  # Nobody has no dependents.
        self._ranks = np.empty_like(self.tokens)
        self._ranks[self._by_head] = self.tokens - self._firsts[self.heads[self._by_head]]

    def of_each_kind(self) -> list[Ints]:
        """Find each word's relative of each kind, in the order of `_RELATIVES`."""
        tokens, heads, ranks = self.tokens, self.heads, self._ranks
        own = [self._dependent(tokens, rank) for rank in (0, 1, np.diff(self._firsts)[:-1] - 1)]
        siblings = [self._dependent(heads, rank) for rank in (ranks - 1, ranks + 1, 0)]
        return [tokens, heads, np.append(heads, self._nobody)[heads], *own, *siblings]

    def tag_sets(self, tags: Column) -> list[Ints]:
        """Give as bits the tags of each word's dependents, of its left siblings and of its right ones."""
        bit_of = 1 << (string_keys(tags.values) % np.uint64(61)).astype(np.int64)
        below, left, right = np.zeros((3, self._nobody), np.int64)
        for bit in np.unique(bit_of).tolist():
            before = np.append(0, (bit_of[tags.numbers[self._by_head]] == bit).cumsum())
            starts, place = before[self._firsts], self._firsts[self.heads] + self._ranks
            below |= bit * (np.diff(starts)[:-1] > 0)
            left |= bit * (before[place] > starts[self.heads])
            right |= bit * (starts[self.heads + 1] > before[place + 1])
        return [below, *(each * (self.heads != self._nobody) for each in (left, right))]

    def _dependent(self, heads: Ints, rank: Ints | int) -> Ints:
        """Find each head's dependent of some rank, from 0, or else nobody."""
        place = self._firsts[heads] + rank
        is_there = (place >= self._firsts[heads]) & (place < self._firsts[heads + 1])
        return np.where(is_there, self._by_head[place.clip(0, self._nobody - 1)], self._nobody)
