"""The command `wordkin tokenize`."""

from typing import Any

import click

import wordkin
from wordkin.annotation.options import TokenizingOptions
from wordkin.cli.commands import Command, argument, options_from
from wordkin.cli.console import Console
from wordkin.cli.options import Output, Quiet
from wordkin.core.progress import log, plural


@click.command(cls=Command)
@argument("files", "[TEXT]...", "Raw prose, with blank lines between paragraphs.  [default: standard input]")
@options_from(TokenizingOptions, output=Output, quiet=Quiet)
def tokenize(files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Split raw prose into a sentence of spaced words on each line.

    A space inside a word is written as _.

    \b
    Example:
      wordkin tokenize book.txt -o sentences.txt
      wordkin tokenize chinese.txt --tokenizer zh.model | wordkin cluster - -o classes.tsv
    """
    with Console(quiet) as console:
        words = wordkin.tokenize(files or ["-"], output, progress=console.progress, **options)
        log.info(f"Found {plural(words, 'word')} in {console.seconds:.1f} s.")
