"""Writing a classifier's probabilities as lines: a label, a label with its probability, or JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from wordkin.classification.options import ClassifyFilesOptions
from wordkin.core.arrays import Floats
from wordkin.core.reading import FilePath
from wordkin.core.writing import writing

_LINES_PER_WRITE = 256


def ranked(probabilities: Floats, labels: Sequence[str]) -> dict[str, float]:
    """Map the labels to one text's probabilities, highest first."""
    return {labels[n]: float(probabilities[n]) for n in np.argsort(-probabilities, kind="stable").tolist()}


def write_predictions(
    blocks: Iterable[Floats], labels: Sequence[str], output: FilePath, options: ClassifyFilesOptions
) -> int:
    """Write a line for each row of some blocks of probabilities, as they come, and count the lines."""
    lines, count = (line for block in blocks for line in _lines(block, labels, options)), 0
    with writing(output) as write:
        while batch := list(islice(lines, _LINES_PER_WRITE)):
            write("\n".join([*batch, ""]).encode(errors="surrogateescape"))
            count += len(batch)
    return count


def _lines(block: Floats, labels: Sequence[str], options: ClassifyFilesOptions) -> Iterator[str]:
    best = (labels[number] for number in block.argmax(axis=1).tolist())
    if options["json"]:
        return (
            json.dumps({"label": label, "probabilities": ranked(row, labels)}, ensure_ascii=False)
            for label, row in zip(best, block, strict=True)
        )
    if options["confidence"]:
        return map("{}\t{:.4f}".format, best, block.max(axis=1).tolist())
    return best
