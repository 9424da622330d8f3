"""The stand-in for clustercat, to which <s>, </s> and <unk> are words like any other."""

import math
from argparse import Namespace
from collections.abc import Iterator, Mapping

import numpy as np

from wordkin.clustering.cluster import cluster
from wordkin.clustering.job import check_class_limit
from wordkin.clustering.options import Method
from wordkin.compat.clustercat_scores import ClustercatModel
from wordkin.compat.count_files import read_clustercat_counts
from wordkin.compat.flags import FlagError
from wordkin.compat.passthrough import (
    BYTES,
    count_text,
    ignoring_boms,
    quoted,
    read_starting_classes,
    write_lines,
)
from wordkin.compat.recounting import BOUNDARY, RARE, recounted, require_frequent_word
from wordkin.compat.report import Report
from wordkin.core.arrays import Float32s
from wordkin.core.destinations import check_destinations
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, log, plural
from wordkin.core.reading import display_name
from wordkin.core.writing import output_name, writing
from wordkin.counting.counts import Counts

_START, _END, _UNKNOWN = _MARKERS = "<s>", "</s>", "<unk>"


def run(flags: Namespace, progress: OnProgress) -> Report:
    """Find predictive classes, or score given ones, and write them or their vectors."""
    _check_flags(flags)
    check_destinations([flags.output], [flags.input, flags.start])
    counts = _counts_with_markers(flags, progress)
    frequencies = counts.of_words()
    frequencies |= {marker: 0 for marker in _MARKERS if marker not in frequencies}
    classes = flags.classes or math.floor(1.2 * math.sqrt(len(frequencies)))
    forward = 1 if flags.unidirectional else flags.forward_lambda
    start = read_starting_classes(flags.start, counts) if flags.start else None

    if start and flags.tune_cycles == 0:
        classes = flags.classes or max(classes, max(start.values()) + 1)
        class_of = _complete_classes(start, counts, classes, flags.start)
    else:
        method: Method = "predictive" if forward == 1 else "bidirectional"
        found = cluster(
            counts, classes, method=method, init=start, as_is=True, threads=flags.threads, progress=progress
        )
        class_of = ignoring_boms(found)

    model = ClustercatModel(counts, np.array([class_of[word] for word in counts.words]), classes)
    if flags.word_vectors:
        _write_vectors(frequencies, model.vectors(forward, flags.threads, progress), flags)
    else:
        write_lines(flags.output, _class_rows(frequencies, class_of, flags))
    size = f"{plural(len(frequencies), 'word')} in {plural(len(set(class_of.values())), 'class')}"
    # As in clustercat, --unidirectional does not change the measure, so that runs can be compared.
    perplexity = model.perplexity(flags.forward_lambda, events=counts.tokens - frequencies[_START])
    return Report([f"Wrote {size} to {output_name(flags.output)}. PP={perplexity:g}"])


def _check_flags(flags: Namespace) -> None:
    if flags.classes == 1:
        raise FlagError("--classes must be 2 or more, or 0 for the default.")
    check_class_limit(flags.classes or 0)
    if flags.tune_cycles == 0 and not flags.start:
        raise FlagError("--tune-cycles 0 only scores classes, so it needs --class-file.")
    if flags.tune_cycles:
        log.info("Ignoring --tune-cycles: the search stops when the classes have settled.")


def _counts_with_markers(flags: Namespace, progress: OnProgress) -> Counts:
    """Count the input with <s> and </s> around each sentence, and <unk> for the rare words."""
    if flags.ngram_input:
        counts, before, after = read_clustercat_counts(flags.input), BOUNDARY, BOUNDARY
    else:
        counts, before, after = count_text(flags.input, flags.threads, progress), _START, _END
        if counts.tokens == counts.sentences:
            log.warning("No two words are adjacent, so the classes mean nothing. Put a sentence on a line.")
    names = [
        word if times >= flags.min_count or word in _MARKERS else _UNKNOWN
        for word, times in counts.of_words().items()
    ]
    require_frequent_word(counts, flags.min_count, flags.input, flag="--min-count", besides=_MARKERS)
    return recounted(counts.bigrams, [*names, RARE, before], [*names, RARE, after])


def _complete_classes(start: Mapping[str, int], counts: Counts, classes: int, path: str) -> dict[str, int]:
    """Keep the numbers of a class file, and give classes to the words that it lacks.

    They take unused numbers while there are any: one for <s>, one for </s>, and one for the rest.
    """
    check_class_limit(classes)
    for word, number in start.items():
        if not 0 <= number < classes:
            raise InputError(
                f"{display_name(path)}: {quoted(word)} is in class {number}, outside 0 to {classes - 1}. "
                "Number the classes from 0, and make --classes greater than the highest."
            )
    class_of = {word: start[word] for word in counts.words if word in start}
    unused = iter(sorted(set(range(classes)) - set(class_of.values())))
    if unlisted := [word for word in counts.words if word not in start]:
        log.warning(
            f"{display_name(path)}: it lacks {plural(len(unlisted), 'word')}, such as {quoted(unlisted[0])}. "
            "They go to classes that it leaves empty, and when there are none, to class 0."
        )
    class_of |= {marker: next(unused, 0) for marker in (_START, _END) if marker in unlisted}
    return dict.fromkeys(unlisted, next(unused, 0)) | class_of


def _class_rows(
    frequencies: Mapping[str, int], class_of: Mapping[str, int], flags: Namespace
) -> Iterator[str]:
    """Yield the rows of the class file. A marker that never occurs is in the first class."""
    rows = sorted((class_of.get(word, 0), -times, word) for word, times in frequencies.items())
    for number, _, word in rows:
        row = f"{word}\t{number + flags.class_offset}"
        yield f"{row}\t{frequencies[word]}" if flags.print_freqs else row


def _write_vectors(frequencies: Mapping[str, int], vectors: Float32s, flags: Namespace) -> None:
    """Write the vectors. A marker that never occurs comes last, and is as near to one class as to any."""
    rows, zeros = iter(vectors), np.zeros_like(vectors[0])
    as_text = b" ".join([b"%g"] * len(zeros)) + b"\n"
    with writing(flags.output) as write:
        if not flags.print_freqs:
            write(b"%d %d\n" % (len(frequencies), len(zeros)))
        for word, times in frequencies.items():
            vector = next(rows, zeros)
            write((f"{times} {word} " if flags.print_freqs else f"{word} ").encode(BYTES))
            write(vector.tobytes() if flags.word_vectors == "binary" else as_text % tuple(vector.tolist()))
