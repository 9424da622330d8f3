"""This module clusters two languages into one set of classes, given which of their words are linked.

The search raises the sum of both sides' log-likelihoods and of the pulls of all the links whose two words
are in one class. It clusters one side alone, carries those classes over the links, and then anneals the
two sides in turn.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from wordkin.classes.options import Pull
from wordkin.classes.word_classes import WordClasses
from wordkin.clustering.exchange.link_prior import LinkedExchange
from wordkin.clustering.exchange.screening import Noise
from wordkin.clustering.exchange.search import SIZE_PRIOR_WEIGHT
from wordkin.clustering.exchange.sweeps import GREEDY, WordBlock
from wordkin.clustering.induction import induce_classes
from wordkin.clustering.job import Grouping, Job, check_class_limit
from wordkin.clustering.numbering import numbered_classes
from wordkin.clustering.tables import FIRST_CLASS, UNASSIGNED
from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError
from wordkin.core.options import default_of
from wordkin.core.progress import Progress
from wordkin.counting.counts import Counts

WordLinks = Mapping[tuple[str, str], float]
"""This gives a weight, such as a count of links, to pairs of a source word and a target word."""

_FIRST_TEMPERATURE = 1.5
_ANNEALED_ROUNDS, _GREEDY_ROUNDS = 20, 5


class _NumberedLinks(NamedTuple):
    """These are links between words that are to get classes, by the words' numbers in their counts."""

    ends: tuple[Ints, Ints]
    """These are the source words and the target words."""
    weights: Floats


def cluster_bilingually(
    source: Counts, target: Counts, links: WordLinks, classes: int, job: Job, pull: float = default_of(Pull)
) -> tuple[WordClasses, WordClasses]:
    """Put the words of two languages in up to `classes` classes, whose numbers mean the same in both.

    Only the ratios of the links' weights matter, and a link to a word that the counts lack is passed over.
    The classes are numbered in the order of their commonest source words. A class may have words on one
    side only, and those with no source word come last.
    """
    check_class_limit(classes)
    counts = source, target
    numbered = _numbered_links(links, source, target)
    pulls = pull * _linked_tokens(numbered, counts)
    sides = [LinkedExchange(own, classes, job.workers) for own in counts]
    for own, other in (0, 1), (1, 0):
        sides[own].link(numbered.ends[own], numbered.ends[other], pulls, sides[other].class_of)

    # The side with more tokens for each of its words has the more reliable classes, so it leads.
    leader, follower = sorted(range(2), key=lambda side: -_tokens_per_word(counts[side]))
    _cluster_alone(sides[leader], counts[leader], classes, job)
    partner_classes = sides[leader].class_of[numbered.ends[leader]].astype(np.int64)
    _project(sides[follower], numbered.ends[follower], partner_classes, numbered.weights)
    _anneal_in_turn([sides[follower], sides[leader]], job)

    numbers = _numbered_by_appearance(np.concatenate([side.class_of for side in sides]))
    source_classes, target_classes = (
        numbered_classes(own, Grouping(class_of, model_perplexity=side.perplexity), keep_ids=True)
        for own, side, class_of in zip(counts, sides, np.split(numbers, [len(source.words)]), strict=True)
    )
    return source_classes, target_classes


def share_in_one_class(links: WordLinks, source: Mapping[str, int], target: Mapping[str, int]) -> float:
    """Give the share of the links' weight that joins words of one class. A word with no class joins none."""
    joined = (
        weight
        for (word, translation), weight in links.items()
        if word in source and source[word] == target.get(translation)
    )
    return math.fsum(joined) / math.fsum(links.values())


def _numbered_links(links: WordLinks, source: Counts, target: Counts) -> _NumberedLinks:
    """Look up the words of the links, and sort those so that the order of the table changes nothing."""
    if not all(0 <= weight < math.inf for weight in links.values()):
        raise InputError("A link's weight is negative or not finite. Give counts or probabilities.")
    of_source, of_target = ({word: n for n, word in enumerate(side.words)} for side in (source, target))
    rows = sorted(
        (of_source[word], of_target[translation], weight)
        for (word, translation), weight in links.items()
        if weight and word in of_source and translation in of_target
    )
    if not rows:
        raise InputError(
            "No link joins two words that are to get classes, so the languages can share none. "
            "Give more pairs of sentences, or lower `min_count`."
        )
    sources, targets, weights = zip(*rows, strict=True)
    return _NumberedLinks(
        (np.array(sources, np.int64), np.array(targets, np.int64)), np.array(weights, float)
    )


def _linked_tokens(links: _NumberedLinks, counts: tuple[Counts, Counts]) -> Floats:
    """Estimate how many tokens each link stands for, so that a pull means the same with any amount of text.

    The weights are scaled to sum to the length of the shorter side. They are then cut so that no word's sum
    is above its count, or one doubtful link would outweigh all the neighbours of a rare word.
    """
    tokens: Floats = links.weights / links.weights.sum() * min(side.tokens for side in counts)
    of_source, of_target = (
        side.frequencies[words] / np.bincount(words, tokens)[words]
        for side, words in zip(counts, links.ends, strict=True)
    )
    tokens *= np.minimum(of_source, of_target).clip(max=1)
    return tokens


def _tokens_per_word(counts: Counts) -> float:
    return counts.tokens / (len(counts.words) + counts.rare_words)


def _cluster_alone(side: LinkedExchange, counts: Counts, classes: int, job: Job) -> None:
    """Give a side the classes that ordinary clustering finds for it."""
    ids = induce_classes(counts, min(classes, len(counts.words)), job)
    side.move(np.arange(len(ids)), FIRST_CLASS + _numbered_by_appearance(ids))


def _project(side: LinkedExchange, words: Ints, partner_classes: Ints, weights: Floats) -> None:
    """Put each linked word in the class that has most of its links, and place the rest by their contexts."""
    choices, choice_of_link = np.unique(
        np.column_stack([words, partner_classes]), axis=0, return_inverse=True
    )
    votes = np.bincount(choice_of_link, weights)
    ranked = choices[np.argsort(-votes, kind="stable")]
    linked, best = np.unique(ranked[:, 0], return_index=True)
    side.move(linked, ranked[best, 1])
    unlinked = np.flatnonzero(side.class_of == UNASSIGNED)
    _sweep(side, side.split_into_blocks(unlinked), GREEDY, SIZE_PRIOR_WEIGHT)


def _anneal_in_turn(sides: list[LinkedExchange], job: Job) -> None:
    """Sweep each side once in every round, at a temperature that falls to 0."""
    random = np.random.default_rng(job.seed)
    blocks = [side.split_into_blocks(np.arange(len(side.class_of))) for side in sides]
    cooling = np.linspace(_FIRST_TEMPERATURE, 0, _ANNEALED_ROUNDS, endpoint=False).tolist()
    temperatures = cooling + [0.0] * _GREEDY_ROUNDS
    for done, temperature in enumerate(temperatures):
        job.progress(Progress("Sharing classes", done / len(temperatures), f"round {done + 1}"))
        prior_weight = SIZE_PRIOR_WEIGHT if temperature else 0.0
        for side, own_blocks in zip(sides, blocks, strict=True):
            _sweep(side, own_blocks, Noise(temperature, int(random.integers(2**63))), prior_weight)


def _sweep(side: LinkedExchange, blocks: list[WordBlock], noise: Noise, prior_weight: float) -> None:
    """Sweep over some blocks and leave no move pending, since the other side reads these classes next."""
    for block in blocks:
        side.sweep_block(block, noise, prior_weight)
    side.make_pending_moves()


def _numbered_by_appearance(ids: Ints) -> Ints:
    """Number the classes of some words from 0, in the order of their first words."""
    _, firsts, indexes = np.unique(ids, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[indexes]
