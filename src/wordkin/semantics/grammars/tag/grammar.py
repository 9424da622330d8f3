"""What a tree-adjoining grammar makes of its derivations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from wordkin.semantics.grammars.chart import ChartNode, GrammarChart
from wordkin.semantics.grammars.formalism import Derivation, Formalism
from wordkin.semantics.grammars.number_word import NUMBER_WORD, with_number
from wordkin.semantics.grammars.tag.elementary import ElementaryTree, Site, SiteKind
from wordkin.semantics.grammars.tag.parsing import parse_trees
from wordkin.semantics.grammars.trees import Tree
from wordkin.semantics.logic.nodes import TermNode, abstract, application, bound, function, name, substitute
from wordkin.semantics.logic.reduction import normal_form
from wordkin.semantics.logic.terms import Term
from wordkin.semantics.recursion import Recursive, each

_IDENTITY = function("x", bound(0))


class TreeAdjoiningGrammar(Formalism):
    """A tree's value is its meaning, which for an auxiliary tree is a function of what is under its foot."""

    name = "tree-adjoining"

    def __init__(self, trees: Sequence[ElementaryTree], start: str) -> None:
        words = {word for tree in trees for word in tree.words}
        super().__init__(start, words, has_meanings=trees[0].meaning is not None)
        self._by_first_word: dict[str | None, list[ElementaryTree]] = defaultdict(list)
        for tree in trees:
            self._by_first_word[next(iter(tree.words), None)].append(tree)

    def with_numbers(self, words: Sequence[str], numbers: Mapping[str, str]) -> "TreeAdjoiningGrammar":
        trees = [
            tree
            for word in dict.fromkeys([None, NUMBER_WORD, *words])
            for tree in self._by_first_word.get(word, ())
        ]
        copies = [
            _tree_with_number(tree, word, numeral)
            for tree in trees
            if NUMBER_WORD in tree.words
            for word, numeral in numbers.items()
        ]
        return TreeAdjoiningGrammar(trees + copies, self.start) if copies else self

    def chart(self, words: Sequence[str]) -> GrammarChart:
        # Only trees whose words are all in the sentence can take part. None finds those with no words.
        present = dict.fromkeys([None, *words])
        trees = [tree for word in present for tree in self._by_first_word.get(word, ())]
        return parse_trees([tree for tree in trees if present.keys() >= {*tree.words}], self.start, words)

    def value(
        self, rule: ElementaryTree | None, node: ChartNode, children: Sequence[TermNode | None]
    ) -> TermNode | None:
        if rule is None or rule.meaning is None:
            return None
        filled = list(zip(rule.slots, children, strict=True))
        meaning = substitute(
            rule.meaning, {name(site.name): child or _IDENTITY for site, child in filled if site.name}
        )
        for site, adjunct in filled:
            if adjunct and site.may_adjoin and not site.name:
                meaning = application(adjunct, meaning)
        if (foot := rule.foot) and foot.name:
            meaning = abstract(meaning, foot.name, foot.name.removeprefix("?"))
        return normal_form(meaning)

    def meaning(self, value: TermNode | None) -> Term | None:
        return None if value is None else Term(value)

    def describe(self, label: str) -> str:
        return label

    def tree(self, derivation: Derivation) -> Recursive[Tree]:
        return _derived(derivation, under_foot="")


def _tree_with_number(tree: ElementaryTree, word: str, numeral: str) -> ElementaryTree:
    """Copy a tree with a number in the place of `<number>`. The parser tells sites apart, so each is new."""
    copies: dict[Site, Site] = {}
    for site in tree.sites:
        label = word if site.kind is SiteKind.WORD and site.label == NUMBER_WORD else site.label
        copies[site] = replace(site, label=label, children=tuple(copies[child] for child in site.children))
    return ElementaryTree(tuple(copies.values()), tree.meaning and with_number(tree.meaning, numeral))


def _derived(derivation: Derivation, under_foot: Tree | str) -> Recursive[Tree]:
    """Build a derivation's derived tree, with `under_foot` in the place of its foot."""
    elementary, value, children, _ = derivation
    rule = " ".join(elementary.words) or None
    tree: Tree = yield _filled(elementary.root, iter(children), under_foot, rule)
    return replace(tree, meaning=None if value is None else Term(value))


def _filled(
    site: Site, children: Iterator[Derivation], under_foot: Tree | str, rule: str | None = None
) -> Recursive[Tree | str]:
    """Build the part of a derived tree at one site, taking a child for each slot on the way."""
    if site.kind is SiteKind.SUBSTITUTION:
        return (yield from _derived(next(children), under_foot=""))
    if site.kind is not SiteKind.INNER:
        return site.label if site.kind is SiteKind.WORD else under_foot
    below = yield from each(_filled(child, children, under_foot) for child in site.children)
    tree = Tree(site.label, tuple(below), rule=rule)
    if site.may_adjoin and (adjunct := next(children)).rule:
        return (yield from _derived(adjunct, tree))
    return tree
