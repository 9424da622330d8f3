"""Cooper storage, which gives one parse a reading for each order of its quantifiers' scopes.

Sets of quantifiers are bit masks over their places in the store.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from wordkin.core.errors import InputError
from wordkin.semantics.logic.nodes import (
    Kind,
    TermNode,
    abstract,
    application,
    bound,
    compound,
    function,
    name,
    names_in,
    operands_of,
)
from wordkin.semantics.logic.reduction import normal_form
from wordkin.semantics.logic.terms import Term

MOST_ORDERS = 50_000

_QUESTION_BINDERS = Kind.LAMBDA, Kind.COUNT, Kind.IOTA

_Quantifiers = list[tuple[str, TermNode]]
"""Each quantifier comes after the variable that it binds."""


class StoreError(InputError):
    """A grammar's rules have built a store that is malformed, or that lacks a quantifier."""


class FaultyStore(str):
    """The text that a tree shows for a meaning whose store cannot be read, with what is wrong with it."""

    fault: str


@dataclass(frozen=True)
class CooperStore:
    r"""The meaning of a phrase whose quantifiers have not yet been given their scopes.

    It is the `meaning` of a `Tree` whose store is not empty. Its `str` is the core, and then the store in
    braces.

    Attributes:
        core: The meaning, with a variable in the place of each quantifier.
        store: Pairs of a variable's name and the quantifier that is to bind it.

    Example:
        >>> everyone, someone = map(wordkin.read_term, [r"\P.all x.P(x)", r"\P.exists y.P(y)"])
        >>> meaning = wordkin.CooperStore(wordkin.read_term("see(a,b)"), (("a", everyone), ("b", someone)))
        >>> print(meaning)
        see(a,b)  {a: \P.all x.P(x); b: \P.exists y.P(y)}
        >>> list(meaning.readings())
        [read_term('exists y.all x.see(x,y)'), read_term('all x.exists y.see(x,y)')]
    """

    core: Term
    store: tuple[tuple[str, Term], ...]

    def __str__(self) -> str:
        return self.text()

    def text(self, unicode: bool = False) -> str:
        """Write the core, and then each variable with its quantifier.

        Args:
            unicode: Whether to write terms with λ, ∃ and ∧.

        Returns:
            The text, in one line.
        """
        stored = "; ".join(f"{variable}: {quantifier.text(unicode)}" for variable, quantifier in self.store)
        return f"{self.core.text(unicode)}  {{{stored}}}"

    def readings(self) -> Iterator[Term]:
        """Apply the quantifiers to the core, in each order that binds all their variables.

        It raises an `InputError` if two quantifiers have one variable, or if there is no such order, or over
        50,000.

        Yields:
            Each reading once, in the order of NLTK's `CooperStore`.
        """
        for variable, uses in Counter(variable for variable, _ in self.store).items():
            if uses > 1:
                raise InputError(
                    f"its store has {uses} quantifiers for {variable}. Write @x for a new variable at each "
                    "use of a rule, and join each part's store only once."
                )
        stored = [(variable, quantifier.root) for variable, quantifier in self.store]
        core, quantifiers = _without_names(self.core.root, stored)
        seen = set[TermNode]()
        for reading in _retrieve_in_every_order(core, quantifiers):
            if reading not in seen:
                seen.add(reading)
                yield Term(reading)


def _without_names(core: TermNode, stored: _Quantifiers) -> tuple[TermNode, _Quantifiers]:
    r"""Put each name, such as \P.P(ann), in its variable's place, as any order of retrieval would."""
    quantifiers = dict(stored)
    for variable, _ in stored:
        if _is_name(quantifiers[variable]) and variable not in names_in(quantifiers[variable]):
            entity = quantifiers.pop(variable)
            core = _apply(entity, variable, core)
            quantifiers = {other: _apply(entity, variable, term) for other, term in quantifiers.items()}
    return core, list(quantifiers.items())


def _is_name(quantifier: TermNode) -> bool:
    if quantifier.kind is not Kind.LAMBDA or quantifier.parts[0].kind is not Kind.APPLICATION:
        return False
    predicate, entity = quantifier.parts[0].parts
    return predicate == bound(0) and not entity.binders_needed


def _retrieve_in_every_order(core: TermNode, quantifiers: _Quantifiers) -> Iterator[TermNode]:
    """Search the orders depth first, so that those which start alike share their work."""
    users = _users(quantifiers)
    _check_orders(users, [variable for variable, _ in quantifiers])

    def steps(term: TermNode, left: int) -> Iterator[tuple[TermNode, int]]:
        for place in _retrievable(users, left):
            variable, quantifier = quantifiers[place]
            yield _retrieve(quantifier, variable, term), left & ~(1 << place)

    stack = [iter([(core, (1 << len(quantifiers)) - 1)])]
    while stack:
        if (step := next(stack[-1], None)) is None:
            stack.pop()
            continue
        term, left = step
        if left:
            stack.append(steps(term, left))
        else:
            yield term


def _users(quantifiers: _Quantifiers) -> list[int]:
    """For each quantifier, find those that use its variable, as "every owner of x" uses that of "a dog"."""
    users = dict.fromkeys((variable for variable, _ in quantifiers), 0)
    for place, (_, quantifier) in enumerate(quantifiers):
        for variable in users.keys() & names_in(quantifier):
            users[variable] |= 1 << place
    return list(users.values())


def _retrievable(users: Sequence[int], left: int) -> Iterator[int]:
    """Yield the quantifiers left whose variables none of those left uses, and so would leave unbound."""
    return (place for place, own in enumerate(users) if left >> place & 1 and not own & left)


def _check_orders(users: Sequence[int], variables: Sequence[str]) -> None:
    """Refuse a store with no order of retrieval, or with too many, before any reading is built.

    Each step counts the ways to reach each set of quantifiers left. Their sum never falls from one step to
    the next unless there is no order, so the count can stop at the limit.
    """
    ways_to = Counter({(1 << len(users)) - 1: 1})
    for _ in users:
        before, ways_to, total = ways_to, Counter[int](), 0
        for left, ways in before.items():
            for place in _retrievable(users, left):
                ways_to[left & ~(1 << place)] += ways
                total += ways
            if total > MOST_ORDERS:
                raise InputError(
                    f"its {len(users):,} quantifiers have over {MOST_ORDERS:,} orders of scope, which is the "
                    "limit. Split the sentence."
                )
        if not ways_to:
            (left,) = before
            stuck = ", ".join(variable for place, variable in enumerate(variables) if left >> place & 1)
            raise InputError(
                f"no order of its quantifiers binds {stuck}, since one uses its own variable, directly or "
                "through another. In bo(quantifier, @x), keep @x out of the quantifier."
            )


def _retrieve(quantifier: TermNode, variable: str, term: TermNode) -> TermNode:
    r"""Give a quantifier scope over a term.

    A function, a count or a description is no formula, so the quantifier goes inside its binders, as it must
    in a question. But one such as \P e.all x.P(x,e) passes on more arguments itself, and stays outside.
    """
    takes_more = quantifier.kind is Kind.LAMBDA and quantifier.parts[0].kind is Kind.LAMBDA
    if takes_more or term.kind not in _QUESTION_BINDERS:
        return _apply(quantifier, variable, term)
    binders: list[tuple[str, TermNode]] = []
    while term.kind in _QUESTION_BINDERS:
        stand_in = f"?{len(binders)}"
        binders.append((stand_in, term))
        term = normal_form(application(function(term.name, term.parts[0]), name(stand_in)))
    term = _apply_after_restrictor(quantifier, variable, term)
    for stand_in, binder in reversed(binders):
        term = compound(binder.kind, abstract(term, stand_in, binder.name).parts, binder.name)
    return term


def _apply_after_restrictor(quantifier: TermNode, variable: str, body: TermNode) -> TermNode:
    """Apply a quantifier to a question's body, from the first conjunct that has its variable.

    If "no" had scope over "heron" in "which heron sees no fish", all that is no heron would be an answer.
    """
    conjuncts = operands_of(body) if body.kind is Kind.AND else [body]
    first = next((place for place, each in enumerate(conjuncts) if variable in names_in(each)), 0)
    scope = _apply(quantifier, variable, _conjunction(conjuncts[first:]))
    return _conjunction([*conjuncts[:first], scope])


def _conjunction(conjuncts: Sequence[TermNode]) -> TermNode:
    return reduce(lambda left, right: compound(Kind.AND, [left, right]), conjuncts)


def _apply(quantifier: TermNode, variable: str, term: TermNode) -> TermNode:
    r"""Reduce quantifier(\variable.term)."""
    return normal_form(application(quantifier, abstract(term, variable, "x")))
