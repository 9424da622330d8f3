"""A stand-in for fast_align, which writes the links of one direction."""

import math
import re
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from wordkin.alignment.decoding import Alignment, LinkDecoder
from wordkin.alignment.link_formats import links_text
from wordkin.alignment.options import AlignerModelOptions, Decoding
from wordkin.alignment.pairs import INNER_SEPARATOR, joined_line, numbered_blocks
from wordkin.alignment.training import decode_training_pairs, fit_aligner
from wordkin.alignment.training_pairs import read_training_pairs
from wordkin.clustering.job import Job
from wordkin.compat.passthrough import BYTES
from wordkin.compat.report import Report
from wordkin.core.options import select
from wordkin.core.progress import OnProgress
from wordkin.core.reading import Encoding, display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, writing
from wordkin.formats.inputs import read_chunks

_BLOCK_BYTES = 1 << 19
_BARS = re.compile(rb"\|\|\|(?<!\S...)(?!\S)")
"""This matches ||| as a word by itself."""


def run(flags: Namespace, progress: OnProgress) -> Report:
    """Train on the input, and write its links to standard output."""
    check_destination("-", [flags.input])
    uses_word_order = flags.favor_diagonal or flags.diagonal_tension is not None
    options = select(
        AlignerModelOptions, {"model": "hmm" if uses_word_order else "ibm1", "epochs": flags.iterations}
    )
    direction: Decoding = "reverse" if flags.reverse else "forward"
    decode = partial(LinkDecoder.alignments, decode=direction, threshold=0.0 if flags.no_null_word else None)
    with Workers() as workers, writing("-") as write:
        job = Job(seed=0, workers=workers, progress=progress)
        chunks = map(_with_inner_separators, _any_bytes(flags.input))
        blocks = numbered_blocks(display_name(flags.input), chunks, INNER_SEPARATOR)
        pairs = read_training_pairs(blocks, options["lowercase"], job)
        sources, targets = pairs.lengths
        lengths = iter((sources if flags.reverse else targets).tolist())
        for alignments in decode_training_pairs(fit_aligner(pairs, options, job), pairs, decode, job):
            write("".join([_line(each, next(lengths), flags.print_scores) for each in alignments]).encode())
    return Report(summary=[])


def _line(alignment: Alignment, generated_words: int, has_score: bool) -> str:
    """Write a pair's links. fast_align's score is a natural log, for the whole generated sentence."""
    links = links_text(alignment.links)
    if not has_score:
        return f"{links}\n"
    return f"{links} ||| {alignment.score * max(generated_words, 1) * math.log(10):g}\n"


def _with_inner_separators(chunk: bytes) -> bytes:
    return b"".join([joined_line(_sides(line)) for line in chunk.split(b"\n")[:-1]])


def _sides(line: bytes) -> tuple[bytes, bytes]:
    """Split a line at its first bars, or else its first tab. With neither, its target is empty."""
    if bars := _BARS.search(line):
        return line[: bars.start()], line[bars.end() :]
    source, _, target = line.partition(b"\t")
    return source, target


def _any_bytes(path: str) -> Iterator[bytes]:
    """Read what is UTF-8 as such, so that prefixes are of letters, and spell any other bytes as escapes."""
    for chunk in read_chunks(path, Encoding(BYTES, option=None, counts_lines=True), _BLOCK_BYTES):
        yield chunk.decode().encode(BYTES).decode("utf-8-sig", "backslashreplace").encode()
