"""A node's parses from the most probable down, each found only when it is asked for.

The best is found by Viterbi's algorithm, and the others by Algorithm 3 of Huang and Chiang's "Better k-best
parsing". Both allow cycles here, since no rule's probability is over 1.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

from wordkin.semantics.grammars.chart import Backpointer, ChartNode
from wordkin.semantics.grammars.components import Component
from wordkin.semantics.recursion import Recursive


def scores_through(backpointers: Iterable[Backpointer], scores: Mapping[ChartNode, float]) -> list[float]:
    """Give each backpointer the log10 of its rule, plus the scores of its children."""
    results = []
    for backpointer in backpointers:
        score = backpointer[0].log10 if backpointer[0] else 0.0
        if len(backpointer) == 3:  # A loop over the children would take twice as long.
            score = score + scores[backpointer[1]] + scores[backpointer[2]]
        elif len(backpointer) == 2:
            score += scores[backpointer[1]]
        results.append(score)
    return results


class RankedParse(NamedTuple):
    """A parse of a node takes one backpointer, and of each child the parse with some rank."""

    log10: float
    backpointer: Backpointer
    ranks: tuple[int, ...]


@dataclass(slots=True)
class _Search:
    """A search holds a node's parses so far, and a heap of those that could be the next."""

    found: list[RankedParse]
    candidates: list[tuple[float, int, RankedParse]]
    is_exhausted: bool = False


class Ranking:
    """The parses of every node of a forest, in order. Ties go to the one that was a candidate first."""

    def __init__(self, components: Iterable[Component]) -> None:
        self.best: dict[ChartNode, float] = {}
        """Each node has the log10 of its most probable parse."""
        self._best_in_cycles: dict[ChartNode, Backpointer] = {}
        self._searches: dict[ChartNode, _Search] = {}
        self._arrivals = count()
        for component in components:
            if len(component) > 1:
                self._settle_cycle(component)
            else:
                (node,) = component
                self.best[node] = max(scores_through(node.backpointers, self.best))

    def _settle_cycle(self, component: Component) -> None:
        """Improve the nodes until none changes. A tie is no improvement, so no best parse holds itself."""
        best, has_changed = self.best, True
        while has_changed:
            has_changed = False
            for node in reversed(component):
                usable = [each for each in node.backpointers if all(map(best.__contains__, each[1:]))]
                for backpointer, score in zip(usable, scores_through(usable, best), strict=True):
                    if node not in best or score > best[node]:
                        best[node], self._best_in_cycles[node], has_changed = score, backpointer, True

    def found(self, node: ChartNode, rank: int) -> RankedParse:
        """Give a node's best parse, or another that `nth` has found."""
        if rank:
            return self._searches[node].found[rank]
        if not (backpointer := self._best_in_cycles.get(node)):
            backpointer = node.backpointers[
                scores_through(node.backpointers, self.best).index(self.best[node])
            ]
        return RankedParse(self.best[node], backpointer, (0,) * (len(backpointer) - 1))

    def nth(self, node: ChartNode, rank: int) -> Recursive[RankedParse | None]:
        """Find a node's parse with this rank, from 0, or None if it has no more.

        Each recursive call is about a smaller part of the last parse that was found, so cycles do no harm.
        """
        search = self._searches.get(node) or self._searches.setdefault(node, self._start_search(node))
        while len(search.found) <= rank and not search.is_exhausted:
            _, backpointer, ranks = search.found[-1]
            for place in reversed(range(len(ranks))):
                if (yield self.nth(backpointer[1 + place], ranks[place] + 1)):
                    following = (*ranks[:place], ranks[place] + 1, *ranks[place + 1 :])
                    heappush(search.candidates, self._candidate(backpointer, following))
                if ranks[place]:
                    break  # Ranks (i, j) are reached only from (i, j - 1), so that none comes twice.
            if search.candidates:
                _, _, parse = heappop(search.candidates)
                search.found.append(parse)
            else:
                search.is_exhausted = True
        return search.found[rank] if rank < len(search.found) else None

    def _start_search(self, node: ChartNode) -> _Search:
        best = self.found(node, 0)
        candidates = [
            self._candidate(backpointer, (0,) * (len(backpointer) - 1))
            for backpointer in node.backpointers
            if backpointer is not best.backpointer
        ]
        heapify(candidates)
        return _Search([best], candidates)

    def _candidate(self, backpointer: Backpointer, ranks: tuple[int, ...]) -> tuple[float, int, RankedParse]:
        rule, *children = backpointer
        score = rule.log10 if rule else 0.0
        for child, rank in zip(children, ranks, strict=True):
            score += self.found(child, rank).log10 if rank else self.best[child]
        return -score, next(self._arrivals), RankedParse(score, backpointer, ranks)
