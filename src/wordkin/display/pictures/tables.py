"""Tables in HTML."""

from collections.abc import Iterable, Sequence

from wordkin.display.pictures.direction import sentence_direction
from wordkin.display.pictures.markup import element, escaped, isolated


def table(headings: Sequence[str], rows: Iterable[tuple[str, Iterable[str]]], caption: str = "") -> str:
    """Lay out rows, each a name and its cells. The headings are cells too, and there may be none."""
    head = element("thead", element("tr", "".join(headings))) if headings else ""
    body = (
        element("tr", element("th", isolated(name), scope="row") + "".join(cells)) for name, cells in rows
    )
    title = element("caption", escaped(caption)) if caption else ""
    content = title + head + element("tbody", "\n".join(body))
    return element("div", element("table", content), class_="wk-scroll", dir="ltr")


def heading(text: str, *, is_figure: bool = True) -> str:
    """Make the heading of a column, which is set to the right over figures."""
    return element("th", isolated(text), scope="col", class_=None if is_figure else "wk-label")


def figure_cell(text: str, tint: str | None = None) -> str:
    """Make a cell that is set to the right."""
    return element("td", escaped(text), style=tint and f"background: {tint}")


def label_cell(text: str) -> str:
    """Make a cell that is set to the left."""
    return element("td", isolated(text), class_="wk-label")


def prose_cell(markup: str, words: Iterable[str]) -> str:
    """Make a cell whose lines wrap, and run in the direction of its words."""
    return element("td", markup, class_="wk-prose", dir=sentence_direction(words))
