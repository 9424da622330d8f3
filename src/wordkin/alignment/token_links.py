"""Aligning pairs that are in memory, to get all their links as arrays, and choosing among those."""

import numpy as np

from wordkin.alignment.batches import PairBatch
from wordkin.alignment.decoding import LinkDecoder, TokenLinks
from wordkin.alignment.options import AlignerModelOptions
from wordkin.alignment.pairs import SentencePairs
from wordkin.alignment.training import decode_training_pairs, fit_aligner
from wordkin.alignment.vocabularies import normalized
from wordkin.clustering.job import Job
from wordkin.core.arrays import Bools, Ints
from wordkin.core.options import select
from wordkin.text.columns import Sentences


def find_links(pairs: SentencePairs, job: Job) -> TokenLinks:
    """Align some pairs as `train_aligner` does by default."""

    def decode(decoder: LinkDecoder, batch: PairBatch) -> tuple[PairBatch, TokenLinks]:
        return batch, decoder.token_links(batch)

    caseless = SentencePairs(*map(in_lower_case, pairs))
    fitted = fit_aligner(caseless, select(AlignerModelOptions), job)
    parts, sources, targets = [], 0, 0
    for batch, links in decode_training_pairs(fitted, caseless, decode, job):
        parts.append(TokenLinks(links.sources + sources, links.targets + targets, links.posteriors))
        sources, targets = sources + len(batch.source), targets + len(batch.target)
    return TokenLinks(*map(np.concatenate, zip(*parts, strict=True)))


def in_lower_case(side: Sentences) -> Sentences:
    """Spell a side's words as a model compares them by default."""
    lower = normalized(side.words.values, lowercase=True, composes_accents=True)
    return Sentences(side.starts, [side.words.mapped(lower)])


def one_to_one(links: TokenLinks) -> TokenLinks:
    """Keep the links whose words have no other."""
    return links.taken(_is_single(links.sources) & _is_single(links.targets))


def likeliest_one_to_one(links: TokenLinks) -> TokenLinks:
    """Keep each target word's likeliest link, and of those each source word's."""
    links = links.taken(np.argsort(-links.posteriors, kind="stable"))
    links = links.taken(_firsts(links.targets))
    return links.taken(_firsts(links.sources))


def _is_single(tokens: Ints) -> Bools:
    is_single: Bools = np.bincount(tokens)[tokens] == 1
    return is_single


def _firsts(tokens: Ints) -> Ints:
    """List, in order, the places at which each token first occurs."""
    return np.sort(np.unique(tokens, return_index=True)[1])
