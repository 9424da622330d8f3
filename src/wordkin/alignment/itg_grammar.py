"""Reading weighted inversion transduction grammars."""

import math
import re
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple
from unicodedata import normalize

from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, numbered_lines, open_source

EMPTY = "ε"

_EMPTIES = EMPTY, "\N{GREEK LUNATE EPSILON SYMBOL}"
"""Either stands for no word. The second is what LaTeX prints."""
_RULE = re.compile(r"([^\s/]+)\s+->\s+(\[.*\]|<.*>|\S+)(?:\s+([0-9.]+(?:[eE][-+]?[0-9]+)?))?").fullmatch
_WORD_PAIR = re.compile(r"((?:\\.|[^\\/])*)/((?:\\.|[^\\/])*)").fullmatch
_IS_BRACKETED_PAIR = re.compile(r"./.|\S*[]>]/[<[]\S*").fullmatch
"""This matches a pair of words that only looks like a group, such as [/] or <num>/<num>."""
_HAS_STRAY_BRACKET = re.compile(r"\[[^\W\d][^]]*|<[^\W\d][^>]*|[^[]*[^\W\d]\]|[^<]*[^\W\d]>").fullmatch
_FORMS = "A -> [B C] 0.5, A -> <B C> 0.5, A -> B, or A -> word/word with ε for none"


class WordPair(NamedTuple):
    """A leaf of a `Bitree`: a word and its translation. Its `str` is as in a grammar, such as `fox/zorro`.

    Attributes:
        source: The source word, or an empty string if the target word translates nothing.
        target: The target word, or an empty string if the source word is not translated.
    """

    source: str
    target: str

    def __str__(self) -> str:
        return "/".join(word.replace("\\", "\\\\").replace("/", "\\/") or EMPTY for word in self)


Symbol = str | WordPair


class TransductionRule(NamedTuple):
    """A weighted rule. If it is inverted, the target has its body in the opposite order."""

    head: str
    body: tuple[Symbol, ...]
    is_inverted: bool
    log_weight: float


class TransductionGrammar(NamedTuple):
    """A grammar's rules, and its start symbol, which is the head of the first rule in its file."""

    rules: list[TransductionRule]
    """A rule whose body is one symbol comes after all the rules for that symbol."""
    start: str


def read_transduction_grammar(path: FilePath, encoding: str = "utf-8") -> TransductionGrammar:
    """Read a file of rules, and refuse symbols that have no rule and cycles of unary rules."""
    with open_source(path) as source:
        numbered = numbered_lines(source, Encoding(encoding))
        lines = [(f"{source.name}:{n}", normalize("NFC", line.strip())) for n, line in numbered]
    placed = [(where, _rule(where, line)) for where, line in lines if line and not line.startswith("#")]
    if not placed:
        raise InputError(f"{source.name}: there are no rules in it. Write them as {_FORMS}.")
    unary_bodies: dict[Symbol, set[Symbol]] = {rule.head: set() for _, rule in placed}
    for where, rule in placed:
        for symbol in rule.body:
            if isinstance(symbol, str) and symbol not in unary_bodies:
                raise InputError(
                    f"{where}: {excerpt(symbol)} has no rule. Add one, or write words as word/word."
                )
        if len(rule.body) == 1:
            unary_bodies[rule.head].update(rule.body)
    try:
        rank_of = {symbol: rank for rank, symbol in enumerate(TopologicalSorter(unary_bodies).static_order())}
    except CycleError as error:
        raise InputError(
            f"{source.name}: the rules go round, as {' -> '.join(error.args[1])}. Drop one."
        ) from None
    rules = [rule for _, rule in placed]
    return TransductionGrammar(sorted(rules, key=lambda rule: rank_of[rule.head]), start=rules[0].head)


def _rule(where: str, line: str) -> TransductionRule:
    if not (match := _RULE(line)):
        raise InputError(f"{where}: expected a rule such as {_FORMS}, found {excerpt(line)}.")
    head, body, weight = match.groups()
    is_group = body[0] + body[-1] in ("[]", "<>") and not _IS_BRACKETED_PAIR(body)
    symbols = tuple(_symbol(where, each) for each in (body[1:-1].split() if is_group else [body]))
    try:
        log_weight = math.log(float(weight or 1))
    except ValueError:
        log_weight = math.nan
    if not symbols or not math.isfinite(log_weight):
        raise InputError(
            f"{where}: a rule needs a symbol or more, and a weight above 0. Mend {excerpt(line)}."
        )
    return TransductionRule(head, symbols, is_group and body[0] == "<", log_weight)


def _symbol(where: str, text: str) -> Symbol:
    if "/" not in text:
        return text
    if _HAS_STRAY_BRACKET(text):
        raise InputError(
            f"{where}: {excerpt(text)} has a stray bracket. Give each group a rule of its own, or write \\ "
            "before a bracket that is part of a word."
        )
    match = _WORD_PAIR(text)
    sides = match.groups() if match else ()
    words = ["" if word in _EMPTIES else re.sub(r"\\(.)", r"\1", word) for word in sides]
    if not any(words):
        raise InputError(
            f"{where}: {excerpt(text)} must have a word on a side of one /. Write \\/ inside a word."
        )
    return WordPair(*words)
