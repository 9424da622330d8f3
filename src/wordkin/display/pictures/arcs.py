"""A sentence's dependency tree, as arcs over its words.

Here a word's position counts from the left of the drawing, whichever way the sentence is read.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wordkin.display.pictures.direction import Direction, from_left
from wordkin.display.pictures.markup import element
from wordkin.display.pictures.svg import (
    ACCENT,
    LABEL_FONT,
    MARGIN,
    NOTE_FONT,
    WORD_FONT,
    Drawing,
    path_data,
    stroke,
    text_at,
    with_tooltip,
)

_LEVEL_HEIGHT, _CORNER, _ARROW, _LEG_GAP, _WORD_GAP = 24, 7, 6, 7, 14


class ShownWord(NamedTuple):
    """This is what a picture shows of a word."""

    form: str
    notes: Sequence[str]
    """These lines, such as its tag, stand under it."""
    tooltip: Sequence[str]
    head: int | None
    """This counts from 1, and is 0 for a root."""
    relation: str
    tint: str | None
    """A word of an entity has the colour of its type."""


class MultiwordToken(NamedTuple):
    """This is a token that stands for several words, at these places in their sentence."""

    form: str
    places: range


class _Arc(NamedTuple):
    """An arc rises from a head and comes down on a dependent. A root is its own head."""

    head: int
    dependent: int
    label: str
    level: int


def arc_drawing(words: Sequence[ShownWord], tokens: Sequence[MultiwordToken], base: Direction) -> Drawing:
    """Draw a sentence whose direction is `base`. Its tree may be partial, and its arcs may cross."""
    order = from_left([word.form for word in words], base)
    position_of = {place: position for position, (place, _) in enumerate(order)}
    arcs = _stacked_arcs(words, position_of)
    legs = _legs_by_word(arcs, len(words))
    stretches = {arc: _free_stretch(arc, legs) for arc in arcs}

    widths = [_word_width(words[place]) for place, _ in order]
    for token in tokens:
        for place in token.places:
            share = NOTE_FONT.width(token.form) / len(token.places)
            widths[position_of[place]] = max(widths[position_of[place]], share)
    widths = [max(width, _legs_width(own)) for width, own in zip(widths, legs, strict=True)]
    centres = _centres(widths, legs, stretches)
    leg_xs = [
        {arc: centre + _LEG_GAP * (number - (len(own) - 1) / 2) for number, arc in enumerate(own)}
        for centre, own in zip(centres, legs, strict=True)
    ]

    floor = MARGIN + LABEL_FONT.line_height + _LEVEL_HEIGHT * max((arc.level for arc in arcs), default=0)
    shapes = [_arc_shapes(arc, stretches[arc], leg_xs, floor) for arc in arcs]
    for (place, direction), centre in zip(order, centres, strict=True):
        shapes.append(_word_shapes(words[place], direction, centre, floor + 2))
    bottom = floor + 2 + WORD_FONT.line_height + NOTE_FONT.line_height * len(words[0].notes)
    for token in tokens:
        first, *_, last = sorted(position_of[place] for place in token.places)
        left, right = centres[first] - widths[first] / 2, centres[last] + widths[last] / 2
        shapes.append(_token_shapes(token.form, left, right, bottom))
    height = bottom + (NOTE_FONT.line_height + 6 if tokens else 0) + MARGIN
    description = f"The dependency tree of: {' '.join(word.form for word in words)}"
    return Drawing("".join(shapes), centres[-1] + widths[-1] / 2 + MARGIN, height, description, base)


def _stacked_arcs(words: Sequence[ShownWord], position_of: dict[int, int]) -> list[_Arc]:
    """Put each arc, from the shortest, just above all that it overlaps. Roots come down from the top."""
    ends = [
        (position_of[word.head - 1], position_of[place], word.relation)
        for place, word in enumerate(words)
        if word.head and word.head - 1 in position_of and word.head - 1 != place
    ]
    arcs, level_after = [], [0] * len(words)
    for head, dependent, label in sorted(ends, key=lambda end: abs(end[0] - end[1])):
        left, right = sorted([head, dependent])
        level = 1 + max(level_after[left:right])
        level_after[left:right] = [level] * (right - left)
        arcs.append(_Arc(head, dependent, label, level))
    roots = [(position_of[place], word.relation) for place, word in enumerate(words) if word.head == 0]
    return arcs + [_Arc(root, root, label, max(level_after) + 1) for root, label in roots]


def _legs_by_word(arcs: Sequence[_Arc], word_count: int) -> list[list[_Arc]]:
    """List the arcs that end on each word from left to right, with the highest in the middle."""
    legs: list[list[_Arc]] = [[] for _ in range(word_count)]
    for arc in sorted(arcs, key=lambda arc: -arc.level):
        left, right = sorted([arc.head, arc.dependent])
        legs[left].append(arc)
        if right != left:
            legs[right].insert(0, arc)
    return legs


def _free_stretch(arc: _Arc, legs: Sequence[Sequence[_Arc]]) -> tuple[int, int]:
    """Find the two words between which an arc's label stands, where no higher arc's leg crosses it."""
    step = 1 if arc.head > arc.dependent else -1
    between = range(arc.dependent + step, arc.head, step)
    crossed = (position for position in between if any(leg.level > arc.level for leg in legs[position]))
    end = next(crossed, arc.head)
    return min(arc.dependent, end), max(arc.dependent, end)


def _word_width(word: ShownWord) -> float:
    return max([WORD_FONT.width(word.form), *map(NOTE_FONT.width, word.notes)])


def _legs_width(legs: Sequence[_Arc]) -> float:
    """Give the room that a word's legs need, and the label of a root, which stands over its own leg."""
    width = float(_LEG_GAP * len(legs))
    for number, arc in enumerate(legs):
        if arc.head == arc.dependent:
            width = max(width, LABEL_FONT.width(arc.label) + _LEG_GAP * abs(2 * number + 1 - len(legs)))
    return width


def _centres(
    widths: Sequence[float], legs: Sequence[Sequence[_Arc]], stretches: dict[_Arc, tuple[int, int]]
) -> list[float]:
    """Set each word as far left as its neighbour, and the labels that end over it, allow."""
    rooms: list[list[tuple[int, float]]] = [[] for _ in widths]
    for arc, (left, right) in stretches.items():
        if left < right:
            beside_legs = _LEG_GAP * (len(legs[left]) + len(legs[right])) / 2
            rooms[right].append((left, LABEL_FONT.width(arc.label) + beside_legs + _CORNER))
    centres: list[float] = []
    edge = float(MARGIN)
    for width, own_rooms in zip(widths, rooms, strict=True):
        centres.append(max([edge + width / 2, *(centres[left] + room for left, room in own_rooms)]))
        edge = centres[-1] + width / 2 + _WORD_GAP
    return centres


def _arc_shapes(
    arc: _Arc, stretch: tuple[int, int], leg_xs: Sequence[dict[_Arc, float]], floor: float
) -> str:
    start, end = leg_xs[arc.head][arc], leg_xs[arc.dependent][arc]
    top, tip = floor - _LEVEL_HEIGHT * arc.level, floor - _ARROW
    if arc.head == arc.dependent:
        line, label_x = path_data("M", end, top, "V", tip), end
    else:
        bend = _CORNER if end > start else -_CORNER
        rise = path_data("M", start, floor, "V", top + _CORNER, "Q", start, top, start + bend, top)
        line = path_data(rise, "H", end - bend, "Q", end, top, end, top + _CORNER, "V", tip)
        label_x = (max(leg_xs[stretch[0]].values()) + min(leg_xs[stretch[1]].values())) / 2
    shapes = [
        stroke(line, ACCENT, stroke_width=1.3),
        element("path", d=path_data("M", end, floor, "L", end - 3, tip, "H", end + 3, "Z"), fill=ACCENT),
        text_at(label_x, top - LABEL_FONT.line_height / 2, arc.label, LABEL_FONT),
    ]
    return element("g", "".join(shapes), class_="wk-arc")


def _word_shapes(word: ShownWord, direction: Direction, centre: float, top: float) -> str:
    def shapes() -> Iterator[str]:
        height = WORD_FONT.line_height
        if word.tint:
            width = WORD_FONT.width(word.form) + 6
            yield element(
                "rect", x=centre - width / 2, y=top, width=width, height=height, rx=4, fill=word.tint
            )
        yield text_at(centre, top + height / 2, word.form, WORD_FONT, context=direction)
        for line, note in enumerate(word.notes):
            if note:
                yield text_at(centre, top + height + NOTE_FONT.line_height * (line + 0.5), note, NOTE_FONT)

    return with_tooltip("".join(shapes()), word.tooltip, class_="wk-node")


def _token_shapes(form: str, left: float, right: float, top: float) -> str:
    bracket = stroke(path_data("M", left, top, "v", 4, "H", right, "v", -4), opacity=0.6)
    label = text_at((left + right) / 2, top + 6 + NOTE_FONT.line_height / 2, form, NOTE_FONT)
    return element("g", bracket + label, class_="wk-token")
