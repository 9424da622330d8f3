"""Writing the report page, from classes and perhaps their text."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple, Unpack

from wordkin.classes.class_file import given_classes
from wordkin.classes.word_classes import WordClasses, as_word_classes
from wordkin.clustering.hierarchy import check_same_text, with_text
from wordkin.core.options import with_options
from wordkin.core.reading import FilePath, display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, write_file
from wordkin.counting.count import count_for_classes
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Inputs, Text, reading_of
from wordkin.counting.summary import TextSummary
from wordkin.display.report.content import ClassContent, TextContent, class_content, text_content
from wordkin.display.report.options import ReportOptions
from wordkin.display.report.page import render
from wordkin.text.learned_tokenizer import tokenizer_files
from wordkin.text.tokenizing import TextSettings


class _TextHeader(NamedTuple):
    """What the top of the page says of the text.

    Attributes:
        names: The names of its files.
        summary: Its size, and how it was counted.
        unlisted: How many words were counted but have no class.
        unseen: How many words have a class but were not counted.
    """

    names: list[str]
    summary: TextSummary
    unlisted: int
    unseen: int


@with_options
def write_report(
    classes: Mapping[str, int] | FilePath,
    output: FilePath,
    text: Text | None = None,
    **options: Unpack[ReportOptions],
) -> None:
    """Write one HTML page, which works offline, for exploring word classes.

    The same input gives the same bytes.

    Args:
        classes: A class file, `WordClasses`, or any mapping from words to class numbers.
        output: Where to write the page.
        text: The text or counts that the classes were made from, which add counts, neighbours, a tree and
            a heat map to the page. Give the same `min_count` and text options as they had.
        **options: The keywords of `ReportOptions`.

    Example:
        >>> sentences = [["the", "cat", "naps"], ["the", "dog", "naps"]]
        >>> classes = {"the": 0, "cat": 1, "dog": 1, "naps": 2}
        >>> wordkin.write_report(classes, "report.html", sentences, title="Three classes")
    """
    class_file = None if isinstance(classes, Mapping) else classes
    inputs = None if text is None else Inputs(text, reading_of(options))
    input_files = [] if class_file is None else [class_file]
    if inputs is not None:
        input_files += inputs.files
    check_destination(output, [*input_files, *tokenizer_files(options)])

    classes = as_word_classes(given_classes(classes, options["classes_encoding"], options["as_is"]))
    if inputs is None:
        of_classes, of_text, header = class_content(classes, classes.paths), None, None
    else:
        of_classes, of_text, header = _content_with_text(classes, inputs, options)
    title = options["title"] or ("Word classes" if class_file is None else _bare_name(class_file))
    write_file(output, render(title=title, content={"classes": of_classes, "text": of_text}, text=header))


def _content_with_text(
    classes: WordClasses, inputs: Inputs, options: ReportOptions
) -> tuple[ClassContent, TextContent, _TextHeader]:
    """Count the text, and describe the classes with its counts and neighbours."""
    settings = TextSettings(options["lowercase"], options["tokenize"])
    threads, progress = options["threads"], options["progress"]
    counts = count_for_classes(classes, inputs, settings, options["min_count"], threads, progress)
    check_same_text(classes, counts, options["as_is"])
    counted = with_text(classes, counts)
    # The page needs only a tree's shape, so a tree that the classes have is not merged again.
    tree = classes.tree(progress) or counted.tree(progress)
    assert tree is not None
    of_classes = class_content(counted, tree.paths)
    with Workers(threads) as workers:
        of_text = text_content(of_classes, counts, workers)
    return of_classes, of_text, _text_header(classes, counts, inputs.files)


def _text_header(classes: WordClasses, counts: Counts, files: list[FilePath]) -> _TextHeader:
    shared = len(set(classes).intersection(counts.words))
    names = [_bare_name(file) for file in files]
    return _TextHeader(
        names, counts.summary, unlisted=len(counts.words) - shared, unseen=len(classes) - shared
    )


def _bare_name(path: FilePath) -> str:
    """Name a file without its folder, since pages get passed around."""
    return PurePath(display_name(path)).name
