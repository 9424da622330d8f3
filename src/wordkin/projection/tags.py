"""Carrying tags over links. The votes of all of a word's links decide which tags it may have.

Each word has a distribution over tags, whose prior comes from the other words that end as it does. A vote is
judged by the word's other votes and by that prior, so one wrong link seldom decides the tag of a rare word.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.decoding import TokenLinks
from wordkin.alignment.token_links import one_to_one
from wordkin.core.arrays import Floats, Ints, UInt32s
from wordkin.projection.evidence import TagEvidence
from wordkin.text.columns import NO_VALUE, Column, column_of, numbered

_ROUNDS, _STEPS_IN_A_ROUND = 4, 3
_LONGEST_ENDING, _ENDING_SMOOTHING = 4, 3.0
_SURE_IF_LINKED, _SURE_IF_UNLINKED = 0.6, 0.9
"""A token gets its likeliest tag only if that has this probability."""


class Votes(NamedTuple):
    """A row of these is all the links of one word that have one kind of evidence."""

    words: Ints
    weights: Floats
    likelihoods: Floats
    """Each row has the likelihood of its evidence under each tag."""


def project_tags(
    words: Column, links: TokenLinks, evidence: TagEvidence, labelled: tuple[Column, Column] | None = None
) -> Column:
    """Give the target's tokens their tags, or `NO_VALUE`. `labelled` has some words with their right tags."""
    sources, targets, posteriors = one_to_one(links)
    kinds = len(evidence.fits)
    pairs = words.numbers[targets].astype(np.int64) * kinds + evidence.kinds[sources]
    pairs, rows = np.unique(pairs, return_inverse=True)
    weights = np.bincount(rows, posteriors).astype(np.float64)
    votes = Votes(pairs // kinds, weights, evidence.likelihoods[pairs % kinds])
    of_words, of_votes = _fit(words.values, votes)

    names, numbers = [*evidence.tags, NO_VALUE], _sure_tags(of_words, _SURE_IF_UNLINKED)[words.numbers]
    numbers[targets] = _sure_tags(of_votes, _SURE_IF_LINKED)[rows]
    tags = Column(names, numbers)
    return (tags if labelled is None else _overruled(tags, words, *labelled)).renumbered()


def _fit(words: Sequence[str], votes: Votes) -> tuple[Floats, Floats]:
    """Find the probability of each tag for each word, and for the tokens of each row of votes."""
    endings, tags = _ending_groups(words), votes.likelihoods.shape[1]
    priors, of_votes = np.full((len(words), tags), 1 / tags), _normalised(votes.likelihoods)
    for _ in range(_ROUNDS):
        for _ in range(_STEPS_IN_A_ROUND):
            of_votes = reconsidered(votes, of_votes, priors)
        counts = _sums_by(votes.words, of_votes * votes.weights[:, None], len(words))
        totals = counts.sum(axis=1, keepdims=True)
        priors = _by_endings(counts / np.maximum(totals, 1), endings)  # A word counts once at most.
    return _normalised(counts + priors), of_votes


def reconsidered(votes: Votes, of_votes: Floats, priors: Floats) -> Floats:
    """Apply Bayes' rule to one token of each row, with its word's prior and the tags of its other tokens."""
    counts = _sums_by(votes.words, of_votes * votes.weights[:, None], len(priors))
    others = np.maximum(counts[votes.words] - of_votes * np.minimum(votes.weights, 1)[:, None], 0)
    return _normalised((others + priors[votes.words]) * votes.likelihoods)


def _sure_tags(probabilities: Floats, least: float) -> UInt32s:
    """Give each row its likeliest tag or, if that is not likely enough, the number after the last tag's."""
    best = np.where(probabilities.max(axis=1) > least, probabilities.argmax(axis=1), probabilities.shape[1])
    numbers: UInt32s = best.astype(np.uint32)
    return numbers


def _sums_by(groups: Ints | UInt32s, rows: Floats, size: int = 0) -> Floats:
    return np.column_stack([np.bincount(groups, column, size) for column in rows.T])


def _normalised(rows: Floats) -> Floats:
    shares: Floats = rows / rows.sum(axis=1, keepdims=True)
    return shares


def _ending_groups(words: Sequence[str]) -> list[UInt32s]:
    """Group words by their kind of characters, and then by ever longer endings too."""
    kinds = [(any(map(str.isalpha, word)), any(map(str.isdigit, word)), word[0].isupper()) for word in words]
    groups = []
    for length in range(_LONGEST_ENDING + 1):
        endings = (f" {word}"[max(len(word) + 1 - length, 0) :] for word in words)
        _, numbers = numbered(zip(kinds, endings, strict=True))
        groups.append(numbers)
    return groups


def _by_endings(counts: Floats, endings: Sequence[UInt32s]) -> Floats:
    """Guess each word's tags from those of the other words in its groups, backing off to shorter endings."""
    overall = counts.sum(axis=0) + 1
    guesses: Floats = overall / overall.sum()
    for groups in endings:
        others = np.maximum(_sums_by(groups, counts)[groups] - counts, 0)
        guesses = (others + _ENDING_SMOOTHING * guesses) / (
            others.sum(axis=1, keepdims=True) + _ENDING_SMOOTHING
        )
    return guesses


def _overruled(tags: Column, words: Column, known_words: Column, known_tags: Column) -> Column:
    """Limit each word that a person has labelled to the tags that they gave it."""
    given = defaultdict[str, set[str]](set)
    for word, tag in zip(known_words.tolist(), known_tags.tolist(), strict=True):
        if tag != NO_VALUE:
            given[word].add(tag)

    def allowed(word: str, tag: str) -> str:
        if word not in given or tag in given[word]:
            return tag
        return next(iter(given[word])) if len(given[word]) == 1 else NO_VALUE

    return column_of(map(allowed, words.tolist(), tags.tolist()))
