"""Tables of bigrams in temporary files, and the sum of many in little memory."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordkin.core.errors import OutputError
from wordkin.core.paging import mapped
from wordkin.counting.bigrams import NO_BIGRAMS, PIECE, Bigrams, merged


def spilled(pieces: Iterable[Bigrams]) -> Bigrams:
    """Consecutive pieces as one table on disk. Its files have no names, so they go with it or the process."""
    try:
        with tempfile.TemporaryFile() as pairs, tempfile.TemporaryFile() as counts:
            for piece in pieces:
                pairs.write(piece.pairs.data)
                counts.write(piece.counts.data)
            if not pairs.tell():
                return NO_BIGRAMS
            pairs.flush()
            counts.flush()
            return Bigrams(*(np.frombuffer(mapped(file), np.int64) for file in (pairs, counts)))
    except OSError as error:
        raise OutputError(
            f"{tempfile.gettempdir()}: cannot keep counts there: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from error


def summed(runs: Sequence[Bigrams]) -> Iterator[Bigrams]:
    """The sum, as consecutive pieces. Each step takes all that comes before the end of the nearest piece."""
    streams = [run.pieces(max(4 * PIECE // len(runs), 1)) for run in runs]
    heads = [(piece, stream) for stream in streams if (piece := next(stream, None))]
    while heads:
        last = min(piece.pairs[-1] for piece, _ in heads)
        cuts = [int(piece.pairs.searchsorted(last, "right")) for piece, _ in heads]
        yield merged([piece.part(0, cut) for (piece, _), cut in zip(heads, cuts, strict=True) if cut])
        heads = [
            (rest, stream)
            for (piece, stream), cut in zip(heads, cuts, strict=True)
            if (rest := piece.part(cut, None) if cut < len(piece.pairs) else next(stream, None))
        ]
