"""Cutting raw text into pieces that can be analysed apart, and gathering small pieces into batches."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from wordkin.core.arrays import Ints
from wordkin.formats.inputs import in_groups
from wordkin.text.columns import starts_of
from wordkin.text.document import Document
from wordkin.text.document_parts import document_parts, with_first_comments
from wordkin.text.document_text import is_blank

Item = TypeVar("Item")
Segment = Callable[[str], Document]
"""Such a function finds the sentences and words of a text."""

PIECE_CHARACTERS = 1 << 16
_WINDOW_CHARACTERS = 1 << 12
"""So much of a long paragraph is segmented to find a place to cut it."""

_BLANK_LINE = "\n\n"
_UP_TO_LAST_BLANK_LINE = re.compile(r"(?s).*(?:\n|\r(?!\n))[^\S\r\n]*[\r\n]").match


class TextPiece(NamedTuple):
    """A piece is some whole sentences of a text, with the white space that follows them."""

    text: str
    offset: int
    """So many characters of the whole text come before it."""
    starts_paragraph: bool
    is_last: bool


def pieces_of(blocks: Iterable[str], segment: Segment) -> Iterator[TextPiece]:
    """Cut a text between paragraphs, or between the sentences of a long one.

    The cuts do not depend on how the text was divided into blocks. Every piece has a word, unless the whole
    text is blank, which gives one piece.
    """
    waiting: list[str] = []
    offset, starts_paragraph = 0, True
    for chunk in _equal_chunks(blocks):
        cut = 0
        if len(chunk) == PIECE_CHARACTERS:
            at_paragraph = _last_paragraph_start(chunk)
            cut = at_paragraph or _late_sentence_start(chunk, segment)
        if cut:
            yield TextPiece(text := "".join([*waiting, chunk[:cut]]), offset, starts_paragraph, is_last=False)
            waiting, offset, starts_paragraph = [], offset + len(text), bool(at_paragraph)
        waiting.append(chunk[cut:])
    yield TextPiece("".join(waiting), offset, starts_paragraph, is_last=True)


def segmented_together(pieces: Sequence[TextPiece], segment: Segment) -> Document:
    """Segment some pieces in one call, as the paragraphs of one text."""
    return segment(_BLANK_LINE.join(piece.text for piece in pieces))


def joined_starts(pieces: Sequence[TextPiece]) -> Ints:
    """Find where each piece starts in the text of `segmented_together`, and where one more would."""
    return starts_of(len(piece.text) + len(_BLANK_LINE) for piece in pieces)


def segmented(pieces: Sequence[TextPiece], segment: Segment) -> list[Document]:
    """Make a document of each piece. Small ones cost far less than a call for each would."""
    if len(pieces) <= 1:
        documents = [segment(piece.text) for piece in pieces]
    else:
        edges = joined_starts(pieces).tolist()
        spans = [(start, stop - len(_BLANK_LINE)) for start, stop in pairwise(edges)]
        documents = list(document_parts(segmented_together(pieces, segment), spans))
    return [
        document if piece.starts_paragraph else with_first_comments(document, ())
        for piece, document in zip(pieces, documents, strict=True)
    ]


def in_batches(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Gather small items, so that a batch of them is about as much work as a piece of a long text."""
    return in_groups(items, lambda item: characters(item) + 1, PIECE_CHARACTERS // 2 + 1)


def _equal_chunks(blocks: Iterable[str]) -> Iterator[str]:
    """Regroup a text into chunks of `PIECE_CHARACTERS`, and a last one that is shorter."""
    rest = ""
    for block in blocks:
        text = rest + block
        whole = len(text) - len(text) % PIECE_CHARACTERS
        yield from (text[start : start + PIECE_CHARACTERS] for start in range(0, whole, PIECE_CHARACTERS))
        rest = text[whole:]
    yield rest


def _last_paragraph_start(chunk: str) -> int:
    """Find the last paragraph's start that has words on both sides, or give 0."""
    match = _UP_TO_LAST_BLANK_LINE(chunk.rstrip())
    cut = len(chunk) - len(chunk[match.end() :].lstrip()) if match else 0
    return 0 if is_blank(chunk[:cut]) or is_blank(chunk[cut:]) else cut


def _late_sentence_start(chunk: str, segment: Segment) -> int:
    """Find a sentence's start near the end of a chunk, or failing that a token's, or give 0.

    It is the one nearest to the middle of a window, where the segmenter sees the most on both sides.
    """
    window = segment(chunk[-_WINDOW_CHARACTERS:])
    word_starts = window.located.offsets[:, 0]
    starts = word_starts[window.starts[1:-1]].tolist() or word_starts[word_starts > word_starts[:1]].tolist()
    if not starts:
        return 0
    middle = min(starts, key=lambda start: abs(start - _WINDOW_CHARACTERS // 2))
    return len(chunk) - _WINDOW_CHARACTERS + int(middle)
