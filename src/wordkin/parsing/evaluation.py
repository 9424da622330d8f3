"""Comparing a parser's trees with the right ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from wordkin.core.measures import Confusion, Matches, confusion_of, matches
from wordkin.core.mistakes import Mistake, check_mistake_options
from wordkin.core.pictures import notebook_html
from wordkin.core.progress import plural
from wordkin.core.threads import Workers, slices
from wordkin.parsing.mistakes import JudgedWords, tree_mistakes
from wordkin.parsing.options import GoldTreeOptions
from wordkin.parsing.trained import TrainedParser
from wordkin.parsing.treebank import Treebank, Trees, read_treebank
from wordkin.text.columns import Column, are_equal, joined_columns
from wordkin.text.document import Document
from wordkin.text.labels import require_shared_labels

_WORDS_PER_TASK = 20_000
_WRONG_HEAD = "(wrong head)"


class ParserScores(NamedTuple):
    """These are the figures of `Parser.evaluate`, in percent. Punctuation counts, as in the UD scorer.

    Attributes:
        uas: The unlabelled attachment score, which is the share of the words that got the right head.
        las: The labelled attachment score, for which the relation must be right too. Subtypes of relations,
            such as `pass` in `nsubj:pass`, are ignored.
        upos: The share of the tagged words that got the right UPOS. It is 100 if the given tags were used.
        tokens: The number of words.
        by_relation: The precision, recall, F1 and support of each relation. As for LAS, a word is right only
            if its head is right too.
        confusion: The number of words, by right relation and then by predicted relation, or `(wrong head)`
            for those whose head is wrong. Zeros are left out if there are over 100 relations.
        errors: The words that count against LAS, the most confident first, or `None` if not asked for.
    """

    uas: float
    las: float
    upos: float
    tokens: int
    by_relation: dict[str, Matches]
    confusion: Confusion
    errors: list[Mistake] | None = None

    def __repr__(self) -> str:
        figures = f"UAS {self.uas:.2f}%, LAS {self.las:.2f}%, UPOS {self.upos:.2f}%"
        return f"<ParserScores: {figures} of {plural(self.tokens, 'word')}>"

    def _repr_html_(self) -> str:
        return notebook_html(self)


def read_gold_trees(parser: TrainedParser, trees: Trees, options: GoldTreeOptions) -> Treebank:
    """Read the trees to judge a parser by. None may be faulty, and their relations must be the parser's."""
    check_mistake_options(options)
    gold, labeller = read_treebank(trees, options["encoding"], skips_faults=False), parser.plain.labeller
    if not options["as_is"]:
        require_shared_relations("the treebank", gold.trees, [*labeller.relations, labeller.root])
    return gold


def require_shared_relations(name: str, trees: Document, known: Iterable[str]) -> None:
    """Refuse trees whose relations are not the `known` ones, or are spelled another way."""
    given = _universal(trees.columns["relation"]).values
    require_shared_labels(name, given, set(map(_without_subtype, known)), "Check DEPREL")


def score_parser(
    parser: TrainedParser, gold: Treebank, options: GoldTreeOptions, *, retag: bool
) -> ParserScores:
    """Parse the words of a treebank, and score the result."""
    trees, words = gold.trees, gold.trees.word_count
    with Workers(options["threads"]) as workers:
        tasks = slices(np.diff(trees.starts), range(0, words, _WORDS_PER_TASK))
        found = _joined(list(workers.map(lambda some: _judged(parser, trees.select(some), retag), tasks)))
    right, predicted = _universal(trees.columns["relation"]).tolist(), _universal(found.relations).tolist()
    is_right = found.has_head & found.has_relation
    hits, guesses, support = Counter(compress(right, is_right.tolist())), Counter(predicted), Counter(right)
    relations = sorted(support | guesses)
    outcomes = np.where(found.has_head, np.array(predicted, object), _WRONG_HEAD).tolist()
    confusion = confusion_of(zip(right, outcomes, strict=True), [*relations, _WRONG_HEAD])
    del confusion[_WRONG_HEAD]
    return ParserScores(
        uas=100 * int(found.has_head.sum()) / words,
        las=100 * int(is_right.sum()) / words,
        upos=100 * int(found.has_tag.sum()) / max(int(trees.columns["upos"].is_given().sum()), 1),
        tokens=words,
        by_relation={name: matches(hits[name], guesses[name], support[name]) for name in relations},
        confusion=confusion,
        errors=tree_mistakes(gold, found, options["top"]) if options["errors"] else None,
    )


def _judged(parser: TrainedParser, right: Document, retag: bool) -> JudgedWords:
    """Parse the words of some trees, and compare the answers with theirs."""
    tags, found = parser.tag_and_attach(right, retag)
    has_head = found.heads == right.columns["head"].whole_numbers()
    return JudgedWords(
        heads=found.heads,
        relations=found.relations,
        has_head=has_head,
        has_relation=are_equal(_universal(found.relations), _universal(right.columns["relation"])),
        has_tag=are_equal(tags, right.columns["upos"]) & right.columns["upos"].is_given(),
        probabilities=np.where(has_head, found.labelled_confidences(), found.confidences.clip(max=1)),
    )


def _joined(parts: Sequence[JudgedWords]) -> JudgedWords:
    fields = zip(*parts, strict=True)
    return JudgedWords._make(
        joined_columns(each) if isinstance(each[0], Column) else np.concatenate(each) for each in fields
    )


def _universal(relations: Column) -> Column:
    return relations.mapped(map(_without_subtype, relations.values))


def _without_subtype(relation: str) -> str:
    return relation.partition(":")[0]
