"""Dividing a bitext into the pairs that are translations and those that are noise."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Unpack

import numpy as np

from wordkin.alignment.bitext import Bitext, blocks_in_any_script, blocks_of_sources, check_bitext, files_of
from wordkin.alignment.bitext_records import HeldFile, held_files
from wordkin.alignment.decoding import NO_SCORE
from wordkin.alignment.options import BitextFilteringOptions
from wordkin.alignment.pair_checks import Reason, margins_of, unalignable
from wordkin.alignment.pairs import BitextBlock, SentencePairs
from wordkin.alignment.tokenizing import tokenized
from wordkin.alignment.training_pairs import read_training_pairs
from wordkin.clustering.job import Job
from wordkin.core.arrays import Ints
from wordkin.core.destinations import check_destinations
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.progress import log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import require_output_path, write_files
from wordkin.formats.inputs import Files, as_list
from wordkin.text.learned_tokenizer import tokenizer_files

_DECIMALS = 4


class PairVerdict(NamedTuple):
    """What `filter_bitext` finds of one sentence pair.

    Attributes:
        score: The margin by which the pair passes its worst check. Higher is better.
        reason: Why the pair is rejected, or None if it is kept. It is `'empty'`, `'too-long'`, `'copied'`,
            `'wrong-language'`, `'misaligned'` or `'truncated'`.
    """

    score: float
    reason: Reason | None


@with_options
def filter_bitext(
    bitext: Bitext, output: Files | None = None, **options: Unpack[BitextFilteringOptions]
) -> list[PairVerdict]:
    """Find the pairs of a bitext that are misaligned, copied, truncated or in another language.

    It needs no model and no clean text. Each half of the bitext is judged by what the other half teaches.

    Args:
        bitext: Pairs of lists of words, the path of a file of pairs, or a list of the paths of a source
            file and a target file.
        output: Where to copy the lines that are kept. A bitext of two files needs two paths.
        **options: The keywords of `BitextFilteringOptions`.

    Returns:
        A verdict for each pair, in order.

    Example:
        >>> with open("animals.bitext", encoding="utf-8") as lines:
        ...     pairs = [[side.split() for side in line.split("|||")] for line in lines]
        >>> pairs.append([["the", "fox", "sleeps", "."], ["the", "fox", "sleeps", "."]])
        >>> wordkin.filter_bitext(pairs)[-1].reason
        'copied'
    """
    check_bitext(bitext)
    if not math.isfinite(options["threshold"]):
        raise InputError(f"`threshold` must be a finite number, but is {options['threshold']}.")
    paths = files_of(bitext)
    kept, rejected = _copies(output, "output", paths), _copies(options["rejected"], "rejected", paths)
    reports = [path for path in (options["scores"], options["reasons"]) if path is not None]
    inputs = [*paths, *tokenizer_files(options)]
    check_destinations(map(str, [*kept, *rejected, *reports]), list(map(str, inputs)))

    files = held_files(paths, options["encoding"])
    with Workers(options["threads"]) as workers:
        job = Job(options["seed"], workers, options["progress"])
        pairs, line_numbers = _read(bitext, files, options, job)
        verdicts = _verdicts(pairs, files[0].name if files else "the pairs", options["threshold"], job)

    is_kept = np.array([verdict.reason is None for verdict in verdicts])
    contents: list[tuple[FilePath, Iterable[bytes]]] = []
    for path, file in zip(kept, files, strict=False):
        contents.append((path, file.records(line_numbers, is_kept, has_header=True)))
    for path, file in zip(rejected, files, strict=False):
        contents.append((path, file.records(line_numbers, ~is_kept, has_header=False)))
    if options["scores"] is not None:
        contents.append((options["scores"], (f"{each.score:.{_DECIMALS}f}\n".encode() for each in verdicts)))
    if options["reasons"] is not None:
        rows = zip(line_numbers.tolist(), verdicts, strict=True)
        contents.append(
            (options["reasons"], (f"{n}\t{each.reason}\n".encode() for n, each in rows if each.reason))
        )
    write_files(contents)
    _summarize(verdicts)
    return verdicts


def _copies(given: Files | None, option: str, inputs: Sequence[FilePath]) -> list[FilePath]:
    """List the outputs for one kind of line, of which each input file needs its own."""
    paths = [] if given is None else as_list(given)
    for path in paths:
        require_output_path(path)
    if paths and not inputs:
        raise InputError(f"`{option}` copies the lines of files. For pairs in memory, use the verdicts.")
    if paths and len(paths) != len(inputs):
        raise InputError(f"The bitext is in {plural(len(inputs), 'file')}. Give one `{option}` for each.")
    return paths


def _read(
    bitext: Bitext, files: Sequence[HeldFile], options: BitextFilteringOptions, job: Job
) -> tuple[SentencePairs, Ints]:
    """Read the pairs, and the line on which each starts."""
    encoding, as_is = options["encoding"], options["as_is"]
    line_numbers: list[Ints] = []

    def noting_lines(blocks: Iterable[BitextBlock]) -> Iterator[BitextBlock]:
        for block in blocks:
            line_numbers.append(np.array(block.line_numbers, np.int64))
            yield block

    if files:
        blocks = blocks_of_sources([file.reopened() for file in files], encoding, as_is=as_is)
    else:
        blocks = blocks_in_any_script(bitext, encoding)
    blocks, _ = tokenized(bitext, blocks, options)
    pairs = read_training_pairs(noting_lines(blocks), lowercase=True, job=job, warns=False)
    return pairs, np.concatenate(line_numbers)


def _verdicts(pairs: SentencePairs, name: str, threshold: float, job: Job) -> list[PairVerdict]:
    """Score each pair by its lowest margin, and name the first check that it fails."""
    failures = unalignable(pairs)
    is_checked = ~np.logical_or(*failures.values())
    scores = np.where(is_checked, np.inf, NO_SCORE)
    for reason, own in margins_of(pairs.selected(is_checked), name, job).items():
        margins = np.full(len(scores), np.inf)
        # Rounding comes first, so that a pair is kept just when its printed score says so.
        margins[is_checked] = own.round(_DECIMALS) + 0.0
        failures[reason], scores = margins < threshold, np.minimum(scores, margins)
    reasons: list[Reason | None] = [*failures, None]
    firsts = np.argmax([*failures.values(), np.ones(len(scores), bool)], axis=0)
    return [
        PairVerdict(score, reasons[first])
        for score, first in zip(scores.tolist(), firsts.tolist(), strict=True)
    ]


def _summarize(verdicts: Sequence[PairVerdict]) -> None:
    counts = Counter(verdict.reason for verdict in verdicts)
    kept = counts.pop(None, 0)
    causes = ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common())
    log.info(f"Kept {kept:,} of {plural(len(verdicts), 'pair')}. Rejected: {causes or 'none'}.")
