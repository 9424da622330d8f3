"""Opening files and pipes, compressed or not, and decoding them."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

import numpy as np
from xopen import xopen

from wordkin.core.errors import InputError, WordkinError

FilePath = str | os.PathLike[str]

_BLOCK_CHARACTERS = 1 << 16


class Source(NamedTuple):
    """An open input, with the name that messages give it."""

    name: str
    stream: io.BufferedReader


def display_name(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def open_source(path: FilePath) -> Iterator[Source]:
    """Open a file, or standard input for "-". A failure to read it becomes an InputError."""
    name = display_name(path)
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield Source(name, cast(io.BufferedReader, stream))
    except (WordkinError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has error classes of its own.
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name}: cannot read it: {error.strerror}. Check the path.") from error
        raise InputError(
            f"{name}: cannot unpack it: {error}. The file may be cut short or damaged."
        ) from error


def utf8_blocks(source: Source, encoding: str, option: str = "--encoding") -> Iterator[bytes]:
    """The text as UTF-8, without its BOM and with "\\n" line ends, in blocks cut at any character."""
    cure = f"Pass the file's encoding with {option}, such as latin-1 or utf-16."
    try:
        # Undecodable bytes come through as surrogates, so that we can say which line holds them.
        text = io.TextIOWrapper(source.stream, encoding, errors="surrogateescape")
    except LookupError:
        raise InputError(f"{option} {encoding!r} is not a text encoding. Try utf-8 or latin-1.") from None
    line, block = 1, ""
    try:
        block = text.read(_BLOCK_CHARACTERS).removeprefix("\ufeff")
        while block:
            yield (encoded := block.encode())
            line += int(np.count_nonzero(np.frombuffer(encoded, np.uint8) == ord("\n")))
            block = text.read(_BLOCK_CHARACTERS)
    except UnicodeEncodeError as error:
        line += block.count("\n", 0, error.start)
        raise InputError(f"{source.name}:{line}: this line is not valid {encoding}. {cure}") from None
    except UnicodeError:
        raise InputError(f"{source.name}: it is not valid {encoding}. {cure}") from None
    finally:
        text.close()


def numbered_lines(source: Source, encoding: str, option: str = "--encoding") -> Iterator[tuple[int, str]]:
    """The lines of a file that fits in memory, without their ends, numbered from 1."""
    return enumerate(b"".join(utf8_blocks(source, encoding, option)).decode().split("\n"), start=1)
