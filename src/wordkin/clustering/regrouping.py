"""Opening and merging whole classes, which no sequence of good single moves can do."""

from functools import partial

import numpy as np

from wordkin.clustering.contexts import Contexts, Graph, clear, gather_class, gather_word
from wordkin.clustering.exchange import Exchange
from wordkin.clustering.screening import BATCH, Batch, enlist, score_classes, take
from wordkin.clustering.snapshot import Snapshot
from wordkin.clustering.tables import FIRST_CLASS, HELD, Moves, Tables, exact_gain
from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.core.kernel import inline, kernel
from wordkin.core.lanes import WIDTH, argmax

_CHANCE_GAIN = 1.5
"""Nats per context that a word gains in a class of its own even if it fitted well where it was."""
_MOST_PARTNERS = 6


def open_classes(exchange: Exchange, wanted: int, random: np.random.Generator) -> None:
    """Start new classes, up to `wanted` in all, each from one word.

    As in k-means++, a word's chance follows how badly it fits its class. That is measured on a sample.
    """
    exchange.finish()
    free = _free_words(exchange)
    new = min(wanted - len(exchange.classes_in_use()), len(free))
    if new > 0:
        empty = FIRST_CLASS + np.flatnonzero(exchange.tables.members[FIRST_CLASS:] == 0)
        weights = np.sqrt(exchange.graph.frequencies)
        sample = _draw(free, weights[free], 8 * new + 100, random)
        misfits = np.maximum(_misfits(exchange, sample, empty[0]), 1e-3)
        exchange.move(_draw(sample, misfits / weights[sample], new, random), empty[:new])


def merge_classes(exchange: Exchange, wanted: int) -> None:
    """Merge the pairs of classes that lose the least likelihood, until `wanted` classes remain."""
    exchange.finish()
    sizes, candidates = exchange.tables.sizes, exchange.classes_in_use()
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
    """The placed words, but for the commonest of each class."""
    words = np.arange(len(exchange.class_of))
    commonest = np.full(len(exchange.tables.sizes), len(words))
    np.minimum.at(commonest, exchange.class_of, words)
    return np.flatnonzero((exchange.class_of != HELD) & (words != commonest[exchange.class_of]))


def _draw(words: Ints, weights: Floats, count: int, random: np.random.Generator) -> Ints:
    return random.choice(words, min(count, len(words)), replace=False, p=weights / weights.sum())


def _misfits(exchange: Exchange, words: Ints, empty_class: int) -> Floats:
    misfits = np.empty(len(words))

    def measure(part: slice) -> None:
        alone = Moves(words[part], np.full(len(words[part]), empty_class, np.uint16), misfits[part])
        _measure_misfits(exchange.graph, exchange.tables, alone, exchange.batch().contexts)

    exchange.workers.run([partial(measure, part) for part in exchange.parts(exchange.costs[words])])
    return misfits


def _cheapest_merges(exchange: Exchange, classes: Ints) -> list[tuple[int, int]]:
    """Pair each class with the one that it would best join. List each pair once, cheapest first."""
    exchange.take_snapshot(pull=0.0)
    partners, gains = np.empty(len(classes), np.uint16), np.empty(len(classes))

    def find(part: slice) -> None:
        share = Moves(classes[part], partners[part], gains[part])
        _find_partners(exchange.tables, exchange.snapshot, share, exchange.batch())

    costs = np.full(len(classes), exchange.snapshot.rows.size // WIDTH + 16 * len(exchange.tables.sizes))
    exchange.workers.run([partial(find, part) for part in exchange.parts(costs)])
    pairs = np.sort(np.column_stack([classes, partners]))[np.argsort(-gains, kind="stable")]
    return list(dict.fromkeys(map(tuple, pairs.tolist())))


@kernel
def _measure_misfits(graph: Graph, tables: Tables, moves: Moves, contexts: Contexts) -> None:
    """Set each bonus to what the move would gain beyond chance."""
    for i in range(len(moves.words)):
        mover = gather_word(graph, tables.class_of, moves.words[i], contexts)
        gain = exact_gain(tables, contexts, mover, moves.targets[i])
        moves.bonuses[i] = gain - _CHANCE_GAIN * mover.breadth
        clear(contexts, mover)


@kernel
def _find_partners(tables: Tables, snapshot: Snapshot, merges: Moves, batch: Batch) -> None:
    """The movers are whole classes. Set each one's target, and its bonus to the exact gain."""
    for first in range(0, len(merges.words), BATCH):
        classes = merges.words[first : first + BATCH]
        for m in range(len(classes)):
            enlist(batch, m, gather_class(tables.bigrams, classes[m], batch.contexts))
        score_classes(snapshot, batch, len(classes))
        for m in range(len(classes)):
            partner, gain = _best_partner(tables, classes[m], batch.scores[m], batch.contexts)
            merges.targets[first + m], merges.bonuses[first + m] = partner, gain


@inline
def _best_partner(tables: Tables, number: int, scores: Float32s, contexts: Contexts) -> tuple[int, float]:
    mover, staying = gather_class(tables.bigrams, number, contexts), take(scores, number)
    # Screening takes the four cells within a pair one by one, and so underrates the partners of a
    # class that follows itself, by up to 2 ln 2 for each time that it does.
    unseen_gain = 1.4 * tables.bigrams[number, number]
    best, best_gain = number, -np.inf
    for _ in range(_MOST_PARTNERS):
        partner = argmax(scores)
        if take(scores, partner) - staying + unseen_gain <= best_gain:
            break
        gain = exact_gain(tables, contexts, mover, partner)
        if gain > best_gain:
            best, best_gain = partner, gain
    clear(contexts, mover)
    return best, best_gain
