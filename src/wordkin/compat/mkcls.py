"""The stand-in for mkcls, which writes exchange classes in the files that GIZA++ and Moses read."""

import statistics
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence

from wordkin.clustering.cluster import cluster
from wordkin.clustering.job import check_class_limit
from wordkin.clustering.scoring import score_classes
from wordkin.compat.count_files import MKCLS_DOLLAR, read_mkcls_counts
from wordkin.compat.passthrough import count_text, ignoring_boms, read_starting_classes, write_lines
from wordkin.compat.recounting import keep_words, require_frequent_word
from wordkin.compat.report import Report
from wordkin.core.destinations import check_destinations
from wordkin.core.progress import OnProgress, log, plural
from wordkin.core.writing import is_stream, output_name
from wordkin.counting.counts import Counts

_BOUNDARY_CLASS, _RARE_CLASS, _FIRST_CLASS = 0, 1, 2


def run(flags: Namespace, progress: OnProgress) -> Report:
    """Cluster as often as the flags ask, and write the classes of the best run."""
    check_class_limit(flags.classes)
    source, output = flags.counts or flags.text, flags.output
    cats = f"{output}.cats" if output and not is_stream(output) else None
    check_destinations(filter(None, [output, cats]), [source, flags.start])
    if not output:
        log.warning("Without -V the classes are not saved.")
    if flags.counts:
        counts = read_mkcls_counts(source)
    else:
        counts = count_text(source, threads=None, progress=progress)
    require_frequent_word(counts, flags.min_count, source, flag="-m")

    perplexities, best = [], {}
    for class_of in _runs(counts, flags, progress):
        perplexities.append(_perplexity(class_of, counts))
        if perplexities[-1] == min(perplexities):
            best = class_of

    rows = sorted(best.items())
    if cats:
        write_lines(cats, _cats_lines(rows, flags.classes))
    if output:  # Last, because Moses takes this file to mean that the step is done.
        write_lines(output, (f"{word}\t{number}" for word, number in rows))
    size = f"{plural(len(best), 'word')} in {plural(len(set(best.values())), 'class')}"
    return Report(
        summary=[f"Wrote {size} to {output_name(output)}."] if output else [],
        output=[] if output and is_stream(output) else [_perplexity_line(perplexities)],
    )


def _runs(counts: Counts, flags: Namespace, progress: OnProgress) -> Iterator[dict[str, int]]:
    """Yield the class of every word, once for each run."""
    frequent = keep_words(counts, lambda _, times: times >= flags.min_count)
    start = read_starting_classes(flags.start, frequent) if flags.start else None
    for seed in range(flags.seed, flags.seed + flags.runs):
        found = cluster(frequent, flags.classes, init=start, as_is=True, seed=seed % 2**64, progress=progress)
        class_of = dict.fromkeys(counts.words, _RARE_CLASS)
        class_of.update((word, _FIRST_CLASS + number) for word, number in found.items())
        yield ignoring_boms(class_of)


def _perplexity(class_of: Mapping[str, int], counts: Counts) -> float:
    """Score classes as mkcls does.

    Each rare word is predicted within class 1, whereas `cluster` has a single token for them all.
    """
    perplexity = score_classes(class_of, counts, as_is=True).perplexity
    assert perplexity is not None
    return perplexity


def _cats_lines(rows: Sequence[tuple[str, int]], classes: int) -> Iterator[str]:
    """Yield the lines of the .cats file, which lists the words of each class."""
    members = {_BOUNDARY_CLASS: ["$"]}
    for word, number in rows:
        members.setdefault(number, []).append(MKCLS_DOLLAR if word == "$" else word)
    yield f";KategProblem:cats: {classes}   words: {len(rows) + 1}"
    for number in range(_FIRST_CLASS + classes):
        yield f"{number}:" + "".join(f"{word}," for word in members.get(number, []))
    yield f";I have {len(members)} categories used."


def _perplexity_line(perplexities: Sequence[float]) -> str:
    """Sum up the runs in the line that mkcls prints."""
    mean, sigma = statistics.mean(perplexities), statistics.pstdev(perplexities)
    return f"     end-pp: MEAN: {mean:g} ({min(perplexities):g}-{max(perplexities):g})  SIGMA:{sigma:g}"
