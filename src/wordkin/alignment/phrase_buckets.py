"""Sorting more phrases than fit in memory, by dealing them into buckets that each fit."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import IO

import numpy as np

from wordkin.alignment.linked_text import NO_WORD
from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.errors import OutputError
from wordkin.kernels.decorators import kernel

_MOST_BYTES_IN_MEMORY = 1 << 26
_SAMPLES_PER_BUCKET = 256
_KEY_BITS = 63


class PhraseBuckets:
    """Rows of numbers, each of which belongs to a phrase of one side.

    A phrase's first two words decide its bucket, and the phrases of a bucket sort before those of the next.
    """

    def __init__(self, words: UInt32s, size: int, file: IO[bytes]) -> None:
        self._words, self._file = words, file
        self._word_bits = int(words.max()).bit_length()
        places = np.linspace(0, len(words) - 1, size * _SAMPLES_PER_BUCKET).astype(np.int64)
        sample = np.sort(self._first_words(places, np.minimum(places + 2, len(words))))
        self._cuts = sample[_SAMPLES_PER_BUCKET::_SAMPLES_PER_BUCKET]
        self._pieces: list[list[tuple[int, int]]] = [[] for _ in range(size)]
        """Each bucket has the offset in the file and the number of rows of each of its pieces."""

    def add(self, rows: Ints, starts: Ints, stops: Ints) -> None:
        """Store some rows, given the spans of their phrases."""
        buckets = self._cuts.searchsorted(self._first_words(starts, stops))
        # NumPy sorts small integers by radix, in linear time.
        order = buckets.astype(np.min_scalar_type(len(self._cuts))).argsort(kind="stable")
        ends = np.bincount(buckets, minlength=len(self._pieces)).cumsum().tolist()
        for pieces, (start, stop) in zip(self._pieces, pairwise([0, *ends]), strict=True):
            if start < stop:
                pieces.append((self._file.tell(), stop - start))
                self._file.write(rows.take(order[start:stop], axis=0).data)
        self._file.flush()

    def contents(self, columns: int) -> Iterator[Ints]:
        """Yield the rows of each bucket that has any, in the order of the buckets."""
        for pieces in filter(None, self._pieces):
            content = bytearray()
            for offset, rows in pieces:
                self._file.seek(offset)
                content += self._file.read(rows * columns * np.dtype(np.int64).itemsize)
            yield np.frombuffer(content, np.int64).reshape(-1, columns)

    def ranks(self, starts: Ints, stops: Ints) -> Ints:
        """Number the distinct phrases among some spans from 0, in sorted order."""
        starts, stops = np.ascontiguousarray(starts), np.ascontiguousarray(stops)
        ranks, done, longest = np.zeros(len(starts), np.int64), 0, int((stops - starts).max())
        while done < longest:
            # Each round refines the ranks by as many further words as fit beside them in a key.
            fitting = (_KEY_BITS - int(ranks.max()).bit_length()) // self._word_bits
            _append_words(self._words, starts + done, stops, fitting, self._word_bits, ranks)
            _, ranks = np.unique(ranks, return_inverse=True)
            done += fitting
        return ranks

    def _first_words(self, starts: Ints, stops: Ints) -> Ints:
        keys = np.zeros(len(starts), np.int64)
        _append_words(self._words, starts.copy(), stops.copy(), 2, self._word_bits, keys)
        return keys


@contextmanager
def phrase_buckets(words: UInt32s, size: int) -> Iterator[PhraseBuckets]:
    """Open `size` empty buckets. Their file has no name, so even a killed process leaves nothing behind."""
    try:
        with tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as file:
            yield PhraseBuckets(words, size, file)
    except OSError as error:
        raise OutputError(
            f"{tempfile.gettempdir()}: cannot keep phrases there: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from error


@kernel
def _append_words(words: UInt32s, starts: Ints, stops: Ints, count: int, bits: int, keys: Ints) -> None:
    """Shift the first `count` words of each span into its key, with `NO_WORD` for any that it lacks."""
    for i in range(len(keys)):
        for token in range(starts[i], starts[i] + count):
            keys[i] = keys[i] << bits | (np.int64(words[token]) if token < stops[i] else NO_WORD)
