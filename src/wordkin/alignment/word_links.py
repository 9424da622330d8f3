"""Counting how often each pair of words is linked in a bitext."""

from collections import Counter

from wordkin.alignment.bitext import as_lists
from wordkin.alignment.link_checks import SAMPLE_PAIRS, require_a_zero, require_inside, zip_with_links
from wordkin.alignment.link_formats import GivenLinks, LinkNumbering, PairLinks
from wordkin.alignment.links import links_of
from wordkin.alignment.pairs import SentencePairs
from wordkin.alignment.token_links import find_links
from wordkin.clustering.job import Job


def count_found_links(pairs: SentencePairs, job: Job) -> Counter[tuple[str, str]]:
    """Align some pairs as `train_aligner` does by default. The words that are counted keep their case."""
    links = find_links(pairs, job)
    sources, targets = pairs.source.words.taken(links.sources), pairs.target.words.taken(links.targets)
    return Counter(zip(sources.tolist(), targets.tolist(), strict=True))


def count_given_links(
    pairs: SentencePairs, name: str, links: GivenLinks, numbering: LinkNumbering
) -> Counter[tuple[str, str]]:
    """Count the user's links, sure or possible, and refuse them if they do not fit the named bitext."""
    counts, sample = Counter[tuple[str, str]](), list[PairLinks]()
    for (source, target), own in zip_with_links(as_lists(pairs), links_of(links, numbering), name):
        require_inside(own, len(source), len(target))
        counts.update((source[i], target[j]) for i, j in own.possible)
        if len(sample) < SAMPLE_PAIRS:
            sample.append(own)
    if not numbering.as_is:
        require_a_zero(sample)
    return counts
