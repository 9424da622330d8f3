"""Listing a tagger's mistakes: wrong labels, or wrong entities."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.core.mistakes import Mistake, most_confident
from wordkin.tagging.entity_pairs import EntityPair, entity_pairs
from wordkin.tagging.factored.lattice import PrunedLattice
from wordkin.tagging.lattice import Lattice, best_paths, marginals, steps_back
from wordkin.tagging.reading import LabelledTokens
from wordkin.tagging.trained import AnyLattice, TrainedTagger
from wordkin.text.columns import Column, Sentences, are_equal
from wordkin.text.origins import located, words_between

_NO_ENTITY = "O"


def label_mistakes(
    gold: LabelledTokens, predicted: Column, confidences: Floats, top: int | None
) -> list[Mistake]:
    """List the words whose predicted label is not the right one, by that label's marginal probability."""
    assert gold.labels is not None
    assert gold.origins is not None
    wrong = np.flatnonzero(gold.is_labelled() & ~are_equal(gold.labels, predicted))
    mistakes = []
    for token in wrong[most_confident(confidences[wrong], top)].tolist():
        right, found = (labels.values[labels.numbers[token]] for labels in (gold.labels, predicted))
        mistake = Mistake("label", right, found, float(confidences[token]), text="")
        mistakes.append(located(mistake, gold.tokens.sentences, gold.origins, token, token + 1))
    return mistakes


def entity_mistakes(
    tagger: TrainedTagger, gold: LabelledTokens, predicted: Column, top: int | None
) -> list[Mistake]:
    """List the true entities that were not found as they are, and the predicted ones that touch none.

    A mistake's probability is that of the predicted labels of all the words that it involves.
    """
    assert gold.labels is not None
    assert gold.origins is not None
    sentences, path = gold.tokens.sentences, _BestPath.of(tagger.lattices(gold.tokens))
    wrong = [pair for pair in entity_pairs(gold.labels, predicted, sentences.starts) if pair.mistake]
    probabilities = [
        path.probability(min(each.start for each in pair.spans), max(each.stop for each in pair.spans))
        for pair in wrong
    ]
    mistakes = []
    for place in most_confident(probabilities, top):
        pair = wrong[place]
        assert pair.mistake is not None
        right = pair.true.type if pair.true else _NO_ENTITY
        mistake = Mistake(pair.mistake, right, _predicted(pair, sentences), probabilities[place], text="")
        shown = pair.spans[0]
        mistakes.append(located(mistake, sentences, gold.origins, shown.start, shown.stop))
    return mistakes


def _predicted(pair: EntityPair, sentences: Sentences) -> str:
    """Write what was predicted: a type, or with a wrong boundary each entity's type and words."""
    if pair.mistake != "boundary":
        return pair.found[0].type if pair.found else _NO_ENTITY
    return " + ".join(
        f"{each.type} ({words_between(sentences, each.start, each.stop)})" for each in pair.found
    )


class _BestPath(NamedTuple):
    """This gives the probability of any stretch of the best path through a lattice."""

    own: Floats
    """This is the marginal probability of each token's state."""
    steps: Floats
    """This is the probability of the state before each token's, given the token's own."""

    @staticmethod
    def of(lattices: Iterable[AnyLattice]) -> "_BestPath":
        own, steps = zip(*chain.from_iterable(map(_along_best_paths, lattices)), strict=True)
        return _BestPath(np.concatenate(own), np.concatenate(steps))

    def probability(self, start: int, stop: int) -> float:
        """Work out P(y[start:stop]). The states are a Markov chain, when read backwards too."""
        return float(self.own[stop - 1] * self.steps[start + 1 : stop].prod())


def _along_best_paths(lattice: AnyLattice) -> Iterator[tuple[Floats, Floats]]:
    """Yield the fields of a `_BestPath`, for the whole lattice or for each sentence of a pruned one."""
    parts: Iterable[Lattice]
    if isinstance(lattice, PrunedLattice):
        parts = (sentence for sentence, _ in lattice.plain_lattices())
    else:
        parts = [lattice]
    for part in parts:
        path = best_paths(part)
        yield marginals(part).probabilities[np.arange(len(path)), path], steps_back(part, path)
