"""Bottom-up parsing in O(n^6). A span that covers a foot has a gap, where the foot's words are."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from wordkin.semantics.grammars.chart import NO_CHILDREN, Chart, Node, Way, check_effort
from wordkin.semantics.grammars.tag.elementary import Elementary, Role, Site

Gap = tuple[int, int] | None
Filler = Site | tuple[Role, str]
"""What fills a child: an inner site itself, or any word, tree or foot with the right label."""
Progress = tuple[Site, int]
"""An inner site, and how many of its children are matched."""

NO_ADJUNCT = Node("", 0, 0, (None,))
_EFFORT_OF_A_WAY = 2


def parse_trees(trees: Sequence[Elementary], goal: str, words: Sequence[str]) -> Chart:
    parser = _Parser(trees)
    for start in range(len(words) + 1):
        for site in parser.childless:
            parser.add((site, 0), start, start, None, (None,))
    for start, word in enumerate(words):
        parser.add((Role.WORD, word), start, start + 1, None, (None,))
    parser.finish()
    root = parser.nodes.get(((Role.SUBSTITUTION, goal), 0, len(words), None))
    return Chart(
        [root] if root else [], [node for key, node in parser.nodes.items() if node.label and not key[3]]
    )


def _filler(site: Site) -> Filler:
    return site if site.role is Role.INNER else (site.role, site.label)


class _Parser:
    def __init__(self, trees: Sequence[Elementary]) -> None:
        self._tree_at = {tree.sites[-1]: tree for tree in trees}
        inner = [site for tree in trees for site in tree.sites if site.role is Role.INNER]
        self.childless = [site for site in inner if not site.children]
        self._started_by: dict[Filler, list[Site]] = defaultdict(list)
        for site in inner:
            for first in site.children[:1]:
                self._started_by[_filler(first)].append(site)
        self.nodes: dict[tuple[Any, int, int, Gap], Node] = {}
        self._agenda: list[tuple[Any, Node, Gap]] = []
        self._effort = 0
        self._fillers: dict[tuple[Filler, int], list[tuple[Node, Gap]]] = defaultdict(list)
        self._waiting: dict[tuple[Filler, int], list[tuple[Progress, Node, Gap]]] = defaultdict(list)
        self._hosts: dict[tuple[str, Gap], list[tuple[Site, Node, Gap]]] = defaultdict(list)
        self._adjuncts: dict[tuple[str, Gap], list[Node]] = defaultdict(list)

    def add(self, what: Any, start: int, end: int, gap: Gap, way: Way) -> None:
        """`what` is a Filler, a Progress, or the label of a whole auxiliary tree."""
        self._effort += _EFFORT_OF_A_WAY
        if node := self.nodes.get((what, start, end, gap)):
            node.ways.append(way)
        else:
            label = way[0] and way[0].sites[-1].label
            node = self.nodes[what, start, end, gap] = Node(label, start, end, way)
            self._agenda.append((what, node, gap))

    def finish(self) -> None:
        while self._agenda:
            check_effort(self._effort)
            what, node, gap = self._agenda.pop()
            if isinstance(what, str):
                self._adjunct_found(what, node, gap)
            elif isinstance(what, Site) or isinstance(what[0], Role):
                self._filler_found(what, node, gap)
            elif what[1] < len(what[0].children):
                self._wait(what, node, gap)
            else:
                self._children_found(what[0], node, gap)

    def _filler_found(self, filler: Filler, node: Node, gap: Gap) -> None:
        if isinstance(filler, Site) and (tree := self._tree_at.get(filler)):
            whole = filler.label if gap else (Role.SUBSTITUTION, filler.label)
            self.add(whole, node.start, node.end, gap, (tree, node))
        for site in self._started_by.get(filler, ()):
            self.add((site, 1), node.start, node.end, gap, (None, node))
        self._fillers[filler, node.start].append((node, gap))
        for progress, before, own_gap in self._waiting[filler, node.start]:
            self._extend(progress, before, node, gap or own_gap)

    def _wait(self, progress: Progress, node: Node, gap: Gap) -> None:
        site, matched = progress
        self._waiting[key := (_filler(site.children[matched]), node.end)].append((progress, node, gap))
        for child, own_gap in self._fillers[key]:
            self._extend(progress, node, child, gap or own_gap)

    def _extend(self, progress: Progress, before: Node, child: Node, gap: Gap) -> None:
        self.add((progress[0], progress[1] + 1), before.start, child.end, gap, (None, before, child))

    def _children_found(self, site: Site, node: Node, gap: Gap) -> None:
        span = node.start, node.end
        if not site.must_adjoin:
            self.add(site, *span, gap, (None, node, NO_ADJUNCT if site.may_adjoin else NO_CHILDREN))
        if site.may_adjoin:
            if not self._hosts[site.label, span]:  # A foot is tried only over words that could go under it.
                self.add((Role.FOOT, site.label), *span, span, (None,))
            self._hosts[site.label, span].append((site, node, gap))
            for adjunct in self._adjuncts[site.label, span]:
                self.add(site, adjunct.start, adjunct.end, gap, (None, node, adjunct))

    def _adjunct_found(self, label: str, adjunct: Node, gap: Gap) -> None:
        self._adjuncts[label, gap].append(adjunct)
        for site, node, own_gap in self._hosts[label, gap]:
            self.add(site, adjunct.start, adjunct.end, own_gap, (None, node, adjunct))
