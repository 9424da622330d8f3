"""The picture of `WordClasses`: a table with the commonest words of each class."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wordkin.classes.word_classes import WordClasses
from wordkin.core.progress import plural
from wordkin.display.pictures.markup import element, isolated
from wordkin.display.pictures.pages import Part, omission
from wordkin.display.pictures.tables import figure_cell, heading, prose_cell, table

_WORDS_SHOWN = 12


class ChosenClasses(NamedTuple):
    """These are some classes to draw, each with its first `top` words, or with all if that is 0."""

    classes: WordClasses
    numbers: Sequence[int]
    top: int


def class_parts(classes: WordClasses, limit: int | None) -> Iterator[Part]:
    """Draw the first `limit` classes."""
    return chosen_class_parts(ChosenClasses(classes, list(classes.members), _WORDS_SHOWN), limit)


def chosen_class_parts(chosen: ChosenClasses, limit: int | None) -> Iterator[Part]:
    """Draw the first `limit` of some classes."""
    classes, numbers = chosen.classes, chosen.numbers[:limit]
    rows = ((classes.label(number), _cells(classes.members[number], chosen.top)) for number in numbers)
    headings = [heading("class"), heading("size"), heading("words", is_figure=False)]
    caption = f"{plural(len(classes), 'word')} in {plural(len(classes.members), 'class')}"
    yield table(headings, rows, caption)
    yield from omission(len(numbers), len(chosen.numbers), "class")


def _cells(words: Sequence[str], top: int) -> list[str]:
    shown = words[: top or None]
    pieces = list(map(isolated, shown))
    if len(shown) < len(words):
        pieces.append(element("small", f"+{len(words) - len(shown):,} more", dir="ltr"))
    return [figure_cell(f"{len(words):,}"), prose_cell(" ".join(pieces), shown)]
