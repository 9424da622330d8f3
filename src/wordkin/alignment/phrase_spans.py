"""Finding the pairs of spans with a link between them, and none from either to outside the other."""

from collections.abc import Iterator

import numpy as np

from wordkin.alignment.linked_text import LinkedSide
from wordkin.core.arrays import Ints, Matrix
from wordkin.core.threads import slices
from wordkin.kernels.decorators import inline, kernel

SOURCE_START, SOURCE_STOP, TARGET_START, TARGET_STOP = range(4)
"""These are the columns of a table of spans, whose values number the tokens of a whole side."""
SPAN_COLUMNS = 4

_TOKENS_PER_BATCH = 1 << 16


def consistent_spans(source: LinkedSide, target: LinkedSide, longest: int) -> Iterator[Ints]:
    """Yield tables with a row for each consistent pair of spans of up to `longest` words."""
    lengths = np.diff(source.sentence_starts)
    for batch in slices(lengths, range(_TOKENS_PER_BATCH, len(source.words), _TOKENS_PER_BATCH)):
        size = _extract(
            source, target, batch.start, batch.stop, longest, np.empty((0, SPAN_COLUMNS), np.int64)
        )
        spans = np.empty((size, SPAN_COLUMNS), np.int64)
        _extract(source, target, batch.start, batch.stop, longest, spans)
        yield spans


@kernel
def _extract(
    source: LinkedSide,
    target: LinkedSide,
    first_pair: int,
    stop_pair: int,
    longest: int,
    spans: Matrix[np.int64],
) -> int:
    """Count the consistent spans of some sentence pairs, and write them unless the table has no rows."""
    size = 0
    for pair in range(first_pair, stop_pair):
        end = source.sentence_starts[pair + 1]
        bounds = target.sentence_starts[pair : pair + 2]
        for start in range(source.sentence_starts[pair], end):
            left, right = bounds[1], bounds[0]  # This is the least target span that has all the partners.
            for stop in range(start + 1, min(start + longest, end) + 1):
                for link in range(source.link_starts[stop - 1], source.link_starts[stop]):
                    left, right = min(left, source.partners[link]), max(right, source.partners[link] + 1)
                if right - left > longest:
                    break
                # Every link of the source span is in the target span, so equal counts leave it no other.
                links = source.link_starts[stop] - source.link_starts[start]
                if links and links == target.link_starts[right] - target.link_starts[left]:
                    before = size
                    size = _add_widened(target.link_starts, bounds, left, right, longest, spans, size)
                    for row in range(before, min(size, len(spans))):
                        spans[row, SOURCE_START], spans[row, SOURCE_STOP] = start, stop
    return size


@inline
def _add_widened(
    link_starts: Ints, bounds: Ints, left: int, right: int, longest: int, spans: Matrix[np.int64], size: int
) -> int:
    """Add a target span, and each span that adds only unlinked words to its ends. Return the new size."""
    for start in range(left, max(right - longest, bounds[0]) - 1, -1):
        if link_starts[start] < link_starts[left]:
            break
        for stop in range(right, min(start + longest, bounds[1]) + 1):
            if link_starts[stop] > link_starts[right]:
                break
            if len(spans):
                spans[size, TARGET_START], spans[size, TARGET_STOP] = start, stop
            size += 1
    return size
