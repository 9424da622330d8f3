"""Reading files of tokens as a stream, a block of whole sentences at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from wordkin.core.errors import InputError
from wordkin.core.options import select
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats.inputs import in_chunks, read_chunks, whole_lines
from wordkin.formats.layouts import Layout, find_layout
from wordkin.formats.options import TableOptions
from wordkin.formats.token_rows import Block
from wordkin.formats.token_tables import Table, table_of
from wordkin.text.learned_tokenizer import Tokenizer

BLOCK_BYTES = 1 << 20
CONLLU_BULK = 8
"""In CoNLL-U a token takes about so many times the bytes that it does in plain text."""
_TAIL_BYTES = 1 << 15

_LAST_BLANK_LINE = re.compile(rb"(?s).*\n[ \t\v\f]*\n").match


def read_tables(paths: Sequence[FilePath], options: TableOptions, needs_labels: bool) -> Iterator[Table]:
    """Yield a table for each block of some files that has tokens."""
    tables = map(table_of, read_blocks(paths, options, needs_labels=needs_labels))
    return (table for table in tables if len(table.tokens))


def tagged_words(path: FilePath) -> Iterator[tuple[str, str]]:
    """Yield the form and UPOS tag of each word of CoNLL-U, which is always UTF-8."""
    options, encoding = select(TableOptions, {"input_format": "conllu"}), Encoding("utf-8", option=None)
    for table in map(table_of, read_blocks([path], options, needs_labels=True, encoding=encoding)):
        yield from zip(table.named("form").tolist(), table.named("upos").tolist(), strict=True)


def read_blocks(
    paths: Sequence[FilePath],
    options: TableOptions,
    *,
    needs_labels: bool,
    tokenize: bool | None = None,
    tokenizer: Tokenizer | None = None,
    shrink: int = 1,
    encoding: Encoding | None = None,
) -> Iterator[Block]:
    """Cut files between sentences, into blocks that are `shrink` times smaller than usual.

    `needs_labels`, `tokenize` and `tokenizer` only help to tell the layout. `encoding` is for files whose
    encoding no option can choose. A blank line comes between two tables, or their sentences would join in the
    output.
    """
    block, encoding = None, encoding or Encoding(options["encoding"])
    for ordinal, path in enumerate(paths, start=1):
        if block and block.layout.format != "text" and not block.text.endswith(b"\n\n"):
            yield block._replace(text=b"\n")
        chunks = read_chunks(path, encoding, BLOCK_BYTES // shrink)
        first, line = next(chunks, b""), 1
        layout = find_layout(
            display_name(path),
            first,
            options,
            needs_labels=needs_labels,
            tokenize=tokenize,
            tokenizer=tokenizer,
        )
        chunks = chain([first], chunks)
        if layout.format == "conllu" and shrink > 1:
            chunks = whole_lines(in_chunks(chunks, min(CONLLU_BULK * BLOCK_BYTES // shrink, BLOCK_BYTES)))
        for text in chunks if layout.format == "text" else whole_sentences(chunks, layout):
            yield (block := Block(layout, line, text, ordinal))
            line += text.count(b"\n")


def whole_sentences(chunks: Iterable[bytes], layout: Layout) -> Iterator[bytes]:
    """Move the cuts between chunks of whole lines back to where a sentence starts."""
    waiting: list[bytes] = []
    for chunk in chunks:
        if cut := _last_sentence_start(chunk, layout):
            yield b"".join([*waiting, chunk[:cut]])
            waiting = []
        waiting.append(chunk[cut:])
    if rest := b"".join(waiting):
        yield rest


def _last_sentence_start(chunk: bytes, layout: Layout) -> int:
    """Find a place to cut: after the last blank line, or else by reading the last rows. 0 is none."""
    if layout.breaks_at_blank_rows and (match := _LAST_BLANK_LINE(chunk)):
        return match.end()
    start = chunk.find(b"\n", max(len(chunk) - _TAIL_BYTES, 0)) + 1
    first_line = 1 << 30  # Which is below any title.
    with suppress(InputError):  # A faulty row is refused when its block is read.
        table = table_of(Block(layout, first_line, chunk[start:]))
        if layout.format == "columns" and len(table.starts) > 3:
            (line,) = table.lines(table.starts[-2:-1])
            return len(chunk) - len(chunk[start:].split(b"\n", line - first_line)[-1])
    return 0
