"""Reading a bitext as words of the model's language and of the new one, and linking them."""

from collections.abc import Callable, Container, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import PairBatch
from wordkin.alignment.bitext import Bitext, files_of
from wordkin.alignment.decoding import LinkDecoder, TokenLinks
from wordkin.alignment.options import AlignerModelOptions
from wordkin.alignment.pairs import SentencePairs
from wordkin.alignment.tokenizing import read_tokenized
from wordkin.alignment.training import decode_training_pairs, fit_aligner
from wordkin.alignment.training_pairs import read_training_pairs
from wordkin.clustering.job import Job
from wordkin.core.arrays import Bools, Ints
from wordkin.core.options import select
from wordkin.core.progress import log
from wordkin.formats.inputs import name_of
from wordkin.projection.options import TransferOptions
from wordkin.projection.source import SourceModel, in_models_case, require_source_language
from wordkin.text.columns import Column, Sentences, column_of, starts_of
from wordkin.text.learned_tokenizer import WORD_JOINER, Tokenizer
from wordkin.text.prose import is_tokenized, possible_words, split_token


class OrientedBitext(NamedTuple):
    """This is a bitext whose source is the model's language, and in which no sentence is empty."""

    name: str
    pairs: SentencePairs
    target_tokenizer: Tokenizer | None


def read_bitext(bitext: Bitext, model: SourceModel, options: TransferOptions, job: Job) -> OrientedBitext:
    """Read a bitext, split any raw prose into words, and check that its source suits the model."""
    files, order = files_of(bitext), slice(None, None, -1 if options["reverse"] else 1)
    name, kept = name_of(files) if files else "the pairs", model.tokenizer if files else None
    blocks, tokenizers = read_tokenized(bitext, options, (None, kept) if options["reverse"] else (kept, None))
    source, target = read_training_pairs(blocks, lowercase=False, job=job)[order]
    source_tokenizer, target_tokenizer = tokenizers[order]

    is_pair = (np.diff(source.starts) > 0) & (np.diff(target.starts) > 0)
    source = _as_words(source.selected(is_pair), "source", source_tokenizer, model.known_among)
    target = _as_words(target.selected(is_pair), "target", target_tokenizer, lambda _: ())
    if not options["as_is"]:
        require_source_language(name, model, source.words, target.words, options["reverse"])
    source = Sentences(source.starts, [in_models_case(name, model, source.words, options["as_is"])])
    return OrientedBitext(name, SentencePairs(source, target), target_tokenizer)


def _as_words(
    side: Sentences,
    name: str,
    tokenizer: Tokenizer | None,
    known_among: Callable[[Sequence[str]], Container[str]],
) -> Sentences:
    """Give a tokenizer's words their spaces back. With none, split the punctuation off raw prose."""
    tokens = side.words
    if tokenizer:
        spaced = (word.replace(WORD_JOINER, " ") if _is_joined(word) else word for word in tokens.values)
        return Sentences(side.starts, [tokens.mapped(spaced)])
    if is_tokenized(tokens.counts()):
        return side
    log.info(f"Splitting the punctuation off the words of the {name} side.")
    known = known_among(list({word for token in tokens.values for word in possible_words(token)}))
    parts = [split_token(token, known) for token in tokens.values]
    sizes = np.array(list(map(len, parts)))[tokens.numbers]
    words = column_of(chain.from_iterable(map(parts.__getitem__, tokens.numbers.tolist())))
    return Sentences(starts_of(sizes)[side.starts], [words])


def _is_joined(word: str) -> bool:
    """Tell a word such as Hà_Nội from one whose underscores are its own, such as __init__."""
    return all(part.isalnum() for part in word.split(WORD_JOINER))


def find_links(pairs: SentencePairs, job: Job) -> TokenLinks:
    """Train an aligner on some pairs, and list the links that are likelier than not."""
    lowered = SentencePairs(*(Sentences(side.starts, [_lowered(side.words)]) for side in pairs))
    fitted = fit_aligner(lowered, select(AlignerModelOptions), job)
    parts, sources, targets = [], 0, 0
    for links, sizes in decode_training_pairs(fitted, lowered, _links_and_sizes, job):
        parts.append(TokenLinks(links.sources + sources, links.targets + targets, links.posteriors))
        sources, targets = sources + sizes[0], targets + sizes[1]
    return TokenLinks(*map(np.concatenate, zip(*parts, strict=True)))


def _links_and_sizes(decoder: LinkDecoder, batch: PairBatch) -> tuple[TokenLinks, tuple[int, int]]:
    return decoder.token_links(batch), (len(batch.source), len(batch.target))


def _lowered(words: Column) -> Column:
    return words.mapped(map(str.lower, words.values))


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
