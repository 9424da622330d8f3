"""`wordkin classes cut` and `extend`, which make one class file from another."""

from typing import Annotated

from typer import Argument, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console
from wordkin.core.progress import log, plural

Format = Annotated[
    options.ClassFormat | None, Option("--format", help="The format to write.  [default: that of CLASSES]")
]


def cut(
    class_file: options.ClassFile,
    texts: options.TrainingTexts = None,
    size: Annotated[
        int | None, Option("--classes", "-c", metavar="N", help="How many classes to leave.  [default: all]")
    ] = None,
    output: options.Output = "-",
    file_format: Format = None,
    min_count: options.MinCount = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Merge classes into fewer, or give them a tree.

    The text is needed unless CLASSES is a paths file, and makes a better cut even then.

    \b
    Example:
      wordkin classes cut classes.tsv corpus.txt -c 50 -o fewer.tsv
      wordkin classes cut classes.tsv corpus.txt --format paths -o paths
    """
    from wordkin.core.writing import check_destination

    check_destination(output, [class_file, *(texts or [])])
    with Console(quiet) as console:
        result = wordkin.cut_classes(
            class_file,
            size,
            texts or None,
            min_count=min_count,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
        _save(result, output, file_format, console)


def extend(
    class_file: options.ClassFile,
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="Text, or counts, with new words in it.")],
    output: options.Output = "-",
    file_format: Format = None,
    min_count: options.MinCount = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Give a class to a text's new words. No old word moves.

    \b
    Example:
      wordkin classes extend classes.tsv new.txt -o more.tsv
    """
    from wordkin.core.writing import check_destination

    check_destination(output, [class_file, *texts])
    with Console(quiet) as console:
        result = wordkin.extend_classes(
            class_file,
            texts,
            min_count=min_count,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
        _save(result, output, file_format, console)


def _save(
    classes: "wordkin.WordClasses", output: str, file_format: options.ClassFormat | None, console: Console
) -> None:
    from wordkin.core.writing import output_name

    classes.save(output, file_format or classes.origin.format, progress=console.progress)
    size = f"{plural(len(classes), 'word')} in {plural(len(classes.members), 'class')}"
    log.info(f"Wrote {size} to {output_name(output)} in {console.seconds:.1f} s.")
