"""Reading files that may be either prose or CoNLL-U, as a stream of whole sentences."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from wordkin.core.common_options import InputOptions
from wordkin.core.options import select
from wordkin.core.reading import FilePath
from wordkin.formats import conllu
from wordkin.formats.inputs import first_lines, in_chunks, whole_lines
from wordkin.formats.layouts import find_layout
from wordkin.formats.options import TableOptions
from wordkin.formats.plain_text import require_prose
from wordkin.formats.prose_files import opened_verbatim, with_plain_lines
from wordkin.formats.raw_text import PIECE_CHARACTERS, Segment, TextPiece, pieces_of
from wordkin.formats.token_files import CONLLU_BULK, whole_sentences
from wordkin.formats.token_rows import Block


class FilePart(NamedTuple):
    """This is some whole sentences of a file: a piece of its prose, or a block of its CoNLL-U."""

    name: str
    ordinal: int
    """This is the number of the file, from 1."""
    content: TextPiece | Block

    @property
    def characters(self) -> int:
        """This is about how long the text of the sentences is."""
        return len(self.content.text) // (CONLLU_BULK if isinstance(self.content, Block) else 1)


def read_prose_or_conllu(
    paths: Sequence[FilePath],
    segment: Segment,
    options: InputOptions,
    input_format: Literal["conllu", "text"] | None,
) -> Iterator[FilePart]:
    """Yield the parts of some files. Unless `input_format` says what they are, each one's start does."""
    for ordinal, path in enumerate(paths, start=1):
        with opened_verbatim(path, options["encoding"]) as (name, start, blocks):
            contents: Iterator[TextPiece | Block]
            if input_format == "conllu" or (not input_format and conllu.is_conllu(first_lines(start))):
                contents = _conllu_blocks(name, start, blocks)
            else:
                if not input_format and not options["as_is"]:
                    require_prose(name, start)
                contents = pieces_of(map(bytes.decode, blocks), segment)
            yield from (FilePart(name, ordinal, content) for content in contents)


def _conllu_blocks(name: str, start: bytes, blocks: Iterator[bytes]) -> Iterator[Block]:
    options = select(TableOptions, {"input_format": "conllu"})
    layout, line = find_layout(name, start, options, needs_labels=False, tokenize=None), 1
    chunks = map(with_plain_lines, whole_lines(in_chunks(blocks, CONLLU_BULK * PIECE_CHARACTERS)))
    for text in whole_sentences(chunks, layout):
        yield Block(layout, line, text)
        line += text.count(b"\n")
