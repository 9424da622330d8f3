"""What a tree-adjoining grammar makes of its derivations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wordkin.semantics.grammars.chart import Chart, Node
from wordkin.semantics.grammars.forest import Derivation
from wordkin.semantics.grammars.grammar import Grammar
from wordkin.semantics.grammars.tag.elementary import Elementary, Role, Site
from wordkin.semantics.grammars.tag.parsing import parse_trees
from wordkin.semantics.grammars.trees import Tree
from wordkin.semantics.logic.terms import Term, abstract, bound, function, name, substitute
from wordkin.semantics.recursion import Steps, each

_IDENTITY = function("x", bound(0))


class TreeAdjoiningGrammar(Grammar):
    """A tree's value is its meaning, which for an auxiliary tree is a function of what is under its foot."""

    def __init__(self, trees: Sequence[Elementary], start: str) -> None:
        super().__init__(start, {word for tree in trees for word in tree.words}, trees[0].meaning is not None)
        self._by_first_word: dict[str | None, list[Elementary]] = defaultdict(list)
        for tree in trees:
            self._by_first_word[next(iter(tree.words), None)].append(tree)

    def _chart(self, words: Sequence[str]) -> Chart:
        present = dict.fromkeys([None, *words])
        trees = [tree for word in present for tree in self._by_first_word.get(word, ())]
        return parse_trees([tree for tree in trees if present.keys() >= {*tree.words}], self.start, words)

    def value(self, rule: Elementary | None, node: Node, children: Sequence[Term | None]) -> Term | None:
        if rule is None or rule.meaning is None:
            return None
        filled = list(zip(rule.slots, children, strict=True))
        meaning = substitute(
            rule.meaning, {name(s.name): child or _IDENTITY for s, child in filled if s.name}
        )
        for site, adjunct in filled:
            if adjunct and site.may_adjoin and not site.name:
                meaning = adjunct(meaning)
        if (foot := rule.foot) and foot.name:
            meaning = abstract(meaning, foot.name, foot.name[1:])
        return meaning.reduce()

    def meaning(self, value: Term | None) -> Term | None:
        return value

    def describe(self, label: str) -> str:
        return label

    def tree(self, derivation: Derivation) -> Steps[Tree]:
        return _derived(derivation, "")


def _derived(derivation: Derivation, under_foot: Tree | str) -> Steps[Tree]:
    elementary, meaning, children = derivation
    rule = " ".join(elementary.words) or None
    tree: Tree = yield _filled(elementary.sites[-1], iter(children), under_foot, rule)
    return replace(tree, meaning=meaning)


def _filled(
    site: Site, children: Iterator[Derivation], under_foot: Tree | str, rule: str | None = None
) -> Steps[Tree | str]:
    if site.role is Role.SUBSTITUTION:
        return (yield from _derived(next(children), ""))
    if site.role is not Role.INNER:
        return site.label if site.role is Role.WORD else under_foot
    below = yield from each(_filled(child, children, under_foot) for child in site.children)
    tree = Tree(site.label, tuple(below), rule=rule)
    if site.may_adjoin and (adjunct := next(children)).rule:
        return (yield from _derived(adjunct, tree))
    return tree
