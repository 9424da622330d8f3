"""The picture of an alignment: a grid with a row for each source word, shaded by posterior."""

from collections.abc import Iterator, Mapping, Sequence
from math import cos, radians, sin

import numpy as np

from wordkin.alignment.aligned_pairs import AlignedPair
from wordkin.alignment.decoding import Alignment
from wordkin.alignment.link_formats import Link
from wordkin.display.pictures.direction import as_sentence
from wordkin.display.pictures.markup import element
from wordkin.display.pictures.pages import Caption, Part, omission
from wordkin.display.pictures.svg import (
    ACCENT,
    MARGIN,
    WORD_FONT,
    Drawing,
    path_data,
    stroke,
    text_at,
    with_tooltip,
)

_CELL, _LABEL_GAP = 26, 6
_SLANT = 60
"""The target's words rise at this angle, in degrees."""
_FAINTEST = 0.01
"""A cell with a lower posterior is left blank."""


def pair_parts(pair: AlignedPair, limit: int | None) -> Iterator[Part]:
    """Draw a pair's words, its links, and the posterior of every cell."""
    if not pair.posteriors.size:
        yield from (Caption(as_sentence(side)) for side in (pair.source, pair.target) if side)
        yield Caption("This pair has no links, as a side is empty or too long.")
        return
    cells = np.argwhere(pair.posteriors >= _FAINTEST).tolist()
    posteriors = {(i, j): float(pair.posteriors[i, j]) for i, j in [*cells, *pair.links]}
    yield from _grid_parts(pair.source, pair.target, posteriors, set(pair.links), limit)


def alignment_parts(alignment: Alignment, limit: int | None) -> Iterator[Part]:
    """Draw links by their positions, since an `Alignment` does not keep its words."""
    if not alignment.links:
        yield Caption("This pair has no links.")
        return
    source, target = (list(map(str, range(max(side) + 1))) for side in zip(*alignment.links, strict=True))
    posteriors = dict(zip(alignment.links, alignment.posteriors, strict=True))
    yield from _grid_parts(source, target, posteriors, set(alignment.links), limit)
    yield Caption("Rows are source positions. For the words, call aligner.draw(source, target).")


def _grid_parts(
    source: Sequence[str],
    target: Sequence[str],
    posteriors: Mapping[Link, float],
    links: set[Link],
    limit: int | None,
) -> Iterator[Part]:
    rows, columns = source[:limit], target[:limit]
    yield _grid(rows, columns, posteriors, links)
    yield from omission(len(rows) + len(columns), len(source) + len(target), "word")


def _grid(
    rows: Sequence[str], columns: Sequence[str], posteriors: Mapping[Link, float], links: set[Link]
) -> Drawing:
    across, up = cos(radians(_SLANT)), sin(radians(_SLANT))
    left = MARGIN + max(map(WORD_FONT.width, rows)) + _LABEL_GAP
    top = MARGIN + up * max(map(WORD_FONT.width, columns)) + across * WORD_FONT.size + _LABEL_GAP
    right, bottom = left + _CELL * len(columns), top + _CELL * len(rows)

    shapes, width = [], right
    for i, word in enumerate(rows):
        shapes.append(text_at(left - _LABEL_GAP, top + _CELL * (i + 0.5), word, WORD_FONT, side="right"))
    for j, word in enumerate(columns):
        x, y = left + _CELL * (j + 0.5), top - _LABEL_GAP
        turn = f"rotate({path_data(-_SLANT, x, y)})"
        shapes.append(text_at(x, y, word, WORD_FONT, side="left", transform=turn))
        width = max(width, x + across * WORD_FONT.width(word) + up * WORD_FONT.size)
    for (i, j), posterior in sorted(posteriors.items()):
        if i < len(rows) and j < len(columns):
            cell = _cell(left + _CELL * j, top + _CELL * i, posterior, is_link=(i, j) in links)
            tooltip = [f"{i}-{j}: {posterior:.3f}", rows[i], columns[j]]
            shapes.append(with_tooltip(cell, tooltip, class_="wk-cell"))
    rules = [path_data("M", left, top + _CELL * i, "H", right) for i in range(len(rows) + 1)]
    rules += [path_data("M", left + _CELL * j, top, "V", bottom) for j in range(len(columns) + 1)]
    shapes += [stroke(rule, opacity=0.2) for rule in rules]
    description = f"The alignment of {' '.join(rows)} with {' '.join(columns)}"
    return Drawing("".join(shapes), width + MARGIN, bottom + MARGIN, description)


def _cell(x: float, y: float, posterior: float, *, is_link: bool) -> str:
    shade = element("rect", x=x, y=y, width=_CELL, height=_CELL, fill=ACCENT, fill_opacity=min(posterior, 1))
    return shade + element("circle", cx=x + _CELL / 2, cy=y + _CELL / 2, r=3.5) if is_link else shade
