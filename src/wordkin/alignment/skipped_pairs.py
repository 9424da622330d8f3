"""Warning of the pairs that cannot be aligned."""

from collections import Counter

import numpy as np

from wordkin.alignment import batches
from wordkin.alignment.pairs import BitextBlock, SentencePairs
from wordkin.core.progress import log


class SkippedPairs:
    """A tally of the pairs that cannot be aligned, so that each cause gets only one warning."""

    def __init__(self) -> None:
        self._first_place: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def note(self, block: BitextBlock, pairs: SentencePairs) -> None:
        """Count those among the pairs of a block."""
        sources, targets = pairs.lengths
        longest = batches.LONGEST_SENTENCE
        causes = {
            "an empty side": (sources == 0) != (targets == 0),
            f"over {longest:,} words on a side": np.maximum(sources, targets) > longest,
        }
        for cause, has_it in causes.items():
            if has_it.any():
                self._first_place.setdefault(cause, f"{block.name}:{block.line_numbers[has_it.argmax()]}")
                self._counts[cause] += int(has_it.sum())

    def warn(self) -> None:
        """Name the first pair with each cause, and count the rest."""
        for cause, count in self._counts.items():
            others = f", like {count - 1:,} more" if count > 1 else ""
            log.warning(f"{self._first_place[cause]}: this pair has {cause}, so it gets no links{others}.")
