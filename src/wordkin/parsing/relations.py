"""Naming each edge of a finished tree, with a maximum-entropy model of the words around it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.progress import ignore_progress
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.features import evenly
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.objective import independent_problem, margins_of
from wordkin.loglinear.rows import empty_rows
from wordkin.loglinear.scorer import FeatureSet, Scorer, Tokens, trained_scorer
from wordkin.loglinear.templates import parse_template
from wordkin.loglinear.training import Trainer, frequent_features
from wordkin.parsing.templates import with_each_class
from wordkin.text.columns import Column, Sentences

ROOT = "root"

# Of the word (none), its head (h), its head's head (g), its first, second and last dependents (a, b, z),
# its siblings on the left and right (l, r), and its head's first dependent (k).
_RELATIVES = "", "h", "g", "a", "b", "z", "l", "r", "k"
_NAMES = [
    "word",
    *(relative + name for relative in _RELATIVES for name in "WPFM"),
    *("side", "reach", "below", "left", "right"),
]
COLUMNS = len(_NAMES)
_TEMPLATES = """
    bias W P F M+P shape+P suffix3+P prefix5 hW hF hM+hP W+side P+side F+side W+hP+side P+hP+side F+hF+side
    F+hP+side P+hF+side P+hP+reach F+hF+reach W+P+hP+reach
    P+hW+side F+hW+side W+hW W+hF+side M+P+hP+side M+P+hM+side
    P+hP+gP+side W+hP+gP hW+P+gP hF+F+gF
    aW+P aW+P+hP aW+hW aW+W aF+F+hF aP+bP+P+hP aW+bW+P bW+P+hP zP+P+hP zW+P zF+F+side
    below+P below+P+hP+side below+F+hF below+aW+hP
    lP+P+hP+side rP+P+hP+side lP+P+rP+hP+side lW+P+hP rW+P+hP lF+F+side rF+F+side rW+hF+P lW+W kW+P+hP+side
    left+P+hP+side right+P+hP+side left+right+P+hP right+F+hF left+F+hF right+W
    P[-1]+P+hP P+P[1]+hP W[-1]+P+side P+W[1]+side P[-1]+P+P[1]+side hP+P+W[1]
"""
_OF_CLASSES = "X X+hP+side X+aW"
_MARGIN, _LEAST_WEIGHT = 4.0, 0.15


class Labeller(NamedTuple):
    relations: Sequence[str]
    """All but the root's."""
    scorer: Scorer
    root: str
    """The treebank's own name for the relation of the root."""

    def label(self, view: Sentences, heads: Ints) -> Column:
        best = self.scorer.scores(_surroundings(view, heads))[:, : len(self.relations)].argmax(axis=1)
        return Column(
            [*self.relations, self.root], np.where(heads, best, len(self.relations)).astype(np.uint32)
        )


def train_labeller(view: Sentences, heads: Ints, relations: Column, lexicon: Lexicon, seed: int) -> Labeller:
    of_roots = relations.selected((heads == 0) & relations.where(lambda name: name != "_")).counts()
    root = max(of_roots, key=of_roots.__getitem__, default=ROOT)
    is_named = (heads > 0) & relations.where(
        lambda name: name.partition(":")[0] not in (ROOT, root, "_") and name != root
    )
    names, labels = relations.selected(is_named) if is_named.any() else (["dep"], np.zeros(0, np.uint32))
    texts = [*_TEMPLATES.split(), *with_each_class(_OF_CLASSES, len(lexicon) - 1)]
    templates = [
        parse_template(re.sub("[A-Za-z]+", _column_name, text), COLUMNS, len(lexicon) - 1) for text in texts
    ]
    feature_set, table = FeatureSet(templates, lexicon), KeyTable()
    rows = feature_set.of(_surroundings(view, heads), table.add).rows.reshape(len(heads), -1)[is_named]
    features, table = frequent_features(evenly(rows.T), table, cutoff=2 if len(rows) > 50_000 else 1)
    weights = empty_rows(len(table) + 1, len(names))
    if len(labels):
        problem = independent_problem(features, labels.astype(np.int64), len(names))
        problem = problem._replace(margins=margins_of(_MARGIN * (1 - np.eye(len(names)))))
        weights = Trainer(epochs=8, dropout=0.25, seed=seed).fit(problem, len(table), None, ignore_progress)
    return Labeller(names, trained_scorer(feature_set, table, weights, _LEAST_WEIGHT), root)


def _column_name(match: re.Match[str]) -> str:
    return f"column{_NAMES.index(match[0]) + 1}" if match[0] in _NAMES else match[0]


def _surroundings(view: Sentences, heads: Ints) -> Tokens:
    """The columns that `_NAMES` lists."""
    words, *tags = view.columns
    family, own = _Family(view.starts, heads), [words.mapped(map(str.lower, words.values)), *tags]
    columns = [words]
    for tokens in family.relatives():
        for values, numbers in own:
            columns.append(Column([*values, ""], np.append(numbers, np.uint32(len(values)))[tokens]))
    offsets = np.where(heads, family.heads - family.tokens, 0)
    reaches = np.sign(offsets) * np.digitize(np.abs(offsets), [1, 2, 3, 4, 6, 11])
    for numbers in np.sign(offsets), reaches, *family.tag_sets(tags[0]):
        values, places = np.unique(numbers, return_inverse=True)
        columns.append(Column(list(map(str, values.tolist())), places.astype(np.uint32)))
    return Tokens(view._replace(columns=columns))


class _Family:
    """Tokens are numbered through the whole text, and the number after the last is nobody."""

    def __init__(self, starts: Ints, heads: Ints) -> None:
        self.tokens, self._nobody = np.arange(len(heads)), len(heads)
        self.heads = np.where(heads, np.repeat(starts[:-1], np.diff(starts)) + heads - 1, self._nobody)
        self._by_head = self.heads.argsort(kind="stable")
        self._firsts = self.heads[self._by_head].searchsorted(np.arange(self._nobody + 2))
        self._firsts[-1] = self._firsts[-2]  # Nobody has no dependents.
        self._ranks = np.empty_like(self.tokens)
        self._ranks[self._by_head] = self.tokens - self._firsts[self.heads[self._by_head]]

    def relatives(self) -> list[Ints]:
        tokens, heads, ranks = self.tokens, self.heads, self._ranks
        own = [self._dependent(tokens, rank) for rank in (0, 1, np.diff(self._firsts)[:-1] - 1)]
        siblings = [self._dependent(heads, rank) for rank in (ranks - 1, ranks + 1, 0)]
        return [tokens, heads, np.append(heads, self._nobody)[heads], *own, *siblings]

    def tag_sets(self, tags: Column) -> list[Ints]:
        """As bits: the tags of each token's dependents, and of its siblings on the left and on the right."""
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
        place = self._firsts[heads] + rank
        is_there = (place >= self._firsts[heads]) & (place < self._firsts[heads + 1])
        return np.where(is_there, self._by_head[place.clip(0, self._nobody - 1)], self._nobody)
