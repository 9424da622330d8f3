"""Where each word stands in its tree: who its relatives are, and what tags they have."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, Matrix
from wordkin.kernels.decorators import kernel
from wordkin.kernels.keys import string_keys
from wordkin.text.columns import Column

RELATIVES = "", "h", "g", "a", "b", "z", "l", "r", "k"
"""These name the word itself (no letter), its head (h), its head's head (g), its first, second and last
dependents (a, b, z), its siblings on the left and right (l, r), and its head's first dependent (k)."""
_SELF, _HEAD, _GRANDPARENT, _FIRST, _SECOND, _LAST, _BEFORE, _AFTER, _ELDEST = range(len(RELATIVES))

MEASURES = "side", "reach", "below", "left", "right"
"""These name the side that a word's head is on, roughly how far off it is, and the sets of the tags of the
word's dependents, of its left siblings and of its right ones. A set has a bit for each tag."""
_SIDE, _REACH, _BELOW, _LEFT, _RIGHT = range(len(MEASURES))

_REACH_OF_DISTANCE = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 5, 6])


class TreePlaces(NamedTuple):
    """Both tables have a column for each word of a text."""

    relatives: Matrix[np.int64]
    """This has a row for each of the `RELATIVES`. The number after the last word's stands for nobody."""
    measures: Matrix[np.int64]
    """This has a row for each of the `MEASURES`."""


def tree_places(starts: Ints, heads: Ints, tags: Column) -> TreePlaces:
    """Find the place of every word in some sentences, whose heads must be trees."""
    words = len(heads)
    bits = 1 << (string_keys(tags.values) % np.uint64(61)).astype(np.int64)
    places = TreePlaces(np.full((len(RELATIVES), words), words), np.zeros((len(MEASURES), words), np.int64))
    _find_places(starts, heads, bits[tags.numbers], places)
    return places


@kernel
def _find_places(starts: Ints, heads: Ints, bits: Ints, places: TreePlaces) -> None:
    """Add each word to its head's dependents from left to right. Then go back, for what lies to its right."""
    (relatives, measures), nobody = places, len(heads)
    for sentence in range(len(starts) - 1):
        for word in range(starts[sentence], starts[sentence + 1]):
            relatives[_SELF, word] = word
            if heads[word] == 0:
                continue
            head = starts[sentence] + heads[word] - 1
            side, before = 1 if head > word else -1, relatives[_LAST, head]
            relatives[_HEAD, word], relatives[_BEFORE, word], relatives[_LAST, head] = head, before, word
            if before == nobody:
                relatives[_FIRST, head] = word
            else:
                relatives[_AFTER, before] = word
                relatives[_SECOND, head] = min(relatives[_SECOND, head], word)
            reach = _REACH_OF_DISTANCE[min(abs(head - word), len(_REACH_OF_DISTANCE) - 1)]
            measures[_SIDE, word], measures[_REACH, word] = side, side * reach
            measures[_LEFT, word] = measures[_BELOW, head]
            measures[_BELOW, head] |= bits[word]
    for word in range(nobody - 1, -1, -1):
        head, after = relatives[_HEAD, word], relatives[_AFTER, word]
        if head != nobody:
            relatives[_GRANDPARENT, word] = relatives[_HEAD, head]
            relatives[_ELDEST, word] = relatives[_FIRST, head]
        if after != nobody:
            measures[_RIGHT, word] = measures[_RIGHT, after] | bits[after]
