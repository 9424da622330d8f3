"""`wordkin classes report`."""

from typing import Annotated

from typer import Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, say


def report(
    class_file: options.ClassFile,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="Where to write the page; - is standard output.")
    ],
    texts: options.TrainingTexts = None,
    title: Annotated[
        str | None, Option(metavar="WORDS", help="The page's heading.  [default: the class file's name]")
    ] = None,
    min_count: options.MinCount = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a web page for exploring classes.

    It is one file that works offline. With the text, it has counts, neighbours, a tree and a heat map.

    \b
    Example:
      wordkin classes report classes.tsv corpus.txt -o report.html
    """
    from wordkin.core.writing import output_name

    with Console(quiet) as console:
        wordkin.write_report(
            class_file,
            output,
            texts or None,
            title=title,
            min_count=min_count,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
    if not quiet:
        say(f"Wrote the page to {output_name(output)} in {console.seconds:.1f} s. Open it in a browser.")
