"""One figure for the job `verifying` of clustering.py: the share of a search that more threads cannot share.

python benchmarks/verifying.py TEXT CLASSES MIN_COUNT
"""

import sys
import time
from unittest.mock import patch

import wordkin
from wordkin.clustering.exchange.two_sided import TwoSided
from wordkin.clustering.tables import Moves

make_moves, verifying_seconds = TwoSided._make_moves, list[float]()


def timed_moves(exchange: TwoSided, moves: Moves, fewest_members: int) -> float:
    start = time.process_time()
    gain = make_moves(exchange, moves, fewest_members)
    verifying_seconds.append(time.process_time() - start)
    return gain


if __name__ == "__main__":
    text, classes, min_count = sys.argv[1:]
    counts = wordkin.count(text, min_count=int(min_count))
    wordkin.cluster([["one", "run", "loads", "the", "kernels"]], 2)
    with patch.object(TwoSided, "_make_moves", timed_moves):
        start = time.process_time()
        wordkin.cluster(counts, int(classes), threads=1)
        print(sum(verifying_seconds) / (time.process_time() - start))
