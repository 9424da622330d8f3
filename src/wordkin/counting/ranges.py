"""Cutting files into ranges of whole lines, for other machines to read."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from wordkin.core.errors import InputError
from wordkin.core.reading import Encoding, Source, is_archive, is_stored_plainly, open_source, utf8_blocks
from wordkin.core.writing import is_stream
from wordkin.formats.inputs import as_list, is_path, paths_of

_LEAST_RANGE_BYTES = 4_000_000
_MOST_RANGE_BYTES = 256_000_000


@dataclass(frozen=True)
class FileRange:
    """The lines of a file that start from byte `start` up to byte `stop`, or without `stop`, all of it."""

    path: str
    file_size: int
    start: int = 0
    stop: int | None = None

    @contextmanager
    def opened(self, encoding: str) -> Iterator[Source]:
        """Open the range on a worker, which must see the same file as the client did."""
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
                yield Source(self.path, io.BufferedReader(_LimitedReader(file, stop - start)))
            except InputError:
                if self.start:  # Meet the fault again from the file's start, to name the right line.
                    with open_source(self.path) as source:
                        for _ in utf8_blocks(source, Encoding(encoding)):
                            pass
                raise


def ranges_of(text: Any, encoding: str, wanted: int, *, stay_whole: bool = False) -> list[FileRange]:
    """Cut files into about `wanted` ranges, or into fewer if they are tiny and more if they are huge."""
    paths = as_list(text) if isinstance(text, Iterable) else [text]
    if not (files := list(map(_whole_file, paths))):
        raise InputError("The list of inputs is empty. Give files with one sentence a line.")
    total = sum(file.file_size for file in files)
    size = min(max(-(-total // wanted), _LEAST_RANGE_BYTES), _MOST_RANGE_BYTES)
    ranges = []
    for file in files:
        if not stay_whole and _can_be_cut(file.path, encoding) and file.file_size:
            starts = range(0, file.file_size, size)
            ranges += [FileRange(file.path, file.file_size, start, start + size) for start in starts]
        else:
            ranges.append(file)
    return ranges


def _whole_file(path: Any) -> FileRange:
    if not is_path(path) or is_stream(path):
        raise InputError("`scheduler` needs files that the workers can read, and not a pipe. Save the text.")
    paths_of(path)  # This refuses a missing file, and opening it refuses an unreadable one.
    with open_source(path):
        return FileRange(str(Path(path).absolute()), Path(path).stat().st_size)


def _can_be_cut(path: str, encoding: str) -> bool:
    """Tell whether a file is plain text in which byte 10 always ends a line, and each line decodes alone."""
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        return False
    with open_source(path) as source:
        is_text = is_stored_plainly(source) and not is_archive(source)
    return is_text and name.startswith(("utf-8", "ascii", "iso8859", "cp125", "koi8"))


def _line_start(file: BinaryIO, place: int, limit: int) -> int:
    """Find the first start of a line at or after a place, giving up somewhere at or after the limit."""
    file.seek(max(place - 1, 0))
    while place and file.tell() < limit and (line := file.readline(1 << 16)) and not line.endswith(b"\n"):
        pass
    return file.tell()


class _LimitedReader(io.RawIOBase):
    """A stream of only the next `size` bytes of a file."""

    def __init__(self, file: io.BufferedReader, size: int) -> None:
        self._file, self._left = file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(memoryview(buffer)[: self._left])
        self._left -= size
        return size
