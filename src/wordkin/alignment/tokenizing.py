"""Splitting the raw sides of a bitext into words, each with the tokenizer of its own language."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from wordkin.alignment.bitext import Bitext, blocks_in_any_script, files_of, side_samples
from wordkin.alignment.options import BitextReadingOptions
from wordkin.alignment.pairs import INNER_SEPARATOR, SIDES, BitextBlock, joined_line, pairs_in
from wordkin.alignment.parameters import NO_TOKENIZERS, SideTokenizers
from wordkin.core.errors import suspicion
from wordkin.core.progress import log
from wordkin.core.threads import Workers
from wordkin.formats.unspaced_text import require_spaced_words
from wordkin.text.learned_tokenizer import Tokenizer, given_tokenizer


class TokenizedBitext(NamedTuple):
    """These are the blocks of a bitext, with spaces between their words, and what has split each side."""

    blocks: Iterator[BitextBlock]
    tokenizers: SideTokenizers


def read_tokenized(
    bitext: Bitext, options: BitextReadingOptions, kept: SideTokenizers = NO_TOKENIZERS
) -> TokenizedBitext:
    """Read a bitext, and split each side with the tokenizer that is given for it, or else the `kept` one."""
    blocks = blocks_in_any_script(bitext, options["encoding"], as_is=options["as_is"])
    return tokenized(bitext, blocks, options, kept)


def tokenized(
    bitext: Bitext,
    blocks: Iterator[BitextBlock],
    options: BitextReadingOptions,
    kept: SideTokenizers = NO_TOKENIZERS,
) -> TokenizedBitext:
    """Do as `read_tokenized` does, with the blocks of a bitext that is being read already."""
    given = given_tokenizer(options["source_tokenizer"]), given_tokenizer(options["target_tokenizer"])
    shared, as_is = given_tokenizer(options["tokenizer"]), options["as_is"]
    if not (first := next(blocks, None)):
        return TokenizedBitext(blocks, NO_TOKENIZERS)
    samples = side_samples(bitext, first)
    if shared:
        given = _with_shared(given, shared, [text for _, text in samples], first.name, as_is)
    source, target = (own or other for own, other in zip(given, kept, strict=True))
    if files_of(bitext) and not as_is:
        _check_scripts((source, target), samples)
    blocks = chain([first], blocks)
    if source or target:
        blocks = _split_blocks(blocks, (source, target), options["threads"])
    return TokenizedBitext(blocks, (source, target))


def _with_shared(
    given: SideTokenizers, shared: Tokenizer, samples: list[str], name: str, as_is: bool
) -> SideTokenizers:
    """Give one tokenizer to each side that has none of its own, unless that side is in another script."""
    sides = [side for side, own in zip(SIDES, given, strict=True) if not own]
    suited = [side for side in sides if shared.suits(samples[SIDES.index(side)])]
    if not suited and len(sides) == len(SIDES):
        if not as_is:
            raise suspicion(
                f"{name}: neither side is in the script that the tokenizer learned",
                "Name an annotator of each language with `source_tokenizer` and `target_tokenizer`",
            )
        suited = sides
    if len(suited) == len(SIDES):
        log.info("`tokenizer` splits both sides. `source_tokenizer` and `target_tokenizer` each split one.")
    for side in sides:
        if side not in suited:
            log.info(f"`tokenizer` does not split the {side} side, which is in another script.")
    source, target = (shared if side in suited else own for side, own in zip(SIDES, given, strict=True))
    return source, target


def _check_scripts(tokenizers: SideTokenizers, samples: list[tuple[str, str]]) -> None:
    """Refuse a side that its tokenizer does not suit, or that needs a tokenizer and has none."""
    for tokenizer, (name, text), (_, other_text) in zip(tokenizers, samples, reversed(samples), strict=True):
        if tokenizer and not tokenizer.suits(text) and other_text.strip() and tokenizer.suits(other_text):
            raise suspicion(
                f"{name}: it is not in the script that its tokenizer learned, but the other side is",
                "Swap the sides, or their tokenizers",
            )
    for side, tokenizer, (name, text) in zip(SIDES, tokenizers, samples, strict=True):
        if tokenizer:
            tokenizer.require_suitable(name, text, f"{side}_tokenizer")
        else:
            require_spaced_words(name, [text], f"Name an annotator of its language with `{side}_tokenizer`")


def _split_blocks(
    blocks: Iterator[BitextBlock], tokenizers: SideTokenizers, threads: int | None
) -> Iterator[BitextBlock]:
    with Workers(threads) as workers:
        yield from workers.map(lambda block: _split_block(block, tokenizers), blocks)


def _split_block(block: BitextBlock, tokenizers: SideTokenizers) -> BitextBlock:
    """Split each side of each pair as one sentence."""
    pairs_in(block)  # This refuses a line that is neither blank nor a pair.
    cut = re.compile(rf"(?<!\S){re.escape(block.separator)}(?!\S)", re.ASCII).split
    rows = [cut(line) for line in block.text.decode().split("\n")[:-1]]
    sides = [row[0] for row in rows], [row[-1] for row in rows]
    sources, targets = (
        tokenizer.split_texts(texts) if tokenizer else texts
        for tokenizer, texts in zip(tokenizers, sides, strict=True)
    )
    lines = (joined_line(map(str.encode, pair)) for pair in zip(sources, targets, strict=True))
    return block._replace(text=b"".join(lines), separator=INNER_SEPARATOR)
