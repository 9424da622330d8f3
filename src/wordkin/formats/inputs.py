"""From a path, or a list of them, to text in chunks of whole lines."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, TypeVar

from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import (
    Encoding,
    FilePath,
    Source,
    check_inputs,
    display_name,
    is_archive,
    open_source,
    text_blocks,
)

Item = TypeVar("Item")
Files = FilePath | Sequence[FilePath]

WHITE_SPACE = " \t\n\r\v\f"
find_white_space = re.compile(f"[{WHITE_SPACE}]").search

CHUNK_BYTES = 1 << 21
_SENTENCE_HINT = "In Python, give a sentence as a list of words."
_WORDS_HINT = "Give each sentence as a list of words, such as line.split()."


def is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def as_list(given: Any) -> list[Any]:
    """Put a lone path in a list, and list the items of anything else."""
    return [given] if is_path(given) else list(given)


def paths_of(files: Any, hint: str = _SENTENCE_HINT) -> list[FilePath]:
    """List a path or several, so that a missing one is refused before any is read.

    `hint` is for a caller who has given data where a path belongs.
    """
    paths = as_list(files)
    for path in paths:
        if not is_path(path):
            raise InputError(f"Expected the path of a file, found {excerpt(str(path))}. {hint}")
        if path != "-" and not os.path.lexists(path):
            if find_white_space(name := os.fspath(path)):
                raise InputError(f"{excerpt(name, 300)}: no such file. Check the path. ({hint})")
            raise InputError(f"{name}: no such file. Check the path.")
    check_inputs(paths)
    return paths


def name_of(paths: Sequence[FilePath]) -> str:
    """Name some files in a message that is about them all."""
    return display_name(paths[0]) if len(paths) == 1 else "the input"


def read_chunks(path: FilePath, encoding: Encoding, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    """Yield a file as UTF-8, in whole lines of about `size` bytes."""
    with open_source(path) as source:
        yield from chunks_of(source, encoding, size)


def chunks_of(source: Source, encoding: Encoding, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    """Do as `read_chunks` does, with a file that is open."""
    if is_archive(source):
        raise InputError(f"{source.name}: this is a binary file, such as a model or counts. Give text here.")
    return whole_lines(in_chunks(text_blocks(source, encoding), size))


def in_chunks(blocks: Iterable[bytes], least: int) -> Iterator[bytes]:
    """Regroup a text into chunks that are cut at white space. The last ends with a line end."""
    waiting: list[bytes] = []
    size, last = 0, b"\n"
    for block in filter(None, blocks):
        size, last = size + len(block), block[-1:]
        if size >= least and (cut := max(map(block.rfind, WHITE_SPACE.encode())) + 1):
            yield b"".join([*waiting, block[:cut]])
            waiting, size = [block[cut:]], 0
        else:
            waiting.append(block)
    yield b"".join([*waiting, b"" if last == b"\n" else b"\n"])


def in_groups(
    items: Iterable[Item], size_of: Callable[[Item], int], least: int, most_items: int | None = None
) -> Iterator[list[Item]]:
    """Gather items into lists, each of which ends once its size reaches `least` or it has `most_items`."""
    group, size = list[Item](), 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= least or len(group) == most_items:
            yield group
            group, size = [], 0
    if group:
        yield group


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut a text, which ends with a line end, only there."""
    waiting: list[bytes] = []
    for chunk in chunks:
        if cut := chunk.rfind(b"\n") + 1:
            yield b"".join([*waiting, chunk[:cut]])
            waiting = []
        waiting.append(chunk[cut:])


def first_lines(start: bytes, size: int = 1 << 16, most: int = 1000) -> list[str]:
    """Take the lines by which a file's layout is told: up to `most`, and about `size` bytes."""
    sample = start[: start.find(b"\n", size) + 1 or None]
    return sample.decode(errors="replace").split("\n", most)[:most]


def as_line(number: int, sentence: Any) -> bytes:
    """Join a sentence's words into a line of UTF-8. `number` is its place in the input, for messages."""
    if isinstance(sentence, str):
        raise InputError(f"sentence {number} is the string {excerpt(sentence)}. {_WORDS_HINT}")
    if isinstance(sentence, Mapping | Set):
        raise InputError(f"sentence {number} is a {type(sentence).__name__}. {_WORDS_HINT}")
    try:
        words = list(sentence)
        line = f"{' '.join(words)}\n".encode()
    except TypeError:
        raise InputError(f"sentence {number} is not a list of strings. {_WORDS_HINT}") from None
    except UnicodeEncodeError:
        raise InputError(f"sentence {number} holds a lone surrogate. Check how it was decoded.") from None
    if not all(words) or find_white_space("".join(words)):
        culprit = next(word for word in words if not word or find_white_space(word))
        raise InputError(
            f"sentence {number} has the word {excerpt(culprit)}, but a word cannot be empty or hold "
            "white space. Split it, drop it, or join its parts with an underscore."
        )
    return line
