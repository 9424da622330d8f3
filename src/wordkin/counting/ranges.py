"""Cutting files into ranges of whole lines, for other machines to read."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from wordkin.core.archive import is_archive
from wordkin.core.errors import InputError
from wordkin.core.reading import Encoding, Source, is_stored_plainly, open_source, utf8_blocks
from wordkin.core.writing import is_stream
from wordkin.formats.inputs import as_list, is_path, paths_of

SMALLEST, LARGEST = 4_000_000, 256_000_000


@dataclass(frozen=True)
class Range:
    """The lines that start in some bytes of a file, or without a stop, all that it holds."""

    path: str
    file_size: int
    start: int = 0
    stop: int | None = None

    @contextmanager
    def opened(self, encoding: str) -> Iterator[Source]:
        if not Path(self.path).is_file() or Path(self.path).stat().st_size != self.file_size:
            raise InputError(
                f"{self.path}: a Dask worker finds no such file, or a different one. "
                "Put it where every worker sees it under this path, and do not change it."
            )
        if self.stop is None:
            with open_source(self.path) as source:
                yield source
            return
        with Path(self.path).open("rb") as file:
            # Otherwise each range within one endless line would read all the rest of it.
            start = _line_start(file, self.start, limit=self.stop)
            stop = _line_start(file, self.stop, limit=self.file_size) if start < self.stop else start
            file.seek(start)
            try:
                yield Source(self.path, io.BufferedReader(_Limited(file, stop - start)))
            except InputError:
                if self.start:  # Only from the start can the line be told.
                    with open_source(self.path) as source:
                        for _ in utf8_blocks(source, Encoding(encoding)):
                            pass
                raise


def ranges_of(text: Any, encoding: str, wanted: int) -> list[Range]:
    """About as many as are wanted, if the files are neither tiny nor huge."""
    paths = as_list(text) if isinstance(text, Iterable) else [text]
    if not (files := list(map(_whole_file, paths))):
        raise InputError("The list of inputs is empty. Give files with one sentence a line.")
    size = min(max(-(-sum(file.file_size for file in files) // wanted), SMALLEST), LARGEST)
    ranges = []
    for file in files:
        starts = range(0, file.file_size, size) if _can_be_cut(file.path, encoding) else ()
        ranges += [Range(file.path, file.file_size, start, start + size) for start in starts] or [file]
    return ranges


def _whole_file(path: Any) -> Range:
    if not is_path(path) or is_stream(path):
        raise InputError("--scheduler needs files that the workers can read, and not a pipe. Save the text.")
    paths_of(path)
    with open_source(path):
        return Range(str(Path(path).absolute()), Path(path).stat().st_size)


def _can_be_cut(path: str, encoding: str) -> bool:
    """In these encodings a byte 10 always ends a line, and no line depends on those before it."""
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        return False
    with open_source(path) as source:
        is_text = is_stored_plainly(source) and not is_archive(source)
    return is_text and name.startswith(("utf-8", "ascii", "iso8859", "cp125", "koi8"))


def _line_start(file: BinaryIO, place: int, limit: int) -> int:
    """The first at or after a place. The search gives up somewhere at or after the limit."""
    file.seek(max(place - 1, 0))
    while place and file.tell() < limit and (line := file.readline(1 << 16)) and not line.endswith(b"\n"):
        pass
    return file.tell()


class _Limited(io.RawIOBase):
    def __init__(self, file: io.BufferedReader, size: int) -> None:
        self._file, self._left = file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(memoryview(buffer)[: self._left])
        self._left -= size
        return size
