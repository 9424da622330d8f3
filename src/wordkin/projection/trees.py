"""Carrying the edges of trees over links, to make partial trees."""

import numpy as np

from wordkin.alignment.decoding import TokenLinks
from wordkin.alignment.token_links import likeliest_one_to_one
from wordkin.core.arrays import Bools, Ints, UInt32s
from wordkin.parsing.trees import NO_HEAD
from wordkin.projection.evidence import TagEvidence
from wordkin.text.columns import NO_VALUE, Column, column_of, joined_columns, merged_columns, starts_of
from wordkin.text.document import Document

_UNLINKED = -1
_LEAST_SHARE = 0.02
"""A relation is replaced if less than this share of the source's edges between the same two tags have it."""


def project_trees(source: Document, target: Document, links: TokenLinks, evidence: TagEvidence) -> Document:
    """Give a tagged target the edges whose two ends are linked, to words whose tags may translate theirs.

    The links are one to one, so the edges are always a part of some tree.
    """
    tags = target.columns["upos"]
    links = likeliest_one_to_one(
        links.taken(evidence.may_translate(links.sources, tags.taken(links.targets)))
    )
    partner = np.full(source.word_count + 1, _UNLINKED)
    partner[links.sources], partner[source.word_count] = links.targets, target.word_count
    above = _tokens_above(source)
    sources, targets, _ = links.taken(partner[above[links.sources]] != _UNLINKED)
    target_above = partner[above[sources]]

    heads, firsts = np.full(target.word_count, NO_HEAD), _first_tokens(target)
    heads[targets] = np.where(target_above == target.word_count, 0, target_above - firsts[targets] + 1)
    # Subtypes, such as nmod:poss, are particular to a language.
    named = source.columns["relation"]
    named = named.mapped(name.partition(":")[0] for name in named.values)
    source_pairs, target_pairs = _tag_pairs(source, above, target, targets, target_above)
    relations = np.full(target.word_count, len(named.values), np.uint32)
    relations[targets] = _plausible(named.numbers[sources], target_pairs, named.numbers, source_pairs)
    found = Column([*named.values, NO_VALUE], relations)
    # "The budget debate" may have become "the debate on the budget".
    is_phrase = found.where(lambda name: name == "compound") & _has_new_adposition(tags, heads, firsts)
    found = merged_columns(is_phrase, column_of(["nmod"] * len(heads)), found)
    return target.with_columns(head=column_of(map(_spelled, heads.tolist())), relation=found.renumbered())


def _has_new_adposition(tags: Column, heads: Ints, firsts: Ints) -> Bools:
    """Tell which words have, between them and their heads, an adposition that no edge has reached."""
    before = starts_of(tags.where(lambda tag: tag == "ADP") & (heads == NO_HEAD))
    has_one: Bools = (heads > 0) & (before[:-1] != before[(firsts + heads - 1).clip(min=0)])
    return has_one


def _first_tokens(document: Document) -> Ints:
    return np.repeat(document.starts[:-1], np.diff(document.starts))


def _tokens_above(trees: Document) -> Ints:
    """Give each word the token that is its head. The number after the last token's stands for the root's."""
    heads = trees.columns["head"].whole_numbers()
    return np.where(heads, _first_tokens(trees) + heads - 1, trees.word_count)


def _tag_pairs(
    source: Document, above: Ints, target: Document, targets: Ints, target_above: Ints
) -> tuple[Ints, Ints]:
    """Number the pair of tags at the ends of each edge, alike in the source and in the target."""
    names, numbers = joined_columns([source.columns["upos"], target.columns["upos"]])
    of_source, of_target = (np.append(each, len(names)) for each in np.split(numbers, [source.word_count]))
    width = len(names) + 1
    return of_source[:-1] * width + of_source[above], of_target[targets] * width + of_target[target_above]


def _plausible(relations: UInt32s, pairs: Ints, source_relations: UInt32s, source_pairs: Ints) -> Ints:
    """Replace each relation that is rare between its two tags, as compound is for ADJ, by the commonest."""
    counts = np.zeros(
        (max(pairs.max(initial=0), source_pairs.max()) + 1, source_relations.max() + 1), np.int64
    )
    np.add.at(counts, (source_pairs, source_relations), 1)
    is_rare = counts[pairs, relations] < _LEAST_SHARE * counts.sum(axis=1)[pairs]
    return np.where(is_rare, counts.argmax(axis=1)[pairs], relations)


def _spelled(head: int) -> str:
    return NO_VALUE if head == NO_HEAD else str(head)
