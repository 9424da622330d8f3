"""Cutting a text into units, which are the pieces that no token boundary falls inside.

A unit is a run of letters, a number, an address, an emoji, or any other character, always with its
combining marks. In a script that is written without spaces, each letter is a unit.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wordkin.annotation.segmentation.addresses import address_spans
from wordkin.annotation.segmentation.characters import CharacterKind, kind_of, script_of
from wordkin.core.arrays import Bools, Ints
from wordkin.text.columns import Column

NO_GAP, SPACE, LINE_BREAK, WIDE_GAP, BLANK_LINE = range(5)
"""These are the kinds of gap. A wide gap is any other white space within a line, such as a tab."""

ANY_LINE_BREAK = "\r\n|[\n\r\x85\u2028]"
_LINE_BREAK = re.compile(ANY_LINE_BREAK)
_PARAGRAPH_SEPARATOR, _JOINER = "\u2029", "\u200d"

_ROLE_OF_KIND = {
    CharacterKind.LETTER: "a",
    CharacterKind.DIGIT: "0",
    CharacterKind.EMOJI: "e",
    CharacterKind.MARK: "^",
}
# Over roles: those above, + a zero-width joiner, f half a flag, . a point or comma, and ! the rest.
# White space stands for itself, and a tab for anything else that is invisible.
_UNIT = re.compile(
    r"""(
      a [a^+]*
    | 0 [0^+]* (?: \.0 [0^+]* )*+        # 1,000.5
    | (?:ff|e) (?: \^ | \+[e!]? )*+      # a flag, or emoji joined into one
    | \S [+^]*
    )""",
    re.VERBOSE,
)


class Segments(NamedTuple):
    """These are the units or the tokens of a text, in order."""

    strings: list[str]
    starts: Ints
    ends: Ints
    gaps: Ints
    """Each segment has the kind of the gap before it. The first has `BLANK_LINE`."""
    passages: Ints
    """Each segment has the number of its paragraph, or line. No feature looks beyond that."""

    def opens_passage(self) -> Bools:
        """Tell which segments are the first of their paragraph, or line."""
        is_first: Bools = self.passages != np.concatenate(([0], self.passages[:-1]))
        return is_first

    def merged(self, text: str, is_first: Bools) -> "Segments":
        """Join each segment that `is_first` to those that follow it, up to the next such one."""
        firsts = is_first.nonzero()[0]
        starts, ends = self.starts[firsts], np.concatenate((self.ends[firsts[1:] - 1], self.ends[-1:]))
        return Segments(slices_of(text, starts, ends), starts, ends, self.gaps[firsts], self.passages[firsts])


def units_of(text: str, unspaced_scripts: frozenset[str], *, line_is_sentence: bool = False) -> Segments:
    """Cut a text into units, given the scripts whose letters are each a unit."""
    pieces = _UNIT.split(_with_addresses(text.translate(_roles_for(unspaced_scripts)), text))
    edges = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()  # Gaps and units take turns.
    starts, ends = edges[:-1:2], edges[1::2]
    gaps = np.fromiter(map(gap_kind, pieces[:-1:2]), np.int64, len(starts))
    gaps[:1] = BLANK_LINE
    opens_passage = gaps == BLANK_LINE
    if line_is_sentence:
        opens_passage |= gaps == LINE_BREAK
    return Segments(slices_of(text, starts, ends), starts, ends, gaps, opens_passage.cumsum())


def slices_of(text: str, starts: Ints, ends: Ints) -> list[str]:
    """List the stretches of a text between some offsets."""
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def unwrapped(forms: Column) -> Column:
    """Put one space in the place of each gap in the forms that a line break runs through."""
    if not _LINE_BREAK.search("".join(forms.values)):
        return forms
    return forms.mapped(" ".join(form.split()) if _LINE_BREAK.search(form) else form for form in forms.values)


@lru_cache(1024)
def gap_kind(gap: str) -> int:
    """Find the kind of the white space between two segments."""
    breaks = len(_LINE_BREAK.findall(gap))
    if breaks > 1 or _PARAGRAPH_SEPARATOR in gap:
        return BLANK_LINE
    if breaks:
        return LINE_BREAK
    if not gap:
        return NO_GAP
    return SPACE if len(gap) == 1 and gap.isspace() and gap >= " " else WIDE_GAP


class _UnitRoles(dict[int, str]):
    """A table of each character's role in `_UNIT`, which is filled in as characters are seen."""

    def __init__(self, unspaced_scripts: frozenset[str]) -> None:
        self._unspaced_scripts = unspaced_scripts

    def __missing__(self, code: int) -> str:
        self[code] = self._role(chr(code))
        return self[code]

    def _role(self, character: str) -> str:
        if character == _JOINER:
            return "+"
        if character in ".,":
            return "."
        if "\U0001f1e6" <= character <= "\U0001f1ff":
            return "f"
        kind = kind_of(character)
        if kind == CharacterKind.BLANK:
            return character if character.isspace() else "\t"
        is_unit = kind == CharacterKind.LETTER and script_of(character) in self._unspaced_scripts
        return "!" if is_unit else _ROLE_OF_KIND.get(kind, "!")


_roles_for = lru_cache(16)(_UnitRoles)


def _with_addresses(roles: str, text: str) -> str:
    """Give each address the roles of one character and its marks, so that it is one unit."""
    pieces, done = [], 0
    for start, end in address_spans(text):
        pieces += [roles[done:start], "!".ljust(end - start, "^")]
        done = end
    return "".join([*pieces, roles[done:]])
