"""Types, by unification: e for entities, t for truth values and <a,b> for functions."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.logic.nodes import BINDERS, CONNECTIVES, Kind, TermNode, spine
from wordkin.semantics.recursion import Recursive, each, run
from wordkin.semantics.syntax import Place, Syntax, parse

_LONGEST_TYPE = 100_000


class _Type:
    """A basic type has a letter, a function has two parts, and an unknown has neither."""

    def __init__(self, *parts: "_Type", letter: str = "") -> None:
        self.parts, self.letter = parts, letter
        self.same_as: _Type | None = None

    def resolved(self) -> "_Type":
        """Find the type that this one has been unified with, as in union-find."""
        found = self
        while found.same_as:
            found.same_as = found.same_as.same_as or found.same_as
            found = found.same_as
        return found


_ENTITY, _TRUTH = _Type(letter="e"), _Type(letter="t")


def type_of(term: TermNode, signature: Mapping[str, str]) -> str:
    """Infer a term's type. One that is left open is e if anything takes it as an argument, or else t."""
    inference = _TypeInference()
    for constant, text in signature.items():
        place = Place(f"the type of {constant}")
        syntax = parse("logic/logic", text, place, "Write it as <e,t>.", start="type")
        inference.constants[constant] = run(_declared(syntax))
    whole = run(inference.infer(term))
    argument_types = {function.resolved().parts[0].resolved() for function in inference.functions}
    texts: dict[_Type, str | None] = {}
    for part in inference.functions:  # This finds a circular type, even one that the result leaves out.
        run(_type_text(part, argument_types, texts))
    return run(_type_text(whole, argument_types, texts))


def _declared(syntax: Syntax) -> Recursive[_Type]:
    """Build a type that a signature gives."""
    if len(syntax.children) == 1:
        return _ENTITY if syntax.children[0] == "e" else _TRUTH
    return _Type(*(yield from each(map(_declared, syntax.children))))


def _type_text(whole: _Type, argument_types: set[_Type], texts: dict[_Type, str | None]) -> Recursive[str]:
    """Write a type. `texts` has those written so far, and None for those still being written."""
    whole = whole.resolved()
    if not whole.parts:
        return whole.letter or ("e" if whole in argument_types else "t")
    if whole not in texts:
        texts[whole] = None
        argument, result = yield from each(_type_text(part, argument_types, texts) for part in whole.parts)
        texts[whole] = f"<{argument},{result}>"
    if (text := texts[whole]) is None:
        raise InputError("the term has no type, since a function in it would have to take itself.")
    if len(text) > _LONGEST_TYPE:
        raise InputError(f"a type in the term is over {_LONGEST_TYPE:,} characters long. Simplify the term.")
    return text


class _TypedVariable(NamedTuple):
    name: str
    type: _Type


class _TypeInference:
    def __init__(self) -> None:
        self.constants: dict[str, _Type] = defaultdict(_Type)
        self.functions: list[_Type] = []
        self._variables: list[_TypedVariable] = []

    def infer(self, term: TermNode) -> Recursive[_Type]:
        if term.kind is Kind.NAME:
            return self.constants[term.name]
        if term.kind is Kind.BOUND:
            return self._variables[-1 - term.index].type
        if term.kind is Kind.DETERMINER:
            return _Type(_Type(_ENTITY, _TRUTH), _Type(_Type(_ENTITY, _TRUTH), _TRUTH))
        if term.kind in BINDERS:
            return (yield from self._binder(term))
        types = yield from each(map(self.infer, term.parts))
        if term.kind is Kind.APPLICATION:
            self._unify(types[0], self._function(types[1], result := _Type()), term)
            return result
        for part, own in zip(term.parts, types, strict=True):
            self._unify(own, _TRUTH if term.kind in CONNECTIVES else _ENTITY, part)
        return _TRUTH

    def _binder(self, term: TermNode) -> Recursive[_Type]:
        is_individual = term.kind is not Kind.LAMBDA and not term.name[:1].isupper()
        variable = _ENTITY if is_individual else _Type()
        self._variables.append(_TypedVariable(term.name, variable))
        for part in term.parts:
            body = yield self.infer(part)
            if term.kind is not Kind.LAMBDA:
                self._unify(body, _TRUTH, part)
        self._variables.pop()
        if term.kind is Kind.LAMBDA:
            return self._function(variable, body)
        if term.kind is Kind.COUNT:
            return _ENTITY
        return variable if term.kind is Kind.IOTA else _TRUTH

    def _function(self, argument: _Type, result: _Type) -> _Type:
        self.functions.append(_Type(argument, result))
        return self.functions[-1]

    def _unify(self, first: _Type, second: _Type, at: TermNode) -> None:
        """Make two types one. `at` is the part of the term that an error should point to."""
        pairs = [(first, second)]
        while pairs:
            first, second = sorted((part.resolved() for part in pairs.pop()), key=_is_known)
            if first is second:
                continue
            if _is_known(first) and not (first.parts and second.parts):
                raise InputError(
                    f"the term has no type: at {self._mention(at)}, one thing would be both "
                    f"{_describe(first)} and {_describe(second)}. Check its arguments."
                )
            first.same_as = second
            pairs += zip(first.parts, second.parts, strict=False)

    def _mention(self, term: TermNode) -> str:
        """Name a part of the term in a message, by its head."""
        head, _ = spine(term)
        if head.kind is Kind.BOUND:
            return excerpt(self._variables[-1 - head.index].name)
        return excerpt(head.kind.value + head.name if head.parts else head.name)


def _is_known(part: _Type) -> bool:
    return bool(part.parts or part.letter)


def _describe(part: _Type) -> str:
    return "a function" if part.parts else "an entity" if part is _ENTITY else "a truth value"
