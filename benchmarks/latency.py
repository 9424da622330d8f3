"""One timing for the job `latency` of annotation.py: the CPU microseconds that a model takes for a sentence.

python benchmarks/latency.py MODEL WARM_UP.conllu TIMED.conllu alone|batch

Each timing has a process of its own, so that no cache has seen the timed sentences.
"""

import sys
import time
from functools import partial

import wordkin

WARM_UP_SENTENCES = 20

if __name__ == "__main__":
    path, *treebanks, way = sys.argv[1:]
    model, documents = wordkin.load(path), map(wordkin.read_document, treebanks)
    if isinstance(model, wordkin.Annotator):
        call, (warm_up, timed) = model, ([sentence.text for sentence in each.sentences] for each in documents)
    else:
        call = model.tag if isinstance(model, wordkin.Tagger) else model.parse
        warm_up, timed = (each.to_lists() for each in documents)
    is_alone = way == "alone"
    run = (lambda sentences: list(map(call, sentences))) if is_alone else partial(model.predict, threads=1)
    run(warm_up[:WARM_UP_SENTENCES])
    start = time.process_time()
    run(timed)
    print((time.process_time() - start) / len(timed) * 1e6)
