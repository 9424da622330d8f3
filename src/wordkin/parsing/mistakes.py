"""Listing the words to which a parser gives a wrong head or a wrong relation."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Floats, Ints
from wordkin.core.mistakes import Mistake, most_confident
from wordkin.parsing.treebank import Treebank
from wordkin.text.columns import Column, Sentences
from wordkin.text.document import sentences_in
from wordkin.text.origins import located, words_between


class JudgedWords(NamedTuple):
    """These are a parser's answers for the words of a treebank, and whether they are right."""

    heads: Ints
    relations: Column
    has_head: Bools
    has_relation: Bools
    has_tag: Bools
    probabilities: Floats
    """This is the probability of a wrong head, or that of a right head together with its relation."""


def tree_mistakes(gold: Treebank, found: JudgedWords, top: int | None) -> list[Mistake]:
    """List the words that count against LAS, the most confident first."""
    words, columns = sentences_in(gold.trees, ["form"]), gold.trees.columns
    right_heads, mistakes = columns["head"].whole_numbers(), []
    wrong = np.flatnonzero(~(found.has_head & found.has_relation))
    for token in wrong[most_confident(found.probabilities[wrong], top)].tolist():
        mistake = Mistake(
            kind="relation" if found.has_head[token] else "head",
            right=_edge(words, right_heads, columns["relation"], token),
            predicted=_edge(words, found.heads, found.relations, token),
            probability=float(found.probabilities[token]),
            text="",
        )
        mistakes.append(located(mistake, words, gold.origins, token, token + 1))
    return mistakes


def _edge(words: Sentences, heads: Ints, relations: Column, token: int) -> str:
    """Write a word's head and relation as the column DEPS does, and then the head's word: 3:nsubj (naps)."""
    head = int(heads[token])
    edge = f"{head}:{relations.values[relations.numbers[token]]}"
    if head == 0:
        return edge
    start = int(words.starts[words.starts.searchsorted(token, "right") - 1])
    return f"{edge} ({words_between(words, start + head - 1, start + head)})"
