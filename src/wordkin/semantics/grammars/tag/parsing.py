"""Bottom-up parsing in O(n^6). A span that covers a foot has a gap, where the foot's words are."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from wordkin.semantics.grammars.chart import NO_CHILDREN, Backpointer, ChartNode, GrammarChart, check_steps
from wordkin.semantics.grammars.tag.elementary import ElementaryTree, Site, SiteKind

Gap = tuple[int, int] | None
Filler = Site | tuple[SiteKind, str]
"""A child is filled by an inner site itself, or by any word, tree or foot with the right label."""
DottedSite = tuple[Site, int]
"""A dotted site is an inner site, and how many of its children are matched."""

NO_ADJUNCT = ChartNode(label="", start=0, end=0, backpointer=(None,))
"""This is the child of a site where a tree could have adjoined, and none did."""
_STEPS_PER_BACKPOINTER = 2


def parse_trees(trees: Sequence[ElementaryTree], goal: str, words: Sequence[str]) -> GrammarChart:
    """Parse a sentence with some elementary trees."""
    parser = _TagChartParser(trees)
    for start in range(len(words) + 1):
        for site in parser.childless:
            parser.add((site, 0), start, start, gap=None, backpointer=(None,))
    for start, word in enumerate(words):
        parser.add((SiteKind.WORD, word), start, start + 1, gap=None, backpointer=(None,))
    parser.finish()
    root = parser.nodes.get(((SiteKind.SUBSTITUTION, goal), 0, len(words), None))
    phrases = [node for (*_, gap), node in parser.nodes.items() if node.label and not gap]
    return GrammarChart([root] if root else [], phrases)


def _filler(site: Site) -> Filler:
    return site if site.kind is SiteKind.INNER else (site.kind, site.label)


class _TagChartParser:
    """The parser takes items off an agenda, and joins each with all those that it has already taken."""

    def __init__(self, trees: Sequence[ElementaryTree]) -> None:
        self._tree_at = {tree.root: tree for tree in trees}
        inner = [site for tree in trees for site in tree.sites if site.kind is SiteKind.INNER]
        self.childless = [site for site in inner if not site.children]
        self._started_by: dict[Filler, list[Site]] = defaultdict(list)
        for site in inner:
            if site.children:
                self._started_by[_filler(site.children[0])].append(site)
        self.nodes: dict[tuple[Any, int, int, Gap], ChartNode] = {}
        self._agenda: list[tuple[Any, ChartNode, Gap]] = []
        self._steps = 0
        self._fillers: dict[tuple[Filler, int], list[tuple[ChartNode, Gap]]] = defaultdict(list)
        self._waiting: dict[tuple[Filler, int], list[tuple[DottedSite, ChartNode, Gap]]] = defaultdict(list)
        self._hosts: dict[tuple[str, Gap], list[tuple[Site, ChartNode, Gap]]] = defaultdict(list)
        self._adjuncts: dict[tuple[str, Gap], list[ChartNode]] = defaultdict(list)

    def add(self, item: Any, start: int, end: int, gap: Gap, backpointer: Backpointer) -> None:
        """Record a way to make an item: a Filler, a DottedSite, or the label of a whole auxiliary tree."""
        self._steps += _STEPS_PER_BACKPOINTER
        if node := self.nodes.get((item, start, end, gap)):
            node.backpointers.append(backpointer)
        else:
            tree = backpointer[0]
            label = tree.root.label if tree else None
            node = self.nodes[item, start, end, gap] = ChartNode(label, start, end, backpointer)
            self._agenda.append((item, node, gap))

    def finish(self) -> None:
        """Work through the agenda until it is empty."""
        while self._agenda:
            check_steps(self._steps)
            item, node, gap = self._agenda.pop()
            if isinstance(item, str):
                self._adjunct_found(item, node, gap)
            elif isinstance(item, Site) or isinstance(item[0], SiteKind):
                self._filler_found(item, node, gap)
            else:
                site, matched = item
                if matched < len(site.children):
                    self._wait(item, node, gap)
                else:
                    self._children_found(site, node, gap)

    def _filler_found(self, filler: Filler, node: ChartNode, gap: Gap) -> None:
        """Give a finished child to each site that can start with it, or is waiting for it."""
        if isinstance(filler, Site) and (tree := self._tree_at.get(filler)):
            whole = filler.label if gap else (SiteKind.SUBSTITUTION, filler.label)
            self.add(whole, node.start, node.end, gap, (tree, node))
        for site in self._started_by.get(filler, ()):
            self.add((site, 1), node.start, node.end, gap, (None, node))
        self._fillers[filler, node.start].append((node, gap))
        for dotted, before, own_gap in self._waiting[filler, node.start]:
            self._extend(dotted, before, node, gap or own_gap)

    def _wait(self, dotted: DottedSite, node: ChartNode, gap: Gap) -> None:
        """Give a site each filler that is known for its next child, and keep it for later ones."""
        site, matched = dotted
        self._waiting[key := (_filler(site.children[matched]), node.end)].append((dotted, node, gap))
        for child, own_gap in self._fillers[key]:
            self._extend(dotted, node, child, gap or own_gap)

    def _extend(self, dotted: DottedSite, before: ChartNode, child: ChartNode, gap: Gap) -> None:
        site, matched = dotted
        self.add((site, matched + 1), before.start, child.end, gap, (None, before, child))

    def _children_found(self, site: Site, node: ChartNode, gap: Gap) -> None:
        """Finish a site whose children are all matched: alone, and under each tree that adjoins to it."""
        span = node.start, node.end
        if not site.must_adjoin:
            self.add(site, *span, gap, (None, node, NO_ADJUNCT if site.may_adjoin else NO_CHILDREN))
        if site.may_adjoin:
            if not self._hosts[site.label, span]:  # A foot is tried only over words that could go under it.
                self.add((SiteKind.FOOT, site.label), *span, gap=span, backpointer=(None,))
            self._hosts[site.label, span].append((site, node, gap))
            for adjunct in self._adjuncts[site.label, span]:
                self.add(site, adjunct.start, adjunct.end, gap, (None, node, adjunct))

    def _adjunct_found(self, label: str, adjunct: ChartNode, gap: Gap) -> None:
        """Adjoin a whole auxiliary tree to each site that fills its gap."""
        self._adjuncts[label, gap].append(adjunct)
        for site, node, own_gap in self._hosts[label, gap]:
            self.add(site, adjunct.start, adjunct.end, own_gap, (None, node, adjunct))
