"""Naming each edge of a finished tree, with a maximum-entropy model of the words around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.loglinear.scorer import Scorer, Tokens
from wordkin.parsing.relatives import MEASURES, RELATIVES, tree_places
from wordkin.text.columns import Column, Sentences, numbered
from wordkin.text.document import Document

ROOT = "root"

_TEMPERATURE = 2.4
"""A margin makes a labeller too sure, so its scores are divided by this, which fits dev data."""

# A relation is judged by the word in lower case (W), the part of speech (P), the fine tag (F) and the
# morphology (M) of each of its word's relatives.
CONTEXT_COLUMNS = ["word", *(relative + name for relative in RELATIVES for name in "WPFM"), *MEASURES]


class RelationLabeller(NamedTuple):
    """A labeller names the relation of each word to its head."""

    relations: Sequence[str]
    """These are all the relations but the root's."""
    scorer: Scorer
    root: str
    """This is the treebank's own name for the relation of the root."""

    def label(self, view: Document, heads: Ints, added_scores: Float32s | None = None) -> Column:
        """Name the relation of each word, given all the heads, and perhaps another model's scores."""
        scores = self.scores(view, heads)
        return self.best(scores if added_scores is None else scores + added_scores, heads)

    def scores(self, view: Document, heads: Ints) -> Float32s:
        """Score each of the `relations` at each word, given all the heads."""
        return self.scorer.scores(tree_context(view, heads))[:, : len(self.relations)]

    def best(self, scores: Float32s, heads: Ints) -> Column:
        """Give each word the relation that scores best, and the root its own."""
        numbers = np.where(heads, scores.argmax(axis=1), len(self.relations)).astype(np.uint32)
        return Column([*self.relations, self.root], numbers)


def relation_confidences(scores: Float32s, heads: Ints) -> Floats:
    """Work out the probability of each word's best relation, given the heads. The root's is certain."""
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)).astype(np.float64) / _TEMPERATURE)
    return np.where(heads, 1 / odds.sum(axis=1), 1.0)


def tree_context(view: Document, heads: Ints) -> Tokens:
    """Describe each word's place in its tree, in the `CONTEXT_COLUMNS`."""
    words, upos = view.columns["form"], view.columns["upos"]
    own = [
        words.mapped(map(str.lower, words.values)),
        upos,
        view.columns["fine_tag"],
        view.columns["morphology"],
    ]
    relatives, measures = tree_places(view.starts, heads, upos)
    values, numbers = [[*each.values, ""] for each in own], np.empty((len(own), len(heads) + 1), np.uint32)
    numbers[:, :-1], numbers[:, -1] = [each.numbers for each in own], [len(each.values) for each in own]
    columns = [words]
    for of_relative in numbers.take(relatives, axis=1).swapaxes(0, 1):
        columns += map(Column, values, of_relative)
    for distinct, places in map(numbered, measures.tolist()):
        columns.append(Column(list(map(str, distinct)), places))
    return Tokens(Sentences(view.starts, columns))
