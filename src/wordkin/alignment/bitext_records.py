"""Keeping the bytes of a bitext's files, so that some of its pairs can be written just as they came."""

import io
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath, Source, open_source

_RECORDS_PER_PIECE = 1 << 12


class HeldFile(NamedTuple):
    """A file that has been read whole, since a pipe cannot be read twice."""

    name: str
    content: bytes

    def reopened(self) -> Source:
        """Read it again from memory."""
        return Source(self.name, io.BufferedReader(io.BytesIO(self.content)))

    def records(self, line_numbers: Ints, is_chosen: Bools, *, has_header: bool) -> Iterator[bytes]:
        """Yield the bytes of the chosen pairs. A pair runs from its line, counted from 1, to the next pair's.

        With `has_header`, whatever is before the first pair comes first.
        """
        starts = [*self._line_starts()[line_numbers - 1].tolist(), len(self.content)]
        if has_header:
            yield self.content[: starts[0]]
        for first in range(0, len(line_numbers), _RECORDS_PER_PIECE):
            stop = first + _RECORDS_PER_PIECE
            spans = compress(pairwise(starts[first : stop + 1]), is_chosen[first:stop])
            yield b"".join([self.content[start:end] for start, end in spans])

    def _line_starts(self) -> Ints:
        """Find where `utf8_blocks` starts each line. A CR ends one only if the file starts with no LF."""
        codes, start = np.frombuffer(self.content, np.uint8), self.reopened().stream.peek()
        is_end = codes == ord("\n")
        if b"\r" in start and b"\n" not in start:
            is_end |= (codes == ord("\r")) & ~np.append(is_end[1:], False)
        return np.append(0, np.flatnonzero(is_end) + 1)


def held_files(paths: Sequence[FilePath], encoding: str) -> list[HeldFile]:
    """Read and unpack some files, unless their lines cannot be cut apart as bytes."""
    try:
        has_plain_line_ends = b"\r\n".decode(encoding, "replace") == "\r\n"
    except LookupError:
        has_plain_line_ends = True  # The reader explains that there is no such encoding.
    if not has_plain_line_ends:
        raise InputError(f"Lines in {encoding} cannot be copied one by one. Save the bitext as UTF-8.")
    files = []
    for path in paths:
        with open_source(path) as source:
            files.append(HeldFile(source.name, source.stream.read()))
    return files
