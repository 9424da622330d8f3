"""Carrying entities over links, each as one whole span."""

from typing import NamedTuple

import numpy as np

from wordkin.alignment.decoding import TokenLinks
from wordkin.core.arrays import Bools, Ints
from wordkin.text.columns import NO_VALUE, Column, Sentences, column_of, starts_of
from wordkin.text.entities import (
    BEGIN,
    END,
    INSIDE,
    OUTSIDE,
    SINGLE,
    Spans,
    letters_for,
    role_of,
    spans_of,
    with_letter,
)

_NONE = -1
_MOST_ADDED_WORDS = 2
"""A span may have so many more words than its source that are linked to none of it, such as "de"."""
_DOUBTFUL_SHARE = 0.4
"""A word that is in an entity in more than this share of its links is never taught as being outside one."""


class ProjectedEntities(NamedTuple):
    """These are the labels of the target's tokens, and how many of the source's entities they stand for."""

    labels: Column
    found: int
    arrived: int


def project_entities(
    source_labels: Column, source_starts: Ints, target: Sentences, links: TokenLinks
) -> ProjectedEntities:
    """Label the spans that arrive. Other words are outside them, or have `NO_VALUE` if there is any doubt."""
    spans = spans_of(source_labels, source_starts)
    is_first = np.isin(spans.roles, [BEGIN, SINGLE])
    entity_of_link = np.where(spans.roles == OUTSIDE, _NONE, is_first.cumsum() - 1)[links.sources]
    firsts, lasts, has_arrived = _target_spans(spans, entity_of_link, links, target.tokens)

    is_named, is_linked = np.zeros((2, target.tokens), bool)
    is_named[links.targets[entity_of_link != _NONE]] = is_linked[links.targets] = True
    is_incomplete = np.zeros(len(source_starts) - 1, bool)
    is_incomplete[source_starts.searchsorted(spans.firsts[~has_arrived], "right") - 1] = True
    is_doubtful = _doubtful_words(target, is_named, is_linked, is_incomplete)

    outside = next((each for each in source_labels.values if role_of(each) == OUTSIDE), "O")
    labels = [NO_VALUE if each else outside for each in is_doubtful.tolist()]
    kinds, letters = spans.kinds.taken(spans.firsts[has_arrived]).tolist(), letters_for(source_labels.values)
    for kind, first, last in zip(kinds, firsts[has_arrived], lasts[has_arrived], strict=True):
        roles = [SINGLE] if first == last else [BEGIN, *[INSIDE] * (last - first - 1), END]
        labels[first : last + 1] = (with_letter(kind, letters[role]) for role in roles)
    return ProjectedEntities(column_of(labels), len(has_arrived), int(has_arrived.sum()))


def _target_spans(
    spans: Spans, entity_of_link: Ints, links: TokenLinks, tokens: int
) -> tuple[Ints, Ints, Bools]:
    """Give each entity the first and last target tokens that it is linked to, and tell whether they will do.

    They will if most of its words are linked, and if little between them is not linked to it.
    """
    lengths, is_named = spans.lasts - spans.firsts + 1, entity_of_link != _NONE
    entities, named = entity_of_link[is_named], links.taken(is_named)
    firsts, lasts = np.full(len(lengths), tokens), np.full(len(lengths), _NONE)
    np.minimum.at(firsts, entities, named.targets)
    np.maximum.at(lasts, entities, named.targets)

    def distinct(of_links: Ints) -> Ints:
        """Count the distinct tokens in each entity's links."""
        pairs = np.unique(np.column_stack([entities, of_links]), axis=0)
        return np.bincount(pairs[:, 0], minlength=len(lengths))

    added = lasts - firsts + 1 - distinct(named.targets)
    will_do = (2 * distinct(named.sources) > lengths) & (added <= _MOST_ADDED_WORDS)
    return firsts, lasts, will_do & ~_overlap(firsts, lasts, will_do, tokens)


def _overlap(firsts: Ints, lasts: Ints, is_candidate: Bools, tokens: int) -> Bools:
    """Tell which spans have a token that two candidates claim."""
    changes = np.zeros(tokens + 1, np.int64)
    np.add.at(changes, firsts[is_candidate], 1)
    np.add.at(changes, lasts[is_candidate] + 1, -1)
    contested = starts_of(changes.cumsum() > 1)
    overlaps: Bools = contested[lasts + 1] > contested[firsts]
    return overlaps


def _doubtful_words(target: Sentences, is_named: Bools, is_linked: Bools, is_incomplete: Bools) -> Bools:
    """Tell which tokens might be in an entity, whether or not one has arrived there.

    Those are the words that are often in one. In a sentence that has lost an entity, they are also the words
    that are not linked or, if there are none to hold it, all the words.
    """
    words, lengths = target.words.numbers, np.diff(target.starts)
    named, linked = (np.bincount(words, each)[words] for each in (is_named, is_linked))
    is_all_linked = np.logical_and.reduceat(is_linked, target.starts[:-1])
    may_hide_one = is_incomplete.repeat(lengths) & (~is_linked | is_all_linked.repeat(lengths))
    doubtful: Bools = is_named | (named > _DOUBTFUL_SHARE * linked) | may_hide_one
    return doubtful
