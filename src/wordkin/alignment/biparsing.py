"""Bilingual CKY with a user's inversion transduction grammar. The chart holds only what can be built."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import product
from typing import NamedTuple
from unicodedata import normalize

from wordkin.alignment.bitext import Bitext, Pair, word_pairs
from wordkin.alignment.itg_grammar import Grammar, Rule, WordPair, read_grammar
from wordkin.alignment.link_formats import Link
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath

MOST_STEPS = 10_000_000
LONGEST_BIPARSED = 100

_DEEPEST = 250

_Box = tuple[int, int, int, int]
"""A source span and a target span."""
_Corner = tuple[Hashable, int, int]


class Bitree(NamedTuple):
    label: str
    is_inverted: bool
    children: tuple["Bitree | WordPair", ...]

    def __str__(self) -> str:
        inside = " ".join([self.label, *map(str, self.children)])
        return f"<{inside}>" if self.is_inverted else f"[{inside}]"


class Biparse(NamedTuple):
    tree: Bitree
    links: list[Link]
    log10: float
    """Of the best tree's weight."""
    inside: float
    """The log10 of the sum of all trees' weights."""


class _Item:
    """A symbol, or the first few of a rule's, over a box."""

    __slots__ = "best", "box", "inside", "parts", "rule", "symbol"

    def __init__(self, symbol: Hashable, box: _Box) -> None:
        self.symbol, self.box, self.best, self.inside = symbol, box, -math.inf, -math.inf
        self.parts: tuple[_Item, ...] = ()
        self.rule: Rule | None = None


class _Step(NamedTuple):
    """A rule's first symbols and its next make `result`. That is the rule's head if there are no more."""

    first: Hashable
    second: Hashable
    result: Hashable
    is_inverted: bool
    rule: Rule | None


def biparse(
    grammar: FilePath, bitext: Bitext, *, as_is: bool = False, encoding: str = "utf-8"
) -> Iterator[Biparse | None]:
    """The best parse of each pair, or None if it has none."""
    parser = _Parser(read_grammar(grammar, encoding))
    for number, pair in enumerate(word_pairs(bitext, encoding, as_is=as_is), start=1):
        yield parser.parse(pair, f"pair {number}")


class _Parser:
    def __init__(self, grammar: Grammar) -> None:
        self._start = grammar.start
        self._rank_of: dict[Hashable, int] = {
            rule.head: rank for rank, rule in enumerate(grammar.rules, start=1)
        }
        self._words = {
            symbol for rule in grammar.rules for symbol in rule.body if isinstance(symbol, WordPair)
        }
        self._unary: dict[Hashable, list[Rule]] = defaultdict(list)
        self._as_first: dict[Hashable, list[_Step]] = defaultdict(list)
        self._as_second: dict[Hashable, list[_Step]] = defaultdict(list)
        for number, rule in enumerate(grammar.rules):
            first: Hashable = rule.body[0]
            if len(rule.body) == 1:
                self._unary[first].append(rule)
            for place, second in enumerate(rule.body[1:], start=2):
                is_last = place == len(rule.body)
                step = _Step(
                    first,
                    second,
                    rule.head if is_last else (number, place),
                    rule.is_inverted,
                    rule if is_last else None,
                )
                self._as_first[first].append(step)
                self._as_second[second].append(step)
                first = step.result

    def parse(self, pair: Pair, where: str) -> Biparse | None:
        source, target = ([normalize("NFC", word) for word in side] for side in pair)
        if max(len(source), len(target)) > LONGEST_BIPARSED:
            raise InputError(f"{where}: it has over {LONGEST_BIPARSED} words on a side, the limit. Split it.")
        chart = _Chart(len(source) + len(target))
        for (start, stop, ours), (left, right, theirs) in product(_places(source), _places(target)):
            if (words := WordPair(ours, theirs)) in self._words:
                chart.add(words, (start, stop, left, right), (), None)
        for items in chart.by_size:
            for item in self._finished(items, chart):
                self._combine(item, chart)
                if chart.steps > MOST_STEPS:
                    raise InputError(
                        f"{where}: parsing it takes over {MOST_STEPS:,} steps, the limit. Shorten it."
                    )
        if not (top := chart.by_size[-1].get((self._start, (0, len(source), 0, len(target))))):
            return None
        links: list[Link] = []
        (tree,) = _trees(top, pair, links, where)
        assert isinstance(tree, Bitree)
        return Biparse(tree, sorted(links), top.best / math.log(10), top.inside / math.log(10))

    def _finished(self, items: dict[tuple[Hashable, _Box], _Item], chart: "_Chart") -> Iterator[_Item]:
        """The items of one size, each after all those that lead to it by rules of one symbol."""
        waiting = [(self._rank_of.get(item.symbol, 0), n, item) for n, item in enumerate(items.values())]
        heapify(waiting)
        while waiting:
            _, _, item = heappop(waiting)
            for rule in self._unary.get(item.symbol, ()):
                is_new = (rule.head, item.box) not in items
                above = chart.add(rule.head, item.box, (item,), rule)
                if is_new:
                    heappush(waiting, (self._rank_of[rule.head], len(items), above))
            yield item

    def _combine(self, item: _Item, chart: "_Chart") -> None:
        """With each finished item that it touches at a corner."""
        start, stop, left, right = item.box
        for _, second, result, is_inverted, rule in self._as_first.get(item.symbol, ()):
            for other in chart.by_start[is_inverted].get((second, stop, left if is_inverted else right), ()):
                ends = (other.box[2], right) if is_inverted else (left, other.box[3])
                chart.add(result, (start, other.box[1], *ends), (item, other), rule)
        for first, _, result, is_inverted, rule in self._as_second.get(item.symbol, ()):
            for other in chart.by_stop[is_inverted].get((first, start, right if is_inverted else left), ()):
                ends = (left, other.box[3]) if is_inverted else (other.box[2], right)
                chart.add(result, (other.box[0], stop, *ends), (other, item), rule)
        for is_inverted, near, far in (False, left, right), (True, right, left):
            chart.by_start[is_inverted][item.symbol, start, near].append(item)
            chart.by_stop[is_inverted][item.symbol, stop, far].append(item)


class _Chart:
    def __init__(self, words: int) -> None:
        self.by_size: list[dict[tuple[Hashable, _Box], _Item]] = [{} for _ in range(words + 1)]
        self.by_start: list[dict[_Corner, list[_Item]]] = [defaultdict(list), defaultdict(list)]
        self.by_stop: list[dict[_Corner, list[_Item]]] = [defaultdict(list), defaultdict(list)]
        """Finished items by a corner: for straight rules, and for inverted ones."""
        self.steps = 0

    def add(self, symbol: Hashable, box: _Box, parts: tuple[_Item, ...], rule: Rule | None) -> _Item:
        self.steps += 1
        items = self.by_size[box[1] - box[0] + box[3] - box[2]]
        item = items.get((symbol, box)) or items.setdefault((symbol, box), _Item(symbol, box))
        best = inside = rule.log_weight if rule else 0.0
        for part in parts:
            best, inside = best + part.best, inside + part.inside
        item.inside = max(item.inside, inside) + math.log1p(math.exp(-abs(item.inside - inside)))
        if best > item.best:
            item.best, item.parts, item.rule = best, parts, rule
        return item


def _places(words: Sequence[str]) -> list[tuple[int, int, str]]:
    """Each word, and the empty word in each gap."""
    return [*((n, n + 1, word) for n, word in enumerate(words)), *((n, n, "") for n in range(len(words) + 1))]


def _trees(item: _Item, pair: Pair, links: list[Link], where: str, depth: int = 0) -> list[Bitree | WordPair]:
    """One, or for the first symbols of a rule, several. Their links are added to `links`."""
    if isinstance(item.symbol, WordPair):
        (source, target), (start, stop, left, right) = pair, item.box
        if all(item.symbol):
            links.append((start, left))
        # The pair's own words, whose accents may be written otherwise than the grammar's.
        return [WordPair("".join(source[start:stop]), "".join(target[left:right]))]
    if depth > _DEEPEST:
        raise InputError(f"{where}: its tree is over {_DEEPEST} levels deep, the limit. Shorten the pair.")
    children = [child for part in item.parts for child in _trees(part, pair, links, where, depth + 1)]
    return [Bitree(item.rule.head, item.rule.is_inverted, tuple(children))] if item.rule else children
