"""Evaluating formulas by indexed joins.

A formula is planned once, into functions that read the variables' values from one list. To find values that
satisfy a conjunction, we take first the variable with the fewest candidates, which an index over a relation
supplies. Each conjunct is tested as soon as it can be, and parts that share no variable are solved apart.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from wordkin.semantics.logic.nodes import Kind
from wordkin.semantics.worlds.formulas import Argument, EntityTuple, Facts, Formula, Query, joined

Test = Callable[[], bool]
Variables = frozenset[int]


class _CandidateSource(NamedTuple):
    """A source gives candidates for a variable, among them all the values that could satisfy a formula."""

    usual_size: float
    candidates: Callable[[], Collection[str]]


class RelationIndexes:
    """Each index over a relation is built when it is first needed, and kept for later queries."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.column = cache(self._column)

    def _column(self, relation: str, known: tuple[int, ...], wanted: int) -> dict[Any, set[str]]:
        """Index the entities in the `wanted` place of a relation by those in the `known` places."""
        key, index = _getter(known), defaultdict(set)
        for row in self.facts.relations[relation]:
            index[key(row)].add(row[wanted])
        return dict(index)


def _getter(places: Sequence[int]) -> Callable[[Sequence[str]], Any]:
    return itemgetter(*places) if places else lambda _: None


def satisfying_tuples(query: Query, indexes: RelationIndexes) -> Iterator[EntityTuple]:
    """Yield the values of the asked variables. With none asked, a true formula gives one empty tuple."""
    planner = _JoinPlanner(indexes, query.variable_count)
    steps, known = [], frozenset[int]()
    waiting = _conjuncts(query.formula)
    while True:
        ready = planner.all_of([part for part in waiting if part.free <= known], known)
        waiting = [part for part in waiting if not part.free <= known]
        if not (unknown := frozenset(query.asked) - known):
            break
        variable, source = planner.most_constrained(unknown, waiting, known)
        steps.append((ready, variable, source.candidates))
        known |= {variable}

    def rows(step: int) -> Iterator[EntityTuple]:
        if step < len(steps):
            may_go_on, variable, candidates = steps[step]
            for planner.values[variable] in candidates() if may_go_on() else ():
                yield from rows(step + 1)
        elif ready():
            yield tuple(planner.values[variable] for variable in query.asked)

    return rows(0)


def _conjuncts(formula: Formula) -> list[Formula]:
    return list(formula.parts) if formula.kind is Kind.AND else [formula]


class _JoinPlanner:
    """A planner turns formulas into tests. Throughout, `known` are the variables that have values by then."""

    def __init__(self, indexes: RelationIndexes, variable_count: int) -> None:
        self._indexes, self._entities = indexes, indexes.facts.entities
        self.values = [""] * variable_count
        """This holds the variables' values, and then the entities that the formula names."""

    def test(self, formula: Formula, known: Variables) -> Test:
        holds = self._positive_test(formula, known)
        return holds if formula.is_positive else lambda: not holds()

    def _positive_test(self, formula: Formula, known: Variables) -> Test:
        values, slots = self.values, list(map(self._slot, formula.arguments))
        match formula.kind:
            case Kind.APPLICATION:
                rows, row = self._indexes.facts.relations[formula.relation], itemgetter(*slots)
                return (lambda: row(values) in rows) if len(slots) > 1 else lambda: (row(values),) in rows
            case Kind.EQUALS:
                return lambda: values[slots[0]] == values[slots[1]]
            case Kind.AND:
                return self.all_of(formula.parts, known)
            case Kind.EXISTS:
                return self._search(_conjuncts(formula.parts[0]), known)
        tests = [self.test(part, known) for part in formula.parts]
        if formula.kind is Kind.OR:
            return _short_circuit(tests, stop_at=True)
        left, right = tests
        return lambda: left() == right()

    def all_of(self, conjuncts: Sequence[Formula], known: Variables) -> Test:
        """Plan the test of a conjunction, with its atoms first."""
        tests = [self.test(part, known) for part in sorted(conjuncts, key=_is_compound)]
        return _short_circuit(tests, stop_at=False)

    def _slot(self, argument: Argument) -> int:
        """Find an argument's place in `values`, adding one for an entity."""
        if isinstance(argument, int):
            return argument
        self.values.append(argument)
        return len(self.values) - 1

    def _search(self, conjuncts: list[Formula], known: Variables) -> Test:
        """Plan the test of whether some values of the unknown variables satisfy all the conjuncts."""
        ready = sorted((part for part in conjuncts if part.free <= known), key=_is_compound)
        tests = [self.test(part, known) for part in ready]
        for group in _connected([part for part in conjuncts if not part.free <= known], known):
            inputs = joined(Kind.AND, group).free & known
            search = self._search_connected(group, known)
            tests.append(self._memoized(search, inputs) if len(inputs) < min(2, len(known)) else search)
        return _short_circuit(tests, stop_at=False)

    def _search_connected(self, group: list[Formula], known: Variables) -> Test:
        """Plan such a search for conjuncts that their unknown variables link together."""
        if len(group) == 1 and group[0].kind is Kind.OR:
            searches = [self._search(_conjuncts(part), known) for part in group[0].parts]
            return _short_circuit(searches, stop_at=True)
        if len(group) == 1 and group[0].kind is Kind.EXISTS and group[0].is_positive:
            return self._search(_conjuncts(group[0].parts[0]), known)
        variable, (_, candidates) = self.most_constrained(joined(Kind.AND, group).free - known, group, known)
        values, rest = self.values, self._search(group, known | {variable})

        def search() -> bool:
            for values[variable] in candidates():  # noqa: SIM110
                if rest():
                    return True
            return False

        return search

    def _memoized(self, test: Test, inputs: Variables) -> Test:
        """Run a test only once for each combination of the values that it depends on."""
        values, key, results = self.values, _getter(list(inputs)), {}

        def memoized() -> bool:
            if (own := key(values)) not in results:
                results[own] = test()
            return results[own]

        return memoized

    def most_constrained(
        self, unknown: Variables, conjuncts: list[Formula], known: Variables
    ) -> tuple[int, _CandidateSource]:
        """Choose the variable with the fewest candidates and, among equals, the one in the most conjuncts."""
        sources = {variable: self._smallest(conjuncts, variable, known) for variable in sorted(unknown)}
        best = min(sources, key=lambda v: (sources[v].usual_size, -sum(v in part.free for part in conjuncts)))
        return best, sources[best]

    def _smallest(self, conjuncts: Sequence[Formula], variable: int, known: Variables) -> _CandidateSource:
        """Choose the conjunct that gives a variable the fewest candidates."""
        sources = [self._source(part, variable, known) for part in conjuncts if variable in part.free]
        return min([self._everything(), *sources], key=attrgetter("usual_size"))

    def _everything(self) -> _CandidateSource:
        return _CandidateSource(len(self._entities), lambda: self._entities)

    def _source(self, formula: Formula, variable: int, known: Variables) -> _CandidateSource:
        """Find the candidates that one formula gives a variable."""
        if not formula.is_positive or formula.kind is Kind.IFF or variable not in formula.free:
            return self._everything()
        if formula.kind in (Kind.AND, Kind.EXISTS):
            return self._smallest(formula.parts, variable, known)
        if formula.kind is Kind.OR:
            sources = [self._source(part, variable, known) for part in formula.parts]
            size = sum(source.usual_size for source in sources)
            return _CandidateSource(size, lambda: set().union(*(source.candidates() for source in sources)))
        arguments, values = formula.arguments, self.values
        places = tuple(n for n, each in enumerate(arguments) if isinstance(each, str) or each in known)
        key = _getter([self._slot(arguments[place]) for place in places])
        if formula.kind is Kind.EQUALS:
            return _CandidateSource(1, lambda: (key(values),)) if places else self._everything()
        index = self._indexes.column(formula.relation, places, arguments.index(variable))
        size = sum(map(len, index.values())) / max(len(index), 1)
        return _CandidateSource(size, lambda: index.get(key(values), ()))


def _is_compound(formula: Formula) -> bool:
    return bool(formula.parts)


def _short_circuit(tests: list[Test], *, stop_at: bool) -> Test:
    """Join tests by `or` if they stop at True, or by `and`. This is twice as fast as `any` and `all`."""

    def test() -> bool:
        for part in tests:
            if part() is stop_at:
                return stop_at
        return not stop_at

    return tests[0] if len(tests) == 1 else test


def _connected(conjuncts: list[Formula], known: Variables) -> list[list[Formula]]:
    """Split conjuncts into groups that share no unknown variable."""
    groups: dict[Variables, list[Formula]] = {}
    for conjunct in conjuncts:
        variables, members = conjunct.free - known, [conjunct]
        for others in [others for others in groups if others & variables]:
            variables, members = variables | others, groups.pop(others) + members
        groups[variables] = members
    return list(groups.values())
