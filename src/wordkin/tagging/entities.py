"""Labels that mark spans, such as B-PER and I-PER, in any of the usual schemes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.text.columns import Column

BEGIN, INSIDE, END, SINGLE, OUTSIDE = range(5)

_BARE_SCHEMES = "BI", "BIES", "BMES", "BILU"
_ROLE_OF = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}
_PREFIXED = re.compile("([BIMELSU])(-.+)").fullmatch
_BARE = re.compile("([BIMELSU])()").fullmatch


class Spans(NamedTuple):
    kinds: Column
    """Of each token: its entity's type with a hyphen before it, or else its label."""
    roles: Ints
    """Of each token in its span, however the labels spelled it."""

    @property
    def firsts(self) -> Ints:
        return np.flatnonzero((self.roles == BEGIN) | (self.roles == SINGLE))

    @property
    def lasts(self) -> Ints:
        return np.flatnonzero((self.roles == END) | (self.roles == SINGLE))


def marks_entities(labels: Sequence[str]) -> bool:
    others = [label for label in labels if label != "O"]
    if set(others) in map(set, _BARE_SCHEMES):
        return True
    marked = list(filter(_PREFIXED, others))
    return any(label[0] in "BI" for label in marked) and 2 * len(marked) > len(others)


def parts_of(label: str) -> tuple[int, str]:
    """Its role and its kind."""
    match = _PREFIXED(label) or _BARE(label)
    return (_ROLE_OF[match[1]], match[2]) if match else (OUTSIDE, label)


def spans_of(labels: Column, starts: Ints) -> Spans:
    """As conlleval reads them: an I- that continues nothing starts an entity."""
    parts = list(map(parts_of, labels.values))
    kinds = labels.mapped(kind for _, kind in parts)
    written = np.array([role for role, _ in parts], np.int64)[labels.numbers]
    continues = _among(written, INSIDE, END) & np.roll(_among(written, BEGIN, INSIDE), 1)
    continues &= kinds.numbers == np.roll(kinds.numbers, 1)
    continues[starts[starts < len(continues)]] = False
    goes_on = np.roll(continues, -1)
    roles = np.where(continues, np.where(goes_on, INSIDE, END), np.where(goes_on, BEGIN, SINGLE))
    return Spans(kinds, np.where(written == OUTSIDE, OUTSIDE, roles))


def prefixes_for(labels: Sequence[str]) -> str:
    """The letter to write for each role: those of the labels' own scheme, or IOB2's if they mark no ends."""
    seen = {label[0] for label in labels if parts_of(label)[0] != OUTSIDE}
    if seen & set("LU"):
        return "BILU"
    return "BIIB" if not seen & set("ES") else "BMES" if "M" in seen else "BIES"


def _among(roles: Ints, one: int, other: int) -> Bools:
    is_among: Bools = (roles == one) | (roles == other)
    return is_among
