"""Scoring whole documents, in memory or in JSON Lines, for filtering a corpus."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.counting.inputs import TextReading
from wordkin.formats.inputs import CHUNK_BYTES, first_lines, in_groups, read_chunks
from wordkin.formats.json_lines import Record, read_records
from wordkin.formats.unspaced_text import require_spaced_words
from wordkin.lm.prediction import ScoredPassage, is_in_sentence, perplexity_of
from wordkin.lm.results import DocumentScores
from wordkin.lm.symbols import BOUNDARY, UNKNOWN
from wordkin.text.mismatch import KnownWords, first_tokens, require_same_spelling

_OTHER_LINE_ENDS = re.compile(r"\r\n?")
_DIGITS = 6


class DocumentBlock(NamedTuple):
    """Some documents that are scored together."""

    texts: list[bytes]
    """Each document is one or more whole lines of UTF-8."""
    records: list[Record]
    """If the documents are from JSON Lines, each has its record."""


def blocks_of_files(
    paths: Sequence[FilePath], field: str, reading: TextReading, known: KnownWords
) -> Iterator[DocumentBlock]:
    """Read the documents in a field of some files of JSON Lines."""
    for path in paths:
        name = display_name(path)
        records = read_records(name, read_chunks(path, Encoding(reading.encoding, counts_lines=True)))
        groups = in_groups(records, lambda record: len(record.source), CHUNK_BYTES)
        blocks = (DocumentBlock([_as_lines(each.text(field)) for each in group], group) for group in groups)
        yield from _checked_at_start(name, blocks, reading, known)


def blocks_of_strings(
    texts: Iterable[str], reading: TextReading, known: KnownWords
) -> Iterator[DocumentBlock]:
    """Group documents that are in memory."""
    documents = (_as_lines(_as_string(number, text)) for number, text in enumerate(texts, start=1))
    blocks = (DocumentBlock(group, []) for group in in_groups(documents, len, CHUNK_BYTES))
    return _checked_at_start("the documents", blocks, reading, known)


def with_sentences(block: DocumentBlock, reading: TextReading) -> DocumentBlock:
    """Split each document with the tokenizer, if there is one, so that each line is a sentence."""
    if not (tokenizer := reading.tokenizer):
        return block
    split = tokenizer.split_lines if reading.line_is_sentence else tokenizer.split_prose
    return block._replace(texts=[b"".join(split([text], 1)) or b"\n" for text in block.texts])


def scores_of(block: DocumentBlock, scored: ScoredPassage) -> list[DocumentScores]:
    """Sum up the scores of each document, apart from its blank lines."""
    lines = np.cumsum([0, *(text.count(b"\n") for text in block.texts[:-1])])
    starts, is_counted = scored.line_starts()[lines], is_in_sentence(scored.symbols)

    def sums(values: Any) -> list[Any]:
        totals: list[Any] = np.add.reduceat(np.where(is_counted, values, 0), starts).tolist()
        return totals

    tokens, words, unknown = sums(1), sums(scored.symbols != BOUNDARY), sums(scored.symbols == UNKNOWN)
    log10 = sums(scored.log_probs)
    differences = None if scored.differences is None else sums(scored.differences)
    return [
        DocumentScores(
            perplexity=perplexity_of(log10[n], tokens[n]),
            unknown_rate=unknown[n] / words[n],
            moore_lewis=None if differences is None else differences[n] / tokens[n],
        )
        if words[n]
        else DocumentScores(None, None, None)
        for n in range(len(starts))
    ]


def as_json_lines(block: DocumentBlock, scores: Sequence[DocumentScores], has_general: bool) -> bytes:
    """Write each record again, with its scores."""
    names = DocumentScores._fields if has_general else DocumentScores._fields[:-1]
    lines = []
    for record, figures in zip(block.records, scores, strict=True):
        added = {name: each and round(each, _DIGITS) for name, each in zip(names, figures, strict=False)}
        lines.append(record.with_fields(added))
    return "\n".join([*lines, ""]).encode()


def _as_string(number: int, text: object) -> str:
    if not isinstance(text, str | None):
        raise InputError(f"document {number} is {excerpt(repr(text))}. Give each document as one string.")
    return text or ""


def _as_lines(text: str) -> bytes:
    return _OTHER_LINE_ENDS.sub("\n", f"{text}\n").encode(errors="replace")


def _checked_at_start(
    name: str, blocks: Iterator[DocumentBlock], reading: TextReading, known: KnownWords
) -> Iterator[DocumentBlock]:
    """Pass blocks on, unless the first shows that the model cannot read such text."""
    for number, block in enumerate(blocks):
        if number == 0 and not reading.as_is:
            lines = first_lines(b"".join(block.texts))
            if reading.tokenizer:
                reading.tokenizer.require_suitable(name, "\n".join(lines))
                lines = reading.tokenizer.split_texts(lines)
            elif reading.needs_spaces:
                require_spaced_words(name, lines)
            require_same_spelling(name, first_tokens("\n".join(lines).encode()), known)
        yield block
