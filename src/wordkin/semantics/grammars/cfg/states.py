"""The rules as an automaton over their bodies, built as sentences need it.

A state is all the rules of one head that have matched the same phrases. So rules that start alike share
their work, and each unification is done once for all sentences.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from wordkin.core.errors import InputError
from wordkin.semantics.grammars.cfg.rules import Production
from wordkin.semantics.grammars.cfg.unification import FeatureGraph, FrozenGraph, Sort

Label = tuple[str, FrozenGraph]
"""A label is a symbol, and its features if it has any."""
DottedRule = tuple[Production, int, FrozenGraph]
"""This is a rule, how much of its body is matched, and the categories of its head and of the rest."""

_MOST_CELLS = 1_000_000
_MOST_STATES = 200_000


class RuleState:
    """A set of dotted rules.

    `wants` has the unfinished ones by their next symbol, `finished` has the others with the phrase that each
    makes, and `moves` keeps the state that each label has led to.
    """

    __slots__ = "finished", "moves", "wants"

    def __init__(self, rules: Iterable[DottedRule]) -> None:
        self.wants: dict[str, list[DottedRule]] = {}
        self.moves: dict[Label, RuleState] = {}
        finished = {}
        for dotted in rules:
            rule, dot, features = dotted
            if dot < len(rule.body):
                self.wants.setdefault(rule.body[dot], []).append(dotted)
            else:
                finished[features, rule.meaning_key] = (rule.head, features), rule
        self.finished: list[tuple[Label, Production]] = list(finished.values())


DEAD = RuleState([])


class RuleAutomaton:
    """The automaton keeps the states and moves that any sentence has needed so far."""

    def __init__(self, rules: Sequence[Production]) -> None:
        self._rules_of: dict[str, list[Production]] = defaultdict(list)
        self._parents: dict[str, set[str]] = defaultdict(set)
        """Each symbol has the heads whose phrases can start with it."""
        self._nullable = _nullable(rules)
        for rule in rules:
            self._rules_of[rule.head].append(rule)
            for symbol in rule.body:
                self._parents[symbol].add(rule.head)
                if symbol not in self._nullable:
                    break
        self._states: dict[tuple[tuple[int, int, FrozenGraph], ...], RuleState] = {}
        self._cells = 0
        self.first_state = cache(self._first_state)
        self.viable_before = lru_cache(1024)(self._viable_before)

    def start_sentence(self) -> None:
        """Restart the count of features, and forget the states if there are too many."""
        self._cells = 0
        if len(self._states) > _MOST_STATES:
            self._states.clear()
            self.first_state.cache_clear()

    def _first_state(self, head: str) -> RuleState:
        return RuleState([(rule, 0, rule.syntax) for rule in self._rules_of.get(head, ())])

    def _viable_before(self, word: str) -> set[str]:
        """Collect the symbols that can start with a word, or be empty."""
        found, newest = {word}, {word}
        while newest:
            newest = set().union(*[self._parents.get(symbol, ()) for symbol in newest]) - found
            found |= newest
        return found | self._nullable

    def move(self, state: RuleState, label: Label) -> RuleState:
        """Work out `state.moves[label]`."""
        symbol, features = label
        rules = [(rule, dot + 1, own) for rule, dot, own in state.wants[symbol]]
        if features:
            matches = [(rule, dot, self._match(own, features)) for rule, dot, own in rules]
            rules = [(rule, dot, own) for rule, dot, own in matches if own]
        key = tuple([(id(rule), dot, own) for rule, dot, own in rules])
        if rules and key not in self._states:
            self._states[key] = RuleState(rules)
        return state.moves.setdefault(label, self._states.get(key, DEAD))

    def _match(self, own: FrozenGraph, found: FrozenGraph) -> FrozenGraph:
        """Unify a rule's next category with a phrase's, and return the rest, or nothing if they clash."""
        self._cells += sum(cell.content.size if cell.sort is Sort.TERM else 1 for cell in found)
        if self._cells > _MOST_CELLS:
            raise InputError(
                f"its phrases have over {_MOST_CELLS:,} features in all, which is the limit. "
                "Look for a rule that applies to its own result, and makes a feature grow."
            )
        graph = FeatureGraph()
        head, wanted, *rest = graph.copy_in(own)
        return graph.freeze([head, *rest]) if graph.unify(wanted, *graph.copy_in(found)) else ()


def _nullable(rules: Sequence[Production]) -> set[str]:
    """Collect the symbols that can be empty, features aside."""
    found: set[str] = set()
    waiting = [(rule, 0) for rule in rules] if any(not rule.body for rule in rules) else []
    held_up: dict[str, list[tuple[Production, int]]] = defaultdict(list)
    while waiting:
        rule, dot = waiting.pop()
        if dot == len(rule.body):
            found.add(rule.head)
            waiting += held_up.pop(rule.head, [])
        else:
            (waiting if rule.body[dot] in found else held_up[rule.body[dot]]).append((rule, dot + 1))
    return found
