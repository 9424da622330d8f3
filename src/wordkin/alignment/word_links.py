"""Counting how often each pair of words is linked in a bitext."""

from collections import Counter

from wordkin.alignment.batches import PairBatch
from wordkin.alignment.bitext import as_lists
from wordkin.alignment.decoding import Alignment, LinkDecoder
from wordkin.alignment.link_checks import SAMPLE_PAIRS, require_a_zero, require_inside, zip_with_links
from wordkin.alignment.link_formats import GivenLinks, LinkNumbering, PairLinks
from wordkin.alignment.links import links_of
from wordkin.alignment.options import AlignerModelOptions
from wordkin.alignment.pairs import SentencePairs, words_of
from wordkin.alignment.training import decode_training_pairs, fit_aligner
from wordkin.alignment.vocabularies import normalized
from wordkin.clustering.job import Job
from wordkin.core.options import select
from wordkin.text.columns import Sentences


def count_found_links(pairs: SentencePairs, job: Job) -> Counter[tuple[str, str]]:
    """Align some pairs as `train_aligner` does by default. The words that are counted keep their case."""

    def decode(decoder: LinkDecoder, batch: PairBatch) -> list[Alignment]:
        return decoder.alignments(batch, "posterior", threshold=None)

    caseless = SentencePairs(*map(_in_lower_case, pairs))
    fitted = fit_aligner(caseless, select(AlignerModelOptions), job)
    alignments = (each for batch in decode_training_pairs(fitted, caseless, decode, job) for each in batch)
    rows = zip(as_lists(pairs), alignments, strict=True)
    return Counter((source[i], target[j]) for (source, target), alignment in rows for i, j in alignment.links)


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


def _in_lower_case(side: Sentences) -> Sentences:
    words = words_of(side)
    lower = normalized(words.values, lowercase=True, composes_accents=True)
    return Sentences(side.starts, [words.mapped(lower)])
