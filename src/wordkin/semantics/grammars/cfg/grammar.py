"""What a context-free grammar makes of its parses."""

from collections.abc import Sequence

from wordkin.semantics.grammars.cfg.earley import earley
from wordkin.semantics.grammars.cfg.rules import WORD, Rule, with_syntax
from wordkin.semantics.grammars.cfg.states import Automaton, Label
from wordkin.semantics.grammars.cfg.unification import Frozen, Graph, Sort
from wordkin.semantics.grammars.cfg.values import category_at, meaning_at
from wordkin.semantics.grammars.chart import Chart, Node
from wordkin.semantics.grammars.forest import Derivation
from wordkin.semantics.grammars.grammar import Grammar
from wordkin.semantics.grammars.trees import Meaning, Tree
from wordkin.semantics.logic.terms import name, names_in, substitute
from wordkin.semantics.recursion import Steps, run


class ContextFreeGrammar(Grammar):
    """A phrase's value is its whole category, with its meaning under `feature`."""

    def __init__(self, rules: Sequence[Rule], goal: Label, feature: str | None = None) -> None:
        symbols = {symbol for rule in rules for symbol in rule.body}
        super().__init__(goal[0], {each[1:] for each in symbols if each[0] == WORD}, feature is not None)
        self._goal, self._feature = goal, feature
        self._automaton = Automaton(with_syntax(rules, feature) if goal[1] else rules)
        fresh = dict.fromkeys(rule.whole for rule in rules if rule.whole and _fresh_names(rule.whole))
        self._number_of = {whole: number for number, whole in enumerate(fresh)}

    def _chart(self, words: Sequence[str]) -> Chart:
        chart = earley(self._automaton, self.start, words)
        return chart._replace(roots=[root for root in chart.roots if self._is_goal(root.label[1])])

    def _is_goal(self, features: Frozen) -> bool:
        graph = Graph()
        return not features or graph.unify(*graph.thaw(self._goal[1]), *graph.thaw(features))

    def value(self, rule: Rule, node: Node, children: Sequence[Frozen]) -> Frozen:
        graph = Graph()
        head, *body = graph.thaw(self._with_fresh_variables(rule.whole, node))
        for wanted, child in zip(body, children, strict=True):
            graph.settle([wanted])
            graph.unify(wanted, *graph.thaw(child))
        return graph.freeze([head])

    def _with_fresh_variables(self, whole: Frozen, node: Node) -> Frozen:
        """@x becomes x2_4 over words 2 to 4, and the number of the rule follows if several have one."""
        if not self._number_of or whole not in self._number_of:
            return whole
        suffix = f"{node.start + 1}_{node.end}" + f"_{self._number_of[whole] + 1}" * (
            len(self._number_of) > 1
        )
        values = {name(each): name(each[1:] + suffix) for each in _fresh_names(whole)}
        return tuple(
            cell._replace(content=substitute(cell.content, values)) if cell.sort is Sort.TERM else cell
            for cell in whole
        )

    def meaning(self, value: Frozen | None) -> Meaning | None:
        if not value or not self._feature:
            return None
        graph = Graph()
        features = graph.features(*graph.thaw(value))
        return meaning_at(graph, features[self._feature]) if self._feature in features else None

    def describe(self, label: Label) -> str:
        graph = Graph()
        return category_at(graph, graph.thaw(label[1])[0], {self._feature}) if label[1] else label[0]

    def tree(self, derivation: Derivation) -> Steps[Tree]:
        """All the rules are unified first, so that each node shows what the whole sentence settles."""
        graph, categories = Graph(), list[int]()
        if self._goal[1]:
            run(_unify_all(derivation, graph, graph.thaw(self._goal[1])[0], categories))
        return self._labelled(derivation, [category_at(graph, c, {self._feature}) for c in categories[::-1]])

    def _labelled(self, derivation: Derivation, labels: list[str]) -> Steps[Tree]:
        label, below = labels.pop() if labels else derivation.rule.head, iter(derivation.children)
        children: list[Tree | str] = []
        for symbol in derivation.rule.body:
            children.append(symbol[1:] if symbol[0] == WORD else (yield self._labelled(next(below), labels)))
        return Tree(label, tuple(children), self.meaning(derivation.value))


def _unify_all(derivation: Derivation, graph: Graph, wanted: int, categories: list[int]) -> Steps[None]:
    """Children first, as the parser went, so that each unification succeeds as it did there."""
    head, *body = graph.thaw(derivation.rule.syntax)
    categories.append(head)
    for category, child in zip(body, derivation.children, strict=True):
        yield _unify_all(child, graph, category, categories)
    graph.settle([wanted, head])
    graph.unify(wanted, head)


def _fresh_names(whole: Frozen) -> list[str]:
    terms = (cell.content for cell in whole if cell.sort is Sort.TERM)
    return [each for term in terms for each in names_in(term) if each.startswith("@")]
