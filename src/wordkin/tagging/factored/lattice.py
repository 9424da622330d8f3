"""The lattice of a factored CRF, which has only a few candidates at each token."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.loglinear.chain import START
from wordkin.loglinear.features import Features, scores_of
from wordkin.loglinear.rows import zero_rows
from wordkin.tagging.factored.chain import best_tags, candidate_marginals, empty_marginals, factored_chain
from wordkin.tagging.factored.pruning import MOST_CANDIDATES, Candidates
from wordkin.tagging.lattice import Lattice


class PrunedLattice(NamedTuple):
    """The candidates of the tokens of some sentences, and what scores the transitions between them."""

    candidates: Candidates
    starts: Ints
    tag_parts: Features
    transitions: Float32s

    def pin(self, tokens: Ints, tag: int) -> None:
        """Leave some tokens with just one candidate."""
        counts, tags, scores = self.candidates
        counts[tokens], tags[tokens, 0], scores[tokens, 0] = 1, tag, 0

    def best_tags(self) -> Ints:
        """Find each token's tag on the best path through its sentence."""
        return best_tags(factored_chain(self.tag_parts, self.transitions), self.candidates, self.starts)

    def probabilities(self) -> Floats:
        """Work out the marginal probability of every tag, in a row for each token. A pruned tag has none."""
        chain = factored_chain(self.tag_parts, self.transitions)
        work = empty_marginals(int(np.diff(self.starts).max(initial=0)))
        result = np.zeros((self.starts[-1], len(self.tag_parts.starts) - 1))
        for start, candidates, (tokens, places) in self._sentences():
            candidate_marginals(chain, candidates, len(candidates.counts), work)
            result[start + tokens, candidates.tags[tokens, places]] = work.single[tokens, places]
        return result.clip(max=1, out=result)

    def plain_lattices(self) -> Iterator[tuple[Lattice, Ints]]:
        """Yield each sentence as a plain lattice, with the tag of each of its states."""
        onward = scores_of(self.tag_parts, self.transitions)
        for _, candidates, (tokens, places) in self._sentences():
            tags, states = np.unique(candidates.tags[tokens, places], return_inverse=True)
            size = max(len(tags), 1)
            scores, transitions = zero_rows(len(candidates.counts), size), zero_rows(size + 2, size)
            scores[:], transitions[:, size:] = -np.inf, -np.inf
            scores[tokens, states] = candidates.scores[tokens, places]
            starts, parts, _ = self.tag_parts
            from_tags = onward[tags]
            for state, tag in enumerate(tags.tolist()):
                transitions[:START, state] = from_tags[:, parts[starts[tag] : starts[tag + 1]]].sum(axis=1)
            yield Lattice(scores, np.array([0, len(scores)]), transitions), tags

    def _sentences(self) -> Iterator[tuple[int, Candidates, tuple[Ints, ...]]]:
        """Yield each sentence's start, its candidates, and the indices of the cells that those fill."""
        for start, stop in pairwise(self.starts.tolist()):
            own = Candidates._make(array[start:stop] for array in self.candidates)
            yield start, own, np.nonzero(np.arange(MOST_CANDIDATES) < own.counts[:, None])
