"""Keeping a whole aligner at the end of fast_align's table, whose own rows have no place for jumps.

The aligner's file is spelled in Base64, as the translations of a word that no text has. So every reader of
such tables passes over it. A last row has a checksum of all the others, to show whether they were edited.
"""

import base64
import io
import math
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wordkin.alignment.batches import batches_of
from wordkin.alignment.decoding import Alignment, LinkDecoder
from wordkin.alignment.link_formats import Link
from wordkin.alignment.model_file import parameters_from, write_parameters
from wordkin.alignment.options import Decoding
from wordkin.alignment.pairs import INNER_SEPARATOR, BitextBlock, joined_line, pairs_in
from wordkin.alignment.parameters import AlignerParameters
from wordkin.core.archive import read_archive
from wordkin.core.progress import log
from wordkin.core.reading import Source

_FORWARD_WORD, _REVERSE_WORD = b"<wordkin-forward>", b"<wordkin-reverse>"
_CHECKSUM_WORD = b"<wordkin-checksum>"
_BYTES_PER_ROW = 3 << 10
"""A multiple of 3 needs no padding in Base64."""
_BOM = "\ufeff".encode()


class StoredAligner(NamedTuple):
    """The aligner that wrote a table."""

    parameters: AlignerParameters
    is_reverse: bool
    """The table's given words are those of the aligner's target."""
    threshold: float | None

    def align(self, given: Sequence[str], generated: Sequence[str]) -> tuple[list[Link], float]:
        """Give the links that training would, with the given word first, and the log probability."""
        sides = (generated, given) if self.is_reverse else (given, generated)
        line = joined_line(" ".join(side).encode() for side in sides)
        pairs = pairs_in(BitextBlock("the pair", [1], line, INNER_SEPARATOR))
        direction: Decoding = "reverse" if self.is_reverse else "forward"
        (batch,) = batches_of(pairs)
        (found,) = LinkDecoder(self.parameters, pairs).alignments(batch, direction, self.threshold)
        links = [(j, i) for i, j in found.links] if self.is_reverse else found.links
        return links, sentence_score(found, len(generated))


def sentence_score(alignment: Alignment, generated_words: int) -> float:
    """Turn our score into fast_align's, which is a natural log for the whole generated sentence."""
    return alignment.score * max(generated_words, 1) * math.log(10)


def with_model_rows(
    rows: Iterable[bytes], parameters: AlignerParameters, is_reverse: bool
) -> Iterator[bytes]:
    """Yield the rows of a table, and then those of its aligner and of its checksum."""
    checksum = 0
    for part in rows, _model_rows(parameters, _REVERSE_WORD if is_reverse else _FORWARD_WORD):
        for piece in part:
            checksum = _extended(checksum, piece)
            yield piece
    yield _row(_CHECKSUM_WORD, b"%08x" % checksum)


def stored_aligner(name: str, lines: Iterable[bytes], threshold: float | None) -> StoredAligner | None:
    """Read the aligner in a table. There is none if another program wrote the table, or has changed it."""
    checksum, expected, word, pieces = 0, None, None, []
    for line in lines:
        fields = line.split()
        if len(fields) == 3 and fields[0] == _CHECKSUM_WORD:
            expected = fields[1]
            continue
        checksum = _extended(checksum, line)
        if len(fields) == 3 and fields[0] in (_FORWARD_WORD, _REVERSE_WORD):
            word = fields[0]
            pieces.append(fields[1])
    if word is None:
        return None
    if expected != b"%08x" % checksum:
        log.warning(
            f"{name}: it has changed since -p wrote it, so its translations are used without its jumps."
        )
        return None
    source = Source(name, io.BufferedReader(io.BytesIO(base64.b64decode(b"".join(pieces)))))
    return StoredAligner(parameters_from(read_archive(source)), word == _REVERSE_WORD, threshold)


def _model_rows(parameters: AlignerParameters, word: bytes) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        write_parameters(path := Path(folder, "aligner"), parameters)
        with path.open("rb") as file:
            while piece := file.read(_BYTES_PER_ROW):
                yield _row(word, base64.b64encode(piece))


def _row(word: bytes, text: bytes) -> bytes:
    return b"%s\t%s\t-99\n" % (word, text)


def _extended(checksum: int, rows: bytes) -> int:
    """Add some rows to a checksum. White space and BOMs do not count, since editors change them unasked."""
    return zlib.crc32(b"".join(rows.replace(_BOM, b"").split()), checksum)
