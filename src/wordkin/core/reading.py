"""Opening files and pipes, compressed or not, and decoding them."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from xopen import xopen

from wordkin.core.errors import InputError

FilePath = str | os.PathLike[str]

_BLOCK_CHARACTERS = 1 << 16


class Source(NamedTuple):
    """An input that is open, with the name that messages give it."""

    name: str
    stream: io.BufferedReader
    path: FilePath | None = None


class Encoding(NamedTuple):
    """How the bytes of a file are turned into lines of text."""

    name: str
    option: str | None = "encoding"
    """The option by which users choose the encoding, or None if the file's format fixes it."""
    counts_lines: bool = False
    """Whether results must match the file line for line. A stray CR among LFs then ends no line."""
    is_verbatim: bool = False
    """Whether every character is kept as it is, so that offsets count as they do in the file."""

    def refusal(self, where: str) -> InputError:
        """Make the error for bytes that are not valid in this encoding."""
        cure = f"Name its encoding with `{self.option}`." if self.option else f"Save the file as {self.name}."
        return InputError(f"{where}: this is not valid {self.name}. {cure}")


def display_name(path: FilePath) -> str:
    """Name an input in a message."""
    return "standard input" if path == "-" else os.fspath(path)


def check_inputs(paths: Sequence[FilePath]) -> None:
    """Refuse a list of inputs that names standard input twice."""
    if paths.count("-") > 1:
        raise InputError("Standard input would be read twice. Give a file for all of the inputs but one.")


@contextmanager
def open_source(path: FilePath) -> Iterator[Source]:
    """Open a file, or standard input for "-". A failure to read it becomes an InputError."""
    name = display_name(path)
    if path == "-" and sys.stdin is None:
        raise InputError("standard input: it is closed. Name a file, or pipe the input in.")
    try:
        unpacked = xopen(path, "rb", threads=0)
    except OSError as error:
        raise InputError(f"{name}: cannot read it: {error.strerror}. Check the path.") from error
    with unpacked:
        yield Source(
            name, io.BufferedReader(_ExplainingStream(name, unpacked)), None if path == "-" else path
        )


def is_stored_plainly(source: Source) -> bool:
    """Tell whether a source that is still at its start is a regular file, and not a compressed one."""
    if source.path is None or not Path(source.path).is_file():
        return False
    with Path(source.path).open("rb") as file:
        return file.read(9) == source.stream.peek(9)[:9]


class _ExplainingStream(io.RawIOBase):
    """A stream whose failures name the file."""

    def __init__(self, name: str, stream: Any) -> None:
        self._name, self._stream = name, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._stream.readinto(buffer))
        except Exception as error:  # Each decompressor has error classes of its own.
            cure = "The file may be cut short or damaged."
            raise InputError(f"{self._name}: cannot unpack it: {error}. {cure}") from error


def utf8_blocks(source: Source, encoding: Encoding) -> Iterator[bytes]:
    """Yield a text as UTF-8 with line feeds, in blocks that are cut at any character.

    A BOM is dropped at the start of any line, which is where `cat` leaves those of joined files.
    """
    start = source.stream.peek() if encoding.counts_lines else b"\r"
    newline = None if b"\r" in start and b"\n" not in start and not encoding.is_verbatim else "\n"
    try:
        # Undecodable bytes come through as surrogates, so that we can say which line holds them.
        text = io.TextIOWrapper(source.stream, encoding.name, errors="surrogateescape", newline=newline)
    except LookupError:
        raise InputError(
            f"`{encoding.option}` {encoding.name!r} is not a text encoding. Try utf-8."
        ) from None
    line, previous = 1, "\n"
    try:
        while characters := text.read(_BLOCK_CHARACTERS):
            block, previous = (previous + characters).replace("\n\ufeff", "\n")[1:], characters[-1]
            block = characters if encoding.is_verbatim else block
            yield (encoded := block.encode())
            line += len(encoded) - len(encoded.replace(b"\n", b""))  # This is twice as fast as count.
    except UnicodeEncodeError as error:
        line += block.count("\n", 0, error.start)
        raise encoding.refusal(f"{source.name}:{line}") from None
    except UnicodeError:
        raise encoding.refusal(source.name) from None
    finally:
        text.close()


def is_archive(source: Source) -> bool:
    """Tell whether a file starts as safetensors does: with a small 64-bit length and a brace.

    A file that starts with zeros counts as one, so that a lost first block is reported as damage.
    """
    start = source.stream.peek(9)[:9]
    return start[4:] == b"\0\0\0\0{" or start == bytes(9)


def text_blocks(source: Source, encoding: Encoding) -> Iterator[bytes]:
    """Do as `utf8_blocks` does, but refuse a file that is plainly no text."""
    blocks = utf8_blocks(source, encoding)
    first = next(blocks, b"")
    # A stray NUL is part of a word. UTF-16 and tar files can be valid UTF-8 too, but have many.
    if first.count(0, 0, 1000) > max(15, first.count(b" ", 0, 1000) // 2):
        cure = (
            f"name its encoding with `{encoding.option}`, such as utf-16-le"
            if encoding.option
            else "save it so"
        )
        raise InputError(
            f"{source.name}: it is full of NUL bytes, so it is not {encoding.name} text. Unpack it if it is "
            f"an archive, or {cure}."
        )
    return chain([first], blocks)


def numbered_lines(source: Source, encoding: Encoding) -> Iterator[tuple[int, str]]:
    """List the lines of a file that fits in memory, without their ends, numbered from 1."""
    return enumerate(b"".join(utf8_blocks(source, encoding)).decode().split("\n"), start=1)
