"""An index of keys, which the lemmatizer's kernels search. Unlike in a `KeyTable`, a key may repeat."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, UInt32s, UInt64s
from wordkin.kernels.decorators import inline
from wordkin.kernels.keys import mixed


class KeyIndex(NamedTuple):
    """These are sorted keys, in buckets by their first bits."""

    keys: UInt64s
    bucket_starts: Ints
    shift: int
    """A key is in the bucket `key >> shift`."""


def index_of(keys: UInt64s) -> KeyIndex:
    """Index some keys, with about one in each bucket."""
    bits = (len(keys) | 1).bit_length()
    sizes = np.bincount((keys >> np.uint64(64 - bits)).astype(np.int64), minlength=1 << bits)
    return KeyIndex(np.sort(keys), np.append(0, sizes.cumsum()), 64 - bits)


@inline
def places_of(index: KeyIndex, key: np.uint64) -> range:
    """Return the places that a key has among the sorted keys."""
    bucket = np.int64(key >> np.uint64(index.shift))
    start, stop = index.bucket_starts[bucket], index.bucket_starts[bucket + 1]
    while start < stop and index.keys[start] != key:
        start += 1
    while start < stop and index.keys[stop - 1] != key:
        stop -= 1
    return range(start, stop)


@inline
def key_of(codes: UInt32s, start: int, stop: int) -> np.uint64:
    """Hash as much of `codes[start:stop]` as there is, to the key that `string_keys` would give."""
    key = np.uint64(0)
    for place in range(max(start, 0), min(stop, len(codes))):
        key = mixed(key, np.uint64(codes[place]))
    return key
