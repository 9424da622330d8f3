"""The link prior pulls a word toward the classes of the words that it is linked to in another language.

A word w gains the sum of pull(w, v) over its partners v that are in its class. The other language's classes
stand still while this one's words move, so what a move gains by the prior is known exactly in screening.
"""

from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import NeighbourGraph, build_graph, gather_word
from wordkin.clustering.exchange.screening import Noise, ScreeningBatch, choose_move, score_movers
from wordkin.clustering.exchange.snapshot import Snapshot
from wordkin.clustering.exchange.two_sided import TwoSided, add_to_batch
from wordkin.clustering.tables import FIRST_CLASS, Moves
from wordkin.core.arrays import Float32s, Floats, Ints, UInt16s
from wordkin.core.threads import Workers
from wordkin.counting.counts import Counts
from wordkin.kernels.decorators import inline, kernel


class LinkPrior(NamedTuple):
    """These are the links of one language as adjacency lists: word w's lie at starts[w]:starts[w + 1]."""

    starts: Ints
    partners: Ints
    pulls: Floats
    """The word gains so many nats by being in that partner's class."""
    partner_classes: UInt16s
    """This is the class of each word of the other language. It is that side's own array, and not a copy."""


class LinkedExchange(TwoSided):
    """This is the exchange algorithm for one of two languages. Call `link` before the first sweep.

    A class may be needed by the other language alone. So here a word may leave a class empty, or enter an
    empty one.
    """

    prior: LinkPrior

    def __init__(self, counts: Counts, classes: int, workers: Workers) -> None:
        graph = build_graph(counts.bigrams, counts.frequencies, workers)
        super().__init__(counts, graph, classes, workers, spelling=False)

    def link(self, words: Ints, partners: Ints, pulls: Floats, partner_classes: UInt16s) -> None:
        """Pull each of some words toward the class of a partner. A word may be listed several times."""
        order = words.argsort(kind="stable")
        starts = words[order].searchsorted(np.arange(len(self.class_of) + 1))
        self.prior = LinkPrior(starts, partners[order], pulls[order], partner_classes)

    def take_snapshot(self, prior_weight: float) -> None:
        super().take_snapshot(prior_weight)
        empty = FIRST_CLASS + np.flatnonzero(self.partition.members[FIRST_CLASS:] == 0)
        self.snapshot.size_priors[empty] = 0  # It attracts as a class of one word does.

    def _make_moves(self, moves: Moves, fewest_members: int) -> float:
        return super()._make_moves(moves, fewest_members=0)

    def _propose(self, noise: Noise, moves: Moves) -> None:
        _propose_linked_moves(self.graph, self.snapshot, self.prior, noise, moves, self.batch())


@kernel
def _propose_linked_moves(
    graph: NeighbourGraph,
    snapshot: Snapshot,
    prior: LinkPrior,
    noise: Noise,
    moves: Moves,
    batch: ScreeningBatch,
) -> None:
    """Fill in each word's target, and a bonus that includes what the move gains by the prior."""
    for first in range(0, len(moves.words), len(batch.homes)):
        words = moves.words[first : first + len(batch.homes)]
        for m in range(len(words)):
            add_to_batch(batch, m, gather_word(graph, snapshot.class_of, words[m], batch.contexts))
        score_movers(snapshot, batch, len(words))
        for m in range(len(words)):
            _add_pulls(prior, words[m], batch.scores[m])
            target, bonus = choose_move(snapshot, noise, batch, m, words[m])
            gain = _pull_toward(prior, words[m], target) - _pull_toward(prior, words[m], batch.homes[m])
            moves.targets[first + m], moves.bonuses[first + m] = target, bonus + gain


@inline
def _add_pulls(prior: LinkPrior, word: int, scores: Float32s) -> None:
    """Add to the score of each class the word's pull toward it."""
    for link in range(prior.starts[word], prior.starts[word + 1]):
        scores[prior.partner_classes[prior.partners[link]]] += prior.pulls[link]


@inline
def _pull_toward(prior: LinkPrior, word: int, number: int) -> float:
    """Sum the pulls of the word's partners in one class."""
    total = 0.0
    for link in range(prior.starts[word], prior.starts[word + 1]):
        if prior.partner_classes[prior.partners[link]] == number:
            total += prior.pulls[link]
    return total
