"""Joining the parts of a picture: for a notebook, as a web page, or as one file of SVG."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from wordkin.core.progress import plural
from wordkin.display.pictures.markup import element, escaped
from wordkin.display.pictures.svg import MARGIN, WORD_FONT, Drawing, text_at

_PAGE_START = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
</head>
<body class="wordkin" style="margin: 1.5em">
"""
PAGE_END = "</body>\n</html>\n"


class Caption(NamedTuple):
    """A caption is a line of plain text among the drawings."""

    text: str


Part = Drawing | Caption | str
"""A picture is made of parts. A string is HTML, which a file of SVG leaves out."""


def omission(shown: int, total: int, noun: str) -> list[Caption]:
    """Say how much of a result is shown, unless all of it is."""
    if shown >= total:
        return []
    return [
        Caption(f"Showing {shown:,} of {plural(total, noun)}. For more, raise the limit of wordkin.draw.")
    ]


def html_of(part: Part) -> str:
    """Write a part as a line of HTML."""
    if isinstance(part, Drawing):
        part = element("div", part.svg(), class_="wk-scroll", dir=part.direction)
    elif isinstance(part, Caption):
        part = element("p", escaped(part.text, longest=None), class_="wk-caption", dir="auto")
    return f"{part}\n"


def notebook_fragment(parts: Iterable[Part]) -> str:
    """Write parts for a notebook. The classes stop MathJax from taking text between $ signs for a formula."""
    content = element("style", _style_sheet()) + "".join(map(html_of, parts))
    return element("div", content, class_="wordkin tex2jax_ignore mathjax_ignore")


def page_start(title: str) -> str:
    """Write all of a web page that comes before its parts."""
    return _PAGE_START.format(title=escaped(title), style=_style_sheet())


def svg_file(parts: Sequence[Drawing | Caption], title: str) -> str:
    """Stack drawings and captions in one image. It is black on white, as it cannot see the page it is on."""
    shapes, width, height = [], 2.0 * MARGIN, float(MARGIN)
    for part in parts:
        if isinstance(part, Drawing):
            shapes.append(part.svg(y=height))
            width, height = max(width, part.width), height + part.height + MARGIN
        else:
            middle = height + WORD_FONT.line_height / 2
            shapes.append(text_at(MARGIN, middle, part.text, WORD_FONT, side="left"))
            width, height = (
                max(width, WORD_FONT.width(part.text) + 2 * MARGIN),
                height + WORD_FONT.line_height,
            )
    background = element("rect", width="100%", height="100%", fill="white")
    whole = Drawing("\n".join([background, *shapes]), width, height, title)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{whole.svg(color="black")}\n'


@cache
def _style_sheet() -> str:
    return files("wordkin.display.pictures").joinpath("pictures.css").read_text(encoding="utf-8")
