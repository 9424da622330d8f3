"""Comparing a parser's trees with the right ones."""

from typing import NamedTuple

import numpy as np

from wordkin.core.progress import plural
from wordkin.core.threads import Workers, slices
from wordkin.parsing.options import GoldTreeOptions
from wordkin.parsing.trained import TrainedParser
from wordkin.parsing.treebank import Trees, read_treebank
from wordkin.text.columns import Column, are_equal
from wordkin.text.document import Document
from wordkin.text.labels import require_shared_labels

_WORDS_PER_TASK = 20_000


class ParserScores(NamedTuple):
    """These are the figures of `Parser.evaluate`, in percent. Punctuation counts, as in the UD scorer.

    Attributes:
        uas: The unlabelled attachment score, which is the share of the words that got the right head.
        las: The labelled attachment score, for which the relation must be right too. Subtypes of relations,
            such as `pass` in `nsubj:pass`, are ignored.
        upos: The share of the tagged words that got the right UPOS. It is 100 if the given tags were used.
        tokens: The number of words.
    """

    uas: float
    las: float
    upos: float
    tokens: int

    def __repr__(self) -> str:
        figures = f"UAS {self.uas:.2f}%, LAS {self.las:.2f}%, UPOS {self.upos:.2f}%"
        return f"<ParserScores: {figures} of {plural(self.tokens, 'word')}>"


def read_gold_trees(parser: TrainedParser, trees: Trees, options: GoldTreeOptions) -> Document:
    """Read the trees to judge a parser by. None may be faulty, and their relations must be the parser's."""
    gold, labeller = read_treebank(trees, options["encoding"], skips_faults=False), parser.plain.labeller
    if not options["as_is"]:
        known = set(map(_without_subtype, [*labeller.relations, labeller.root]))
        require_shared_labels("the treebank", _universal_relations(gold).values, known, "Check DEPREL")
    return gold


def score_parser(parser: TrainedParser, gold: Document, *, retag: bool, threads: int | None) -> ParserScores:
    """Parse the words of a treebank, and score the result."""

    def count_right(sentences: slice) -> list[int]:
        right = gold.select(sentences)
        found = parser.annotate(right, retag=retag, confidence=False)
        has_head = found.columns["head"].whole_numbers() == right.columns["head"].whole_numbers()
        has_relation = are_equal(_universal_relations(found), _universal_relations(right))
        has_tag = are_equal(found.columns["upos"], right.columns["upos"]) & right.columns["upos"].is_given()
        return [int(each.sum()) for each in (has_head, has_head & has_relation, has_tag)]

    words, tagged = gold.word_count, max(int(gold.columns["upos"].is_given().sum()), 1)
    with Workers(threads) as workers:
        counts = list(
            workers.map(count_right, slices(np.diff(gold.starts), range(0, words, _WORDS_PER_TASK)))
        )
    heads, relations, tags = np.sum(counts, axis=0).tolist()
    return ParserScores(100 * heads / words, 100 * relations / words, 100 * tags / tagged, words)


def _universal_relations(trees: Document) -> Column:
    relations = trees.columns["relation"]
    return relations.mapped(map(_without_subtype, relations.values))


def _without_subtype(relation: str) -> str:
    return relation.partition(":")[0]
