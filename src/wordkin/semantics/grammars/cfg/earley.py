"""Earley's algorithm, which predicts only the symbols that can start with the next word."""

from collections.abc import Iterable, Sequence

from wordkin.semantics.grammars.cfg.rules import WORD
from wordkin.semantics.grammars.cfg.states import DEAD, Label, RuleAutomaton, RuleState
from wordkin.semantics.grammars.chart import NO_CHILDREN, Backpointer, ChartNode, GrammarChart, check_steps

EarleyItem = tuple[RuleState, int, ChartNode]
"""An item is some partly matched rules, the place where they started, and their children so far."""


def earley(automaton: RuleAutomaton, goal: str, words: Sequence[str]) -> GrammarChart:
    """Parse a sentence. The roots are all the phrases of the goal's symbol, whatever their features."""
    automaton.start_sentence()
    symbols = [WORD + word for word in words]
    waiting: list[dict[str, list[EarleyItem]]] = []
    phrases: list[ChartNode] = []
    steps = 0
    for end, following in enumerate([*symbols, ""]):
        column = _EarleyColumn(automaton, waiting, steps)
        if not end:
            column.predict(goal)
        elif scanning := waiting[end - 1].get(symbols[end - 1]):
            column.advance(scanning, label=(symbols[end - 1], ()), child=())
        else:
            return GrammarChart([], phrases, stopped_at=end - 1)
        column.fill(automaton.viable_before(following))
        phrases += column.phrases.values()
        steps = column.steps
    roots = [node for ((symbol, _), start), node in column.phrases.items() if symbol == goal and not start]
    return GrammarChart(roots, phrases)


class _EarleyColumn:
    """A column has all the items and phrases that end at one place between words."""

    def __init__(
        self, automaton: RuleAutomaton, waiting: list[dict[str, list[EarleyItem]]], steps: int
    ) -> None:
        self._automaton, self._end, self.steps = automaton, len(waiting), steps
        self._waiting_here: dict[str, list[EarleyItem]] = {}
        waiting.append(self._waiting_here)
        self._waiting = waiting
        self._items: dict[tuple[RuleState, int], ChartNode] = {}
        self.phrases: dict[tuple[Label, int], ChartNode] = {}
        self._empty_phrases: dict[str, list[ChartNode]] = {}
        self._new_items: list[EarleyItem] = []
        self._new_phrases: list[ChartNode] = []

    def fill(self, viable: set[str]) -> None:
        """Predict and complete until nothing is new. Only `viable` symbols can start here."""
        while self._new_items or self._new_phrases:
            while self._new_items:
                self._process(self._new_items.pop(), viable)
            while self._new_phrases:
                phrase = self._new_phrases.pop()
                symbol, _ = phrase.label
                if phrase.start == self._end:
                    self._empty_phrases.setdefault(symbol, []).append(phrase)
                self.advance(self._waiting[phrase.start][symbol], phrase.label, (phrase,))
            check_steps(self.steps)

    def predict(self, symbol: str) -> None:
        """Start all the rules for a symbol here."""
        self._waiting_here[symbol] = []
        self._new_items.append((self._automaton.first_state(symbol), self._end, NO_CHILDREN))

    def advance(self, items: Sequence[EarleyItem], label: Label, child: Iterable[ChartNode]) -> None:
        """Move some items past a phrase, which is their `child`, or past a word, which makes no child."""
        self.steps += len(items)
        for state, start, children in items:
            after = state.moves.get(label) or self._automaton.move(state, label)
            backpointer: Backpointer = (None, children, *child)
            if node := self._items.get((after, start)):
                node.backpointers.append(backpointer)
            elif after is not DEAD:
                node = self._items[after, start] = ChartNode(None, start, self._end, backpointer)
                self._new_items.append((after, start, node))

    def _process(self, item: EarleyItem, viable: set[str]) -> None:
        """Make a phrase of each finished rule of an item, and let the others wait for their next symbols."""
        state, start, children = item
        for label, rule in state.finished:
            if phrase := self.phrases.get((label, start)):
                phrase.backpointers.append((rule, children))
            else:
                phrase = self.phrases[label, start] = ChartNode(label, start, self._end, (rule, children))
                self._new_phrases.append(phrase)
        # In the order of the rules, and not that of a set, so that parses come in the same order each run.
        for symbol in state.wants:
            if symbol not in viable:
                continue
            if symbol not in self._waiting_here:
                self.predict(symbol)
            self._waiting_here[symbol].append(item)
            for phrase in self._empty_phrases.get(symbol, ()):
                self.advance([item], phrase.label, (phrase,))
