"""`write_report`: from classes, and perhaps their text, to a page."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from wordkin.classes.class_file import given_classes
from wordkin.classes.word_classes import WordClasses, as_word_classes
from wordkin.clustering.hierarchy import check_coverage, with_text
from wordkin.core.progress import OnProgress, ignore_progress
from wordkin.core.reading import FilePath, display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, write_file
from wordkin.counting.count import count_for_classes
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Inputs, Text
from wordkin.counting.summary import TextSummary
from wordkin.display.report.content import class_content, text_content
from wordkin.display.report.page import render
from wordkin.text.tokenizing import TextSettings


class _AboutText(NamedTuple):
    """What the head of the page says of the text."""

    names: list[str]
    summary: TextSummary
    unlisted: int
    """How many words were counted but have no class."""
    unseen: int
    """How many words have a class but were not counted."""


def write_report(
    classes: Mapping[str, int] | FilePath,
    output: FilePath,
    text: Text | None = None,
    *,
    title: str | None = None,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> None:
    """Write one HTML page, which works offline, for exploring `classes`: a mapping or a class file.

    The `text` that they were made from adds counts, neighbours, a tree and a heat map. Give it the
    options that they were made with. The same input gives the same bytes.
    """
    class_files = [] if isinstance(classes, Mapping) else [classes]
    inputs = None if text is None else Inputs(text, encoding, as_is=as_is)
    text_files = inputs.files if inputs else []
    check_destination(output, [*class_files, *text_files])
    classes = as_word_classes(given_classes(classes, classes_encoding, as_is))
    if inputs is None:
        of_classes, of_text, about_text = class_content(classes, classes.paths), None, None
    else:
        settings = TextSettings(lowercase, tokenize)
        counts = count_for_classes(classes, inputs, settings, min_count, threads, progress)
        check_coverage(classes, counts, as_is)
        counted = with_text(classes, counts)
        # The page needs only a tree's shape, so a tree that the classes have is not merged again.
        tree = classes.tree(progress) or counted.tree(progress)
        assert tree is not None
        of_classes = class_content(counted, tree.paths)
        with Workers(threads) as workers:
            of_text = text_content(of_classes, counts, workers)
        about_text = _compare(classes, counts, text_files)
    page = render(
        title=title or next(map(_bare_name, class_files), "Word classes"),
        content={"classes": of_classes, "text": of_text},
        text=about_text,
    )
    write_file(output, page)


def _compare(classes: WordClasses, counts: Counts, files: list[FilePath]) -> _AboutText:
    shared = len(set(classes).intersection(counts.words))
    names = [_bare_name(file) for file in files]
    return _AboutText(names, counts.summary, len(counts.words) - shared, len(classes) - shared)


def _bare_name(path: FilePath) -> str:
    """Pages get passed around, so they do not tell where their files are kept."""
    return PurePath(display_name(path)).name
