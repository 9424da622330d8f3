"""The commands of `wordkin classes` work on a class file."""

from dataclasses import asdict
from typing import Annotated, Any

import click

import wordkin
from wordkin.classes.options import ApplyClassesOptions, ClassFormat
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_page, print_result
from wordkin.cli.options import Json, Output, Quiet, TextOrPage, wants_page
from wordkin.cli.report import report
from wordkin.cli.summaries import class_lines, require_listed
from wordkin.clustering.options import ClassesAndTextOptions, ClassesToLeave, ClassScoreOptions
from wordkin.core.common_options import INPUT, AsIs
from wordkin.core.options import Option
from wordkin.core.progress import log, plural

_WORDS_SHOWN = 10
_FIGURES = {
    "classes": "classes              {:,}",
    "unlisted": "unlisted words       {:,}",
    "perplexity": "training perplexity  {:.2f}",
    "mutual_information": "mutual information   {:.4f} bits",
    "heldout_perplexity": "held-out perplexity  {:.2f}",
    "many_to_one": "many-to-one          {:.2f}%",
    "v_measure": "V-measure            {:.2f}%",
    "gold_unlisted": "unlisted gold tokens {:.2f}%",
}

class_file_argument = argument("class_file", "CLASSES", "A class file.")
training_texts = argument("texts", "[TEXT]...", "The text, or counts, that the classes were made from.")

Top = Annotated[
    int | None,
    Option(
        "How many words of each class to show; 0 is all.", default_in_words=f"{_WORDS_SHOWN}; all for a WORD"
    ),
]
ShownEncoding = Annotated[
    str,
    Option(
        "The encoding of the class file.",
        "utf-8",
        metavar="NAME",
        flags=("--encoding", "--classes-encoding"),
        heading=INPUT,
    ),
]
NewFormat = Annotated[
    ClassFormat | None,
    Option("The format to write.", default_in_words="that of CLASSES", flags=("--format",)),
]


@click.group(cls=Group)
def classes() -> None:
    """Work with class files. They may be wordkin's, mkcls's, wcluster's or clustercat's."""


@classes.command()
@class_file_argument
@training_texts
@options_from(ClassScoreOptions, as_json=Json, printed_format=TextOrPage, quiet=Quiet)
def score(
    class_file: str, texts: list[str], as_json: bool, printed_format: str, quiet: bool, **options: Any
) -> None:
    """Measure classes by perplexity and against parts of speech.

    \b
    Example:
      wordkin classes score classes.tsv corpus.txt --heldout dev.txt --gold treebank.conllu
    """
    as_page = wants_page(printed_format, as_json)
    with Console(quiet) as console:
        scores = wordkin.score_classes(class_file, texts or None, progress=console.progress, **options)
    figures = {name: figure for name, figure in asdict(scores).items() if figure is not None}
    if as_page:
        print_page("Scores of the classes", scores)
    elif as_json:
        print_json(figures)
    else:
        print_result(_FIGURES[name].format(figure) for name, figure in figures.items())


@classes.command()
@class_file_argument
@argument("words", "[WORD]...", "Show only the classes of these words.")
@options_from(top=Top, as_json=Json, printed_format=TextOrPage, encoding=ShownEncoding, as_is=AsIs)
def show(
    class_file: str, words: list[str], top: int | None, as_json: bool, printed_format: str, **options: Any
) -> None:
    """List all classes, or those of some words.

    \b
    Example:
      wordkin classes show classes.tsv Monday
    """
    as_page = wants_page(printed_format, as_json)
    if top is None:
        top = 0 if words or as_json else _WORDS_SHOWN
    elif top < 0:
        raise click.BadParameter(f"it must be 0 or more, but is {top}.", param_hint="--top")
    found = wordkin.read_classes(class_file, **options)
    require_listed(words, found, class_file)
    numbers = [found[word] for word in words] or list(found.members)
    if as_page:
        from wordkin.display.pictures.classes import ChosenClasses

        print_page("Word classes", ChosenClasses(found, numbers, top))
    elif as_json:
        print_json({found.label(number): found.members[number][: top or None] for number in numbers})
    else:
        print_result(class_lines(found, numbers, top))


@classes.command()
@class_file_argument
@argument("texts", "[TEXT]...", "Text with a sentence on each line.  [default: standard input]")
@options_from(ApplyClassesOptions, output=Output, quiet=Quiet)
def apply(class_file: str, texts: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Replace each word of a text with its class.

    \b
    Example:
      wordkin classes apply classes.tsv corpus.txt -o corpus.classes.txt
    """
    with Console(quiet) as console:
        coverage = wordkin.apply_classes(
            class_file, texts or "-", output, progress=console.progress, **options
        )
        log.info(
            f"Replaced {plural(coverage.tokens, 'token')}, of which {coverage.unknown:,} had no class and "
            f"became {options['unknown']}."
        )


@classes.command()
@class_file_argument
@training_texts
@options_from(ClassesAndTextOptions, size=ClassesToLeave, output=Output, file_format=NewFormat, quiet=Quiet)
def cut(
    class_file: str,
    texts: list[str],
    size: int | None,
    output: str,
    file_format: ClassFormat | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Merge classes into fewer, or give them a tree.

    The text is needed unless CLASSES is a paths file, and makes a better cut even then.

    \b
    Example:
      wordkin classes cut classes.tsv corpus.txt -c 50 -o fewer.tsv
      wordkin classes cut classes.tsv corpus.txt --format paths -o paths
    """
    from wordkin.core.writing import check_destination
    from wordkin.text.learned_tokenizer import tokenizer_files

    check_destination(output, [class_file, *texts, *tokenizer_files(options)])
    with Console(quiet) as console:
        result = wordkin.cut_classes(class_file, size, texts or None, progress=console.progress, **options)
        _save(result, output, file_format, console)


@classes.command()
@class_file_argument
@argument("texts", "TEXT...", "Text, or counts, with new words in it.")
@options_from(ClassesAndTextOptions, output=Output, file_format=NewFormat, quiet=Quiet)
def extend(
    class_file: str,
    texts: list[str],
    output: str,
    file_format: ClassFormat | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Give a class to a text's new words. No old word moves.

    \b
    Example:
      wordkin classes extend classes.tsv new.txt -o more.tsv
    """
    from wordkin.core.writing import check_destination
    from wordkin.text.learned_tokenizer import tokenizer_files

    check_destination(output, [class_file, *texts, *tokenizer_files(options)])
    with Console(quiet) as console:
        result = wordkin.extend_classes(class_file, texts, progress=console.progress, **options)
        _save(result, output, file_format, console)


def _save(
    result: "wordkin.WordClasses", output: str, file_format: ClassFormat | None, console: Console
) -> None:
    from wordkin.core.writing import output_name

    result.save(output, file_format or result.origin.format, progress=console.progress)
    size = f"{plural(len(result), 'word')} in {plural(len(result.members), 'class')}"
    log.info(f"Wrote {size} to {output_name(output)} in {console.seconds:.1f} s.")


classes.add_command(report)
