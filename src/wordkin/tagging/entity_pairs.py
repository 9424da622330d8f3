"""Pairing true entities with the predicted ones that overlap them, to tell how a tagger goes wrong."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.measures import Confusion, confusion_of
from wordkin.core.mistakes import MistakeKind
from wordkin.text.columns import Column
from wordkin.text.entities import possible_roles, spans_of, type_of

_MISSED, _BOUNDARY, _SPURIOUS = "(missed)", "(boundary)", "(spurious)"


class Span(NamedTuple):
    """A span is an entity of some type, which has the tokens from `start` up to `stop`."""

    type: str
    start: int
    stop: int


class EntityPair(NamedTuple):
    """This is a true entity with the predicted ones that overlap it, or a predicted one that touches none."""

    true: Span | None
    found: list[Span]

    @property
    def spans(self) -> list[Span]:
        """These are all the entities of the pair, the true one first."""
        return [self.true, *self.found] if self.true else self.found

    @property
    def mistake(self) -> MistakeKind | None:
        """This says how the prediction is wrong, or is None if it is right."""
        if self.true is None:
            return "spurious"
        if not self.found:
            return "missed"
        if (self.found[0].start, self.found[0].stop) != (self.true.start, self.true.stop):
            return "boundary"
        return None if self.found[0].type == self.true.type else "type"


def open_tokens(gold: Column, starts: Ints) -> Bools:
    """Tell which tokens have no label, or have a role in their entity that such a neighbour leaves open."""
    is_open = ~gold.is_given()
    if is_open.any():
        roles = possible_roles(gold, starts)
        is_open |= (roles.sum(axis=1) > 1) | (roles.argmax(axis=1) != spans_of(gold, starts).roles)
    return is_open


def entity_pairs(gold: Column, predicted: Column, starts: Ints) -> list[EntityPair]:
    """Make a pair for each true entity and each spurious one, in order. Those with open tokens get none."""
    open_before = np.append(0, open_tokens(gold, starts).cumsum())
    true, found = _spans(gold, starts), _spans(predicted, starts)
    pairs = [EntityPair(span, _overlapping(found, span)) for span in true]
    pairs += [EntityPair(None, [span]) for span in found if not _overlapping(true, span)]
    closed = (pair for pair in pairs if open_before[pair.spans[0].start] == open_before[pair.spans[0].stop])
    return sorted(closed, key=lambda pair: pair.spans[0].start)


def entity_confusion(pairs: Iterable[EntityPair]) -> Confusion:
    """Count the true entities of each type by what became of them, and the spurious ones in a last row."""
    cells = list(map(_cell_of, pairs))
    types = sorted({name for cell in cells for name in cell} - {_MISSED, _BOUNDARY, _SPURIOUS})
    table = confusion_of(cells, [*types, _BOUNDARY, _MISSED, _SPURIOUS])
    del table[_BOUNDARY], table[_MISSED]
    for row in table.values():
        row.pop(_SPURIOUS, None)
    return table


def _cell_of(pair: EntityPair) -> tuple[str, str]:
    if pair.true is None:
        return _SPURIOUS, pair.found[0].type
    if pair.mistake == "boundary":
        return pair.true.type, _BOUNDARY
    return pair.true.type, pair.found[0].type if pair.found else _MISSED


def _spans(labels: Column, starts: Ints) -> list[Span]:
    spans = spans_of(labels, starts)
    types = spans.kinds.mapped(type_of(kind) or "_" for kind in spans.kinds.values).taken(spans.firsts)
    return list(map(Span, types.tolist(), spans.firsts.tolist(), (spans.lasts + 1).tolist()))


def _overlapping(spans: list[Span], other: Span) -> list[Span]:
    """Pick out, from spans that are in order and apart, those that share a token with another."""
    first = bisect_right(spans, other.start, key=lambda span: span.stop)
    return spans[first : bisect_left(spans, other.stop, key=lambda span: span.start)]
