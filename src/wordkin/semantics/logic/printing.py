"""From terms to text that reads back as an equal term."""

import re
from collections import Counter

from wordkin.semantics.logic.nodes import BINDERS, COMPARISONS, Kind, TermNode, names_in, spine
from wordkin.semantics.logic.numerals import is_plain_numeral
from wordkin.semantics.recursion import Recursive, run

_SYMBOLS = {"\\": "λ", "exists": "∃", "all": "∀", "-": "¬", "&": "∧", "|": "∨", "->": "→", "<->": "↔"}
_SYMBOLS |= {"<=": "≤", ">=": "≥"}
_KEYWORDS = {"exist", "exists", "some", "all", "forall", "iota", "iff", "implies", "or", "and", "not"}
_ATOMS = Kind.NAME, Kind.BOUND, Kind.DETERMINER
_PREFIXED = *BINDERS, Kind.NOT
_FARTHEST_DOT = 200
"""logic.lark looks no further than this for the dot that makes λ a binder."""
_is_word = re.compile(r"(?!λ)[\w?@][\w']*").fullmatch


def as_text(term: TermNode, unicode: bool) -> str:
    """Write a term in NLTK's notation, or with the Unicode symbols."""
    printer = _TermPrinter(set(names_in(term)), _SYMBOLS if unicode else {})
    run(printer.write(term))
    return "".join(printer.pieces)


def _quoted(name: str) -> str:
    if _is_word(name) and name not in _KEYWORDS:
        return name
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _is_number(term: TermNode) -> bool:
    return term.kind is Kind.NAME and bool(is_plain_numeral(term.name))


class _TermPrinter:
    """A printer gathers the pieces of one term's text, and names its bound variables."""

    def __init__(self, taken: set[str], symbols: dict[str, str]) -> None:
        self.pieces: list[str] = []
        self._taken, self._symbols = taken, symbols
        self._variables: list[str] = []
        self._renamings: Counter[str] = Counter()

    def write(self, term: TermNode, bracketed: bool = False) -> Recursive[None]:
        if bracketed:
            self.pieces.append("(")
        if term.kind is Kind.NAME:
            self.pieces.append(term.name if _is_number(term) else _quoted(term.name))
        elif term.kind is Kind.BOUND:
            self.pieces.append(self._variables[-1 - term.index])
        elif term.kind is Kind.DETERMINER:
            self.pieces.append(self._sign(term.name))
        elif term.kind is Kind.APPLICATION:
            yield from self._application(*spine(term))
        elif term.kind in (Kind.COUNT, Kind.MOST):
            yield from self._counting_binder(term)
        elif term.kind in BINDERS:
            yield from self._binder(term)
        elif term.kind is Kind.NOT:
            self.pieces.append(self._sign("-"))
            (body,) = term.parts
            yield self.write(body, bracketed=True) if _is_number(body) else self._body(body)
        else:
            yield from self._infix(term)
        if bracketed:
            self.pieces.append(")")

    def _sign(self, sign: str) -> str:
        return self._symbols.get(sign, sign)

    def _application(self, head: TermNode, arguments: list[TermNode]) -> Recursive[None]:
        if head.kind is Kind.NAME:  # Here even a number may need its quotation marks.
            self.pieces.append(_quoted(head.name))
        else:
            yield self.write(head, bracketed=head.kind in _PREFIXED)
        for place, argument in enumerate(arguments):
            self.pieces.append("," if place else "(")
            yield self.write(argument)
        self.pieces.append(")")

    def _binder(self, term: TermNode) -> Recursive[None]:
        """Write a run of binders of one kind as one, as in `all x y.`."""
        kind, outer, sign = term.kind, len(self._variables), self._sign(term.kind.value)
        while term.kind is kind:
            self._variables.append(self._fresh_variable(term.name))
            (term,) = term.parts
        names = " ".join(self._variables[outer:])
        if sign == "λ" and len(names) > _FARTHEST_DOT:
            sign = "\\"
        self.pieces.append(f"{sign} {names}." if len(sign) > 1 else f"{sign}{names}.")
        yield self._body(term)
        self._taken.difference_update(self._variables[outer:])
        del self._variables[outer:]

    def _counting_binder(self, term: TermNode) -> Recursive[None]:
        self._variables.append(self._fresh_variable(term.name))
        self.pieces.append(f"{term.kind.value} {self._variables[-1]}.")
        if term.kind is Kind.COUNT:
            yield self._body(term.parts[0])
        else:
            for opening, part in zip(["(", ", "], term.parts, strict=True):
                self.pieces.append(opening)
                yield self.write(part)
            self.pieces.append(")")
        self._taken.remove(self._variables.pop())

    def _fresh_variable(self, preferred: str) -> str:
        """Take the preferred name, or number it if it is in use."""
        variable = preferred if _quoted(preferred) == preferred and not preferred.isdigit() else "x"
        stem = variable.rstrip("0123456789")
        while variable in self._taken:
            self._renamings[stem] += 1
            variable = f"{stem}{self._renamings[stem]}"
        self._taken.add(variable)
        return variable

    def _body(self, term: TermNode) -> Recursive[None]:
        """Write the body of a binder or negation. Unbracketed, (f)(x) would give x to the binder."""
        return self.write(term, bracketed=term.kind is Kind.APPLICATION and spine(term)[0].kind not in _ATOMS)

    def _infix(self, term: TermNode) -> Recursive[None]:
        """Write an operator between its operands, and a chain of `&` or `|` in one pair of brackets."""
        kind, (first, last) = term.kind, term.parts
        later = [last]
        while first.kind is kind and kind in (Kind.AND, Kind.OR):
            first, last = first.parts
            later.append(last)
        self.pieces.append("(")
        yield self.write(first, bracketed=kind in (Kind.EQUALS, *COMPARISONS) and first.kind in _PREFIXED)
        for part in reversed(later):
            self.pieces.append(f" {self._sign(kind.value)} ")
            yield self.write(part)
        self.pieces.append(")")
