"""From terms to text that reads back as an equal term."""

import re
from collections import Counter

from wordkin.semantics.logic.terms import BINDERS, Kind, Term, names_in, spine
from wordkin.semantics.recursion import Steps, run

_SYMBOLS = {"\\": "λ", "exists": "∃", "all": "∀", "-": "¬", "&": "∧", "|": "∨", "->": "→", "<->": "↔"}
_KEYWORDS = {"exist", "exists", "some", "all", "forall", "iota", "iff", "implies", "or", "and", "not"}
_ATOMS = Kind.NAME, Kind.BOUND, Kind.DETERMINER
_PREFIXED = *BINDERS, Kind.NOT
_is_word = re.compile(r"(?!λ)[\w?@][\w']*").fullmatch


def as_text(term: Term, unicode: bool) -> str:
    printer = _Printer(set(names_in(term)), _SYMBOLS if unicode else {})
    run(printer.write(term))
    return "".join(printer.pieces)


def _quoted(name: str) -> str:
    if _is_word(name) and name not in _KEYWORDS:
        return name
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


class _Printer:
    def __init__(self, taken: set[str], symbols: dict[str, str]) -> None:
        self.pieces: list[str] = []
        self._taken, self._symbols = taken, symbols
        self._variables: list[str] = []
        self._renamings: Counter[str] = Counter()

    def write(self, term: Term, bracketed: bool = False) -> Steps[None]:
        self.pieces.append("(" * bracketed)
        if term.kind is Kind.NAME:
            self.pieces.append(_quoted(term.name))
        elif term.kind is Kind.BOUND:
            self.pieces.append(self._variables[-1 - term.index])
        elif term.kind is Kind.DETERMINER:
            self.pieces.append(self._sign(term.name))
        elif term.kind is Kind.APPLICATION:
            yield from self._application(*spine(term))
        elif term.kind in BINDERS:
            yield from self._binder(term)
        elif term.kind is Kind.NOT:
            self.pieces.append(self._sign("-"))
            yield self._body(term.parts[0])
        else:
            yield from self._infix(term)
        self.pieces.append(")" * bracketed)

    def _sign(self, sign: str) -> str:
        return self._symbols.get(sign, sign)

    def _application(self, head: Term, arguments: list[Term]) -> Steps[None]:
        yield self.write(head, head.kind in _PREFIXED)
        for place, argument in enumerate(arguments):
            self.pieces.append("," if place else "(")
            yield self.write(argument)
        self.pieces.append(")")

    def _binder(self, term: Term) -> Steps[None]:
        kind, outer, sign = term.kind, len(self._variables), self._sign(term.kind.value)
        while term.kind is kind:
            self._variables.append(self._unused(term.name))
            (term,) = term.parts
        names = " ".join(self._variables[outer:])
        sign = "\\" if sign == "λ" and len(names) > 200 else sign  # The reader looks no further for its dot.
        self.pieces.append(f"{sign}{' ' * (len(sign) > 1)}{names}.")
        yield self._body(term)
        self._taken.difference_update(self._variables[outer:])
        del self._variables[outer:]

    def _unused(self, wish: str) -> str:
        variable = wish if _quoted(wish) == wish else "x"
        stem = variable.rstrip("0123456789")
        while variable in self._taken:
            self._renamings[stem] += 1
            variable = f"{stem}{self._renamings[stem]}"
        self._taken.add(variable)
        return variable

    def _body(self, term: Term) -> Steps[None]:
        """Without brackets, the arguments of (f)(x) would go to the binder."""
        return self.write(term, term.kind is Kind.APPLICATION and spine(term)[0].kind not in _ATOMS)

    def _infix(self, term: Term) -> Steps[None]:
        kind, (first, last) = term.kind, term.parts
        later = [last]
        while first.kind is kind and kind in (Kind.AND, Kind.OR):
            first, last = first.parts
            later.append(last)
        self.pieces.append("(")
        yield self.write(first, kind is Kind.EQUALS and first.kind in _PREFIXED)
        for part in reversed(later):
            self.pieces.append(f" {self._sign(kind.value)} ")
            yield self.write(part)
        self.pieces.append(")")
