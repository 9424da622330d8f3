"""Splitting blocks of plain text into words and sentences, before they are tagged or parsed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from wordkin.formats.inputs import in_chunks, whole_lines
from wordkin.formats.token_rows import Block
from wordkin.text.learned_tokenizer import Tokenizer
from wordkin.text.passages import Passage, expanded, passage_of
from wordkin.text.prose import count_stops, possible_words, split_token
from wordkin.text.tokenizing import TextSettings

FindKnown = Callable[[Sequence[str]], set[str]]
"""Such a function picks out the words that a model was trained on."""


def split_by_tokenizer(
    blocks: Iterable[Block], tokenizer: Tokenizer, size: int, *, line_is_sentence: bool, threads: int | None
) -> Iterator[Block]:
    """Replace each file of plain text with the tokenizer's lines, in blocks of `size` bytes."""
    split = tokenizer.split_lines if line_is_sentence else tokenizer.split_prose
    for _, of_file in groupby(blocks, lambda block: block.ordinal):
        first = next(of_file)
        own_blocks = chain([first], of_file)  # noqa: B031
        if first.layout.format != "text" or first.layout.has_slashes:
            yield from own_blocks
            continue
        layout, line = first.layout._replace(is_raw=False), 1
        for text in whole_lines(in_chunks(split((block.text for block in own_blocks), threads), size)):
            yield Block(layout, line, text, first.ordinal)
            line += text.count(b"\n")


def tokenized(block: Block, tokenize: bool | None, find_known: FindKnown | None) -> Block:
    """Split every mark off if `tokenize`. If that is None, split raw prose as the model's own words were.

    `find_known` is None for a model whose training data had its punctuation stuck to its words.
    """
    if block.layout.format != "text" or tokenize is False:
        return block
    if tokenize:
        return block._replace(text=_text_of(passage_of(block.text, TextSettings(tokenize=True))))
    if find_known is None or block.layout.has_slashes:
        return block
    if block.layout.is_raw:
        return block._replace(text=_split(block.text, find_known))
    if not (raw_lines := _raw_lines(block.text)):
        return block
    split_lines = _split(b"\n".join([*raw_lines, b""]), find_known).split(b"\n")
    split_of = dict(zip(raw_lines, split_lines, strict=False))
    return block._replace(text=b"\n".join(split_of.get(line, line) for line in block.text.split(b"\n")))


def _raw_lines(text: bytes) -> list[bytes]:
    """List the lines of a tokenized text that are raw prose all the same."""
    # Tokenized text has words that end in a dot, but none that end in a comma or a question mark.
    codes = np.frombuffer(text, np.uint8)
    marks = np.flatnonzero((codes == ord(",")) | (codes == ord("?")) | (codes == ord("!")))
    lines, end = [], -1
    for mark in marks[(codes[marks - 1] >= ord("a")) & (codes[marks + 1] <= ord(" "))].tolist():
        if mark > end:
            start, end = text.rfind(b"\n", 0, mark) + 1, text.find(b"\n", mark)
            lines.append(text[start:end])
    return [line for line in lines if not count_stops(line.decode().split())[1]]


def _split(lines: bytes, find_known: FindKnown) -> bytes:
    """Split each distinct token of some lines once, as the known words suggest."""
    tokens, numbers = passage_of(lines, TextSettings())
    known = find_known([word for token in tokens if not token.isalnum() for word in possible_words(token)])
    parts = [[token] if token.isalnum() else split_token(token, known) for token in tokens]
    return _text_of(expanded(numbers, parts))


def _text_of(passage: Passage) -> bytes:
    text = " ".join(np.array(["\n", *passage.words], object)[passage.numbers].tolist())
    return text.replace(" \n", "\n").replace("\n ", "\n").encode()
