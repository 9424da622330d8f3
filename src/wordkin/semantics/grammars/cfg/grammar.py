"""What a context-free grammar makes of its parses."""

from collections.abc import Iterable, Mapping, Sequence

from wordkin.semantics.grammars.cfg.earley import earley
from wordkin.semantics.grammars.cfg.fresh_variables import FreshVariables
from wordkin.semantics.grammars.cfg.number_rules import rules_with_numbers
from wordkin.semantics.grammars.cfg.printing import category_at, meaning_at
from wordkin.semantics.grammars.cfg.rules import WORD, Production, with_syntax
from wordkin.semantics.grammars.cfg.states import Label, RuleAutomaton
from wordkin.semantics.grammars.cfg.stores import check_nothing_is_lost, has_store, store_at, stored_variables
from wordkin.semantics.grammars.cfg.unification import FeatureGraph, FrozenGraph
from wordkin.semantics.grammars.chart import ChartNode, GrammarChart
from wordkin.semantics.grammars.formalism import Derivation, Formalism
from wordkin.semantics.grammars.storage import CooperStore, FaultyStore, StoreError
from wordkin.semantics.grammars.trees import Meaning, Tree
from wordkin.semantics.recursion import Recursive, run


class ContextFreeGrammar(Formalism):
    """A phrase's value is its whole category, with its meaning under `feature`."""

    name = "context-free"

    def __init__(self, rules: Sequence[Production], goal: Label, feature: str | None = None) -> None:
        symbols = {symbol for rule in rules for symbol in rule.body}
        words = {symbol.removeprefix(WORD) for symbol in symbols if symbol.startswith(WORD)}
        start, self._goal_features = goal
        super().__init__(start, words, has_meanings=feature is not None)
        self._rules, self._feature = rules, feature
        self._automaton = RuleAutomaton(with_syntax(rules, feature) if self._goal_features else rules)
        self._fresh = FreshVariables(rule.categories for rule in rules)
        self._has_stores = bool(feature and any(has_store(rule.categories, feature) for rule in rules))
        self._was_stored = self._fresh.recognizer(stored_variables)

    def with_numbers(self, words: Sequence[str], numbers: Mapping[str, str]) -> "ContextFreeGrammar":
        rules = list(rules_with_numbers(self._rules, words, numbers))
        return type(self)(rules, (self.start, self._goal_features), self._feature)

    def chart(self, words: Sequence[str]) -> GrammarChart:
        chart = earley(self._automaton, self.start, words)
        return chart._replace(roots=[root for root in chart.roots if self._is_goal(root.label)])

    def _is_goal(self, label: Label) -> bool:
        graph, (_, features) = FeatureGraph(), label
        return not features or graph.unify(*graph.copy_in(self._goal_features), *graph.copy_in(features))

    def value(self, rule: Production, node: ChartNode, children: Sequence[FrozenGraph]) -> FrozenGraph:
        graph = FeatureGraph()
        categories, children = self._fresh.instantiate(rule.categories, node.start, node.end, children)
        head, *body = graph.copy_in(categories)
        for wanted, child in zip(body, children, strict=True):
            graph.evaluate([wanted])
            graph.unify(wanted, *graph.copy_in(child))
        return graph.freeze([head])

    def meaning(self, value: FrozenGraph | None) -> Meaning | None:
        """A core and a store are given as they are written, with their features' names."""
        graph = FeatureGraph()
        place = self._place_of_meaning(graph, value)
        return None if place is None else meaning_at(graph, place)

    def readings(self, value: FrozenGraph) -> Iterable[Meaning]:
        stored = self._stored_meaning(value)
        return stored.readings() if stored else super().readings(value)

    def _place_of_meaning(self, graph: FeatureGraph, value: FrozenGraph | None) -> int | None:
        """Copy a value into a graph, and find its meaning there."""
        return graph.features(*graph.copy_in(value)).get(self._feature) if value and self._feature else None

    def _stored_meaning(self, value: FrozenGraph | None) -> CooperStore | None:
        """Read a value's core and store, if it has them. A malformed or incomplete store is an error."""
        graph = FeatureGraph()
        if not self._has_stores or (place := self._place_of_meaning(graph, value)) is None:
            return None
        if stored := store_at(graph, place):
            check_nothing_is_lost(stored, self._was_stored)
        return stored

    def _meaning_in_tree(self, value: FrozenGraph | None) -> Meaning | CooperStore | None:
        """A faulty store is shown as it is written, since trees are how users find the rule."""
        try:
            stored = self._stored_meaning(value)
        except StoreError as error:
            text = FaultyStore(self.meaning(value))
            text.fault = str(error)
            return text
        if stored is None:
            return self.meaning(value)
        return stored if stored.store else stored.core

    def describe(self, label: Label) -> str:
        graph, (symbol, features) = FeatureGraph(), label
        return category_at(graph, graph.copy_in(features)[0], {self._feature}) if features else symbol

    def tree(self, derivation: Derivation) -> Recursive[Tree]:
        """All the rules are unified first, so that each node shows what the whole sentence settles."""
        graph, categories = FeatureGraph(), list[int]()
        if self._goal_features:
            run(_unify_all(derivation, graph, graph.copy_in(self._goal_features)[0], categories))
        return self._labelled(derivation, [category_at(graph, c, {self._feature}) for c in categories[::-1]])

    def _labelled(self, derivation: Derivation, labels: list[str]) -> Recursive[Tree]:
        """Build a tree, popping each node's label from `labels`, which is empty if there are no features."""
        label, below = labels.pop() if labels else derivation.rule.head, iter(derivation.children)
        children: list[Tree | str] = []
        for symbol in derivation.rule.body:
            children.append(symbol[1:] if symbol[0] == WORD else (yield self._labelled(next(below), labels)))
        return Tree(label, tuple(children), self._meaning_in_tree(derivation.value), log10=derivation.log10)


class WeightedContextFreeGrammar(ContextFreeGrammar):
    """Its rules have probabilities, and no features."""

    name = "weighted context-free"
    is_weighted = True


def _unify_all(
    derivation: Derivation, graph: FeatureGraph, wanted: int, categories: list[int]
) -> Recursive[None]:
    """Unify all the rules of a derivation, and list each node's category, parents first.

    Children are unified first, as in the parser, so that each unification succeeds as it did there.
    """
    head, *body = graph.copy_in(derivation.rule.syntax)
    categories.append(head)
    for category, child in zip(body, derivation.children, strict=True):
        yield _unify_all(child, graph, category, categories)
    graph.evaluate([wanted, head])
    graph.unify(wanted, head)
