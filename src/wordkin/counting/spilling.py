"""Summing more bigrams than fit in memory, by an external merge sort.

A run is a sorted table in temporary files, which are mapped into memory.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordkin.core.errors import OutputError
from wordkin.core.paging import mapped
from wordkin.counting.bigrams import NO_BIGRAMS, PIECE, Bigrams, merged


def write_run(pieces: Iterable[Bigrams]) -> Bigrams:
    """Write consecutive pieces as one run. Its files have no names, so even a killed process leaves none."""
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


def merge_runs(runs: Sequence[Bigrams]) -> Iterator[Bigrams]:
    """Yield the sum of some runs as consecutive pieces.

    One piece of each run is held at a time. A step merges these heads up to the lowest of their last
    pairs, as no run has anything lower still to come.
    """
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
