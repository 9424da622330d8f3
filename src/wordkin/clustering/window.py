"""Brown's window holds some classes, and the exact gain of merging any two of them as the counts change.

With f(x) = x ln x and h(a, b) = f(a + b) - f(a) - f(b), a merge gains the sum of h over the two classes'
counts in each context, less twice the h of their sizes. So a change to one count touches the pairs of
one class for each of its two ends, in two passes. A class with no count in a context has no part in it.

Classes fill the slots from FIRST_CLASS up. UNASSIGNED stands for the words that are not in the window yet.
"""

from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import Contexts, Mover
from wordkin.clustering.tables import FIRST_CLASS, UNASSIGNED, growth, x_log_x_table
from wordkin.core.arrays import Floats, Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, subroutine


class WindowWorkspace(NamedTuple):
    """These arrays hold nothing from one change of the window to the next."""

    x_log_x: Floats
    all_slots: UInt32s
    """This is 0, 1, 2 and so on."""
    neighbours: Matrix[np.uint32]
    """Its two rows have space for lists of slots."""


class Window(NamedTuple):
    """The counts and gains of the classes in the window. Checkpoints store all but `work`, by name."""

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
    work: WindowWorkspace


def empty_window(classes: int, tokens: int) -> Window:
    """Make a window with space for so many classes, for a text of so many tokens."""
    slots = FIRST_CLASS + classes
    # An odd number of cache lines in a row spreads a column over the whole cache.
    padded = 8 * (slots // 8 + 1 | 1)
    # A count that is too large for the table takes twenty times as long, so few may be.
    table = x_log_x_table(min(max(tokens // 100, 1 << 16), 1 << 22))
    return Window(
        end=np.full(1, FIRST_CLASS),
        counts=np.zeros((2 * slots, padded)),
        repeats=np.zeros(slots),
        sizes=np.zeros(slots),
        halves=np.zeros((slots, padded)),
        ceilings=np.zeros(slots),
        rises=np.zeros(slots),
        scratch=np.zeros(slots),
        work=WindowWorkspace(table, np.arange(slots, dtype=np.uint32), np.zeros((2, slots + 1), np.uint32)),
    )


@inline
def open_class(window: Window, contexts: Contexts, word: Mover) -> int:
    """Give an unassigned word, whose contexts are gathered, a new slot. Return the slot."""
    slot: int = window.end[0]
    window.end[0] += 1
    for other in range(slot + 1):
        window.halves[slot, other] = window.halves[other, slot] = 0
    window.rises[slot] = np.inf
    _add_size(window, slot, np.float64(word.frequency))
    space, classes = window.work.neighbours[0], window.work.all_slots[FIRST_CLASS : slot + 1]
    for side in range(2):
        counts = contexts.counts[side : 2 * slot : 2]
        neighbours = space[: _list_slots(counts, counts, UNASSIGNED, space)]
        # From the last to the first, so that those after each are the ones that have been added.
        for i in range(len(neighbours) - 1, -1, -1):
            context, count = 2 * int(neighbours[i]) + side, np.float64(counts[neighbours[i]])
            _add_bigrams(window, np.int64(UNASSIGNED), context, -count, classes)
            _add_bigrams(window, slot, context, count, neighbours[i + 1 :])
    if contexts.counts[-1]:
        _add_repeats(window, slot, np.float64(contexts.counts[-1]))
    return slot


@inline
def merge(window: Window, kept: int, taken: int) -> None:
    """Merge a class into one in an earlier slot. The last class moves to the slot that this frees."""
    last = window.end[0] - 1
    if window.sizes[kept] < window.sizes[taken]:  # The work is in proportion to the counts that move.
        _swap(window, kept, taken)
    if taken != last:
        _swap(window, taken, last)
    window.end[0] = last
    repeats = window.repeats[last]
    space, more_space = window.work.neighbours[0], window.work.neighbours[1]
    for side in range(2):
        moving, staying = window.counts[2 * last + 1 - side, :last], window.counts[2 * kept + 1 - side, :last]
        neighbours = space[: _list_slots(moving, moving, UNASSIGNED, space)]
        of_either = more_space[: _list_slots(moving, staying, FIRST_CLASS, more_space)]
        for i in range(len(neighbours)):
            context, count = 2 * int(neighbours[i]) + side, moving[neighbours[i]]
            _add_bigrams(window, last, context, -count, neighbours[i + 1 :])
            if neighbours[i] == kept:
                repeats += count
            else:
                _add_bigrams(window, kept, context, count, of_either)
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
def _list_slots(counts: Ints | Floats, more: Ints | Floats, first: int, slots: UInt32s) -> int:
    """List in order the slots, from `first` on, that have a count in either of two rows, and count them."""
    listed = 0
    for slot in range(first, len(counts)):
        slots[listed] = slot
        listed += counts[slot] + more[slot] > 0  # Adding the comparison saves a branch.
    return listed


@subroutine
def _add_bigrams(
    window: Window, slot: int | np.int64, context: int, change: float, neighbours: UInt32s
) -> None:
    """Change the count of a class in the context of another, which is a count of that other too.

    `neighbours` must include all the other classes that have a count on that side of the class in `slot`.
    """
    other, mirror, end = context >> 1, 2 * slot + 1 - (context & 1), window.end[0]
    before, classes = window.counts[context, slot], window.work.all_slots[FIRST_CLASS:end]
    for row, owner, partners in (context, slot, classes), (mirror, other, neighbours):
        if FIRST_CLASS <= owner < end:
            _add_count(window, int(owner), window.counts[row], partners, change, 1.0)
        else:
            window.counts[row, owner] += change
    if min(slot, other) >= FIRST_CLASS and max(slot, other) < end:
        # The four counts within a pair become one when it merges.
        rest = window.repeats[slot] + window.repeats[other] + window.counts[context ^ 1, slot]
        gain = _growth(window, rest + before, change) - _growth(window, before, change)
        window.halves[slot, other] += gain
        window.rises[slot] += max(gain, 0)


@inline
def _add_repeats(window: Window, slot: int, change: float) -> None:
    """Change how often a class follows itself, which counts in its merge with every other class."""
    within = window.scratch
    for other in range(window.end[0]):
        within[other] = window.repeats[other] + window.counts[2 * slot, other]
        within[other] += window.counts[2 * slot + 1, other]
    _add_count(window, slot, within, window.work.all_slots[FIRST_CLASS : window.end[0]], change, 1.0)
    window.repeats[slot] = within[slot]


@inline
def _add_size(window: Window, slot: int, change: float) -> None:
    _add_count(window, slot, window.sizes, window.work.all_slots[FIRST_CLASS : window.end[0]], change, -2.0)


@subroutine
def _add_count(
    window: Window, slot: int, counts: Floats, partners: UInt32s, change: float, weight: float
) -> None:
    """Change counts[slot], where its pair with a partner gains weight * h(counts[slot], counts[partner])."""
    before, counts[slot] = counts[slot], 0
    gains, alone, highest = window.halves[slot], _growth(window, before, change), 0.0
    # These tables are f(before + x) and f(before + change + x). Nearly all the time is spent in this loop.
    old, new = window.work.x_log_x[np.int64(before) :], window.work.x_log_x[np.int64(before + change) :]
    tabulated = min(len(old), len(new))
    for partner in partners:
        x = np.int64(counts[partner])
        if x < tabulated:
            gain = weight * (new[np.uint64(x)] - old[np.uint64(x)] - alone)
        else:
            gain = weight * (_growth(window, before + x, change) - alone)
        gains[partner] += gain
        highest = gain if gain > highest else highest
    window.rises[slot] += highest
    counts[slot] = before + change


@subroutine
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
def _growth(window: Window, count: float, change: float) -> float:
    return growth(window.work.x_log_x, int(count), int(change))
