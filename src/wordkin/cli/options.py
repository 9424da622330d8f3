"""The arguments and options that only the command line has, and that several commands share."""

import sys
from typing import Annotated, Literal

import click

from wordkin.cli.commands import REQUIRED, argument
from wordkin.core.common_options import RUNNING
from wordkin.core.options import Option

texts_or_counts = argument(
    "texts",
    "TEXT...",
    "Text with a sentence on each line, or saved counts. It may be compressed; - is standard input.",
)

Output = Annotated[
    str,
    Option(
        "Where to write.", "-", default_in_words="standard output", metavar="FILE", flags=("--output", "-o")
    ),
]
ModelOutput = Annotated[
    str, Option("Where to save the model.", REQUIRED, metavar="MODEL", flags=("--output", "-o"))
]
Json = Annotated[bool, Option("Print one JSON object to standard output.", False, flags=("--json",))]
TextOrPage = Annotated[
    Literal["text", "html"], Option("Print lines of text, or a web page.", "text", flags=("--format",))
]
Quiet = Annotated[
    bool,
    Option(
        "Print only warnings and errors to standard error.", False, flags=("--quiet", "-q"), heading=RUNNING
    ),
]


def wants_page(printed_format: str, as_json: bool) -> bool:
    """Tell whether a command that prints its result is to print a web page."""
    if printed_format == "html" and as_json:
        raise click.UsageError("Give --json or --format html, but not both.")
    return printed_format == "html"


def check_binary_output(output: str, is_shared: bool) -> None:
    """Refuse to write a binary file to a terminal, or to a standard output that other results share."""
    if output == "-" and (is_shared or sys.stdout.isatty()):
        cause = "the result is binary, so it needs a file or a pipe of its own."
        raise click.BadParameter(cause, param_hint="-o")
