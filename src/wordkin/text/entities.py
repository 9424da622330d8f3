"""Labels that mark spans, such as B-PER and I-PER, in any of the usual schemes and spellings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.text.columns import NO_VALUE, Column

BEGIN, INSIDE, END, SINGLE, OUTSIDE = range(5)
"""A word has one of these roles: it is first, inner or last in an entity, is all of one, or is in none."""

_BARE_SCHEMES = "BI", "BIES", "BMES", "BILU"
_ROLE_OF = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}
_LETTER = "(?P<letter>[BIMELSUbimelsu])"
_SPELLINGS = [
    re.compile(pattern).fullmatch
    for pattern in (
        f"{_LETTER}[-_:.](?P<type>.+)",
        f"(?P<type>.+)[-_]{_LETTER}",
        "(?P<letter>[BIMELSU])(?P<type>)",
    )
]
_IS_USUAL = re.compile("[BIMELSU]-.+").fullmatch


class Spans(NamedTuple):
    """These are the entities of some sentences, in one scheme whatever scheme their labels had."""

    kinds: Column
    """A token's kind is the label that starts an entity of its type, or else its own label."""
    roles: Ints
    """This is each token's role in its entity."""

    @property
    def firsts(self) -> Ints:
        """These are the places of the entities' first tokens."""
        return np.flatnonzero(_among(self.roles, BEGIN, SINGLE))

    @property
    def lasts(self) -> Ints:
        """These are the places of the entities' last tokens."""
        return np.flatnonzero(_among(self.roles, END, SINGLE))


def usual_column(labels: Sequence[str]) -> str:
    """Name the column of a document that labels go in, if nothing else says. Entities must spare `upos`."""
    return "entity" if marks_entities(labels) or "O" in labels else "upos"


def entity_spans(labels: Column, starts: Ints) -> Iterator[tuple[str, int, int]]:
    """Yield each entity's type, the place of its first token, and the place after its last."""
    if marks_entities(labels.values) or any(map(type_of, labels.values)):
        spans = spans_of(labels, starts)
        types = map(type_of, spans.kinds.taken(spans.firsts).tolist())
        yield from zip(types, spans.firsts.tolist(), (spans.lasts + 1).tolist(), strict=True)


def marks_entities(labels: Sequence[str]) -> bool:
    """Tell whether a set of labels marks spans, and is not just a tag set with some similar names."""
    others = [label for label in labels if label not in ("O", "o", NO_VALUE)]
    if set(others) in map(set, _BARE_SCHEMES):
        return True
    marked = [label for label in others if type_of(label)]
    openings = [label for label in marked if _letter_of(label) in "BI"]
    # Parts of speech may look like B_PER or PER-B too, but they have no O, and no pairs of B and I.
    has_pairs = len({kind_of(label) for label in openings}) < len(openings)
    is_sure = any(map(_IS_USUAL, openings)) or has_pairs or not {"O", "o"}.isdisjoint(labels)
    return bool(openings) and is_sure and 2 * len(marked) > len(others)


def role_of(label: str) -> int:
    """Give the role that a label's letter stands for."""
    return _ROLE_OF.get(_letter_of(label), OUTSIDE)


def kind_of(label: str) -> str:
    """Give B-PER for any label of that type of entity, and any other label as it is."""
    return with_letter(label, "B") if _letter_of(label) else label


def type_of(label: str) -> str:
    """Give PER for B-PER or PER-I, and nothing for a label that has no type."""
    return match["type"] if (match := _match(label)) else ""


def with_letter(label: str, letter: str) -> str:
    """Respell the label of a word in an entity for another role."""
    match = _match(label)
    assert match
    start, stop = match.span("letter")
    return label[:start] + (letter.lower() if match["letter"].islower() else letter) + label[stop:]


def letters_for(labels: Sequence[str]) -> str:
    """Give each role its letter: that of the labels' own scheme, or of IOB2 if they mark no ends."""
    seen = set(map(_letter_of, labels))
    if seen & set("LU"):
        return "BILU"
    return "BIIB" if not seen & set("ES") else "BMES" if "M" in seen else "BIES"


def spans_of(labels: Column, starts: Ints) -> Spans:
    """Read the spans as conlleval does: an I- that continues nothing starts an entity."""
    kinds, written = _as_written(labels)
    continues = _among(written, INSIDE, END) & np.roll(_among(written, BEGIN, INSIDE), 1)
    continues &= kinds.numbers == np.roll(kinds.numbers, 1)
    continues[starts[starts < len(continues)]] = False
    goes_on = np.roll(continues, -1)
    roles = np.where(continues, np.where(goes_on, INSIDE, END), np.where(goes_on, BEGIN, SINGLE))
    return Spans(kinds, np.where(written == OUTSIDE, OUTSIDE, roles))


def possible_roles(labels: Column, starts: Ints) -> Bools:
    """Tell, by token and role, what a word of an entity may be, given that its neighbours may lack labels."""
    (kinds, written), roles = _as_written(labels), spans_of(labels, starts).roles
    is_free = ~labels.is_given()
    is_first = np.isin(np.arange(len(roles)), starts)
    after_free, before_free = np.roll(is_free, 1) & ~is_first, np.roll(is_free & ~is_first, -1)
    may_continue = after_free & _among(written, INSIDE, END)
    may_go_on = before_free & _among(written, BEGIN, INSIDE)
    # In IOB1 most entities start with I-, so that letter does not show that one has started before.
    openers = written[_among(roles, BEGIN, SINGLE) & ~after_free]
    must_continue = may_continue & (2 * np.count_nonzero(openers == INSIDE) <= len(openers))
    # If the scheme marks ends, then a word that is none has another after it, unless that one is taken.
    is_taken = np.roll(must_continue, -2) & (np.roll(kinds.numbers, -2) != kinds.numbers)
    must_go_on = may_go_on & (letters_for(labels.values) != "BIIB") & ~is_taken
    opens = _among(roles, BEGIN, SINGLE) & ~must_continue
    continues = _among(roles, INSIDE, END) | may_continue
    closes = _among(roles, END, SINGLE) & ~must_go_on
    goes_on = _among(roles, BEGIN, INSIDE) | may_go_on
    return np.column_stack(
        [opens & goes_on, continues & goes_on, continues & closes, opens & closes, roles == OUTSIDE]
    )


def _as_written(labels: Column) -> tuple[Column, Ints]:
    """Give each token's kind, and the role that its label's own letter stands for."""
    roles = np.array(list(map(role_of, labels.values)), np.int64)
    return labels.mapped(map(kind_of, labels.values)), roles[labels.numbers]


def _match(label: str) -> re.Match[str] | None:
    return next(filter(None, (spelling(label) for spelling in _SPELLINGS)), None)


def _letter_of(label: str) -> str:
    return match["letter"].upper() if (match := _match(label)) else ""


def _among(roles: Ints, one: int, other: int) -> Bools:
    is_among: Bools = (roles == one) | (roles == other)
    return is_among
