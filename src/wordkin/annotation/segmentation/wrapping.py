"""Joining the lines of wrapped text in a script without spaces, where a line may end in mid-word."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import category, east_asian_width

import numpy as np

from wordkin.annotation.segmentation.characters import UNSPACED_SCRIPTS, CharacterKind, kind_of, script_of
from wordkin.annotation.segmentation.units import ANY_LINE_BREAK
from wordkin.core.arrays import Ints
from wordkin.text.columns import starts_of
from wordkin.text.document import Document, document_of
from wordkin.text.document_text import LocatedText

_BARE_LINE_BREAK = re.compile(rf"(?<=\S)(?:{ANY_LINE_BREAK})(?=\S)")


class JoinedLines(NamedTuple):
    """This is a text without the line breaks that stand for nothing."""

    text: str
    original: str
    places: Ints
    """Each break was taken out at this offset of the joined text."""
    removed: Ints
    """The first n breaks had `removed[n]` characters."""

    def relocated(self, document: Document) -> Document:
        """Give a document of the joined text the original one. Its forms stay as they are."""
        starts, ends = document.located.offsets.T
        before = self.places.searchsorted(starts, "right"), self.places.searchsorted(ends, "left")
        located = LocatedText(self.original, document.located.offsets + self.removed[np.column_stack(before)])
        return document_of(document.starts, document.columns, extras=document.extras, original=located)


def joined_lines(text: str, learned_scripts: frozenset[str]) -> JoinedLines | None:
    """Take out each single line break that touches an unspaced script, or give None if there is none.

    A treebank may also end tokens between the letters of Arabic or Korean, whose lines end at spaces.
    """
    scripts = learned_scripts & UNSPACED_SCRIPTS
    if not (scripts and (breaks := list(_idle_breaks(text, scripts)))):
        return None
    starts, ends = zip(*breaks, strict=True)
    lines = [text[start:end] for start, end in zip([0, *ends], [*starts, len(text)], strict=True)]
    removed = starts_of(end - start for start, end in breaks)
    return JoinedLines("".join(lines), text, starts_of(map(len, lines))[1:-1], removed)


def _idle_breaks(text: str, unspaced_scripts: frozenset[str]) -> Iterator[tuple[int, int]]:
    for start, end in map(re.Match.span, _BARE_LINE_BREAK.finditer(text)):
        sides = text[start - 1], text[end]
        is_unspaced = any(script_of(each) in unspaced_scripts or _is_wide_mark(each) for each in sides)
        if is_unspaced and CharacterKind.BLANK not in map(kind_of, sides):
            yield start, end


def _is_wide_mark(character: str) -> bool:
    """Tell whether a character is punctuation of Chinese or Japanese, which has its own space built in."""
    return category(character)[0] == "P" and east_asian_width(character) in ("W", "F")
