"""Drawing words from a model without working out the probability of each."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import mul
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Floats
from wordkin.lm.mixture import probabilities
from wordkin.lm.stepping import Contexts, State, Stepper, state_after
from wordkin.lm.symbols import BOUNDARY

_MAX_REJECTIONS = 100


def sample_sentences(
    steppers: Sequence[Stepper], weights: Sequence[float], start: State, seed: int, max_words: int
) -> Iterator[list[int]]:
    """Yield sentences without end. Each word comes from one of the models, which is picked by weight."""
    random = Random(seed)
    samplers = [_WordSampler(stepper, random) for stepper in steppers]
    while True:
        state, sentence = start, list[int]()
        while len(sentence) < max_words:
            (model,) = random.choices(range(len(samplers)), weights)
            if (word := samplers[model].draw(state[model])) == BOUNDARY:
                break
            sentence.append(word)
            state = state_after(steppers, state, word)
        yield sentence


class _WordSampler:
    """A sampler draws words from one model of a mixture, by rejection sampling."""

    def __init__(self, stepper: Stepper, random: Random) -> None:
        self._stepper, self._random = stepper, random
        self._ngrams, target_of = stepper.component.ngrams, stepper.component.view.target_of
        self._running_sums = lru_cache(1 << 14)(self._sum_events)
        self._by_target = target_of.argsort(kind="stable")
        self._starts = _edges(np.bincount(target_of))
        self._emitted = _edges(probabilities(stepper.component.emissions[self._by_target]))

    def draw(self, contexts: Contexts) -> int:
        """Pick a context and one of its events. Start again if a longer context has that event too."""
        nodes = [*reversed(contexts), 0]
        backoffs = (10 ** float(self._ngrams.backoffs[node]) for node in nodes[:-1])
        weights = accumulate(backoffs, mul, initial=1)  # Each context is reached by backing off to it.
        masses = [weight * self._running_sums(node)[-1] for weight, node in zip(weights, nodes, strict=True)]
        for _ in range(_MAX_REJECTIONS):
            (place,) = self._random.choices(range(len(nodes)), masses)
            first_event = self._stepper.events.span(nodes[place]).start
            event = first_event + self._pick(self._running_sums(nodes[place]))
            target = int(self._ngrams.events.symbols[event])
            if not any(self._stepper.events.find(node, target) for node in nodes[:place]):
                return self._word_of(target)
        # Only another tool's large back-offs make so many rejections likely.
        return self._pick(_edges(self._stepper.distribution(contexts)))

    def _sum_events(self, node: int) -> Floats:
        return _edges(probabilities(self._ngrams.log_probs[self._stepper.events.span(node)]))

    def _word_of(self, target: int) -> int:
        """Draw one of the words that have this target, by its emission probability."""
        start = self._starts[target]
        return int(self._by_target[start + self._pick(self._emitted[start : self._starts[target + 1] + 1])])

    def _pick(self, edges: Floats) -> int:
        """Draw one of the intervals between rising edges, in proportion to its length."""
        point = self._random.uniform(edges[0], edges[-1])
        return int(edges[1:-1].searchsorted(point, "right"))


def _edges(lengths: NDArray[Any]) -> NDArray[Any]:
    """Lay intervals end to end from 0, and list their edges."""
    return np.append(0, lengths.cumsum())
