"""Reading files of prose as a stream of pieces, with every character kept as it is."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from wordkin.core.common_options import InputOptions
from wordkin.core.errors import InputError
from wordkin.core.reading import Encoding, FilePath, is_archive, open_source, text_blocks
from wordkin.formats.plain_text import require_prose
from wordkin.formats.raw_text import Segment, TextPiece, pieces_of

_LINE_END = re.compile(rb"\r\n?")
_BYTE_ORDER_MARK = re.compile("^\ufeff".encode(), re.MULTILINE)


def read_prose(path: FilePath, segment: Segment, options: InputOptions) -> Iterator[TextPiece]:
    """Yield the pieces of a file, and refuse one that is plainly not prose."""
    with opened_verbatim(path, options["encoding"]) as (name, start, blocks):
        if not options["as_is"]:
            require_prose(name, start)
        yield from pieces_of(map(bytes.decode, blocks), segment)


@contextmanager
def opened_verbatim(path: FilePath, encoding: str) -> Iterator[tuple[str, bytes, Iterator[bytes]]]:
    """Give a file's name, its start to tell its format by, and all of it as blocks of UTF-8."""
    with open_source(path) as source:
        if is_archive(source):
            raise InputError(
                f"{source.name}: this is a binary file, such as a model or counts. Give text here."
            )
        blocks = text_blocks(source, Encoding(encoding, is_verbatim=True))
        first = next(blocks)
        yield source.name, with_plain_lines(first), chain([first], blocks)


def with_plain_lines(text: bytes) -> bytes:
    """End every line with a line feed, and drop any byte order mark that starts one, as other readers do."""
    return _BYTE_ORDER_MARK.sub(b"", _LINE_END.sub(b"\n", text))
