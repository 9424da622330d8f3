"""fast_align: the links of one direction."""

import math
import re
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from wordkin.alignment.decoding import Decoder, Decoding
from wordkin.alignment.link_formats import links_text
from wordkin.alignment.pairs import JOINT, joined_line, numbered
from wordkin.alignment.training import Recipe, aligned, fit, read_pairs
from wordkin.clustering.job import Job
from wordkin.compat.passthrough import BYTES
from wordkin.compat.report import Report
from wordkin.core.progress import OnProgress
from wordkin.core.reading import Encoding, display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, writing
from wordkin.formats.inputs import read_chunks

_BLOCK_BYTES = 1 << 19
_BARS = re.compile(rb"\|\|\|(?<!\S...)(?!\S)")


def run(flags: Namespace, progress: OnProgress) -> Report:
    check_destination("-", [flags.input])
    recipe = (
        Recipe("hmm", flags.iterations)
        if flags.favor_diagonal or flags.diagonal_tension is not None
        else Recipe("ibm1", flags.iterations, classes=(0, 0))
    )
    with Workers() as workers, writing("-") as write:
        job = Job(0, workers, progress)
        blocks = numbered(display_name(flags.input), map(_with_joints, _any_bytes(flags.input)), JOINT)
        pairs = read_pairs(blocks, recipe.lowercase, job)
        lengths = iter(pairs.lengths[0 if flags.reverse else 1].tolist())
        direction: Decoding = "reverse" if flags.reverse else "forward"
        decode = partial(Decoder.alignments, decode=direction, threshold=0.0 if flags.no_null_word else None)
        for alignments in aligned(fit(pairs, recipe, job), pairs, decode, job):
            scores = [f" ||| {each.score * max(next(lengths), 1) * math.log(10):g}" for each in alignments]
            rows = zip(alignments, scores, strict=True)
            write(
                "".join(
                    [f"{links_text(a.links)}{score * flags.print_scores}\n" for a, score in rows]
                ).encode()
            )
    return Report(summary=[])


def _with_joints(chunk: bytes) -> bytes:
    return b"".join([joined_line(_sides(line)) for line in chunk.split(b"\n")[:-1]])


def _sides(line: bytes) -> tuple[bytes, bytes]:
    """Split a line at its first bars, or else its first tab. With neither, its target is empty."""
    if bars := _BARS.search(line):
        return line[: bars.start()], line[bars.end() :]
    source, _, target = line.partition(b"\t")
    return source, target


def _any_bytes(path: str) -> Iterator[bytes]:
    """What is UTF-8 is read as such, so that prefixes are of letters. Other bytes are spelled out."""
    for chunk in read_chunks(path, Encoding(BYTES, option=None, counts_lines=True), _BLOCK_BYTES):
        yield chunk.decode().encode(BYTES).decode("utf-8-sig", "backslashreplace").encode()
