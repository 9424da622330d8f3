"""fast_align: the links of one direction."""

import math
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from wordkin.alignment.bitext import lines_in
from wordkin.alignment.decoding import Decoder
from wordkin.alignment.links import links_text
from wordkin.alignment.training import Recipe, aligned, fit, read_pairs
from wordkin.clustering.job import Job
from wordkin.compat.passthrough import BYTES
from wordkin.compat.report import Report
from wordkin.core.progress import OnProgress
from wordkin.core.reading import display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, writing
from wordkin.corpus.text import Inputs
from wordkin.formats.inputs import whole_lines


def run(flags: Namespace, progress: OnProgress) -> Report:
    check_destination("-", [flags.input])
    recipe = (
        Recipe("hmm", flags.iterations)
        if flags.favor_diagonal
        else Recipe("ibm1", flags.iterations, classes=(0, 0))
    )
    with Workers() as workers, writing("-") as write:
        job = Job(0, workers, progress)
        pairs = read_pairs(
            lines_in(display_name(flags.input), _any_bytes(flags.input)), recipe.lowercase, job
        )
        lengths = iter(pairs.lengths[0 if flags.reverse else 1].tolist())
        decode = partial(Decoder.alignments, decode="reverse" if flags.reverse else "forward", threshold=None)
        for alignments in aligned(fit(pairs, recipe, job), pairs, decode, job):
            scores = [f" ||| {each.score * max(next(lengths), 1) * math.log(10):g}" for each in alignments]
            rows = zip(alignments, scores, strict=True)
            write(
                "".join(
                    [f"{links_text(a.links)}{score * flags.print_scores}\n" for a, score in rows]
                ).encode()
            )
    return Report(summary=[])


def _any_bytes(path: str) -> Iterator[bytes]:
    """What is UTF-8 is read as such, so that prefixes are of letters. Other bytes are spelled out."""
    for chunk in whole_lines(Inputs(path, BYTES).running_text()):
        yield chunk.decode().encode(BYTES).decode("utf-8-sig", "backslashreplace").encode()
