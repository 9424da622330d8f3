"""The picture of a derivation: a tree with the category and the meaning of each phrase."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, islice
from textwrap import wrap

from wordkin.core.errors import InputError
from wordkin.display.pictures.direction import Direction, as_formula, from_left, sentence_direction
from wordkin.display.pictures.markup import element, visible
from wordkin.display.pictures.pages import Caption, Part, omission
from wordkin.display.pictures.svg import (
    ACCENT,
    MARGIN,
    NOTE_FONT,
    WORD_FONT,
    Drawing,
    Font,
    path_data,
    stroke,
    text_at,
)
from wordkin.semantics.grammars.forest import Forest
from wordkin.semantics.grammars.storage import CooperStore
from wordkin.semantics.grammars.trees import Tree, probability_text, text_of

_CATEGORY_FONT, _MEANING_FONT = Font(14), Font(13)
_BRANCH_HEIGHT, _SIBLING_GAP, _PADDING = 22, 12, 4
_LONGEST_MEANING = 10_000
_LINE_LENGTH = 56
"""A longer meaning or category is broken at its spaces."""
_MOST_PARSES_UNASKED = 100
"""A forest may have more parses than any disk could hold."""
_NODES_PER_PARSE_ASKED, _LEAST_NODE_LIMIT = 100, 500
"""A limit on parses also bounds the nodes of each, and raising it shows more of both."""
_MOST_READINGS = 24
"""Four quantifiers have so many scopes."""


@dataclass(eq=False)
class _Node:
    """This is a phrase or a word, and its place in the drawing."""

    lines: list[tuple[str, Font]]
    depth: int
    is_word: bool
    children: list["_Node"] = field(default_factory=list)
    room: float = 0.0
    """This is the width of the node and all that is under it."""
    left: float = 0.0
    """This is where its room starts."""
    centre: float = 0.0

    @property
    def width(self) -> float:
        return max(font.width(text) for text, font in self.lines) + 2 * _PADDING

    @property
    def height(self) -> float:
        return sum(font.line_height for _, font in self.lines)


def tree_parts(tree: Tree, limit: int | None) -> Iterator[Part]:
    """Draw a derivation, or the top `limit` nodes of it."""
    words = tree.words
    direction = sentence_direction(words)
    nodes, total = _nodes_by_depth(tree, limit)
    _order_from_left(nodes, direction)
    _spread(nodes)
    heights = [0.0] * (nodes[-1].depth + 1)
    for node in nodes:
        heights[node.depth] = max(heights[node.depth], node.height)
    tops = list(accumulate((height + _BRANCH_HEIGHT for height in heights), initial=float(MARGIN)))
    shapes = "".join(_node_shapes(node, tops, direction) for node in nodes)
    width, height = nodes[0].room + 2 * MARGIN, tops[-1] - _BRANCH_HEIGHT + MARGIN
    yield Drawing(shapes, width, height, f"A derivation of: {' '.join(words)}", direction)
    yield from omission(len(nodes), total, "node")


def forest_parts(forest: Forest, limit: int | None) -> Iterator[Part]:
    """Draw the first `limit` parses of a sentence."""
    if not forest:
        yield Caption(f"No parse: {forest.failure}")
        return
    most = min(limit or _MOST_PARSES_UNASKED, sys.maxsize)
    most_nodes = max(_NODES_PER_PARSE_ASKED * limit, _LEAST_NODE_LIMIT) if limit else None
    try:
        count = "infinitely many" if forest.is_infinite else f"{forest.count:,}"
        for number, tree in enumerate(islice(forest.trees(), most), start=1):
            yield Caption(f"Parse {number:,} of {count}")
            yield from tree_parts(tree, most_nodes)
            yield from _reading_captions(tree)
    except InputError as error:
        yield Caption(f"The parses cannot be listed: {error}")
    else:
        if not forest.is_infinite:
            yield from omission(most, forest.count, "parse")


def _reading_captions(tree: Tree) -> Iterator[Caption]:
    """List the scopes of a parse whose quantifiers are in a store."""
    if not isinstance(tree.meaning, CooperStore):
        return
    try:
        readings = list(islice(tree.meaning.readings(), _MOST_READINGS + 1))
    except InputError as error:
        yield Caption(f"The readings cannot be listed: {error}")
        return
    for reading in readings[:_MOST_READINGS]:
        yield Caption(as_formula(f"Reading: {text_of(reading, unicode=True)}"))
    if len(readings) > _MOST_READINGS:
        yield Caption(f"There are over {_MOST_READINGS} readings. For all, call forest.meanings().")


def _nodes_by_depth(tree: Tree, limit: int | None) -> tuple[list[_Node], int]:
    """List the first `limit` nodes breadth first, and count them all. A tree may be too deep to recurse."""
    nodes: list[_Node] = []
    found: list[tuple[Tree | str, _Node | None]] = [(tree, None)]
    for part, parent in found:
        node = None
        if limit is None or len(nodes) < limit:
            node = _Node(_lines_of(part), parent.depth + 1 if parent else 0, isinstance(part, str))
            nodes.append(node)
            if parent:
                parent.children.append(node)
        if isinstance(part, Tree):
            found += [(child, node) for child in part.children]
    return nodes, len(found)


def _lines_of(part: Tree | str) -> list[tuple[str, Font]]:
    if isinstance(part, str):
        return [(part, WORD_FONT)]
    lines = [(as_formula(line), _CATEGORY_FONT) for line in _wrapped(part.label)]
    if part.rule:
        lines.append((f"[{part.rule}]", NOTE_FONT))
    if part.log10 is not None:
        lines.append((probability_text(part.log10), NOTE_FONT))
    if isinstance(part.meaning, str):  # A filled template may be prose.
        lines += [(line, _MEANING_FONT) for line in _wrapped(part.meaning)]
    elif part.meaning is not None:
        lines += [(as_formula(line), _MEANING_FONT) for line in _wrapped(text_of(part.meaning, unicode=True))]
    return lines


def _wrapped(text: str) -> list[str]:
    whole = visible(text, _LONGEST_MEANING)
    return wrap(whole, _LINE_LENGTH, break_long_words=False, break_on_hyphens=False) or [""]


def _order_from_left(nodes: list[_Node], direction: Direction) -> None:
    """Turn each node's children so that the words stand as they would in a line of text, where a tree can."""
    leaves, waiting = [], [nodes[0]]
    while waiting:
        node = waiting.pop()
        waiting += reversed(node.children)
        if not node.children:
            leaves.append(node)
    words = [leaf.lines[0][0] if leaf.is_word else "" for leaf in leaves]
    position_of = {leaves[place]: position for position, (place, _) in enumerate(from_left(words, direction))}
    for node in reversed(nodes):
        if node.children:
            node.children.sort(key=position_of.__getitem__)
            position_of[node] = position_of[node.children[0]]


def _spread(nodes: list[_Node]) -> None:
    """Give each node a room of its own within its parent's, and set it over the middle of its children."""

    def room_of_children(node: _Node) -> float:
        return sum(child.room + _SIBLING_GAP for child in node.children) - _SIBLING_GAP

    for node in reversed(nodes):
        node.room = max(node.width, room_of_children(node))
    nodes[0].left = MARGIN
    for node in nodes:
        left = node.left + (node.room - room_of_children(node)) / 2
        for child in node.children:
            child.left, left = left, left + child.room + _SIBLING_GAP
    for node in reversed(nodes):
        node.centre = node.left + node.room / 2
        if node.children:
            middle, slack = (node.children[0].centre + node.children[-1].centre) / 2, node.room - node.width
            node.centre = min(max(middle, node.centre - slack / 2), node.centre + slack / 2)


def _node_shapes(node: _Node, tops: list[float], direction: Direction) -> str:
    """Draw a node's lines, and the branches to its children, which fork below the tallest node of its row."""
    shapes, y = [], tops[node.depth]
    meaning = [font.line_height for _, font in node.lines if font is _MEANING_FONT]
    if meaning:
        x, top = node.centre - node.width / 2, y + node.height - sum(meaning)
        box = {"x": x, "y": top, "width": node.width, "height": sum(meaning)}
        shapes.append(element("rect", rx=4, fill=ACCENT, fill_opacity=0.18, **box))
    for text, font in node.lines:
        context = direction if node.is_word else "ltr"
        shapes.append(text_at(node.centre, y + font.line_height / 2, text, font, context=context))
        y += font.line_height
    below = tops[node.depth + 1]
    for child in node.children:
        branch = path_data("M", node.centre, y + 2, "V", below - _BRANCH_HEIGHT + 2, "L", child.centre, below)
        shapes.append(stroke(branch, ACCENT, stroke_width=1.2))
    return element("g", "".join(shapes), class_="wk-leaf" if node.is_word else "wk-node")
