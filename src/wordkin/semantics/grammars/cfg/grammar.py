"""What a context-free grammar makes of its parses."""

from collections.abc import Sequence

from wordkin.semantics.grammars.cfg.earley import earley
from wordkin.semantics.grammars.cfg.printing import category_at, meaning_at
from wordkin.semantics.grammars.cfg.rules import WORD, Production, with_syntax
from wordkin.semantics.grammars.cfg.states import Label, RuleAutomaton
from wordkin.semantics.grammars.cfg.unification import FeatureGraph, FrozenGraph, Sort
from wordkin.semantics.grammars.chart import ChartNode, GrammarChart
from wordkin.semantics.grammars.formalism import Derivation, Formalism
from wordkin.semantics.grammars.trees import Meaning, Tree
from wordkin.semantics.logic.nodes import name, names_in, substitute
from wordkin.semantics.recursion import Recursive, run


class ContextFreeGrammar(Formalism):
    """A phrase's value is its whole category, with its meaning under `feature`."""

    name = "context-free"

    def __init__(self, rules: Sequence[Production], goal: Label, feature: str | None = None) -> None:
        symbols = {symbol for rule in rules for symbol in rule.body}
        words = {symbol.removeprefix(WORD) for symbol in symbols if symbol.startswith(WORD)}
        start, self._goal_features = goal
        super().__init__(start, words, has_meanings=feature is not None)
        self._feature = feature
        self._automaton = RuleAutomaton(with_syntax(rules, feature) if self._goal_features else rules)
        fresh = dict.fromkeys(
            rule.categories for rule in rules if rule.categories and _fresh_names(rule.categories)
        )
        self._number_of = {categories: number for number, categories in enumerate(fresh)}

    def chart(self, words: Sequence[str]) -> GrammarChart:
        chart = earley(self._automaton, self.start, words)
        return chart._replace(roots=[root for root in chart.roots if self._is_goal(root.label)])

    def _is_goal(self, label: Label) -> bool:
        graph, (_, features) = FeatureGraph(), label
        return not features or graph.unify(*graph.copy_in(self._goal_features), *graph.copy_in(features))

    def value(self, rule: Production, node: ChartNode, children: Sequence[FrozenGraph]) -> FrozenGraph:
        graph = FeatureGraph()
        head, *body = graph.copy_in(self._with_fresh_variables(rule.categories, node))
        for wanted, child in zip(body, children, strict=True):
            graph.evaluate([wanted])
            graph.unify(wanted, *graph.copy_in(child))
        return graph.freeze([head])

    def _with_fresh_variables(self, categories: FrozenGraph, node: ChartNode) -> FrozenGraph:
        """Rename @x to x2_4 over words 2 to 4. The rule's number follows if several rules have an @."""
        if not self._number_of or categories not in self._number_of:
            return categories
        suffix = f"{node.start + 1}_{node.end}"
        if len(self._number_of) > 1:
            suffix += f"_{self._number_of[categories] + 1}"
        values = {name(each): name(each.removeprefix("@") + suffix) for each in _fresh_names(categories)}
        return tuple(
            cell._replace(content=substitute(cell.content, values)) if cell.sort is Sort.TERM else cell
            for cell in categories
        )

    def meaning(self, value: FrozenGraph | None) -> Meaning | None:
        if not value or not self._feature:
            return None
        graph = FeatureGraph()
        features = graph.features(*graph.copy_in(value))
        return meaning_at(graph, features[self._feature]) if self._feature in features else None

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
        return Tree(label, tuple(children), self.meaning(derivation.value))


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


def _fresh_names(categories: FrozenGraph) -> list[str]:
    """List the names such as @x in a rule's terms."""
    terms = (cell.content for cell in categories if cell.sort is Sort.TERM)
    return [each for term in terms for each in names_in(term) if each.startswith("@")]
