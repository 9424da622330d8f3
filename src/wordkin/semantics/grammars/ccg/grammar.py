"""Parsing with a lexicon, by CKY."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wordkin.semantics.grammars.ccg.categories import Category
from wordkin.semantics.grammars.ccg.combinators import Sign, SignOrigin, combinations, combinator, raised
from wordkin.semantics.grammars.chart import Backpointer, ChartNode, GrammarChart, check_steps
from wordkin.semantics.grammars.formalism import Derivation, Formalism
from wordkin.semantics.grammars.number_word import NUMBER_WORD, with_number
from wordkin.semantics.grammars.trees import Tree
from wordkin.semantics.logic.nodes import TermNode, application
from wordkin.semantics.logic.reduction import normal_form
from wordkin.semantics.logic.terms import Term
from wordkin.semantics.recursion import Recursive, each

_STEPS_PER_PAIR = 2


class LexicalEntry(NamedTuple):
    """One category of a word, with its meaning."""

    word: str
    category: Category
    meaning: TermNode | None


class _CombinatorUse(NamedTuple):
    """A combinator's name, with the category that it made."""

    combinator: str
    category: Category


class CategorialGrammar(Formalism):
    """A CCG lexicon, with its parser. A phrase's value is its meaning."""

    name = "combinatory categorial"

    def __init__(
        self, entries: Mapping[str, Sequence[LexicalEntry]], goal: Category, has_meanings: bool
    ) -> None:
        super().__init__(goal.name, entries.keys(), has_meanings=has_meanings)
        self._entries, self._goal = entries, goal

    def with_numbers(self, words: Sequence[str], numbers: Mapping[str, str]) -> "CategorialGrammar":
        entries = {word: list(self._entries.get(word, ())) for word in words}
        for word, numeral in numbers.items():
            entries[word] += [
                LexicalEntry(word, category, meaning and with_number(meaning, numeral))
                for _, category, meaning in self._entries[NUMBER_WORD]
            ]
        distinct = {word: list(dict.fromkeys(own)) for word, own in entries.items()}
        return CategorialGrammar(distinct, self._goal, self.has_meanings)

    def chart(self, words: Sequence[str]) -> GrammarChart:
        targets, steps = self._raising_targets(words), 0
        ending_at: list[list[ChartNode]] = [[]]
        for end, word in enumerate(words, start=1):
            cells: list[dict[Sign, ChartNode]] = [{} for _ in range(end)]
            for entry in self._entries[word]:
                _add(cells[-1], Sign(entry.category), end - 1, end, (entry,))
            for start in reversed(range(end)):
                if not cells[start]:
                    continue
                _raise_all(cells[start], targets)
                steps += _STEPS_PER_PAIR * len(cells[start]) * len(ending_at[start])
                check_steps(steps)
                for right in cells[start].values():
                    for left in ending_at[start]:
                        for rule, sign in combinations(left.label, right.label):
                            backpointer = _CombinatorUse(rule, sign.category), left, right
                            _add(cells[left.start], sign, left.start, end, backpointer)
            ending_at.append([node for cell in reversed(cells) for node in cell.values()])
        roots = [node for node in ending_at[-1] if not node.start and node.label.category == self._goal]
        return GrammarChart(
            roots, [node for nodes in ending_at for node in nodes if node.label.origin is SignOrigin.PLAIN]
        )

    def _raising_targets(self, words: Sequence[str]) -> list[Category]:
        """List the functions in a sentence that take a primitive other than the goal, to raise it over."""
        categories = (entry.category for word in dict.fromkeys(words) for entry in self._entries[word])
        functions = dict.fromkeys(each for category in categories for each in category.functions())
        return [
            each
            for each in functions
            if not each.has_variable and not each.argument.parts and each.argument.name != self._goal.name
        ]

    def value(
        self, rule: LexicalEntry | _CombinatorUse, node: ChartNode, children: Sequence[TermNode]
    ) -> TermNode | None:
        if isinstance(rule, LexicalEntry):
            return rule.meaning
        return normal_form(application(combinator(rule.combinator), *children))

    def meaning(self, value: TermNode | None) -> Term | None:
        return None if value is None else Term(value)

    def describe(self, label: Sign) -> str:
        return str(label.category)

    def tree(self, derivation: Derivation) -> Recursive[Tree]:
        rule, value, below, _ = derivation
        if isinstance(rule, LexicalEntry):
            return Tree(str(rule.category), (rule.word,), self.meaning(value))
        children = yield from each(map(self.tree, below))
        return Tree(str(rule.category), tuple(children), self.meaning(value), rule.combinator)


def _raise_all(cell: dict[Sign, ChartNode], targets: Sequence[Category]) -> None:
    """Add to a cell each type-raised form of its primitives."""
    for node in [node for node in cell.values() if not node.label.category.parts]:
        for rule, sign in filter(None, (raised(node.label.category, target) for target in targets)):
            _add(cell, sign, node.start, node.end, (_CombinatorUse(rule, sign.category), node))


def _add(cell: dict[Sign, ChartNode], sign: Sign, start: int, end: int, backpointer: Backpointer) -> None:
    if node := cell.get(sign):
        node.backpointers.append(backpointer)
    else:
        cell[sign] = ChartNode(sign, start, end, backpointer)
