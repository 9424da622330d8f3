"""Drawings in SVG. They have no style sheet, and their text takes the colour of the page around them."""

from collections.abc import Iterable
from math import ceil
from typing import Literal, NamedTuple

from wordkin.display.pictures.direction import Direction, word_direction
from wordkin.display.pictures.markup import element, escaped, number
from wordkin.display.pictures.widths import text_width

ACCENT = "#3f83d6"
"""This blue stands out from white and from black alike."""
MARGIN = 8

_FONTS = "Helvetica, Arial, sans-serif"
_ANCHORS = {"left": ("start", "end"), "middle": ("middle", "middle"), "right": ("end", "start")}
"""These are the anchors for left-to-right text and for right-to-left text, which starts on the right."""


class Font(NamedTuple):
    """A font is a size in pixels, and an opacity."""

    size: int
    opacity: float | None = None

    @property
    def line_height(self) -> float:
        """This leaves room for the marks above and below a line of text."""
        return 1.5 * self.size

    def width(self, text: str) -> float:
        """Give the room that a text needs."""
        return text_width(text, self.size)


WORD_FONT, LABEL_FONT, NOTE_FONT = Font(15), Font(12), Font(12, opacity=0.75)


class Drawing(NamedTuple):
    """A drawing is some shapes, within a size in pixels."""

    shapes: str
    width: float
    height: float
    description: str
    """This is what a screen reader says of it."""
    direction: Direction = "ltr"
    """If it is too wide for the page, it is first shown from where this direction starts."""

    def svg(self, **attributes: str | float) -> str:
        """Write the drawing as an element."""
        width, height = ceil(self.width), ceil(self.height)
        return element(
            "svg",
            self.shapes,
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=height,
            viewBox=f"0 0 {width} {height}",
            role="img",
            aria_label=self.description,
            font_family=_FONTS,
            fill="currentColor",
            **attributes,
        )


def text_at(
    x: float,
    y: float,
    text: str,
    font: Font,
    *,
    side: Literal["left", "middle", "right"] = "middle",
    context: Direction = "ltr",
    **attributes: str | float | None,
) -> str:
    """Draw a line of text whose `side` is at x and whose middle is at y.

    A text with no direction of its own, such as a bracket, takes that of its `context`.
    """
    direction = word_direction(text) or context
    return element(
        "text",
        escaped(text),
        x=x,
        y=y + 0.35 * font.size,
        font_size=font.size,
        opacity=font.opacity,
        direction=direction,
        text_anchor=_ANCHORS[side][direction == "rtl"],
        **attributes,
    )


def path_data(*steps: str | float) -> str:
    """Join the commands and the coordinates of a path."""
    return " ".join(step if isinstance(step, str) else number(step) for step in steps)


def stroke(data: str, colour: str = "currentColor", **attributes: str | float) -> str:
    """Draw a line along a path."""
    return element("path", d=data, fill="none", stroke=colour, **attributes)


def with_tooltip(shapes: str, lines: Iterable[str], **attributes: str) -> str:
    """Group some shapes, and say more about them when the pointer is there."""
    return element("g", element("title", "\n".join(map(escaped, lines))) + shapes, **attributes)
