"""A stand-in for fast_align, which writes the links of one direction."""

import math
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import partial

from wordkin.alignment.batches import LONGEST_SENTENCE
from wordkin.alignment.decoding import NO_SCORE, Alignment, LinkDecoder
from wordkin.alignment.link_formats import Link, links_text
from wordkin.alignment.options import AlignerModelOptions, Decoding
from wordkin.alignment.pairs import BARS, INNER_SEPARATOR, SentencePairs, joined_line, numbered_blocks
from wordkin.alignment.token_links import in_lower_case
from wordkin.alignment.training import decode_training_pairs, fit_aligner
from wordkin.alignment.training_pairs import read_training_pairs
from wordkin.alignment.vocabularies import normalized
from wordkin.clustering.job import Job
from wordkin.compat.coprocess import arriving_lines, write_answers
from wordkin.compat.fast_align_forcing import ForcingModel
from wordkin.compat.fast_align_model_rows import (
    StoredAligner,
    sentence_score,
    stored_aligner,
    with_model_rows,
)
from wordkin.compat.fast_align_table import read_table, table_rows
from wordkin.compat.passthrough import BYTES
from wordkin.compat.report import Report
from wordkin.core.destinations import check_destinations
from wordkin.core.options import select
from wordkin.core.progress import OnProgress, log
from wordkin.core.reading import Encoding, display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, write_files, writing
from wordkin.formats.inputs import read_chunks

_BLOCK_BYTES = 1 << 19
_BARS = re.compile(rb"\|\|\|(?<!\S...)(?!\S)")
"""This matches ||| as a word by itself."""
_DEFAULT_TENSION, _DEFAULT_NULL, _DEFAULT_LENGTH_RATIO = 4.0, 0.08, 1.0
_ADVISED_TENSION = 4.0
"""We learn no tension, so the log gives this one for use with -f."""


def run(flags: Namespace, progress: OnProgress) -> Report:
    """Write the links of the input to standard output."""
    return _force(flags) if flags.force_align else _train(flags, progress)


def _train(flags: Namespace, progress: OnProgress) -> Report:
    """Align the input by training on it, and save the table if that is asked for."""
    table_path = flags.conditional_probabilities
    check_destinations(filter(None, ["-", table_path]), [flags.input])
    if flags.p0 is not None or flags.mean_srclen_multiplier is not None:
        log.info("Ignoring -q and -m, which only -f has a use for.")
    uses_word_order = _uses_word_order(flags)
    options = select(
        AlignerModelOptions, {"model": "hmm" if uses_word_order else "ibm1", "epochs": flags.iterations}
    )
    direction: Decoding = "reverse" if flags.reverse else "forward"
    decode = partial(LinkDecoder.alignments, decode=direction, threshold=_threshold(flags))
    with Workers() as workers, writing("-") as write:
        job = Job(seed=0, workers=workers, progress=progress)
        chunks = map(_with_inner_separators, _any_bytes(flags.input))
        blocks = numbered_blocks(display_name(flags.input), chunks, INNER_SEPARATOR)
        cased = read_training_pairs(blocks, lowercase=False, job=job)
        pairs = SentencePairs(*map(in_lower_case, cased))
        fitted = fit_aligner(pairs, options, job)
        sources, targets = pairs.lengths
        lengths = iter((sources if flags.reverse else targets).tolist())
        for alignments in decode_training_pairs(fitted, pairs, decode, job):
            write("".join([_line(each, next(lengths), flags.print_scores) for each in alignments]).encode())
    if not table_path:
        return Report(summary=[])
    rows = table_rows(fitted.parameters, cased, flags.reverse)
    if uses_word_order:
        rows = with_model_rows(rows, fitted.parameters, flags.reverse)
    write_files([(table_path, rows)])
    ratio = sources.sum() / targets.sum() if flags.reverse else targets.sum() / sources.sum()
    # Scripts take the values of -m and -T from these two lines.
    return Report(
        [f"expected target length = source length * {ratio:g}", f"final tension: {_ADVISED_TENSION:g}"]
    )


def _force(flags: Namespace) -> Report:
    """Align the input by a saved table."""
    check_destination("-", [flags.input, flags.force_align])
    model = _saved_model(flags)
    is_piped = flags.input == "-"
    lines = map(_as_utf8, arriving_lines()) if is_piped else _lines(flags.input)
    write_answers(_forced_lines(model, display_name(flags.input), lines, flags.reverse), is_awaited=is_piped)
    return Report(summary=[])


def _saved_model(flags: Namespace) -> ForcingModel | StoredAligner:
    """Take the aligner that a table holds, or else make fast_align's model of its translations."""
    name, lines = display_name(flags.force_align), list(_lines(flags.force_align))
    if _uses_word_order(flags) and (aligner := stored_aligner(name, lines, _threshold(flags))):
        return aligner
    tension, null, ratio = flags.diagonal_tension, flags.p0, flags.mean_srclen_multiplier
    if tension is None and flags.favor_diagonal:
        tension = _DEFAULT_TENSION
    if null is None:
        null = _DEFAULT_NULL
    return ForcingModel(
        table=read_table(name, lines),
        tension=tension,
        null=0.0 if flags.no_null_word else null,
        length_ratio=_DEFAULT_LENGTH_RATIO if ratio is None else ratio,
    )


def _uses_word_order(flags: Namespace) -> bool:
    return flags.favor_diagonal or flags.diagonal_tension is not None


def _threshold(flags: Namespace) -> float | None:
    """Give the least posterior of a link. None leaves it to the decoder."""
    return 0.0 if flags.no_null_word else None


def _forced_lines(
    model: ForcingModel | StoredAligner, name: str, lines: Iterable[bytes], is_reverse: bool
) -> Iterator[bytes]:
    """Answer each line with source ||| target ||| links ||| log probability."""
    for number, line in enumerate(lines, start=1):
        sides = [[word.decode() for word in side.split()] for side in _sides(line)]
        source, target = (normalized(side, lowercase=False, composes_accents=True) for side in sides)
        is_too_long = isinstance(model, StoredAligner) and max(len(source), len(target)) > LONGEST_SENTENCE
        if is_too_long or not (source and target):
            fault = f"a side of over {LONGEST_SENTENCE:,} words" if is_too_long else "an empty side"
            log.warning(f"{name}:{number}: this pair has {fault}, so it gets no links.")
            links, score = list[Link](), NO_SCORE * math.log(10)
        elif is_reverse:
            turned, score = model.align(target, source)
            links = [(i, j) for j, i in turned]
        else:
            links, score = model.align(source, target)
        yield " ".join(
            [*sides[0], BARS, *sides[1], BARS, *links_text(links).split(), BARS, f"{score:g}"]
        ).encode()


def _line(alignment: Alignment, generated_words: int, has_score: bool) -> str:
    """Write a pair's links. The score, if any, follows them."""
    links = links_text(alignment.links)
    if not has_score:
        return f"{links}\n"
    return f"{links} ||| {sentence_score(alignment, generated_words):g}\n"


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
        yield _as_utf8(chunk.decode().encode(BYTES))


def _as_utf8(text: bytes) -> bytes:
    return text.decode("utf-8-sig", "backslashreplace").encode()


def _lines(path: str) -> Iterator[bytes]:
    return (line for chunk in _any_bytes(path) for line in chunk.split(b"\n")[:-1])
