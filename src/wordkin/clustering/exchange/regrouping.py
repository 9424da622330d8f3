"""Regrouping splits and merges whole classes, which no sequence of good single moves can do."""

import numpy as np

from wordkin.clustering.exchange.sweeps import Exchange
from wordkin.clustering.tables import FIRST_CLASS, UNASSIGNED, Moves
from wordkin.core.arrays import Floats, Ints


def open_classes(exchange: Exchange, wanted: int, random: np.random.Generator) -> None:
    """Start new classes, up to `wanted` in all, each from one word.

    As in k-means++, a word's chance follows how badly it fits its class. That is measured on a sample.
    """
    exchange.make_pending_moves()
    free = _free_words(exchange)
    new = min(wanted - len(exchange.classes_in_use()), len(free))
    if new > 0:
        empty = FIRST_CLASS + np.flatnonzero(exchange.partition.members[FIRST_CLASS:] == 0)
        weights = np.sqrt(exchange.graph.frequencies)
        sample = _draw(free, weights[free], 8 * new + 100, random)
        alone = Moves.of(sample, empty[0])
        exchange.measure_split_gains(alone)
        gains = np.maximum(alone.bonuses, 1e-3)
        exchange.move(_draw(sample, gains / weights[sample], new, random), empty[:new])


def merge_classes(exchange: Exchange, wanted: int) -> None:
    """Merge the pairs of classes that lose the least likelihood, until `wanted` classes remain."""
    exchange.make_pending_moves()
    sizes, candidates = exchange.partition.sizes, exchange.classes_in_use()
    while (surplus := len(exchange.classes_in_use()) - wanted) > 0:
        ranked = _cheapest_merges(exchange, candidates)
        destination, merged = np.arange(len(sizes)), set[int]()
        # A pair that overlaps a cheaper one waits for the next pass, which looks only at the near misses.
        for pair in ranked[:surplus]:
            if merged.isdisjoint(pair):
                merged.update(pair)
                smaller, larger = sorted(pair, key=sizes.item)
                destination[smaller] = larger
        movers = np.flatnonzero(destination[exchange.class_of] != exchange.class_of)
        exchange.move(movers, destination[exchange.class_of[movers]])
        waiting = surplus - len(merged) // 2
        candidates = np.flatnonzero(np.bincount(destination[np.ravel(ranked[: surplus + 3 * waiting])]))


def _free_words(exchange: Exchange) -> Ints:
    """List the words that may start a class: all that are placed, but for the commonest of each class."""
    words = np.arange(len(exchange.class_of))
    commonest = np.full(len(exchange.partition.sizes), len(words))
    np.minimum.at(commonest, exchange.class_of, words)
    return np.flatnonzero((exchange.class_of != UNASSIGNED) & (words != commonest[exchange.class_of]))


def _draw(words: Ints, weights: Floats, count: int, random: np.random.Generator) -> Ints:
    """Draw up to `count` distinct words, with chances in proportion to their weights."""
    return random.choice(words, min(count, len(words)), replace=False, p=weights / weights.sum())


def _cheapest_merges(exchange: Exchange, classes: Ints) -> list[tuple[int, int]]:
    """Pair each class with the one that it would best join. List each pair once, cheapest first."""
    exchange.take_snapshot(prior_weight=0.0)
    merges = Moves.of(classes)
    exchange.find_merges(merges)
    pairs = np.sort(np.column_stack([classes, merges.targets]))[np.argsort(-merges.bonuses, kind="stable")]
    return list(dict.fromkeys(map(tuple, pairs.tolist())))
