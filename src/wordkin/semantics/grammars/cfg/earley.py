"""Earley's algorithm, which predicts only the symbols that can start with the next word."""

from collections.abc import Iterable, Sequence

from wordkin.semantics.grammars.cfg.rules import WORD
from wordkin.semantics.grammars.cfg.states import DEAD, Automaton, Label, State
from wordkin.semantics.grammars.chart import NO_CHILDREN, Chart, Node, Way, check_effort

Item = tuple[State, int, Node]
"""Rules partly matched, where they started, and their children so far."""


def earley(automaton: Automaton, goal: str, words: Sequence[str]) -> Chart:
    """The roots are all the phrases of the goal's symbol, whatever their features."""
    automaton.start_sentence()
    symbols = [WORD + word for word in words]
    waiting: list[dict[str, list[Item]]] = []
    phrases: list[Node] = []
    effort = 0
    for end, following in enumerate([*symbols, ""]):
        column = _Column(automaton, waiting, effort)
        if not end:
            column.predict(goal)
        elif scanning := waiting[end - 1].get(symbols[end - 1]):
            column.advance(scanning, (symbols[end - 1], ()), ())
        else:
            return Chart([], phrases, stopped_at=end - 1)
        column.fill(automaton.viable_before(following))
        phrases += column.phrases.values()
        effort = column.effort
    roots = [node for ((symbol, _), start), node in column.phrases.items() if symbol == goal and not start]
    return Chart(roots, phrases)


class _Column:
    """All that ends at one place between words."""

    def __init__(self, automaton: Automaton, waiting: list[dict[str, list[Item]]], effort: int) -> None:
        self._automaton, self._end, self.effort = automaton, len(waiting), effort
        self._waiting_here: dict[str, list[Item]] = {}
        waiting.append(self._waiting_here)
        self._waiting = waiting
        self._items: dict[tuple[State, int], Node] = {}
        self.phrases: dict[tuple[Label, int], Node] = {}
        self._empty_phrases: dict[str, list[Node]] = {}
        self._new_items: list[Item] = []
        self._new_phrases: list[Node] = []

    def fill(self, viable: set[str]) -> None:
        while self._new_items or self._new_phrases:
            while self._new_items:
                self._take_up(self._new_items.pop(), viable)
            while self._new_phrases:
                phrase = self._new_phrases.pop()
                symbol = phrase.label[0]
                if phrase.start == self._end:
                    self._empty_phrases.setdefault(symbol, []).append(phrase)
                self.advance(self._waiting[phrase.start][symbol], phrase.label, (phrase,))
            check_effort(self.effort)

    def predict(self, symbol: str) -> None:
        self._waiting_here[symbol] = []
        self._new_items.append((self._automaton.first_state(symbol), self._end, NO_CHILDREN))

    def advance(self, items: Sequence[Item], label: Label, child: Iterable[Node]) -> None:
        self.effort += len(items)
        for state, start, children in items:
            after = state.moves.get(label) or self._automaton.move(state, label)
            way: Way = (None, children, *child)
            if node := self._items.get((after, start)):
                node.ways.append(way)
            elif after is not DEAD:
                node = self._items[after, start] = Node(None, start, self._end, way)
                self._new_items.append((after, start, node))

    def _take_up(self, item: Item, viable: set[str]) -> None:
        state, start, children = item
        for label, rule in state.finished:
            if phrase := self.phrases.get((label, start)):
                phrase.ways.append((rule, children))
            else:
                phrase = self.phrases[label, start] = Node(label, start, self._end, (rule, children))
                self._new_phrases.append(phrase)
        # In the order of the rules, and not that of a set, so that parses come in the same order each run.
        for symbol in filter(viable.__contains__, state.wants):
            if symbol not in self._waiting_here:
                self.predict(symbol)
            self._waiting_here[symbol].append(item)
            for phrase in self._empty_phrases.get(symbol, ()):
                self.advance([item], phrase.label, (phrase,))
