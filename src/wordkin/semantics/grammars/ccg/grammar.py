"""Parsing with a lexicon, by CKY."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wordkin.semantics.grammars.ccg.categories import Category
from wordkin.semantics.grammars.ccg.combinators import Origin, Sign, combinations, combinator, raised
from wordkin.semantics.grammars.chart import Chart, Node, Way, check_effort
from wordkin.semantics.grammars.forest import Derivation
from wordkin.semantics.grammars.grammar import Grammar
from wordkin.semantics.grammars.trees import Tree
from wordkin.semantics.logic.terms import Term
from wordkin.semantics.recursion import Steps, each

_EFFORT_OF_A_PAIR = 2


class Entry(NamedTuple):
    word: str
    category: Category
    meaning: Term | None


class _Step(NamedTuple):
    combinator: str
    category: Category


class CategorialGrammar(Grammar):
    """A phrase's value is its meaning."""

    def __init__(self, entries: Mapping[str, Sequence[Entry]], goal: Category, has_meanings: bool) -> None:
        super().__init__(goal.name, entries.keys(), has_meanings)
        self._entries, self._goal = entries, goal

    def _chart(self, words: Sequence[str]) -> Chart:
        targets, effort = self._raising_targets(words), 0
        ending_at: list[list[Node]] = [[]]
        for end, word in enumerate(words, start=1):
            cells: list[dict[Sign, Node]] = [{} for _ in range(end)]
            for entry in self._entries[word]:
                _add(cells[-1], Sign(entry.category), end - 1, end, (entry,))
            for start in filter(cells.__getitem__, reversed(range(end))):
                _raise_all(cells[start], targets)
                check_effort(effort := effort + _EFFORT_OF_A_PAIR * len(cells[start]) * len(ending_at[start]))
                for right in cells[start].values():
                    for left in ending_at[start]:
                        for rule, sign in combinations(left.label, right.label):
                            _add(
                                cells[left.start],
                                sign,
                                left.start,
                                end,
                                (_Step(rule, sign.category), left, right),
                            )
            ending_at.append([node for cell in reversed(cells) for node in cell.values()])
        roots = [node for node in ending_at[-1] if not node.start and node.label.category == self._goal]
        return Chart(
            roots, [node for nodes in ending_at for node in nodes if node.label.origin is Origin.PLAIN]
        )

    def _raising_targets(self, words: Sequence[str]) -> list[Category]:
        """A primitive other than the goal is raised over whatever in the sentence could take it."""
        categories = (entry.category for word in dict.fromkeys(words) for entry in self._entries[word])
        functions = dict.fromkeys(each for category in categories for each in category.functions())
        return [
            each
            for each in functions
            if not each.has_variable and not each.parts[1].parts and each.parts[1].name != self._goal.name
        ]

    def value(self, rule: Entry | _Step, node: Node, children: Sequence[Term]) -> Term | None:
        return rule.meaning if isinstance(rule, Entry) else combinator(rule.combinator)(*children).reduce()

    def meaning(self, value: Term | None) -> Term | None:
        return value

    def describe(self, label: Sign) -> str:
        return str(label.category)

    def tree(self, derivation: Derivation) -> Steps[Tree]:
        rule, meaning, below = derivation
        if isinstance(rule, Entry):
            return Tree(str(rule.category), (rule.word,), meaning)
        return Tree(
            str(rule.category), tuple((yield from each(map(self.tree, below)))), meaning, rule.combinator
        )


def _raise_all(cell: dict[Sign, Node], targets: Sequence[Category]) -> None:
    for node in [node for node in cell.values() if not node.label.category.parts]:
        for rule, sign in filter(None, (raised(node.label.category, target) for target in targets)):
            _add(cell, sign, node.start, node.end, (_Step(rule, sign.category), node))


def _add(cell: dict[Sign, Node], sign: Sign, start: int, end: int, way: Way) -> None:
    if node := cell.get(sign):
        node.ways.append(way)
    else:
        cell[sign] = Node(sign, start, end, way)
