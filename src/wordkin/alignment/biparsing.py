"""Bilingual CKY with a user's inversion transduction grammar. The chart holds only what can be built."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import product
from typing import NamedTuple, Unpack
from unicodedata import normalize

from wordkin.alignment.bitext import Bitext, Pair, sentence_pairs
from wordkin.alignment.bitrees import Biparse, Bitree
from wordkin.alignment.itg_grammar import (
    TransductionGrammar,
    TransductionRule,
    WordPair,
    read_transduction_grammar,
)
from wordkin.alignment.link_formats import Link
from wordkin.core.common_options import InputOptions
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.reading import FilePath

MOST_STEPS = 10_000_000
LONGEST_BIPARSED = 100

_DEEPEST = 250

_Box = tuple[int, int, int, int]
"""A box is a source span and a target span, which are called start, stop, left and right."""
_Corner = tuple[Hashable, int, int]
"""A corner is an item's symbol, with an end of its source span and an end of its target span."""


class _BiparseItem:
    """An entry of the chart: a symbol, or the first few of a rule's, over a box. Its weights are logs."""

    __slots__ = "best", "box", "inside", "parts", "rule", "symbol"

    def __init__(self, symbol: Hashable, box: _Box) -> None:
        self.symbol, self.box, self.best, self.inside = symbol, box, -math.inf, -math.inf
        self.parts: tuple[_BiparseItem, ...] = ()
        self.rule: TransductionRule | None = None


class _BinaryRule(NamedTuple):
    """One step of a binarized rule, which joins the symbols so far to the next one.

    Only the last step has the `rule`, whose head is its `result`.
    """

    first: Hashable
    second: Hashable
    result: Hashable
    is_inverted: bool
    rule: TransductionRule | None


@with_options
def biparse(grammar: FilePath, bitext: Bitext, **options: Unpack[InputOptions]) -> Iterator[Biparse | None]:
    """Parse both sentences of each pair at once, with an inversion transduction grammar.

    Args:
        grammar: The path of a file of weighted rules.
        bitext: Pairs of lists of words, the path of a file of pairs, or a list of the paths of a source
            file and a target file.
        **options: The keywords of `InputOptions`.

    Yields:
        The best parse of each pair, or None if it has none.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("np.itg").write_text("NP -> <red/rojo fox/zorro>")
        >>> (parse,) = wordkin.biparse("np.itg", [(["red", "fox"], ["zorro", "rojo"])])
        >>> print(parse.tree, parse.links)
        <NP red/rojo fox/zorro> [(0, 1), (1, 0)]
    """
    parser = _Biparser(read_transduction_grammar(grammar, options["encoding"]))
    for number, pair in enumerate(
        sentence_pairs(bitext, options["encoding"], as_is=options["as_is"]), start=1
    ):
        yield parser.parse(pair, f"pair {number}")


class _Biparser:
    """A grammar in binary steps, indexed by the symbols that they join."""

    def __init__(self, grammar: TransductionGrammar) -> None:
        self._start = grammar.start
        self._rank_of: dict[Hashable, int] = {
            rule.head: rank for rank, rule in enumerate(grammar.rules, start=1)
        }
        self._words = {
            symbol for rule in grammar.rules for symbol in rule.body if isinstance(symbol, WordPair)
        }
        self._unary: dict[Hashable, list[TransductionRule]] = defaultdict(list)
        self._as_first: dict[Hashable, list[_BinaryRule]] = defaultdict(list)
        self._as_second: dict[Hashable, list[_BinaryRule]] = defaultdict(list)
        for number, rule in enumerate(grammar.rules):
            first: Hashable = rule.body[0]
            if len(rule.body) == 1:
                self._unary[first].append(rule)
            for place, second in enumerate(rule.body[1:], start=2):
                is_last = place == len(rule.body)
                step = _BinaryRule(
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
        """Fill a chart from the smallest boxes up, and read off the best tree. `where` names the pair."""
        source, target = ([normalize("NFC", word) for word in side] for side in pair)
        if max(len(source), len(target)) > LONGEST_BIPARSED:
            raise InputError(f"{where}: it has over {LONGEST_BIPARSED} words on a side, the limit. Split it.")
        chart = _BiparseChart(len(source) + len(target))
        for (start, stop, ours), (left, right, theirs) in product(_places(source), _places(target)):
            if (words := WordPair(ours, theirs)) in self._words:
                chart.add(words, (start, stop, left, right), parts=(), rule=None)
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

    def _finished(
        self, items: dict[tuple[Hashable, _Box], _BiparseItem], chart: "_BiparseChart"
    ) -> Iterator[_BiparseItem]:
        """Apply the unary rules to the items of one size, and yield each after all those that lead to it."""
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

    def _combine(self, item: _BiparseItem, chart: "_BiparseChart") -> None:
        """Join an item to each finished one that it touches at a corner, and then index it as finished."""
        start, stop, left, right = item.box
        for _, second, result, is_inverted, rule in self._as_first.get(item.symbol, ()):
            for other in chart.by_start[is_inverted].get((second, stop, left if is_inverted else right), ()):
                _, other_stop, other_left, other_right = other.box
                ends = (other_left, right) if is_inverted else (left, other_right)
                chart.add(result, (start, other_stop, *ends), (item, other), rule)
        for first, _, result, is_inverted, rule in self._as_second.get(item.symbol, ()):
            for other in chart.by_stop[is_inverted].get((first, start, right if is_inverted else left), ()):
                other_start, _, other_left, other_right = other.box
                ends = (left, other_right) if is_inverted else (other_left, right)
                chart.add(result, (other_start, stop, *ends), (other, item), rule)
        for is_inverted, near, far in (False, left, right), (True, right, left):
            chart.by_start[is_inverted][item.symbol, start, near].append(item)
            chart.by_stop[is_inverted][item.symbol, stop, far].append(item)


class _BiparseChart:
    """The items of one pair, by the number of words that they cover and by their corners."""

    def __init__(self, words: int) -> None:
        self.by_size: list[dict[tuple[Hashable, _Box], _BiparseItem]] = [{} for _ in range(words + 1)]
        self.by_start: list[dict[_Corner, list[_BiparseItem]]] = [defaultdict(list), defaultdict(list)]
        self.by_stop: list[dict[_Corner, list[_BiparseItem]]] = [defaultdict(list), defaultdict(list)]
        """These two hold finished items, with an index for straight rules and one for inverted rules."""
        self.steps = 0

    def add(
        self, symbol: Hashable, box: _Box, parts: tuple[_BiparseItem, ...], rule: TransductionRule | None
    ) -> _BiparseItem:
        """Record one more derivation of a symbol over a box, and return their item."""
        self.steps += 1
        start, stop, left, right = box
        items = self.by_size[stop - start + right - left]
        item = items.get((symbol, box)) or items.setdefault((symbol, box), _BiparseItem(symbol, box))
        best = inside = rule.log_weight if rule else 0.0
        for part in parts:
            best, inside = best + part.best, inside + part.inside
        item.inside = max(item.inside, inside) + math.log1p(math.exp(-abs(item.inside - inside)))
        if best > item.best:
            item.best, item.parts, item.rule = best, parts, rule
        return item


def _places(words: Sequence[str]) -> list[tuple[int, int, str]]:
    """List the span of each word, and that of the empty word in each gap."""
    return [*((n, n + 1, word) for n, word in enumerate(words)), *((n, n, "") for n in range(len(words) + 1))]


def _trees(
    item: _BiparseItem, pair: Pair, links: list[Link], where: str, depth: int = 0
) -> list[Bitree | WordPair]:
    """Build an item's best tree, or several for the first symbols of a rule, and add to `links`."""
    if isinstance(item.symbol, WordPair):
        (source, target), (start, stop, left, right) = pair, item.box
        if all(item.symbol):
            links.append((start, left))
        # The leaf has the pair's own words, whose accents may be written otherwise than the grammar's.
        return [WordPair("".join(source[start:stop]), "".join(target[left:right]))]
    if depth > _DEEPEST:
        raise InputError(f"{where}: its tree is over {_DEEPEST} levels deep, the limit. Shorten the pair.")
    children = [child for part in item.parts for child in _trees(part, pair, links, where, depth + 1)]
    return [Bitree(item.rule.head, item.rule.is_inverted, tuple(children))] if item.rule else children
