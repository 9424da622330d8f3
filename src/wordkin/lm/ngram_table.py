"""A table of word n-grams, from which one back-off model is made to stand for a mixture.

The table lists every part of each of its n-grams. So an n-gram can point to its context and to the n-gram
that it backs off to, and a whole order can be worked on at once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Bytes, UInt32s
from wordkin.counting.bigrams import pack
from wordkin.kernels.children import Children, find
from wordkin.lm.components import Component
from wordkin.lm.symbols import UNKNOWN


class Fragments(NamedTuple):
    """Runs of symbols, such as sentences or n-grams, laid end to end."""

    symbols: UInt32s
    reach: Bytes
    """The n-grams that end at each place may be up to this long."""


class Level(NamedTuple):
    """The n-grams of one order, sorted by context and then by word. Those of a unigram are the root, 0."""

    contexts: UInt32s
    """This is the number, in the level before, of each n-gram without its last word."""
    suffixes: UInt32s
    """This is the number, in the level before, of each n-gram without its first word."""
    words: UInt32s
    counts: UInt32s
    """Each n-gram occurs this often in the sample."""


NO_FRAGMENTS = Fragments(np.zeros(0, np.uint32), np.zeros(0, np.uint8))


def joined(parts: Sequence[Fragments]) -> Fragments:
    """Lay several sets of fragments end to end."""
    return Fragments(*map(np.concatenate, zip(NO_FRAGMENTS, *parts, strict=True)))


def listed_ngrams(component: Component) -> Iterator[Fragments]:
    """Spell out a word model's n-grams in its mixture's symbols, but for those that start a longer one."""
    events, own_symbols = component.ngrams.events, component.view.target_of
    word_of = np.empty(own_symbols.max() + 1, np.uint32)
    word_of[own_symbols] = np.arange(len(own_symbols))
    word_of[UNKNOWN] = UNKNOWN
    has_children = np.zeros(len(events.symbols), bool)
    has_children[: len(events.starts) - 1] = np.diff(events.starts) > 0
    for length, numbers in enumerate(component.ngrams.event_ranges()[1:], start=2):
        nodes = numbers.start + np.flatnonzero(~has_children[numbers.start : numbers.stop])
        rows = np.empty((len(nodes), length), np.uint32)
        for place in reversed(range(length)):
            rows[:, place] = word_of[events.symbols[nodes]]
            nodes = events.starts.searchsorted(nodes.astype(np.uint32), "right") - 1
        yield Fragments(rows.ravel(), np.tile(np.arange(1, length + 1, dtype=np.uint8), len(rows)))


def tabulate(words: int, required: Fragments, sample: Fragments, min_counts: Sequence[int]) -> list[Level]:
    """List all the words, all the n-grams of `required`, and the common n-grams of a sample.

    `min_counts` says how common, for each order from 2 up. Its numbers may not fall.
    """
    symbols, reach = joined([required, sample])
    root = np.zeros(words, np.uint32)
    counts = np.bincount(sample.symbols[sample.reach > 1], minlength=words).astype(np.uint32)
    levels = [Level(root, root, np.arange(words, dtype=np.uint32), counts)]
    # At each place there ends an n-gram of the last level, which has this number if it is listed.
    number_at, is_listed = symbols.copy(), np.ones(len(symbols), bool)
    for length, min_count in enumerate(min_counts, start=2):
        places = np.flatnonzero((reach[1:] >= length) & is_listed[1:] & is_listed[:-1]) + 1
        keys = pack(number_at[places - 1].astype(np.int64), symbols[places].astype(np.int64))
        order = keys.argsort()
        places, keys = places[order], keys[order]
        del order
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        del keys
        sizes = np.diff(firsts, append=len(places))
        counts = np.add.reduceat(places >= len(required.symbols), firsts, dtype=np.uint32)
        is_kept = (counts >= min_count) | (counts < sizes)
        if not is_kept.any():
            break
        ends = places[firsts[is_kept]]
        levels.append(Level(number_at[ends - 1], number_at[ends], symbols[ends], counts[is_kept]))
        places = places[np.repeat(is_kept, sizes)]
        number_at[places] = np.repeat(np.arange(len(ends), dtype=np.uint32), sizes[is_kept])
        is_listed[:] = False
        is_listed[places] = True
    return levels


def selected(levels: Sequence[Level], is_kept: Sequence[Bools]) -> list[Level]:
    """Keep some n-grams, whose contexts and suffixes must be among them. Orders that are left empty go."""
    result, new_number = [], np.zeros(1, np.uint32)
    for level, mask in zip(levels, is_kept, strict=True):
        if mask.any():
            contexts, suffixes, words, counts = (column[mask] for column in level)
            result.append(Level(new_number[contexts], new_number[suffixes], words, counts))
            new_number = mask.cumsum(dtype=np.uint32) - np.uint32(1)
    return result


def children_of(children: Children, parents: UInt32s, keys: UInt32s) -> UInt32s:
    """Do as `find` does, where a parent of 0 is not the root but one that was not found."""
    found, places = np.zeros_like(parents), np.flatnonzero(parents)
    found[places] = find(children, parents[places], keys[places])
    return found
