"""NLTK's .cfg and .pcfg files. They can have tens of thousands of rules, for which Lark is too slow."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.grammars.cfg.feature_reading import read_fcfg
from wordkin.semantics.grammars.cfg.grammar import ContextFreeGrammar, WeightedContextFreeGrammar
from wordkin.semantics.grammars.cfg.number_rules import NUMBER_SYMBOL
from wordkin.semantics.grammars.cfg.probabilities import PROBABILITY, with_probabilities
from wordkin.semantics.grammars.cfg.rules import WORD, Production
from wordkin.semantics.grammars.number_word import TWO_NUMBERS
from wordkin.semantics.grammars.quotes import refuse_escaped_quotes
from wordkin.semantics.syntax import NotationError, Place

_NAME = r"[\w/][\w/^<>]*+(?:-(?!>)[\w/^<>]*+)*+"
_TOKEN = re.compile(rf"""{_NAME}|->|"[^"\n]*"|'[^'\n]*'|#.*|%\s*start\b|\\(?=\s*$)|\[[^\[\]]*\]|\S""")
_QUOTES_AND_COMMENTS = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*""")
_PROBABILITY = re.compile(r"\[\s*(?:[-+]\d*\.|[\d.])[-+\d.,/%eE\s]*(?:[\]|]|$)", re.MULTILINE)
"""This is what was meant as a probability, even a wrong one. No category's features look like it."""
_PRINTED_HEADING = re.compile(r"\A(\s*)Grammar with \d+ productions \(start state = (.*)\)")
"""NLTK prints a grammar under this heading."""
_CURE = "A rule looks like NP -> Det N | 'Ann'."
_WEIGHTED_CURE = "A rule looks like NP -> Det N [0.7] | 'Ann' [0.3]."


def read_cfg(text: str, place: Place, as_is: bool) -> ContextFreeGrammar:
    """Read a context-free grammar from its text. Its first bracket holds a probability, or features."""
    text = _PRINTED_HEADING.sub(r"\1%start \2", text)
    bare = _QUOTES_AND_COMMENTS.sub("", text) if "[" in text or "?" in text else ""
    is_weighted = "[" in bare and bool(_PROBABILITY.match(bare, bare.index("[")))
    has_features = not is_weighted and ("[" in bare or "?" in bare)
    try:
        return read_fcfg(text, place, as_is) if has_features else _read(text, place, as_is, is_weighted)
    except NotationError as error:
        line = text.split("\n")[error.place.line - 1]
        found = _PROBABILITY.match(line, line.rfind("[", 0, error.place.column))
        if has_features and found and found.end() >= error.place.column:
            raise error.place.error(
                f"found the probability {excerpt(found[0])}, but a grammar with features has none. "
                "Drop the probabilities, or the features."
            ) from None
        refuse_escaped_quotes(text, error.place)
        raise


def _read(text: str, place: Place, as_is: bool, is_weighted: bool) -> ContextFreeGrammar:
    """Read a grammar that has no features."""
    lines, symbols = text.split("\n"), _SymbolOfToken()
    rules: list[Production] = []
    origins: list[tuple[int, int]] = []
    """Each rule has its statement's first line, and the number of the arrow or bar that is before it."""
    start, cure = None, _WEIGHTED_CURE if is_weighted else _CURE
    for number, tokens in _statements(lines):
        is_start = tokens[0][0] == "%" and len(tokens[0]) > 1
        row = [symbols[token] for token in tokens]
        if (fault := _fault(row, tokens, is_start)) is not None:
            found = excerpt(tokens[fault]) if fault < len(tokens) else "the end of the line"
            raise _place_of(lines, number, fault, place).error(f"did not expect {found}. {cure}")
        if is_start:
            start = row[1]
        elif "|" in row:
            bars = [1, *(n for n, symbol in enumerate(row) if symbol == "|"), len(row)]
            rules += [Production(row[0], tuple(row[a + 1 : b])) for a, b in pairwise(bars)]
            origins += [(number, bar) for bar in bars[:-1]]
        else:
            rules.append(Production(row[0], tuple(row[2:])))
            origins.append((number, 1))
    if start and all(rule.head != start for rule in rules):
        raise InputError(f"{place.name}: no rule makes {excerpt(start)}, the start symbol. Check its name.")

    def locate(rule: int) -> Place:
        first, bar = origins[rule]
        return _place_of(lines, first, bar + 1, place)

    for number, rule in enumerate(rules):
        if rule.body.count(NUMBER_SYMBOL) > 1:
            raise locate(number).error(TWO_NUMBERS)
    goal = start or rules[0].head, ()
    if not is_weighted:
        return ContextFreeGrammar(rules, goal)
    return WeightedContextFreeGrammar(with_probabilities(rules, locate, as_is), goal)


class _SymbolOfToken(dict[str, str]):
    """This maps each token to its symbol, or to "" if it is no category, word, probability or bar."""

    def __missing__(self, token: str) -> str:
        if len(token) > 1 and token[0] in "\"'":
            self[token] = WORD + token[1:-1]
        elif len(token) > 1 and token[0] == PROBABILITY:
            self[token] = token
        else:
            self[token] = token if token == "|" or re.match(_NAME, token) else ""
        return self[token]


def _statements(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each statement's first line, from 0, and its tokens. A backslash joins a line to the next."""
    first, tokens = 0, []
    for number, line in enumerate(lines):
        tokens += _TOKEN.findall(line)
        if tokens and tokens[-1][0] in "#\\" and tokens.pop() == "\\":
            continue
        if tokens:
            yield first, tokens
        first, tokens = number + 1, []


def _fault(row: list[str], tokens: list[str], is_start: bool) -> int | None:
    """Find the first token of a statement that is wrong or missing, if any is."""
    head = 1 if is_start else 0
    if len(row) <= head or row[head][:1] in ("", "|", WORD, PROBABILITY):
        return head
    if is_start:
        return 2 if len(row) > 2 else None
    if len(tokens) < 2 or tokens[1] != "->":
        return 1
    # The arrow has no symbol, so any other token without one is wrong.
    return row.index("", 2) if row.count("") > 1 else None


def _place_of(lines: list[str], first: int, token: int, place: Place) -> Place:
    """Find where a token stands in the statement that starts on the line `first`."""

    def starts() -> Iterator[tuple[int, int]]:
        for number, line in enumerate(lines[first:], start=first + 1):
            yield from ((number, m.start() + 1) for m in _TOKEN.finditer(line) if m[0][0] not in "#\\")
            if not line.rstrip().endswith("\\"):
                yield number, len(line.rstrip()) + 1

    return place.at(*next(islice(starts(), token, None)))
