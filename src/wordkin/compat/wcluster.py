"""The stand-in for wcluster, which writes Brown classes and their tree as a folder of four files."""

import os
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

from wordkin.classes.tree import from_merges
from wordkin.classes.word_classes import WordClasses
from wordkin.clustering.cluster import cluster
from wordkin.compat.passthrough import count_text, read_rows, write_lines
from wordkin.compat.recounting import keep_words, require_frequent_word
from wordkin.compat.report import Report
from wordkin.compat.word_statistics import collocations, divergences
from wordkin.core.destinations import check_destinations
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, plural
from wordkin.core.reading import display_name
from wordkin.core.writing import is_stream, make_folder, output_name, write_file
from wordkin.counting.counts import Counts

_FILES = "paths", "map", "collocs", "log"


def run(flags: Namespace, progress: OnProgress) -> Report:
    """Find Brown classes, and write paths, map, collocs and log."""
    folder = flags.output_dir or _default_folder(flags)
    files = {name: getattr(flags, name, None) or f"{folder}/{name}" for name in _FILES}
    check_destinations(files.values(), [flags.text, flags.restrict], Path(folder))
    counts = _words_to_cluster(flags, progress)
    classes = _brown_classes(counts, flags, progress)

    tree, frequencies = classes.tree(progress), counts.of_words()
    assert tree is not None
    paths = {word: bits for number, bits in tree.paths.items() for word in classes.members[number]}
    pairs = collocations(counts, commonest=len(tree.paths), most=flags.ncollocs)
    summary = [
        f"Counted {plural(counts.tokens, 'token')}, and left out {int(counts.frequencies[counts.rare]):,}.",
        f"Wrote {plural(len(paths), 'word')} in {plural(len(tree.paths), 'class')} to "
        f"{output_name(files['paths'])}.",
    ]
    make_folder(Path(folder))
    write_lines(files["map"], _map_rows(paths, divergences(counts, classes), frequencies))
    write_lines(files["collocs"], (f"{score:g}\t{first}\t{second}" for score, first, second in pairs))
    write_lines(files["paths"], (f"{bits}\t{word}\t{frequencies[word]}" for word, bits in paths.items()))
    log_lines = [*_settings_lines(flags), *summary]
    write_file(files["log"], os.fsencode("".join(f"{line}\n" for line in log_lines)))
    is_piped = any(map(is_stream, files.values()))
    return Report(summary, output=[] if is_piped else [f"Logging to {files['log']}"])


def _default_folder(flags: Namespace) -> str:
    restriction = f"-R{_stem(flags.restrict)}" if flags.restrict else ""
    return f"{_stem(flags.text)}-c{flags.c}-p1{restriction}.out"


def _stem(path: str) -> str:
    return "stdin" if path == "-" else Path(path).name.rsplit(".", 1)[0]


def _words_to_cluster(flags: Namespace, progress: OnProgress) -> Counts:
    """Count the text, pooling the words that --restrict or --min-occur leaves out."""
    allowed = {word for _, words in read_rows(flags.restrict) for word in words} if flags.restrict else None
    counts = count_text(flags.text, flags.threads, progress)
    if allowed is not None:
        if allowed.isdisjoint(counts.words):
            name = display_name(flags.restrict)
            raise InputError(f"{name}: it has none of the text's words. Give --restrict the words to keep.")
        counts = keep_words(counts, lambda word, _: word in allowed)
    require_frequent_word(counts, flags.min_occur, flags.text, flag="--min-occur")
    return keep_words(counts, lambda _, times: times >= flags.min_occur)


def _brown_classes(counts: Counts, flags: Namespace, progress: OnProgress) -> WordClasses:
    if flags.c == 1:  # `cluster` wants two classes or more.
        return WordClasses(members={0: counts.words}, tree=from_merges([0], []))
    return cluster(counts, flags.c, method="brown", threads=flags.threads, progress=progress)


def _map_rows(
    paths: Mapping[str, str], sides: Mapping[str, tuple[float, float]], frequencies: Mapping[str, int]
) -> Iterator[str]:
    for word, bits in paths.items():
        left, right = sides[word]
        yield f"{word}\t{bits}-L {left:g}\t{bits}-R {right:g}\t{bits}-freq {frequencies[word]}"


def _settings_lines(flags: Namespace) -> Iterator[str]:
    """Yield the lines with which the log starts."""
    yield "wordkin compat wcluster"
    for name in "text", "c", "min-occur", "restrict", "ncollocs", "comment":
        if (value := getattr(flags, name.replace("-", "_"))) is not None:
            yield f"  --{name} {value}"
