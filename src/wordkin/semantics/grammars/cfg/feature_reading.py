"""NLTK's .fcfg files. features.lark has the notation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.grammars.cfg.grammar import ContextFreeGrammar
from wordkin.semantics.grammars.cfg.number_rules import NUMBER_SYMBOL
from wordkin.semantics.grammars.cfg.rules import WORD, Production
from wordkin.semantics.grammars.cfg.stores import check_store
from wordkin.semantics.grammars.cfg.unification import NAME, NO_SLASH, SLASH, FeatureGraph, Sort, placeholder
from wordkin.semantics.grammars.number_word import TWO_NUMBERS
from wordkin.semantics.logic.nodes import name, names_in, substitute
from wordkin.semantics.logic.reading import meaning_in
from wordkin.semantics.recursion import Recursive, each, run
from wordkin.semantics.syntax import Place, Syntax, errors_located_at, parse

if TYPE_CHECKING:
    from lark import Token

_CURE = "A rule looks like S[SEM=<?subj(?vp)>] -> NP[NUM=?n, SEM=?subj] VP[NUM=?n, SEM=?vp]."
_OLD_APPLICATION = re.compile(r"<app\((\?[a-z]+)\s*,\s*(\?[a-z]+)\)>")
"""NLTK reads <app(?f,?a)> as <?f(?a)>. In any other form, `app` is an ordinary name."""
_DISCOURSE_STRUCTURE = re.compile(r"\(\s*\[[^\[\]]*\]\s*,\s*\[")


def read_fcfg(text: str, place: Place, as_is: bool) -> ContextFreeGrammar:
    """Read a grammar with features from its text."""
    rules: list[Production] = []
    spellings: dict[str, Token] = {}
    start = None
    for statement in parse("grammars/cfg/features", text, place, _CURE).children:
        head, *bodies = statement.children
        rules += [_FeatureRuleReader(place, spellings, as_is).rule(head, body.children) for body in bodies]
        if statement.data == "goal":
            start = _FeatureRuleReader(place, spellings, as_is).rule(head, [])
    if len(spellings) > 1:
        first, second, *_ = spellings.values()
        raise place.of(second).error(f"{second} and {first} would be two features. Use one spelling.")
    if start and all(rule.head != start.head for rule in rules):
        raise InputError(
            f"{place.name}: no rule makes {excerpt(start.head)}, the start symbol. Check its name."
        )
    graph, start, feature = FeatureGraph(), start or rules[0], next(iter(spellings), None)
    category, *_ = graph.copy_in(start.categories)
    goal = {key: link for key, link in graph.features(category).items() if key != feature}
    return ContextFreeGrammar(rules, (start.head, graph.freeze([graph.structure(goal)])), feature)


def _unquoted(value: str) -> str:
    return re.sub(r"""\\([\\'"])""", r"\1", value[1:-1])


def _tokens(syntax: Syntax) -> Iterator[Token]:
    """Yield all the tokens under a node."""
    waiting = [syntax]
    while waiting:
        for child in waiting.pop().children:
            if isinstance(child, str):
                yield cast("Token", child)
            elif child is not None:
                waiting.append(child)


class _FeatureRuleReader:
    """A reader builds one rule's categories, which share their variables."""

    def __init__(self, place: Place, spellings: dict[str, Token], as_is: bool) -> None:
        """`spellings` gathers each way that the file spells the feature `sem`."""
        self._place, self._spellings, self._graph = place, spellings, FeatureGraph()
        self._as_is = as_is
        self._variables: dict[str, int] = {}
        self._tagged: dict[str, int] = {}
        self._categories: list[Syntax] = []

    def rule(self, head: Syntax, body: list[Syntax | str]) -> Production:
        symbols = [WORD + part[1:-1] if isinstance(part, str) else str(part.children[0]) for part in body]
        self._categories = [part for part in (head, *body) if not isinstance(part, str)]
        if symbols.count(NUMBER_SYMBOL) > 1:
            raise self._place.of(head.children[0]).error(TWO_NUMBERS)
        places = [self._category(part) for part in self._categories]
        with errors_located_at(self._place.of(head.children[0])):
            categories = self._graph.freeze(places)
            for feature in self._spellings:
                check_store(categories, feature)
        return Production(str(head.children[0]), tuple(symbols), categories)

    def _category(self, syntax: Syntax) -> int:
        self._tagged.clear()
        _name, features, _slash = syntax.children
        for feature in features.children if features else ():
            if feature.children[0].lower() == "sem":
                self._spellings.setdefault(str(feature.children[0]), feature.children[0])
        return run(self._value(syntax))

    def _value(self, syntax: Syntax) -> Recursive[int]:
        """Add any value to the graph, and return its place."""
        parts = syntax.children
        match syntax.data:
            case "category":
                return (yield from self._structure(None, *parts))
            case "gap":
                return (yield from self._gap(*parts))
            case "structure":
                return (yield from self._structure(*parts))
            case "atom":
                return self._atom(_unquoted(parts[0]) if parts[0].type == "QUOTED_VALUE" else parts[0])
            case "variable":
                return self._variable(parts[0])
            case "term":
                return self._term(parts[0])
            case "reference":
                return self._reference(parts[0])
        links = yield from each(self._value(part) for part in parts if not isinstance(part, str))
        has_plus = len(links) < len(parts)
        if syntax.data == "list":
            return self._graph.new(Sort.JOIN if has_plus else Sort.LIST, links=links)
        return self._graph.new(Sort.UNION if has_plus else Sort.SET, links=links)

    def _structure(
        self, tag: Token | None, category: Token | None, features: Syntax | None, slash: Syntax | None
    ) -> Recursive[int]:
        own, links = self._graph.new(Sort.VARIABLE), {}
        if tag:
            self._tagged[tag] = own
        if category or slash:
            links[SLASH] = (yield self._value(slash)) if slash else self._atom(NO_SLASH)
        if category:
            links[NAME] = self._variable(category) if category.type == "VARIABLE" else self._atom(category)
        for feature in features.children if features else ():
            is_flag = feature.data == "flag"  # In +COUNT, the value comes first.
            key, value = reversed(feature.children) if is_flag else feature.children
            if key in links:
                raise self._place.of(key).error(f"the feature {key} is given twice. Keep one.")
            links[str(key)] = self._atom(str(value == "+")) if is_flag else (yield self._value(value))
        self._graph.unify(own, self._graph.structure(links))
        return own

    def _gap(self, variable: Token, features: Syntax | None, slash: Syntax | None) -> Recursive[int]:
        """Build the ?x of VP/?x. As in NLTK it names the gap, and a bare one hands on features too."""
        if features or slash:
            return (yield from self._structure(None, variable, features, slash))
        gap = self._variable(f"/{variable}")
        self._graph.unify(gap, self._graph.structure({NAME: self._variable(variable)}))
        return gap

    def _atom(self, text: str) -> int:
        return self._graph.new(Sort.ATOM, str(text))

    def _variable(self, text: str) -> int:
        if text not in self._variables:
            self._variables[text] = self._graph.new(Sort.VARIABLE)
        return self._variables[text]

    def _reference(self, token: Token) -> int:
        """Find the structure that ->(1) points to."""
        if (tag := token[token.index("(") :]) in self._tagged:
            return self._tagged[tag]
        for category in self._categories:
            tokens = list(_tokens(category))
            if tag in tokens and not any(each is token for each in tokens):
                raise self._place.of(token).error(
                    f"{tag} is marked in another of this rule's categories, {category.children[0]}, and a "
                    "mark holds only within its own. To share a value between categories, write one "
                    "variable in both, as in AGR=?a."
                )
        raise self._place.of(token).error(f"nothing before this is marked {tag}. Mark it as {tag}[...].")

    def _term(self, token: Token) -> int:
        """Build a term, whose ?variables become links to the rule's."""
        if old := _OLD_APPLICATION.fullmatch(token):
            token = token.update(value=f"<{old[1]}({old[2]})>")
        if _DISCOURSE_STRUCTURE.search(token) and '"' not in token:
            raise self._place.of(token).error(
                "this is a discourse representation structure (DRS), which wordkin does not read. "
                "Write it as a formula, such as exists x.(dog(x) & bark(x))."
            )
        term = meaning_in(token, self._place, self._as_is)
        variables = [each for each in names_in(term) if each.startswith("?")]
        term = substitute(term, {name(each): placeholder(n) for n, each in enumerate(variables)})
        return self._graph.new(Sort.TERM, term, map(self._variable, variables))
