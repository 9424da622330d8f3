"""Evaluating formulas by indexed joins.

A formula is planned once, into functions that read the variables' values from one list. To find values that
satisfy a conjunction, we take first the variable with the fewest candidates, which an index over a relation
supplies. Each conjunct is tested as soon as it can be, and parts that share no variable are solved apart.
A variable that is compared with a known number takes its candidates from a sorted list.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache, partial
from operator import attrgetter, eq, ge, gt, itemgetter, le, lt
from typing import NamedTuple, TypeVar

from wordkin.semantics.logic.nodes import Kind
from wordkin.semantics.worlds.conjuncts import (
    Variables,
    conjuncts_inside,
    conjuncts_of,
    connected_groups,
    is_compound,
    is_existential,
    opened,
)
from wordkin.semantics.worlds.formulas import (
    Argument,
    Count,
    EntityTuple,
    Formula,
    Operand,
    Query,
    exists,
    free_in_operand,
    joined,
)
from wordkin.semantics.worlds.indexes import RelationIndexes, key_getter
from wordkin.semantics.worlds.ranges import Bound, SortedEntities, bounds_in, is_fact

Result = TypeVar("Result")
Test = Callable[[], bool]
Candidates = Callable[[], Iterable[str]]

_OPERATORS = {Kind.LESS: lt, Kind.AT_MOST: le, Kind.GREATER: gt, Kind.AT_LEAST: ge, Kind.EQUALS: eq}
_FEW_CANDIDATES = 2
"""So few candidates are quicker to try than to sort."""


class _CandidateSource(NamedTuple):
    """A source gives candidates for a variable, among them all the values that could satisfy a formula."""

    usual_size: float
    candidates: Candidates


def satisfying_tuples(query: Query, indexes: RelationIndexes) -> Iterator[EntityTuple]:
    """Yield the values of the asked variables. With none asked, a true formula gives one empty tuple."""
    planner = _JoinPlanner(indexes, query.variable_count)
    return planner.tuples(query.asked, conjuncts_of(query.formula), frozenset())()


class _JoinPlanner:
    """A planner turns formulas into tests. Throughout, `known` are the variables that have values by then."""

    def __init__(self, indexes: RelationIndexes, variable_count: int) -> None:
        self._indexes, self._entities = indexes, indexes.facts.entities
        self.values = [""] * variable_count
        """This holds the variables' values, and then the entities that the formula names."""

    def tuples(
        self, asked: Sequence[int], waiting: list[Formula], known: Variables
    ) -> Callable[[], Iterator[EntityTuple]]:
        """Plan the listing of the values of the asked variables that satisfy all the waiting conjuncts."""
        values, steps = self.values, []
        while True:
            ready = self.all_of([part for part in waiting if part.free <= known], known)
            waiting = [part for part in waiting if not part.free <= known]
            if not (unknown := frozenset(asked) - known):
                break
            variable, source = self.most_constrained(unknown, waiting, known)
            steps.append((ready, variable, source.candidates))
            known |= {variable}

        def rows(step: int = 0) -> Iterator[EntityTuple]:
            if step < len(steps):
                may_go_on, variable, candidates = steps[step]
                for values[variable] in candidates() if may_go_on() else ():
                    yield from rows(step + 1)
            elif ready():
                yield tuple(values[variable] for variable in asked)

        return rows

    def test(self, formula: Formula, known: Variables) -> Test:
        holds = self._positive_test(formula, known)
        return holds if formula.is_positive else lambda: not holds()

    def _positive_test(self, formula: Formula, known: Variables) -> Test:
        if formula.operands:
            return self._comparison(formula, known)
        values, slots = self.values, list(map(self._slot, formula.arguments))
        match formula.kind:
            case Kind.APPLICATION:
                rows, row = self._indexes.facts.relations[formula.relation], itemgetter(*slots)
                return (lambda: row(values) in rows) if len(slots) > 1 else lambda: (row(values),) in rows
            case Kind.EQUALS:
                return lambda: values[slots[0]] == values[slots[1]]
            case Kind.AND:
                return self.all_of(formula.parts, known)
            case Kind.EXISTS | Kind.IOTA:
                return self._search(conjuncts_inside(formula), known)
            case Kind.MOST:
                return self._most(slots[0], formula, known)
        tests = [self.test(part, known) for part in formula.parts]
        if formula.kind is Kind.OR:
            return _short_circuit(tests, stop_at=True)
        left, right = tests
        return lambda: left() == right()

    def _comparison(self, formula: Formula, known: Variables) -> Test:
        """Plan a comparison, which is false of anything but two numbers."""
        left, right = (self._number(operand, known) for operand in formula.operands)
        compare = _OPERATORS[formula.kind]
        return lambda: (a := left()) is not None and (b := right()) is not None and compare(a, b)

    def _number(self, operand: Operand, known: Variables) -> Callable[[], Decimal | int | None]:
        """Plan the finding of an operand's value."""
        if isinstance(operand, Count):
            return self._count(operand, known)
        values, numbers = self.values, self._indexes.numbers
        return (lambda: numbers[values[operand]]) if isinstance(operand, int) else lambda: operand

    def _most(self, variable: int, formula: Formula, known: Variables) -> Test:
        """Plan the test of whether the scope holds of over half of what satisfies the restrictor."""
        restricted = self._count(Count(variable, formula.parts[0]), known)
        in_scope = self._count(Count(variable, joined(Kind.AND, formula.parts)), known)
        return lambda: 2 * in_scope() > restricted()

    def _count(self, count: Count, known: Variables) -> Callable[[], int]:
        """Plan a count. One that depends on x only through a value, such as its country, is shared."""
        if not free_in_operand(count):
            return self._count_by_listing(count, known)
        conjuncts, values = list(opened(conjuncts_of(count.formula), known)), self.values
        # This is planned only if it is needed, or nested counts would each double the planning.
        by_listing = cache(partial(self._count_by_listing, count, known))
        lookups = []
        while lookup := self._lookup(conjuncts, known, apart_from=count.variable):
            lookups.append(lookup)
            known |= {lookup[0]}
        ready = self.all_of([part for part in conjuncts if part.free <= known], known)
        shared = self._count_of_rest(
            count.variable, [part for part in conjuncts if not part.free <= known], known
        )

        def counted() -> int:
            for variable, candidates in lookups:
                if len(found := list(candidates())) != 1:
                    return by_listing()() if found else 0
                values[variable] = found[0]
            return shared() if ready() else 0

        return self._memoized(counted, free_in_operand(count))

    def _lookup(
        self, conjuncts: list[Formula], known: Variables, apart_from: int
    ) -> tuple[int, Candidates] | None:
        """Find a variable that one atom ties to known ones, and its candidates."""
        for part in conjuncts:
            is_atom = part.is_positive and part.kind in (Kind.APPLICATION, Kind.EQUALS) and not part.operands
            if (
                is_atom
                and part.free & known
                and len(unknown := part.free - known) == 1
                and apart_from not in unknown
            ):
                (variable,) = unknown
                return variable, self._source(part, variable, known).candidates
        return None

    def _count_of_rest(self, variable: int, conjuncts: list[Formula], known: Variables) -> Callable[[], int]:
        """Plan the count of a variable's values for which some values of the other unknowns will do."""
        if bound := next(bounds_in(conjuncts, known), None):
            others = [part for part in conjuncts if part is not bound.formula]
            in_order, limit = self._in_order(variable, bound, others, known), self._number(bound.limit, known)
            return lambda: len(bound.places(in_order().values, limit()))
        body = joined(Kind.AND, conjuncts)
        return self._count_by_listing(Count(variable, exists(body.free - known - {variable}, body)), known)

    def _count_by_listing(self, count: Count, known: Variables) -> Callable[[], int]:
        members = self.tuples([count.variable], conjuncts_of(count.formula), known)
        return self._memoized(lambda: sum(1 for _ in members()), free_in_operand(count))

    def all_of(self, conjuncts: Sequence[Formula], known: Variables) -> Test:
        """Plan the test of a conjunction, with its atoms first."""
        tests = [self.test(part, known) for part in sorted(conjuncts, key=is_compound)]
        return _short_circuit(tests, stop_at=False)

    def _slot(self, argument: Argument) -> int:
        """Find an argument's place in `values`, adding one for an entity."""
        if isinstance(argument, int):
            return argument
        self.values.append(argument)
        return len(self.values) - 1

    def _search(self, conjuncts: list[Formula], known: Variables) -> Test:
        """Plan the test of whether some values of the unknown variables satisfy all the conjuncts."""
        conjuncts = list(opened(conjuncts, known))
        ready = sorted((part for part in conjuncts if part.free <= known), key=is_compound)
        tests = [self.test(part, known) for part in ready]
        for group in connected_groups([part for part in conjuncts if not part.free <= known], known):
            inputs = joined(Kind.AND, group).free & known
            search = self._search_connected(group, known)
            tests.append(self._memoized(search, inputs) if len(inputs) < min(2, len(known)) else search)
        return _short_circuit(tests, stop_at=False)

    def _search_connected(self, group: list[Formula], known: Variables) -> Test:
        """Plan such a search for conjuncts that their unknown variables link together."""
        if len(group) == 1 and group[0].kind is Kind.OR:
            searches = [self._search(conjuncts_of(part), known) for part in group[0].parts]
            return _short_circuit(searches, stop_at=True)
        if len(group) == 1 and is_existential(group[0]):
            return self._search(conjuncts_inside(group[0]), known)
        variable, (size, candidates) = self.most_constrained(
            joined(Kind.AND, group).free - known, group, known
        )
        if size > _FEW_CANDIDATES and (bound := next(bounds_in(group, known), None)):
            variable, candidates = bound.variable, self._within(bound, variable, group, known)
        values, rest = self.values, self._search(group, known | {variable})

        def search() -> bool:
            for values[variable] in candidates():  # noqa: SIM110
                if rest():
                    return True
            return False

        return search

    def _within(self, bound: Bound, likeliest: int, group: list[Formula], known: Variables) -> Candidates:
        """Plan the candidates of a bounded variable. Another, `likeliest`, would have had the fewest.

        They need satisfy only the conjuncts that narrow a search, so one sorted list serves many searches.
        """
        narrowest = min(group, key=lambda part: self._source(part, likeliest, known).usual_size)
        narrowing = [
            part
            for part in group
            if part is not bound.formula and (is_fact(part) or part is narrowest or len(part.free) == 1)
        ]
        linked = next(
            parts
            for parts in connected_groups(narrowing, known)
            if any(bound.variable in part.free for part in parts)
        )
        in_order = self._in_order(bound.variable, bound, linked, known)
        limit = self._number(bound.limit, known)

        def candidates() -> Iterable[str]:
            values, entities = in_order()
            return map(entities.__getitem__, bound.places(values, limit()))

        return candidates

    def _in_order(
        self, variable: int, bound: Bound, conjuncts: list[Formula], known: Variables
    ) -> Callable[[], SortedEntities]:
        """Plan the sorting of a variable's values by the number that the bounded variable has with each."""
        free, numbers = joined(Kind.AND, conjuncts).free, self._indexes.numbers
        rows = self.tuples([bound.variable, variable, *sorted(free - known)], conjuncts, known)
        return self._memoized(lambda: bound.sort((numbers[row[0]], row[1]) for row in rows()), free & known)

    def _memoized(self, test: Callable[[], Result], inputs: Variables) -> Callable[[], Result]:
        """Run a test only once for each combination of the values that it depends on."""
        values, key, results = self.values, key_getter(list(inputs)), {}

        def memoized() -> Result:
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
        has_index = formula.is_positive and not formula.operands and formula.kind not in (Kind.IFF, Kind.MOST)
        if not has_index or variable not in formula.free:
            return self._everything()
        if formula.kind in (Kind.AND, Kind.EXISTS, Kind.IOTA):
            return self._smallest(formula.parts, variable, known)
        if formula.kind is Kind.OR:
            sources = [self._source(part, variable, known) for part in formula.parts]
            size = sum(source.usual_size for source in sources)
            return _CandidateSource(size, lambda: set().union(*(source.candidates() for source in sources)))
        arguments, values = formula.arguments, self.values
        places = tuple(n for n, each in enumerate(arguments) if isinstance(each, str) or each in known)
        key = key_getter([self._slot(arguments[place]) for place in places])
        if formula.kind is Kind.EQUALS:
            return _CandidateSource(1, lambda: (key(values),)) if places else self._everything()
        index = self._indexes.column(formula.relation, places, arguments.index(variable))
        size = sum(map(len, index.values())) / max(len(index), 1)
        return _CandidateSource(size, lambda: index.get(key(values), ()))


def _short_circuit(tests: list[Test], *, stop_at: bool) -> Test:
    """Join tests by `or` if they stop at True, or by `and`. This is twice as fast as `any` and `all`."""

    def test() -> bool:
        for part in tests:
            if part() is stop_at:
                return stop_at
        return not stop_at

    return tests[0] if len(tests) == 1 else test
