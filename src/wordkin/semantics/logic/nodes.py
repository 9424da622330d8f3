"""The nodes that terms are made of, and the operations on their structure.

A bound variable is the number of binders between it and its own (a de Bruijn index), so terms that differ
only in the names of those are equal, and no substitution can capture one.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from wordkin.core.errors import InputError
from wordkin.semantics.recursion import Recursive, each, run

MOST_PARTS = 1_000_000

_is_spelled_as_variable = re.compile(r"[A-Za-z][0-9]*").fullmatch


class Kind(Enum):
    """What a node is. The value of a binder or an operator is its ASCII spelling."""

    NAME = "name"
    BOUND = "bound"
    APPLICATION = "application"
    DETERMINER = "determiner"
    """A determiner is `exists` or `all`, used as a relation between two predicates."""
    LAMBDA = "\\"
    EXISTS = "exists"
    ALL = "all"
    IOTA = "iota"
    COUNT = "count"
    MOST = "most"
    """This binder alone has two parts: its restrictor and its scope."""
    NOT = "-"
    AND = "&"
    OR = "|"
    IMPLIES = "->"
    IFF = "<->"
    EQUALS = "="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="


BINDERS = Kind.LAMBDA, Kind.EXISTS, Kind.ALL, Kind.IOTA, Kind.COUNT, Kind.MOST
COMPARISONS = Kind.LESS, Kind.AT_MOST, Kind.GREATER, Kind.AT_LEAST
CONNECTIVES = Kind.NOT, Kind.AND, Kind.OR, Kind.IMPLIES, Kind.IFF


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class TermNode:
    """A term or a part of one. Users get a `Term`, which holds the top node."""

    kind: Kind
    parts: tuple["TermNode", ...]
    name: str
    """A binder's name is only a suggestion for printing its variable."""
    index: int
    """A bound variable has its de Bruijn index here."""
    size: int
    """This counts the node and all those below it."""
    binders_needed: int
    """So many binders must stand around the node for all its variables to be bound."""
    is_normal: bool
    """This is true if nothing in the node can be reduced."""
    hash_code: int

    def __hash__(self) -> int:
        return self.hash_code

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TermNode):
            return NotImplemented
        pairs = [(self, other)]
        while pairs:
            left, right = pairs.pop()
            if left is not right:
                if left.hash_code != right.hash_code or left.kind is not right.kind:
                    return False
                if not left.parts and (left.name, left.index) != (right.name, right.index):
                    return False
                pairs += zip(left.parts, right.parts, strict=True)
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a flat list, since terms may be deep, and without hashes, which differ between processes."""
        return _rebuilt, ([(node.kind, node.name, node.index, len(node.parts)) for node in subterms(self)],)


def _rebuilt(preorder: Sequence[tuple[Kind, str, int, int]]) -> TermNode:
    built: list[TermNode] = []
    for kind, text, index, arity in reversed(preorder):
        if arity:
            built.append(compound(kind, [built.pop() for _ in range(arity)], text))
        else:
            built.append(bound(index) if kind is Kind.BOUND else name(text, kind))
    return built.pop()


def name(text: str, kind: Kind = Kind.NAME) -> TermNode:
    """Make a constant, a free variable or a determiner."""
    return TermNode(kind, (), text, index=0, size=1, binders_needed=0, is_normal=True, hash_code=hash(text))


def bound(index: int) -> TermNode:
    """Make a bound variable from its de Bruijn index."""
    return TermNode(
        Kind.BOUND, (), "", index, size=1, binders_needed=index + 1, is_normal=True, hash_code=index
    )


def compound(kind: Kind, parts: Sequence[TermNode], variable: str = "") -> TermNode:
    """Make a node of one part or two. `variable` is the name that a binder would like to print."""
    first, last = parts[0], parts[-1]
    size = 1 + first.size + (last.size if len(parts) > 1 else 0)
    if size > MOST_PARTS:
        raise InputError(f"a term has grown past {MOST_PARTS:,} parts, which is the limit. Simplify it.")
    binders_needed = max(first.binders_needed, last.binders_needed)
    if binders_needed and kind in BINDERS:
        binders_needed -= 1
    is_redex = kind is Kind.APPLICATION and (first.kind is Kind.LAMBDA or first.kind in CONNECTIVES)
    return TermNode(
        kind,
        tuple(parts),
        variable,
        index=0,
        size=size,
        binders_needed=binders_needed,
        is_normal=first.is_normal and last.is_normal and not is_redex,
        hash_code=hash((kind.value, first.hash_code, last.hash_code)),
    )


def function(variable: str, body: TermNode) -> TermNode:
    """Make a lambda, in whose body the variable already has the index 0."""
    return compound(Kind.LAMBDA, [body], variable)


def application(head: TermNode, *arguments: TermNode) -> TermNode:
    """Apply a term to each argument in turn, without reducing the result."""
    for argument in arguments:
        head = compound(Kind.APPLICATION, (head, argument))
    return head


def spine(term: TermNode) -> tuple[TermNode, list[TermNode]]:
    """Split an application into its head and its arguments: f(a)(b) gives f and [a, b]."""
    arguments = []
    while term.kind is Kind.APPLICATION:
        term, argument = term.parts
        arguments.append(argument)
    return term, arguments[::-1]


def operands_of(chain: TermNode) -> list[TermNode]:
    """List the operands of a chain such as a & b & c, however it is bracketed."""
    operands, waiting = [], [chain]
    while waiting:
        if (term := waiting.pop()).kind is chain.kind:
            waiting += reversed(term.parts)
        else:
            operands.append(term)
    return operands


def subterms(term: TermNode) -> Iterator[TermNode]:
    """Yield every node, each before its parts and from left to right."""
    waiting = [term]
    while waiting:
        yield (term := waiting.pop())
        waiting += reversed(term.parts)


def names_in(term: TermNode) -> list[str]:
    """List a term's constants and free variables, each once, from left to right."""
    return list(dict.fromkeys(each.name for each in subterms(term) if each.kind is Kind.NAME))


def names_of_binders(term: TermNode) -> set[str]:
    """Collect the names that some part of a term binds."""
    return {each.name for each in subterms(term) if each.kind in BINDERS}


def free_variables(term: TermNode) -> list[str]:
    """List the free names that are spelled as variables, or that are bound in another part."""
    bound_elsewhere = names_of_binders(term)
    return [each for each in names_in(term) if _is_spelled_as_variable(each) or each in bound_elsewhere]


def substitute(term: TermNode, values: Mapping[TermNode, TermNode]) -> TermNode:
    """Replace names or determiners, all at once."""

    def replaced(term: TermNode) -> Recursive[TermNode]:
        if not term.parts:
            return values.get(term, term)
        return compound(term.kind, (yield from each(map(replaced, term.parts))), term.name)

    return run(replaced(term))


def abstract(term: TermNode, free: str, variable: str) -> TermNode:
    """Make the function whose argument takes the place of a free name."""

    def replaced(term: TermNode, depth: int) -> Recursive[TermNode]:
        if not term.parts:
            return bound(depth) if term.kind is Kind.NAME and term.name == free else term
        inner_depth = depth + 1 if term.kind in BINDERS else depth
        parts = yield from each(replaced(part, inner_depth) for part in term.parts)
        return compound(term.kind, parts, term.name)

    return function(variable, run(replaced(term, 0)))
