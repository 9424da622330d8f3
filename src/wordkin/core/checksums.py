"""The checksum that ends each of wordkin's binary files, and covers every byte before it.

It is the XXH3 hash of the XXH3 hashes of 4 MiB blocks, so that threads can share the work of verifying it.
Stored files hold it, so none of this can change.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from xxhash import xxh3_64, xxh3_64_digest

from wordkin.core.paging import in_blocks
from wordkin.core.threads import Workers, usable_cores

CHECKSUM_BYTES = 8
BLOCK_BYTES = 1 << 22
_MOST_THREADS = 4
"""Each thread keeps a block of a mapped file in memory, which a limit on memory must allow for."""


def with_checksum(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Pass on a file's pieces, and then their checksum. Coming last, it can be written to a pipe."""
    whole, block, room = xxh3_64(), xxh3_64(), BLOCK_BYTES
    for piece in pieces:
        yield piece
        rest = memoryview(piece)
        while len(rest) >= room:
            block.update(rest[:room])
            whole.update(block.digest())
            rest, block, room = rest[room:], xxh3_64(), BLOCK_BYTES
        block.update(rest)
        room -= len(rest)
    if room < BLOCK_BYTES:
        whole.update(block.digest())
    yield whole.digest()


def is_intact(content: memoryview, *, keep_pages: bool = True) -> bool:
    """Say whether a file ends with its own checksum.

    Without `keep_pages`, a mapped file takes little memory, but its next reader must map each page again.
    """
    covered = np.frombuffer(content[:-CHECKSUM_BYTES], np.uint8)
    cuts = range(BLOCK_BYTES, len(covered), BLOCK_BYTES)
    blocks = np.split(covered, cuts) if keep_pages else in_blocks(covered, BLOCK_BYTES)
    threads = min(usable_cores(), _MOST_THREADS) if len(content) > BLOCK_BYTES else 1
    with Workers(threads) as workers:
        hashes = b"".join(workers.map(lambda block: xxh3_64_digest(block.data), blocks))
    return xxh3_64_digest(hashes) == bytes(content[-CHECKSUM_BYTES:])
