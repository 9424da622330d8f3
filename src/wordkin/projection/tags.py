"""Carrying tags over links. The votes of all of a word's links decide which tags it may have.

Each word has a distribution over tags, which EM fits to its votes. Its prior comes from the other words that
end as it does, so one wrong link seldom decides the tag of a rare word.
"""

from collections.abc import Sequence

import numpy as np

from wordkin.alignment.decoding import TokenLinks
from wordkin.alignment.token_links import one_to_one
from wordkin.core.arrays import Floats, UInt32s
from wordkin.projection.evidence import TagEvidence
from wordkin.text.columns import NO_VALUE, Column, joined_columns, numbered

_ROUNDS, _STEPS_IN_A_ROUND = 4, 3
_LONGEST_ENDING, _ENDING_SMOOTHING = 4, 3.0
_SURE_IF_LINKED, _SURE_IF_UNLINKED = 0.6, 0.9
"""A token gets its likeliest tag only if that has this probability."""
_VOTES_AGAINST_LABELS = 0.2
"""Beside a word's tokens that a person has labelled, all its votes together count as this many."""
_TOKENS_AT_ONCE = 1 << 16


def project_tags(
    words: Column, links: TokenLinks, evidence: TagEvidence, labelled: tuple[Column, Column] | None = None
) -> Column:
    """Give the target's tokens their tags, or `NO_VALUE`. `labelled` has some words with their right tags."""
    sources, targets, posteriors = one_to_one(links)
    likelihoods = evidence.likelihoods
    votes = np.zeros((len(words.values), len(likelihoods)))
    np.add.at(votes, (words.numbers[targets], evidence.kinds[sources]), posteriors)
    of_words = tag_distributions(words.values, votes, likelihoods)
    if labelled:
        of_words = _with_labels(of_words, words.values, evidence.tags, *labelled)

    kinds = np.full(len(words.numbers), len(likelihoods))
    kinds[targets] = evidence.kinds[sources]
    likelihoods = np.vstack([likelihoods, np.ones(len(evidence.tags))])  # The last kind is having no link.
    numbers = np.empty(len(kinds), np.uint32)
    for start in range(0, len(kinds), _TOKENS_AT_ONCE):
        part = slice(start, start + _TOKENS_AT_ONCE)
        joint = of_words[words.numbers[part]] * likelihoods[kinds[part]]
        least = np.where(kinds[part] < len(likelihoods) - 1, _SURE_IF_LINKED, _SURE_IF_UNLINKED)
        is_sure = joint.max(axis=1) > least * joint.sum(axis=1)
        numbers[part] = np.where(is_sure, joint.argmax(axis=1), len(evidence.tags))
    return Column([*evidence.tags, NO_VALUE], numbers).renumbered()


def tag_distributions(words: Sequence[str], votes: Floats, likelihoods: Floats) -> Floats:
    """Fit each word's distribution over tags, from its votes for each kind of evidence."""
    endings, totals = _ending_groups(words), votes.sum(axis=1, keepdims=True)
    distributions = priors = np.full((len(words), likelihoods.shape[1]), 1 / likelihoods.shape[1])
    for _ in range(_ROUNDS):
        for _ in range(_STEPS_IN_A_ROUND):
            counts = expected_tags(distributions, votes, likelihoods)
            distributions = (counts + priors) / (totals + 1)
        priors = _by_endings(counts / np.maximum(totals, 1), endings)  # A word counts once at most.
    return distributions


def expected_tags(distributions: Floats, votes: Floats, likelihoods: Floats) -> Floats:
    """Share each word's votes among the tags, by the probability that each gave rise to them."""
    of_kinds = np.einsum("wt,kt->wk", distributions, likelihoods)
    counts: Floats = distributions * np.einsum("wk,kt->wt", votes / of_kinds, likelihoods)
    return counts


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
        totals = np.column_stack([np.bincount(groups, column) for column in counts.T])
        others = np.maximum(totals[groups] - counts, 0)
        guesses = (others + _ENDING_SMOOTHING * guesses) / (
            others.sum(axis=1, keepdims=True) + _ENDING_SMOOTHING
        )
    return guesses


def _with_labels(
    distributions: Floats, words: Sequence[str], tags: Sequence[str], known_words: Column, known_tags: Column
) -> Floats:
    """Let the tags that a person has given some words overrule their votes."""
    rows, columns = _places_among(words, known_words), _places_among(tags, known_tags)
    is_usable = (rows < len(words)) & (columns < len(tags))
    counts = _VOTES_AGAINST_LABELS * distributions
    np.add.at(counts, (rows[is_usable], columns[is_usable]), 1)
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares


def _places_among(values: Sequence[str], column: Column) -> UInt32s:
    """Number a column's tokens by their places among some values. Any others get higher numbers."""
    return joined_columns([Column(values, np.zeros(0, np.uint32)), column]).numbers
