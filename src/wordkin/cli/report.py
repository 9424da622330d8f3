"""The command `wordkin classes report`."""

from typing import Annotated, Any

import click

import wordkin
from wordkin.cli.commands import REQUIRED, Command, argument, options_from
from wordkin.cli.console import Console, say
from wordkin.cli.options import Quiet
from wordkin.core.options import Option
from wordkin.display.report.options import ReportOptions

PageOutput = Annotated[
    str,
    Option(
        "Where to write the page; - is standard output.", REQUIRED, metavar="FILE", flags=("--output", "-o")
    ),
]


@click.command(cls=Command)
@argument("class_file", "CLASSES", "A class file.")
@argument("texts", "[TEXT]...", "The text, or counts, that the classes were made from.")
@options_from(ReportOptions, output=PageOutput, quiet=Quiet)
def report(class_file: str, texts: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Write a web page for exploring classes.

    It is one file that works offline. With the text, it has counts, neighbours, a tree and a heat map.

    \b
    Example:
      wordkin classes report classes.tsv corpus.txt -o report.html
    """
    from wordkin.core.writing import output_name

    with Console(quiet) as console:
        wordkin.write_report(class_file, output, texts or None, progress=console.progress, **options)
    if not quiet:
        say(f"Wrote the page to {output_name(output)} in {console.seconds:.1f} s. Open it in a browser.")
