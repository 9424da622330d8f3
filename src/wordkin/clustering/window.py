"""Brown's window holds some classes, and the exact gain of merging any two of them as the counts change.

With f(x) = x ln x and h(a, b) = f(a + b) - f(a) - f(b), a merge gains the sum of h over the two classes'
counts in each context, less twice the h of their sizes. So a change to one count touches the pairs of
one class for each of its two ends, and that takes two vector passes.

Classes fill the slots from FIRST_CLASS up. UNASSIGNED stands for the words that are not in the window yet.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import Contexts, Mover
from wordkin.clustering.tables import FIRST_CLASS, UNASSIGNED
from wordkin.core.arrays import Floats, Ints, Matrix
from wordkin.kernels.decorators import inline

_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


class Window(NamedTuple):
    """The counts and gains of the classes in the window. Checkpoints store these fields by name."""

    end: Ints
    """Its one element is the slot after the last class."""
    counts: Matrix[np.float64]
    """The indexes are [context, class]. Where a class meets itself, `repeats` has the count instead."""
    repeats: Floats
    sizes: Floats
    halves: Matrix[np.float64]
    """A merge gains halves[a, b] + halves[b, a], so that an update never has to walk down a column."""
    ceilings: Floats
    """A class's ceiling is an upper bound on the gains of its merges, as of when they were last read."""
    rises: Floats
    """These bound the increase since. No merge gains more than either ceiling plus the rises of both."""
    scratch: Floats


def empty_window(classes: int) -> Window:
    """Make a window with space for so many classes."""
    slots = FIRST_CLASS + classes
    # An odd number of cache lines in a row spreads a column over the whole cache.
    padded = 8 * (slots // 8 + 1 | 1)
    return Window(
        end=np.full(1, FIRST_CLASS),
        counts=np.zeros((2 * slots, padded)),
        repeats=np.zeros(slots),
        sizes=np.zeros(slots),
        halves=np.zeros((slots, padded)),
        ceilings=np.zeros(slots),
        rises=np.zeros(slots),
        scratch=np.zeros(slots),
    )


@inline
def open_class(window: Window, contexts: Contexts, word: Mover) -> int:
    """Give an unassigned word, whose contexts are gathered, a new slot. Return the slot."""
    slot: int = window.end[0]
    window.end[0] += 1
    for other in range(slot + 1):
        window.halves[slot, other] = window.halves[other, slot] = 0
    window.rises[slot] = np.inf
    _add_size(window, slot, word.frequency)
    for i in range(word.distinct_contexts):
        context = np.int64(contexts.listed[i])
        if context == len(contexts.counts) - 1:
            _add_repeats(window, slot, contexts.counts[context])
        else:
            _add_bigrams(window, UNASSIGNED, context, -contexts.counts[context])
            _add_bigrams(window, slot, context, contexts.counts[context])
    return slot


@inline
def merge(window: Window, kept: int, taken: int) -> None:
    """Merge a class into one in an earlier slot. The last class moves to the slot that this frees."""
    last = window.end[0] - 1
    if taken != last:
        _swap(window, taken, last)
    window.end[0] = last
    repeats = window.repeats[last]
    for context in range(2 * last):
        count = window.counts[context, last]
        if count:
            _add_bigrams(window, last, context, -count)
            if context >> 1 == kept:
                repeats += count
            else:
                _add_bigrams(window, kept, context, count)
    if repeats:
        _add_repeats(window, kept, repeats)
    _add_size(window, kept, window.sizes[last])
    window.repeats[last] = window.sizes[last] = 0


@inline
def best_pair(window: Window) -> tuple[int, int]:
    """Find the two slots, in order, whose merge loses least. Rows that cannot hold a better one are skipped.

    The last class is mostly a new word, close to many classes and about to be merged. It is kept out of
    the ceilings, which would otherwise all rise to meet it.
    """
    last = window.end[0] - 1
    partner, gain = _best_partner(window, last, last)
    pair = partner, last
    window.rises[last] = np.inf
    while True:
        slot, bound = _most_promising(window, last)
        if bound <= gain:
            return pair
        partner, window.ceilings[slot] = _best_partner(window, slot, last)
        window.rises[slot] = 0
        for other in range(FIRST_CLASS, last):
            window.ceilings[other] = max(window.ceilings[other], window.scratch[other])
        if window.ceilings[slot] > gain:
            pair, gain = (min(slot, partner), max(slot, partner)), window.ceilings[slot]


@inline
def _most_promising(window: Window, end: int) -> tuple[int, float]:
    """Find the class with the highest upper bound on its gains, and that bound.

    Twice a class's rise covers its pairs with all the classes that rose less.
    """
    best, highest = FIRST_CLASS, -np.inf
    for slot in range(FIRST_CLASS, end):
        bound = np.inf if window.rises[slot] == np.inf else window.ceilings[slot] + 2 * window.rises[slot]
        if bound > highest:
            best, highest = slot, bound
    return best, highest


@inline
def _best_partner(window: Window, slot: int, end: int) -> tuple[int, float]:
    """Find the class that a slot would best merge with. The gain with each is left in `scratch`."""
    best, best_gain = FIRST_CLASS, -np.inf
    for other in range(FIRST_CLASS, end):
        gain = -np.inf if other == slot else window.halves[slot, other] + window.halves[other, slot]
        window.scratch[other] = gain
        if gain > best_gain:
            best, best_gain = other, gain
    return best, best_gain


@inline
def _add_bigrams(window: Window, slot: int, context: int | np.int64, change: float) -> None:
    """Change the count of a class in the context of another, which is a count of that other too."""
    other, mirror, end = int(context >> 1), 2 * slot + 1 - (context & 1), window.end[0]
    before = window.counts[context, slot]
    for row, owner in (context, slot), (mirror, other):
        if FIRST_CLASS <= owner < end:
            _add_count(window, owner, window.counts[row], change, 1.0)
        else:
            window.counts[row, owner] += change
    if min(slot, other) >= FIRST_CLASS and max(slot, other) < end:
        # The four counts within a pair become one when it merges.
        rest = window.repeats[slot] + window.repeats[other] + window.counts[context ^ 1, slot]
        gain = _growth(rest + before, change) - _growth(before, change)
        window.halves[slot, other] += gain
        window.rises[slot] += max(gain, 0)


@inline
def _add_repeats(window: Window, slot: int, change: float) -> None:
    """Change how often a class follows itself, which counts in its merge with every other class."""
    within = window.scratch
    for other in range(window.end[0]):
        within[other] = window.repeats[other] + window.counts[2 * slot, other]
        within[other] += window.counts[2 * slot + 1, other]
    _add_count(window, slot, within, change, 1.0)
    window.repeats[slot] = within[slot]


@inline
def _add_size(window: Window, slot: int, change: float) -> None:
    _add_count(window, slot, window.sizes, change, -2.0)


@inline
def _add_count(window: Window, slot: int, counts: Floats, change: float, weight: float) -> None:
    """Change counts[slot], where each pair's gain has a term weight * h(counts[a], counts[b])."""
    before, counts[slot] = counts[slot], 0
    others, gains = counts[FIRST_CLASS : window.end[0]], window.halves[slot, FIRST_CLASS:]
    alone, highest = _growth(before, change), np.int64(0)
    for other in range(len(others)):
        gain = weight * (_growth(others[other] + before, change) - alone)
        gains[other] += gain
        # Positive floats compare as their bits do, and LLVM vectorises only the maximum of integers.
        highest = max(highest, np.float64(gain).view(np.int64))
    window.rises[slot] += np.int64(highest).view(np.float64)
    counts[slot] = before + change


@inline
def _swap(window: Window, a: int, b: int) -> None:
    """Exchange the slots of two classes."""
    for context in range(2 * window.end[0]):
        _swap_items(window.counts[context], a, b)
    for slot in range(window.end[0]):
        _swap_items(window.halves[slot], a, b)
    for slot in range(window.end[0]):
        _swap_rows(window.halves, a, b, slot)
        _swap_rows(window.counts, 2 * a, 2 * b, slot)
        _swap_rows(window.counts, 2 * a + 1, 2 * b + 1, slot)
    for values in window.repeats, window.sizes, window.ceilings, window.rises:
        _swap_items(values, a, b)


@inline
def _swap_items(values: Floats, a: int, b: int) -> None:
    values[a], values[b] = values[b], values[a]


@inline
def _swap_rows(table: Floats, a: int, b: int, column: int) -> None:
    table[a, column], table[b, column] = table[b, column], table[a, column]


@inline
def _growth(count: float, change: float) -> float:
    return _x_log_x(count + change) - _x_log_x(count)


@inline
def _x_log_x(x: float) -> float:
    """Compute x ln x to 14 digits, without a call or a branch, so that loops over it are vectorised.

    x is 2^e m, with m between √½ and √2, and ln m = 2 (s + s³/3 + s⁵/5 + ...) for s = (m - 1) / (m + 1).
    """
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF) >> 52
    m = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    z = s * s
    zz = z * z
    series = 2 + z * (2 / 3) + zz * (2 / 5 + z * (2 / 7))
    series += zz * zz * (2 / 9 + z * (2 / 11) + zz * (2 / 13 + z * (2 / 15)))
    return float(x * (exponent * math.log(2) + s * series))
