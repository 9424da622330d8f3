"""Opening and merging whole classes, which no sequence of good single moves can do."""

from functools import partial

import numpy as np

from wordkin.clustering.contexts import clear, gather_class
from wordkin.clustering.exchange import Exchange
from wordkin.clustering.screening import Scratch, Snapshot, best_other_class
from wordkin.clustering.tables import FIRST_CLASS, HELD, Moves, Tables, exact_gain
from wordkin.core.kernel import kernel


def open_classes(exchange: Exchange, wanted: int, random: np.random.Generator) -> None:
    """Start new classes, up to `wanted` in all, each from a word drawn by its frequency.

    The word must have been placed, and every old class keeps its commonest word.
    """
    exchange.finish()
    words = np.arange(len(exchange.class_of))
    first_words = np.full(len(exchange.tables.sizes), len(words))
    np.minimum.at(first_words, exchange.class_of, words)
    is_free = (exchange.class_of != HELD) & (words != first_words[exchange.class_of])
    free = np.flatnonzero(is_free)
    new = min(wanted - len(exchange.open_classes()), len(free))
    if new > 0:
        weights = exchange.graph.frequencies[free]
        founders = random.choice(free, new, replace=False, p=weights / weights.sum())
        exchange.move(founders, FIRST_CLASS + np.flatnonzero(exchange.tables.members[FIRST_CLASS:] == 0)[:new])


def merge_classes(exchange: Exchange, wanted: int) -> None:
    """Merge the pairs of classes that lose the least likelihood, until `wanted` classes remain."""
    exchange.finish()
    sizes = exchange.tables.sizes
    while (surplus := len(exchange.open_classes()) - wanted) > 0:
        classes, partners, gains = _best_partners(exchange)
        destination, merged = np.arange(len(sizes)), set[int]()
        # A pair is often listed from both ends. Further down, partners chosen afresh do better.
        for best in np.argsort(-gains, kind="stable")[: 5 * surplus // 2]:
            pair = int(classes[best]), int(partners[best])
            if len(merged) < 2 * surplus and merged.isdisjoint(pair):
                merged.update(pair)
                smaller, larger = sorted(pair, key=sizes.item)
                destination[smaller] = larger
        movers = np.flatnonzero(destination[exchange.class_of] != exchange.class_of)
        exchange.move(movers, destination[exchange.class_of[movers]])


def _best_partners(exchange: Exchange) -> Moves:
    """Each class as a mover, the class that it would best join, and the exact gain in place of a bonus."""
    exchange.take_snapshot(pull=0.0)
    classes = exchange.open_classes()
    partners, gains = np.empty(len(classes), np.uint16), np.empty(len(classes))

    def find(part: slice) -> None:
        share = Moves(classes[part], partners[part], gains[part])
        _find_partners(exchange.tables, exchange.snapshot, share, exchange.scratch())

    costs = np.full(len(classes), len(classes) * (len(classes) // 64 + 8))
    exchange.workers.run([partial(find, part) for part in exchange.parts(costs)])
    return Moves(classes, partners, gains)


@kernel
def _find_partners(tables: Tables, snapshot: Snapshot, merges: Moves, scratch: Scratch) -> None:
    for i in range(len(merges.words)):
        mover = gather_class(tables.bigrams, merges.words[i], scratch.contexts)
        partner, _ = best_other_class(snapshot, mover, scratch)
        merges.targets[i] = partner
        merges.bonuses[i] = exact_gain(tables, scratch.contexts, mover, partner)
        clear(scratch.contexts, mover)
